//! Work that is done once and shared between units.

use std::hash::Hash;
use std::sync::Arc;

use super::{Record, Run};
use crate::files::Changes;
use crate::threads::Sharded;
use crate::versions::Versions;

struct Entry<V> {
    value: V,
    record: Record,
    versions: Versions,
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

impl<K: Clone, V> Clone for Memo<K, V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<K, V> Memo<K, V> {
    pub fn forget(&mut self, changes: &Changes) {
        self.retain(&|record| !changes.affect(record));
    }

    pub fn retain(&mut self, holds: &dyn Fn(&Record) -> bool) {
        self.0.shards().for_each(|shard| shard.retain(|_, entry| holds(&entry.record)));
    }

    pub fn has(&self, key: &K) -> bool
    where
        K: Hash + Eq,
    {
        self.0.read(key).contains_key(key)
    }

    pub fn retain_values(&mut self, holds: impl Fn(&V) -> bool) {
        self.0.shards().for_each(|shard| shard.retain(|_, entry| holds(&entry.value)));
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
        self.recall(memo, &key, |_| true).unwrap_or_else(|| self.remember(memo, key, |_| true, compute))
    }

    /// What rests on a default is one thing in an open run and another elsewhere, and only the latter is kept. The same
    /// goes for what rests on the outputs of other units, and for what an environment has a say in.
    fn can_share(&self, record: &Record) -> bool {
        !((self.is_open && record.assumes())
            || (self.outputs.is_some() && !record.output_sources.is_empty())
            || self.environment.as_ref().is_some_and(|it| it.affects(record)))
    }

    fn fits<V>(&self, entry: &Entry<V>) -> bool {
        self.versions.agrees_with(&entry.versions, entry.record.behaviours)
    }

    /// The first half of [`Self::memo`], for a key that does not tell alone whether a value `serves`.
    pub fn recall<K: Hash + Eq, V: Clone>(
        &mut self,
        memo: &Memo<K, V>,
        key: &K,
        serves: impl Fn(&V) -> bool,
    ) -> Option<V> {
        let entries = memo.0.read(key);
        let entry = entries.get(key).filter(|it| self.can_share(&it.record) && self.fits(it) && serves(&it.value))?;
        let load_depth = self.loading.len() + entry.load_depth;
        // Past a limit the work is done again, to fail at the place where it would have without the cache.
        let is_within_limits = self.meter.steps.saturating_add(entry.steps) <= self.world.budget.limit()
            && load_depth <= self.limits().load_depth as usize;
        if self.trace.is_some() || !is_within_limits {
            return None;
        }
        self.meter.steps += entry.steps;
        self.meter.note_shared(entry.steps);
        self.deepest_load = self.deepest_load.max(load_depth);
        self.record.extend(&entry.record);
        Some(entry.value.clone())
    }

    /// The second half. The result takes the place of a value that does not serve.
    pub fn remember<K: Hash + Eq, V: Clone>(
        &mut self,
        memo: &Memo<K, V>,
        key: K,
        serves: impl Fn(&V) -> bool,
        compute: impl FnOnce(&mut Self) -> V,
    ) -> V {
        if self.trace.is_some() {
            return compute(self);
        }
        let versions = self.versions;
        let outer_record = std::mem::take(&mut self.record);
        let outer_private = std::mem::take(&mut self.private);
        let outer_deepest = std::mem::replace(&mut self.deepest_load, self.loading.len());
        let (start, shared_at_start) = (self.meter.steps, self.meter.shared);
        // The cost that is recorded must not depend on what this run did before.
        let outer_recent = std::mem::take(&mut self.recent);
        let mut value = compute(self);
        self.recent = outer_recent;
        let record = std::mem::replace(&mut self.record, outer_record).finished();
        self.record.extend(&record);
        if !self.private && !self.world.is_halted() && self.can_share(&record) {
            let (steps, load_depth) = (self.meter.steps - start, self.deepest_load - self.loading.len());
            let own_steps = steps.saturating_sub(self.meter.shared - shared_at_start);
            self.meter.note_shared(own_steps);
            // The loser of a race takes the winner's value, since large values are recognised by their address.
            let mut entries = memo.0.write(&key);
            if entries.get(&key).is_some_and(|entry| !serves(&entry.value)) {
                entries.remove(&key);
            }
            let entry = entries.entry(key).or_insert_with(|| {
                self.world.budget.add(own_steps);
                Arc::new(Entry { value: value.clone(), record, versions, steps, load_depth })
            });
            if self.fits(entry) {
                value = entry.value.clone();
            }
        }
        self.private |= outer_private;
        self.deepest_load = self.deepest_load.max(outer_deepest);
        value
    }
}
