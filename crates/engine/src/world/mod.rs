//! The engine's view of its surroundings: each file fetched once, and a record of who looked at what.

mod changed_files;
mod git;
mod once;
mod packages;
mod placement;
mod report;
mod root;
mod run;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) use changed_files::{all_files, changed_files};
pub(crate) use placement::Placement;
pub(crate) use run::{
    Binding, Budget, Environment, Memo, Operation, OutputUse, Record, Run, Setting, Trace, Use, WORKSPACE_VARIABLE,
    Watch,
};

use crate::files::{Changes, Files};
use crate::host::{Host, Setup};
use crate::sources::{Shelf, package_around};
use crate::versions::Versions;
use crate::vfs::{FileKind, Vfs, path};

pub(crate) struct World {
    /// With clean absolute paths and its defaults filled in.
    pub setup: Setup,
    /// What the setup pins. Each unit adds what its files say.
    pub versions: Versions,
    pub host: Arc<dyn Host>,
    pub files: Files,
    /// Its answers get posted, so no unit may be named after the environment or a git-ignored file.
    pub is_posted: bool,
    /// Set once a stack has a unit that is so named.
    pub has_foreign_paths: AtomicBool,
    git: git::Git,
    packages: packages::Packages,
    once: once::Once,
    pub budget: Budget,
    /// Set once the host has cancelled the current run.
    interrupted: AtomicBool,
}

impl World {
    pub const HOW_TO_WIDEN: &str =
        "to read more, name a wider folder with `--root`, or with `root` in a library's setup";

    /// A world for the setup that a host gives.
    pub fn open(vfs: Arc<dyn Vfs>, host: Arc<dyn Host>, setup: Setup) -> Self {
        let is_root_given = setup.root.is_some();
        let mut setup = root::settle(&*vfs, setup);
        // They are looked up by the path that answers show.
        for (unit, outputs) in std::mem::take(&mut setup.outputs) {
            setup.outputs.insert(path::relative(&setup.dir, &path::resolve(&setup.dir, &unit)), outputs);
        }
        let shelf = Arc::new(Shelf::new(vfs.clone(), host.clone(), &setup, is_root_given));
        Self::new(vfs, shelf, host, setup)
    }

    /// Another view of the tree, or of a version of it, with the same packages. `setup` is made from this world's.
    pub fn view(&self, vfs: Arc<dyn Vfs>, host: Arc<dyn Host>, setup: Setup) -> Self {
        Self::new(vfs, self.files.shelf.clone(), host, setup)
    }

    fn new(vfs: Arc<dyn Vfs>, shelf: Arc<Shelf>, host: Arc<dyn Host>, setup: Setup) -> Self {
        let files = Files::new(vfs, shelf, setup.root.as_deref().unwrap_or("/"), setup.limits.file_size);
        Self {
            budget: Budget::new(&setup.limits),
            versions: setup.pinned_versions(),
            setup,
            host,
            files,
            is_posted: false,
            has_foreign_paths: AtomicBool::new(false),
            git: git::Git::default(),
            packages: packages::Packages::default(),
            once: once::Once::default(),
            interrupted: AtomicBool::new(false),
        }
    }

    /// The setup for another folder that the host names. Outside a repository, that has a root of its own.
    pub fn setup_for(&self, dir: &str) -> crate::diagnostic::Result<Option<Setup>> {
        let mut setup = self.setup.clone();
        setup.root.take_if(|_| setup.repo_root.is_none());
        let world = self.view(Arc::new(self.files.vfs.clone()), self.host.clone(), setup.clone());
        let Some((real, FileKind::Dir)) = Run::new(&world).follow(&path::resolve(&setup.dir, dir))? else {
            return Ok(None);
        };
        setup.dir = world.files.path(real).to_string();
        Ok(Some(root::settle(&self.files.vfs, setup)))
    }

    pub fn is_cancelled(&self) -> bool {
        if self.host.is_cancelled() {
            self.interrupted.store(true, Ordering::Relaxed);
        }
        self.interrupted.load(Ordering::Relaxed)
    }

    /// Whether a run was cancelled since this was last asked.
    pub fn take_interruption(&mut self) -> bool {
        std::mem::take(self.interrupted.get_mut())
    }

    /// The folder of the checkout: that of the repository, or else the evaluated one.
    pub fn top(&self) -> &str {
        self.setup.repo_root.as_deref().unwrap_or(&self.setup.dir)
    }

    /// An absolute path as answers and messages show it.
    pub fn display(&self, absolute: &str) -> String {
        if package_around(absolute).is_some() { absolute.to_owned() } else { path::relative(&self.setup.dir, absolute) }
    }

    /// Forgets what is known of these absolute paths, and says which earlier reads no longer hold.
    pub fn refresh(&mut self, paths: &[String]) -> Changes {
        self.once.trim();
        let mut changes = self.files.refresh(paths);
        if !paths.is_empty() {
            self.refresh_git(paths, &mut changes);
        }
        changes
    }
}
