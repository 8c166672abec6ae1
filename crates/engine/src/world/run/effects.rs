//! What a piece of pure work does to its run, so that a result which is used again can do the same.

use std::mem::take;

use super::Run;
use crate::versions::{Behaviours, Versions};

pub(crate) struct Effects {
    steps: u64,
    shared_steps: u64,
    versions: Versions,
    behaviours: Behaviours,
    followed: Behaviours,
    has_secret: bool,
}

impl Run<'_> {
    /// The result of `work`, which reads no file and asks no host. It has no effects that can be repeated if it reports
    /// a fault, or if its steps depend on what the run did before.
    pub fn observe<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Option<Effects>) {
        let history = |run: &Self| (run.record.faults.len(), run.record.blind_spots.len(), run.recent.questions);
        let (before, steps, shared) = (history(self), self.meter.steps, self.meter.shared);
        let (was_private, had_secret) = (take(&mut self.private), take(&mut self.record.has_secret));
        let (asked, followed) = (take(&mut self.record.behaviours), take(&mut self.record.followed));
        let result = work(self);
        let effects = (history(self) == before && !self.private).then(|| Effects {
            steps: self.meter.steps - steps,
            shared_steps: self.meter.shared - shared,
            versions: self.versions,
            behaviours: self.record.behaviours,
            followed: self.record.followed,
            has_secret: self.record.has_secret,
        });
        self.private |= was_private;
        self.record.has_secret |= had_secret;
        self.record.behaviours.extend(asked);
        self.record.followed.extend(followed);
        (result, effects)
    }

    /// False if the work has to be done again: for other versions, or to stop where the limit or the host says so.
    pub fn repeat(&mut self, effects: &Effects) -> bool {
        let steps = self.meter.steps.saturating_add(effects.steps);
        if steps > self.checkpoint || !self.versions.agrees_with(&effects.versions, effects.behaviours) {
            return false;
        }
        self.meter.steps = steps;
        self.meter.note_shared(effects.shared_steps);
        self.record.has_secret |= effects.has_secret;
        self.record.behaviours.extend(effects.behaviours);
        self.record.followed.extend(effects.followed);
        true
    }
}
