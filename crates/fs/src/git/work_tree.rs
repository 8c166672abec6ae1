//! A work tree on the disk, with what git knows about it. Nothing is opened until it is needed.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use git2::{Oid, Repository};
use gruntle::{DirEntry, FileKind, GitClone, GitIgnore, Vfs};

use super::content::{Content, lfs_object};
use super::entry::Mode;
use super::index::{Index, Unedited};
use super::repository::{self, small_file, user_file};
use super::revision::{ATTRIBUTES, Revision};
use super::{GitVfs, below, join, lock, split};
use crate::{DiskVfs, disk, lfs};

/// The files on the disk, and those that git tracks and has not written there: what a sparse checkout skips, and
/// submodules that are not checked out.
pub(crate) struct WorkTree {
    top: String,
    /// None if the repository cannot be read.
    opened: OnceLock<Option<Opened>>,
    index: OnceLock<Option<Index>>,
    unwritten: OnceLock<Option<GitVfs>>,
    folders: Mutex<HashMap<String, bool>>,
    submodules: Mutex<HashMap<String, Option<Arc<Self>>>>,
    ignore_rules: Mutex<HashMap<String, GitIgnore>>,
}

struct Opened {
    repository: Mutex<Repository>,
    common_dir: PathBuf,
    excludes: GitIgnore,
    /// `core.fileMode`: the executable bits on the disk can be believed.
    has_modes: bool,
}

impl WorkTree {
    pub fn new(top: &str) -> Self {
        let (opened, index, unwritten, folders, submodules, ignore_rules) = Default::default();
        Self { top: top.to_owned(), opened, index, unwritten, folders, submodules, ignore_rules }
    }

    fn opened(&self) -> Option<&Opened> {
        let open = || {
            let repository = repository::open(&self.top).ok()?;
            let (config, common_dir) = (repository.config().ok()?, repository.commondir().to_owned());
            let files =
                user_file(&config, "core.excludesFile", "ignore").into_iter().chain([common_dir.join("info/exclude")]);
            let none = GitIgnore::new(config.get_bool("core.ignoreCase").unwrap_or(false));
            let excludes = files.fold(none, |rules, file| rules.with_patterns(&self.top, &small_file(&file)));
            let has_modes = cfg!(unix) && config.get_bool("core.fileMode").unwrap_or(true);
            Some(Opened { repository: Mutex::new(repository), common_dir, excludes, has_modes })
        };
        self.opened.get_or_init(open).as_ref()
    }

    fn index(&self) -> Option<&Index> {
        self.index.get_or_init(|| Index::read(&lock(&self.opened()?.repository))).as_ref()
    }

    /// Whether the relative `path` is a folder that no link leads to. A revision may have a folder where the work tree
    /// has a link, and what lies behind that may be outside the root.
    pub(super) fn has_folder(&self, path: &str) -> bool {
        if let Some(known) = lock(&self.folders).get(path) {
            return *known;
        }
        let is_folder = path.is_empty()
            || (self.has_folder(split(path).0)
                && DiskVfs.kind(&join(&self.top, path)).is_ok_and(|it| it == FileKind::Dir));
        lock(&self.folders).insert(path.to_owned(), is_folder);
        is_folder
    }

    pub(super) fn has_staged(&self, path: &str, id: Oid) -> bool {
        self.index().and_then(|index| index.get(path)).is_some_and(|file| file.entry.id == id)
    }

    /// How sure it is that the file at the relative `path` holds the blob `id`.
    pub(super) fn holds(&self, path: &str, id: Oid) -> Unedited {
        let check = |index: &Index| {
            let file = index.get(path).filter(|file| file.entry.id == id)?;
            let on_disk = disk::metadata(&join(&self.top, path)).ok()?;
            (on_disk.is_symlink() == (file.entry.mode == Mode::Link)).then(|| index.unedited(file, &on_disk))
        };
        self.index().and_then(check).unwrap_or(Unedited::Unknown)
    }

    /// The file at an absolute path, or the object that it points to if Git LFS has that.
    pub(super) fn content(&self, path: &str) -> Content {
        let Ok(small) = disk::bytes(path, lfs::LONGEST_POINTER as u64) else { return Content::OnDisk(path.to_owned()) };
        let object = lfs::object_id(&small).and_then(|object| lfs_object(&self.opened()?.common_dir, object));
        object.map_or(Content::Bytes(small), Content::OnDisk)
    }

    /// The work tree of the submodule at the relative `path`, if it is checked out.
    pub(super) fn submodule(&self, path: &str) -> Option<Arc<Self>> {
        let open = || {
            let tree = Self::new(&join(&self.top, path));
            (self.has_folder(path) && tree.opened().is_some()).then(|| Arc::new(tree))
        };
        lock(&self.submodules).entry(path.to_owned()).or_insert_with(open).clone()
    }

    /// Whether the submodule at the relative `path` is recorded at `commit`, and its files are there without its
    /// repository, as in a container's image. Git takes those to be unedited.
    pub(super) fn has_copy_of(&self, path: &str, commit: Oid) -> bool {
        self.has_staged(path, commit) && self.submodule(path).is_none() && self.has_files_in(path)
    }

    fn has_files_in(&self, path: &str) -> bool {
        self.has_folder(path)
            && DiskVfs.list(&join(&self.top, path)).is_ok_and(|entries| entries.iter().any(|it| it.name != ".git"))
    }

    /// The checked-out submodule that is the absolute `path` or holds it.
    fn submodule_around(&self, path: &str) -> Option<Arc<Self>> {
        self.submodule(self.index()?.submodule_around(below(path, &self.top)?)?)
    }

    /// What git tracks and has not written, if the absolute `path` could be among it.
    fn unwritten(&self, path: &str) -> Option<&GitVfs> {
        below(path, &self.top)?;
        let gather = || {
            let index = self.index()?;
            let is_unwritten = |path: &str, mode: Mode, is_skipped: bool| match mode {
                // An empty folder stands for a submodule that is not checked out. No folder means that it is removed.
                Mode::Submodule => !self.has_files_in(path) && (is_skipped || self.has_folder(path)),
                _ => is_skipped,
            };
            let files = index.iter().filter(|(path, file)| is_unwritten(path, file.entry.mode, file.is_skipped));
            let mut files = files.map(|(path, file)| (path, file.entry)).peekable();
            files.peek()?;
            let names = index.get(".gitmodules").map(|file| (".gitmodules", file.entry));
            let mut revision = Revision::of_files(repository::open(&self.top).ok()?, files.chain(names)).ok()?;
            for (path, file) in index.iter().filter(|(path, _)| split(path).1 == ATTRIBUTES) {
                revision.add_attributes(split(path).0, file.entry.id).ok()?;
            }
            Some(GitVfs::new(&self.top, revision, None))
        };
        self.unwritten.get_or_init(gather).as_ref()
    }

    /// Asks the submodule that holds `path`, or else the disk and then what is unwritten.
    fn ask<T>(&self, path: &str, mut question: impl FnMut(&dyn Vfs) -> io::Result<T>) -> io::Result<T> {
        if let Some(submodule) = self.submodule_around(path) {
            return question(&*submodule);
        }
        match question(&DiskVfs) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                self.unwritten(path).map_or(Err(error), |it| question(it))
            }
            answer => answer,
        }
    }

    /// Whether a checkout of any revision would leave what is at the absolute `path`: an ignored file, or a folder
    /// that holds one.
    pub(super) fn keeps(&self, path: &str) -> bool {
        let (dir, name) = split(below(path, &self.top).unwrap_or_default());
        match DiskVfs.kind(path) {
            Err(_) => false,
            _ if name == ".git" || !self.has_folder(dir) => false,
            Ok(FileKind::Dir) => {
                let keeps_entry = |entry: &DirEntry| self.keeps(&join(path, &entry.name));
                self.ignores(path, true) || DiskVfs.list(path).is_ok_and(|entries| entries.iter().any(keeps_entry))
            }
            Ok(_) => self.ignores(path, false),
        }
    }

    fn ignores(&self, path: &str, is_folder: bool) -> bool {
        if let Some(submodule) = self.submodule_around(path) {
            return submodule.ignores(path, is_folder);
        }
        let Some(relative) = below(path, &self.top).filter(|relative| !relative.is_empty()) else { return false };
        self.index().is_some_and(|index| !index.tracks(relative) && index.submodule_around(relative).is_none())
            && self.rules_in(split(relative).0).matches(path, is_folder)
    }

    fn rules_in(&self, dir: &str) -> GitIgnore {
        const LARGEST: u64 = 16 << 20;
        if let Some(known) = lock(&self.ignore_rules).get(dir) {
            return known.clone();
        }
        let folder = join(&self.top, dir);
        let above =
            if dir.is_empty() { self.git_excludes(&self.top) } else { self.rules_in(split(dir).0).enter(&folder) };
        let text = self.read(&join(&folder, ".gitignore"), LARGEST).unwrap_or_default();
        let rules = above.with_patterns(&folder, &text);
        lock(&self.ignore_rules).insert(dir.to_owned(), rules.clone());
        rules
    }
}

impl Vfs for WorkTree {
    fn read(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        match self.ask(path, |files| files.read(path, limit)) {
            Err(error) if error.kind() == io::ErrorKind::Unsupported && disk::metadata(path).is_ok() => {
                self.content(path).read(limit)
            }
            answer => answer,
        }
    }

    fn list(&self, path: &str) -> io::Result<Vec<DirEntry>> {
        if let Some(submodule) = self.submodule_around(path) {
            return submodule.list(path);
        }
        match (DiskVfs.list(path), self.unwritten(path).map(|files| files.list(path))) {
            (on_disk, None) => on_disk,
            (on_disk, Some(Err(error))) if error.kind() == io::ErrorKind::NotFound => on_disk,
            (Ok(mut entries), Some(Ok(unwritten))) => {
                entries.extend(unwritten.into_iter().filter(|it| disk::metadata(&join(path, &it.name)).is_err()));
                Ok(entries)
            }
            (_, Some(unwritten)) => unwritten,
        }
    }

    fn kind(&self, path: &str) -> io::Result<FileKind> {
        self.ask(path, |files| files.kind(path))
    }

    fn read_link(&self, path: &str) -> io::Result<String> {
        self.ask(path, |files| files.read_link(path))
    }

    fn read_chunks(&self, path: &str, limit: u64, take: &mut dyn FnMut(&[u8])) -> io::Result<()> {
        match self.ask(path, |files| files.read_chunks(path, limit, take)) {
            Err(error) if error.kind() == io::ErrorKind::Unsupported && disk::metadata(path).is_ok() => {
                self.content(path).read_chunks(limit, take)
            }
            answer => answer,
        }
    }

    fn is_executable(&self, path: &str) -> Option<bool> {
        let relative = below(path, &self.top);
        match disk::metadata(path) {
            Ok(on_disk) if relative.is_none() || self.opened().is_none_or(|it| it.has_modes) => {
                disk::is_executable(&on_disk)
            }
            Ok(_) => match self.submodule_around(path) {
                Some(submodule) => submodule.is_executable(path),
                None => relative.and_then(|it| self.index()?.get(it)).map(|it| it.entry.mode == Mode::Executable),
            },
            Err(_) => self.ask(path, |files| files.kind(path).map(|_| files.is_executable(path))).ok()?,
        }
    }

    fn content_id(&self, path: &str) -> Option<Vec<u8>> {
        if let Some(submodule) = self.submodule_around(path) {
            return submodule.content_id(path);
        }
        let recorded = || {
            let relative = below(path, &self.top)?;
            let file = self.index()?.get(relative)?;
            let is_unedited = match file.entry.mode {
                Mode::Submodule => true,
                _ if file.is_skipped && disk::metadata(path).is_err() => true,
                // A mode can be staged that the file does not have.
                mode => {
                    self.holds(relative, file.entry.id) == Unedited::Certain
                        && self.is_executable(path) == Some(mode == Mode::Executable)
                }
            };
            file.entry.content_id().filter(|_| is_unedited)
        };
        recorded().or_else(|| DiskVfs.content_id(path))
    }

    fn git_clone(&self, folder: &str) -> Option<Arc<dyn GitClone>> {
        DiskVfs.git_clone(folder)
    }

    fn git_excludes(&self, _work_tree: &str) -> GitIgnore {
        self.opened().map(|opened| opened.excludes.clone()).unwrap_or_default()
    }

    /// The index is read only once a pattern matches, since that takes longer than evaluating a unit.
    fn is_git_ignored(&self, path: &str, matches: bool) -> Option<bool> {
        let Some(relative) = below(path, &self.top).filter(|_| matches) else { return Some(false) };
        let index = self.index()?;
        Some(match index.submodule_around(relative) {
            Some(_) => self.ignores(path, DiskVfs.kind(path).is_ok_and(|kind| kind == FileKind::Dir)),
            None => !index.tracks(relative),
        })
    }
}
