//! A git revision, read from the object store without a checkout.

mod checkout;
mod line_endings;
mod revision;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fmt, io};

use gruntle::{DirEntry, FileKind, Vfs};

use crate::{DiskVfs, lfs, locate};
use revision::Revision;

/// The files of one git revision, at the paths where a checkout would put them.
///
/// Line endings are converted as a checkout would. No other program is ever run, so a file that needs Git LFS or
/// another filter is [`io::ErrorKind::Unsupported`], and so is everything in a submodule. Paths outside the work
/// tree are those of [`DiskVfs`].
pub struct GitVfs {
    work_tree: String,
    revision: Mutex<Revision>,
}

impl GitVfs {
    /// Opens `revision` of the repository around `dir`.
    ///
    /// The revision is spelt as for `git checkout`: a branch, tag or commit, `HEAD~2`, or `main...` for the commit
    /// where `HEAD` left `main`. A missing repository or revision is [`io::ErrorKind::NotFound`].
    pub fn open(dir: &Path, revision: &str) -> io::Result<Self> {
        let outside =
            || io::Error::new(io::ErrorKind::NotFound, format!("{} is not in a git work tree", dir.display()));
        let work_tree = locate(dir)?.repo_root.ok_or_else(outside)?;
        let revision = Revision::open(&crate::native::from_vfs(&work_tree)?, revision)?;
        Ok(Self { work_tree, revision: Mutex::new(revision) })
    }

    /// The revision and the path inside it, unless `path` lies outside the work tree.
    fn inside<'a>(&self, path: &'a str) -> Option<(MutexGuard<'_, Revision>, &'a str)> {
        let rest = path.strip_prefix(self.work_tree.trim_end_matches('/'))?;
        let relative = if rest.is_empty() { rest } else { rest.strip_prefix('/')? };
        Some((self.revision.lock().unwrap_or_else(PoisonError::into_inner), relative))
    }
}

impl Vfs for GitVfs {
    fn read(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        let Some((mut revision, relative)) = self.inside(path) else { return DiskVfs.read(path, limit) };
        lfs::refuse_pointer(revision.read(relative, limit)?)
    }

    fn list(&self, path: &str) -> io::Result<Vec<DirEntry>> {
        let Some((mut revision, relative)) = self.inside(path) else { return DiskVfs.list(path) };
        revision.list(relative)
    }

    fn kind(&self, path: &str) -> io::Result<FileKind> {
        let Some((mut revision, relative)) = self.inside(path) else { return DiskVfs.kind(path) };
        revision.kind(relative)
    }

    fn read_link(&self, path: &str) -> io::Result<String> {
        let Some((mut revision, relative)) = self.inside(path) else { return DiskVfs.read_link(path) };
        revision.read_link(relative)
    }
}

impl fmt::Debug for GitVfs {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("GitVfs").field("work_tree", &self.work_tree).finish_non_exhaustive()
    }
}

/// A fault of the repository. It is never `NotFound`: an object that a partial clone lacks is not an absent file.
fn unreadable(error: git2::Error) -> io::Error {
    io::Error::other(format!("cannot read the git repository: {}", error.message()))
}
