//! `gruntle check`.

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use gruntle::api::{CheckRequest, ReportFormat};

use crate::options::Options;
use crate::output::{Output, Status};

/// Find units that share state, and whatever else would go wrong
#[derive(clap::Args)]
pub struct Args {
    /// The folder to check
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Who reads the findings. All but `text` withhold what came from the environment
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// People, at a terminal
    Text,
    /// GitHub Actions, which annotates the lines
    Github,
    /// Code scanning tools
    Sarif,
    /// People, in a comment or a job summary
    Markdown,
}

pub fn run(args: &Args, options: &Options, out: &mut Output) -> Result<Status> {
    let format = match args.format {
        Format::Text => ReportFormat::Text,
        Format::Github => ReportFormat::Github,
        Format::Sarif => ReportFormat::Sarif,
        Format::Markdown => ReportFormat::Markdown,
    };
    let mut request = CheckRequest::default();
    request.report = options.report(format, &args.dir, out);
    let answer = options.ask(&args.dir, |engine| engine.check(&request))?;
    out.answer(&*answer, answer.report.as_ref())?;
    Ok(Status::of(&answer.diagnostics))
}
