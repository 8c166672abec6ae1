//! `gruntle explain`.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gruntle::api::{ExplainRequest, ExplainedValue};
use gruntle::{Location, Severity};

use crate::options::Options;
use crate::output::{BOLD, DIM, Output, Status, visible};
use crate::{place, snippets};

/// Show where a value was set, and what it overrode
#[derive(clap::Args)]
pub struct Args {
    /// The unit's folder
    unit: PathBuf,
    /// Such as inputs.tags.Owner, var.replicas or state [default: all inputs]
    path: Option<String>,
    /// The folder in which UNIT and the paths of the answer start [default: the unit's own]
    #[arg(long)]
    dir: Option<PathBuf>,
}

pub fn run(args: &Args, options: &Options, out: &mut Output) -> Result<Status> {
    let (dir, unit) = place::of_unit(&args.unit, args.dir.as_deref());
    let mut request = ExplainRequest::default();
    (request.unit, request.path, request.show_sensitive) = (unit, args.path.clone(), options.show_sensitive);
    let answer = options.ask(dir, |engine| engine.explain(&request))?;
    if options.json {
        out.json(&*answer)?;
    } else {
        answer.values.iter().try_for_each(|value| show(out, dir, value))?;
        snippets::draw(out, dir, answer.diagnostics.iter().filter(|each| each.severity == Severity::Error))?;
    }
    Ok(Status::of(&answer.diagnostics))
}

fn show(out: &mut Output, dir: &Path, told: &ExplainedValue) -> io::Result<()> {
    let place = |location: &Location| format!("{}:{}", place::from_shell(dir, &location.file), location.line);
    let at = |location: &Option<Location>| location.iter().map(|it| format!(" at {}", place(it))).collect::<String>();
    let mock = if told.mocked { " (from mock outputs)" } else { "" };
    writeln!(out, "{BOLD}{}{BOLD:#} = {}{mock}", visible(&told.path), visible(&told.value.to_string()))?;
    let mut line = |label: &str, text: String| writeln!(out, "  {DIM}{label:9}{DIM:#}  {}", visible(&text));
    line("set", told.location.as_ref().map_or("by no file".to_owned(), |location| format!("at {}", place(location))))?;
    for used in &told.uses {
        let expression = used.expression.split_whitespace().collect::<Vec<_>>().join(" ");
        line("using", format!("{expression} = {}{}", used.value, at(&used.location)))?;
    }
    told.through.iter().try_for_each(|location| line("through", place(location)))?;
    told.overrides.iter().try_for_each(|loser| line("overrides", format!("{}{}", loser.value, at(&loser.location))))
}
