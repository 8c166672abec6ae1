//! The file system as the engine sees it.

mod memory;
mod overlay;
pub(crate) mod path;

use std::io;
use std::sync::Arc;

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
}
