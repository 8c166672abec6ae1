//! Other engines that one engine makes over its own files, on the same threads and with the same host.

use std::sync::atomic::Ordering;
use std::sync::{Arc, PoisonError};

use super::state::{Need, State};
use super::{Engine, OldFiles};
use crate::diff::fixed_placement;
use crate::footprint::{Links, Surroundings, Ties};
use crate::host::Setup;
use crate::tree::{Entry, Session};
use crate::vfs::{Shareable, Vfs, path};
use crate::world::{Placement, World};

impl Engine {
    /// A view of the same files that has read nothing yet.
    pub(crate) fn fresh_world(&self) -> World {
        self.read_state().world.for_answer().fresh()
    }

    pub(super) fn fresh_state(&self) -> State {
        let world = self.fresh_world();
        let own = self.read_state();
        let mut state = State::new(world);
        (state.start, state.caches.models) = (own.start.clone(), own.caches.models.portable(&|_| false));
        state
    }

    /// An engine with the settings of `world` over other files and their folders.
    pub(crate) fn over(&self, world: &World, other: &OldFiles) -> Self {
        let (vfs, Setup { dir, root, repo_root, .. }) = (other.vfs.clone(), other.setup.clone());
        let setup = Setup { dir, root, repo_root, ..world.setup.clone() };
        let mut engine = Self::in_pool(self.pool.clone(), State::new(world.view(vfs, world.host.clone(), setup)));
        engine.set_module_cache(0);
        engine
    }

    /// The engine for answers that get posted or stored, and so do not depend on where the files are. It starts with
    /// the modules that this one has evaluated.
    pub(crate) fn at_fixed_path(&self) -> &Self {
        let mut is_new = false;
        let fixed = self.fixed.get_or_init(|| {
            is_new = true;
            Box::new(Self::in_pool(self.pool.clone(), self.answer(Need::Files, &State::at_fixed_path)))
        });
        if !is_new {
            self.update(fixed);
        }
        fixed
    }

    /// Tells the engine at the fixed path what has changed. "Unchanged" must not rest on what a file once held, so if the
    /// host has reported nothing since the last time, all that was read is compared with the files.
    fn update(&self, fixed: &Self) {
        let mut unseen = self.unseen.lock().unwrap_or_else(PoisonError::into_inner);
        let own = self.fresh_world();
        let placement = fixed_placement(&own);
        let fresh = own.posted(Arc::new(own.files.vfs.clone()), &placement);
        let changed: Vec<String> = if unseen.is_empty() {
            self.forget_comparison();
            fixed.with_world(|known| {
                known.files.outdated(&fresh.files, |a, b| known.is_private(a) != fresh.is_private(b))
            })
        } else {
            unseen.drain(..).map(|at| placement.shown(&at)).collect()
        };
        // Git may have come to track other files, or other commits of submodules.
        let has_git = own.files.vfs.with_git(own.top()).is_some();
        if has_git || !changed.is_empty() {
            self.note_since_comparison(&changed);
            let mut state = fixed.write_state();
            state.world.replace_vfs(fresh.files.vfs.clone());
            state.changed.extend(changed);
        }
    }

    /// Gives this older version the environments of `newer`, if that is the first to have any. They only say how the
    /// units have been run all along.
    pub(crate) fn adopt_environments(&mut self, newer: &Session) {
        let Some(first) = newer.project.first_description(newer.world) else { return };
        if let Some(text) = self.with_session(|it| it.project.described_by(it.world, &first)) {
            self.set_file(&first.file, text);
        }
    }

    /// An engine for a posted answer, if this one has found units that such an answer may not name.
    pub(crate) fn without_foreign_paths(&self) -> Option<Self> {
        let has_any = |world: &World| !world.is_posted && world.has_foreign_paths.load(Ordering::Relaxed);
        let is_needed = has_any(&self.read_state().world);
        is_needed.then(|| {
            let mut state = self.fresh_state();
            state.world.is_posted = true;
            Self::in_pool(self.pool.clone(), state)
        })
    }

    /// What `examine` makes of each unit outside the folder of `world` that one of `inside` takes from.
    pub(crate) fn outside<T: Shareable>(
        &self,
        world: &World,
        inside: &[&Links],
        examine: impl Fn(&Surroundings, &Entry) -> (T, Links) + Shareable,
    ) -> Vec<(T, Links)> {
        let Setup { dir, root, environment, .. } = &world.setup;
        let root = root.clone().filter(|root| root != dir && path::is_within(dir, root));
        // The units of other environments are outside too.
        let root = root.or(environment.as_ref().map(|_| dir.clone()));
        let Some(start) = root.filter(|_| Ties::between(inside).is_loose.contains(&true)) else { return Vec::new() };
        let mut widened = Self::in_pool(self.pool.clone(), State::new(world.fresh()));
        widened.state_mut().start = start;
        widened.set_module_cache(0);
        let find = |around: &Surroundings| around.outside(inside, |entry| examine(around, entry));
        self.pool.run(move || widened.with_surroundings(find))
    }
}

impl State {
    /// A state for the tree of `world` at the fixed path, with the modules that mean the same there.
    fn at_fixed_path(&self, world: &World) -> Self {
        // Before the ids are taken over, since another answer may be adding to both.
        let caches = self.caches.clone();
        let placement = fixed_placement(world);
        let mut fixed = world.posted(Arc::new(world.files.vfs.clone()), &placement);
        fixed.files.number_like(&world.files, &|at| placement.shown(at));
        let mut state = Self::new(fixed.for_answer());
        state.caches = caches.portable(&|record| fixed.agrees_with(world, record));
        state
    }
}

impl World {
    /// `vfs` where `placement` shows it, with the settings of this tree at the fixed path.
    pub(super) fn posted(&self, vfs: Arc<dyn Vfs>, placement: &Placement) -> Self {
        let mut world = placement.world(self, vfs, fixed_placement(self).shown_setup(&self.setup));
        world.is_posted = true;
        world
    }
}
