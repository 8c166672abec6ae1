//! What there is to say about the whole tree.

use super::lines::change_name;
use crate::api::report::{count, name_units};
use crate::api::{Change, DiffAnswer, ResourceAction};

pub(super) fn summary(answer: &DiffAnswer) -> String {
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
pub(super) fn footnotes(answer: &DiffAnswer, show: fn(&str) -> String) -> Vec<String> {
    let names = |names: &[String]| name_units(&Vec::from_iter(names.iter().map(|name| show(name))));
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
