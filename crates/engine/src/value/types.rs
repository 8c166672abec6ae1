//! The type system of the configuration language.

use std::fmt;
use std::sync::Arc;

use super::{Data, MapKind, SeqKind, Str, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    /// The type of a bare `null`, of an unknown that could be anything, and the constraint `any`.
    Any,
    Bool,
    Number,
    String,
    List(Arc<Type>),
    Set(Arc<Type>),
    Map(Arc<Type>),
    Tuple(Arc<Members<Type>>),
    /// Attributes in name order.
    Object(Arc<Members<Attr>>),
}

/// The members of a type. They are measured once, since one that is shared many times over is slow to walk.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Members<T> {
    extent: (u64, u16),
    has_any: bool,
    has_optional: bool,
    all: Vec<T>,
}

impl<T> Members<T> {
    /// `describe` gives a member's type, the length of its name, and whether it is optional.
    fn new(all: Vec<T>, describe: fn(&T) -> (&Type, usize, bool)) -> Arc<Self> {
        let (mut size, mut depth, mut has_any, mut has_optional) = (0_u64, 1, false, false);
        for (ty, name_len, optional) in all.iter().map(describe) {
            let (more, inner) = ty.extent();
            size = size.saturating_add(more).saturating_add((name_len + size_of::<[u64; 4]>()) as u64);
            depth = inner.saturating_add(1).max(depth);
            has_any |= ty.has_any();
            has_optional |= optional || ty.has_optional();
        }
        Arc::new(Self { extent: (size, depth), has_any, has_optional, all })
    }
}

impl<T> std::ops::Deref for Members<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.all
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Attr {
    pub name: Str,
    pub ty: Type,
    /// Only a constraint has optional attributes; the type of a value never does.
    pub optional: bool,
}

impl Type {
    pub fn list(element: Type) -> Self {
        Self::List(Arc::new(element))
    }

    pub fn set(element: Type) -> Self {
        Self::Set(Arc::new(element))
    }

    pub fn map(element: Type) -> Self {
        Self::Map(Arc::new(element))
    }

    pub fn tuple(elements: impl IntoIterator<Item = Type>) -> Self {
        Self::Tuple(Members::new(elements.into_iter().collect(), |ty| (ty, 0, false)))
    }

    pub fn object(attributes: impl IntoIterator<Item = (Str, Type)>) -> Self {
        Self::object_of(attributes.into_iter().map(|(name, ty)| Attr { name, ty, optional: false }).collect())
    }

    pub fn object_of(mut attributes: Vec<Attr>) -> Self {
        attributes.sort_by(|a, b| a.name.cmp(&b.name));
        Self::Object(Members::new(attributes, |it| (&it.ty, it.name.len(), it.optional)))
    }

    /// Approximate bytes, counting a shared part each time it appears, and levels of nesting.
    pub(super) fn extent(&self) -> (u64, u16) {
        let (mut inner, mut levels) = (self, 0_u16);
        while let Some(element) = inner.element() {
            (inner, levels) = (element, levels.saturating_add(1));
        }
        let (size, depth) = match inner {
            Self::Tuple(members) => members.extent,
            Self::Object(members) => members.extent,
            _ => (0, 0),
        };
        (size, depth.saturating_add(levels))
    }

    pub fn is_primitive(&self) -> bool {
        matches!(self, Self::Bool | Self::Number | Self::String)
    }

    /// The element type of a list, set or map.
    pub fn element(&self) -> Option<&Type> {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => Some(element),
            _ => None,
        }
    }

    /// The type of an object's attribute.
    pub fn attribute(&self, name: &str) -> Option<&Type> {
        let Self::Object(attributes) = self else { return None };
        let index = attributes.binary_search_by(|attribute| attribute.name.as_str().cmp(name)).ok()?;
        Some(&attributes[index].ty)
    }

    /// Whether `any` appears at some depth.
    pub fn has_any(&self) -> bool {
        match self {
            Self::Any => true,
            Self::Bool | Self::Number | Self::String => false,
            Self::List(element) | Self::Set(element) | Self::Map(element) => element.has_any(),
            Self::Tuple(members) => members.has_any,
            Self::Object(members) => members.has_any,
        }
    }

    /// Whether some attribute is optional, at any depth.
    pub(super) fn has_optional(&self) -> bool {
        match self {
            Self::Tuple(members) => members.has_optional,
            Self::Object(members) => members.has_optional,
            _ => self.element().is_some_and(Self::has_optional),
        }
    }
}

/// A short name for messages, such as `list of string`.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("any type"),
            Self::Bool => f.write_str("bool"),
            Self::Number => f.write_str("number"),
            Self::String => f.write_str("string"),
            Self::List(element) => write!(f, "list of {element}"),
            Self::Set(element) => write!(f, "set of {element}"),
            Self::Map(element) => write!(f, "map of {element}"),
            Self::Tuple(_) => f.write_str("tuple"),
            Self::Object(_) => f.write_str("object"),
        }
    }
}

impl Value {
    /// The type. For tuples and objects this walks the value.
    pub(crate) fn ty(&self) -> Type {
        match self.data() {
            Data::Null(ty) => ty.clone(),
            Data::Unknown(unknown) => unknown.ty.clone(),
            Data::Bool(_) => Type::Bool,
            Data::Number(_) => Type::Number,
            Data::String(_) => Type::String,
            Data::Seq(seq) => match seq.kind() {
                SeqKind::Tuple => Type::tuple(seq.items().iter().map(Value::ty)),
                SeqKind::List(element) => Type::list(element.clone()),
                SeqKind::Set(element) => Type::set(element.clone()),
            },
            Data::Map(map) => match map.kind() {
                MapKind::Object => Type::object(map.entries().iter().map(|(name, value)| (name.clone(), value.ty()))),
                MapKind::Map(element) => Type::map(element.clone()),
            },
        }
    }

    /// What this is, for a message: `null`, `a string`, `an object`.
    pub(crate) fn describe(&self) -> String {
        match self.data() {
            Data::Null(_) => "null".to_owned(),
            Data::Unknown(unknown) if unknown.ty == Type::Any => "an unknown value".to_owned(),
            Data::Map(map) if *map.kind() == MapKind::Object => "an object".to_owned(),
            _ => format!("a {}", self.ty()),
        }
    }
}
