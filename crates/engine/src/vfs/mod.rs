//! The file system as the engine sees it.

mod git_clone;
mod gitignore;
mod memory;
mod overlay;
pub(crate) mod path;

use std::io;
use std::sync::Arc;

pub use git_clone::{GitClone, is_commit_id};
pub use gitignore::GitIgnore;
pub use memory::MemoryVfs;
pub(crate) use overlay::Overlay;

/// `Send + Sync` wherever there are threads, and no requirement on WebAssembly.
#[cfg(not(target_family = "wasm"))]
pub trait Shareable: Send + Sync {}
#[cfg(not(target_family = "wasm"))]
impl<T: Send + Sync + ?Sized> Shareable for T {}

/// `Send + Sync` wherever there are threads, and no requirement on WebAssembly.
#[cfg(target_family = "wasm")]
pub trait Shareable {}
#[cfg(target_family = "wasm")]
impl<T: ?Sized> Shareable for T {}

/// What a path names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// A regular file.
    File,
    /// A folder.
    Dir,
    /// A symbolic link. The engine follows it with [`Vfs::read_link`], and never out of the root.
    Symlink,
    /// A pipe, socket or device, which the engine never opens.
    Other,
}

/// One name in a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DirEntry {
    /// The name, without the folder.
    pub name: String,
    /// What the name is, without following links.
    pub kind: FileKind,
}

impl DirEntry {
    /// An entry called `name`.
    pub fn new(name: impl Into<String>, kind: FileKind) -> Self {
        Self { name: name.into(), kind }
    }
}

/// The source of every file that the engine reads.
///
/// Paths are absolute and clean, with `/` on every platform. An implementation needs no cache: the engine asks
/// about a path once and keeps the answer until it is told that the path changed, because only the host can know
/// when that is. A path that does not exist is [`io::ErrorKind::NotFound`].
///
/// Only [`read`](Self::read), [`list`](Self::list) and [`kind`](Self::kind) are needed. A wrapper around another
/// file system should pass on every method.
pub trait Vfs: Shareable {
    /// The bytes of a file. A file longer than `limit` may be refused with [`io::ErrorKind::FileTooLarge`].
    ///
    /// [`io::ErrorKind::Unsupported`] means that the file exists and its content cannot be had, as with a Git LFS
    /// pointer: what is computed from it is unknown. The error's text then stands for the content, so it must
    /// change whenever the content does.
    fn read(&self, path: &str, limit: u64) -> io::Result<Vec<u8>>;

    /// The entries of a folder, in any order.
    fn list(&self, path: &str) -> io::Result<Vec<DirEntry>>;

    /// What a path names, without following a link in its last segment.
    fn kind(&self, path: &str) -> io::Result<FileKind>;

    /// The target of a path that was reported as [`FileKind::Symlink`].
    fn read_link(&self, path: &str) -> io::Result<String> {
        Err(io::Error::new(io::ErrorKind::InvalidInput, format!("{path} is not a link")))
    }

    /// Hands the bytes of a file to `take` in order, for a digest of one that is too large to hold. The errors are
    /// those of [`read`](Self::read).
    fn read_chunks(&self, path: &str, limit: u64, take: &mut dyn FnMut(&[u8])) -> io::Result<()> {
        self.read(path, limit).map(|content| take(&content))
    }

    /// Whether all the files are one tree, as those held in memory are. `/` is then the root and the top of the
    /// repository, unless the setup or a `.git` says otherwise, or the files turn out to be those of a whole machine.
    fn is_one_tree(&self) -> bool {
        false
    }

    /// Whether a file has the executable bit, if that is known. `diff` compares modes only where both sides know them.
    fn is_executable(&self, _path: &str) -> Option<bool> {
        None
    }

    /// Bytes that stand for the content and mode of a file, or for all that a folder holds, if they are cheap to get.
    /// `diff` does not open two paths that have the same id.
    fn content_id(&self, _path: &str) -> Option<Vec<u8>> {
        None
    }

    /// The same files with what git knows about the work tree at `work_tree`, if this file system does not already
    /// answer so. The engine asks again after each change, so the result may cache.
    fn with_git(&self, _work_tree: &str) -> Option<Arc<dyn Vfs>> {
        None
    }

    /// The git repository whose top is `folder`, for reading modules at their versions.
    fn git_clone(&self, _folder: &str) -> Option<Arc<dyn GitClone>> {
        None
    }

    /// What git ignores in the work tree at `work_tree` besides what its `.gitignore` files name.
    fn git_excludes(&self, _work_tree: &str) -> GitIgnore {
        GitIgnore::default()
    }

    /// Whether git ignores a path, given whether a pattern `matches` it: a tracked file is never ignored. Without an
    /// answer, the patterns decide.
    fn is_git_ignored(&self, _path: &str, _matches: bool) -> Option<bool> {
        None
    }
}

impl<V: Vfs + ?Sized> Vfs for Arc<V> {
    fn read(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        (**self).read(path, limit)
    }

    fn list(&self, path: &str) -> io::Result<Vec<DirEntry>> {
        (**self).list(path)
    }

    fn kind(&self, path: &str) -> io::Result<FileKind> {
        (**self).kind(path)
    }

    fn read_link(&self, path: &str) -> io::Result<String> {
        (**self).read_link(path)
    }

    fn read_chunks(&self, path: &str, limit: u64, take: &mut dyn FnMut(&[u8])) -> io::Result<()> {
        (**self).read_chunks(path, limit, take)
    }

    fn is_one_tree(&self) -> bool {
        (**self).is_one_tree()
    }

    fn is_executable(&self, path: &str) -> Option<bool> {
        (**self).is_executable(path)
    }

    fn content_id(&self, path: &str) -> Option<Vec<u8>> {
        (**self).content_id(path)
    }

    fn with_git(&self, work_tree: &str) -> Option<Arc<dyn Vfs>> {
        (**self).with_git(work_tree)
    }

    fn git_clone(&self, folder: &str) -> Option<Arc<dyn GitClone>> {
        (**self).git_clone(folder)
    }

    fn git_excludes(&self, work_tree: &str) -> GitIgnore {
        (**self).git_excludes(work_tree)
    }

    fn is_git_ignored(&self, path: &str, matches: bool) -> Option<bool> {
        (**self).is_git_ignored(path, matches)
    }
}
