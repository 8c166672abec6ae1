//! `gruntle eval`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gruntle::api::EvalRequest;

use crate::options::Options;
use crate::output::{Output, Status};
use crate::{place, snippets};

/// Evaluate an expression as a unit would
#[derive(clap::Args)]
pub struct Args {
    /// HCL, such as 'local.region' or 'cidrsubnet(inputs.cidr, 8, 1)'
    #[arg(allow_hyphen_values = true)]
    expression: String,
    /// The unit's folder [default: this folder, if it is a unit]
    #[arg(long)]
    unit: Option<PathBuf>,
    /// See the names of a Terragrunt unit's module, not those of its terragrunt.hcl
    #[arg(long)]
    in_module: bool,
    /// The folder in which --unit and the paths of the answer start [default: the unit's own]
    #[arg(long)]
    dir: Option<PathBuf>,
}

pub fn run(args: &Args, options: &Options, out: &mut Output) -> Result<Status> {
    let (dir, unit) = place::of_unit(args.unit.as_deref().unwrap_or(Path::new(".")), args.dir.as_deref());
    let mut request = EvalRequest::default();
    request.expression.clone_from(&args.expression);
    request.unit = args.unit.is_some().then_some(unit);
    (request.in_module, request.show_sensitive) = (args.in_module, options.show_sensitive);
    let answer = options.ask(dir, |engine| engine.eval(&request))?;
    let status = Status::of(&answer.diagnostics);
    if options.json {
        out.json(&*answer)?;
    } else {
        if status == Status::Fine || !answer.value.is_null() {
            writeln!(out, "{:#}", answer.value)?;
        }
        snippets::draw(out, dir, &answer.diagnostics)?;
    }
    Ok(status)
}
