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
        // What rests on a default is one thing in an open run and another elsewhere, and only the latter is kept.
        // The same goes for what rests on the outputs of other units, and for what an environment has a say in.
        let (is_open, has_outputs, environment) = (self.is_open, self.outputs.is_some(), self.environment.clone());
        let is_shareable = |record: &Record| {
            !((is_open && record.assumes())
                || (has_outputs && !record.output_sources.is_empty())
                || environment.as_ref().is_some_and(|it| it.affects(record)))
        };
        let versions = self.versions;
        let fits = |entry: &Entry<V>| versions.agrees_with(&entry.versions, entry.record.behaviours);
        if let Some(entry) = memo.0.read(&key).get(&key).filter(|entry| is_shareable(&entry.record) && fits(entry)) {
            let load_depth = self.loading.len() + entry.load_depth;
            // Past a limit the work is done again, to fail at the place where it would have without the cache.
            if self.meter.steps.saturating_add(entry.steps) <= self.world.budget.limit()
                && load_depth <= self.limits().load_depth as usize
            {
                self.meter.steps += entry.steps;
                self.meter.note_shared(entry.steps);
                self.deepest_load = self.deepest_load.max(load_depth);
                self.record.extend(&entry.record);
                return entry.value.clone();
            }
        }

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
        if !self.private && is_shareable(&record) {
            let (steps, load_depth) = (self.meter.steps - start, self.deepest_load - self.loading.len());
            let own_steps = steps.saturating_sub(self.meter.shared - shared_at_start);
            self.meter.note_shared(own_steps);
            // The loser of a race takes the winner's value, since large values are recognised by their address.
            let mut entries = memo.0.write(&key);
            let entry = entries.entry(key).or_insert_with(|| {
                self.world.budget.add(own_steps);
                Arc::new(Entry { value: value.clone(), record, versions, steps, load_depth })
            });
            if fits(entry) {
                value = entry.value.clone();
            }
        }
        self.private |= outer_private;
        self.deepest_load = self.deepest_load.max(outer_deepest);
        value
    }
}
