//! What there is to say about one unit, for the terminal and Markdown alike.

use anstyle::Style;

use super::values::{argument_lines, transition};
use crate::api::report::{DIM, GREEN, RED, YELLOW, count, name_units};
use crate::api::{ArgumentEffect, Change, ResourceAction, ResourceDiff, UnitDiff, VariableDiff};
use crate::value::Value;

const LONGEST_VALUE: usize = 100;
/// More resources than this that only may change are counted, not listed.
const MOST_DOUBTS: usize = 5;
const MOST_ARGUMENTS: usize = 20;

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

/// `with_places` ends the explanation of what is destroyed with the edited line.
pub(super) fn lines(unit: &UnitDiff, with_places: bool) -> Vec<Line> {
    let mut lines = Vec::from_iter(unit.moved_from.iter().map(|old| note(format!("moved from {old}"))));
    let changed = |text| Line { sign: "~", style: YELLOW, text };
    lines.extend(
        unit.variables
            .iter()
            .flat_map(|(name, variable)| variable_lines(&format!("var.{name}"), variable))
            .map(changed),
    );
    lines.extend(unit.sources.iter().flat_map(|(name, source)| variable_lines(name, source)).map(changed));
    let settings: Vec<String> =
        unit.settings.iter().filter(|name| !unit.sources.contains_key(*name)).cloned().collect();
    lines.extend((!settings.is_empty()).then(|| changed(name_units(&settings))));
    for spot in &unit.blind_spots {
        let at = spot.location.iter().map(|at| format!(" ({}:{})", at.file, at.line)).collect::<String>();
        lines.push(Line { sign: "?", style: YELLOW, text: format!("{}{at}", spot.message) });
        lines.push(note(format!("to be sure, {}", spot.remedy)));
    }
    let mut doubts = 0;
    let is_destroyed = |it: &&ResourceDiff| matches!(it.action, ResourceAction::Delete | ResourceAction::Replace);
    let (destroyed, others): (Vec<_>, Vec<_>) = unit.resources.values().partition(is_destroyed);
    for resource in destroyed.into_iter().chain(others) {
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
        if sign != "?" || doubts <= MOST_DOUBTS {
            let at = resource.edited_at.iter().filter(|_| with_places && is_destroyed(&resource));
            let at = at.map(|at| format!(" ({}:{})", at.file, at.line)).collect::<String>();
            lines.push(Line { sign, style, text: format!("{}{at}{moved}", resource.explanation) });
            lines.extend(arguments(resource).into_iter().map(|text| Line {
                sign: "",
                style: Style::new(),
                text: format!("  {text}"),
            }));
        }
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
    lines
}

/// What a comment leaves out, since it is long and keeps alike units apart.
pub(super) fn asides(unit: &UnitDiff) -> impl Iterator<Item = Line> {
    let lists = [("assumed to be as before", &unit.assumes), ("dependents", &unit.dependents)].into_iter();
    lists.filter(|(_, names)| !names.is_empty()).map(|(label, names)| note(format!("{label}: {}", name_units(names))))
}

/// Those that force a replacement come first.
fn arguments(resource: &ResourceDiff) -> Vec<String> {
    let (forcing, others): (Vec<_>, Vec<_>) =
        resource.arguments.iter().partition(|it| it.effect != ArgumentEffect::Updates);
    let more = resource.arguments.len().saturating_sub(MOST_ARGUMENTS);
    let shown = forcing.into_iter().chain(others).take(MOST_ARGUMENTS).flat_map(argument_lines);
    shown.chain((more > 0).then(|| format!("and {}", count(more, "more argument")))).collect()
}

fn variable_lines(name: &str, variable: &VariableDiff) -> Vec<String> {
    let mut lines = Vec::new();
    match (variable.change, &variable.before, &variable.after) {
        (Change::Changed, None, Some(after)) => lines.push(format!("{name} is now {}", brief(Some(after)))),
        (Change::Removed, None, _) => lines.push(format!("{name} is no longer set")),
        (_, before, after) if before.iter().chain(after).any(Value::is_unknown) => {
            let sides =
                [(before.as_ref(), &variable.before_unknowns[..]), (after.as_ref(), &variable.after_unknowns[..])];
            lines.push(format!("{name}: {}", transition(sides)));
        }
        (_, before, after) => leaves(name, before.as_ref(), after.as_ref(), &mut lines),
    }
    // Masked values look alike, and so do those that differ only in type.
    lines.extend(lines.is_empty().then(|| format!("{name} changed")));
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
        None if before.map(Value::to_string) == after.map(Value::to_string) => lines.push(format!("{path} changed")),
        None => lines.push(format!("{path}: {}", transition([(before, &[]), (after, &[])]))),
    }
}

fn brief(value: Option<&Value>) -> String {
    let text = value.map_or("(not set)".to_owned(), Value::to_string);
    text.char_indices().nth(LONGEST_VALUE).map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]))
}
