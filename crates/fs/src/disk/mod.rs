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
        let content = read::up_to(&native::from_vfs(path)?, limit).map_err(below_a_file_is_absent)?;
        lfs::refuse_pointer(content)
    }

    fn list(&self, path: &str) -> io::Result<Vec<DirEntry>> {
        list::entries(&native::from_vfs(path)?).map_err(below_a_file_is_absent)
    }

    fn kind(&self, path: &str) -> io::Result<FileKind> {
        if path == "/" {
            return Ok(FileKind::Dir);
        }
        let metadata = fs::symlink_metadata(native::from_vfs(path)?).map_err(below_a_file_is_absent)?;
        Ok(kind_of(metadata.file_type()))
    }

    fn read_link(&self, path: &str) -> io::Result<String> {
        native::to_vfs(&fs::read_link(native::from_vfs(path)?)?)
    }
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
