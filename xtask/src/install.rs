//! `cargo xtask install`: the C library, its header and its pkg-config files.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};

use crate::cargo::{Profile, cargo};
use crate::files;
use crate::process::Finish;

/// The header, from the root of the checkout.
pub const HEADER: &str = "crates/ffi/include/gruntle.h";

/// The C library as Cargo has built it.
pub struct Library {
    /// The folder that holds it.
    pub dir: PathBuf,
    /// What a program must link besides the static library.
    pub system_libraries: String,
}

/// Builds the C library and lays it out below `prefix`. Gives the folder for `PKG_CONFIG_PATH`.
pub fn c_library(profile: Profile, prefix: &Path) -> Result<PathBuf> {
    let system_libraries = match env::consts::OS {
        "linux" => "-lm -ldl -lpthread",
        "macos" => "-liconv",
        other => bail!("there is no layout for {other}; take the library from `cargo xtask release c`"),
    };
    cargo(&["build", "--package", "gruntle-ffi", "--profile", profile.name()]).run()?;
    let (library, prefix) =
        (Library { dir: profile.dir(), system_libraries: system_libraries.into() }, std::path::absolute(prefix)?);
    lay_out(&library, &prefix, &prefix.to_string_lossy().replace(' ', r"\ "))
}

/// Lays `library` out below `prefix`, which pkg-config's files call `named`. Gives the folder of those files.
pub fn lay_out(Library { dir, system_libraries }: &Library, prefix: &Path, named: &str) -> Result<PathBuf> {
    let versioned = if cfg!(target_os = "macos") { "libgruntle.1.dylib" } else { "libgruntle.so.1" };
    let (lib, built, extension) = (prefix.join("lib"), dir.join("libgruntle_ffi"), env::consts::DLL_EXTENSION);
    place(&crate::repository().join(HEADER), &prefix.join("include/gruntle.h"))?;
    place(&built.with_extension("a"), &lib.join("libgruntle.a"))?;
    place(&built.with_extension(extension), &lib.join(versioned))?;
    let unversioned = lib.join("libgruntle").with_extension(extension);
    clear(&unversioned)?;
    #[cfg(unix)]
    std::os::unix::fs::symlink(versioned, unversioned)?;

    let template = files::read(&crate::repository().join("crates/ffi/gruntle.pc.in"))?;
    let template = template.replace("@VERSION@", env!("CARGO_PKG_VERSION"));
    let template = template.replace("@PREFIX@", named);
    let statically = format!("${{libdir}}/libgruntle.a {system_libraries}");
    for (name, libs) in [("gruntle", "-L${libdir} -Wl,-rpath,${libdir} -lgruntle"), ("gruntle-static", &statically)] {
        files::write(&lib.join(format!("pkgconfig/{name}.pc")), template.replace("@LIBS@", libs))?;
    }
    Ok(lib.join("pkgconfig"))
}

fn place(from: &Path, to: &Path) -> Result<()> {
    clear(to)?;
    fs::copy(from, to).map(drop).with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}

/// Makes room for a new file. Writing into an old library would crash the programs that have it loaded.
fn clear(path: &Path) -> Result<()> {
    let cleared = match path.symlink_metadata() {
        Ok(_) => fs::remove_file(path),
        Err(_) => path.parent().map_or(Ok(()), fs::create_dir_all),
    };
    cleared.with_context(|| format!("cannot write {}", path.display()))
}
