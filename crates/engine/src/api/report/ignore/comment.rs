//! The answer as a comment for a pull request.

use super::page::{Catch, Line, Page, brief, outcome};
use crate::api::report::markdown::{block, code, comment, text};
use crate::diagnostic::{Diagnostic, Severity};

/// A long plan is drawn as several blocks, so that the first of them fit in a comment.
const RESOURCES_PER_BLOCK: usize = 20;

pub(super) fn markdown(page: &Page) -> String {
    let mut sections: Vec<String> = page.answer.diagnostics.iter().map(finding).collect();
    if page.has_plan() {
        let catches = page.catches();
        sections.extend(page.summary(&catches).iter().map(|sentence| format!("\n{}\n", text(sentence))));
        let paragraphs: Vec<String> =
            page.remaining().iter().map(|lines| lines.iter().map(in_diff).collect()).collect();
        sections.extend(
            paragraphs.chunks(RESOURCES_PER_BLOCK).map(|some| format!("\n{}", block("diff", &some.join("\n")))),
        );
        sections.extend(catches.iter().map(rule));
        for advice in &page.answer.advice {
            sections.push(format!("\n**Help**: {}\n\n{}", text(&advice.message), block("hcl", &advice.suggestion)));
        }
    }
    comment("### Plan after ignore rules\n".to_owned(), sections, "section")
}

fn finding(diagnostic: &Diagnostic) -> String {
    let severity = if diagnostic.severity == Severity::Error { "Error" } else { "Warning" };
    let place = diagnostic.location.as_ref().map(|it| format!(" at {}", code(&format!("{}:{}", it.file, it.line))));
    let help = diagnostic.help.as_ref().map(|help| format!("; {}", text(help))).unwrap_or_default();
    format!("\n**{severity}**{}: {}{help}\n", place.unwrap_or_default(), text(&diagnostic.message))
}

fn rule(catch: &Catch) -> String {
    let changes = catch.changes.iter().map(|(address, ignored)| {
        let Line { sign, text: change, .. } = brief(address, &ignored.change);
        format!("- {}: {}\n", code(&format!("{sign} {change}")), text(&outcome(ignored)))
    });
    let gap = if catch.changes.is_empty() { "" } else { "\n" };
    format!("\n**Rule** {}: {}\n{gap}{}", code(&catch.title()), catch.tally(), changes.collect::<String>())
}

/// A `diff` block colours a line by its first character, and knows `!` for a change.
fn in_diff(Line { sign, depth, text }: &Line) -> String {
    format!("{} {:indent$}{text}\n", if *sign == '~' { '!' } else { *sign }, "", indent = 4 * depth)
}
