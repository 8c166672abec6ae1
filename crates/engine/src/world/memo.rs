//! Work that is done once and shared between units.

use std::hash::Hash;
use std::sync::Arc;

use super::sharded::Sharded;
use super::{Changes, Record, Run};

struct Entry<V> {
    value: V,
    record: Record,
    steps: u64,
    load_depth: usize,
}

/// Results by key, each with what it read so that it can be dropped when that changes.
pub(crate) struct Memo<K, V>(Sharded<K, Arc<Entry<V>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Sharded::default())
    }
}

impl<K, V> Memo<K, V> {
    pub fn forget(&mut self, changes: &Changes) {
        self.0.shards().for_each(|shard| shard.retain(|_, entry| !changes.affect(&entry.record)));
    }
}

impl Run<'_> {
    /// What `compute` gives, from `memo` if some unit has asked before.
    ///
    /// A hit replays the reads, faults and cost of the first run, so an answer does not depend on who came first.
    /// Nobody waits for an entry in progress, since units that read each other would deadlock.
    pub fn memo<K: Hash + Eq, V: Clone>(
        &mut self,
        memo: &Memo<K, V>,
        key: K,
        compute: impl FnOnce(&mut Self) -> V,
    ) -> V {
        if self.trace.is_some() {
            return compute(self);
        }
        if let Some(entry) = memo.0.read(&key).get(&key) {
            let load_depth = self.loading.len() + entry.load_depth;
            // Past a limit the work is done again, to fail at the place where it would have without the cache.
            if self.steps.saturating_add(entry.steps) <= self.limits().steps
                && load_depth <= self.limits().load_depth as usize
            {
                self.steps += entry.steps;
                self.deepest_load = self.deepest_load.max(load_depth);
                self.record.extend(&entry.record);
                return entry.value.clone();
            }
        }

        let outer_record = std::mem::take(&mut self.record);
        let outer_private = std::mem::take(&mut self.private);
        let outer_deepest = std::mem::replace(&mut self.deepest_load, self.loading.len());
        let start = self.steps;
        let value = compute(self);
        let record = std::mem::replace(&mut self.record, outer_record).finished();
        self.record.extend(&record);
        if !self.private {
            let (steps, load_depth) = (self.steps - start, self.deepest_load - self.loading.len());
            memo.0.write(&key).insert(key, Arc::new(Entry { value: value.clone(), record, steps, load_depth }));
        }
        self.private |= outer_private;
        self.deepest_load = self.deepest_load.max(outer_deepest);
        value
    }
}
