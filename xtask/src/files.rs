//! Files and folders.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Writes a file, with the folders above it.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, content));
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// The text of a file.
pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Copies what `from` holds into `to`, as writable files. Links are followed.
pub fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from).with_context(|| format!("cannot list {}", from.display()))? {
        let entry = entry?;
        let (source, copy) = (entry.path(), to.join(entry.file_name()));
        if source.is_dir() { copy_tree(&source, &copy)? } else { fs::write(copy, fs::read(source)?)? }
    }
    Ok(())
}

/// Copies a file into the folder `dir`, which is made if need be, with its name and permissions.
pub fn copy_into(file: &Path, dir: &Path) -> Result<()> {
    let copied = fs::create_dir_all(dir).and_then(|()| fs::copy(file, dir.join(file.file_name().unwrap_or_default())));
    copied.map(drop).with_context(|| format!("cannot copy {} into {}", file.display(), dir.display()))
}

/// Makes `dir` an empty folder, whatever it held.
pub fn fresh_dir(dir: &Path) -> Result<()> {
    if dir.exists() {
        fs::remove_dir_all(dir).with_context(|| format!("cannot remove {}", dir.display()))?;
    }
    fs::create_dir_all(dir).with_context(|| format!("cannot create {}", dir.display()))
}

/// Where tools and benchmark trees are kept between runs: `$GRUNTLE_CACHE`, or else `gruntle` in the user's cache.
pub fn cache() -> Result<PathBuf> {
    if let Some(chosen) = env::var_os("GRUNTLE_CACHE") {
        return Ok(std::path::absolute(chosen)?);
    }
    let user = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(user.context("there is no home folder; set GRUNTLE_CACHE")?.join("gruntle"))
}

/// The cache's folder `name`, which `make` fills unless an earlier run finished it from the same `recipe`.
pub fn cached(name: &str, recipe: &str, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let cache = cache()?;
    let (dir, stamp) = (cache.join(name), cache.join(format!("{name}.recipe")));
    fs::create_dir_all(dir.parent().unwrap_or(&cache))?;
    // Several checkouts and test binaries may share the cache.
    let lock = File::create(cache.join(format!("{name}.lock")))?;
    lock.lock()?;
    if !(dir.is_dir() && fs::read_to_string(&stamp).is_ok_and(|made_from| made_from == recipe)) {
        write(&stamp, "")?;
        fresh_dir(&dir)?;
        make(&dir)?;
        write(&stamp, recipe)?;
    }
    Ok(dir)
}
