//! Reads a file. A small one costs three system calls: open, read and close.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// How much of a large file is held at once.
pub(super) const CHUNK: u64 = 256 << 10;

/// The content of a regular file of at most `limit` bytes.
#[cfg(unix)]
pub(super) fn up_to(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    use std::mem::MaybeUninit;

    use rustix::fs::{Mode, OFlags};
    use rustix::io::retry_on_intr;

    // Without `NONBLOCK`, opening a pipe waits for a writer.
    let flags = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NONBLOCK | OFlags::NOCTTY;
    let file = File::from(retry_on_intr(|| rustix::fs::open(path, flags, Mode::empty()))?);
    let mut buffer = [MaybeUninit::uninit(); 8192];
    let start = retry_on_intr(|| rustix::io::read(&file, &mut buffer).map(|(filled, _)| filled.to_vec()))?;
    // A regular file gives less than was asked for only at its end.
    if (1..buffer.len()).contains(&start.len()) { within(start, limit) } else { rest(file, start, limit) }
}

#[cfg(not(unix))]
pub(super) fn up_to(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    rest(File::open(path)?, Vec::new(), limit)
}

/// Hands a regular file of at most `limit` bytes to `take`, a part at a time.
pub(super) fn in_chunks(path: &Path, limit: u64, take: &mut dyn FnMut(&[u8])) -> io::Result<()> {
    let file = File::open(path)?;
    let (mut chunk, mut size) = (Vec::with_capacity(CHUNK as usize), 0);
    let stated = file.metadata()?.len();
    // The file may be growing.
    while size.max(stated) <= limit {
        chunk.clear();
        match (&file).take(CHUNK).read_to_end(&mut chunk)? {
            0 => return Ok(()),
            read => size += read as u64,
        }
        take(&chunk);
    }
    Err(io::ErrorKind::FileTooLarge.into())
}

fn rest(file: File, mut content: Vec<u8>, limit: u64) -> io::Result<Vec<u8>> {
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "not a regular file"));
    }
    let size = usize::try_from(metadata.len()).ok().filter(|_| metadata.len() <= limit);
    content.try_reserve_exact(size.ok_or(io::ErrorKind::FileTooLarge)?.saturating_sub(content.len()))?;
    // The file may be growing.
    file.take(limit.saturating_add(1)).read_to_end(&mut content)?;
    within(content, limit)
}

fn within(content: Vec<u8>, limit: u64) -> io::Result<Vec<u8>> {
    if content.len() as u64 > limit { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(content) }
}
