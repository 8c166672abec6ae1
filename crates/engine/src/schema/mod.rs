//! What providers say of their resource types: the shape of each argument, and what changing it does.

mod catalog;
mod pack;
mod requirements;

use std::sync::Arc;

pub(crate) use catalog::{Authority, Catalog, Schemas, local_name};
pub(crate) use pack::Pack;
pub(crate) use requirements::{Requirements, split_host};

use crate::value::{Str, Type, Value};

#[derive(Debug)]
pub(crate) struct ResourceSchema {
    pub block: Arc<Block>,
    /// It is written with the older SDK, which takes `""`, `[]` and `{}` for null.
    pub is_legacy: bool,
}

#[derive(Debug)]
pub(crate) struct Block {
    /// In name order. Nested blocks are among them.
    pub attributes: Vec<Attribute>,
    /// No change to an argument in it, at any depth, can replace the resource.
    pub only_updates: bool,
}

impl Block {
    fn new(attributes: Vec<Attribute>) -> Self {
        let mut arguments = attributes.iter().filter(|it| it.is_argument());
        Self { only_updates: arguments.all(Attribute::only_updates), attributes }
    }

    pub fn get(&self, name: &str) -> Option<&Attribute> {
        Some(&self.attributes[self.attributes.binary_search_by(|it| it.name.as_str().cmp(name)).ok()?])
    }
}

#[derive(Debug)]
pub(crate) struct Attribute {
    pub name: Str,
    pub shape: Shape,
    /// For nested objects, the effect of adding or removing one.
    pub effect: Effect,
    /// What is planned when it is left out.
    pub default: Option<Value>,
    /// The computed attributes of the resource that an update of this one changes.
    pub recomputes: Vec<Str>,
    /// An object with the values of other arguments, by dotted path, beside which a change of this one was seen. Null
    /// stands for an argument that is left out, and `*` for any that is set.
    pub conditions: Value,
    flags: Str,
}

impl Attribute {
    pub fn is(&self, flag: Flag) -> bool {
        self.flags.as_bytes().contains(&(flag as u8))
    }

    /// Whether a configuration can set it.
    pub fn is_argument(&self) -> bool {
        self.is(Flag::Required) || self.is(Flag::Optional)
    }

    pub fn only_updates(&self) -> bool {
        self.effect == Effect::Updates && !matches!(&self.shape, Shape::Nested(_, block) if !block.only_updates)
    }
}

#[derive(Debug)]
pub(crate) enum Shape {
    Leaf(Type),
    Nested(Nesting, Arc<Block>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Nesting {
    Single,
    List,
    Set,
    Map,
}

/// What changing an argument does to its resource. Of two effects the greater wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effect {
    Updates,
    /// It depends on the values, or the provider gave no answer.
    MayReplace,
    Replaces,
}

/// Each is stored as its letter.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub(crate) enum Flag {
    Required = b'r',
    Optional = b'o',
    Computed = b'c',
    Sensitive = b's',
    WriteOnly = b'w',
    /// What it is when left out was not seen, or depends on the provider's settings.
    UnknownDefault = b'u',
    /// Leaving it out was seen to keep the old value.
    KeptWhenRemoved = b'k',
    /// Leaving it out was seen to change the resource.
    ResetWhenRemoved = b'n',
    /// The provider was seen to overlook a change of it.
    MayBeOverlooked = b'v',
    /// The provider has a function that normalises it, or that decides whether two values differ.
    Normalised = b'l',
    IgnoresCase = b'i',
    IgnoresTrailingDot = b'd',
    /// Texts that are the same JSON are equal.
    Json = b'j',
    /// Texts that are the same IAM policy are equal.
    Policy = b'p',
}

impl Flag {
    /// Those under which two different values may be one to the provider.
    pub const LENIENT: [Self; 7] = [
        Self::WriteOnly,
        Self::Normalised,
        Self::MayBeOverlooked,
        Self::IgnoresCase,
        Self::IgnoresTrailingDot,
        Self::Json,
        Self::Policy,
    ];
}
