//! A diff for people: in the terminal, and as Markdown.

use std::io;

use anstyle::Style;
use gruntle::api::{Change, DiffAnswer, ResourceAction, UnitDiff, VariableDiff};
use gruntle::{Diagnostic, Severity, Value};

use crate::output::{BOLD, DIM, GREEN, Output, RED, YELLOW, count, visible};
use crate::{markdown, snippets};

const LONGEST_VALUE: usize = 100;
/// More resources than this that only may change are counted, not listed.
const MOST_DOUBTS: usize = 5;

/// One thing to say about a unit.
struct Line {
    sign: &'static str,
    style: Style,
    text: String,
}

fn note(text: String) -> Line {
    Line { sign: "", style: DIM, text }
}

fn change_name(change: Change) -> &'static str {
    match change {
        Change::Added => "added",
        Change::Removed => "removed",
        Change::Changed => "changed",
        Change::Unknown => "could not be compared",
        _ => "unchanged",
    }
}

fn lines(unit: &UnitDiff) -> Vec<Line> {
    let mut lines = Vec::from_iter(unit.moved_from.iter().map(|old| note(format!("moved from {old}"))));
    let changed = |text| Line { sign: "~", style: YELLOW, text };
    lines.extend(unit.variables.iter().flat_map(|(name, variable)| variable_lines(name, variable)).map(changed));
    lines.extend((!unit.settings.is_empty()).then(|| changed(snippets::name_units(&unit.settings))));
    for spot in &unit.blind_spots {
        let at = spot.location.iter().map(|at| format!(" ({}:{})", at.file, at.line)).collect::<String>();
        lines.push(Line { sign: "?", style: YELLOW, text: format!("{}{at}", spot.message) });
        lines.push(note(format!("to be sure, {}", spot.remedy)));
    }
    let mut doubts = 0;
    for resource in unit.resources.values() {
        let (sign, style) = match resource.action {
            ResourceAction::Create => ("+", GREEN),
            ResourceAction::Delete | ResourceAction::Forget => ("-", RED),
            ResourceAction::Replace => ("-/+", RED),
            ResourceAction::Update | ResourceAction::Change => ("~", YELLOW),
            ResourceAction::NoOp => ("", DIM),
            _ => ("?", YELLOW),
        };
        doubts += usize::from(sign == "?");
        let moved = resource.moved_from.iter().map(|old| format!(" (moved from {old})")).collect::<String>();
        lines.extend((sign != "?" || doubts <= MOST_DOUBTS).then(|| Line {
            sign,
            style,
            text: format!("{}{moved}", resource.explanation),
        }));
    }
    let more = || Line {
        sign: "?",
        style: YELLOW,
        text: format!("{} may change", count(doubts - MOST_DOUBTS, "more resource")),
    };
    lines.extend((doubts > MOST_DOUBTS).then(more));
    match (&unit.state_before, unit.change) {
        (Some(state), Change::Removed) => lines.push(note(format!("its state was {state}"))),
        (_, Change::Removed | Change::Unknown) => {}
        _ => lines.extend((!unit.analysed).then(|| note("its module is not analysed".to_owned()))),
    }
    for (label, names) in [("assumed to be as before", &unit.assumes), ("dependents", &unit.dependents)] {
        lines.extend((!names.is_empty()).then(|| note(format!("{label}: {}", snippets::name_units(names)))));
    }
    lines
}

fn variable_lines(name: &str, variable: &VariableDiff) -> Vec<String> {
    let mut lines = Vec::new();
    match (variable.change, &variable.before, &variable.after) {
        (Change::Changed, None, Some(after)) => lines.push(format!("var.{name} is now {}", brief(Some(after)))),
        (Change::Removed, None, _) => lines.push(format!("var.{name} is no longer set")),
        (_, before, after) => leaves(&format!("var.{name}"), before.as_ref(), after.as_ref(), &mut lines),
    }
    // Masked values look alike, and so do those that differ only in type.
    lines.extend(lines.is_empty().then(|| format!("var.{name} changed")));
    lines
}

/// A line for each key of two objects that differs, at any depth.
fn leaves(path: &str, before: Option<&Value>, after: Option<&Value>, lines: &mut Vec<String>) {
    match before.zip(after).filter(|(a, b)| a.entries().next().is_some() && b.entries().next().is_some()) {
        Some((before, after)) => {
            for (key, _) in after.entries().chain(before.entries().filter(|(key, _)| after.get(key).is_none())) {
                leaves(&format!("{path}.{key}"), before.get(key), after.get(key), lines);
            }
        }
        None if before == after => {}
        None if brief(before) == brief(after) => lines.push(format!("{path} changed")),
        None => lines.push(format!("{path}: {} → {}", brief(before), brief(after))),
    }
}

fn brief(value: Option<&Value>) -> String {
    let text = value.map_or("(not set)".to_owned(), Value::to_string);
    text.char_indices().nth(LONGEST_VALUE).map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]))
}

pub fn summary(answer: &DiffAnswer) -> String {
    let units = |change| answer.units.values().filter(|unit| unit.change == change).count();
    let mut parts: Vec<String> = [Change::Changed, Change::Added, Change::Removed, Change::Unknown]
        .into_iter()
        .filter(|change| units(*change) > 0)
        .map(|change| format!("{} {}", count(units(change), "unit"), change_name(change)))
        .collect();
    if answer.units.is_empty() && answer.unchanged_count == 0 {
        return "Nothing was compared.".to_owned();
    }
    if parts.is_empty() && !answer.affected.is_empty() {
        return format!("{} affected by changes outside this folder.", count(answer.affected.len(), "unit"));
    }
    if parts.is_empty() {
        return format!("No changes in {}.", count(answer.unchanged_count as usize, "unit"));
    }
    parts.push(format!("{} unchanged", answer.unchanged_count));
    let resources = answer.units.values().flat_map(|unit| unit.resources.values());
    let tally = |action, verb| {
        let total = resources.clone().filter(|resource| resource.action == action).count();
        if total == 0 { String::new() } else { format!(" {} to {verb}.", count(total, "resource")) }
    };
    format!(
        "{}.{}{}",
        parts.join(", "),
        tally(ResourceAction::Replace, "replace"),
        tally(ResourceAction::Delete, "delete")
    )
}

/// What the answer rests on, and what it leaves out.
pub fn footnotes(answer: &DiffAnswer, show: fn(&str) -> String) -> Vec<String> {
    let names = |names: &[String]| snippets::name_units(&Vec::from_iter(names.iter().map(|name| show(name))));
    let mut lines = Vec::new();
    if !answer.changed_outside.is_empty() {
        lines.push(format!("Dependencies outside this folder changed: {}.", names(&answer.changed_outside)));
    }
    if !answer.unread_files.is_empty() {
        let files = count(answer.unread_files.len(), "changed file");
        lines.push(format!("No unit reads {files}: {}.", names(&answer.unread_files)));
    }
    lines.push(answer.coverage.summary.clone());
    lines
}

pub fn text(out: &mut Output, answer: &DiffAnswer) -> io::Result<()> {
    for (path, unit) in &answer.units {
        writeln!(out, "{BOLD}{}{BOLD:#} ({})", visible(path), change_name(unit.change))?;
        for Line { sign, style, text } in lines(unit) {
            let body = if sign.is_empty() { DIM } else { Style::new() };
            writeln!(out, "{style}{sign:>4}{style:#} {body}{}{body:#}", visible(&text))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

pub fn markdown(answer: &DiffAnswer, diagnostics: &[Diagnostic]) -> String {
    let findings = diagnostics.iter().map(|diagnostic| {
        let severity = if diagnostic.severity == Severity::Error { "Error" } else { "Warning" };
        let at =
            diagnostic.location.iter().map(|at| format!(" ({})", markdown::code(&format!("{}:{}", at.file, at.line))));
        format!("\n**{severity}:** {}{}\n", markdown::text(&diagnostic.message), at.collect::<String>())
    });
    let units = answer.units.iter().map(|(path, unit)| {
        let body: String =
            lines(unit).iter().map(|line| format!("{:<3} {}\n", line.sign, visible(&line.text))).collect();
        let block = if body.is_empty() { body } else { format!("\n{}", markdown::block("diff", &body)) };
        format!("\n#### {} ({})\n{block}", markdown::code(path), change_name(unit.change))
    });
    let head = format!("### {}\n\n{}\n", summary(answer), footnotes(answer, markdown::code).join("\n"));
    markdown::comment(head, findings.chain(units), "section")
}
