//! Building for one platform.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use anyhow::{Context, Result};
use xtask::cargo::{self, cargo};
use xtask::files;
use xtask::install::Library;
use xtask::process::{self, Finish};
use xtask::tools::Toolset;

/// The wheel's name for the glibc of the `sysroot` packages in `environment.yml`.
pub const MANYLINUX: &str = "manylinux_2_17";

pub struct Target {
    pub triple: String,
}

impl Target {
    /// By default, the machine's own.
    pub fn new(triple: Option<&str>) -> Result<Self> {
        let own = || process::command("rustc").args(["--print", "host-tuple"]).read();
        Ok(Self { triple: triple.map_or_else(own, |triple| Ok(triple.to_owned()))?.trim().to_owned() })
    }

    /// As Go names it.
    pub fn os(&self) -> &'static str {
        ["windows", "darwin"].into_iter().find(|os| self.triple.contains(os)).unwrap_or("linux")
    }

    pub fn is_arm(&self) -> bool {
        self.triple.starts_with("aarch64")
    }

    fn dir(&self) -> PathBuf {
        cargo::target_dir().join(&self.triple).join("release")
    }

    /// Makes a command that runs Cargo build stripped files, which also load on old systems.
    pub fn configure(&self, command: &mut Command) -> Result<()> {
        command.args(["--release", "--locked", "--target", &self.triple]);
        command.envs([("CARGO_PROFILE_RELEASE_STRIP", "symbols"), ("MACOSX_DEPLOYMENT_TARGET", "11.0")]);
        if self.os() == "linux" {
            let (name, gcc) = (self.triple.replace('-', "_"), self.linux_tool("gcc")?);
            forget_own_folder(&gcc)?;
            command.env(format!("CARGO_TARGET_{}_LINKER", name.to_uppercase()), &gcc);
            command.env(format!("CC_{name}"), gcc).env(format!("AR_{name}"), self.linux_tool("ar")?);
        }
        Ok(())
    }

    /// A tool of the compiler that builds against glibc 2.17.
    fn linux_tool(&self, name: &str) -> Result<PathBuf> {
        let (arch, platform) = if self.is_arm() { ("aarch64", "linux-aarch64") } else { ("x86_64", "linux-64") };
        let packages = [format!("gcc_impl_{platform}"), format!("sysroot_{platform}")];
        let tools = Toolset::provide(&format!("gcc-{arch}"), &packages.each_ref().map(String::as_str))?;
        Ok(tools.bin().join(format!("{arch}-conda-linux-gnu-{name}")))
    }

    pub fn build_cli(&self) -> Result<PathBuf> {
        let mut build = cargo(&["build", "--package", "gruntle-cli"]);
        self.configure(&mut build)?;
        build.run()?;
        Ok(self.dir().join(if self.os() == "windows" { "gruntle.exe" } else { "gruntle" }))
    }

    pub fn build_library(&self) -> Result<Library> {
        let (mut build, list) = (cargo(&["rustc", "--package", "gruntle-ffi", "--lib"]), self.dir().join("libs.txt"));
        self.configure(&mut build)?;
        build.arg("--").arg(format!("--print=native-static-libs={}", list.display())).run()?;
        // The C compiler adds these itself, and picks the static ones where it must.
        let is_implied = |flag: &&str| ["-lc", "-lgcc_s", "-lSystem"].contains(flag);
        let flags = files::read(&list)?;
        let system_libraries = flags.split_whitespace().filter(|flag| !is_implied(flag)).collect::<Vec<_>>().join(" ");
        Ok(Library { dir: self.dir(), system_libraries })
    }

    /// Cargo strips only what it links.
    pub fn strip_static(&self, library: &Path) -> Result<()> {
        let strip = if self.os() == "linux" { self.linux_tool("strip")? } else { "strip".into() };
        let bitcode = ["--remove-section=.llvmbc", "--remove-section=.llvmcmd"];
        process::command(strip)
            .arg("-S")
            .args(if self.os() == "darwin" { &[][..] } else { &bitcode })
            .arg(library)
            .run()
    }
}

/// conda-forge's compiler writes its own folder into the search path of all that it links, by a file that it can do
/// without.
fn forget_own_folder(gcc: &Path) -> Result<()> {
    let libgcc = process::command(gcc).arg("-print-libgcc-file-name").read()?;
    match fs::remove_file(Path::new(libgcc.trim()).with_file_name("specs")) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.context("cannot remove the compiler's specs"),
    }
}
