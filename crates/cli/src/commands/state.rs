//! `gruntle state`.

use std::path::PathBuf;

use anyhow::Result;
use gruntle::api::{ReportFormat, StateRequest};

use crate::options::Options;
use crate::output::{Output, Status};

/// Show where each unit keeps its state, and which units share it
#[derive(clap::Args)]
pub struct Args {
    /// The folder whose units to show
    #[arg(default_value = ".")]
    dir: PathBuf,
}

pub fn run(args: &Args, options: &Options, out: &mut Output) -> Result<Status> {
    let mut request = StateRequest::default();
    request.show_sensitive = options.show_sensitive;
    request.report = options.report(ReportFormat::Text, &args.dir, out);
    let answer = options.ask(&args.dir, |engine| engine.state(&request))?;
    out.answer(&*answer, answer.report.as_ref())?;
    Ok(Status::of(answer.diagnostics.iter().chain(answer.units.values().flat_map(|unit| &unit.diagnostics))))
}
