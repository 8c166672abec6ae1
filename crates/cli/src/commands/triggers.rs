//! `gruntle triggers`.

use std::path::PathBuf;

use anyhow::Result;
use gruntle::api::{ReportFormat, TriggersRequest};

use crate::options::Options;
use crate::output::{Output, Status};

/// List replacement triggers, what feeds them and what they replace
#[derive(clap::Args)]
pub struct Args {
    /// The folder whose units to look at
    #[arg(default_value = ".")]
    dir: PathBuf,
}

pub fn run(args: &Args, options: &Options, out: &mut Output) -> Result<Status> {
    let mut request = TriggersRequest::default();
    request.show_sensitive = options.show_sensitive;
    request.report = options.report(ReportFormat::Text, &args.dir, out);
    let answer = options.ask(&args.dir, |engine| engine.triggers(&request))?;
    out.answer(&*answer, answer.report.as_ref())?;
    Ok(Status::of(answer.diagnostics.iter().chain(answer.units.values().flat_map(|unit| &unit.diagnostics))))
}
