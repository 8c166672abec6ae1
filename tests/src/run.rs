//! Runs programs and holds what they printed.

use std::env;
use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use xtask::tools::Toolset;

/// The `gruntle` binary, freshly built. `cargo xtask` builds it beforehand and names it in `GRUNTLE_BIN`.
pub fn gruntle_binary() -> &'static Path {
    static BINARY: LazyLock<PathBuf> = LazyLock::new(|| match env::var_os("GRUNTLE_BIN") {
        Some(built) => built.into(),
        None => xtask::cargo::build_cli(xtask::cargo::Profile::Dev).expect("the binary builds"),
    });
    &BINARY
}

/// The versions with which the cases were recorded.
const RECORDED_WITH: [(&str, &str); 3] = [
    ("GRUNTLE_TERRAGRUNT_VERSION", "1.0.6"),
    ("GRUNTLE_OPENTOFU_VERSION", "1.11.5"),
    ("GRUNTLE_TERRAFORM_VERSION", "1.15.5"),
];

/// The `gruntle` binary, to be started at the repository's root. Its environment only pins the recorded versions.
pub fn gruntle(args: &[&str]) -> Run {
    let mut command = Command::new(gruntle_binary());
    command.env_clear().envs(RECORDED_WITH);
    Run::from(command).args(args)
}

/// `tofu`, `terraform` or `terragrunt`, with a network of loopback alone, dummy credentials and no other
/// environment. Terragrunt executes hooks and `run_cmd`, so give it only trees that this project wrote.
pub fn real_tool(name: &str, args: &[&str]) -> Run {
    static TOOLS: LazyLock<Toolset> = LazyLock::new(|| xtask::isolated::real_tools().expect("the real tools"));
    Run::from(xtask::isolated::command(&TOOLS, name).expect("an isolated command")).args(args)
}

/// A program that is ready to run.
#[must_use]
pub struct Run {
    command: Command,
    stdin: Vec<u8>,
}

impl From<Command> for Run {
    fn from(mut command: Command) -> Self {
        command.current_dir(crate::repository());
        Self { command, stdin: Vec::new() }
    }
}

impl Run {
    /// Any program, with this process's environment, to be started at the repository's root.
    pub fn program(name: impl AsRef<OsStr>, args: &[&str]) -> Self {
        Self::from(Command::new(name)).args(args)
    }

    /// Adds arguments.
    pub fn args(mut self, args: &[impl AsRef<OsStr>]) -> Self {
        self.command.args(args);
        self
    }

    /// Starts in `dir`, taken relative to the folder chosen so far.
    pub fn dir(mut self, dir: impl AsRef<Path>) -> Self {
        let dir = self.command.get_current_dir().unwrap_or(Path::new(".")).join(dir);
        self.command.current_dir(dir);
        self
    }

    /// Sets an environment variable.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Leaves the versions to the files.
    pub fn unpinned(mut self) -> Self {
        for (name, _) in RECORDED_WITH {
            self.command.env_remove(name);
        }
        self
    }

    /// Gives `bytes` as standard input, which is otherwise empty.
    pub fn stdin(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.stdin = bytes.into();
        self
    }

    /// Runs to the end. A program that a signal ends fails the test.
    #[track_caller]
    pub fn run(mut self) -> Output {
        let mut input = tempfile::tempfile().expect("a temporary file");
        input.write_all(&self.stdin).and_then(|()| input.rewind()).expect("the input can be written");
        let command = format!("{:?} {:?}", self.command.get_program(), self.command.get_args().collect::<Vec<_>>());
        let done = self.command.stdin(input).output().unwrap_or_else(|error| panic!("{command}: {error}"));
        let [stdout, stderr] = [done.stdout, done.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let code = done.status.code().unwrap_or_else(|| panic!("{command}: {}\n{stderr}", done.status));
        Output { code, stdout, stderr, command }
    }
}

/// What a program did.
#[derive(Debug)]
pub struct Output {
    /// Its exit status.
    pub code: i32,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
    command: String,
}

impl Output {
    /// Fails the test, showing all that was printed, unless the exit status is `code`.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "exit status of {}\n{}\n{}", self.command, self.stdout, self.stderr);
        self
    }

    /// The standard output as JSON.
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        match serde_json::from_str(&self.stdout) {
            Ok(json) => json,
            Err(error) => panic!("{} printed no JSON: {error}\n{}\n{}", self.command, self.stdout, self.stderr),
        }
    }
}
