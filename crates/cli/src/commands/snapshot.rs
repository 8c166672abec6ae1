//! `gruntle snapshot`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use gruntle::api::SnapshotRequest;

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
    if let Some(file) = &args.output {
        write_whole(file, &answer.snapshot).with_context(|| format!("cannot write {}", file.display()))?;
    }
    match &args.output {
        _ if options.json => out.json(&*answer)?,
        None => out.raw(&answer.snapshot)?,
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

/// Writes beside the file and renames, so that a reader finds the old snapshot or the new one and never a part.
fn write_whole(file: &Path, text: &str) -> std::io::Result<()> {
    let file = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    if file.exists() && !file.is_file() {
        return std::fs::write(file, text);
    }
    let mut draft = file.clone().into_os_string();
    draft.push(format!(".{}.tmp", std::process::id()));
    let mut opened = std::fs::File::create_new(&draft)?;
    let written = opened.write_all(text.as_bytes()).and_then(|()| opened.sync_all());
    drop(opened);
    written.and_then(|()| std::fs::rename(&draft, &file)).inspect_err(|_| drop(std::fs::remove_file(&draft)))
}
