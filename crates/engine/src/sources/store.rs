//! Reads the store that `gruntle fetch` fills.
//!
//! It has a folder for each package and version, which holds the package in `files`. If a registry's module is only a
//! part of that, the file `subdir` says which.

use super::{Found, Getter, Package, PackageAddress, Shelf};
use crate::vfs::{Vfs, path};

impl Shelf {
    pub(crate) fn in_store(&self, wanted: &PackageAddress) -> Found {
        let Some(store) = &self.store else { return Ok(None) };
        let address = match wanted.getter {
            Getter::Registry => self.highest_stored(store, wanted),
            Getter::Git | Getter::Archive => Some(wanted.clone()),
            Getter::Unsupported => None,
        };
        let Some(address) = address else { return Ok(None) };
        let entry = path::child(store, &address.store_name());
        let files = path::child(&entry, "files");
        if !self.is_folder(&files) {
            return Ok(None);
        }
        const LONGEST_PATH: u64 = 4096;
        let subdir = self.vfs.read(&path::child(&entry, "subdir"), LONGEST_PATH).unwrap_or_default();
        let top = self.attached.attach(&address, || Ok((self.vfs.clone(), files))).map_err(|it| it.to_string())?;
        Ok(Some(Package {
            dir: path::join(&[&top, &String::from_utf8_lossy(&subdir)]),
            // Nothing says which version of a range was applied last.
            is_unversioned: wanted.getter == Getter::Registry && wanted.exact_version().is_none(),
        }))
    }

    fn highest_stored(&self, store: &str, wanted: &PackageAddress) -> Option<PackageAddress> {
        let (entries, prefix) = (self.vfs.list(store).ok()?, wanted.at("").store_name());
        let versions = entries.iter().filter_map(|entry| Some(entry.name.strip_prefix(&prefix)?.replace("%2B", "+")));
        let mut versions: Vec<String> = versions.collect();
        versions.sort_unstable();
        wanted.choose(versions.iter().map(String::as_str)).map(|version| wanted.at(version))
    }
}
