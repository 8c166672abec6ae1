//! `gruntle diff`.

mod matrix;
mod report;
mod sides;

use std::path::PathBuf;

use anyhow::Result;
use gruntle::api::{Change, DiffRequest};
use sides::Sides;

use super::snapshot::read_key;
use crate::options::Options;
use crate::output::{DIM, Output, Status, visible};
use crate::{errors, snippets};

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
    /// Exit with 3 if anything changed or could not be compared
    #[arg(long)]
    exit_code: bool,
    /// How to write the result
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// A file with the key that the snapshot was made with
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
}

pub fn run(args: &Args, options: &Options, out: &mut Output) -> Result<Status> {
    let mut request = DiffRequest::default();
    (request.all, request.show_sensitive) = (args.all, options.show_sensitive);
    request.key = args.key_file.as_deref().map(read_key).transpose()?;
    let sides = Sides::of(args);
    let (answer, dir) = (sides.compare(options, request)?, sides.dir());
    let mut diagnostics = answer.diagnostics.clone();
    diagnostics.extend(snippets::fold(answer.units.iter().map(|(path, unit)| (path, &unit.diagnostics))));
    match args.format {
        _ if options.json => out.json(&answer)?,
        Format::Text => {
            report::text(out, &answer)?;
            if sides.is_on_disk() {
                snippets::draw(out, dir, &diagnostics)?;
            } else {
                snippets::draw_places(out, dir, &diagnostics)?;
            }
            writeln!(out, "{}", report::summary(&answer))?;
            for line in report::footnotes(&answer, |name| visible(name).into_owned()) {
                writeln!(out, "{DIM}{line}{DIM:#}")?;
            }
        }
        Format::Markdown => out.raw(&report::markdown(&answer, &diagnostics))?,
        Format::Matrix => {
            out.json(&matrix::of(dir, &answer.affected))?;
            errors::tell(dir, &diagnostics)?;
        }
    }
    let has_changes = !answer.affected.is_empty() || answer.units.values().any(|unit| unit.change != Change::Unchanged);
    Ok(match Status::of(&diagnostics) {
        Status::Fine if args.exit_code && has_changes => Status::Changes,
        status => status,
    })
}
