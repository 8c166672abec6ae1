//! The answer as a comment for a pull request.

use std::fmt::Write;

use gruntle::Severity;

use super::draw::{Line, Page, brief, outcome};
use crate::markdown::{block, code, text};

pub fn page(page: &Page) -> String {
    let mut out = "### Plan after ignore rules\n".to_owned();
    let catches = page.catches();
    for diagnostic in &page.answer.diagnostics {
        let severity = if diagnostic.severity == Severity::Error { "Error" } else { "Warning" };
        let place = diagnostic.location.as_ref().map(|it| format!(" at {}", code(&format!("{}:{}", it.file, it.line))));
        let help = diagnostic.help.as_ref().map(|help| format!("; {}", text(help))).unwrap_or_default();
        let _ = writeln!(out, "\n**{severity}**{}: {}{help}", place.unwrap_or_default(), text(&diagnostic.message));
    }
    if !page.has_plan() {
        return out;
    }
    for sentence in page.summary(&catches) {
        let _ = writeln!(out, "\n{}", text(&sentence));
    }
    let paragraphs: Vec<String> = page.remaining().iter().map(|lines| lines.iter().map(in_diff).collect()).collect();
    if !paragraphs.is_empty() {
        let _ = write!(out, "\n{}", block("diff", &paragraphs.join("\n")));
    }
    for catch in &catches {
        let _ = writeln!(out, "\n**Rule** {}: {}", code(&catch.title()), catch.tally());
        for (position, (address, ignored)) in catch.changes.iter().enumerate() {
            let (Line { sign, text: change, .. }, gap) =
                (brief(address, &ignored.change), if position == 0 { "\n" } else { "" });
            let _ = writeln!(out, "{gap}- {}: {}", code(&format!("{sign} {change}")), text(&outcome(ignored)));
        }
    }
    for advice in &page.answer.advice {
        let _ = write!(out, "\n**Help**: {}\n\n{}", text(&advice.message), block("hcl", &advice.suggestion));
    }
    out
}

/// A `diff` block colours a line by its first character, and knows `!` for a change.
fn in_diff(Line { sign, depth, text }: &Line) -> String {
    format!("{} {:indent$}{text}\n", if *sign == '~' { '!' } else { *sign }, "", indent = 4 * depth)
}
