//! `gruntle render`.

use std::io;
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::Result;
use gruntle::Value;
use gruntle::api::{RenderRequest, RenderedUnit, Role};

use crate::options::Options;
use crate::output::{BOLD, DIM, Output, Status, visible};
use crate::snippets;

/// Show what each unit's configuration resolves to
#[derive(clap::Args)]
pub struct Args {
    /// The folder whose units to render
    #[arg(default_value = ".")]
    dir: PathBuf,
}

pub fn run(args: &Args, options: &Options, out: &mut Output) -> Result<Status> {
    let mut request = RenderRequest::default();
    request.show_sensitive = options.show_sensitive;
    let mut answer = options.ask(&args.dir, |engine| engine.render(&request))?;
    // A parent or template is expected to fail when evaluated alone.
    let units = answer
        .units
        .iter()
        .filter(|(_, unit)| unit.role == Role::Deployment)
        .map(|(path, unit)| (path, &unit.diagnostics));
    let stacks =
        answer.stacks.values().filter(|stack| stack.role == Role::Deployment).flat_map(|stack| &stack.diagnostics);
    let folded = snippets::fold(units);
    let diagnostics = || answer.diagnostics.iter().chain(stacks.clone()).chain(&folded);
    let status = Status::of(diagnostics());
    if options.json {
        let units = ManuallyDrop::new(std::mem::take(&mut answer.units));
        out.json_with_units(&*answer, &units, options.threads())?;
    } else {
        answer.units.iter().try_for_each(|(path, unit)| show(out, path, unit))?;
        snippets::draw(out, &args.dir, diagnostics())?;
        out.coverage(&answer.coverage)?;
    }
    Ok(status)
}

fn show(out: &mut Output, path: &str, unit: &RenderedUnit) -> io::Result<()> {
    write!(out, "{BOLD}# {}{BOLD:#}", visible(path))?;
    match unit.role {
        Role::Deployment => writeln!(out)?,
        Role::Parent => return writeln!(out, " {DIM}(only included by other units){DIM:#}\n"),
        _ => return writeln!(out, " {DIM}(only a source for stacks){DIM:#}\n"),
    }
    for (name, value) in unit.config.entries() {
        let is_users_own = matches!(name, "inputs" | "locals" | "variables" | "outputs");
        match name {
            _ if is_unset(value) => {}
            _ if is_users_own => writeln!(out, "{name} = {value:#}")?,
            _ => show_settings(out, name, value, 0)?,
        }
    }
    if !unit.mocked.is_empty() {
        writeln!(out, "{DIM}# From mock outputs: {}{DIM:#}", visible(&snippets::name_units(&unit.mocked)))?;
    }
    writeln!(out)
}

/// Terragrunt's own settings, less the many that are not set.
fn show_settings(out: &mut Output, name: &str, value: &Value, indent: usize) -> io::Result<()> {
    let label = format!("{:indent$}{}", "", visible(name));
    if value.entries().next().is_none() || matches!(name, "config" | "mock_outputs" | "default" | "env_vars") {
        return writeln!(out, "{label} = {}", format!("{value:#}").replace('\n', &format!("\n{:indent$}", "")));
    }
    writeln!(out, "{label} = {{")?;
    for (name, member) in value.entries().filter(|(_, member)| !is_unset(member)) {
        show_settings(out, name, member, indent + 2)?;
    }
    writeln!(out, "{:indent$}}}", "")
}

fn is_unset(value: &Value) -> bool {
    value.is_null() || value.as_text() == Some("") || (value.entries().next().is_none() && value.to_string() == "{}")
}
