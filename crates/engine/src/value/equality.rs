//! When two values are the same.

use std::sync::Arc;

use super::{Data, Type, Value};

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

    /// Whether they are identical, and have the same marks and places throughout.
    pub(crate) fn is_interchangeable(&self, other: &Value) -> bool {
        fn are_labelled_alike(a: &Value, b: &Value) -> bool {
            let are_one = match (a.data(), b.data()) {
                (Data::Seq(a), Data::Seq(b)) => Arc::ptr_eq(a, b),
                (Data::Map(a), Data::Map(b)) => Arc::ptr_eq(a, b),
                _ => false,
            };
            (a.marks(), a.site()) == (b.marks(), b.site())
                && a.as_unknown().map(|it| it.origins()) == b.as_unknown().map(|it| it.origins())
                && (are_one || a.members().zip(b.members()).all(|(a, b)| are_labelled_alike(a, b)))
        }
        self.is_identical(other) && are_labelled_alike(self, other)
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
