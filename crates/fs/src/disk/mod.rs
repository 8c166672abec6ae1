//! The machine's own file system.

mod list;
mod read;
#[cfg(test)]
mod tests;

use std::{fs, io};

use gruntle::{DirEntry, FileKind, Vfs};

use crate::{lfs, native};

/// The machine's own file system. [`locate`](crate::locate) gives a folder's path in it.
///
/// It holds no state and confines nothing: the engine caches, follows links and keeps to the root.
#[derive(Clone, Copy, Debug, Default)]
pub struct DiskVfs;

impl Vfs for DiskVfs {
    fn read(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        lfs::refuse_pointer(bytes(path, limit)?)
    }

    fn list(&self, path: &str) -> io::Result<Vec<DirEntry>> {
        list::entries(&native::from_vfs(path)?).map_err(below_a_file_is_absent)
    }

    fn kind(&self, path: &str) -> io::Result<FileKind> {
        if path == "/" {
            return Ok(FileKind::Dir);
        }
        Ok(kind_of(metadata(path)?.file_type()))
    }

    fn read_link(&self, path: &str) -> io::Result<String> {
        native::to_vfs(&fs::read_link(native::from_vfs(path)?)?)
    }

    fn read_chunks(&self, path: &str, limit: u64, take: &mut dyn FnMut(&[u8])) -> io::Result<()> {
        match self.read(path, limit.min(read::CHUNK)) {
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                read::in_chunks(&native::from_vfs(path)?, limit, take)
            }
            whole => whole.map(|content| take(&content)),
        }
    }

    fn is_executable(&self, path: &str) -> Option<bool> {
        is_executable(&metadata(path).ok()?)
    }

    /// Two trees on the disk may share a folder, such as the modules beside both.
    fn content_id(&self, path: &str) -> Option<Vec<u8>> {
        Some(path.into())
    }

    #[cfg(feature = "git")]
    fn git_clone(&self, folder: &str) -> Option<std::sync::Arc<dyn gruntle::GitClone>> {
        Some(std::sync::Arc::new(crate::git::ModuleClone::open(folder)?))
    }

    #[cfg(feature = "git")]
    fn with_git(&self, work_tree: &str) -> Option<std::sync::Arc<dyn Vfs>> {
        let is_git = metadata(&format!("{work_tree}/.git")).is_ok();
        is_git.then(|| std::sync::Arc::new(crate::git::WorkTree::new(work_tree)) as _)
    }
}

/// The bytes of a file, even if they are a Git LFS pointer.
pub(crate) fn bytes(path: &str, limit: u64) -> io::Result<Vec<u8>> {
    read::up_to(&native::from_vfs(path)?, limit).map_err(below_a_file_is_absent)
}

/// Links are not followed.
pub(crate) fn metadata(path: &str) -> io::Result<fs::Metadata> {
    fs::symlink_metadata(native::from_vfs(path)?).map_err(below_a_file_is_absent)
}

/// Like git, this looks at the owner's bit alone.
#[cfg(unix)]
pub(crate) fn is_executable(metadata: &fs::Metadata) -> Option<bool> {
    Some(metadata.is_file() && std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0)
}

#[cfg(not(unix))]
pub(crate) fn is_executable(_: &fs::Metadata) -> Option<bool> {
    None
}

fn kind_of(file_type: fs::FileType) -> FileKind {
    if file_type.is_file() {
        FileKind::File
    } else if file_type.is_dir() {
        FileKind::Dir
    } else if file_type.is_symlink() {
        FileKind::Symlink
    } else {
        FileKind::Other
    }
}

fn below_a_file_is_absent(error: io::Error) -> io::Error {
    if error.kind() == io::ErrorKind::NotADirectory { io::ErrorKind::NotFound.into() } else { error }
}
