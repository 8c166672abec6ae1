//! `gruntle vars`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use gruntle::api::{UnitVariables, VarsRequest};

use crate::options::Options;
use crate::output::{BOLD, DIM, Output, Status, visible};
use crate::{errors, snippets};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// For people
    Text,
    /// One unit's variables as a .tfvars file, for tflint, checkov or trivy
    Tfvars,
}

/// Show the variables that each unit's module finally receives
#[derive(clap::Args)]
pub struct Args {
    /// The folder whose units to look at
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Only the unit at this path from DIR
    #[arg(long, value_name = "PATH")]
    unit: Option<String>,
    /// How to write them
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

pub fn run(args: &Args, options: &Options, out: &mut Output) -> Result<Status> {
    let mut request = VarsRequest::default();
    request.unit.clone_from(&args.unit);
    (request.show_sensitive, request.tfvars) = (options.show_sensitive, args.format == Format::Tfvars);
    let answer = options.ask(&args.dir, |engine| engine.vars(&request))?;
    let mut diagnostics = answer.diagnostics.clone();
    diagnostics.extend(snippets::fold(answer.units.iter().map(|(path, unit)| (path, &unit.diagnostics))));
    if options.json {
        out.json(&*answer)?;
    } else if request.tfvars {
        if answer.units.len() > 1 {
            bail!(
                "a .tfvars file is for one unit, and there are {}: name its folder, or use --unit",
                answer.units.len()
            );
        }
        answer.units.values().flat_map(|unit| &unit.tfvars).try_for_each(|text| out.raw(text))?;
        errors::tell(&args.dir, &diagnostics)?;
    } else {
        answer.units.iter().try_for_each(|(path, unit)| show(out, path, unit))?;
        snippets::draw(out, &args.dir, &diagnostics)?;
        out.coverage(&answer.coverage)?;
    }
    Ok(Status::of(&diagnostics))
}

fn show(out: &mut Output, path: &str, unit: &UnitVariables) -> std::io::Result<()> {
    let note = if unit.analysed { "" } else { " (as given: the module is not analysed)" };
    writeln!(out, "{BOLD}# {}{BOLD:#}{DIM}{note}{DIM:#}", visible(path))?;
    unit.variables.entries().try_for_each(|(name, value)| writeln!(out, "{} = {value:#}", visible(name)))?;
    if !unit.mocked.is_empty() {
        writeln!(out, "{DIM}# From mock outputs: {}{DIM:#}", visible(&unit.mocked.join(", ")))?;
    }
    writeln!(out)
}
