//! The form of the Rust code.

use anyhow::Result;
use xtask::cargo::cargo;
use xtask::process::Finish;

pub fn format() -> Result<()> {
    cargo(&["fmt", "--all", "--check"]).run()
}

pub fn clippy() -> Result<()> {
    // `--all-targets` leaves out a test that does not run by default.
    let targets = ["--all-targets", "--test", "real_tools"];
    cargo(&["clippy", "--workspace"]).args(targets).args(["--", "-D", "warnings"]).run()
}
