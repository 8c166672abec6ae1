//! The packages that the host has at hand.

use std::sync::{Arc, OnceLock};

use super::attached::Attached;
use super::{Found, Getter, Package, PackageAddress, SourceFolders};
use crate::host::{Host, Setup};
use crate::vfs::{FileKind, GitClone, Vfs, path};

/// What the host offers outside the tree. All views of a tree share it, so its paths are the host's own.
pub(crate) struct Shelf {
    pub vfs: Arc<dyn Vfs>,
    pub attached: Attached,
    pub host: Arc<dyn Host>,
    pub dir: String,
    pub root: String,
    pub repo_root: Option<String>,
    /// The host chose the root, so no file of the tree may name a folder outside it.
    pub is_root_given: bool,
    pub mapped: SourceFolders,
    pub store: Option<String>,
    pub own_clone: OnceLock<Option<Arc<dyn GitClone>>>,
}

impl Shelf {
    pub fn new(vfs: Arc<dyn Vfs>, host: Arc<dyn Host>, setup: &Setup, is_root_given: bool) -> Self {
        let absolute = |folder: &String| path::resolve(&setup.dir, folder);
        let mut mapped = SourceFolders::default();
        setup.source_map.iter().for_each(|(source, folder)| mapped.add(source, absolute(folder)));
        Self {
            vfs,
            attached: Attached::default(),
            host,
            dir: setup.dir.clone(),
            root: setup.root.clone().unwrap_or_default(),
            repo_root: setup.repo_root.clone(),
            is_root_given,
            mapped,
            store: setup.store.as_ref().map(absolute),
            own_clone: OnceLock::new(),
        }
    }

    /// The folder of the source map that holds a path, if that folder is outside the root.
    pub fn mapped_around(&self, path: &str) -> Option<&str> {
        let folders = self.mapped.all();
        folders.filter(|it| path::is_within(path, it) && !path::is_within(it, &self.root)).min_by_key(|it| it.len())
    }

    /// A registry's versions are the tags of the module's repository.
    pub fn at_version(&self, clone: &dyn GitClone, address: &PackageAddress) -> Found {
        let is_registry = address.getter == Getter::Registry;
        let tags = if is_registry { clone.tags() } else { Vec::new() };
        let wanted = address.version.as_deref().unwrap_or("HEAD");
        let reference = if is_registry { address.choose(tags.iter().map(String::as_str)) } else { Some(wanted) };
        let (reference, commit) = reference
            .and_then(|reference| Some((reference, clone.commit(reference)?)))
            .ok_or("the clone lacks this version: fetch its tags and history")?;
        let dir = self.attached.attach(&address.at(reference), || Ok((clone.files(&commit)?, "/".to_owned())));
        let is_unversioned = is_registry && address.exact_version().is_none();
        Ok(Some(Package { dir: dir.map_err(|error| error.to_string())?, is_unversioned }))
    }

    pub(crate) fn is_folder(&self, path: &str) -> bool {
        self.vfs.kind(path).is_ok_and(|kind| kind == FileKind::Dir)
    }
}

pub(crate) fn is_clone_of(clone: &dyn GitClone, address: &PackageAddress) -> bool {
    let as_address = |url| PackageAddress { getter: Getter::Git, url, version: None };
    clone.remotes().into_iter().any(|url| as_address(url).package() == address.package())
}
