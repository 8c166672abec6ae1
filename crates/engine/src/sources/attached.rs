//! Packages that are not part of the tree, each shown in a folder that is named after it.

use std::io;
use std::sync::Arc;

use super::PackageAddress;
use crate::threads::Sharded;
use crate::value::Str;
use crate::vfs::{DirEntry, FileKind, Vfs, path};

/// It is nowhere on disk, and the same in both versions of a tree that are compared.
const PACKAGES: &str = "/-/packages/";

/// The folder of the attached package that an absolute path is in.
pub(crate) fn package_around(path: &str) -> Option<&str> {
    let rest = path.strip_prefix(PACKAGES)?;
    Some(&path[..PACKAGES.len() + rest.find('/').unwrap_or(rest.len())])
}

/// For each shown folder, the file system and the folder that it stands for.
#[derive(Default)]
pub(crate) struct Attached(Sharded<Str, (Arc<dyn Vfs>, String)>);

impl Attached {
    /// Shows the package in what `open` gives, unless it is shown already, and says where.
    pub fn attach(
        &self,
        address: &PackageAddress,
        open: impl FnOnce() -> io::Result<(Arc<dyn Vfs>, String)>,
    ) -> io::Result<String> {
        let dir = Str::from([PACKAGES, &address.store_name()].concat());
        if !self.0.read(&dir).contains_key(&dir) {
            let files = open()?;
            self.0.write(&dir).entry(dir.clone()).or_insert(files);
        }
        Ok(dir.to_string())
    }

    fn real(&self, shown: &str) -> io::Result<(Arc<dyn Vfs>, String)> {
        let dir = package_around(shown).ok_or(io::ErrorKind::NotFound)?;
        let (files, top) = self.0.read(dir).get(dir).cloned().ok_or(io::ErrorKind::NotFound)?;
        Ok((files, path::join(&[&top, &shown[dir.len()..]])))
    }
}

impl Vfs for Attached {
    fn read(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        self.real(path).and_then(|(files, path)| files.read(&path, limit))
    }

    fn list(&self, path: &str) -> io::Result<Vec<DirEntry>> {
        self.real(path).and_then(|(files, path)| files.list(&path))
    }

    fn kind(&self, path: &str) -> io::Result<FileKind> {
        self.real(path).and_then(|(files, path)| files.kind(&path))
    }

    fn read_link(&self, path: &str) -> io::Result<String> {
        self.real(path).and_then(|(files, path)| files.read_link(&path))
    }

    fn read_chunks(&self, path: &str, limit: u64, take: &mut dyn FnMut(&[u8])) -> io::Result<()> {
        self.real(path).and_then(|(files, path)| files.read_chunks(&path, limit, take))
    }
}
