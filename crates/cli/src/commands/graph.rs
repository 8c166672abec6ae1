//! `gruntle graph`.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use gruntle::Severity;
use gruntle::api::report::is_control;
use gruntle::api::{GraphAnswer, GraphFormat, GraphRequest};

use crate::options::Options;
use crate::output::{BOLD, DIM, Output, Status, count, visible};
use crate::{errors, snippets};

/// Show what depends on what, and the order in which units can run
#[derive(clap::Args)]
pub struct Args {
    /// The folder whose units to show
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// How to show it
    #[arg(long, value_enum, default_value = "tree")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// Each unit with those that need it below it
    Tree,
    /// Groups of units that can run in parallel, first group first
    Order,
    /// For Graphviz
    Dot,
    /// For Mermaid
    Mermaid,
}

pub fn run(args: &Args, options: &Options, out: &mut Output) -> Result<Status> {
    let mut request = GraphRequest::default();
    request.format = match args.format {
        Format::Dot => Some(GraphFormat::Dot),
        Format::Mermaid => Some(GraphFormat::Mermaid),
        Format::Tree | Format::Order => None,
    };
    let answer = options.ask(&args.dir, |engine| engine.graph(&request))?;
    let mut diagnostics = snippets::fold(answer.units.iter().map(|(path, unit)| (path, &unit.diagnostics)));
    diagnostics.extend_from_slice(&answer.diagnostics);
    if options.json {
        out.json(&*answer)?;
    } else if let Some(drawing) = &answer.drawing {
        // Graphviz does not know the escapes of the output's filter, so its own are used first.
        out.raw(&if args.format == Format::Dot { with_entities(drawing) } else { drawing.clone() })?;
        errors::tell(&args.dir, &diagnostics)?;
    } else {
        if args.format == Format::Order { order(out, &answer) } else { tree(out, &answer) }?;
        snippets::draw(out, &args.dir, diagnostics.iter().filter(|each| each.severity == Severity::Error))?;
        out.coverage(&answer.coverage)?;
    }
    Ok(Status::of(&diagnostics))
}

/// In Dot, `##` and control characters occur only inside names.
fn with_entities(dot: &str) -> String {
    let spell = |each: char| match each != '\n' && is_control(each) {
        true => format!("&#{};", u32::from(each)),
        false => each.to_string(),
    };
    dot.replace("##", "&#35;&#35;").chars().map(spell).collect()
}

fn order(out: &mut Output, answer: &GraphAnswer) -> io::Result<()> {
    let ordered: BTreeSet<&String> = answer.groups.iter().flatten().collect();
    let stuck: Vec<String> = answer.units.keys().filter(|path| !ordered.contains(path)).cloned().collect();
    let groups = answer.groups.iter().enumerate().map(|(index, units)| (format!("Group {}", index + 1), units));
    for (title, units) in groups.chain([("Held up by a cycle".to_owned(), &stuck)]).filter(|(_, it)| !it.is_empty()) {
        writeln!(out, "{BOLD}{title}{BOLD:#}: {}", count(units.len(), "unit"))?;
        units.iter().try_for_each(|path| writeln!(out, "  {}", visible(path)))?;
    }
    Ok(())
}

/// What hangs below a unit is drawn once, however many ways lead to it.
fn tree(out: &mut Output, answer: &GraphAnswer) -> io::Result<()> {
    /// A deeper branch starts again at the margin.
    const DEEPEST: usize = 24;
    let mut drawn = BTreeSet::new();
    for root in answer.groups.iter().flatten().chain(answer.units.keys()) {
        let mut open = if drawn.contains(root) { Vec::new() } else { vec![(root, String::new(), "", 0)] };
        while let Some((path, indent, branch, depth)) = open.pop() {
            let Some(unit) = answer.units.get(path) else { continue };
            let (remark, descend) = match depth < DEEPEST {
                _ if drawn.contains(path) => (if unit.dependents.is_empty() { "" } else { "see above" }.into(), false),
                false => ("continued below".to_owned(), false),
                true => (needs_outside(answer, &unit.dependencies), true),
            };
            let remark = if remark.is_empty() { remark } else { format!(" {DIM}({}){DIM:#}", visible(&remark)) };
            writeln!(out, "{DIM}{indent}{branch}{DIM:#}{}{remark}", visible(path))?;
            if descend {
                drawn.insert(path);
                let indent = indent
                    + if depth == 0 {
                        ""
                    } else if branch == "└── " {
                        "    "
                    } else {
                        "│   "
                    };
                let last_first = unit.dependents.iter().rev().enumerate();
                open.extend(
                    last_first.map(|(at, it)| (it, indent.clone(), if at == 0 { "└── " } else { "├── " }, depth + 1)),
                );
            }
        }
    }
    Ok(())
}

/// The remark on those of a unit's `dependencies` that the graph does not hold.
fn needs_outside(answer: &GraphAnswer, dependencies: &[String]) -> String {
    let outside: Vec<String> = dependencies.iter().filter(|it| !answer.units.contains_key(*it)).cloned().collect();
    if outside.is_empty() { String::new() } else { format!("also needs {}", snippets::name_units(&outside)) }
}
