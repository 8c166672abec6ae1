//! The content of a recorded file: from the work tree where that still has it, else from git's or LFS's objects.

use std::io;
use std::path::Path;

use git2::{ObjectType, Oid};
use gruntle::{FileKind, Vfs};
use sha2::{Digest, Sha256};

use super::entry::Entry;
use super::index::Unedited;
use super::revision::{ATTRIBUTES, Found};
use super::{GitVfs, WorkTree, join, lock, split};
use crate::{DiskVfs, disk, lfs, native};

pub(super) enum Content {
    /// The absolute path of a file that has it.
    OnDisk(String),
    Bytes(Vec<u8>),
}

impl Content {
    pub fn read(self, limit: u64) -> io::Result<Vec<u8>> {
        match self {
            Self::OnDisk(path) => DiskVfs.read(&path, limit),
            Self::Bytes(bytes) => lfs::refuse_pointer(bytes),
        }
    }

    pub fn read_chunks(self, limit: u64, take: &mut dyn FnMut(&[u8])) -> io::Result<()> {
        match self {
            Self::OnDisk(path) => DiskVfs.read_chunks(&path, limit, take),
            bytes => bytes.read(limit).map(|content| take(&content)),
        }
    }
}

impl GitVfs {
    /// Git leaves a file alone when another revision has the same blob, whatever wrote it. So does this, or else a
    /// clean work tree would differ from its own commit wherever a filter or an editor had a hand.
    pub(super) fn content(&self, path: &str, file: Entry, limit: u64) -> io::Result<Content> {
        if file.kind() != FileKind::File {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "not a regular file"));
        }
        let absolute = join(&self.top, path);
        let work_tree = self.work_tree.as_deref().filter(|tree| self.has_same_attributes(tree, split(path).0));
        let unedited = work_tree.map_or(Unedited::Unknown, |tree| tree.holds(path, file.id));
        if let (Some(tree), Unedited::Certain) = (work_tree, unedited) {
            return Ok(tree.content(&absolute));
        }
        // The work tree may have a link there, which only the engine may follow.
        let is_on_disk = self.work_tree.as_ref().is_some_and(|tree| tree.has_folder(split(path).0))
            && DiskVfs.kind(&absolute).is_ok_and(|kind| kind == FileKind::File);
        let blob = lock(&self.revision).blob(file.id, limit);
        let blob = match blob {
            Err(error) if error.kind() == io::ErrorKind::Unsupported && is_on_disk => {
                disk::bytes(&absolute, limit).ok().filter(|bytes| is_blob(bytes, file.id)).ok_or(error)?
            }
            blob => blob?,
        };
        if let Some(object) = lfs::object_id(&blob) {
            let smudged = (is_on_disk && has_digest(&absolute, object)).then_some(absolute);
            let found = smudged.or_else(|| lfs_object(&self.common_dir, object));
            return Ok(found.map_or(Content::Bytes(blob), Content::OnDisk));
        }
        // Only a file with the same blob in the index can be clean.
        if is_on_disk
            && work_tree.is_some_and(|tree| tree.has_staged(path, file.id))
            && let Ok(bytes) = disk::bytes(&absolute, limit)
            && (bytes == blob || (has_only_more_cr(&bytes, &blob) && lock(&self.revision).normalises(path)))
        {
            return Ok(Content::Bytes(bytes));
        }
        match lock(&self.revision).convert(path, file.id, blob) {
            // Only the filter could say more.
            Err(_) if is_on_disk && unedited == Unedited::Likely => Ok(Content::OnDisk(absolute)),
            converted => converted.map(Content::Bytes),
        }
    }

    /// Whether the `.gitattributes` in and above `dir` are the same in the work tree, so that a fresh checkout of
    /// either would write a blob alike.
    fn has_same_attributes(&self, work_tree: &WorkTree, dir: &str) -> bool {
        if let Some(known) = lock(&self.same_attributes).get(dir) {
            return *known;
        }
        let path = join(dir, ATTRIBUTES);
        let absolute = join(&self.top, &path);
        let found = lock(&self.revision).find(&path);
        let is_same = match found {
            Ok(Found::Here(file)) => {
                work_tree.holds(&path, file.id) == Unedited::Certain
                    || disk::bytes(&absolute, 1 << 20).is_ok_and(|bytes| is_blob(&bytes, file.id))
            }
            _ => disk::metadata(&absolute).is_err(),
        };
        let is_same = is_same && (dir.is_empty() || self.has_same_attributes(work_tree, split(dir).0));
        lock(&self.same_attributes).insert(dir.to_owned(), is_same);
        is_same
    }
}

fn is_blob(bytes: &[u8], id: Oid) -> bool {
    Oid::hash_object_ext(ObjectType::Blob, bytes, id.object_format()).is_ok_and(|hashed| hashed == id)
}

/// Whether `text` is `blob` with a CR before some of its LFs.
fn has_only_more_cr(text: &[u8], blob: &[u8]) -> bool {
    let kept = text.iter().enumerate().filter(|(at, _)| !text[*at..].starts_with(b"\r\n"));
    !blob.contains(&0) && kept.map(|(_, byte)| byte).eq(blob)
}

/// The path of an object that Git LFS has downloaded.
pub(super) fn lfs_object(common_dir: &Path, object: &str) -> Option<String> {
    let hex =
        object.strip_prefix("sha256:").filter(|hex| hex.len() == 64 && hex.bytes().all(|it| it.is_ascii_hexdigit()))?;
    let path = native::to_vfs(&common_dir.join("lfs/objects").join(&hex[..2]).join(&hex[2..4]).join(hex)).ok()?;
    has_digest(&path, object).then_some(path)
}

fn has_digest(path: &str, object: &str) -> bool {
    let mut hasher = Sha256::new();
    DiskVfs.read_chunks(path, u64::MAX, &mut |chunk| hasher.update(chunk)).is_ok()
        && object.strip_prefix("sha256:")
            == Some(&hasher.finalize().iter().map(|it| format!("{it:02x}")).collect::<String>())
}
