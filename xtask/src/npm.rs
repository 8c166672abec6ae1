//! The npm package and the playground: building them, and running the programs in `node_modules`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use xtask::cargo::{self, WASM};
use xtask::process::{self, Finish};
use xtask::tools::Toolset;
use xtask::{files, hosts, repository};

const NODE: &str = "Node.js 20.19 or later";

pub fn node() -> Result<Command> {
    Ok(process::command(process::require("node", NODE)?))
}

pub fn npm(args: &[&str]) -> Result<Command> {
    let mut npm = process::command(process::require("npm", NODE)?);
    npm.args(["--no-audit", "--no-fund", "--no-update-notifier"]).args(args);
    Ok(npm)
}

/// One of the programs that `package.json` asks for. They are installed unless they match the lock file already.
pub fn tool(name: &str, args: &[&str]) -> Result<Command> {
    let modules = repository().join("node_modules");
    let modified = |path: PathBuf| path.metadata().and_then(|metadata| metadata.modified()).ok();
    if modified(modules.join(".package-lock.json")) < modified(repository().join("package-lock.json")) {
        // The script `prepare` would come back here.
        npm(&["ci", "--ignore-scripts"])?.run()?;
    }
    let mut tool = process::command(modules.join(".bin").join(name));
    tool.args(args);
    Ok(tool)
}

/// Where the package is built.
pub fn dist() -> PathBuf {
    repository().join("bindings/js/dist")
}

/// Fills [`dist`].
pub fn build() -> Result<()> {
    compiler()?.run()?;
    let bound = bind(&cargo::target_dir().join(WASM).join("wasm/gruntle_wasm.wasm"))?;
    files::fresh_dir(&dist())?;
    files::copy_tree(&bound, &dist())?;
    files::copy_tree(&repository().join("crates/engine/packs"), &dist().join("packs"))?;
    tool("tsc", &["--project", "bindings/js"])?.run()?;
    tool("rolldown", &["--config", "bindings/js/rolldown.config.js", "--log-level", "warn"])?.run()
}

/// Makes the package as last built into a tarball in `out`, and gives its path. It has a README of its own, and
/// nothing that only a checkout needs, such as the script that builds it.
pub fn pack(out: &Path) -> Result<PathBuf> {
    let staged = hosts::scratch("npm-package")?;
    files::copy_tree(&dist(), &staged.join("bindings/js/dist"))?;
    for name in ["package.json", "LICENSE-APACHE", "LICENSE-MIT"] {
        fs::copy(repository().join(name), staged.join(name))?;
    }
    fs::copy(repository().join("bindings/js/README.md"), staged.join("README.md"))?;
    npm(&["pkg", "delete", "scripts", "devDependencies", "prettier"])?.current_dir(&staged).run()?;
    let out = std::path::absolute(out)?;
    let name = npm(&["pack", "--silent", "--pack-destination"])?.arg(&out).current_dir(&staged).read()?;
    Ok(out.join(name.trim()))
}

/// For a small gzip, which is not the same as a small module.
const LLVM_FLAGS: [&str; 4] = [
    // Functions that keep their own small stack frames look alike. In one large frame, every offset is new.
    "-inline-max-stacksize=0",
    // Inlining the smallest of the others costs bytes, and saves much time.
    "-inline-threshold=20",
    // `xtask-shrink` has more on copies.
    "-max-store-memcpy=1",
    // Doing something again is a repetition, which costs less than the local that would hold its result.
    "-disable-machine-cse -disable-machine-licm -disable-lsr",
];

/// Builds the module with a standard library that is made for size and traps instead of formatting a panic. That
/// saves an eighth. The flags are unstable, so the toolchain is always the pinned one.
pub fn compiler() -> Result<Command> {
    let rust = cargo::rust_for_wasm()?;
    let mut build = rust.command("cargo");
    build.args(["build", "--package", "gruntle-wasm", "--profile", "wasm", "--target", WASM]);
    build.args(["-Zbuild-std=std,panic_abort", "-Zbuild-std-features=optimize_for_size"]);
    build.env("RUSTC", rust.bin().join("rustc")).env("RUSTC_BOOTSTRAP", "1");
    let flags = "-Zunstable-options -Cpanic=immediate-abort -Zlocation-detail=none -Ctarget-feature=+simd128";
    let llvm = LLVM_FLAGS.iter().flat_map(|flags| flags.split(' ')).map(|flag| format!(" -Cllvm-args={flag}"));
    build.env("RUSTFLAGS", flags.to_owned() + &llvm.collect::<String>());
    Ok(build)
}

/// Runs wasm-bindgen, wasm-opt and `xtask-shrink`, unless their results are up to date, and gives the results' folder.
fn bind(module: &Path) -> Result<PathBuf> {
    let (bindgen, shrink) = (cargo::build_program("xtask-bindgen")?, cargo::build_program("xtask-shrink")?);
    let dir = module.with_file_name("bound");
    let (between, finished) = (dir.join("bound.wasm"), dir.join("gruntle.wasm"));
    let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    if modified(&finished) < modified(module).max(modified(&bindgen)).max(modified(&shrink)) {
        files::fresh_dir(&dir)?;
        process::command(bindgen).arg(module).arg(&dir).run()?;
        let mut wasm_opt = Toolset::provide("binaryen", &["binaryen"])?.command("wasm-opt");
        // Inlining, folding and sharing expressions would make the module smaller, and its gzip larger.
        // Low memory is the far end of the stack, which input within the limits does not reach.
        wasm_opt
            .args(["-Oz", "--one-caller-inline-max-function-size", "0"])
            .args(["--skip-pass=merge-similar-functions", "--skip-pass=code-folding", "--skip-pass=local-cse"])
            .args(["--low-memory-unused", "--strip-producers"])
            .arg(&between)
            .arg("--output")
            .arg(&between)
            .run()?;
        process::command(shrink).arg(&between).arg(&finished).run()?;
        fs::remove_file(between)?;
    }
    Ok(dir)
}

/// Builds the playground's page into `bindings/playground/dist`, from the package as last built.
pub fn build_playground() -> Result<()> {
    tool("vite", &["build", "bindings/playground"])?.run()
}

/// `cargo xtask playground`: builds the page and serves it on loopback. `options` go to `vite preview`.
pub fn playground(options: &[&str]) -> Result<()> {
    build()?;
    build_playground()?;
    tool("vite", &["preview", "bindings/playground", "--host", "127.0.0.1"])?.args(options).run()
}
