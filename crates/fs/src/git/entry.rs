//! What git records for one path.

use git2::Oid;
use gruntle::FileKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Entry {
    pub mode: Mode,
    /// A blob, a tree, or a submodule's commit.
    pub id: Oid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    File,
    Executable,
    Link,
    Folder,
    Submodule,
}

impl Entry {
    pub fn new(bits: u32, id: Oid) -> Self {
        let mode = match bits & 0o170_000 {
            0o040_000 => Mode::Folder,
            0o120_000 => Mode::Link,
            0o160_000 => Mode::Submodule,
            _ if bits & 0o100 != 0 => Mode::Executable,
            _ => Mode::File,
        };
        Self { mode, id }
    }

    pub fn kind(self) -> FileKind {
        match self.mode {
            Mode::File | Mode::Executable => FileKind::File,
            Mode::Link => FileKind::Symlink,
            Mode::Folder | Mode::Submodule => FileKind::Dir,
        }
    }

    /// It cannot be taken for a path, which is what the disk gives.
    pub fn content_id(self) -> Option<Vec<u8>> {
        (!self.id.is_zero()).then(|| [&[self.mode as u8], self.id.as_bytes()].concat())
    }
}
