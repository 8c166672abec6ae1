//! Tests of membership in constant time.

use std::collections::HashSet;

use foldhash::fast::FixedState;

use super::{Digest, Value};

/// Known values of one type.
#[derive(Default)]
pub(crate) struct Seen(HashSet<Digest, FixedState>);

impl Seen {
    pub fn members_of(collection: &Value) -> Self {
        Self(collection.members().map(Value::fingerprint).collect())
    }

    /// Whether the value is new.
    pub fn insert(&mut self, value: &Value) -> bool {
        self.0.insert(value.fingerprint())
    }

    pub fn contains(&self, value: &Value) -> bool {
        self.0.contains(&value.fingerprint())
    }
}
