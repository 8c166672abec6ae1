//! `gruntle atlantis`.

use std::path::PathBuf;

use anyhow::Result;
use gruntle::api::AtlantisRequest;

use crate::options::Options;
use crate::output::{Output, Status};
use crate::snippets;

/// Print an atlantis.yaml that plans each unit when something it reads changes
#[derive(clap::Args)]
pub struct Args {
    /// The folder whose units become projects
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The workflow for Terragrunt units
    #[arg(long, value_name = "NAME")]
    workflow: Option<String>,
}

pub fn run(args: &Args, options: &Options, out: &mut Output) -> Result<Status> {
    let mut request = AtlantisRequest::default();
    request.workflow.clone_from(&args.workflow);
    let answer = options.ask(&args.dir, |engine| engine.atlantis(&request))?;
    let mut diagnostics = snippets::fold(answer.projects.iter().map(|project| (&project.dir, &project.diagnostics)));
    diagnostics.extend_from_slice(&answer.diagnostics);
    if options.json {
        out.json(&*answer)?;
    } else {
        out.raw(&answer.yaml)?;
        if answer.coverage.has_caveat() {
            writeln!(crate::output::stderr(), "{}", answer.coverage.summary)?;
        }
        crate::errors::tell(&args.dir, &diagnostics)?;
    }
    Ok(Status::of(&diagnostics))
}
