//! `gruntle state`.

use std::io;
use std::path::PathBuf;

use anyhow::Result;
use gruntle::api::{Certainty, StateAnswer, StateRequest};

use crate::options::Options;
use crate::output::{DIM, Output, RED, Status, YELLOW, count, visible};
use crate::snippets;

/// One long path must not push every address off the screen.
const WIDEST_COLUMN: usize = 60;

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
    let answer = options.ask(&args.dir, |engine| engine.state(&request))?;
    let folded = snippets::fold(answer.units.iter().map(|(path, unit)| (path, &unit.diagnostics)));
    let diagnostics = || answer.diagnostics.iter().chain(&folded);
    if options.json {
        out.json(&*answer)?;
    } else {
        show_addresses(out, &answer)?;
        snippets::draw(out, &args.dir, diagnostics())?;
        writeln!(out, "{}", summary(&answer))?;
        out.coverage(&answer.coverage)?;
    }
    Ok(Status::of(diagnostics()))
}

fn show_addresses(out: &mut Output, answer: &StateAnswer) -> io::Result<()> {
    let width = answer.units.keys().map(|path| path.chars().count()).max().unwrap_or(0).min(WIDEST_COLUMN);
    for (path, unit) in &answer.units {
        write!(out, "{:width$}  ", visible(path))?;
        match (&unit.address, &unit.backend) {
            (Some(address), _) => writeln!(out, "{}", visible(address))?,
            (None, Some(backend)) => writeln!(out, "{DIM}no address ({}){DIM:#}", visible(backend))?,
            (None, None) if Status::of(&unit.diagnostics) == Status::Errors => writeln!(out, "{DIM}no address{DIM:#}")?,
            (None, None) => writeln!(out, "{DIM}unknown: no backend in the files that are here{DIM:#}")?,
        }
    }
    if answer.units.is_empty() { Ok(()) } else { writeln!(out) }
}

fn summary(answer: &StateAnswer) -> String {
    let mut parts = vec![count(answer.units.len(), "unit")];
    let open = answer.units.values().filter(|unit| unit.id.is_none()).count();
    parts.extend((open > 0).then(|| format!("{open} with an address that is not fully known")));
    for (certainty, noun, style) in
        [(Certainty::Certain, "collision", RED), (Certainty::Possible, "possible collision", YELLOW)]
    {
        let found = answer.collisions.iter().filter(|collision| collision.certainty == certainty).count();
        parts.extend((found > 0).then(|| format!("{style}{}{style:#}", count(found, noun))));
    }
    parts.extend(answer.collisions.is_empty().then(|| "no collision".to_owned()));
    parts.join(", ") + "."
}
