//! Writes the store. An entry is put together in a scratch folder and appears by one rename, whole or not at all.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use gruntle::api::PackageAddress;
use tempfile::TempDir;

use crate::Outcome;

const SCRATCH: &str = ".partial-";
/// In an entry that can move, the commit that it holds.
const COMMIT: &str = "commit";

/// A package that has been downloaded.
pub(crate) struct Entry {
    pub files: PathBuf,
    /// The part of it that is a registry's module.
    pub subdir: String,
    /// Its commit, if it is a branch.
    pub branch_commit: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Store(PathBuf);

impl Store {
    /// Also clears what runs that were killed left behind.
    pub fn open(dir: &Path) -> Result<Self> {
        const SURELY_DEAD: Duration = Duration::from_secs(24 * 60 * 60);
        let entries = fs::create_dir_all(dir).and_then(|()| fs::read_dir(dir));
        for entry in entries.with_context(|| format!("cannot open the store {}", dir.display()))?.flatten() {
            let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
            if entry.file_name().to_string_lossy().starts_with(SCRATCH) && age() > Some(SURELY_DEAD) {
                _ = fs::remove_dir_all(entry.path());
            }
        }
        Ok(Self(std::path::absolute(dir)?))
    }

    /// Only this user can read it, since a clone's settings may hold a token.
    pub fn scratch(&self) -> Result<TempDir> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        builder.prefix(SCRATCH).tempdir_in(&self.0).context("cannot write to the store")
    }

    /// Whether the package is there, at a version that does not move.
    pub fn is_final(&self, address: &PackageAddress) -> bool {
        let dir = self.0.join(address.store_name());
        dir.join("files").is_dir() && !dir.join(COMMIT).exists()
    }

    pub fn publish(&self, address: &PackageAddress, entry: &Entry, scratch: &Path) -> Result<Outcome> {
        let (dir, new) = (self.0.join(address.store_name()), scratch.join("new"));
        let is_there =
            || dir.join("files").is_dir() && fs::read_to_string(dir.join(COMMIT)).ok() == entry.branch_commit;
        if is_there() {
            return Ok(Outcome::Current);
        }
        fs::create_dir(&new)?;
        fs::rename(&entry.files, new.join("files"))?;
        if !entry.subdir.is_empty() {
            fs::write(new.join("subdir"), &entry.subdir)?;
        }
        entry.branch_commit.iter().try_for_each(|commit| fs::write(new.join(COMMIT), commit))?;
        // A rename fails where there is an entry: an older one, or the same one from another run.
        if fs::rename(&new, &dir).is_err() && !is_there() {
            _ = fs::rename(&dir, scratch.join("old"));
            fs::rename(&new, &dir).or_else(|error| if is_there() { Ok(()) } else { Err(error) })?;
        }
        Ok(Outcome::Fetched)
    }
}
