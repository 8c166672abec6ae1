//! Installs what was built as its users do, each in an empty folder and with no Rust on `PATH`, and does the main job.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use xtask::process::{self, Finish};
use xtask::tools::Toolset;
use xtask::{files, repository};

use super::{Release, VERSION, go, wheel};
use crate::stages::c::{self, finds_the_collision};

/// Gives the programs that it installed. Each takes the folder to check as its last argument.
type Install = fn(&Trial) -> Result<Vec<Command>>;

const ALL: [(&str, Install); 5] = [("cli", cli), ("c", c_library), ("wheel", pip), ("go", go_module), ("npm", npm)];

struct Trial<'a> {
    release: &'a Release<'a>,
    dir: PathBuf,
    go: &'a Toolset,
}

pub fn run(release: &Release) -> Result<()> {
    let (outside, go) = (files::cache()?.join("trial"), Toolset::provide("go", &["go-nocgo"])?);
    files::fresh_dir(&outside)?;
    files::copy_tree(&repository().join("examples/shared-state"), &outside.join("tree"))?;
    let mut failed = Vec::new();
    for (name, install) in ALL {
        match (Trial { release, dir: outside.join(name), go: &go }).run(install) {
            Ok(seconds) => println!("{name}: installed in {seconds:.1} s, and finds the state collision"),
            Err(error) => failed.push(format!("{name}: {error:#}")),
        }
    }
    ensure!(failed.is_empty(), "{}", failed.join("\n"));
    Ok(())
}

impl Trial<'_> {
    /// Gives the seconds that installing took.
    fn run(&self, install: Install) -> Result<f64> {
        files::fresh_dir(&self.dir)?;
        let start = Instant::now();
        let (programs, seconds) = (install(self)?, start.elapsed().as_secs_f64());
        for mut program in programs {
            let done = program.arg("../tree").output().with_context(|| format!("cannot start {program:?}"))?;
            finds_the_collision(&String::from_utf8_lossy(&[done.stdout, done.stderr].concat()))?;
        }
        Ok(seconds)
    }

    fn command(&self, program: impl AsRef<OsStr>, args: &[&str]) -> Result<Command> {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let has_rust = |dir: &PathBuf| ["cargo", "rustc"].iter().any(|name| dir.join(name).exists());
        let mut command = process::command(program);
        command.env("PATH", env::join_paths(env::split_paths(&inherited).filter(|dir| !has_rust(dir)))?);
        // `cargo run` sets this to its own folders.
        command.env_remove("LD_LIBRARY_PATH").args(args).current_dir(&self.dir);
        Ok(command)
    }

    fn unpack(&self, name: &str) -> Result<PathBuf> {
        self.command("tar", &["-xzf"])?.arg(self.release.dist.join(format!("{name}.tar.gz"))).run()?;
        Ok(self.dir.join(name))
    }
}

fn cli(trial: &Trial) -> Result<Vec<Command>> {
    Ok(vec![trial.command(trial.unpack(&trial.release.name_of("gruntle"))?.join("gruntle"), &["check"])?])
}

fn c_library(trial: &Trial) -> Result<Vec<Command>> {
    let pkg_config = trial.unpack(&trial.release.name_of("libgruntle"))?.join("lib/pkgconfig");
    let link = |package| {
        let program = trial.dir.join(package);
        std::fs::rename(c::compile(c::C99, Path::new("bindings/c/check.c"), package, &pkg_config)?, &program)?;
        trial.command(program, &[])
    };
    ["gruntle", "gruntle-static"].into_iter().map(link).collect()
}

fn pip(trial: &Trial) -> Result<Vec<Command>> {
    wheel::make_venv(&trial.dir)?;
    let (python, dist) = (wheel::python_in(&trial.dir), &trial.release.dist);
    trial.command(&python, &["-m", "pip", "install", "--quiet", "cffi", "typing-extensions"])?.run()?;
    // Without an index, a package of the same name cannot stand in for ours.
    trial
        .command(
            &python,
            &["-m", "pip", "install", "--quiet", "--no-index", "--only-binary=:all:", "gruntle", "--find-links"],
        )?
        .arg(dist)
        .run()?;
    let script = repository().join("tests/embedders/check.py");
    Ok(vec![
        trial.command(&python, &[&script.to_string_lossy()])?,
        trial.command(python.with_file_name("gruntle"), &["check"])?,
    ])
}

fn go_module(trial: &Trial) -> Result<Vec<Command>> {
    let (proxy, path) = (trial.unpack(go::PROXY)?, trial.release.go_module()?);
    let program = files::read(&repository().join("tests/embedders/check.go"))?;
    files::write(&trial.dir.join("program/main.go"), program.replace("\t\"gruntle\"", &format!("\tgruntle {path:?}")))?;
    for step in [&["mod", "init", "example"][..], &["mod", "tidy"], &["build", "-buildvcs=false"]] {
        let mut go = trial.command(trial.go.bin().join("go"), step)?;
        go.envs([("CGO_ENABLED", "1"), ("CC", "cc"), ("GOTOOLCHAIN", "local"), ("GOFLAGS", "-modcacherw")]);
        go.env("GOPROXY", format!("file://{}", proxy.display())).env("GOSUMDB", "off").env_remove("GOROOT");
        go.env("GOMODCACHE", trial.dir.join("modules")).current_dir(trial.dir.join("program")).run()?;
    }
    Ok(vec![trial.command(trial.dir.join("program/example"), &[])?])
}

fn npm(trial: &Trial) -> Result<Vec<Command>> {
    files::copy_tree(&repository().join("tests/embedders/npm"), &trial.dir)?;
    let tarball = trial.release.dist.join(format!("gruntle-{VERSION}.tgz"));
    trial.command("npm", &["install", "--no-audit", "--no-fund", "--offline"])?.arg(tarball).run()?;
    let bin = trial.dir.join("node_modules/.bin/gruntle");
    Ok(vec![trial.command("node", &["check.js"])?, trial.command(bin, &["check"])?])
}
