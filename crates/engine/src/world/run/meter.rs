//! Counting steps: those of one run, and those of all the runs that go into one answer.
//!
//! The total is a sum that no order of threads can change. Once it is past what the tree may take, every run stops, and
//! the engine starts again with a small ration for each. So which units are refused does not depend on which came first.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::diagnostic::Fault;
use crate::limits::Limits;

/// The steps that one answer has taken so far.
pub(crate) struct Budget {
    spent: AtomicU64,
    /// `tree_steps`, and the allowance of each unit once they have been found.
    available: u64,
    /// The first attempt took too many, and this is the second.
    is_rationed: bool,
    unit_steps: u64,
    tree_steps: u64,
}

impl Budget {
    pub fn new(limits: &Limits) -> Self {
        let Limits { steps: unit_steps, tree_steps, .. } = *limits;
        Self { spent: AtomicU64::new(0), available: tree_steps, is_rationed: false, unit_steps, tree_steps }
    }

    pub fn rationed(limits: &Limits) -> Self {
        Self { is_rationed: true, ..Self::new(limits) }
    }

    /// The same for another answer.
    pub fn renewed(&self) -> Self {
        Self { spent: AtomicU64::new(0), available: self.tree_steps, ..*self }
    }

    /// Makes room for the units of a tree, so that it can have any number of ordinary ones.
    pub fn allow_units(&mut self, units: usize) {
        // Runs that were stopped have left wrong results, so a budget that is spent must stay so.
        if !self.is_spent() {
            self.available = self.tree_steps.saturating_add(self.allowance().saturating_mul(units as u64));
        }
    }

    pub fn is_spent(&self) -> bool {
        !self.is_rationed && self.spent.load(Ordering::Relaxed) > self.available
    }

    /// Of threads that race to do work that is shared, only the winner may count it.
    pub fn add(&self, steps: u64) {
        _ = self.spent.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |spent| Some(spent.saturating_add(steps)));
    }

    fn allowance(&self) -> u64 {
        const UNITS_THAT_DOUBLE_THE_BUDGET: u64 = 10_000;
        self.tree_steps / UNITS_THAT_DOUBLE_THE_BUDGET
    }

    /// The most that one run may take.
    pub(super) fn limit(&self) -> u64 {
        const RUNS_OF_A_UNIT: u64 = 3;
        if self.is_rationed { self.unit_steps.min(self.allowance() / RUNS_OF_A_UNIT) } else { self.unit_steps }
    }

    /// What a run that reaches its limit counts as. It is most likely one of many with a runaway file in common, and
    /// there is no use in going through them all.
    fn penalty(&self) -> u64 {
        const TIMES_ITS_STEPS: u64 = 25;
        const RUNAWAYS_THAT_FIT: u64 = 4;
        self.unit_steps.saturating_mul(TIMES_ITS_STEPS).min(self.tree_steps / RUNAWAYS_THAT_FIT)
    }
}

/// The steps of one run, which go into the budget when it ends.
pub(crate) struct Meter<'w> {
    budget: &'w Budget,
    pub(super) steps: u64,
    /// Those of them that stand for shared work, which the budget has counted already.
    pub(super) shared: u64,
    is_exhausted: bool,
}

impl<'w> Meter<'w> {
    pub(super) fn new(budget: &'w Budget) -> Self {
        Self { budget, steps: 0, shared: 0, is_exhausted: false }
    }

    /// Notes that some of the steps that were just counted stand for shared work.
    pub fn note_shared(&mut self, steps: u64) {
        self.shared = self.shared.saturating_add(steps);
    }

    /// Why the run may not go on, if it may not.
    pub(super) fn refusal(&mut self) -> Option<Fault> {
        let Budget { unit_steps, tree_steps, .. } = *self.budget;
        let is_past = self.steps > self.budget.limit();
        if is_past && !std::mem::replace(&mut self.is_exhausted, true) {
            self.budget.add(self.budget.penalty());
        }
        if is_past && self.budget.limit() == unit_steps {
            return Some(Fault::limit("this unit takes too many steps to evaluate", "steps", unit_steps));
        }
        (is_past || self.budget.is_spent()).then(|| {
            Fault::limit("the units together take too many steps to evaluate", "tree_steps", tree_steps)
                .note("only the cheap units were evaluated, and this is not one")
                .help("evaluate a smaller folder to find the costly units, or raise the limit".to_owned())
        })
    }

    /// Counts from zero again, unless the steps have run out.
    pub(super) fn restart(&mut self) {
        if !self.is_exhausted {
            *self = Self::new(self.budget);
        }
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        if !self.is_exhausted && self.steps > self.shared {
            self.budget.add((self.steps - self.shared).min(self.budget.limit()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_spent_by(units: usize, steps: u64) -> bool {
        let mut budget = Budget::new(&Limits::default());
        budget.allow_units(units);
        (0..units).for_each(|_| Meter::new(&budget).steps = steps);
        budget.is_spent()
    }

    #[test]
    fn any_number_of_ordinary_units_fits() {
        assert!(!is_spent_by(1_000_000, 30_000));
        assert!(!is_spent_by(100, 3_000_000));
        assert!(is_spent_by(1_000, 1_000_000));
    }
}
