//! The form of the Rust code, and the licences of what it depends on.

use anyhow::Result;
use xtask::cargo::{self, cargo};
use xtask::process::Finish;
use xtask::tools::Toolset;

/// The fuzz targets are a workspace of their own.
const FUZZ: [&str; 2] = ["--manifest-path", "fuzz/Cargo.toml"];

pub fn format() -> Result<()> {
    cargo(&["fmt", "--all", "--check"]).run()?;
    cargo(&["fmt", "--check"]).args(FUZZ).run()
}

pub fn clippy() -> Result<()> {
    // `--all-targets` leaves out a test that does not run by default.
    let targets = ["--all-targets", "--test", "real_tools"];
    cargo(&["clippy", "--workspace"]).args(targets).args(["--", "-D", "warnings"]).run()?;
    let mut fuzz = cargo(&["clippy", "--locked"]);
    // Nothing is linked, so libFuzzer need not be built.
    fuzz.args(FUZZ).env("CUSTOM_LIBFUZZER_PATH", "./build.rs").env("CARGO_TARGET_DIR", cargo::target_dir());
    fuzz.args(["--", "-D", "warnings"]).run()
}

pub fn licences() -> Result<()> {
    let mut deny = Toolset::provide("deny", &["cargo-deny"])?.command("cargo-deny");
    deny.args(["--workspace", "check", "licenses", "bans", "sources"]).run()
}
