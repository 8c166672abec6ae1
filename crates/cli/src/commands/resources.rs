//! `gruntle resources`.

use std::path::PathBuf;

use anyhow::Result;
use gruntle::api::{ResourcesRequest, UnitResources};

use crate::options::Options;
use crate::output::{BOLD, DIM, Output, Status, visible};
use crate::snippets;

/// List the resource instances of each unit, with their arguments
#[derive(clap::Args)]
pub struct Args {
    /// The folder whose units to look at
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Only the unit at this path from DIR
    #[arg(long, value_name = "PATH")]
    unit: Option<String>,
    /// Only resources of this type; `*` matches any run of characters
    #[arg(long = "type", value_name = "TYPE")]
    resource_type: Option<String>,
    /// Only resources at this address; `*` matches any run of characters
    #[arg(long)]
    address: Option<String>,
}

pub fn run(args: &Args, options: &Options, out: &mut Output) -> Result<Status> {
    let mut request = ResourcesRequest::default();
    (request.unit, request.address) = (args.unit.clone(), args.address.clone());
    (request.resource_type, request.show_sensitive) = (args.resource_type.clone(), options.show_sensitive);
    let answer = options.ask(&args.dir, |engine| engine.resources(&request))?;
    let mut diagnostics = answer.diagnostics.clone();
    diagnostics.extend(snippets::fold(answer.units.iter().map(|(path, unit)| (path, &unit.diagnostics))));
    if options.json {
        out.json(&*answer)?;
    } else {
        answer.units.iter().try_for_each(|(path, unit)| show(out, path, unit))?;
        snippets::draw(out, &args.dir, &diagnostics)?;
        out.coverage(&answer.coverage)?;
    }
    Ok(Status::of(&diagnostics))
}

fn show(out: &mut Output, path: &str, unit: &UnitResources) -> std::io::Result<()> {
    for (address, resource) in &unit.resources {
        let at: String = resource.location.iter().map(|at| format!(" ({}:{})", at.file, at.line)).collect();
        writeln!(out, "{BOLD}# {}: {}{BOLD:#}{DIM}{}{DIM:#}", visible(path), visible(address), visible(&at))?;
        resource.arguments.entries().try_for_each(|(name, value)| writeln!(out, "{} = {value:#}", visible(name)))?;
        writeln!(out)?;
    }
    Ok(())
}
