//! `gruntle diff`.

mod report;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gruntle::Engine;
use gruntle::api::{Change, DiffAnswer, DiffRequest};
use gruntle_fs::{DiskVfs, GitVfs};

use super::snapshot::read_key;
use crate::options::Options;
use crate::output::{Output, Status};
use crate::progress::Progress;
use crate::{errors, place, snippets};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// For people
    Text,
    /// For a comment on a pull request
    Markdown,
    /// The affected units as a GitHub Actions matrix
    Matrix,
}

/// Show what a change touches and replaces, and why
#[derive(clap::Args)]
#[command(
    override_usage = "gruntle diff [OPTIONS] <BEFORE> [AFTER]\n       gruntle diff [OPTIONS] --since <REVISION> [DIR]"
)]
pub struct Args {
    /// The old version: a folder, a snapshot file or a git revision
    #[arg(required_unless_present = "since")]
    before: Option<PathBuf>,
    /// The new version: a folder or a git revision [default: the files in --dir]
    #[arg(conflicts_with = "since")]
    after: Option<PathBuf>,
    /// Compare the work tree with this git revision; `main...` is where the branch left main
    #[arg(long, value_name = "REVISION")]
    since: Option<String>,
    /// The folder to look at in a git revision [default: the other side's folder, or the current one]
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    /// List unchanged units and resources too
    #[arg(long)]
    all: bool,
    /// Exit with 3 if anything changed
    #[arg(long)]
    exit_code: bool,
    /// How to write the result
    #[arg(long, value_enum, default_value = "text", conflicts_with = "json")]
    format: Format,
    /// A file with the key that the snapshot was made with
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
}

pub fn run(args: &Args, options: &Options, out: &mut Output) -> Result<Status> {
    let (answer, dir) = compare(args, options)?;
    let mut diagnostics = answer.diagnostics.clone();
    diagnostics.extend(snippets::fold(answer.units.iter().map(|(path, unit)| (path, &unit.diagnostics))));
    match args.format {
        _ if options.json => out.json(&answer)?,
        Format::Text => {
            report::text(out, &answer)?;
            snippets::draw(out, dir, &diagnostics)?;
            writeln!(out, "{}", report::summary(&answer))?;
        }
        Format::Markdown => out.raw(&report::markdown(&answer, &diagnostics))?,
        Format::Matrix => {
            let entry = |unit: &String| serde_json::json!({ "unit": unit, "dir": place::from_outside(dir, unit) });
            out.json(&serde_json::json!({ "include": answer.affected.iter().map(entry).collect::<Vec<_>>() }))?;
            errors::tell(dir, &diagnostics)?;
        }
    }
    let has_changes = answer.units.values().any(|unit| unit.change != Change::Unchanged);
    Ok(match Status::of(&diagnostics) {
        Status::Fine if args.exit_code && has_changes => Status::Changes,
        status => status,
    })
}

/// The answer, and the folder that its paths start in.
fn compare<'a>(args: &'a Args, options: &Options) -> Result<(DiffAnswer, &'a Path)> {
    let mut request = DiffRequest::default();
    (request.all, request.show_sensitive) = (args.all, options.show_sensitive);
    request.key = args.key_file.as_deref().map(read_key).transpose()?;
    // With `--since`, the one operand is the new version.
    let (before, after) = match &args.since {
        Some(_) => (None, args.before.as_deref()),
        None => (args.before.as_deref(), args.after.as_deref()),
    };
    let is_folder = |side: &&Path| side.is_dir();
    let own_folder = if args.since.is_some() { after } else { after.filter(is_folder) };
    let dir = own_folder.or(args.dir.as_deref()).or(after.and(before).filter(is_folder)).unwrap_or(Path::new("."));

    let (disk, _line) = Progress::watch(DiskVfs);
    let mut engine = match after.filter(|_| own_folder.is_none()) {
        Some(name) => revision(options, dir, &name.to_string_lossy())?,
        None => Engine::new(disk, options.setup(dir)?),
    };
    let old = match before {
        Some(folder) if folder.is_dir() => Engine::new(DiskVfs, options.setup(folder)?),
        Some(file) if file.exists() => {
            let text =
                std::fs::read_to_string(file).with_context(|| format!("cannot read the snapshot {}", file.display()));
            request.before_snapshot = Some(text?);
            return Ok((engine.diff(&request), dir));
        }
        Some(name) => revision(options, dir, &name.to_string_lossy())?,
        None => revision(options, dir, args.since.as_deref().unwrap_or_default())?,
    };
    Ok((engine.diff_against(&old, &request), dir))
}

fn revision(options: &Options, dir: &Path, name: &str) -> Result<Engine> {
    let setup = options.setup(dir)?;
    let vfs = GitVfs::open(dir, name).with_context(|| format!("{name} is not a folder, a file or a git revision"))?;
    Ok(Engine::new(vfs, setup))
}
