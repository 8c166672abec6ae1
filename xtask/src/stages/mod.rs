//! `cargo xtask test`: everything that a change must pass. A stage that lacks a tool fails; none is skipped.

pub mod c;
mod fetch;
mod generated;
pub mod go;
pub mod js;
mod lint;
pub mod python;
mod rust;
mod wasm32;
mod workflows;

use std::time::Instant;

use anyhow::{Context, Result};
use xtask::process::Background;

type Stage = fn() -> Result<()>;

pub const ALL: &[(&str, Stage)] = &[
    ("format", lint::format),
    ("clippy", lint::clippy),
    ("rust", rust::run),
    ("fetch", fetch::run),
    ("wasm32", wasm32::run),
    ("generated", generated::run),
    ("workflows", workflows::run),
    ("licences", lint::licences),
    ("c", c::run),
    ("python", python::run),
    ("go", go::run),
    ("js", js::package),
    ("playground", js::playground),
];

pub fn run(names: &[&str]) -> Result<()> {
    // Most of the module's build takes one core, so it goes on beside the earlier stages. The `js` stage runs the same
    // command, which waits for this one and reports any fault.
    let _module = names.is_empty().then(|| Background::start(&mut crate::npm::compiler()?)).transpose()?;
    let mut times = Vec::new();
    for (name, stage) in crate::select(ALL, names)? {
        eprintln!("\n== {name}");
        let start = Instant::now();
        stage().with_context(|| format!("the stage `{name}` failed"))?;
        times.push(format!("{name} ({} s)", start.elapsed().as_secs()));
    }
    eprintln!("\npassed: {}", times.join(", "));
    Ok(())
}
