//! Folders that are offered for remote packages, by the source map or by `source` blocks.

use std::collections::BTreeMap;

use super::PackageAddress;
use super::address::OPENTOFU_REGISTRY;

/// Absolute folders, by the package and the one version that each is offered for, if any.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct SourceFolders(BTreeMap<(String, Option<String>), String>);

impl SourceFolders {
    /// The first folder for a source stays.
    pub fn add(&mut self, source: &str, folder: String) {
        let address = PackageAddress::parse(source, OPENTOFU_REGISTRY).0;
        self.0.entry((address.package(), address.version)).or_insert(folder);
    }

    /// The folder for a package, and whether it is offered for this one version.
    pub(crate) fn find(&self, address: &PackageAddress) -> Option<(&str, bool)> {
        let get = |version: Option<String>| self.0.get(&(address.package(), version)).map(String::as_str);
        let pinned = address.version.clone().and_then(|version| get(Some(version)));
        Some((pinned.or_else(|| get(None))?, pinned.is_some()))
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &str> {
        self.0.values().map(String::as_str)
    }
}
