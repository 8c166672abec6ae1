//! `gruntle list`.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueEnum;
use gruntle::Severity;
use gruntle::api::{ListAnswer, ListRequest, ListedComponent, ListedUnit};

use crate::options::Options;
use crate::output::{BOLD, DIM, Output, Status, YELLOW, count, visible};
use crate::{errors, place, snippets};

/// List the units by component, with their versions, backends and dependencies
#[derive(clap::Args)]
pub struct Args {
    /// The folder whose units to list
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Only the units that read this file or something in this folder
    #[arg(long, value_name = "FILE")]
    reading: Vec<PathBuf>,
    /// How much to show
    #[arg(long, value_enum, default_value = "full")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// Each component with its units
    Full,
    /// One line for each component
    Summary,
    /// The units' paths alone
    Paths,
}

pub fn run(args: &Args, options: &Options, out: &mut Output) -> Result<Status> {
    let mut request = ListRequest::default();
    request.show_sensitive = options.show_sensitive;
    request.reading = args.reading.iter().map(|file| absolute(&args.dir, file)).collect::<io::Result<_>>()?;
    let answer = options.ask(&args.dir, |engine| engine.list(&request))?;
    let mut diagnostics = snippets::fold(answer.units.iter().map(|(path, unit)| (path, &unit.diagnostics)));
    diagnostics.extend_from_slice(&answer.diagnostics);
    if options.json {
        out.json(&*answer)?;
    } else if args.format == Format::Paths {
        answer.units.keys().try_for_each(|path| writeln!(out, "{}", visible(path)))?;
        errors::tell(&args.dir, &diagnostics)?;
    } else {
        for (name, component) in &answer.components {
            writeln!(out, "{BOLD}{}{BOLD:#}: {}", visible(name), headline(component))?;
            if args.format == Format::Full {
                table(out, &answer, component)?;
            }
        }
        child_modules(out, &answer)?;
        snippets::draw(out, &args.dir, diagnostics.iter().filter(|each| each.severity == Severity::Error))?;
        writeln!(out, "{} of {}.", count(answer.units.len(), "unit"), count(answer.components.len(), "component"))?;
        out.coverage(&answer.coverage)?;
    }
    Ok(Status::of(&diagnostics))
}

/// A file is looked for from the shell's folder and from `dir`, and meant from the one where more of it exists.
fn absolute(dir: &Path, file: &Path) -> io::Result<String> {
    let inside = dir.join(file);
    let ways = [place::split_at_folder(file), place::split_at_folder(&inside)];
    let missing = |(folder, rest): &&(&Path, String)| (!folder.join(rest).exists(), rest.len());
    let (folder, rest) = ways.iter().min_by_key(missing).unwrap_or(&ways[0]);
    Ok(format!("{}/{rest}", gruntle_fs::vfs_path(folder)?))
}

/// A line for each remote module that `module` blocks call.
fn child_modules(out: &mut Output, answer: &ListAnswer) -> io::Result<()> {
    let mut called: BTreeMap<&str, BTreeMap<String, u32>> = BTreeMap::new();
    for module in answer.units.values().flat_map(|unit| unit.modules.values()) {
        if let Some(component) = &module.component {
            *called.entry(component).or_default().entry(module.version.clone().unwrap_or_default()).or_default() += 1;
        }
    }
    called.iter().try_for_each(|(name, versions)| {
        let calls = count(versions.values().sum::<u32>() as usize, "call");
        writeln!(out, "module {BOLD}{}{BOLD:#}: {calls}{}", visible(name), spread("version", versions))
    })
}

fn spread(what: &str, versions: &BTreeMap<String, u32>) -> String {
    match versions.first_key_value() {
        Some((only, _)) if versions.len() == 1 && only.is_empty() => String::new(),
        Some((only, _)) if versions.len() == 1 => format!("; {what} {}", visible(only)),
        _ => {
            let each = versions.iter().map(|(version, units)| {
                format!("{} ({units})", if version.is_empty() { "unpinned".into() } else { visible(version) })
            });
            format!("; {YELLOW}{what}s differ{YELLOW:#}: {}", each.collect::<Vec<_>>().join(", "))
        }
    }
}

fn headline(component: &ListedComponent) -> String {
    let (versions, tools) = (spread("version", &component.versions), spread("tool version", &component.tool_versions));
    format!("{}{versions}{tools}", count(component.units.len(), "instance"))
}

/// A row for each unit, without the columns that the headline already gives.
fn table(out: &mut Output, answer: &ListAnswer, component: &ListedComponent) -> io::Result<()> {
    let row = |path: &String, unit: &ListedUnit| {
        let tool = unit.tool_version.clone().unwrap_or_else(|| unit.tool_constraints.join(", "));
        let needs = Some(snippets::name_units(&unit.dependencies)).filter(|names| !names.is_empty());
        [
            Some(path.clone()),
            unit.version.clone().filter(|_| component.versions.len() > 1),
            Some(format!("tool {tool}")).filter(|_| !tool.is_empty() && component.tool_versions.len() > 1),
            unit.backend.clone(),
            needs.map(|names| format!("needs {names}")),
        ]
        .map(|cell| visible(&cell.unwrap_or_default()).into_owned())
    };
    let rows: Vec<_> = component.units.iter().filter_map(|path| Some(row(path, answer.units.get(path)?))).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(200);
    let widths = [0, 1, 2, 3].map(width);
    for [cells @ .., needs] in &rows {
        let shown = cells.iter().zip(widths).filter(|(_, width)| *width > 0);
        let line: String = shown.map(|(cell, width)| format!("  {cell:width$}")).collect();
        if needs.is_empty() {
            writeln!(out, "{}", line.trim_end())
        } else {
            writeln!(out, "{line}  {DIM}{needs}{DIM:#}")
        }?;
    }
    writeln!(out)
}
