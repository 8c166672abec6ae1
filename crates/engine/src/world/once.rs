//! Results that depend on a text alone, such as a compiled regex or a decoded document.

use std::any::Any;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::World;
use crate::diagnostic::Result;
use crate::limits::cost;
use crate::threads::Sharded;
use crate::value::Str;

type Shared = Arc<dyn Any + Send + Sync>;

/// A long text is recognised by samples and by its address, so that finding it costs less than reading it.
#[derive(Eq)]
struct Key(&'static str, Str);

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        const SAMPLES: usize = 16;
        const SAMPLE_SIZE: usize = 256;
        let bytes = self.1.as_bytes();
        state.write_usize(bytes.len());
        bytes
            .chunks(SAMPLE_SIZE.max(bytes.len() / SAMPLES))
            .for_each(|chunk| state.write(&chunk[..chunk.len().min(SAMPLE_SIZE)]));
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 && (std::ptr::eq(self.1.as_str(), other.1.as_str()) || self.1 == other.1)
    }
}

#[derive(Default)]
pub(super) struct Once {
    results: Sharded<Key, Result<Shared>>,
    /// The weight past which all is dropped; zero until it has been measured.
    ceiling: usize,
}

impl Once {
    /// No read says when an entry is obsolete, so all are dropped whenever they have doubled since the first edit.
    pub fn trim(&mut self) {
        const ENTRY_WEIGHT: usize = 1024;
        let weight: usize =
            self.results.shards().flat_map(|shard| shard.keys()).map(|key| key.1.len() + ENTRY_WEIGHT).sum();
        if self.ceiling == 0 {
            self.ceiling = 2 * weight + 64 * ENTRY_WEIGHT;
        } else if weight > self.ceiling {
            self.results.shards().for_each(|shard| shard.clear());
        }
    }
}

impl World {
    /// What `compute` makes of `text`, worked out once per `purpose`.
    pub fn once(&self, purpose: &'static str, text: &Str, compute: &dyn Fn() -> Result<Shared>) -> Result<Shared> {
        let key = Key(purpose, text.clone());
        if let Some(result) = self.once.results.read(&key).get(&key) {
            return result.clone();
        }
        let result = compute();
        let first = || {
            self.budget.add(cost::document(text.len() as u64));
            result
        };
        self.once.results.write(&key).entry(key).or_insert_with(first).clone()
    }
}
