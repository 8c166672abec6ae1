//! What a callback writes its answer into. Everything is copied, so neither side frees the other's memory.

use std::ffi::{CStr, c_char, c_void};
use std::io;

use gruntle::{DirEntry, FileKind};

use crate::boundary::{self, Failure};

/// What a path names.
pub type GruntleKind = i32;
/// A regular file.
pub const GRUNTLE_KIND_FILE: GruntleKind = 1;
/// A folder.
pub const GRUNTLE_KIND_DIR: GruntleKind = 2;
/// A symbolic link, which the engine follows itself and never out of the root.
pub const GRUNTLE_KIND_SYMLINK: GruntleKind = 3;
/// A pipe, socket or device, which the engine never reads.
pub const GRUNTLE_KIND_OTHER: GruntleKind = 4;

/// The answer that a callback is giving. It belongs to the library, and to one thread at a time.
///
/// The `gruntle_reply_*` functions copy what they are given. They return false when the reply is null or the
/// argument is not valid, and the question has then failed whatever the callback returns.
#[derive(Default)]
pub struct GruntleReply {
    limit: u64,
    pub(crate) bytes: Vec<u8>,
    pub(crate) entries: Vec<DirEntry>,
    pub(crate) kind: Option<FileKind>,
    pub(crate) error: Option<String>,
    pub(crate) refusal: Option<io::Error>,
}

impl GruntleReply {
    pub(crate) fn new(limit: u64) -> Self {
        Self { limit, ..Self::default() }
    }
}

/// Appends `size` bytes to the reply. Once a file is past the size limit it returns false, and reading can stop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gruntle_reply_bytes(reply: *mut GruntleReply, data: *const c_void, size: usize) -> bool {
    change(unsafe { reply.as_mut() }, |reply| {
        if reply.bytes.len().saturating_add(size) as u64 > reply.limit {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        reply.bytes.try_reserve(size)?;
        reply.bytes.extend_from_slice(unsafe { boundary::items(data.cast(), size, "the data") }.map_err(misuse)?);
        Ok(())
    })
}

/// Adds one entry to a folder's listing. `name` is a single segment, without the folder.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gruntle_reply_entry(reply: *mut GruntleReply, name: *const c_char, kind: GruntleKind) -> bool {
    change(unsafe { reply.as_mut() }, |reply| {
        let name = unsafe { boundary::text(name, "an entry's name") }.map_err(misuse)?;
        if matches!(name, "" | "." | "..") || name.contains('/') {
            return Err(io::Error::other(format!("the callback listed {name:?}, which is not a name")));
        }
        reply.entries.push(DirEntry::new(name, file_kind(kind)?));
        Ok(())
    })
}

/// Says what a path names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gruntle_reply_kind(reply: *mut GruntleReply, kind: GruntleKind) -> bool {
    change(unsafe { reply.as_mut() }, |reply| file_kind(kind).map(|kind| reply.kind = Some(kind)))
}

/// Gives the reason for `GRUNTLE_FAILED` or `GRUNTLE_UNAVAILABLE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gruntle_reply_error(reply: *mut GruntleReply, message: *const c_char) -> bool {
    change(unsafe { reply.as_mut() }, |reply| {
        if message.is_null() {
            return boundary::null("the message").map_err(misuse);
        }
        reply.error = Some(unsafe { CStr::from_ptr(message) }.to_string_lossy().into_owned());
        Ok(())
    })
}

fn change(reply: Option<&mut GruntleReply>, step: impl FnOnce(&mut GruntleReply) -> io::Result<()>) -> bool {
    let Some(reply) = reply.filter(|reply| reply.refusal.is_none()) else { return false };
    reply.refusal = step(reply).err();
    reply.refusal.is_none()
}

fn misuse(failure: Failure) -> io::Error {
    io::Error::other(format!("in the callback's reply, {}", failure.message))
}

fn file_kind(kind: GruntleKind) -> io::Result<FileKind> {
    match kind {
        GRUNTLE_KIND_FILE => Ok(FileKind::File),
        GRUNTLE_KIND_DIR => Ok(FileKind::Dir),
        GRUNTLE_KIND_SYMLINK => Ok(FileKind::Symlink),
        GRUNTLE_KIND_OTHER => Ok(FileKind::Other),
        _ => Err(io::Error::other(format!("the callback gave {kind}, which is no kind"))),
    }
}
