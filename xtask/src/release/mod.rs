//! `cargo xtask release`: all that a user installs without Rust, in `target/dist`.

mod go;
mod licences;
mod target;
mod trial;
mod wheel;

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use xtask::process::{self, Finish};
use xtask::{cargo, files, hosts, install, repository};

use crate::npm;
use target::Target;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const CHECKSUMS: &str = "SHA256SUMS";

type Part = fn(&Release) -> Result<()>;

pub const ALL: &[(&str, Part)] = &[
    ("cli", cli),
    ("c", c_library),
    ("go-library", go::library),
    ("go-module", go::module),
    ("wheel", wheel::build),
    ("npm", |release| npm::build().and_then(|()| npm::pack(&release.dist)).map(drop)),
    ("trial", trial::run),
];

pub struct Release<'a> {
    dist: PathBuf,
    target: Target,
    go_module: Option<&'a str>,
}

/// Named parts add to what is in the folder, so that one machine can finish what several have built.
pub fn run(mut args: &[&str]) -> Result<()> {
    let (mut triple, mut go_module) = (None, None);
    while let [flag @ ("--target" | "--go-module"), value, rest @ ..] = args {
        *if *flag == "--target" { &mut triple } else { &mut go_module } = Some(*value);
        args = rest;
    }
    let parts = crate::select(ALL, args)?;
    let release = Release { dist: cargo::target_dir().join("dist"), target: Target::new(triple)?, go_module };
    if parts.iter().any(|(name, _)| ["go-module", "trial"].contains(name)) {
        release.go_module()?;
    }
    if args.is_empty() {
        files::fresh_dir(&release.dist)?
    } else {
        fs::create_dir_all(&release.dist)?
    }
    for (name, part) in parts {
        eprintln!("\n== {name}");
        part(&release).with_context(|| format!("the part `{name}` failed"))?;
        release.write_checksums()?;
    }
    println!("\nThe release is in {}.", release.dist.display());
    Ok(())
}

impl Release<'_> {
    fn go_module(&self) -> Result<&str> {
        self.go_module.context("give the path under which the Go module will be published, as `--go-module PATH`")
    }

    /// The name of the archive of `product` for the target, which is also that of the one folder in it.
    fn name_of(&self, product: &str) -> String {
        format!("{product}-{VERSION}-{}", self.target.triple)
    }

    /// Makes `NAME.tar.gz` of a folder of that name, which `fill` is given empty.
    fn archive(&self, name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let (staging, file) = (hosts::scratch("archive")?, format!("{name}.tar.gz"));
        files::fresh_dir(&staging.join(name))?;
        fill(&staging.join(name))?;
        // GNU tar takes the drive of an absolute Windows path for a host.
        process::command("tar").args(["-czf", &file, name]).current_dir(&staging).env("COPYFILE_DISABLE", "1").run()?;
        Ok(fs::rename(staging.join(&file), self.dist.join(&file))?)
    }

    /// The names of the files that have been built, in order.
    fn files(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in fs::read_dir(&self.dist)? {
            let entry = entry?;
            names.extend(entry.file_name().into_string().ok().filter(|it| it != CHECKSUMS && entry.path().is_file()));
        }
        names.sort();
        Ok(names)
    }

    fn write_checksums(&self) -> Result<()> {
        let mut list = String::new();
        for name in self.files()? {
            Sha256::digest(fs::read(self.dist.join(&name))?).iter().try_for_each(|byte| write!(list, "{byte:02x}"))?;
            writeln!(list, "  {name}")?;
        }
        files::write(&self.dist.join(CHECKSUMS), list)
    }
}

fn cli(release: &Release) -> Result<()> {
    let program = release.target.build_cli()?;
    release.archive(&release.name_of("gruntle"), |dir| {
        files::copy_into(&program, dir)?;
        files::copy_into(&repository().join("README.md"), dir)?;
        licences::write(dir)
    })
}

fn c_library(release: &Release) -> Result<()> {
    let library = release.target.build_library()?;
    release.archive(&release.name_of("libgruntle"), |dir| {
        if release.target.os() == "windows" {
            // The import library holds the name of the DLL, so the files keep Cargo's names.
            files::copy_into(&repository().join(install::HEADER), &dir.join("include"))?;
            for name in ["gruntle_ffi.dll", "gruntle_ffi.dll.lib", "gruntle_ffi.lib"] {
                files::copy_into(&library.dir.join(name), &dir.join("lib"))?;
            }
        } else {
            // With this prefix, the folder works wherever it is unpacked.
            install::lay_out(&library, dir, "${pcfiledir}/../..")?;
            release.target.strip_static(&dir.join("lib/libgruntle.a"))?;
        }
        licences::write(dir)
    })
}
