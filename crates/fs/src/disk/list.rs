//! Lists a folder, taking each entry's kind from the listing itself.

use std::path::Path;
use std::{fs, io};

use gruntle::DirEntry;

use super::kind_of;
use crate::native;

/// Asks the kernel directly, because `opendir` adds an `fstat` and a 32 kB allocation to every folder.
#[cfg(target_os = "linux")]
pub(super) fn entries(path: &Path) -> io::Result<Vec<DirEntry>> {
    use std::mem::MaybeUninit;

    use gruntle::FileKind;
    use rustix::fs::{FileType, Mode, OFlags, RawDir};

    let dir = rustix::fs::open(path, OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?;
    let mut buffer = [MaybeUninit::uninit(); 8192];
    let mut listing = RawDir::new(dir, &mut buffer);
    let mut entries = Vec::new();
    while let Some(entry) = listing.next() {
        let entry = entry?;
        let name = native::to_text(entry.file_name().to_bytes());
        if matches!(&*name, "." | "..") {
            continue;
        }
        let kind = match entry.file_type() {
            FileType::RegularFile => FileKind::File,
            FileType::Directory => FileKind::Dir,
            FileType::Symlink => FileKind::Symlink,
            // Some network file systems leave the kind out.
            FileType::Unknown => kind_of(fs::symlink_metadata(path.join(native::from_vfs(&name)?))?.file_type()),
            _ => FileKind::Other,
        };
        entries.push(DirEntry::new(name, kind));
    }
    Ok(entries)
}

#[cfg(not(target_os = "linux"))]
pub(super) fn entries(path: &Path) -> io::Result<Vec<DirEntry>> {
    let describe = |entry: fs::DirEntry| {
        Ok(DirEntry::new(native::to_text(entry.file_name().as_encoded_bytes()), kind_of(entry.file_type()?)))
    };
    fs::read_dir(path)?.map(|entry| describe(entry?)).collect()
}
