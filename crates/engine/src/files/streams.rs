//! Digests of files. A large file is read as a stream and never held.

use std::io;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::Content;
use super::cache::{Files, Refusal, Target};
use crate::diagnostic::{FileId, Result};
use crate::functions::Hasher;
use crate::hashing::HashMap;
use crate::value::Value;
use crate::vfs::FileKind;

/// A file up to this size is kept, since it may well be wanted whole too.
const WORTH_KEEPING: u64 = 1 << 20;
/// How many times the limit `file_size` a file may be that is only hashed.
const TIMES_THE_LIMIT: u64 = 16;

type Digest = Arc<OnceLock<Result<Value, Refusal>>>;

/// The digests of the files that were streamed, by their purpose.
#[derive(Default)]
pub(crate) struct Streamed(Mutex<HashMap<FileId, HashMap<&'static str, Digest>>>);

impl Clone for Streamed {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()))
    }
}

impl Streamed {
    fn slot(&self, file: FileId, purpose: &'static str) -> Digest {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(file)
            .or_default()
            .entry(purpose)
            .or_default()
            .clone()
    }

    pub fn has(&self, file: FileId) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).contains_key(&file)
    }

    /// Whether there was any digest of the file.
    pub fn forget(&mut self, file: FileId) -> bool {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner).remove(&file).is_some()
    }
}

impl Files {
    pub fn digest(&self, id: FileId, purpose: &'static str, hasher: Hasher) -> Result<(FileId, Value), Refusal> {
        let Target { real, kind } = self.target(id)?;
        if kind != FileKind::File {
            return Err(Refusal::WrongKind(kind));
        }
        let (node, path) = (self.node(real), self.path(real));
        if node.content.get().is_none() && !self.streamed.has(real) {
            match self.vfs_at(path).read(path, WORTH_KEEPING) {
                Ok(bytes) if bytes.len() as u64 <= WORTH_KEEPING.min(self.size_limit) => {
                    _ = node.content.set(Ok(Arc::new(Content::new(real, bytes))));
                }
                Err(error) if error.kind() != io::ErrorKind::FileTooLarge => _ = node.content.set(Err(error.into())),
                _ => {}
            }
        }
        let stream = || {
            let (limit, mut size, mut read) = (self.size_limit * TIMES_THE_LIMIT, 0, Ok(()));
            let digest = hasher(&mut |update| {
                read = self.vfs_at(path).read_chunks(path, limit, &mut |chunk| {
                    size += chunk.len() as u64;
                    update(chunk);
                });
            });
            read?;
            if size > limit { Err(Refusal::TooLarge) } else { Ok(digest) }
        };
        let digest = match node.content.get() {
            Some(Ok(content)) => content.derive(purpose, || hasher(&mut |update| update(content.bytes()))),
            None | Some(Err(Refusal::TooLarge)) => self.streamed.slot(real, purpose).get_or_init(stream).clone()?,
            Some(Err(refusal)) => return Err(refusal.clone()),
        };
        Ok((real, digest))
    }
}
