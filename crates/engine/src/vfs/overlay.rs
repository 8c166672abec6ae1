//! Unsaved edits laid over another file system.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use super::{DirEntry, FileKind, GitClone, GitIgnore, MemoryVfs, Vfs, path};

/// A [`Vfs`] in which written and removed paths hide those of `base`.
#[derive(Clone)]
pub(crate) struct Overlay {
    base: Arc<dyn Vfs>,
    written: MemoryVfs,
    removed: BTreeSet<String>,
    /// Folders of `base` from which everything has been removed. As in git, they go too.
    emptied: BTreeSet<String>,
    edited: bool,
}

impl Overlay {
    pub fn new(base: Arc<dyn Vfs>) -> Self {
        Self { base, written: MemoryVfs::new(), removed: BTreeSet::new(), emptied: BTreeSet::new(), edited: false }
    }

    /// The files without the edits.
    pub fn base(&self) -> &Arc<dyn Vfs> {
        &self.base
    }

    pub fn write(&mut self, path: &str, content: Vec<u8>) {
        self.written.remove(path);
        self.written.insert(path, content);
        self.edited = true;
    }

    pub fn remove(&mut self, path: &str) {
        self.written.remove(path);
        if self.base.kind(path).is_ok() {
            self.removed.insert(path.to_owned());
        }
        self.edited = true;
        for folder in path::ancestors(path).skip(1).filter(|folder| *folder != "/") {
            if self
                .base
                .list(folder)
                .is_ok_and(|entries| entries.iter().all(|entry| self.hides(&path::child(folder, &entry.name))))
            {
                self.emptied.insert(folder.to_owned());
            }
        }
    }

    fn hides(&self, path: &str) -> bool {
        self.removed.contains(path) || self.emptied.contains(path)
    }

    /// Lets `base` show again at and below `path`.
    pub fn revert(&mut self, path: &str) {
        self.written.remove(path);
        self.removed.retain(|removed| !path::is_within(removed, path));
        self.emptied.retain(|folder| !path::is_within(folder, path) && !path::is_within(path, folder));
    }

    fn base_at(&self, path: &str) -> io::Result<&dyn Vfs> {
        if self.edited && path::ancestors(path).any(|above| self.hides(above)) {
            return Err(io::ErrorKind::NotFound.into());
        }
        Ok(&*self.base)
    }

    fn edits(&self) -> Option<&MemoryVfs> {
        self.edited.then_some(&self.written)
    }
}

impl Vfs for Overlay {
    fn read(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        match self.edits().and_then(|edits| edits.read(path, limit).ok()) {
            Some(content) => Ok(content),
            None => self.base_at(path)?.read(path, limit),
        }
    }

    fn list(&self, path: &str) -> io::Result<Vec<DirEntry>> {
        let below = self.base_at(path).and_then(|base| base.list(path));
        let Some(edits) = self.edits() else { return below };
        let (mut entries, below) = match edits.list(path) {
            Ok(written) => (written, below.unwrap_or_default()),
            Err(_) => (Vec::new(), below?),
        };
        entries.extend(below.into_iter().filter(|entry| {
            let child = path::child(path, &entry.name);
            !self.hides(&child) && edits.kind(&child).is_err()
        }));
        Ok(entries)
    }

    fn kind(&self, path: &str) -> io::Result<FileKind> {
        match self.edits().and_then(|edits| edits.kind(path).ok()) {
            Some(kind) => Ok(kind),
            None => self.base_at(path)?.kind(path),
        }
    }

    fn read_link(&self, path: &str) -> io::Result<String> {
        self.base_at(path)?.read_link(path)
    }

    fn read_chunks(&self, path: &str, limit: u64, take: &mut dyn FnMut(&[u8])) -> io::Result<()> {
        match self.edits().and_then(|edits| edits.read_chunks(path, limit, take).ok()) {
            Some(()) => Ok(()),
            None => self.base_at(path)?.read_chunks(path, limit, take),
        }
    }

    /// A written file keeps its mode, as when an editor saves it.
    fn is_executable(&self, path: &str) -> Option<bool> {
        self.base_at(path).ok()?.is_executable(path)
    }

    fn content_id(&self, path: &str) -> Option<Vec<u8>> {
        let is_written = self.edits().is_some_and(|edits| edits.kind(path).is_ok());
        if is_written || self.removed.iter().any(|removed| path::is_within(removed, path)) {
            return None;
        }
        self.base_at(path).ok()?.content_id(path)
    }

    fn with_git(&self, work_tree: &str) -> Option<Arc<dyn Vfs>> {
        Some(Arc::new(Self { base: self.base.with_git(work_tree)?, ..self.clone() }))
    }

    fn git_clone(&self, folder: &str) -> Option<Arc<dyn GitClone>> {
        self.base.git_clone(folder)
    }

    fn git_excludes(&self, work_tree: &str) -> GitIgnore {
        self.base.git_excludes(work_tree)
    }

    fn is_git_ignored(&self, path: &str, matches: bool) -> Option<bool> {
        self.base.is_git_ignored(path, matches)
    }
}
