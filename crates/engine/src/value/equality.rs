//! When two values are the same.

use std::sync::Arc;

use super::{Data, Piece, Type, Unknown, Value};

/// Whether it matters where values were named.
#[derive(Clone, Copy)]
pub(crate) enum Sites {
    Count,
    Ignored,
}

impl Value {
    /// The language's `==`, which never converts; none when an unknown leaves it open. Marks are ignored.
    pub(crate) fn equals(&self, other: &Value) -> Option<bool> {
        match (self.data(), other.data()) {
            (Data::Null(_), Data::Null(_)) => Some(true),
            (Data::Unknown(_), Data::Unknown(_)) => None,
            (Data::Unknown(unknown), Data::Null(_)) | (Data::Null(_), Data::Unknown(unknown)) => {
                unknown.never_null.then_some(false)
            }
            (Data::Unknown(unknown), _) => (!could_match(&unknown.ty, &other.ty())).then_some(false),
            (_, Data::Unknown(_)) => other.equals(self),
            _ if self.is_wholly_known() && other.is_wholly_known() => Some(self.is_identical(other)),
            _ => self.partly_known_equals(other),
        }
    }

    fn partly_known_equals(&self, other: &Value) -> Option<bool> {
        if self.is_null() || other.is_null() || !could_match(&self.ty(), &other.ty()) {
            return Some(false);
        }
        if self.as_seq().is_some_and(|seq| seq.is_set()) {
            return None;
        }
        let same_keys = self.entries().map(|(key, _)| key).eq(other.entries().map(|(key, _)| key));
        let differs = !same_keys
            || self.members().count() != other.members().count()
            || self.members().zip(other.members()).any(|(a, b)| a.equals(b) == Some(false));
        differs.then_some(false)
    }

    /// Whether nothing can tell the two apart: not their marks, their sites, or what is known of their unknowns.
    pub(crate) fn is_interchangeable(&self, other: &Value) -> bool {
        self.is_alike(other, Sites::Count)
    }

    pub(crate) fn is_alike(&self, other: &Value, sites: Sites) -> bool {
        let are_all =
            |a: &[Value], b: &[Value]| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_alike(b, sites));
        let is_labelled_alike = match sites {
            Sites::Count => (self.marks_and_file, self.offset) == (other.marks_and_file, other.offset),
            Sites::Ignored => self.marks_and_file as u8 == other.marks_and_file as u8,
        };
        is_labelled_alike
            && match (self.data(), other.data()) {
                (Data::Bool(a), Data::Bool(b)) => a == b,
                (Data::Number(a), Data::Number(b)) => a.is_held_as(b),
                (Data::Unknown(a), Data::Unknown(b)) => {
                    Arc::ptr_eq(a, b) || (is_same_symbol(a, b) && are_all(a.choices(), b.choices()))
                }
                (Data::Seq(a), Data::Seq(b)) => {
                    Arc::ptr_eq(a, b) || (a.kind() == b.kind() && are_all(a.items(), b.items()))
                }
                (Data::Map(a), Data::Map(b)) => {
                    let (left, right) = (a.entries(), b.entries());
                    Arc::ptr_eq(a, b)
                        || (a.kind() == b.kind()
                            && left.len() == right.len()
                            && left.iter().zip(right).all(|(a, b)| a.0 == b.0 && a.1.is_alike(&b.1, sites)))
                }
                _ => self.is_identical(other),
            }
    }

    /// Whether both have one type and one content, an unknown being identical to the same symbol alone.
    /// Marks and sites are ignored.
    pub(crate) fn is_identical(&self, other: &Value) -> bool {
        match (self.data(), other.data()) {
            (Data::Null(a), Data::Null(b)) => a == b,
            (Data::Bool(a), Data::Bool(b)) => a == b,
            (Data::Number(a), Data::Number(b)) => a.equals(b),
            (Data::String(a), Data::String(b)) => a == b,
            (Data::Unknown(a), Data::Unknown(b)) => a.id == b.id && a.ty == b.ty,
            (Data::Seq(a), Data::Seq(b)) => {
                let (left, right) = (a.items(), b.items());
                Arc::ptr_eq(a, b)
                    || (a.kind() == b.kind()
                        && left.len() == right.len()
                        && left.iter().zip(right).all(|(a, b)| a.is_identical(b)))
            }
            (Data::Map(a), Data::Map(b)) => {
                let (left, right) = (a.entries(), b.entries());
                Arc::ptr_eq(a, b)
                    || (a.kind() == b.kind()
                        && left.len() == right.len()
                        && left.iter().zip(right).all(|(a, b)| a.0 == b.0 && a.1.is_identical(&b.1)))
            }
            _ => false,
        }
    }
}

fn is_same_symbol(a: &Unknown, b: &Unknown) -> bool {
    let is_same_piece = |pair: (&Piece, &Piece)| match pair {
        (Piece::Text(a), Piece::Text(b)) => a == b,
        (Piece::Hole(a), Piece::Hole(b)) => {
            Arc::ptr_eq(a, b) || (is_same_symbol(a, b) && a.choices().is_empty() && b.choices().is_empty())
        }
        _ => false,
    };
    (a.id, a.never_null, a.is_exported) == (b.id, b.never_null, b.is_exported)
        && a.ty == b.ty
        && (a.identified(), a.has_members(), b.has_members()) == (b.identified(), false, false)
        && a.origins == b.origins
        && a.pieces.len() == b.pieces.len()
        && a.pieces.iter().zip(&b.pieces).all(is_same_piece)
}

/// Whether the types are equal once `any` stands for whatever faces it.
fn could_match(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Any, _) | (_, Type::Any) => true,
        (Type::List(a), Type::List(b)) | (Type::Set(a), Type::Set(b)) | (Type::Map(a), Type::Map(b)) => {
            could_match(a, b)
        }
        (Type::Tuple(a), Type::Tuple(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| could_match(a, b))
        }
        (Type::Object(a), Type::Object(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.name == b.name && could_match(&a.ty, &b.ty))
        }
        _ => a == b,
    }
}

/// Values are equal when they have one type and one content.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.is_identical(other)
    }
}
