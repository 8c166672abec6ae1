//! Provisions tools from conda-forge, at the versions that `environment.yml` names.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::files;
use crate::process::{self, Finish};

/// Some packages of `environment.yml`, installed together in the cache.
pub struct Toolset {
    prefix: PathBuf,
}

impl Toolset {
    /// Installs `packages` under `name`, unless an earlier run did at the same versions.
    pub fn provide(name: &str, packages: &[&str]) -> Result<Self> {
        let environment = files::read(&crate::repository().join("environment.yml"))?;
        let specs = packages.iter().map(|package| spec(&environment, package)).collect::<Result<Vec<_>>>()?;
        Self::pinned(name, &specs)
    }

    /// As [`Self::provide`], from `specs` that state their versions, such as `terraform-provider-aws=5.100.0`.
    pub fn pinned(name: &str, specs: &[&str]) -> Result<Self> {
        let prefix = files::cached(&format!("tools/{name}"), &specs.join("\n"), |prefix| install(prefix, specs))?;
        Ok(Self { prefix })
    }

    /// The folder that the packages are installed in.
    pub fn prefix(&self) -> &Path {
        &self.prefix
    }

    /// The folder that holds the programs.
    pub fn bin(&self) -> PathBuf {
        self.prefix.join("bin")
    }

    /// This process's `PATH`, behind the toolset's programs.
    pub fn path(&self) -> OsString {
        let inherited = env::var_os("PATH").unwrap_or_default();
        env::join_paths(std::iter::once(self.bin()).chain(env::split_paths(&inherited))).unwrap_or(inherited)
    }

    /// One of the toolset's programs, which finds the others on its `PATH`.
    pub fn command(&self, program: &str) -> Command {
        let mut command = process::command(self.bin().join(program));
        command.env("PATH", self.path());
        command
    }
}

/// The line of `environment.yml` for `package`, such as `opentofu=1.11.5`, unless it has a version of its own.
fn spec<'a>(environment: &'a str, package: &'a str) -> Result<&'a str> {
    if package.contains('=') {
        return Ok(package);
    }
    let mut specs = environment.lines().filter_map(|line| line.trim().strip_prefix("- ")?.split_whitespace().next());
    let found = specs.find(|spec| spec.split(['=', '<', '>']).next() == Some(package));
    found.with_context(|| format!("environment.yml does not list {package}"))
}

fn install(prefix: &Path, specs: &[&str]) -> Result<()> {
    let package = format!("it from https://mamba.readthedocs.io, so that it can fetch {}", specs.join(", "));
    let mut micromamba = process::command(process::require("micromamba", &package)?);
    // It takes an existing folder for someone else's.
    std::fs::remove_dir(prefix)?;
    micromamba.args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"]);
    micromamba.arg(prefix).args(specs).run()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_package_by_its_whole_name() {
        let environment = "dependencies:\n  - rust-std=1.96\n  - rust=1.96  # for WebAssembly\n  - ruff\n";
        assert_eq!(spec(environment, "rust").unwrap(), "rust=1.96");
        assert_eq!(spec(environment, "ruff").unwrap(), "ruff");
        assert!(spec(environment, "rus").is_err());
    }
}
