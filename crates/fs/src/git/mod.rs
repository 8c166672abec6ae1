//! A git revision, read from the object store without a checkout, and what git knows about a work tree.

mod checkout;
mod clone;
mod content;
mod entry;
mod index;
mod line_endings;
mod repository;
mod revision;
#[cfg(test)]
mod tests;
mod work_tree;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fmt, io};

use git2::{Oid, Repository};
use gruntle::{DirEntry, FileKind, GitClone, GitIgnore, Vfs};

use crate::{DiskVfs, locate};
pub(crate) use clone::ModuleClone;
use entry::{Entry, Mode};
use revision::{Found, Revision};
pub(crate) use work_tree::WorkTree;

/// The files of one git revision, as a checkout of it would leave the work tree.
///
/// So the files that git ignores are there too, submodules are at their recorded commits, and line endings are
/// converted. No other program is ever run and nothing is fetched: what is neither among the objects nor unedited in
/// the work tree is [`io::ErrorKind::Unsupported`]. That can be a submodule, a blob of a partial clone, or a file that
/// needs Git LFS or another filter. Paths outside the work tree are those of [`DiskVfs`].
pub struct GitVfs {
    /// The absolute path at which the revision appears.
    top: String,
    revision: Mutex<Revision>,
    common_dir: PathBuf,
    work_tree: Option<Arc<WorkTree>>,
    /// Each submodule that was asked for, if its files can be had.
    submodules: Mutex<HashMap<String, Option<Arc<dyn Vfs>>>>,
    /// For each folder, whether the work tree has the same attributes for it.
    same_attributes: Mutex<HashMap<String, bool>>,
}

/// Who answers for a path.
enum Place<'a> {
    /// The revision, which has this at that relative path.
    Recorded(&'a str, Entry),
    /// A submodule, or the disk.
    Elsewhere(Arc<dyn Vfs>),
}

impl GitVfs {
    /// Opens `revision` of the repository around `dir`.
    ///
    /// The revision is spelt as for `git checkout`: a branch, tag or commit, `HEAD~2`, or `main...` for the commit
    /// where `HEAD` left `main`. A missing repository or revision is [`io::ErrorKind::NotFound`].
    pub fn open(dir: &Path, revision: &str) -> io::Result<Self> {
        let outside =
            || io::Error::new(io::ErrorKind::NotFound, format!("{} is not in a git work tree", dir.display()));
        let top = locate(dir)?.repo_root.ok_or_else(outside)?;
        let revision = Revision::named(repository::open(&top)?, revision)?;
        Ok(Self::new(&top, revision, Some(Arc::new(WorkTree::new(&top)))))
    }

    fn new(top: &str, revision: Revision, work_tree: Option<Arc<WorkTree>>) -> Self {
        Self {
            top: top.to_owned(),
            common_dir: revision.repository.commondir().to_owned(),
            revision: Mutex::new(revision),
            work_tree,
            submodules: Mutex::default(),
            same_attributes: Mutex::default(),
        }
    }

    fn place<'a>(&self, path: &'a str) -> io::Result<Place<'a>> {
        let Some(relative) = below(path, &self.top) else { return Ok(Place::Elsewhere(Arc::new(DiskVfs))) };
        let found = lock(&self.revision).find(relative)?;
        match found {
            Found::Here(entry) => Ok(Place::Recorded(relative, entry)),
            Found::InSubmodule { path: at, commit } => {
                self.submodule(at, commit).map(Place::Elsewhere).ok_or_else(|| {
                    let what = format!("{relative} is in a git submodule at commit {commit}");
                    io::Error::new(io::ErrorKind::Unsupported, what)
                })
            }
            Found::Absent if self.keeps(path) => Ok(Place::Elsewhere(Arc::new(DiskVfs))),
            Found::Absent => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn keeps(&self, path: &str) -> bool {
        self.work_tree.as_ref().is_some_and(|work_tree| work_tree.keeps(path))
    }

    /// What the revision itself has at `path`. For a submodule that is its commit, which needs none of its objects.
    fn entry(&self, path: &str) -> Option<Entry> {
        let relative = below(path, &self.top)?;
        match lock(&self.revision).find(relative).ok()? {
            Found::Here(entry) => Some(entry),
            Found::InSubmodule { path, commit } if path == relative => {
                Some(Entry { mode: Mode::Submodule, id: commit })
            }
            _ => None,
        }
    }

    fn submodule(&self, path: &str, commit: Oid) -> Option<Arc<dyn Vfs>> {
        let open = || -> Option<Arc<dyn Vfs>> {
            let top = join(&self.top, path);
            let work_tree = self.work_tree.as_ref().and_then(|work_tree| work_tree.submodule(path));
            if self.work_tree.as_ref().is_some_and(|work_tree| work_tree.has_copy_of(path, commit)) {
                return Some(Arc::new(DiskVfs));
            }
            let repository = match work_tree {
                Some(_) => repository::open(&top).ok()?,
                // Git keeps the objects of a submodule that was once checked out.
                None => {
                    let mut revision = lock(&self.revision);
                    let name = revision.submodule_name(path)?;
                    Repository::open_bare(revision.repository.path().join("modules").join(name)).ok()?
                }
            };
            Some(Arc::new(Self::new(&top, Revision::named(repository, &commit.to_string()).ok()?, work_tree)))
        };
        lock(&self.submodules).entry(path.to_owned()).or_insert_with(open).clone()
    }
}

impl Vfs for GitVfs {
    fn read(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        match self.place(path)? {
            Place::Recorded(relative, file) => match self.content(relative, file, limit)?.read(limit)? {
                content if content.len() as u64 > limit => Err(io::ErrorKind::FileTooLarge.into()),
                content => Ok(content),
            },
            Place::Elsewhere(files) => files.read(path, limit),
        }
    }

    fn list(&self, path: &str) -> io::Result<Vec<DirEntry>> {
        let mut entries = match self.place(path)? {
            Place::Recorded(relative, Entry { mode: Mode::Folder, id }) => lock(&self.revision).list(relative, id)?,
            Place::Recorded(..) => return Err(io::ErrorKind::NotFound.into()),
            Place::Elsewhere(files) => {
                let found = below(path, &self.top).map(|relative| lock(&self.revision).find(relative));
                if !matches!(found, Some(Ok(Found::Absent))) {
                    return files.list(path);
                }
                Vec::new()
            }
        };
        if self.work_tree.is_some() {
            let mut kept = DiskVfs.list(path).unwrap_or_default();
            let is_recorded = |name: &String| entries.binary_search_by(|entry| entry.name.cmp(name)).is_ok();
            kept.retain(|entry| !is_recorded(&entry.name) && self.keeps(&join(path, &entry.name)));
            entries.append(&mut kept);
        }
        Ok(entries)
    }

    fn kind(&self, path: &str) -> io::Result<FileKind> {
        match self.place(path) {
            Ok(Place::Recorded(_, entry)) => Ok(entry.kind()),
            Ok(Place::Elsewhere(files)) => files.kind(path),
            Err(error) => self.entry(path).map(Entry::kind).ok_or(error),
        }
    }

    fn read_link(&self, path: &str) -> io::Result<String> {
        const LONGEST_LINK: u64 = 4096;
        match self.place(path)? {
            Place::Recorded(_, Entry { mode: Mode::Link, id }) => {
                Ok(crate::native::to_text(&lock(&self.revision).blob(id, LONGEST_LINK)?).into_owned())
            }
            Place::Recorded(..) => Err(io::Error::new(io::ErrorKind::InvalidInput, "not a link")),
            Place::Elsewhere(files) => files.read_link(path),
        }
    }

    fn read_chunks(&self, path: &str, limit: u64, take: &mut dyn FnMut(&[u8])) -> io::Result<()> {
        match self.place(path)? {
            Place::Recorded(relative, file) => self.content(relative, file, limit)?.read_chunks(limit, take),
            Place::Elsewhere(files) => files.read_chunks(path, limit, take),
        }
    }

    fn is_executable(&self, path: &str) -> Option<bool> {
        match self.place(path) {
            Ok(Place::Recorded(_, entry)) => Some(entry.mode == Mode::Executable),
            Ok(Place::Elsewhere(files)) => files.is_executable(path),
            Err(_) => None,
        }
    }

    fn content_id(&self, path: &str) -> Option<Vec<u8>> {
        match (self.entry(path), self.place(path)) {
            (Some(entry), _) => entry.content_id(),
            // On the disk, a folder above the work tree holds other files than it does here.
            (None, Ok(Place::Elsewhere(files))) if below(&self.top, path).is_none() => {
                let is_partly_kept = below(path, &self.top).is_some() && files.kind(path).ok() == Some(FileKind::Dir);
                files.content_id(path).filter(|id| !(is_partly_kept && id == path.as_bytes()))
            }
            _ => None,
        }
    }

    fn git_clone(&self, folder: &str) -> Option<Arc<dyn GitClone>> {
        DiskVfs.git_clone(folder)
    }

    fn git_excludes(&self, work_tree: &str) -> GitIgnore {
        self.work_tree.as_ref().map(|tree| tree.git_excludes(work_tree)).unwrap_or_default()
    }

    fn is_git_ignored(&self, path: &str, matches: bool) -> Option<bool> {
        let found = below(path, &self.top).map(|relative| lock(&self.revision).find(relative));
        Some(match found {
            Some(Ok(Found::Absent)) => matches || self.keeps(path),
            Some(Ok(Found::InSubmodule { path: at, commit })) => {
                self.submodule(at, commit).and_then(|files| files.is_git_ignored(path, matches)) == Some(true)
            }
            _ => false,
        })
    }
}

impl fmt::Debug for GitVfs {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("GitVfs").field("work_tree", &self.top).finish_non_exhaustive()
    }
}

/// A fault of the repository. It is never `NotFound`, which would pass for an absent file.
fn unreadable(error: git2::Error) -> io::Error {
    io::Error::other(format!("cannot read the git repository: {}", error.message()))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What is left of `path` below the folder `dir`: empty for `dir` itself, none for a path outside it.
fn below<'a>(path: &'a str, dir: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(dir.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// Either part may be empty.
fn join(dir: &str, rest: &str) -> String {
    [dir, if dir.is_empty() || dir == "/" || rest.is_empty() { "" } else { "/" }, rest].concat()
}

/// The folder and the name. The folder of a relative path with one name is empty.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}
