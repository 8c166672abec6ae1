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

/// Runs the block of `page` that is marked as `file` on a change in a new repository. It must print what the command
/// does for `check` and `diff` as Markdown. `prepare` is as for [`run_snippets`].
pub fn run_bot(page: &str, file: &str, prepare: impl Fn(&Path) -> Result<Command>) -> Result<()> {
    let text = files::read(&crate::repository().join(page))?;
    let block = text.split_once(&format!(" {file}\n")).and_then(|(_, rest)| rest.split_once("```"));
    let (code, _) = block.with_context(|| format!("{page} has no {file}"))?;
    ensure!(code.lines().count() < 30, "{file} in {page} has 30 lines or more");
    let dir = scratch(&file.replace('.', "-"))?;
    let (source, checkout) = (dir.join(file), dir.join("checkout"));
    files::write(&source, code)?;

    files::copy_tree(&crate::repository().join("examples/live"), &checkout.join("live"))?;
    let unit = |tag: &str| {
        let module = "terraform {\n  backend \"local\" {}\n}\nvariable \"tag\" {}\n";
        let job = "resource \"terraform_data\" \"job\" { triggers_replace = var.tag }\n";
        files::write(&checkout.join("live/job/main.tf"), [module, job].concat())?;
        files::write(&checkout.join("live/job/terraform.tfvars"), format!("tag = \"{tag}\"\nspare = 1\n"))
    };
    unit("old")?;
    for step in [&["init", "--quiet"][..], &["add", "."], &["commit", "--quiet", "--message=old"]] {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
        process::command("git").args(identity).args(step).current_dir(&checkout).read()?;
    }
    unit("`new` @all é")?;

    let (gruntle, mut expected) = (cargo::build_cli(cargo::Profile::Dev)?, String::new());
    for command in [&["check"][..], &["diff", "--since", "HEAD"]] {
        let mut gruntle = process::command(&gruntle);
        expected += &gruntle.args(command).args(["live", "--format", "markdown"]).current_dir(&checkout).read()?;
    }
    ensure!(expected.contains(r#"var.tag: "old" →"#), "the command shows no old value:\n{expected}");
    let printed = prepare(&source)?.args(["live", "HEAD"]).current_dir(&checkout).read()?;
    ensure!(printed == expected, "the command prints\n{expected}but {file} in {page} printed\n{printed}");
    eprintln!("{page}: {file} prints what the command does");
    Ok(())
}
