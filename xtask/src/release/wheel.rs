//! The wheel, with the command in it.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use xtask::process::{self, Finish};
use xtask::{files, hosts};

use super::target::MANYLINUX;
use super::{Release, VERSION, licences};

/// These come from PyPI, since conda-forge lacks some of the platforms.
const TOOLS: [&str; 3] = ["maturin==1.12.*", "cffi==2.*", "wheel==0.45.*"];

pub fn build(release: &Release) -> Result<()> {
    let (program, dir) = (release.target.build_cli()?, hosts::scratch("release-wheel")?);
    let python = python_in(&files::cached("tools/wheel", &TOOLS.join("\n"), |venv| {
        make_venv(venv)?;
        process::command(python_in(venv)).args(["-m", "pip", "install", "--quiet"]).args(TOOLS).run()
    })?);

    let mut maturin = process::command(python.with_file_name("maturin"));
    maturin.args(["build", "--compression-method", "stored", "--interpreter"]).arg(&python).arg("--out").arg(&dir);
    release.target.configure(&mut maturin)?;
    if release.target.os() == "linux" {
        maturin.args(["--compatibility", MANYLINUX]);
    }
    maturin.run()?;

    // maturin builds either a library or a program, so the program is added afterwards.
    let built = fs::read_dir(&dir)?.next().context("maturin wrote no wheel")??.path();
    process::command(&python).args(["-m", "wheel", "unpack", "--dest"]).arg(&dir).arg(built).run()?;
    let name = format!("gruntle-{VERSION}");
    let unpacked = dir.join(&name);
    files::copy_into(&program, &unpacked.join(format!("{name}.data/scripts")))?;
    licences::write(&unpacked.join(format!("{name}.dist-info/licenses")))?;
    process::command(&python).args(["-m", "wheel", "pack", "--dest-dir"]).arg(&release.dist).arg(unpacked).run()
}

pub fn make_venv(dir: &Path) -> Result<()> {
    let python = process::require(if cfg!(windows) { "python" } else { "python3" }, "Python 3")?;
    process::command(python).args(["-m", "venv"]).arg(dir).run()
}

pub fn python_in(venv: &Path) -> PathBuf {
    venv.join(if cfg!(windows) { "Scripts" } else { "bin" }).join(format!("python{}", env::consts::EXE_SUFFIX))
}
