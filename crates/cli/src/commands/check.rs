//! `gruntle check`.

use std::path::PathBuf;

use anyhow::Result;
use gruntle::Severity;
use gruntle::api::{CheckAnswer, CheckRequest};

use crate::options::Options;
use crate::output::{BOLD, GREEN, Output, Status, count};
use crate::snippets;

/// Find units that share state, and whatever else would go wrong
#[derive(clap::Args)]
pub struct Args {
    /// The folder to check
    #[arg(default_value = ".")]
    dir: PathBuf,
}

pub fn run(args: &Args, options: &Options, out: &mut Output) -> Result<Status> {
    let answer = options.ask(&args.dir, |engine| engine.check(&CheckRequest::default()))?;
    if options.json {
        out.json(&*answer)?;
    } else {
        snippets::draw(out, &args.dir, &answer.diagnostics)?;
        writeln!(out, "{}", summary(&answer))?;
    }
    Ok(Status::of(&answer.diagnostics))
}

fn summary(answer: &CheckAnswer) -> String {
    let checked = format!("Checked {}", count(answer.unit_count as usize, "unit"));
    let errors = answer.diagnostics.iter().filter(|each| each.severity == Severity::Error).count();
    match (errors, answer.diagnostics.len() - errors) {
        (0, 0) => format!("{checked}: {GREEN}nothing wrong{GREEN:#}."),
        (errors, warnings) => {
            format!("{checked}: {BOLD}{}, {}{BOLD:#}.", count(errors, "error"), count(warnings, "warning"))
        }
    }
}
