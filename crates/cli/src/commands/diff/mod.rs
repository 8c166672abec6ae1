//! `gruntle diff`.

mod sides;

use std::path::PathBuf;

use anyhow::Result;
use gruntle::api::report::diff_outcome;
use gruntle::api::{DiffRequest, ReportFormat, ReportStatus};
use sides::Sides;

use super::snapshot::read_key;
use crate::errors;
use crate::options::Options;
use crate::output::{Output, Status};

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
    /// Leave out of the affected units each dependent whose inputs stay the same
    #[arg(long)]
    narrow: bool,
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
    (request.all, request.narrow, request.show_sensitive) = (args.all, args.narrow, options.show_sensitive);
    request.key = args.key_file.as_deref().map(read_key).transpose()?;
    let sides = Sides::of(args);
    let format = match args.format {
        Format::Text => ReportFormat::Text,
        Format::Markdown => ReportFormat::Markdown,
        Format::Matrix => ReportFormat::Matrix,
    };
    request.report = options.report(format, sides.dir(), out);
    let answer = sides.compare(options, request)?;
    out.answer(&answer, answer.report.as_ref())?;
    let (diagnostics, status) = diff_outcome(&answer);
    if args.format == Format::Matrix {
        errors::tell(sides.dir(), &diagnostics)?;
    }
    Ok(match status {
        ReportStatus::Errors => Status::Errors,
        ReportStatus::Changes if args.exit_code => Status::Changes,
        _ => Status::Fine,
    })
}
