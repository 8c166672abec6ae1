//! A tree shown at another path than its own, which tells or hides what depends on where it is checked out.

use std::io;
use std::sync::Arc;

use super::{Setting, World};
use crate::host::{Host, HostError, Setup};
use crate::sources::package_around;
use crate::value::Value;
use crate::vfs::{DirEntry, FileKind, GitClone, GitIgnore, Vfs, path};

/// Which real folders the shown paths stand for.
#[derive(Clone, Debug)]
pub(crate) struct Placement {
    dir: String,
    top: String,
    root: Option<String>,
    repo_root: Option<String>,
    shown_dir: String,
    shown_top: String,
}

impl Placement {
    /// The first name of a path that is nowhere on disk. The levels below it stand for the real folders above the top,
    /// for `../` to climb.
    pub const NOWHERE: &str = "/-";
    /// Where a tree appears whose answers must not depend on its place.
    pub const FIXED_TOP: &str = "/-/-/-/-/repo";

    /// The folder `top`, which holds that of `setup`, shown at `shown_top`.
    pub fn new(setup: &Setup, top: &str, shown_top: &str) -> Self {
        let shown_dir = path::resolve(shown_top, path::strip(&setup.dir, top).unwrap_or_default());
        let (dir, root, repo_root) = (setup.dir.clone(), setup.root.clone(), setup.repo_root.clone());
        Self { dir, top: top.to_owned(), root, repo_root, shown_dir, shown_top: shown_top.to_owned() }
    }

    /// The tree of `setup`, put where this one appears. Without a `top`, it is taken to be as deep as this one.
    pub fn for_other(&self, setup: &Setup, top: Option<&str>) -> Self {
        let height = path::ancestors(&self.shown_dir).take_while(|above| *above != self.shown_top).count();
        let top = top.or_else(|| path::ancestors(&setup.dir).nth(height)).unwrap_or("/").to_owned();
        Self {
            dir: setup.dir.clone(),
            top,
            root: setup.root.clone(),
            repo_root: setup.repo_root.clone(),
            ..self.clone()
        }
    }

    /// A world in which `vfs` and the host of `from` appear so. `setup` has its paths as they appear.
    pub fn world(&self, from: &World, vfs: Arc<dyn Vfs>, setup: Setup) -> World {
        // A tree at the fixed path is compared with another, so what its checkout leaves out must not look deleted.
        let work_tree = self.repo_root.as_ref().filter(|_| self.shown_top == Self::FIXED_TOP);
        let vfs = work_tree.and_then(|work_tree| vfs.with_git(work_tree)).unwrap_or(vfs);
        let host = Mounted { placement: self.clone(), inner: from.host.clone() };
        from.view(Arc::new(Mounted { placement: self.clone(), inner: vfs }), Arc::new(host), setup)
    }

    /// `setup` with its paths as they appear.
    pub fn shown_setup(&self, setup: &Setup) -> Setup {
        let mut shown = setup.clone();
        shown.dir.clone_from(&self.shown_dir);
        for folder in shown.root.iter_mut().chain(&mut shown.repo_root) {
            *folder = self.shown(folder);
        }
        for file in shown.var_files.iter_mut().filter(|file| file.starts_with('/')) {
            *file = self.shown(file);
        }
        Setting::move_paths(&mut shown, |folder| self.shown(folder));
        shown
    }

    pub fn shown(&self, real: &str) -> String {
        let real = path::resolve(&self.dir, real);
        if package_around(&real).is_some() {
            return real;
        }
        let moved = |from: &str, to: &str| Some(path::resolve(to, path::strip(&real, from)?));
        moved(&self.dir, &self.shown_dir).or_else(|| moved(&self.top, &self.shown_top)).unwrap_or(real)
    }

    fn real(&self, shown: &str) -> Option<String> {
        let join = |base: &str, rest: &str| if rest.is_empty() { base.to_owned() } else { path::child(base, rest) };
        if let Some(rest) = path::strip(shown, &self.shown_dir) {
            return Some(join(&self.dir, rest));
        }
        if !path::is_within(shown, Self::NOWHERE) && !path::is_within(shown, &self.shown_top) {
            return Some(shown.to_owned());
        }
        let mut levels = path::ancestors(&self.shown_top).zip(path::ancestors(&self.top));
        levels.find_map(|(above, real)| Some(join(real, path::strip(shown, above)?)))
    }
}

/// A file system or a host, seen through a placement.
struct Mounted<T: ?Sized> {
    placement: Placement,
    inner: Arc<T>,
}

impl Mounted<dyn Vfs> {
    /// Two trees are evaluated under one setup, so each one's own root is enforced here.
    fn real(&self, shown: &str) -> io::Result<String> {
        match self.placement.real(shown) {
            Some(real) if self.placement.root.as_ref().is_none_or(|root| path::is_within(&real, root)) => Ok(real),
            Some(_) => Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is outside the root")),
            None => Err(io::ErrorKind::NotFound.into()),
        }
    }

    /// The entry of `shown` that leads to the evaluated folder, which need not exist under that name.
    fn way_down(&self, shown: &str) -> Option<&str> {
        path::strip(&self.placement.shown_dir, shown)?.split('/').next().filter(|name| !name.is_empty())
    }
}

impl Vfs for Mounted<dyn Vfs> {
    fn read(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        self.inner.read(&self.real(path)?, limit)
    }

    fn list(&self, path: &str) -> io::Result<Vec<DirEntry>> {
        let listed = self.real(path).and_then(|real| self.inner.list(&real));
        let Some(name) = self.way_down(path) else { return listed };
        let others = listed.unwrap_or_default().into_iter().filter(|entry| entry.name != name);
        Ok(others.chain([DirEntry::new(name, FileKind::Dir)]).collect())
    }

    fn kind(&self, path: &str) -> io::Result<FileKind> {
        if self.way_down(path).is_some() { Ok(FileKind::Dir) } else { self.inner.kind(&self.real(path)?) }
    }

    fn read_link(&self, path: &str) -> io::Result<String> {
        let target = self.inner.read_link(&self.real(path)?)?;
        Ok(if target.starts_with('/') { self.placement.shown(&target) } else { target })
    }

    fn read_chunks(&self, path: &str, limit: u64, take: &mut dyn FnMut(&[u8])) -> io::Result<()> {
        self.inner.read_chunks(&self.real(path)?, limit, take)
    }

    fn is_executable(&self, path: &str) -> Option<bool> {
        self.inner.is_executable(&self.real(path).ok()?)
    }

    fn content_id(&self, path: &str) -> Option<Vec<u8>> {
        if self.way_down(path).is_some() { None } else { self.inner.content_id(&self.real(path).ok()?) }
    }

    fn with_git(&self, work_tree: &str) -> Option<Arc<dyn Vfs>> {
        let inner = self.inner.with_git(&self.placement.real(work_tree)?)?;
        Some(Arc::new(Self { placement: self.placement.clone(), inner }))
    }

    fn git_clone(&self, folder: &str) -> Option<Arc<dyn GitClone>> {
        self.inner.git_clone(&self.placement.real(folder)?)
    }

    fn git_excludes(&self, work_tree: &str) -> GitIgnore {
        self.placement
            .real(work_tree)
            .map(|real| self.inner.git_excludes(&real).moved_to(work_tree))
            .unwrap_or_default()
    }

    fn is_git_ignored(&self, path: &str, matches: bool) -> Option<bool> {
        self.inner.is_git_ignored(&self.placement.real(path)?, matches)
    }
}

impl Host for Mounted<dyn Host> {
    fn env(&self, name: &str) -> Option<String> {
        self.inner.env(name)
    }

    fn outputs(&self, unit: &str) -> Result<Option<Value>, HostError> {
        self.inner.outputs(unit)
    }

    fn call(&self, function: &str, args: &[Value], dir: &str) -> Result<Option<Value>, HostError> {
        self.placement.real(dir).map_or(Ok(None), |dir| self.inner.call(function, args, &dir))
    }

    fn pack(&self, name: &str) -> Option<Vec<u8>> {
        self.inner.pack(name)
    }

    fn is_cancelled(&self) -> bool {
        self.inner.is_cancelled()
    }
}
