//! The Go module, which carries the static library of each platform.

use std::fs;

use anyhow::{Context, Result, ensure};
use xtask::process::Finish;
use xtask::tools::Toolset;
use xtask::{files, hosts, install, repository};

use super::{Release, VERSION, licences};

/// The archive with the module as a proxy serves it.
pub const PROXY: &str = concat!("gruntle-", env!("CARGO_PKG_VERSION"), "-go-proxy");

/// Adds one platform. Go reads from a file's name which it is for, and `go mod vendor` copies no subfolder.
pub fn library(release: &Release) -> Result<()> {
    let (target, module) = (&release.target, release.dist.join("go"));
    let (library, platform) =
        (target.build_library()?, format!("{}_{}", target.os(), if target.is_arm() { "arm64" } else { "amd64" }));
    let flags = format!("-L${{SRCDIR}} -lgruntle_{platform} {}", library.system_libraries);
    files::write(
        &module.join(format!("link_{platform}.go")),
        format!("package gruntle\n\n// #cgo LDFLAGS: {flags}\nimport \"C\"\n"),
    )?;
    let copy = module.join(format!("libgruntle_{platform}.a"));
    fs::copy(library.dir.join("libgruntle_ffi.a"), &copy)?;
    target.strip_static(&copy)
}

/// Completes the module around the libraries that are there, and packs it.
pub fn module(release: &Release) -> Result<()> {
    let (path, module, source) = (release.go_module()?, release.dist.join("go"), repository().join("bindings/go"));
    let mut platforms = Vec::new();
    for entry in fs::read_dir(&module).context("build the part `go-library` first")? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let platform = name.strip_prefix("libgruntle_").and_then(|rest| rest.strip_suffix(".a"));
        platforms.extend(platform.map(|platform| platform.replace('_', "/")));
    }
    ensure!(!platforms.is_empty(), "build the part `go-library` first");
    platforms.sort();

    for entry in fs::read_dir(&source)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if name.ends_with(".go") && !name.ends_with("_test.go") && name != "link.go" {
            files::copy_into(&source.join(name), &module)?;
        }
    }
    let others: Vec<String> =
        platforms.iter().map(|platform| format!("!({})", platform.replace('/', " && "))).collect();
    let refusal = format!("#error \"this release of gruntle has a library only for {}\"", platforms.join(", "));
    let text = format!("//go:build {}\n\npackage gruntle\n\n// {refusal}\nimport \"C\"\n", others.join(" && "));
    files::write(&module.join("link.go"), text)?;
    let go_mod = files::read(&source.join("go.mod"))?.replacen("module gruntle", &format!("module {path}"), 1);
    files::write(&module.join("go.mod"), &go_mod)?;
    files::copy_into(&repository().join(install::HEADER), &module)?;
    licences::write(&module)?;

    let (staging, prefix) = (hosts::scratch("go-zip")?, format!("{path}@v{VERSION}"));
    files::copy_tree(&module, &staging.join(&prefix))?;
    release.archive(PROXY, |proxy| {
        let versions = proxy.join(escaped(path)).join("@v");
        files::write(&versions.join("list"), format!("v{VERSION}\n"))?;
        files::write(&versions.join(format!("v{VERSION}.info")), format!("{{\"Version\": \"v{VERSION}\"}}\n"))?;
        files::write(&versions.join(format!("v{VERSION}.mod")), &go_mod)?;
        // An entry for a folder would change the module's checksum.
        let mut zip = Toolset::provide("zip", &["zip"])?.command("zip");
        zip.args(["--quiet", "--recurse-paths", "--no-dir-entries"]).arg(versions.join(format!("v{VERSION}.zip")));
        zip.arg(&prefix).current_dir(&staging).run()
    })
}

/// A module's path in a proxy, whose file system may not tell case apart.
fn escaped(path: &str) -> String {
    let spell =
        |each: char| if each.is_ascii_uppercase() { format!("!{}", each.to_ascii_lowercase()) } else { each.into() };
    path.chars().map(spell).collect()
}
