//! What there is to say about one unit, for the terminal and Markdown alike.

use anstyle::Style;

use crate::api::report::{DIM, GREEN, RED, YELLOW, count, name_units};
use crate::api::{Change, ResourceAction, UnitDiff, VariableDiff};
use crate::value::Value;

const LONGEST_VALUE: usize = 100;
/// More resources than this that only may change are counted, not listed.
const MOST_DOUBTS: usize = 5;

/// One thing to say about a unit.
pub(super) struct Line {
    pub sign: &'static str,
    pub style: Style,
    pub text: String,
}

fn note(text: String) -> Line {
    Line { sign: "", style: DIM, text }
}

pub(super) fn change_name(change: Change) -> &'static str {
    match change {
        Change::Added => "added",
        Change::Removed => "removed",
        Change::Changed => "changed",
        Change::Unknown => "could not be compared",
        _ => "unchanged",
    }
}

pub(super) fn lines(unit: &UnitDiff) -> Vec<Line> {
    let mut lines = Vec::from_iter(unit.moved_from.iter().map(|old| note(format!("moved from {old}"))));
    let changed = |text| Line { sign: "~", style: YELLOW, text };
    lines.extend(unit.variables.iter().flat_map(|(name, variable)| variable_lines(name, variable)).map(changed));
    lines.extend((!unit.settings.is_empty()).then(|| changed(name_units(&unit.settings))));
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
        lines.extend((!names.is_empty()).then(|| note(format!("{label}: {}", name_units(names)))));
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
