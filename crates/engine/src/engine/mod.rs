//! The long-lived engine: it owns every cache, and keeps them true as files change.

use std::sync::Arc;

use crate::check::Checker;
use crate::diff::fixed_placement;
use crate::files::Changes;
use crate::footprint::{Links, Surroundings, Ties};
use crate::host::{Host, Setup};
use crate::project::Project;
use crate::terragrunt::Mocks;
use crate::threads::Pool;
use crate::tree::{Caches, Entry, Session, Survey, Tree, is_version_file};
use crate::vfs::{Shareable, Vfs, path};
use crate::world::{Budget, Placement, World};

/// Answers questions about one folder, and evaluates again only what an edit touches.
///
/// Each operation is a method that takes a request from [`crate::api`]. None fails: what is wrong with the input
/// is in the answer's diagnostics.
pub struct Engine {
    pool: Arc<Pool>,
    world: World,
    caches: Caches,
    project: Option<Project>,
    survey: Option<Survey>,
    results: Results,
    /// The absolute folder in which units are sought.
    start: String,
    /// Absolute paths that have changed since the last answer.
    changed: Vec<String>,
}

#[derive(Default)]
struct Results {
    /// One for each value of [`Mocks`].
    trees: [Tree; 2],
    checker: Checker,
}

impl Results {
    fn forget(&mut self, changes: &Changes, resurveyed: bool) {
        self.trees.iter_mut().for_each(|tree| tree.forget(changes, resurveyed));
        self.checker.forget(changes);
    }
}

impl Engine {
    /// An engine over `vfs` for which everything impure is unknown.
    pub fn new(vfs: impl Vfs + 'static, setup: Setup) -> Self {
        Self::with_host(vfs, (), setup)
    }

    /// An engine that asks `host` for what the files do not say.
    pub fn with_host(vfs: impl Vfs + 'static, host: impl Host + 'static, setup: Setup) -> Self {
        let pool = Arc::new(Pool::new(setup.threads));
        Self::in_pool(pool, World::open(Arc::new(vfs), Arc::new(host), setup))
    }

    fn in_pool(pool: Arc<Pool>, world: World) -> Self {
        Self {
            pool,
            start: world.setup.dir.clone(),
            world,
            caches: Caches::default(),
            project: None,
            survey: None,
            results: Results::default(),
            changed: Vec::new(),
        }
    }

    /// An engine on the same threads and host over `vfs`, which it sees at the fixed path of this engine's own tree.
    pub(crate) fn mounted(&self, vfs: Arc<dyn Vfs>, placement: &Placement) -> Self {
        let setup = fixed_placement(&self.world).shown_setup(&self.world.setup);
        Self::in_pool(self.pool.clone(), placement.world(&self.world, vfs, setup))
    }

    /// An engine on the same threads and host and with the same settings, over `vfs` and the folders of `other`.
    pub(crate) fn over(&self, vfs: Arc<dyn Vfs>, other: &Setup) -> Self {
        let Setup { dir, root, repo_root, .. } = other.clone();
        let setup = Setup { dir, root, repo_root, ..self.world.setup.clone() };
        Self::in_pool(self.pool.clone(), self.world.view(vfs, self.world.host.clone(), setup))
    }

    /// An engine over the same files whose answers do not depend on where they are.
    pub(crate) fn at_fixed_path(&self) -> Self {
        self.mounted(Arc::new(self.world.files.vfs.clone()), &fixed_placement(&self.world))
    }

    /// This engine, which has evaluated nothing yet, for an answer that gets posted.
    pub(crate) fn for_posting(mut self) -> Self {
        self.world.is_posted = true;
        self
    }

    /// Gives this older version the environments of `new`, if that is the first to have any. They only say how the
    /// units have been run all along.
    pub(crate) fn adopt_environments(&mut self, new: &mut Self) {
        let Some(first) = new.with_session(|it| it.project.first_description(it.world)) else { return };
        if let Some(text) = self.with_session(|it| it.project.described_by(it.world, &first)) {
            self.set_file(&first.file, text);
        }
    }

    /// An engine for a posted answer, if this one has found units that such an answer may not name.
    pub(crate) fn without_foreign_paths(&self) -> Option<Self> {
        let is_needed =
            !self.world.is_posted && self.world.has_foreign_paths.load(std::sync::atomic::Ordering::Relaxed);
        is_needed.then(|| Self::in_pool(self.pool.clone(), self.fresh_world()).for_posting())
    }

    /// A view of the same files that has read nothing yet.
    pub(crate) fn fresh_world(&self) -> World {
        let World { setup, host, files, .. } = &self.world;
        let mut world = self.world.view(Arc::new(files.vfs.clone()), host.clone(), setup.clone());
        world.is_posted = self.world.is_posted;
        world
    }

    /// An engine that sees what this one does, and looks for units in all that may be read. None if this one does too.
    fn widened(&self) -> Option<Self> {
        let setup = &self.world.setup;
        let start = setup.root.clone().filter(|root| *root != setup.dir && path::is_within(&setup.dir, root));
        // The units of other environments are outside too.
        let start = start.or(setup.environment.as_ref().map(|_| setup.dir.clone()))?;
        Some(Self { start, ..Self::in_pool(self.pool.clone(), self.fresh_world()) })
    }

    pub(crate) fn world(&self) -> &World {
        &self.world
    }

    /// Makes `path` hold `content`, whatever the file system says. A relative path starts at the evaluated folder.
    pub fn set_file(&mut self, path: &str, content: impl Into<Vec<u8>>) {
        let path = self.note_change(path);
        self.world.files.vfs.write(&path, content.into());
    }

    /// Makes a file or folder absent, whatever the file system says.
    pub fn remove_file(&mut self, path: &str) {
        let path = self.note_change(path);
        self.world.files.vfs.remove(&path);
    }

    /// Says that a file or folder was changed, added or removed in the file system, and drops any edits to it.
    pub fn reload(&mut self, path: &str) {
        let path = self.note_change(path);
        self.world.files.vfs.revert(&path);
    }

    fn note_change(&mut self, path: &str) -> String {
        let path = path::resolve(&self.world.setup.dir, path);
        if self.changed.last() != Some(&path) {
            self.changed.push(path.clone());
        }
        path
    }

    /// Runs `work` on a thread with a large stack, once the caches agree with the files.
    pub(crate) fn run<T: Shareable>(&mut self, work: impl Fn(&mut Self) -> T + Shareable) -> T {
        self.pool.clone().run(|| {
            self.catch_up();
            let mut answer = work(self);
            let is_too_costly = self.world.budget.is_spent();
            if is_too_costly {
                self.discard_results();
                self.world.budget = Budget::rationed(&self.world.setup.limits);
                answer = work(self);
            }
            self.world.budget = Budget::new(&self.world.setup.limits);
            // A run that was cut short leaves results that nobody may be given again.
            if self.world.take_interruption() || is_too_costly {
                self.discard_results();
            }
            answer
        })
    }

    fn discard_results(&mut self) {
        (self.caches, self.project, self.survey, self.results) = Default::default();
    }

    fn catch_up(&mut self) {
        if self.changed.iter().any(|changed| is_version_file(path::name(changed))) {
            self.discard_results();
        }
        let changes = self.world.refresh(&std::mem::take(&mut self.changed));
        if changes.is_empty() {
            return;
        }
        self.caches.forget(&changes);
        let old_project = self.project.take_if(|project| changes.affect(&project.record));
        let new_project = old_project.is_some();
        if let Some(old) = old_project {
            self.results.checker = Checker::default();
            let blocks = self.world.source_blocks();
            let project = self.project.insert(Project::load(&self.world));
            if blocks != self.world.source_blocks() || old.versions != project.versions {
                self.world.forget_packages();
                (self.caches, self.survey, self.results) = Default::default();
            }
        }
        self.survey.take_if(|survey| new_project || changes.affect(&survey.record));
        self.results.forget(&changes, self.survey.is_none());
    }

    /// Runs `work` with what the footprints of the tree's units share.
    pub(crate) fn with_surroundings<T: Shareable>(&mut self, work: impl Fn(&Surroundings) -> T + Shareable) -> T {
        self.with_tree(Mocks::Unknown, |session, tree| work(&Surroundings::new(session, tree)))
    }

    /// What `examine` makes of each unit outside the evaluated folder that one of `inside` takes from.
    pub(crate) fn outside<T: Shareable>(
        &self,
        inside: &[&Links],
        examine: impl Fn(&Surroundings, &Entry) -> (T, Links) + Shareable,
    ) -> Vec<(T, Links)> {
        let widened = Ties::between(inside).is_loose.contains(&true).then(|| self.widened()).flatten();
        let find = |around: &Surroundings| around.outside(inside, |entry| examine(around, entry));
        widened.map(|mut engine| engine.with_surroundings(find)).unwrap_or_default()
    }

    /// Runs `work` without looking for units.
    pub(crate) fn with_session<T: Shareable>(&mut self, work: impl Fn(&Session) -> T + Shareable) -> T {
        self.run(|Self { world, caches, project, .. }| {
            work(&Session { world, caches, project: project.get_or_insert_with(|| Project::load(world)) })
        })
    }

    /// Runs `work` on the evaluated tree.
    pub(crate) fn with_tree<T: Shareable>(
        &mut self,
        mocks: Mocks,
        work: impl Fn(&Session, &Tree) -> T + Shareable,
    ) -> T {
        self.with_checker(mocks, |session, tree, _| work(session, tree))
    }

    pub(crate) fn with_checker<T: Shareable>(
        &mut self,
        mocks: Mocks,
        work: impl Fn(&Session, &Tree, &mut Checker) -> T + Shareable,
    ) -> T {
        self.run(|Self { world, caches, project, survey, results, start, .. }| {
            let project = project.get_or_insert_with(|| Project::load(world));
            let survey = survey.get_or_insert_with(|| {
                Survey::take(world, caches, project, start, &mut |changes| results.forget(changes, true))
            });
            world.budget.allow_units(survey.size());
            let (session, tree) = (Session { world, caches, project }, &mut results.trees[mocks as usize]);
            tree.update(&session, survey, mocks);
            work(&session, tree, &mut results.checker)
        })
    }
}
