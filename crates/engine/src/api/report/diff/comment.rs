//! A diff as Markdown. A comment has little room, and what destroys gets it first.

use super::lines::{Line, change_name, lines};
use super::summary::{footnotes, summary};
use crate::api::report::{count, markdown, name_units, visible};
use crate::api::{Change, DiffAnswer, ResourceAction, UnitDiff};
use crate::diagnostic::{Diagnostic, Severity};
use crate::hashing::HashMap;

/// One large unit must neither be left out whole nor crowd out the others.
const MOST_BYTES_OF_A_UNIT: usize = 8000;

pub(super) fn markdown(answer: &DiffAnswer, diagnostics: &[Diagnostic]) -> String {
    let (destroying, others) = super::causes_first(answer).into_iter().partition(|(_, unit)| destroys(unit));
    let (errors, warnings): (Vec<_>, Vec<_>) = diagnostics.iter().partition(|it| it.severity == Severity::Error);
    let [errors, warnings] = [errors, warnings].map(|some| some.into_iter().map(finding).collect());
    let head = format!("### {}\n\n{}\n", summary(answer), footnotes(answer, markdown::code).join("\n"));
    markdown::comment(head, [sections(destroying), errors, sections(others), warnings].concat(), "section")
}

fn finding(diagnostic: &Diagnostic) -> String {
    let severity = if diagnostic.severity == Severity::Error { "Error" } else { "Warning" };
    let at = diagnostic.location.iter().map(|at| format!(" ({})", markdown::code(&format!("{}:{}", at.file, at.line))));
    let fix = diagnostic.suggestion.iter().map(|hcl| format!("\n{}", markdown::block("hcl", hcl))).collect::<String>();
    format!("\n**{severity}:** {}{}\n{fix}", markdown::text(&diagnostic.message), at.collect::<String>())
}

/// Units of which the same is said share a section.
fn sections(units: Vec<(&String, &UnitDiff)>) -> Vec<String> {
    let (mut sections, mut places) = (Vec::<(Vec<String>, &str, String)>::new(), HashMap::default());
    for (path, unit) in units {
        let (change, [bare, placed]) = (change_name(unit.change), [false, true].map(|it| body(lines(unit, it))));
        let place = *places.entry((change, bare.clone())).or_insert_with(|| {
            sections.push((Vec::new(), change, placed.clone()));
            sections.len() - 1
        });
        // The same edit in each unit's own file is still one story.
        if sections[place].2 != placed {
            sections[place].2 = bare;
        }
        sections[place].0.push(markdown::code(path));
    }
    let section = |(paths, change, body): (Vec<String>, &str, String)| {
        let block = if body.is_empty() { body } else { format!("\n{}", markdown::block("diff", &body)) };
        format!("\n#### {} ({change})\n{block}", name_units(&paths))
    };
    sections.into_iter().map(section).collect()
}

/// The lines that there is room for, in their order.
fn body(lines: Vec<Line>) -> String {
    // A block of code does not wrap, so a long chain has a line for each link.
    const WIDEST_CHAIN: usize = 110;
    let text = |Line { sign, text, .. }: &Line| {
        let is_long = !sign.is_empty() && text.len() > WIDEST_CHAIN && text.matches(" because ").count() > 1;
        format!(
            "{sign:<3} {}\n",
            visible(text).replace(" because ", if is_long { "\n        because " } else { " because " })
        )
    };
    let texts: Vec<String> = lines.iter().map(text).collect();
    let (mut room, mut is_kept) = (MOST_BYTES_OF_A_UNIT, vec![false; texts.len()]);
    for removing in [true, false] {
        for (index, text) in texts.iter().enumerate().filter(|(_, text)| text.starts_with('-') == removing) {
            // Once one is left out all later ones are, so that no detail appears under another's resource.
            is_kept[index] = text.len() <= room;
            room = room.saturating_sub(text.len());
        }
    }
    let left_out = is_kept.iter().filter(|is_kept| !**is_kept).count();
    let rest = (left_out > 0).then(|| format!("    … and {}\n", count(left_out, "more line")));
    texts.into_iter().zip(is_kept).filter_map(|(text, is_kept)| is_kept.then_some(text)).chain(rest).collect()
}

fn destroys(unit: &UnitDiff) -> bool {
    let mut actions = unit.resources.values().map(|resource| resource.action);
    unit.change == Change::Removed || actions.any(|it| matches!(it, ResourceAction::Delete | ResourceAction::Replace))
}
