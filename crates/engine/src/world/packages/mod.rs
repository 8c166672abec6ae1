//! The one way from a source address and its version to a folder, for units, stacks and `module` blocks.

mod address;
mod attached;
mod copies;
mod folders;
mod offered;
mod store;

use std::sync::{Arc, OnceLock, PoisonError, RwLock};

pub(crate) use address::credentials_in;
pub use address::{Getter, PackageAddress};
use attached::Attached;
pub(crate) use attached::package_around;
pub(crate) use folders::SourceFolders;
use serde::Serialize;

use super::sharded::Sharded;
use super::{Run, Source, World};
use crate::diagnostic::{codes, fault};
use crate::host::{Host, Setup};
use crate::value::{Marks, Str};
use crate::versions::Tool;
use crate::vfs::{GitClone, Vfs, path};

/// What names a source. Each `dir` is absolute.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Caller<'a> {
    /// The `terraform` block of the unit in `dir`.
    Unit { dir: &'a str },
    /// A `unit` or `stack` block of the stack in `dir`.
    Stack { dir: &'a str },
    /// A `module` block, at any depth below the unit in `dir`. Its source is not a path. `key` is the names of the
    /// calls that lead to it, joined by dots.
    Module { dir: &'a str, key: &'a str },
}

/// A package that is at hand.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Package {
    /// The absolute folder of its top, without the source's `//` subfolder.
    pub dir: String,
    /// The folder is offered for more than one version, so it cannot show what a new version changes.
    pub is_unversioned: bool,
}

/// Where a remote package was found. The places are tried in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PackageOrigin {
    /// In a folder of the setup's `source_map`, or of a `source` block.
    Mapped,
    /// In a folder that the host named.
    Host,
    /// It is the evaluated repository.
    Repository,
    /// In the store that `gruntle fetch` fills.
    Store,
    /// In `.terraform` or `.terragrunt-cache`.
    Copy,
}

/// A remote package that was asked for, and what came of it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Lookup {
    /// As the host is asked for it.
    pub source: Str,
    pub address: PackageAddress,
    pub found: Option<(PackageOrigin, Package)>,
    /// Why a folder that was offered for it does not serve.
    pub problem: Option<String>,
    /// The source holds a value that must be masked.
    pub is_sensitive: bool,
}

/// A place has the package, has not, or was offered for it and cannot give it.
type Found = Result<Option<Package>, String>;

/// What the host offers outside the tree. All views of a tree share it, so its paths are the host's own.
pub(super) struct Shelf {
    pub vfs: Arc<dyn Vfs>,
    pub attached: Attached,
    host: Arc<dyn Host>,
    dir: String,
    root: String,
    repo_root: Option<String>,
    /// The host chose the root, so no file of the tree may name a folder outside it.
    is_root_given: bool,
    mapped: SourceFolders,
    store: Option<String>,
    own_clone: OnceLock<Option<Arc<dyn GitClone>>>,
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
}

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

    fn registry(&self) -> &'static str {
        if self.versions.tool() == Tool::Tofu { address::OPENTOFU_REGISTRY } else { address::TERRAFORM_REGISTRY }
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
    /// The package that `source` names, if it can be had here.
    pub fn package(&mut self, source: &Source, caller: Caller) -> Option<Package> {
        if let (Caller::Unit { dir } | Caller::Stack { dir }, Some(local)) = (caller, source.local_path()) {
            return Some(Package { dir: path::resolve(dir, local), is_unversioned: false });
        }
        let chosen = source.package.starts_with("tfr:///").then(|| self.env("TG_TF_DEFAULT_REGISTRY_HOST")).flatten();
        let registry = chosen.as_ref().and_then(|host| host.as_text()).filter(|host| !host.is_empty());
        let mut lookup = self.world.look_up(source, registry.unwrap_or(self.world.registry()));
        if lookup.found.is_none()
            && let Some(copy) = self.in_copy(&lookup.address, caller)
        {
            Arc::make_mut(&mut lookup).found = Some((PackageOrigin::Copy, copy));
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
