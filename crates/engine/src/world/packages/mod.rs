//! The one way from a source address and its version to a folder, for units, stacks and `module` blocks.

mod copies;
mod offered;

use std::sync::{Arc, PoisonError, RwLock};

use super::{Run, World};
use crate::diagnostic::{codes, fault};
use crate::sources::{
    Caller, Found, Lookup, OPENTOFU_REGISTRY, Package, PackageAddress, PackageOrigin, Source, SourceFolders,
    TERRAFORM_REGISTRY,
};
use crate::threads::Sharded;
use crate::value::{Marks, Str};
use crate::versions::Tool;
use crate::vfs::path;

/// What one view of a tree knows of packages.
#[derive(Default)]
pub(super) struct Packages {
    /// Of the project file.
    blocks: RwLock<Arc<SourceFolders>>,
    /// By the source and the default registry.
    known: Sharded<(Str, Str), Arc<Lookup>>,
}

impl World {
    pub fn source_blocks(&self) -> Arc<SourceFolders> {
        self.packages.blocks.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn set_source_blocks(&self, blocks: SourceFolders) {
        *self.packages.blocks.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(blocks);
    }

    pub fn forget_packages(&mut self) {
        self.packages.known = Sharded::default();
    }

    /// Looks in every place that is the same for all callers.
    fn look_up(&self, source: &Source, registry: &str) -> Arc<Lookup> {
        let key = (source.with_version().into(), registry.into());
        if let Some(known) = self.packages.known.read(&key).get(&key) {
            return known.clone();
        }
        let address = PackageAddress::of(source, registry);
        let places: [(PackageOrigin, &dyn Fn() -> Found); 4] = [
            (PackageOrigin::Mapped, &|| self.in_mapped_folder(&address)),
            (PackageOrigin::Host, &|| self.in_hosts_folder(source, &address)),
            (PackageOrigin::Repository, &|| self.in_own_repository(&address)),
            (PackageOrigin::Store, &|| self.files.shelf.in_store(&address)),
        ];
        let mut problem = None;
        let found = places
            .into_iter()
            .find_map(|(origin, look)| Some((origin, look().map_err(|why| _ = problem.get_or_insert(why)).ok()??)));
        let lookup = Arc::new(Lookup { source: key.0.clone(), address, found, problem, is_sensitive: false });
        self.packages.known.write(&key).entry(key.clone()).or_insert(lookup).clone()
    }
}

impl Run<'_> {
    /// The registry of the unit's tool, for a module that names none.
    fn registry(&self) -> &'static str {
        if self.tool() == Tool::Tofu { OPENTOFU_REGISTRY } else { TERRAFORM_REGISTRY }
    }

    /// The package that `source` names, if it can be had here.
    pub fn package(&mut self, source: &Source, caller: Caller) -> Option<Package> {
        if let (Caller::Unit { dir } | Caller::Stack { dir }, Some(local)) = (caller, source.local_path()) {
            return Some(Package { dir: path::resolve(dir, local), is_unversioned: false });
        }
        let chosen = source.package.starts_with("tfr:///").then(|| self.env("TG_TF_DEFAULT_REGISTRY_HOST")).flatten();
        let registry = chosen.as_ref().and_then(|host| host.as_text()).filter(|host| !host.is_empty());
        let mut lookup = self.world.look_up(source, registry.unwrap_or(self.registry()));
        if lookup.found.is_none()
            && let Some(copy) = self.in_copy(&lookup.address, caller)
        {
            Arc::make_mut(&mut lookup).found = Some((PackageOrigin::Copy, copy));
        }
        if self.ambiguous.as_ref().is_some_and(|ambiguous| ambiguous.holds(&lookup)) {
            Arc::make_mut(&mut lookup).found = None;
            self.keep_private();
            // It has no place, so that all the sources of a package make one finding.
            let name = lookup.address.location();
            let fault =
                fault!(codes::MODULE_NOT_FOUND, "{name} is not analysed: one folder is given for several versions");
            let help = "map a git clone, or a folder for each version, as in `SOURCE?ref=v1=FOLDER`";
            self.report(source.marks.guard(fault.help(help.to_owned())));
        }
        if source.marks.has(Marks::CONFIDENTIAL) {
            Arc::make_mut(&mut lookup).is_sensitive = true;
        }
        if let (None, Some(problem)) = (&lookup.found, &lookup.problem) {
            self.report(
                fault!(codes::MODULE_NOT_FOUND, "this source is not analysed, because {problem}").at(source.site),
            );
        }
        let package = lookup.found.as_ref().map(|(_, package)| package.clone());
        self.record.packages.push(lookup);
        package
    }
}
