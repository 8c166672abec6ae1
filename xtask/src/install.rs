//! `cargo xtask install`: the C library, its header and its pkg-config files.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};

use crate::cargo::{Profile, cargo};
use crate::files;
use crate::process::Finish;

/// Builds the C library and lays it out below `prefix`. Gives the folder for `PKG_CONFIG_PATH`.
pub fn c_library(profile: Profile, prefix: &Path) -> Result<PathBuf> {
    let (versioned, system_libraries) = match env::consts::OS {
        "linux" => ("libgruntle.so.1", "-lm -ldl -lpthread"),
        "macos" => ("libgruntle.1.dylib", "-liconv"),
        other => bail!("there is no layout for {other}; take the library from `cargo build --release -p gruntle-ffi`"),
    };
    cargo(&["build", "--package", "gruntle-ffi", "--profile", profile.name()]).run()?;

    let (prefix, extension) = (std::path::absolute(prefix)?, env::consts::DLL_EXTENSION);
    let (lib, built) = (prefix.join("lib"), profile.dir().join("libgruntle_ffi"));
    place(&crate::repository().join("crates/ffi/include/gruntle.h"), &prefix.join("include/gruntle.h"))?;
    place(&built.with_extension("a"), &lib.join("libgruntle.a"))?;
    place(&built.with_extension(extension), &lib.join(versioned))?;
    let unversioned = lib.join("libgruntle").with_extension(extension);
    clear(&unversioned)?;
    #[cfg(unix)]
    std::os::unix::fs::symlink(versioned, unversioned)?;

    let template = files::read(&crate::repository().join("crates/ffi/gruntle.pc.in"))?;
    let template = template.replace("@VERSION@", env!("CARGO_PKG_VERSION"));
    let template = template.replace("@PREFIX@", &prefix.to_string_lossy().replace(' ', r"\ "));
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
