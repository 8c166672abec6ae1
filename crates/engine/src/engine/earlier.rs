//! The old version of a comparison, made from the new one by undoing the edits.
//!
//! It starts as a copy of all that the engine has worked out, and hears of the paths that differ. So the two share
//! whatever the change does not touch, by the rules that keep a long-lived engine true.

use std::sync::{Arc, PoisonError, Weak};

use super::Engine;
use super::state::{Need, State};
use crate::diff::{Edits, declared_top, fixed_placement};
use crate::footprint::Surroundings;
use crate::host::Setup;
use crate::reach::is_code;
use crate::terragrunt::Mocks;
use crate::threads::par_map;
use crate::tree::Entry;
use crate::vfs::{Shareable, Vfs};
use crate::world::{Differences, World};

/// The files of an older version.
pub(crate) struct OldFiles {
    pub vfs: Arc<dyn Vfs>,
    /// Only its folders count.
    pub setup: Setup,
    /// Tells whether the last comparison was with these same files. Empty unless they come from an engine.
    edition: Weak<()>,
}

impl OldFiles {
    pub fn new(vfs: impl Vfs + 'static, setup: Setup) -> Self {
        Self { vfs: Arc::new(vfs), setup, edition: Weak::new() }
    }

    pub fn of(engine: &Engine) -> Self {
        let world = &engine.read_state().world;
        Self { edition: Arc::downgrade(&engine.edition), ..Self::new(world.files.vfs.clone(), world.setup.clone()) }
    }
}

/// What spares the next comparison with the same engine a walk through both trees.
#[derive(Clone)]
pub(super) struct LastComparison {
    edition: Weak<()>,
    differences: Differences,
    /// At the fixed path.
    edited_since: Vec<String>,
}

impl Engine {
    /// Runs `work` on this tree at the fixed path, with an engine for the old version and the edits between the two.
    /// With `skips_untouched`, that engine keeps the bound of each unit that reads no edited file.
    pub(crate) fn with_earlier<T: Shareable>(
        &self,
        old: &OldFiles,
        skips_untouched: bool,
        work: impl Fn(&Surroundings, &Engine, &Edits) -> T + Shareable,
    ) -> T {
        let own = self.fresh_world();
        let placement = fixed_placement(&own).for_other(&old.setup, declared_top(&old.setup));
        let is_in_place = old.setup.dir == own.setup.dir;
        let compare = |state: &State, around: &Surroundings| {
            let new_world = around.session.world;
            let old_world = own.posted(old.vfs.clone(), &placement).cancelled_with(new_world);
            let differences = self.differences(old, &old_world, new_world);
            let (differing, world) = (differences.all(new_world), old_world.fresh());
            let trusts_seals = differences.files.iter().all(|file| is_code(file) || file.ends_with(".md"))
                && (is_in_place || !differences.has_ignored(new_world));
            let mut edits = Edits::between(old_world, new_world.fresh(), differences.files);
            (edits.is_in_place, edits.trusts_seals) = (is_in_place, trusts_seals);
            if differing.is_some() && skips_untouched {
                let entries: Vec<&Entry> = around.tree.deployed().filter(|it| !edits.is_edited(&it.unit.dir)).collect();
                // This fills the cache of bounds, for the fork to inherit.
                par_map(&entries, |entry| drop(around.bound(&entry.unit, trusts_seals)));
            }
            let mut earlier = match differing.filter(|_| !around.session.world.is_halted()) {
                Some(differing) => state.fork(world, &differing, !is_in_place),
                None => State::new(world),
            };
            earlier.caches.models.set_room(0);
            if !skips_untouched {
                earlier.results.bounds = Default::default();
            }
            let mut earlier = Self::in_pool(self.pool.clone(), earlier);
            earlier.adopt_environments(around.session);
            work(around, &earlier, &edits)
        };
        self.at_fixed_path().answer(Need::Tree(Mocks::Unknown), &|state, world| {
            self.pool.run(|| state.with_surroundings(world, |around| compare(state, around)))
        })
    }

    fn differences(&self, files: &OldFiles, old: &World, new: &World) -> Differences {
        let last = || self.last_comparison.lock().unwrap_or_else(PoisonError::into_inner);
        let known = last().clone().filter(|it| it.edition.strong_count() > 0 && it.edition.ptr_eq(&files.edition));
        let differences = match known {
            Some(known) => known.differences.after(old, new, &known.edited_since),
            None => Differences::between(old, new),
        };
        if files.edition.strong_count() > 0 && !new.is_halted() {
            let (edition, differences) = (files.edition.clone(), differences.clone());
            *last() = Some(LastComparison { edition, differences, edited_since: Vec::new() });
        }
        differences
    }

    pub(super) fn forget_comparison(&self) {
        *self.last_comparison.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }

    pub(super) fn note_since_comparison(&self, edited: &[String]) {
        let mut last = self.last_comparison.lock().unwrap_or_else(PoisonError::into_inner);
        last.iter_mut().for_each(|last| last.edited_since.extend_from_slice(edited));
    }
}
