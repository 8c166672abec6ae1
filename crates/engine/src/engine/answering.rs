//! How an operation gets at the caches.
//!
//! Answers share the state under a read lock, and the first after an edit brings it up to date under the write lock.
//! Locks are taken on the caller's thread: a thread of the pool that waits may pick up the work of another answer.

use std::sync::atomic::Ordering;
use std::sync::{PoisonError, RwLockReadGuard, RwLockWriteGuard};

use super::Engine;
use super::state::{Need, State};
use crate::check::Checker;
use crate::footprint::Surroundings;
use crate::terragrunt::Mocks;
use crate::tree::{Session, Tree};
use crate::vfs::Shareable;
use crate::world::{Budget, World};

impl State {
    fn session<'a>(&'a self, world: &'a World) -> Session<'a> {
        Session { world, caches: &self.caches, project: self.project.as_ref().expect("the state is prepared") }
    }

    pub(super) fn with_surroundings<T>(&self, world: &World, work: impl FnOnce(&Surroundings) -> T) -> T {
        let tree = &self.results.trees[Mocks::Unknown as usize];
        work(&Surroundings::new(&self.session(world), tree, &self.results.bounds))
    }
}

impl Engine {
    pub(super) fn read_state(&self) -> RwLockReadGuard<'_, State> {
        self.state.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn write_state(&self) -> RwLockWriteGuard<'_, State> {
        self.state.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `work` on a thread with a large stack. It must not ask an engine that another thread can reach.
    pub(crate) fn on_large_stack<T: Shareable>(&self, work: impl FnOnce() -> T + Shareable) -> T {
        self.pool.run(work)
    }

    /// The same for `work` that has the engine to itself.
    pub(crate) fn alone<T: Shareable>(&mut self, work: impl FnOnce(&mut Self) -> T + Shareable) -> T {
        self.pool.clone().run(|| work(self))
    }

    /// Runs `work` on the caller's thread once the state is ready. If the units take too many steps together, it is run
    /// again on a state of its own, with a small ration for each.
    pub(super) fn answer<T>(&self, need: Need, work: &dyn Fn(&State, &World) -> T) -> T {
        let mut answer = None;
        let mut attempt = |state: &State, world: &World| answer = Some(work(state, world));
        if !self.attempt(need, &mut attempt) {
            let mut state = self.fresh_state();
            state.world.budget = Budget::rationed(&state.world.setup.limits);
            let rationed = Self::in_pool(self.pool.clone(), state);
            rationed.attempt(need, &mut attempt);
            self.pool.run(|| drop(rationed));
        }
        answer.expect("each attempt does the work")
    }

    /// Whether the steps were enough.
    fn attempt(&self, need: Need, work: &mut dyn FnMut(&State, &World)) -> bool {
        let mut finish = |state: &State, mut world: World| {
            state.allow_units(&mut world);
            work(state, &world);
            state.is_spoilt.fetch_or(world.budget.is_spent(), Ordering::Relaxed);
            !world.budget.is_spent()
        };
        let state = self.read_state();
        if state.is_ready(need) {
            return finish(&state, state.world.for_answer());
        }
        drop(state);
        let mut guard = self.write_state();
        let state = &mut *guard;
        self.pool.run(|| state.prepare(need));
        let world = state.world.hand_over();
        if !world.is_halted() {
            return finish(&RwLockWriteGuard::downgrade(guard), world);
        }
        // Nobody else may see what was cut short.
        let is_enough = finish(state, world);
        self.pool.run(|| state.forget_unfinished());
        is_enough
    }

    /// Runs `work` on the files as they now are.
    pub(crate) fn with_world<T: Shareable>(&self, work: impl Fn(&World) -> T + Shareable) -> T {
        self.answer(Need::Files, &|_, world| self.pool.run(|| work(world)))
    }

    /// Runs `work` without looking for units.
    pub(crate) fn with_session<T: Shareable>(&self, work: impl Fn(&Session) -> T + Shareable) -> T {
        self.answer(Need::Project, &|state, world| self.pool.run(|| work(&state.session(world))))
    }

    /// Runs `work` on the evaluated tree.
    pub(crate) fn with_tree<T: Shareable>(&self, mocks: Mocks, work: impl Fn(&Session, &Tree) -> T + Shareable) -> T {
        self.answer(Need::Tree(mocks), &|state, world| {
            self.pool.run(|| work(&state.session(world), &state.results.trees[mocks as usize]))
        })
    }

    /// Runs `work` with what the footprints of the tree's units share.
    pub(crate) fn with_surroundings<T: Shareable>(&self, work: impl Fn(&Surroundings) -> T + Shareable) -> T {
        self.answer(Need::Tree(Mocks::Unknown), &|state, world| self.pool.run(|| state.with_surroundings(world, &work)))
    }

    /// Checks take turns, so that the second finds the verdicts of the first.
    pub(crate) fn with_checker<T: Shareable>(
        &self,
        work: impl Fn(&Session, &Tree, &mut Checker) -> T + Shareable,
    ) -> T {
        self.answer(Need::Tree(Mocks::Unknown), &|state, world| {
            let checker = &mut *state.results.checker.lock().unwrap_or_else(PoisonError::into_inner);
            self.pool.run(|| work(&state.session(world), &state.results.trees[Mocks::Unknown as usize], checker))
        })
    }
}
