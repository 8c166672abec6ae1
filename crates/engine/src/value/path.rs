//! Paths into values, such as `inputs.tags["kubernetes.io/role"]`.

use std::fmt;

use super::{Data, Str, Value, quote_hcl};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Key {
    Index(usize),
    Name(Str),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ValuePath(pub Vec<Key>);

/// The ASCII bytes that a name may hold.
pub(crate) static IN_NAMES: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
        byte += 1;
    }
    table
};

/// Whether `name` can be written bare after a dot or as a key. Names beyond ASCII are quoted to be safe.
pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.bytes().all(|byte| IN_NAMES[usize::from(byte)])
}

/// Whether `name` can be that of a variable.
pub(crate) fn is_variable_name(name: &str) -> bool {
    let beyond_ascii = || {
        name.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && name.chars().all(|next| next.is_alphanumeric() || matches!(next, '_' | '-'))
    };
    is_identifier(name) || beyond_ascii()
}

impl fmt::Display for ValuePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(position, key)| match key {
            Key::Index(index) => write!(f, "[{index}]"),
            Key::Name(name) if !is_identifier(name) => write!(f, "[{}]", quote_hcl(name)),
            Key::Name(name) if position == 0 => f.write_str(name),
            Key::Name(name) => write!(f, ".{name}"),
        })
    }
}

impl Value {
    pub(crate) fn member(&self, key: &Key) -> Option<&Value> {
        match key {
            Key::Index(index) => self.as_slice()?.get(*index),
            Key::Name(name) => self.get(name),
        }
    }

    /// The value at `path`, with the marks of the collections around it.
    pub(crate) fn at_path(&self, path: &[Key]) -> Option<Value> {
        path.iter().try_fold(self.clone(), |value, key| Some(value.member(key)?.clone().with_marks(value.marks())))
    }

    /// Visits this value and, wherever `visit` returns true, the members of what it was shown.
    pub(crate) fn walk(&self, path: &mut ValuePath, visit: &mut dyn FnMut(&ValuePath, &Value) -> bool) {
        if !visit(path, self) {
            return;
        }
        let mut descend = |key: Key, member: &Value| {
            path.0.push(key);
            member.walk(path, visit);
            path.0.pop();
        };
        match self.data() {
            Data::Seq(seq) => seq.items().iter().enumerate().for_each(|(index, item)| descend(Key::Index(index), item)),
            Data::Map(map) => map.entries().iter().for_each(|(name, item)| descend(Key::Name(name.clone()), item)),
            _ => {}
        }
    }
}
