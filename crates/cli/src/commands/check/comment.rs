//! Findings as Markdown, for a comment on a pull request or a job summary.

use std::path::Path;

use gruntle::Diagnostic;
use gruntle::api::CheckAnswer;

use super::{checked, level, tally};
use crate::markdown::{block, code, comment, text};
use crate::output::count;
use crate::{place, snippets};

pub fn markdown(base: &Path, answer: &CheckAnswer) -> String {
    let head = format!("### gruntle check\n\n{}: **{}**.\n", checked(answer), tally(answer));
    comment(head, answer.diagnostics.iter().map(|diagnostic| section(base, diagnostic)), "finding")
}

fn section(base: &Path, diagnostic: &Diagnostic) -> String {
    let Diagnostic { message, location, units, notes, help, suggestion, .. } = diagnostic;
    let mut section = format!("\n**{}** {}: {}\n", level(diagnostic), code(diagnostic.code), text(message));
    if let Some(at) = location {
        section += &format!("- at {}\n", code(&format!("{}:{}", place::from_outside(base, &at.file), at.line)));
    }
    if !units.is_empty() {
        let named: Vec<String> = units.iter().map(|unit| code(unit)).collect();
        section += &format!("- in {}: {}\n", count(units.len(), "unit"), snippets::name_units(&named));
    }
    section.extend(notes.iter().map(|note| format!("- note: {}\n", text(note))));
    section.extend(help.iter().map(|help| format!("- help: {}\n", text(help))));
    section.extend(suggestion.iter().map(|hcl| format!("\n{}", block("hcl", hcl))));
    section
}
