//! A tree shown at one fixed path, so that nothing computed from it depends on where it is checked out.

use std::io;
use std::sync::Arc;

use crate::host::{Host, HostError, Setup};
use crate::value::Value;
use crate::vfs::{DirEntry, FileKind, Vfs, path};
use crate::world::World;

/// Where the top of every tree appears. The levels above it stand for the real folders above, for `../` to climb.
const TOP: &str = "/-/-/-/-/repo";
const OUTERMOST: &str = "/-";

/// Which real folders the fixed paths stand for.
#[derive(Clone, Debug)]
pub(crate) struct Placement {
    dir: String,
    top: String,
    root: Option<String>,
    /// Where `dir` appears.
    shown_dir: String,
}

impl Placement {
    pub fn of(world: &World) -> Self {
        let Setup { dir, root, .. } = &world.setup;
        // Outside a repository, the tree is taken to start at the outermost folder that looks like part of it.
        let is_part = |above: &&str| {
            let holds = |name| world.files.vfs.kind(&path::child(above, name)).is_ok();
            ["root.hcl", "terragrunt.hcl", crate::project::PROJECT_FILE].into_iter().any(holds)
        };
        let top = declared_top(&world.setup).or_else(|| path::ancestors(dir).filter(is_part).last()).unwrap_or(dir);
        let shown_dir = path::resolve(TOP, path::strip(dir, top).unwrap_or_default());
        Self { dir: dir.clone(), top: top.to_owned(), root: root.clone(), shown_dir }
    }

    /// The tree of `setup`, put where this one appears.
    pub fn for_other(&self, setup: &Setup) -> Self {
        let height = path::ancestors(&self.shown_dir).take_while(|above| *above != TOP).count();
        let top = declared_top(setup).or_else(|| path::ancestors(&setup.dir).nth(height)).unwrap_or("/").to_owned();
        Self { dir: setup.dir.clone(), top, root: setup.root.clone(), shown_dir: self.shown_dir.clone() }
    }

    /// `setup` with its paths as they appear.
    pub fn shown_setup(&self, setup: &Setup) -> Setup {
        let mut shown = setup.clone();
        shown.dir.clone_from(&self.shown_dir);
        for folder in shown.root.iter_mut().chain(&mut shown.repo_root).chain(shown.source_map.values_mut()) {
            *folder = self.shown(folder);
        }
        shown
    }

    fn shown(&self, real: &str) -> String {
        let real = path::resolve(&self.dir, real);
        let moved = |from: &str, to: &str| Some(path::resolve(to, path::strip(&real, from)?));
        moved(&self.dir, &self.shown_dir).or_else(|| moved(&self.top, TOP)).unwrap_or(real)
    }

    fn real(&self, shown: &str) -> Option<String> {
        let join = |base: &str, rest: &str| if rest.is_empty() { base.to_owned() } else { path::child(base, rest) };
        if let Some(rest) = path::strip(shown, &self.shown_dir) {
            return Some(join(&self.dir, rest));
        }
        if !path::is_within(shown, OUTERMOST) {
            return Some(shown.to_owned());
        }
        let mut levels = path::ancestors(TOP).zip(path::ancestors(&self.top));
        levels.find_map(|(above, real)| Some(join(real, path::strip(shown, above)?)))
    }
}

/// The wider of the root and the repository, if the evaluated folder is inside it.
fn declared_top(setup: &Setup) -> Option<&str> {
    let around = setup.root.iter().chain(&setup.repo_root).filter(|top| path::is_within(&setup.dir, top));
    around.min_by_key(|top| top.len()).map(String::as_str)
}

/// A file system or a host, seen through a placement.
pub(crate) struct Mounted<T: ?Sized> {
    pub placement: Placement,
    pub inner: Arc<T>,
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

    fn source(&self, source: &str) -> Option<String> {
        self.inner.source(source).map(|folder| self.placement.shown(&folder))
    }

    fn is_cancelled(&self) -> bool {
        self.inner.is_cancelled()
    }
}
