//! Running other programs.

use std::env;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};

/// A program that starts at the repository's root.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(crate::repository());
    // `cargo run` describes the running package in these. Build scripts watch them, so they would cause rebuilds.
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            command.env_remove(name);
        }
    }
    command
}

/// Where `PATH` has a program.
pub fn find(program: &str) -> Option<PathBuf> {
    let name = format!("{program}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?).map(|dir| dir.join(&name)).find(|path| path.is_file())
}

/// Where `PATH` has a program that the tasks cannot provision, or else an error that names its `package`.
pub fn require(program: &str, package: &str) -> Result<PathBuf> {
    find(program).with_context(|| format!("{program} is not on PATH; install {package}"))
}

/// Ways to run a [`Command`] that treat its failure as an error.
pub trait Finish {
    /// Shows the command and runs it on this process's terminal.
    fn run(&mut self) -> Result<()>;

    /// Runs the command and gives its standard output.
    fn read(&mut self) -> Result<String>;
}

impl Finish for Command {
    fn run(&mut self) -> Result<()> {
        eprintln!("$ {}", describe(self));
        let status = self.status().with_context(|| format!("cannot start `{}`", describe(self)))?;
        ensure!(status.success(), "`{}` ended with {status}", describe(self));
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        let done = self.stderr(Stdio::inherit()).output();
        let done = done.with_context(|| format!("cannot start `{}`", describe(self)))?;
        let printed = String::from_utf8_lossy(&done.stdout).into_owned();
        ensure!(done.status.success(), "`{}` ended with {}\n{printed}", describe(self), done.status);
        Ok(printed)
    }
}

/// A program that runs unseen, and is ended when this is dropped.
pub struct Background(Child);

impl Background {
    /// Starts `command` with nothing to read, and throws its output away.
    pub fn start(command: &mut Command) -> Result<Self> {
        let child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        Ok(Self(child.with_context(|| format!("cannot start `{}`", describe(command)))?))
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn describe(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    words.map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" ")
}
