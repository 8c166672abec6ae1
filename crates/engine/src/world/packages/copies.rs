//! Packages that `init` or Terragrunt has left in a unit's folder.

use serde::Deserialize;

use crate::limits::cost;
use crate::sources::{Caller, Getter, Package, PackageAddress, is_clone_of};
use crate::value::Str;
use crate::vfs::{FileKind, Vfs, is_commit_id, path};
use crate::world::Run;

const CACHE: &str = ".terragrunt-cache";
const STEPS_TO_OPEN_A_CLONE: u64 = 2000;

/// `modules.json`.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Manifest {
    modules: Vec<Installed>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Installed {
    key: String,
    source: String,
    version: String,
    /// From the working folder, with the source's subfolder.
    dir: String,
}

impl Run<'_> {
    pub(super) fn in_copy(&mut self, address: &PackageAddress, caller: Caller) -> Option<Package> {
        match caller {
            Caller::Unit { dir } => self.in_terragrunt_cache(address, dir),
            Caller::Module { dir, key } => {
                let data_dir = self.env("TF_DATA_DIR");
                let data_dir = data_dir.as_ref().and_then(|it| it.as_text()).filter(|it| !it.is_empty());
                let data_dir = data_dir.unwrap_or(".terraform");
                let working_dirs = [dir.to_owned()].into_iter().chain(self.cached_working_dirs(dir, data_dir));
                working_dirs.collect::<Vec<_>>().iter().find_map(|dir| self.installed(address, key, dir, data_dir))
            }
            Caller::Stack { .. } => None,
        }
    }

    /// The unit's own files lie over the copy, so only its `.git` has the package as it is.
    fn in_terragrunt_cache(&mut self, address: &PackageAddress, dir: &str) -> Option<Package> {
        let files = &self.world.files;
        let copies = if address.getter == Getter::Git { self.cached_copies(dir) } else { Vec::new() };
        copies.iter().find_map(|copy| {
            self.spend(STEPS_TO_OPEN_A_CLONE).ok()?;
            let clone = files.vfs.git_clone(copy).filter(|it| is_clone_of(&**it, address) && it.is_self_contained())?;
            // The copy's own HEAD is whatever the source last asked for.
            let reference = address.version.as_deref().filter(|it| *it != "HEAD").unwrap_or("refs/remotes/origin/HEAD");
            let commit = clone.commit(reference)?;
            let is_fixed = clone.commit(&format!("refs/tags/{reference}")).is_some()
                || (is_commit_id(reference) && commit.starts_with(reference));
            // Two units may have cached a branch at different times.
            let dir = files.shelf.attached.attach(&address.at(&commit), || Ok((clone.files(&commit)?, "/".to_owned())));
            Some(Package { dir: dir.ok()?, is_unversioned: !is_fixed })
        })
    }

    fn installed(&mut self, address: &PackageAddress, key: &str, working_dir: &str, data_dir: &str) -> Option<Package> {
        let file = path::join(&[&path::resolve(working_dir, data_dir), "modules/modules.json"]);
        // Looking first keeps an absent file from being listed as one that the unit reads.
        self.world.files.target(self.world.files.id(&file)).ok()?;
        let text = self.read(&file).ok()?.bytes();
        self.spend(cost::copying(text.len() as u64)).ok()?;
        let manifest: Manifest = serde_json::from_str(str::from_utf8(text).ok()?).ok()?;
        let is_registry = address.getter == Getter::Registry;
        let is_range = is_registry && address.exact_version().is_none();
        // Another call may have got another match of the range.
        manifest.modules.iter().filter(|module| !is_range || module.key == key).find_map(|module| {
            let (installed, subdir) = PackageAddress::parse(&module.source, self.registry());
            let fits = match is_registry {
                true => installed.package() == address.package() && address.choose([&*module.version]).is_some(),
                false => installed.store_name() == address.store_name(),
            };
            let folder = path::resolve(working_dir, &module.dir.replace('\\', "/"));
            let depth = subdir.split('/').filter(|name| !matches!(*name, "" | ".")).count();
            let dir = path::ancestors(&folder).nth(depth).filter(|_| fits)?.to_owned();
            (self.kind(&dir) == Ok(Some(FileKind::Dir))).then_some(Package { dir, is_unversioned: is_range })
        })
    }

    /// The copy is two folders down, which are named after hashes.
    fn cached_copies(&mut self, dir: &str) -> Vec<String> {
        let hashed = self.subfolders(&path::child(dir, CACHE));
        hashed.iter().flat_map(|folder| self.subfolders(folder)).collect()
    }

    /// The folders in the cache in which `init` has run. Those are at the source's subfolder.
    fn cached_working_dirs(&mut self, dir: &str, data_dir: &str) -> Vec<String> {
        const DEEPEST_SUBFOLDER: usize = 4;
        let (mut level, mut found) = (self.cached_copies(dir), Vec::new());
        for _ in 0..=DEEPEST_SUBFOLDER {
            let files = &self.world.files;
            let has_data = |dir: &String| files.target(files.id(&path::resolve(dir, data_dir))).is_ok();
            let (initialised, others): (Vec<_>, Vec<_>) = level.into_iter().partition(has_data);
            found.extend(initialised);
            level = others.iter().flat_map(|folder| self.subfolders(folder)).collect();
        }
        found
    }

    /// They are not recorded, since what the tools leave behind is no input of a unit.
    fn subfolders(&mut self, dir: &str) -> Vec<String> {
        let files = &self.world.files;
        let entries = files.listing(files.id(dir)).map_or(&[][..], |entries| entries);
        self.count(cost::MEMBER * entries.len() as u64);
        let is_folder = |(name, kind): &&(Str, FileKind)| *kind == FileKind::Dir && name != ".git";
        entries.iter().filter(is_folder).map(|(name, _)| path::child(dir, name)).collect()
    }
}
