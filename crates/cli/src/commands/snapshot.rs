//! `gruntle snapshot`.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use gruntle::api::SnapshotRequest;
use serde::Deserialize;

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
    /// Write to this file instead of standard output. It must be new, empty or a snapshot
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// A file with a secret that keeps short values from being guessed
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
}

pub fn run(args: &Args, options: &Options, out: &mut Output) -> Result<Status> {
    let mut request = SnapshotRequest::default();
    request.key = args.key_file.as_deref().map(read_key).transpose()?;
    let target = args.output.as_deref().map(Target::open).transpose()?;
    let answer = options.ask(&args.dir, |engine| engine.snapshot(&request))?;
    let status = Status::of(&answer.diagnostics);
    // Neither a wrong folder nor a broken unit may cost the last good snapshot.
    let is_withheld = |target: &Target| answer.unit_count == 0 || status == Status::Errors && target.holds_snapshot;
    if let Some(target) = target.as_ref().filter(|target| !is_withheld(target)) {
        target.write(&answer.snapshot).with_context(|| format!("cannot write {}", target.file.display()))?;
    }
    match &target {
        _ if options.json => out.json(&*answer)?,
        None => out.raw(&answer.snapshot)?,
        Some(target) => {
            let file = target.file.to_string_lossy();
            let (file, units) = (visible(&file), count(answer.unit_count as usize, "unit"));
            match (is_withheld(target), target.holds_snapshot) {
                (false, _) => writeln!(out, "Recorded {units} in {file}.\n{}", answer.coverage.summary)?,
                (true, false) => writeln!(out, "Nothing was written to {file}.")?,
                (true, true) => writeln!(out, "Nothing was written to {file}, which keeps the earlier snapshot.")?,
            }
        }
    }
    if !options.json {
        errors::tell_with_warnings(&args.dir, &answer.diagnostics)?;
    }
    Ok(status)
}

pub fn read_key(file: &Path) -> Result<String> {
    let text = fs::read_to_string(file).with_context(|| format!("cannot read the key in {}", file.display()))?;
    let key = text.trim_start_matches('\u{feff}').trim();
    ensure!(!key.is_empty(), "the key file {} is empty", file.display());
    Ok(key.to_owned())
}

/// The file that `--output` names.
struct Target<'a> {
    file: &'a Path,
    holds_snapshot: bool,
}

impl<'a> Target<'a> {
    /// Refuses a file that holds anything but a snapshot. An empty one, as `mktemp` makes, has nothing to lose.
    fn open(file: &'a Path) -> Result<Self> {
        let has_content = file.metadata().is_ok_and(|found| found.is_file() && found.len() > 0);
        ensure!(
            !has_content || is_snapshot(file).with_context(|| format!("cannot read {}", file.display()))?,
            "{} is not a snapshot, so it is left alone; name another file, or remove it first",
            file.display()
        );
        Ok(Self { file, holds_snapshot: has_content })
    }

    /// The user named the file, so a link is followed, and a pipe or device is written to as it is.
    fn write(&self, text: &str) -> io::Result<()> {
        let file = self.file.canonicalize().unwrap_or_else(|_| self.file.to_owned());
        let is_special = file.symlink_metadata().is_ok_and(|found| !found.is_file());
        if is_special { fs::write(file, text) } else { files::replace(&file, text) }
    }
}

/// Whether the file is a snapshot of any version.
fn is_snapshot(file: &Path) -> io::Result<bool> {
    #[derive(Deserialize)]
    struct Header {
        format: String,
    }
    const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
    let mut reader = BufReader::new(File::open(file)?);
    if reader.fill_buf()?.starts_with(BYTE_ORDER_MARK) {
        reader.consume(BYTE_ORDER_MARK.len());
    }
    Ok(serde_json::from_reader(reader).is_ok_and(|header: Header| header.format == "gruntle-snapshot"))
}
