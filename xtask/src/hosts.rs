//! What the tests of every host share: the answers to agree with, and the programs in the host's page of the docs.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::process::{self, Finish};
use crate::{cargo, files};

/// The variable in which a host's tests are told the folder of [`answers`].
pub const ANSWERS: &str = "GRUNTLE_HOST_ANSWERS";

/// Answers `tests/cases/hosts` from Rust, and gives the folder of the results. That folder's README has their form.
pub fn answers() -> Result<PathBuf> {
    let dir = scratch("answers")?;
    process::command(cargo::build_program("host-answers")?).arg(&dir).run()?;
    Ok(dir)
}

/// An empty folder below `target`.
pub fn scratch(name: &str) -> Result<PathBuf> {
    let dir = cargo::target_dir().join("hosts").join(name);
    files::fresh_dir(&dir)?;
    Ok(dir)
}

/// Runs each block of `language` in `page` as a whole program, which must print the `text` block that follows it.
/// `prepare` is given the program's file and says how to run it.
pub fn run_snippets(
    page: &str,
    language: &str,
    extension: &str,
    prepare: impl Fn(&Path) -> Result<Command>,
) -> Result<()> {
    let text = files::read(&crate::repository().join(page))?;
    let blocks: Vec<_> = text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')).collect();
    ensure!(blocks.iter().any(|(kind, _)| *kind == language), "{page} has no {language} block");
    let dir = scratch(&format!("{language}-snippets"))?;
    for (index, (_, code)) in blocks.iter().enumerate().filter(|(_, (kind, _))| *kind == language) {
        let shown = blocks.get(index + 1).filter(|(kind, _)| *kind == "text");
        let (_, shown) = shown.with_context(|| format!("{page} does not show the output of\n{code}"))?;
        let source = dir.join(format!("block{index}.{extension}"));
        files::write(&source, code)?;
        let printed = prepare(&source)?.read()?;
        ensure!(printed == *shown, "{page} shows\n{shown}but its program printed\n{printed}");
        eprintln!("{page}: block {index} prints what the page shows");
    }
    Ok(())
}
