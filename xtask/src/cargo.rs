//! Building the workspace.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::process::{self, Finish};
use crate::tools::Toolset;

/// How much a build is optimised.
#[derive(Clone, Copy)]
pub enum Profile {
    /// For tests.
    Dev,
    /// For measurements and for users.
    Release,
}

impl Profile {
    /// Cargo's name for the profile.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dev => "dev",
            Self::Release => "release",
        }
    }

    /// Where Cargo puts what it builds with the profile.
    pub fn dir(self) -> PathBuf {
        target_dir().join(match self {
            Self::Dev => "debug",
            Self::Release => "release",
        })
    }

    fn program(self, name: &str) -> PathBuf {
        self.dir().join(format!("{name}{}", env::consts::EXE_SUFFIX))
    }
}

/// Cargo with `args`, at the repository's root.
pub fn cargo(args: &[&str]) -> Command {
    let mut command = process::command("cargo");
    command.args(args);
    command
}

/// Cargo's target folder.
pub fn target_dir() -> PathBuf {
    crate::repository().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// The packages that have tests. Cargo unites the features of the packages that it is given, so builds that all name
/// these share one engine. The generator of packs is judged by the tests of its packs.
pub const TESTED: [&str; 5] = ["--workspace", "--exclude", "gruntle-benches", "--exclude", "xtask-providers"];

/// Builds a program of the workspace as the tests do, and gives its path.
pub fn build_program(name: &str) -> Result<PathBuf> {
    cargo(&["build", "--bin", name]).args(TESTED).run()?;
    Ok(Profile::Dev.program(name))
}

/// Builds the `gruntle` binary and gives its path.
pub fn build_cli(profile: Profile) -> Result<PathBuf> {
    match profile {
        Profile::Dev => build_program("gruntle"),
        Profile::Release => {
            cargo(&["build", "--release", "--package", "gruntle-cli"]).run()?;
            Ok(profile.program("gruntle"))
        }
    }
}

/// Cargo's name for WebAssembly without an operating system.
pub const WASM: &str = "wasm32-unknown-unknown";

/// The pinned Rust that has [`WASM`], and the source of its standard library.
pub fn rust_for_wasm() -> Result<Toolset> {
    Toolset::provide("wasm", &["rust", "rust-src", "rust-std-wasm32-unknown-unknown"])
}

/// Cargo with `args`, building for [`WASM`]. Where the installed Rust lacks that target, another is provisioned.
pub fn cargo_for_wasm(args: &[&str]) -> Result<Command> {
    let mut command = cargo(args);
    command.args(["--target", WASM]);
    let library = process::command("rustc").args(["--print", "target-libdir", "--target", WASM]).read()?;
    if !Path::new(library.trim()).is_dir() {
        let rust = rust_for_wasm()?;
        // Its linker has to be found, while Cargo and the C compiler stay the user's.
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths(env::split_paths(&inherited).chain([rust.bin()]))?;
        command.env("RUSTC", rust.bin().join("rustc")).env("PATH", path);
    }
    Ok(command)
}
