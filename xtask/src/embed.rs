//! `cargo xtask embed`: uses the project as its users do, from folders outside the checkout. The steps that install
//! from git take `HEAD` and, since they measure nothing, build without optimisation. It needs the package registries
//! and much time, so `cargo xtask test` leaves it out.

mod js;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use xtask::cargo::{self, Profile, cargo};
use xtask::process::{self, Finish};
use xtask::{files, hosts, install, repository, trees};

use crate::stages::c::{self, finds_the_collision};
use crate::stages::go::Go;
use crate::stages::python;

type Step = fn(&Outside) -> Result<()>;

pub const ALL: &[(&str, Step)] = &[
    ("c", |outside| outside.main_job(process::command(outside.c_program("check.c")?))),
    ("valgrind", valgrind),
    ("go", |outside| outside.main_job(outside.go_module()?)),
    ("wheel", |outside| outside.main_job(outside.wheel()?)),
    ("memory", memory),
    ("speed", speed),
    ("rust-git", rust_git),
    ("pip-git", pip_git),
    ("npm", js::packed),
    ("npm-git", js::from_git),
    ("npm-speed", js::speed),
    ("cargo-install", cargo_install),
    ("package", |_| {
        cargo(&["package", "-p", "gruntle", "-p", "gruntle-fs", "-p", "gruntle-fetch", "-p", "gruntle-cli"]).run()
    }),
];

pub fn run(names: &[&str]) -> Result<()> {
    let dir = files::cache()?.join("outside");
    files::fresh_dir(&dir)?;
    files::copy_tree(&repository().join("examples/shared-state"), &dir.join("tree"))?;
    let outside = Outside { dir, library: OnceCell::new(), go: OnceCell::new(), python: OnceCell::new() };
    crate::select(ALL, names)?.into_iter().try_for_each(|(name, step)| {
        println!("\n== {name}");
        step(&outside).with_context(|| format!("the step `{name}` failed"))
    })
}

/// The folder outside the checkout, and what has been built in it so far.
pub struct Outside {
    dir: PathBuf,
    library: OnceCell<PathBuf>,
    go: OnceCell<PathBuf>,
    python: OnceCell<PathBuf>,
}

fn once(cell: &OnceCell<PathBuf>, build: impl FnOnce() -> Result<PathBuf>) -> Result<&Path> {
    match cell.get() {
        Some(built) => Ok(built),
        None => build().map(|built| &**cell.get_or_init(|| built)),
    }
}

fn embedder(name: &str) -> PathBuf {
    repository().join("tests/embedders").join(name)
}

fn git_url() -> String {
    format!("file://{}", repository().display())
}

impl Outside {
    fn main_job(&self, mut program: Command) -> Result<()> {
        finds_the_collision(&program.arg("tree").current_dir(&self.dir).read()?)?;
        println!("it finds the state collision");
        Ok(())
    }

    fn library(&self) -> Result<&Path> {
        once(&self.library, || install::c_library(Profile::Release, &self.dir.join("prefix")))
    }

    fn c_program(&self, name: &str) -> Result<PathBuf> {
        c::compile(c::C99, &repository().join("bindings/c").join(name), "gruntle", self.library()?)
    }

    fn go_module(&self) -> Result<Command> {
        let build = || Go::against(self.library()?)?.program(&embedder("check.go"), &self.dir.join("go"));
        Ok(process::command(once(&self.go, || Ok(build()?.get_program().into()))?))
    }

    fn wheel(&self) -> Result<Command> {
        let build = || python::wheel(&python::tools()?, Profile::Release, &self.dir.join("wheel"));
        let mut python =
            process::command(once(&self.python, || self.pip_install("venv", &build()?.to_string_lossy()))?);
        python.arg(embedder("check.py"));
        Ok(python)
    }

    /// Installs `requirement` into a new virtual environment, and gives its Python.
    fn pip_install(&self, name: &str, requirement: &str) -> Result<PathBuf> {
        let (venv, python) = (self.dir.join(name), self.dir.join(name).join("bin/python"));
        process::command(process::require("python3", "Python 3")?).args(["-m", "venv"]).arg(venv).run()?;
        let mut pip = process::command(&python);
        pip.args(["-m", "pip", "install", "--quiet", requirement]).current_dir(&self.dir);
        pip.env("CARGO_TARGET_DIR", cargo::target_dir()).env("MATURIN_PEP517_ARGS", "--profile dev").run()?;
        Ok(python)
    }

    /// Cargo in `dir`, reusing the dependencies that the checkout has built.
    fn cargo(&self, dir: &Path, args: &[&str]) -> Command {
        let mut cargo = cargo(args);
        cargo.current_dir(dir).env("CARGO_TARGET_DIR", cargo::target_dir());
        cargo
    }
}

fn rust_git(outside: &Outside) -> Result<()> {
    let project = outside.dir.join("embedder");
    outside.cargo(&outside.dir, &["new", "--vcs", "none", "embedder"]).run()?;
    outside.cargo(&project, &["add", "--git", &git_url(), "gruntle", "gruntle-fs"]).run()?;
    files::write(&project.join("src/main.rs"), files::read(&embedder("check.rs"))?)?;
    outside.cargo(&project, &["build", "--config=profile.dev.debug=false"]).run()?;
    outside.main_job(process::command(Profile::Dev.dir().join("embedder")))
}

fn pip_git(outside: &Outside) -> Result<()> {
    let mut python = process::command(outside.pip_install("venv-git", &format!("git+{}", git_url()))?);
    python.arg(embedder("check.py"));
    outside.main_job(python)
}

fn cargo_install(outside: &Outside) -> Result<()> {
    // In the shared target folder, cargo would take the checkout's build for that of the clone.
    cargo(&["clean", "-p", "gruntle", "-p", "gruntle-fs", "-p", "gruntle-fetch", "-p", "gruntle-cli"]).run()?;
    outside
        .cargo(&outside.dir, &["install", "--debug", "--locked", "--root", "cli", "--git", &git_url(), "gruntle-cli"])
        .run()?;
    let done = process::command(outside.dir.join("cli/bin/gruntle"))
        .args(["check", "tree"])
        .current_dir(&outside.dir)
        .output()?;
    ensure!(done.status.code() == Some(1), "`gruntle check` ended with {}", done.status);
    finds_the_collision(&String::from_utf8_lossy(&[done.stdout, done.stderr].concat()))?;
    println!("it finds the state collision");
    Ok(())
}

fn valgrind(outside: &Outside) -> Result<()> {
    const FOUND_A_FAULT: i32 = 99;
    let (example, tests) = (outside.c_program("check.c")?, outside.c_program("tests.c")?);
    let runs = [
        (&example, outside.dir.join("tree"), 0),
        (&example, outside.dir.join("absent"), 1),
        (&tests, hosts::answers()?, 0),
    ];
    for (program, arg, expected) in runs {
        let mut valgrind = process::command(process::require("valgrind", "valgrind")?);
        // What it calls possibly lost are statics that point into the middle of a block, as hash tables do.
        valgrind.args(["--show-leak-kinds=definite,indirect", "--errors-for-leak-kinds=definite,indirect"]);
        valgrind.args(["--leak-check=full", &format!("--error-exitcode={FOUND_A_FAULT}")]).arg(program).arg(arg);
        let status = valgrind.stdout(std::process::Stdio::null()).status()?;
        ensure!(status.code() == Some(expected), "{} ended with {status}", program.display());
    }
    Ok(())
}

/// Runs an embedder for some rounds, and gives the figure that it prints after `label`.
fn figure(program: &mut Command, tree: &Path, rounds: u32, label: &str) -> Result<f64> {
    let printed = program.arg(tree).arg(rounds.to_string()).read()?;
    let figure = printed.lines().find_map(|line| line.strip_prefix(label)?.trim().parse().ok());
    figure.with_context(|| format!("there is no `{label}` in\n{printed}"))
}

fn memory(outside: &Outside) -> Result<()> {
    // A leak of 256 bytes a round would be more than this.
    const MOST_KB: f64 = 2000.0;
    for (host, mut program) in [("Python", outside.wheel()?), ("Go", outside.go_module()?)] {
        let growth = figure(&mut program, &outside.dir.join("tree"), 10_000, "growth in kB:")?;
        println!("{host}: resident memory grew by {growth} kB from round 2,000 to round 10,000");
        ensure!(growth <= MOST_KB, "that is more than {MOST_KB} kB");
    }
    Ok(())
}

fn speed(outside: &Outside) -> Result<()> {
    let tree = trees::standard(1000)?;
    cargo(&["build", "--release", "--package", "gruntle-ffi", "--example", "check"]).run()?;
    let rust = Profile::Release.dir().join("examples/check");
    let mut turns = [const { Vec::new() }; 3];
    for _ in 0..7 {
        for (mut program, turns) in
            [process::command(&rust), outside.wheel()?, outside.go_module()?].into_iter().zip(&mut turns)
        {
            turns.push(figure(&mut program, &tree, 9, "median in ms:")?);
        }
    }
    let [rust, python, go] = turns.map(crate::median);
    println!("`check` on 1,000 units: Rust {rust:.1} ms, Python {python:.1} ms, Go {go:.1} ms");
    println!("Python / Rust: {:.2}, Go / Rust: {:.2} (at most 1.5)", python / rust, go / rust);
    Ok(())
}
