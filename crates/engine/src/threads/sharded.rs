//! A hash map that threads share with little waiting.

use std::hash::{BuildHasher, Hash};
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::hashing::HashMap;

const SHARDS: usize = 32;

/// A cache line of its own keeps one shard's lock from slowing its neighbour's.
#[repr(align(128))]
struct Shard<K, V>(RwLock<HashMap<K, V>>);

pub(crate) struct Sharded<K, V>(Box<[Shard<K, V>]>);

impl<K, V> Default for Sharded<K, V> {
    fn default() -> Self {
        Self((0..SHARDS).map(|_| Shard(RwLock::default())).collect())
    }
}

impl<K: Clone, V: Clone> Clone for Sharded<K, V> {
    fn clone(&self) -> Self {
        let copy = |shard: &Shard<K, V>| shard.0.read().unwrap_or_else(PoisonError::into_inner).clone();
        Self(self.0.iter().map(|shard| Shard(RwLock::new(copy(shard)))).collect())
    }
}

impl<K, V> Sharded<K, V> {
    fn shard(&self, key: &(impl Hash + ?Sized)) -> &RwLock<HashMap<K, V>> {
        // The map inside uses the low and the top bits of the same hash.
        &self.0[(foldhash::fast::FixedState::default().hash_one(key) >> 32) as usize % SHARDS].0
    }

    pub fn read(&self, key: &(impl Hash + ?Sized)) -> RwLockReadGuard<'_, HashMap<K, V>> {
        self.shard(key).read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn write(&self, key: &(impl Hash + ?Sized)) -> RwLockWriteGuard<'_, HashMap<K, V>> {
        self.shard(key).write().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn shards(&mut self) -> impl Iterator<Item = &mut HashMap<K, V>> {
        self.0.iter_mut().map(|shard| shard.0.get_mut().unwrap_or_else(PoisonError::into_inner))
    }
}
