//! Files held in memory.

use std::collections::BTreeMap;
use std::io;
use std::ops::Bound;

use super::{DirEntry, FileKind, Vfs, path};

/// A [`Vfs`] over files held in memory. Folders exist as long as they hold a file.
#[derive(Clone, Debug, Default)]
pub struct MemoryVfs {
    files: BTreeMap<String, Vec<u8>>,
}

impl MemoryVfs {
    /// No files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds or replaces a file. A relative path starts at `/`.
    pub fn insert(&mut self, path: &str, content: impl Into<Vec<u8>>) {
        self.files.insert(path::resolve("/", path), content.into());
    }

    /// As [`insert`](Self::insert), but refuses a path that cannot name a file, and a file and a folder of one name.
    pub fn try_insert(&mut self, path: &str, content: impl Into<Vec<u8>>) -> io::Result<()> {
        let refuse = |why: &str| Err(io::Error::new(io::ErrorKind::InvalidInput, format!("the path {path:?} {why}")));
        if matches!(path::name(path), "" | "." | "..") || path.contains('\0') {
            return refuse("cannot name a file");
        }
        if path::clean(path.trim_start_matches('/')).starts_with("../") {
            return refuse("leads above the top of the files");
        }
        let file = path::resolve("/", path);
        if let Some(above) = path::ancestors(path::dir(&file)).find(|above| self.files.contains_key(*above)) {
            return refuse(&format!("is below {above:?}, which is a file"));
        }
        let prefix = folder_prefix(&file);
        if let Some(inside) = self.first_from(&prefix, &prefix) {
            return refuse(&format!("names a folder too, which holds {inside:?}"));
        }
        self.files.insert(file, content.into());
        Ok(())
    }

    /// Removes a file, or a folder with all that it holds.
    pub(crate) fn remove(&mut self, path: &str) {
        let path = path::resolve("/", path);
        let prefix = folder_prefix(&path);
        while let Some(inside) = self.first_from(&prefix, &prefix).map(str::to_owned) {
            self.files.remove(&inside);
        }
        self.files.remove(&path);
    }

    fn first_from(&self, start: &str, prefix: &str) -> Option<&str> {
        let (first, _) = self.files.range::<str, _>((Bound::Included(start), Bound::Unbounded)).next()?;
        first.starts_with(prefix).then_some(first)
    }
}

fn folder_prefix(path: &str) -> String {
    format!("{}/", path.trim_end_matches('/'))
}

impl<P: AsRef<str>, C: Into<Vec<u8>>> FromIterator<(P, C)> for MemoryVfs {
    fn from_iter<I: IntoIterator<Item = (P, C)>>(files: I) -> Self {
        let files = files.into_iter().map(|(name, content)| (path::resolve("/", name.as_ref()), content.into()));
        Self { files: files.collect() }
    }
}

impl Vfs for MemoryVfs {
    fn is_one_tree(&self) -> bool {
        true
    }

    fn read(&self, path: &str, _limit: u64) -> io::Result<Vec<u8>> {
        self.files.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn list(&self, path: &str) -> io::Result<Vec<DirEntry>> {
        let prefix = folder_prefix(path);
        let (mut entries, mut start) = (Vec::new(), prefix.clone());
        while let Some(next) = self.first_from(&start, &prefix) {
            let rest = &next[prefix.len()..];
            // `0` follows `/`, so the search jumps over all that a subfolder holds.
            let (name, kind, after) = match rest.split_once('/') {
                Some((folder, _)) => (folder, FileKind::Dir, '0'),
                None => (rest, FileKind::File, '\0'),
            };
            entries.push(DirEntry::new(name, kind));
            start.truncate(prefix.len());
            start.push_str(name);
            start.push(after);
        }
        if entries.is_empty() && path != "/" { Err(io::ErrorKind::NotFound.into()) } else { Ok(entries) }
    }

    fn kind(&self, path: &str) -> io::Result<FileKind> {
        let prefix = folder_prefix(path);
        if path == "/" || self.first_from(&prefix, &prefix).is_some() {
            Ok(FileKind::Dir)
        } else if self.files.contains_key(path) {
            Ok(FileKind::File)
        } else {
            Err(io::ErrorKind::NotFound.into())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_each_child_once() {
        let vfs = MemoryVfs::from_iter(["a/x", "a/y/z", "a.txt", "a0", "b"].map(|name| (name, "")));
        let names: Vec<_> = vfs.list("/").unwrap().into_iter().map(|entry| (entry.name, entry.kind)).collect();
        let expected = [("a.txt", FileKind::File), ("a", FileKind::Dir), ("a0", FileKind::File), ("b", FileKind::File)];
        assert_eq!(names, expected.map(|(name, kind)| (name.to_owned(), kind)));
    }

    #[test]
    fn removing_a_folder_spares_its_namesakes() {
        let mut vfs = MemoryVfs::from_iter(["a/x", "a/y/z", "a.txt"].map(|name| (name, "")));
        vfs.remove("a");
        assert!(vfs.kind("/a").is_err());
        assert_eq!(vfs.kind("/a.txt").unwrap(), FileKind::File);
    }
}
