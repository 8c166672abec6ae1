//! `gruntle check`.

mod comment;
mod github;
mod sarif;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueEnum;
use gruntle::api::{CheckAnswer, CheckRequest};
use gruntle::{Diagnostic, Severity};

use crate::options::Options;
use crate::output::{BOLD, DIM, GREEN, Output, Status, count};
use crate::snippets;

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
    let mut request = CheckRequest::default();
    request.mask_environment = args.format != Format::Text;
    let answer = options.ask(&args.dir, |engine| engine.check(&request))?;
    let located = gruntle_fs::locate(&args.dir)?;
    // Other programs want paths from the top of the repository.
    let below_top = located.repo_root.and_then(|top| Some(Path::new(&located.dir).strip_prefix(top).ok()?.to_owned()));
    let base = below_top.as_deref().unwrap_or(&args.dir);
    match args.format {
        _ if options.json => out.json(&*answer)?,
        Format::Github => github::print(out, base, &answer)?,
        Format::Sarif => out.json(&sarif::log(&args.dir, base, &answer))?,
        Format::Markdown => out.raw(&comment::markdown(base, &answer))?,
        Format::Text => {
            snippets::draw(out, &args.dir, &answer.diagnostics)?;
            let style = if answer.diagnostics.is_empty() { GREEN } else { BOLD };
            writeln!(out, "{}: {style}{}{style:#}.", checked(&answer), tally(&answer))?;
            if answer.is_unit && below_top.is_none_or(|below| !below.as_os_str().is_empty()) {
                writeln!(
                    out,
                    "{DIM}This folder is a unit, and collisions were only sought in it and below it.{DIM:#}"
                )?;
            }
        }
    }
    Ok(Status::of(&answer.diagnostics))
}

fn checked(answer: &CheckAnswer) -> String {
    format!("Checked {}", count(answer.unit_count as usize, "unit"))
}

fn tally(answer: &CheckAnswer) -> String {
    let errors = answer.diagnostics.iter().filter(|each| each.severity == Severity::Error).count();
    match (errors, answer.diagnostics.len() - errors) {
        (0, 0) => "nothing wrong".to_owned(),
        (errors, warnings) => format!("{}, {}", count(errors, "error"), count(warnings, "warning")),
    }
}

fn level(diagnostic: &Diagnostic) -> &'static str {
    if diagnostic.severity == Severity::Error { "error" } else { "warning" }
}

/// The whole finding as lines of plain text.
fn lines(diagnostic: &Diagnostic) -> Vec<String> {
    let Diagnostic { message, units, notes, help, suggestion, .. } = diagnostic;
    let units =
        (!units.is_empty()).then(|| format!("in {}: {}", count(units.len(), "unit"), snippets::name_units(units)));
    let suggestion = suggestion.iter().flat_map(|hcl| hcl.lines());
    let lines = [message].into_iter().chain(&units).chain(notes).chain(help).map(String::as_str).chain(suggestion);
    lines.map(|line| crate::output::visible(line).into_owned()).collect()
}
