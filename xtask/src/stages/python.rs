//! The Python package, tested as the wheel that users get, on the oldest Python that it supports.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xtask::cargo::Profile;
use xtask::hosts;
use xtask::process::Finish;
use xtask::tools::Toolset;

pub fn run() -> Result<()> {
    let tools = tools()?;
    tools.command("ruff").args(["check", "--no-cache"]).run()?;
    tools.command("ruff").args(["format", "--check", "--no-cache"]).run()?;
    let dir = hosts::scratch("python")?;
    tools.command("mypy").arg("--cache-dir").arg(dir.join("mypy")).run()?;

    let site = dir.join("site");
    tools
        .command("python")
        .args(["-m", "zipfile", "-e"])
        .arg(wheel(&tools, Profile::Dev, &dir.join("wheel"))?)
        .arg(&site)
        .run()?;
    let oldest = Toolset::provide("python-oldest", &["python=3.10", "cffi", "pytest", "typing_extensions"])?;
    let python = || {
        let mut python = oldest.command("python");
        python.env("PYTHONPATH", &site).env("PYTHONDONTWRITEBYTECODE", "1");
        python
    };
    python().args(["-m", "pytest", "-q", "-p", "no:cacheprovider"]).env(hosts::ANSWERS, hosts::answers()?).run()?;
    python().arg("tests/released/client.py").run()?;
    let script = |source: &Path| {
        let mut script = python();
        script.arg(source);
        Ok(script)
    };
    hosts::run_snippets("docs/python.md", "python", "py", script)?;
    hosts::run_bot("docs/python.md", "bot.py", script)
}

pub fn tools() -> Result<Toolset> {
    Toolset::provide("python", &["python", "cffi", "maturin", "mypy", "pip", "ruff", "typing_extensions"])
}

/// Builds a wheel for this machine into the empty folder `out`.
pub fn wheel(tools: &Toolset, profile: Profile, out: &Path) -> Result<PathBuf> {
    let mut maturin = tools.command("maturin");
    maturin.args(["build", "--profile", profile.name(), "--compression-method", "stored", "--out"]).arg(out).run()?;
    Ok(fs::read_dir(out)?.next().context("maturin wrote no wheel")??.path())
}
