//! Findings as Markdown, for a comment on a pull request or a job summary.

use super::{checked, level, tally};
use crate::api::CheckAnswer;
use crate::api::report::markdown::{block, code, comment, text};
use crate::api::report::{count, name_units};
use crate::diagnostic::Diagnostic;
use crate::vfs::path;

pub(super) fn markdown(base: &str, answer: &CheckAnswer) -> String {
    let mut head = format!("### gruntle check\n\n{}: **{}**.\n", checked(answer), tally(answer));
    head.extend(answer.coverage.has_caveat().then(|| format!("{}\n", answer.coverage.summary)));
    comment(head, answer.diagnostics.iter().map(|diagnostic| section(base, diagnostic)), "finding")
}

fn section(base: &str, diagnostic: &Diagnostic) -> String {
    let Diagnostic { message, location, units, notes, help, suggestion, .. } = diagnostic;
    let mut section = format!("\n**{}** {}: {}\n", level(diagnostic), code(diagnostic.code), text(message));
    if let Some(at) = location {
        section += &format!("- at {}\n", code(&format!("{}:{}", path::onto(base, &at.file), at.line)));
    }
    if !units.is_empty() {
        let named: Vec<String> = units.iter().map(|unit| code(unit)).collect();
        section += &format!("- in {}: {}\n", count(units.len(), "unit"), name_units(&named));
    }
    section.extend(notes.iter().map(|note| format!("- note: {}\n", text(note))));
    section.extend(help.iter().map(|help| format!("- help: {}\n", text(help))));
    section.extend(suggestion.iter().map(|hcl| format!("\n{}", block("hcl", hcl))));
    section
}
