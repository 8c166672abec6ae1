//! The engine's view of its surroundings: each file fetched once, and a record of who looked at what.

mod changed_files;
mod git;
mod once;
mod packages;
mod placement;
mod report;
mod root;
mod run;

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) use changed_files::{Differences, all_files};
pub(crate) use placement::Placement;
pub(crate) use run::{
    Binding, Budget, Effects, Environment, INPUT_PREFIX, Memo, Operation, OutputUse, Record, Run, Setting, Trace, Use,
    WORKSPACE_VARIABLE, Watch,
};

use crate::diagnostic::Fault;
use crate::files::{Changes, Files, Read};
use crate::host::{Host, Setup};
use crate::sources::{Shelf, package_around};
use crate::versions::Versions;
use crate::vfs::{FileKind, Vfs, path};

/// A view of a tree, as one answer has it.
pub(crate) struct World {
    lasting: Arc<Lasting>,
    pub budget: Budget,
    /// Set once the host has cancelled the answer.
    is_interrupted: Arc<AtomicBool>,
}

/// The part of a world that outlasts an answer, and that answers in progress share.
pub(crate) struct Lasting {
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
    has_settings: bool,
    git: git::Git,
    packages: packages::Packages,
    once: once::Once,
}

impl Deref for World {
    type Target = Lasting;

    fn deref(&self) -> &Lasting {
        &self.lasting
    }
}

impl DerefMut for World {
    fn deref_mut(&mut self) -> &mut Lasting {
        Arc::get_mut(&mut self.lasting).expect("a world changes only while no answer is in progress")
    }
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
        Self { is_interrupted: self.is_interrupted.clone(), ..Self::new(vfs, self.files.shelf.clone(), host, setup) }
    }

    fn new(vfs: Arc<dyn Vfs>, shelf: Arc<Shelf>, host: Arc<dyn Host>, setup: Setup) -> Self {
        let files = Files::new(vfs, shelf, setup.root.as_deref().unwrap_or("/"), setup.limits.file_size);
        let budget = Budget::new(&setup.limits);
        let lasting = Lasting {
            versions: setup.pinned_versions(),
            has_settings: Setting::is_any_in(&setup),
            setup,
            host,
            files,
            is_posted: false,
            has_foreign_paths: AtomicBool::new(false),
            git: git::Git::default(),
            packages: packages::Packages::default(),
            once: once::Once::default(),
        };
        Self { lasting: Arc::new(lasting), budget, is_interrupted: Arc::default() }
    }

    /// A view of the same files that has read nothing yet.
    pub fn fresh(&self) -> Self {
        let mut world = self.view(Arc::new(self.files.vfs.clone()), self.host.clone(), self.setup.clone());
        world.is_posted = self.is_posted;
        world
    }

    /// The same view for another answer, with a budget of its own.
    pub fn for_answer(&self) -> Self {
        Self { lasting: self.lasting.clone(), budget: self.budget.renewed(), is_interrupted: Arc::default() }
    }

    /// The view for the answer that has been prepared in this one, which is then ready for the next.
    pub fn hand_over(&mut self) -> Self {
        let next = self.for_answer();
        std::mem::replace(self, next)
    }

    /// Takes over all that `other` has read. This world must be new, and then hear of each path at which they differ.
    pub fn copy_from(&mut self, other: &Self) {
        self.files.copy_from(&other.files);
        self.set_source_blocks((*other.source_blocks()).clone());
        self.has_foreign_paths = other.has_foreign_paths.load(Ordering::Relaxed).into();
    }

    /// Whether all that a run has read in `other` is the same here. The two must be numbered alike.
    pub fn agrees_with(&self, other: &Self, record: &Record) -> bool {
        let is_inside = |path: &str| path::is_within(path, self.top()) || package_around(path).is_some();
        let is_same =
            |read: &Read| is_inside(self.files.path(read.id())) && self.files.agrees_with(&other.files, *read);
        record.reads.iter().all(is_same) && record.files().all(|id| self.is_private(id) == other.is_private(id))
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
            self.is_interrupted.store(true, Ordering::Relaxed);
        }
        self.is_interrupted.load(Ordering::Relaxed)
    }

    /// This world as a part of the answer in `other`, so that each notices when the other is cancelled.
    pub fn cancelled_with(self, other: &Self) -> Self {
        Self { is_interrupted: other.is_interrupted.clone(), ..self }
    }

    /// The error for an answer that has noticed a cancellation, though perhaps in work that reports no faults.
    pub fn cancellation(&self) -> Option<Fault> {
        self.is_interrupted.load(Ordering::Relaxed).then(Fault::cancelled)
    }

    /// Whether some run of this answer has been cut short. Nothing that ends after that may be kept.
    pub fn is_halted(&self) -> bool {
        self.is_interrupted.load(Ordering::Relaxed) || self.budget.is_spent()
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
