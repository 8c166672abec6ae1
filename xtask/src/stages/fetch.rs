//! `gruntle fetch` against servers on loopback, in a network namespace that has nothing else.

use anyhow::Result;
use xtask::cargo::{self, Profile, cargo};
use xtask::process::Finish;

pub fn run() -> Result<()> {
    let mut test = cargo(&["test", "--test", "real_tools"]);
    test.args(cargo::TESTED).args(["--", "fetch::"]).env("GRUNTLE_BIN", cargo::build_cli(Profile::Dev)?).run()
}
