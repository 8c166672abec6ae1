//! All that an engine has worked out, and what an edit drops of it.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError};

use crate::check::Checker;
use crate::files::{Changes, Read};
use crate::footprint::Bounds;
use crate::project::Project;
use crate::reach::is_variable_file;
use crate::terragrunt::Mocks;
use crate::tree::{Caches, Session, Survey, Tree, is_version_file};
use crate::vfs::path;
use crate::world::World;

/// How much must be ready before an answer can be made. Each includes those before it.
#[derive(Clone, Copy)]
pub(super) enum Need {
    Files,
    Project,
    Tree(Mocks),
}

pub(super) struct State {
    pub world: World,
    pub caches: Caches,
    pub project: Option<Arc<Project>>,
    survey: Option<Arc<Survey>>,
    pub results: Results,
    /// The absolute folder in which units are sought.
    pub start: String,
    /// Absolute paths that have changed since the last answer.
    pub changed: Vec<String>,
    /// An answer has run out of steps, so what is kept depends on which thread came first.
    pub is_spoilt: AtomicBool,
}

#[derive(Default)]
pub(super) struct Results {
    /// One for each value of [`Mocks`].
    pub trees: [Tree; 2],
    pub checker: Mutex<Checker>,
    pub bounds: Bounds,
}

impl Results {
    fn forget(&mut self, changes: &Changes, resurveyed: bool) {
        self.trees.iter_mut().for_each(|tree| tree.forget(changes, resurveyed));
        self.checker.get_mut().unwrap_or_else(PoisonError::into_inner).forget(changes);
        self.bounds.forget(changes);
    }
}

impl State {
    pub fn new(world: World) -> Self {
        let (caches, project, survey, results, changed, is_spoilt) = Default::default();
        Self { start: world.setup.dir.clone(), world, caches, project, survey, results, changed, is_spoilt }
    }

    /// This state in a new `world`, whose files are the same but for those at or below the absolute paths `differing`.
    pub fn fork(&self, world: World, differing: &[String], is_host_other: bool) -> Self {
        let mut results = Results { bounds: self.results.bounds.clone(), ..Results::default() };
        results.trees[Mocks::Unknown as usize] = self.results.trees[Mocks::Unknown as usize].clone();
        let (caches, project, survey) = (self.caches.clone(), self.project.clone(), self.survey.clone());
        let mut fork = Self { caches, project, survey, results, ..Self::new(world) };
        // Last, so that it knows of each file that the results above have read.
        fork.world.copy_from(&self.world);

        let mut changes = fork.refresh(differing);
        changes.is_host_other = is_host_other;
        fork.forget(&changes);
        fork
    }

    pub fn is_ready(&self, need: Need) -> bool {
        let has_all = match need {
            Need::Files => true,
            Need::Project => self.project.is_some(),
            Need::Tree(mocks) => self.survey.is_some() && self.results.trees[mocks as usize].is_current(),
        };
        has_all && self.changed.is_empty() && !self.is_spoilt.load(std::sync::atomic::Ordering::Relaxed)
    }

    /// Gives the answer in `world` the steps that the units of the tree may take.
    pub fn allow_units(&self, world: &mut World) {
        self.survey.iter().for_each(|survey| world.budget.allow_units(survey.size()));
    }

    /// Brings the caches in line with the files, and works out what is missing.
    pub fn prepare(&mut self, need: Need) {
        if std::mem::take(self.is_spoilt.get_mut()) {
            self.discard_results();
        }
        self.catch_up();
        let Self { world, caches, project, survey, results, start, .. } = self;
        if let Need::Files = need {
            return;
        }
        let project = &**project.get_or_insert_with(|| Project::load(world).into());
        let Need::Tree(mocks) = need else { return };
        let survey = survey.get_or_insert_with(|| {
            Survey::take(world, caches, project, start, &mut |changes| results.forget(changes, true)).into()
        });
        world.budget.allow_units(survey.size());
        results.trees[mocks as usize].update(&Session { world, caches, project }, survey, mocks);
    }

    /// Drops what a cancellation has cut short while an answer was prepared.
    pub fn forget_unfinished(&mut self) {
        if self.project.take_if(|project| !project.is_finished).is_some() {
            return self.discard_results();
        }
        self.survey.take_if(|survey| !survey.is_finished);
        self.results.trees.iter_mut().for_each(Tree::forget_unfinished);
    }

    fn discard_results(&mut self) {
        self.caches.clear();
        (self.project, self.survey, self.results) = Default::default();
    }

    fn catch_up(&mut self) {
        let changed = std::mem::take(&mut self.changed);
        if changed.is_empty() {
            return;
        }
        let changes = self.refresh(&changed);
        let is_rewritten = |file: &String| changes.contains(Read::content(self.world.files.id(file)));
        let keeps_layout = changes.reads().iter().all(|read| *read == Read::content(read.id()))
            && changed.iter().all(|file| is_rewritten(file) && !is_variable_file(file));
        if !keeps_layout {
            self.results.bounds = Bounds::default();
        }
        self.forget(&changes);
    }

    fn refresh(&mut self, paths: &[String]) -> Changes {
        if paths.iter().any(|changed| is_version_file(path::name(changed))) {
            self.discard_results();
        }
        self.world.refresh(paths)
    }

    fn forget(&mut self, changes: &Changes) {
        if changes.is_empty() {
            return;
        }
        self.caches.forget(changes);
        if let Some(old) = self.project.take_if(|project| changes.affect(&project.record)) {
            let blocks = self.world.source_blocks();
            let project = Arc::new(Project::load(&self.world));
            if blocks != self.world.source_blocks() || old.versions != project.versions {
                self.world.forget_packages();
                self.discard_results();
            }
            self.caches.models.retain(&|_| false);
            (self.survey, self.results.checker, self.results.bounds) = Default::default();
            self.project = Some(project);
        }
        self.survey.take_if(|survey| changes.affect(&survey.record));
        self.results.forget(changes, self.survey.is_none());
    }
}
