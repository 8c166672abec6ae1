//! Findings as Markdown, for a comment on a pull request or a job summary.

use std::path::Path;

use gruntle::Diagnostic;
use gruntle::api::CheckAnswer;

use super::{checked, level, tally};
use crate::markdown::{block, code, text};
use crate::output::count;
use crate::place;

/// GitHub refuses a comment of more than 65,536 characters.
const MOST_BYTES: usize = 60_000;
const MOST_UNITS_NAMED: usize = 5;

pub fn markdown(base: &Path, answer: &CheckAnswer) -> String {
    let mut page = format!("### gruntle check\n\n{}: **{}**.\n", checked(answer), tally(answer));
    for (shown, diagnostic) in answer.diagnostics.iter().enumerate() {
        let section = section(base, diagnostic);
        if page.len() + section.len() > MOST_BYTES {
            let rest = count(answer.diagnostics.len() - shown, "more finding");
            return page + &format!("\n… and {rest}; `gruntle check --json` lists all.\n");
        }
        page += &section;
    }
    page
}

fn section(base: &Path, diagnostic: &Diagnostic) -> String {
    let Diagnostic { message, location, units, notes, help, suggestion, .. } = diagnostic;
    let mut section = format!("\n**{}** {}: {}\n", level(diagnostic), code(diagnostic.code), text(message));
    if let Some(at) = location {
        section += &format!("- at {}\n", code(&format!("{}:{}", place::from_outside(base, &at.file), at.line)));
    }
    if !units.is_empty() {
        let named: Vec<String> = units.iter().take(MOST_UNITS_NAMED).map(|unit| code(unit)).collect();
        let more =
            if units.len() > named.len() { format!(" and {} more", units.len() - named.len()) } else { String::new() };
        section += &format!("- in {}: {}{more}\n", count(units.len(), "unit"), named.join(", "));
    }
    section.extend(notes.iter().map(|note| format!("- note: {}\n", text(note))));
    section.extend(help.iter().map(|help| format!("- help: {}\n", text(help))));
    section.extend(suggestion.iter().map(|hcl| format!("\n{}", block("hcl", hcl))));
    section
}
