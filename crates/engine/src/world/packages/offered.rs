//! Packages in the folders that the user, the project file or the host offers, and in the evaluated repository.

use std::sync::Arc;

use crate::sources::{Found, Getter, Package, PackageAddress, Source, is_clone_of};
use crate::vfs::{GitClone, Vfs, path};
use crate::world::World;

impl World {
    pub(super) fn in_mapped_folder(&self, address: &PackageAddress) -> Found {
        let shelf = &self.files.shelf;
        if let Some((folder, is_pinned)) = shelf.mapped.find(address) {
            let clone = shelf.vfs.git_clone(folder).filter(|_| !is_pinned);
            return self.in_folder(address, self.shown(folder).unwrap_or_else(|| folder.to_owned()), clone, is_pinned);
        }
        let blocks = self.source_blocks();
        let Some((folder, is_pinned)) = blocks.find(address) else {
            return Ok(None);
        };
        let clone = || self.files.vfs.git_clone(folder);
        if path::is_within(folder, &self.files.root) {
            let clone = clone().filter(|clone| !is_pinned && clone.is_self_contained());
            return self.in_folder(address, folder.to_owned(), clone, is_pinned);
        }
        // A tree may not widen its own reach. It gets only the commits of a clone of the source that it names.
        let may_look = shelf.repo_root.is_some() && !shelf.is_root_given;
        match may_look.then(clone).flatten().filter(|clone| is_clone_of(&**clone, address)) {
            Some(clone) => shelf.at_version(&*clone, address),
            None => Err("its `source` block names a folder outside the root, which only `--source-map` may".to_owned()),
        }
    }

    fn in_folder(
        &self,
        address: &PackageAddress,
        dir: String,
        clone: Option<Arc<dyn GitClone>>,
        is_pinned: bool,
    ) -> Found {
        let is_own = |clone: &dyn GitClone| self.setup.repo_root.as_ref() == Some(&dir) && follows_tree(clone, address);
        let is_bare = || self.files.target(self.files.id(&path::child(&dir, "HEAD"))).is_ok();
        match clone.filter(|_| matches!(address.getter, Getter::Git | Getter::Registry)) {
            None => Ok(Some(Package { dir, is_unversioned: !is_pinned })),
            Some(clone) if is_own(&*clone) || (address.version.is_none() && !is_bare()) => {
                Ok(Some(Package { dir, is_unversioned: false }))
            }
            Some(clone) => self.files.shelf.at_version(&*clone, address),
        }
    }

    /// A host that gives the same folder without being told the version has not looked at it.
    pub(super) fn in_hosts_folder(&self, source: &Source, address: &PackageAddress) -> Found {
        let shelf = &self.files.shelf;
        let ask = |source: &str| shelf.host.source(source).map(|folder| path::resolve(&shelf.dir, &folder));
        let (with_version, bare) = (source.with_version(), source.package);
        let exact = ask(&with_version);
        let may_differ = with_version != bare && (exact.is_some() || source.version.is_some());
        let any = if may_differ { ask(bare) } else { exact.clone() };
        let is_unversioned = exact.is_none() || exact == any;
        let Some(folder) = exact.or(any) else { return Ok(None) };
        let dir = match self.shown(&folder) {
            Some(inside) => inside,
            None => shelf.attached.attach(address, || Ok((shelf.vfs.clone(), folder))).map_err(|it| it.to_string())?,
        };
        Ok(Some(Package { dir, is_unversioned }))
    }

    pub(super) fn in_own_repository(&self, address: &PackageAddress) -> Found {
        let shelf = &self.files.shelf;
        let open = || {
            let top = shelf.repo_root.as_deref().filter(|top| path::is_within(top, &shelf.root))?;
            shelf.vfs.git_clone(top)
        };
        let own = (address.getter == Getter::Git).then(|| shelf.own_clone.get_or_init(open).as_deref()).flatten();
        match own.filter(|own| is_clone_of(*own, address)) {
            Some(own) if follows_tree(own, address) => {
                Ok(Some(Package { dir: self.top().to_owned(), is_unversioned: false }))
            }
            Some(own) if own.is_self_contained() => shelf.at_version(own, address),
            _ => Ok(None),
        }
    }

    /// Where a folder of the host appears in this view of the tree, if it is inside the root.
    fn shown(&self, folder: &str) -> Option<String> {
        let shelf = &self.files.shelf;
        Some(path::resolve(&self.files.root, path::strip(folder, &shelf.root)?))
    }
}

/// Whether the source will get the files of the work tree once those are merged. Reading it at the branch's commit
/// would hide a change to the module.
fn follows_tree(clone: &dyn GitClone, address: &PackageAddress) -> bool {
    address.version.as_deref().is_none_or(|reference| reference == "HEAD" || clone.is_working_branch(reference))
}
