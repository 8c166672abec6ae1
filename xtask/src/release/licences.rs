//! The licences that must go with a binary: ours, and those of all that is linked into it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use xtask::cargo::cargo;
use xtask::process::Finish;
use xtask::{files, repository};

/// Adds them to `dir`.
pub fn write(dir: &Path) -> Result<()> {
    for name in ["LICENSE-APACHE", "LICENSE-MIT"] {
        files::copy_into(&repository().join(name), dir)?;
    }
    let mut tree = cargo(&["tree", "--locked", "--package", "gruntle-cli", "--package", "gruntle-ffi"]);
    let listed = tree.args(["--target", "all", "--edges", "normal,no-proc-macro", "--prefix", "none"]).read()?;
    let packages = listed.lines().filter(|line| !line.starts_with("gruntle")).filter_map(|line| {
        let (name, rest) = line.split_once(" v")?;
        Some(format!("{name}-{}", rest.split(' ').next()?))
    });

    let home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    let registries = entries(&home.context("Cargo has no home folder")?.join("registry/src"));
    let mut holders = BTreeMap::<String, BTreeSet<String>>::new();
    for package in packages.collect::<BTreeSet<_>>() {
        let source = registries.iter().map(|registry| registry.join(&package)).find(|source| source.is_dir());
        for file in licence_files(&source.with_context(|| format!("Cargo has not unpacked {package}"))?) {
            let text = String::from_utf8_lossy(&fs::read(file)?).into_owned();
            holders.entry(text).or_default().insert(package.clone());
        }
    }
    let section = |(text, packages)| format!("==== {}\n\n{text}\n", Vec::from_iter(packages).join(", "));
    files::write(&dir.join("LICENSE-THIRD-PARTY"), holders.into_iter().map(section).collect::<String>())
}

fn entries(dir: &Path) -> Vec<PathBuf> {
    fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// At any depth, since some crates carry a C library.
fn licence_files(path: &Path) -> Vec<PathBuf> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
    match path.is_dir() {
        true => entries(path).iter().flat_map(|entry| licence_files(entry)).collect(),
        false if ["LICEN", "COPYING", "NOTICE"].iter().any(|start| name.starts_with(start)) => vec![path.to_owned()],
        false => Vec::new(),
    }
}
