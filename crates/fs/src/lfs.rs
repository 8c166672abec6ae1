//! Git LFS pointers, which stand in for content that is kept elsewhere.

use std::io;

const FIRST_LINE: &[u8] = b"version https://git-lfs.github.com/spec/v1";
pub(crate) const LONGEST_POINTER: usize = 1024;

/// Passes `content` on unless it is a pointer, whose hash would be mistaken for that of the real file.
pub(crate) fn refuse_pointer(content: Vec<u8>) -> io::Result<Vec<u8>> {
    match object_id(&content) {
        Some(id) => Err(io::Error::new(io::ErrorKind::Unsupported, format!("Git LFS object {id}"))),
        None => Ok(content),
    }
}

/// The `sha256:` and digest that a pointer names.
pub(crate) fn object_id(content: &[u8]) -> Option<&str> {
    let rest = content.strip_prefix(FIRST_LINE).filter(|_| content.len() < LONGEST_POINTER)?;
    str::from_utf8(rest).ok()?.lines().find_map(|line| line.strip_prefix("oid "))
}
