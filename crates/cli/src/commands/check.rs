//! `gruntle check`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueEnum;
use gruntle::Engine;
use gruntle::api::{CheckRequest, ReportFormat};
use gruntle_fs::GitVfs;

use crate::options::Options;
use crate::output::{Output, Status};

/// Find units that share state, and whatever else would go wrong
#[derive(clap::Args)]
pub struct Args {
    /// The folder to check
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Report only what this git revision lacks; `main...` is where the branch left main
    #[arg(long, value_name = "REVISION")]
    since: Option<String>,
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
    let open = |revision: &String| -> Result<Engine> {
        let setup = options.setup(&args.dir)?;
        Ok(Engine::new(
            GitVfs::open(&args.dir, revision).with_context(|| format!("cannot compare with {revision}"))?,
            setup,
        ))
    };
    let before = args.since.as_ref().map(open).transpose()?;
    let answer = options.ask(&args.dir, |engine| match &before {
        Some(before) => engine.check_against(before, &request),
        None => engine.check(&request),
    })?;
    out.answer(&*answer, answer.report.as_ref())?;
    Ok(Status::of(&answer.diagnostics))
}
