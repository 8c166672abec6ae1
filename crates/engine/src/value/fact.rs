//! What is known of an unknown besides its type. None of it is part of the unknown's identity.

use std::fmt;

use super::{Data, Digest, Piece, TextBuilder, Unknown, Value};

type Member = dyn Fn(&str) -> Option<Value> + Send + Sync;

pub(crate) enum Fact {
    /// It is a resource or a block, and this gives those of its attributes of which more is known.
    Members(Box<Member>),
    /// It is an identifier of this object, and so differs from every identifier of another.
    Identifies(Digest),
}

impl fmt::Debug for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if let Self::Members(_) = self { "Members" } else { "Identifies" })
    }
}

impl Unknown {
    pub fn member(&self, name: &str) -> Option<Value> {
        if let Fact::Members(member) = self.fact.as_deref()? { member(name) } else { None }
    }

    pub fn identified(&self) -> Option<Digest> {
        if let Fact::Identifies(object) = self.fact.as_deref()? { Some(*object) } else { None }
    }

    pub(super) fn has_members(&self) -> bool {
        matches!(self.fact.as_deref(), Some(Fact::Members(_)))
    }
}

impl Value {
    fn map_unknowns(&self, change: &dyn Fn(&Unknown) -> Value) -> Value {
        match self.data() {
            Data::Unknown(unknown) => change(unknown).standing_for(self),
            _ if self.is_wholly_known() => self.clone(),
            _ => self.map_members(|member| member.map_unknowns(change)),
        }
    }

    /// Whether it holds a resource of whose attributes something is known.
    pub(crate) fn has_members(&self) -> bool {
        let mut has_any = false;
        self.visit_unknowns(&mut |unknown| has_any |= unknown.has_members());
        has_any
    }

    /// This value with nothing known of the attributes of the resources in it.
    pub(crate) fn without_members(&self) -> Value {
        let strip = |unknown: &Unknown| Unknown {
            fact: unknown.fact.clone().filter(|_| !unknown.has_members()),
            ..unknown.clone()
        };
        if self.has_members() { self.map_unknowns(&|unknown| strip(unknown).into()) } else { self.clone() }
    }

    /// An output of `unit` as other units see it. Two units' symbols differ, even where their code is the same.
    pub(crate) fn exported_by(&self, unit: &Value) -> Value {
        self.map_unknowns(&|unknown| {
            if !unknown.pieces().is_empty() {
                let mut text = TextBuilder::default();
                for piece in unknown.pieces() {
                    match piece {
                        Piece::Text(known) => text.push_str(known),
                        Piece::Hole(hole) => _ = text.push(&Value::from(Unknown::clone(hole)).exported_by(unit)),
                    }
                }
                return text.finish();
            }
            let mut exported = unknown.clone();
            if !std::mem::replace(&mut exported.is_exported, true) {
                exported.id = Value::tuple(vec![unit.clone(), unknown.clone().into()]).fingerprint();
                if unknown.has_members() {
                    let (inner, unit) = (unknown.clone(), unit.clone());
                    let member = move |name: &str| Some(inner.member(name)?.unmarked_for_state().exported_by(&unit));
                    exported = exported.with_fact(Fact::Members(Box::new(member)));
                }
            }
            exported.into()
        })
    }

    /// A copy that a provider made, which the language no longer knows to be sensitive.
    pub(crate) fn unmarked_for_state(&self) -> Value {
        if !self.deep_marks().has(super::Marks::SENSITIVE) {
            return self.clone();
        }
        self.map_members(Value::unmarked_for_state).unseen()
    }
}
