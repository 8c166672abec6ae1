//! `cargo xtask`: the project's own tasks.

mod compare;
mod embed;
mod fuzz;
mod limits;
mod npm;
mod release;
mod stages;

use std::env;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use xtask::cargo::{self, Profile, cargo};
use xtask::process::{self, Finish};

fn main() -> ExitCode {
    let args: Vec<String> = env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    match run(&args) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(args: &[&str]) -> Result<()> {
    match args {
        ["test", names @ ..] => stages::run(names),
        ["e2e", filters @ ..] => e2e(filters),
        ["firefox"] => stages::js::firefox(),
        ["conformance", options @ ..] => conformance(options),
        ["generate", options @ ..] => generate(options),
        ["providers", options @ ..] => providers(options),
        ["install"] => install("/usr/local"),
        ["install", "--prefix", prefix] => install(prefix),
        ["release", options @ ..] => release::run(options),
        ["npm"] => npm::build(),
        ["playground", options @ ..] => npm::playground(options),
        ["embed", names @ ..] => embed::run(names),
        ["compare", names @ ..] => compare::run(names),
        ["fuzz", targets @ ..] => fuzz::run(targets),
        ["limits", words @ ..] => limits::run(words),
        [compare::STOPWATCH, command @ ..] => compare::stopwatch(command),
        [] | ["help" | "--help" | "-h"] => {
            println!("{}", usage());
            Ok(())
        }
        _ => bail!("no such task\n\n{}", usage()),
    }
}

fn usage() -> String {
    let (stages, comparisons, steps) = (names(stages::ALL), names(compare::ALL), names(embed::ALL));
    let parts = names(release::ALL);
    format!(
        "\
usage: cargo xtask TASK

  test [STAGE...]         everything that a change must pass, or some of: {stages}
  e2e [FILTER...]         comparisons with the real Terragrunt and OpenTofu
  firefox                 the browser tests, in Firefox instead of Chromium
  conformance [ARG...]    the recorded cases in ../shared/conformance; ARGs go to its run.py
  compare [NAME...]       whole-process times and memory, or some of: {comparisons};
                          takes --baseline BINARY, --vpc-module DIR and any number of --repository DIR first
  embed [STEP...]         installs and measures each host outside the checkout, or some of: {steps}
  limits [HOST|TREE...]   oversized and cyclic trees through cli, c and wasm, each within 5 s and 1 GB
  fuzz [TARGET...]        each target of fuzz/ for five minutes
  generate [--check]      writes the JSON Schema, the C header and the typed parts of the bindings
  providers [PACK...]     probes the real providers and writes their packs; `--help` has more
  npm                     builds the npm package into bindings/js/dist
  playground [--port N]   builds the playground and serves it on loopback
  release [PART...]       what users install without Rust, into target/dist, or some of: {parts};
                          takes --go-module PATH and --target TRIPLE first
  install [--prefix DIR]  installs the C library, which Go needs too, below /usr/local or DIR"
    )
}

fn names<T>(table: &[(&str, T)]) -> String {
    table.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ")
}

/// The rows of `table` that `wanted` names, or all when it names none.
fn select<'a, T>(table: &'a [(&'a str, T)], wanted: &[&str]) -> Result<Vec<&'a (&'a str, T)>> {
    if wanted.is_empty() {
        return Ok(table.iter().collect());
    }
    let find = |name: &&str| {
        let row = table.iter().find(|(known, _)| known == name);
        row.with_context(|| format!("`{name}` is not one of {}", names(table)))
    };
    wanted.iter().map(find).collect()
}

fn e2e(filters: &[&str]) -> Result<()> {
    xtask::isolated::real_tools()?;
    let mut test = cargo(&["test", "--test", "real_tools"]);
    test.args(cargo::TESTED).arg("--").args(filters).env("GRUNTLE_BIN", cargo::build_cli(Profile::Dev)?).run()
}

fn conformance(options: &[&str]) -> Result<()> {
    let cases = xtask::conformance_cases().context("there is no ../shared/conformance beside the checkout")?;
    let mut python = process::command(process::require("python3", "Python 3")?);
    python.arg(cases.join("run.py")).arg(cargo::build_cli(Profile::Dev)?).args(options);
    python.args(["--known", "tests/known-failures.txt"]).run()
}

fn generate(options: &[&str]) -> Result<()> {
    process::command(cargo::build_program("xtask-generate")?).args(options).run()
}

fn providers(options: &[&str]) -> Result<()> {
    cargo(&["build", "--release", "--package", "xtask-providers"]).run()?;
    let mut generator = process::command(Profile::Release.dir().join("xtask-providers"));
    generator.args(options).current_dir(env::current_dir()?).run()
}

fn install(prefix: &str) -> Result<()> {
    let pkg_config = xtask::install::c_library(Profile::Release, Path::new(prefix))?;
    println!("Installed. Unless pkg-config looks there already, add {} to PKG_CONFIG_PATH.", pkg_config.display());
    Ok(())
}

fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[(figures.len() - 1) / 2].midpoint(figures[figures.len() / 2])
}
