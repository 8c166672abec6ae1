//! The core compiles where there is no operating system.

use anyhow::Result;
use xtask::cargo::cargo_for_wasm;
use xtask::process::Finish;

pub fn run() -> Result<()> {
    cargo_for_wasm(&["check", "--package", "gruntle", "--no-default-features"])?.run()
}
