//! The C library, as installed: its example, its tests and its page.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xtask::cargo::Profile;
use xtask::process::{self, Finish};
use xtask::{hosts, install};

pub const C99: &[&str] = &["cc", "-std=c99"];
const CPP: &[&str] = &["c++", "-std=c++11", "-x", "c++"];

pub fn run() -> Result<()> {
    let dir = hosts::scratch("c")?;
    let pkg_config = install::c_library(Profile::Dev, &dir)?;
    for (compiler, package) in [(C99, "gruntle"), (CPP, "gruntle"), (C99, "gruntle-static")] {
        let example = compile(compiler, Path::new("bindings/c/check.c"), package, &pkg_config)?;
        finds_the_collision(&process::command(example).arg("examples/shared-state").read()?)?;
    }
    let tests = compile(C99, Path::new("bindings/c/tests.c"), "gruntle", &pkg_config)?;
    process::command(tests).arg(hosts::answers()?).run()?;
    process::command(compile(C99, Path::new("tests/released/client.c"), "gruntle", &pkg_config)?).run()?;
    hosts::run_snippets("docs/c.md", "c", "c", |source| {
        Ok(process::command(compile(C99, source, "gruntle", &pkg_config)?))
    })
}

/// Builds one file with warnings as errors, against the library that `pkg_config` describes, and gives the program.
pub fn compile(compiler: &[&str], source: &Path, package: &str, pkg_config: &Path) -> Result<PathBuf> {
    let mut query = process::command(process::require("pkg-config", "pkg-config")?);
    let flags = query.args(["--cflags", "--libs", package]).env("PKG_CONFIG_PATH", pkg_config).read()?;
    // pkg-config escapes a space in a path for the shell.
    let flags = flags.replace(r"\ ", "\0");
    let program = pkg_config.with_file_name(source.file_stem().unwrap_or_default());
    let mut build = process::command(process::require(compiler[0], "a C and C++ compiler")?);
    build
        .args(&compiler[1..])
        .args(["-g", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-pthread", "-o"])
        .arg(&program);
    build.arg(source).args(flags.split_whitespace().map(|flag| flag.replace('\0', " "))).run()?;
    Ok(program)
}

/// Whether a program that checked `examples/shared-state` did the main job.
pub fn finds_the_collision(printed: &str) -> Result<()> {
    ensure!(printed.contains("state-collision"), "no state collision was found:\n{printed}");
    Ok(())
}
