//! The form of the Rust code, and the licences of what it depends on.

use anyhow::Result;
use xtask::cargo::cargo;
use xtask::process::Finish;
use xtask::tools::Toolset;

pub fn format() -> Result<()> {
    cargo(&["fmt", "--all", "--check"]).run()
}

pub fn clippy() -> Result<()> {
    // `--all-targets` leaves out a test that does not run by default.
    let targets = ["--all-targets", "--test", "real_tools"];
    cargo(&["clippy", "--workspace"]).args(targets).args(["--", "-D", "warnings"]).run()
}

pub fn licences() -> Result<()> {
    let mut deny = Toolset::provide("deny", &["cargo-deny"])?.command("cargo-deny");
    deny.args(["--workspace", "check", "licenses", "bans", "sources"]).run()
}
