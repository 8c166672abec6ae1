//! The npm package, installed into the project in `tests/embedders/npm`.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use xtask::cargo::{self, Profile};
use xtask::process::{self, Finish};
use xtask::{files, trees};

use super::{Outside, embedder, git_url};
use crate::npm::{self, npm};

/// A copy of the project, with its dependencies and `packages`.
fn project(outside: &Outside, name: &str, packages: &[&str]) -> Result<PathBuf> {
    let dir = outside.dir.join(name);
    files::copy_tree(&embedder("npm"), &dir)?;
    files::copy_tree(&outside.dir.join("tree"), &dir.join("tree"))?;
    // A clone that built into the checkout's target folder would leave its own xtask there, which knows the clone's path.
    npm(&["install"])?.args(packages).current_dir(&dir).env_remove("CARGO_TARGET_DIR").run()?;
    Ok(dir)
}

fn tarball(outside: &Outside) -> Result<String> {
    npm::build()?;
    Ok(npm::pack(&outside.dir)?.display().to_string())
}

fn script(project: &std::path::Path, name: &str) -> Result<Command> {
    let mut node = npm::node()?;
    node.arg(project.join(name)).env("GRUNTLE_CHROMIUM", process::require("chromium", "Chromium")?);
    Ok(node)
}

fn in_node_and_vite(outside: &Outside, name: &str, package: &str) -> Result<()> {
    let project = project(outside, name, &[package, "vite@8", "playwright-core@1"])?;
    outside.main_job(script(&project, "check.js")?)?;
    outside.main_job(script(&project, "with-vite.js")?)
}

pub fn packed(outside: &Outside) -> Result<()> {
    in_node_and_vite(outside, "npm", &tarball(outside)?)
}

pub fn from_git(outside: &Outside) -> Result<()> {
    in_node_and_vite(outside, "npm-git", &format!("git+{}", git_url()))
}

pub fn speed(outside: &Outside) -> Result<()> {
    let project = project(outside, "npm-speed", &[&tarball(outside)?, "@cdktf/hcl2json@0.21.0"])?;
    let native =
        std::env::var_os("GRUNTLE_BIN").map_or_else(|| cargo::build_cli(Profile::Release), |bin| Ok(bin.into()))?;
    script(&project, "speed.js")?.arg(native).arg(trees::standard(1000)?).current_dir(&project).run()
}
