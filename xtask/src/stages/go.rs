//! The Go module, against the C library as installed.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use xtask::cargo::Profile;
use xtask::process::{self, Finish};
use xtask::tools::Toolset;
use xtask::{files, hosts, install};

pub fn run() -> Result<()> {
    let dir = hosts::scratch("go")?;
    let go = Go::against(&install::c_library(Profile::Dev, &dir)?)?;
    let unformatted =
        go.tools.command("gofmt").args(["-d", "bindings/go", "tests/embedders", "tests/released"]).read()?;
    ensure!(unformatted.is_empty(), "gofmt would change this:\n{unformatted}");

    let module = xtask::repository().join("bindings/go");
    go.command(&module, &["vet", "."]).run()?;
    // Go's cache of test results does not see the library change.
    go.command(&module, &["test", "-race", "-count=1", "."]).env(hosts::ANSWERS, hosts::answers()?).run()?;
    go.program(Path::new("tests/released/client.go"), &dir.join("released"))?.run()?;

    let said = go.command(&module, &["build", "."]).env("CGO_ENABLED", "0").output()?.stderr;
    let said = String::from_utf8_lossy(&said);
    let errors: Vec<&str> = said.lines().filter(|line| !line.starts_with('#')).collect();
    ensure!(matches!(errors[..], [only] if only.contains("needs_cgo")), "without cgo, Go says:\n{said}");

    let program = |source: &Path| go.program(source, &dir.join("snippet"));
    hosts::run_snippets("docs/go.md", "go", "go", program)?;
    hosts::run_bot("docs/go.md", "bot.go", program)
}

pub struct Go {
    tools: Toolset,
    pkg_config: Box<Path>,
}

impl Go {
    /// Go, linking the library that the folder `pkg_config` describes.
    pub fn against(pkg_config: &Path) -> Result<Self> {
        process::require("pkg-config", "pkg-config")?;
        Ok(Self { tools: Toolset::provide("go", &["go-nocgo"])?, pkg_config: pkg_config.into() })
    }

    /// Builds one file in a new module at `dir`, as docs/go.md tells users to, and gives the command that runs it.
    pub fn program(&self, source: &Path, dir: &Path) -> Result<Command> {
        files::fresh_dir(dir)?;
        files::write(&dir.join("main.go"), files::read(source)?)?;
        let replace = format!("-replace=gruntle={}", xtask::repository().join("bindings/go").display());
        self.command(dir, &["mod", "init", "example"]).run()?;
        self.command(dir, &["mod", "edit", "-require=gruntle@v0.0.0", &replace]).run()?;
        self.command(dir, &["build", "-buildvcs=false"]).run()?;
        Ok(process::command(dir.join("example")))
    }

    fn command(&self, dir: &Path, args: &[&str]) -> Command {
        let mut go = self.tools.command("go");
        go.args(args).current_dir(dir).env("PKG_CONFIG_PATH", &*self.pkg_config).env_remove("GOROOT");
        // This build of Go names no C compiler of its own.
        go.envs([("CGO_ENABLED", "1"), ("CC", "cc"), ("GOPROXY", "off"), ("GOTOOLCHAIN", "local")]);
        go
    }
}
