//! `gruntle init`.

use std::fs::File;
use std::io::Write as _;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use gruntle::api::InitRequest;

use crate::options::Options;
use crate::output::{Output, Status, count, visible};
use crate::{errors, place};

/// Write a first gruntle.hcl that says how the units are run
#[derive(clap::Args)]
pub struct Args {
    /// The folder to describe
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Print the text and write nothing, as --json does
    #[arg(long)]
    print: bool,
}

pub fn run(args: &Args, options: &Options, out: &mut Output) -> Result<Status> {
    let answer = options.ask(&args.dir, |engine| engine.init(&InitRequest::default()))?;
    let status = Status::of(&answer.diagnostics);
    if options.json {
        out.json(&*answer)?;
        return Ok(status);
    }
    if args.print {
        out.raw(&answer.text)?;
    } else if status == Status::Fine {
        let (file, name) = (args.dir.join(&answer.file), place::from_shell(&args.dir, &answer.file));
        ensure!(file.symlink_metadata().is_err(), "{name} exists, so it is left alone; `--print` shows what to add");
        let written = File::create_new(&file).and_then(|mut file| file.write_all(answer.text.as_bytes()));
        written.with_context(|| format!("cannot write {name}"))?;
        let guessed = count(answer.environments.len(), "environment");
        writeln!(out, "Wrote {} with {guessed}. Read it, then run `gruntle check`.", visible(&name))?;
    }
    errors::tell(&args.dir, &answer.diagnostics)?;
    Ok(status)
}
