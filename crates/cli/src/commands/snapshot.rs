//! `gruntle snapshot`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use gruntle::api::SnapshotRequest;

use super::files;
use crate::errors;
use crate::options::Options;
use crate::output::{Output, Status, count, visible};

/// Record fingerprints of a tree, for a later diff
#[derive(clap::Args)]
pub struct Args {
    /// The folder to record
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// A file with a secret that keeps short values from being guessed
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
}

pub fn run(args: &Args, options: &Options, out: &mut Output) -> Result<Status> {
    let mut request = SnapshotRequest::default();
    request.key = args.key_file.as_deref().map(read_key).transpose()?;
    let answer = options.ask(&args.dir, |engine| engine.snapshot(&request))?;
    // A wrong folder must not cost the last good snapshot.
    let has_units = answer.unit_count > 0;
    if let Some(file) = args.output.as_ref().filter(|_| has_units) {
        write(file, &answer.snapshot).with_context(|| format!("cannot write {}", file.display()))?;
    }
    match &args.output {
        _ if options.json => out.json(&*answer)?,
        None => out.raw(&answer.snapshot)?,
        Some(file) if !has_units => writeln!(out, "Nothing was written to {}.", visible(&file.to_string_lossy()))?,
        Some(file) => {
            let units = count(answer.unit_count as usize, "unit");
            writeln!(out, "Recorded {units} in {}.", visible(&file.to_string_lossy()))?;
        }
    }
    if !options.json {
        errors::tell(&args.dir, &answer.diagnostics)?;
    }
    Ok(Status::of(&answer.diagnostics))
}

pub fn read_key(file: &Path) -> Result<String> {
    let text = std::fs::read_to_string(file).with_context(|| format!("cannot read the key in {}", file.display()))?;
    let key = text.trim_start_matches('\u{feff}').trim();
    ensure!(!key.is_empty(), "the key file {} is empty", file.display());
    Ok(key.to_owned())
}

/// The user named the file, so a link is followed, and a pipe or device is written to as it is.
fn write(file: &Path, text: &str) -> std::io::Result<()> {
    let file = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    if file.exists() && !file.is_file() { std::fs::write(file, text) } else { files::replace(&file, text) }
}
