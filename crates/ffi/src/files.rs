//! Files that come from the host: in memory, or from its callback.

use std::ffi::{c_char, c_void};
use std::io;

use gruntle::{DirEntry, FileKind, MemoryVfs, Vfs};

use crate::boundary::{self, GRUNTLE_ERROR_INVALID, Result, fail};
use crate::callback::{Callback, GRUNTLE_ASK_KIND, GRUNTLE_ASK_LIST, GRUNTLE_ASK_READ, GRUNTLE_ASK_READ_LINK};

/// A file in memory.
#[repr(C)]
pub struct GruntleFile {
    /// Its path, with "/". A relative one starts at "/".
    pub path: *const c_char,
    /// Any bytes. It may be null when `size` is 0.
    pub data: *const c_void,
    /// How many.
    pub size: usize,
}

pub(crate) unsafe fn copy(files: *const GruntleFile, count: usize) -> Result<MemoryVfs> {
    let mut copies = MemoryVfs::new();
    for file in unsafe { boundary::items(files, count, "the list of files") }? {
        let path = unsafe { boundary::text(file.path, "a file's path") }?;
        let data = unsafe { boundary::items(file.data.cast::<u8>(), file.size, "a file's data") }?;
        copies.try_insert(path, data).or_else(|error| fail(GRUNTLE_ERROR_INVALID, error.to_string()))?;
    }
    Ok(copies)
}

impl Vfs for Callback {
    fn read(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        Ok(self.ask(GRUNTLE_ASK_READ, path, limit)?.bytes)
    }

    fn list(&self, path: &str) -> io::Result<Vec<DirEntry>> {
        Ok(self.ask(GRUNTLE_ASK_LIST, path, 0)?.entries)
    }

    fn kind(&self, path: &str) -> io::Result<FileKind> {
        self.ask(GRUNTLE_ASK_KIND, path, 0)?.kind.ok_or_else(|| io::Error::other("the callback gave no kind"))
    }

    fn read_link(&self, path: &str) -> io::Result<String> {
        self.ask_text(GRUNTLE_ASK_READ_LINK, path)
    }

    fn is_one_tree(&self) -> bool {
        true
    }
}
