//! `gruntle triggers`.

use std::io;
use std::path::PathBuf;

use anyhow::Result;
use gruntle::api::{Trigger, TriggerKind, TriggersAnswer, TriggersRequest};

use crate::options::Options;
use crate::output::{BOLD, DIM, GREEN, Output, RED, Status, YELLOW, count, visible};
use crate::snippets;

/// Enough of a fingerprint to tell two apart by eye.
const DIGITS_SHOWN: usize = 12;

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
    let answer = options.ask(&args.dir, |engine| engine.triggers(&request))?;
    let folded = snippets::fold(answer.units.iter().map(|(path, unit)| (path, &unit.diagnostics)));
    let diagnostics = || answer.diagnostics.iter().chain(&folded);
    if options.json {
        out.json(&*answer)?;
    } else {
        for (path, unit) in answer.units.iter().filter(|(_, unit)| !unit.triggers.is_empty()) {
            writeln!(out, "{BOLD}{}{BOLD:#}", visible(path))?;
            unit.triggers.iter().try_for_each(|(address, trigger)| show(out, address, trigger))?;
            writeln!(out)?;
        }
        snippets::draw(out, &args.dir, diagnostics())?;
        summarize(out, &answer)?;
    }
    Ok(Status::of(diagnostics()))
}

fn show(out: &mut Output, address: &str, trigger: &Trigger) -> io::Result<()> {
    let (style, kind) = match trigger.kind {
        TriggerKind::Stable => (GREEN, "stable"),
        TriggerKind::Volatile => (RED, "volatile"),
        _ => (YELLOW, "unknown"),
    };
    let fingerprint = trigger.fingerprint.as_deref().unwrap_or("(sensitive)");
    writeln!(out, "  {}  {style}{kind}{style:#}  {DIM}{fingerprint:.DIGITS_SHOWN$}{DIM:#}", visible(address))?;
    let Trigger { files, variables, unknowns, replaces, .. } = trigger;
    for (label, names) in [("files", files), ("variables", variables), ("unknown", unknowns), ("replaces", replaces)] {
        if !names.is_empty() {
            writeln!(out, "    {DIM}{label:<9}{DIM:#}  {}", visible(&snippets::name_units(names)))?;
        }
    }
    Ok(())
}

fn summarize(out: &mut Output, answer: &TriggersAnswer) -> io::Result<()> {
    let triggers = answer.units.values().map(|unit| unit.triggers.len()).sum();
    writeln!(out, "{} in {}.", count(triggers, "trigger"), count(answer.units.len(), "unit"))?;
    out.coverage(&answer.coverage)
}
