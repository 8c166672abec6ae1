//! Unit tests, doctests and the tests of the whole product.

use anyhow::Result;
use xtask::cargo::{self, Profile, cargo};
use xtask::process::Finish;

pub fn run() -> Result<()> {
    cargo(&["test", "--no-fail-fast"]).args(cargo::TESTED).env("GRUNTLE_BIN", cargo::build_cli(Profile::Dev)?).run()
}
