//! Diagnostics for people, drawn with the lines that they point at.

use std::collections::BTreeMap;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::excerpt::{Line, excerpt};
use super::{BOLD, RED, ReportOptions, YELLOW, count, name_units, visible};
use crate::diagnostic::{Diagnostic, Location, Severity};
use crate::host::Columns;

/// Beyond this many findings of one kind, more of them teach nothing. `--json` has all.
const MOST_OF_A_KIND: usize = 20;
const MARGIN: Style = AnsiColor::BrightBlue.on_default().bold();

/// One diagnostic for each distinct fault, naming the units that have it.
pub fn fold<'a>(by_unit: impl IntoIterator<Item = (&'a String, &'a Vec<Diagnostic>)>) -> Vec<Diagnostic> {
    let mut units: BTreeMap<&Diagnostic, Vec<String>> = BTreeMap::new();
    for (unit, diagnostics) in by_unit {
        diagnostics.iter().for_each(|diagnostic| units.entry(diagnostic).or_default().push(unit.clone()));
    }
    let folded = units.into_iter().map(|(diagnostic, units)| {
        let mut diagnostic = diagnostic.clone();
        diagnostic.units = units;
        diagnostic
    });
    folded.collect()
}

/// A diagnostic with the other places that have the very same words.
struct Repeated<'a> {
    first: &'a Diagnostic,
    others: Vec<&'a Location>,
}

/// One that joins units keeps its own drawing.
fn with_repeats(diagnostics: &[Diagnostic]) -> Vec<Repeated<'_>> {
    let (mut all, mut firsts) = (Vec::<Repeated>::new(), BTreeMap::new());
    for diagnostic in diagnostics {
        let Diagnostic { severity, code, message, notes, help, suggestion, .. } = diagnostic;
        let place = diagnostic.location.as_ref().filter(|_| !code.contains("collision"));
        let first =
            place.map(|_| *firsts.entry((severity, code, message, notes, help, suggestion)).or_insert(all.len()));
        match first.and_then(|first| all.get_mut(first)) {
            Some(repeated) => repeated.others.extend(place),
            None => all.push(Repeated { first: diagnostic, others: Vec::new() }),
        }
    }
    all
}

/// The drawing, with styles and not yet escaped. `read` gives the text of a file, or nothing to show its place alone.
pub(super) fn draw_findings(
    diagnostics: &[Diagnostic],
    options: &ReportOptions,
    columns: Columns,
    read: &dyn Fn(&str) -> String,
) -> String {
    let (mut text, mut drawn, mut left_out) = (String::new(), BTreeMap::new(), BTreeMap::new());
    let name = |at: &Location| format!("{}:{}:{}", visible(&options.path_to(&at.file)), at.line, at.column);
    for Repeated { first, others } in with_repeats(diagnostics) {
        let of_its_kind: &mut usize = drawn.entry(first.code).or_default();
        *of_its_kind += 1;
        if *of_its_kind > MOST_OF_A_KIND {
            *left_out.entry(first.code).or_default() += 1 + others.len();
            continue;
        }
        let quoted = first.location.as_ref().filter(|_| !first.message.contains("sensitive"));
        let lines = quoted.map(|at| excerpt(at, &read(&at.file), columns)).unwrap_or_default();
        let _ = draw(&mut text, first, first.location.as_ref().map(name), &lines);
        text.extend(others.iter().take(MOST_OF_A_KIND).map(|at| format!("  also at {}\n", name(at))));
        if others.len() > MOST_OF_A_KIND {
            text += &format!("  and at {}; --json lists all\n", count(others.len() - MOST_OF_A_KIND, "more place"));
        }
        text.push('\n');
    }
    for (code, more) in left_out {
        text += &format!("… and {} of the kind {code}; --json lists all.\n\n", count(more, "more finding"));
    }
    text
}

/// In the layout of the Rust compiler. The crate that draws it is too large for the WebAssembly module.
fn draw(text: &mut String, diagnostic: &Diagnostic, place: Option<String>, lines: &[Line]) -> std::fmt::Result {
    let (color, level) = if diagnostic.severity == Severity::Error { (RED, "error") } else { (YELLOW, "warning") };
    let (color, code) = (color.bold(), diagnostic.code);
    writeln!(text, "{color}{level}[{code}]{color:#}{BOLD}: {}{BOLD:#}", visible(&diagnostic.message))?;
    let width = lines.last().map_or(1, |line| line.number.to_string().len());
    let pad = " ".repeat(width);
    let bar = format!("{pad} {MARGIN}|{MARGIN:#}");
    place.iter().try_for_each(|place| writeln!(text, "{pad}{MARGIN}-->{MARGIN:#} {place}"))?;
    if !lines.is_empty() {
        writeln!(text, "{bar}")?;
    }
    for Line { number, source, underline } in lines {
        writeln!(text, "{}", format!("{MARGIN}{number:>width$} |{MARGIN:#} {source}").trim_end())?;
        if !underline.is_empty() {
            writeln!(text, "{bar} {color}{underline}{color:#}")?;
        }
    }
    let remarks = remarks(diagnostic);
    if !remarks.is_empty() {
        writeln!(text, "{bar}")?;
    }
    for (label, remark) in remarks {
        let remark = remark.replace('\n', &format!("\n{pad}         "));
        writeln!(text, "{pad} {MARGIN}={MARGIN:#} {BOLD}{label}{BOLD:#}: {remark}")?;
    }
    Ok(())
}

/// The notes and the help, each with its label.
fn remarks(diagnostic: &Diagnostic) -> Vec<(&'static str, String)> {
    let folder = diagnostic.location.as_ref().map(|at| at.file.rsplit_once('/').map_or(".", |(folder, _)| folder));
    let units = match &diagnostic.units[..] {
        [] => None,
        [only] if only == "." || folder == Some(only) => None,
        units => Some(format!("in {}: {}", count(units.len(), "unit"), name_units(units))),
    };
    let notes = units.iter().chain(&diagnostic.notes).map(|note| ("note", visible(note).into_owned()));
    let suggestion =
        diagnostic.suggestion.iter().flat_map(|hcl| hcl.lines()).map(|line| format!("\n{}", visible(line)));
    let help: String = diagnostic.help.iter().map(|help| visible(help).into_owned()).chain(suggestion).collect();
    notes.chain((!help.is_empty()).then_some(("help", help))).collect()
}
