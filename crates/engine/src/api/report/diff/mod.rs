//! The reports of `diff`.

mod lines;
mod matrix;
mod summary;
mod values;

use anstyle::Style;

use super::{BOLD, DIM, ReportFormat, ReportStatus, Reported, Writer, fold, markdown, name_units, visible};
use crate::api::{Change, DiffAnswer, ResourceAction, UnitDiff};
use crate::diagnostic::{Diagnostic, Severity};
use lines::{Line, asides, change_name, lines};
use summary::{footnotes, summary};

/// All the diagnostics of a diff, each once, and what they and the changes come to.
pub fn diff_outcome(answer: &DiffAnswer) -> (Vec<Diagnostic>, ReportStatus) {
    let mut diagnostics = answer.diagnostics.clone();
    diagnostics.extend(fold(answer.units.iter().map(|(path, unit)| (path, &unit.diagnostics))));
    let has_changes = !answer.affected.is_empty() || answer.units.values().any(|unit| unit.change != Change::Unchanged);
    let status = ReportStatus::of(&diagnostics, has_changes);
    (diagnostics, status)
}

impl Reported for DiffAnswer {
    fn write(&self, out: &mut Writer) -> Option<ReportStatus> {
        let (diagnostics, status) = diff_outcome(self);
        match out.options.format {
            ReportFormat::Text => text(out, self, &diagnostics),
            ReportFormat::Markdown => out.plain(&comment(self, &diagnostics)),
            ReportFormat::Matrix => out.plain(&format!("{}\n", matrix::of(&out.options.dir, &self.affected))),
            ReportFormat::Github | ReportFormat::Sarif => return None,
        }
        Some(status)
    }
}

fn text(out: &mut Writer, answer: &DiffAnswer, diagnostics: &[Diagnostic]) {
    for (path, unit) in &answer.units {
        writeln!(out, "{BOLD}{}{BOLD:#} ({})", visible(path), change_name(unit.change));
        for Line { sign, style, text } in lines(unit).into_iter().chain(asides(unit)) {
            let body = if sign.is_empty() { style } else { Style::new() };
            writeln!(out, "{style}{sign:>4}{style:#} {body}{}{body:#}", visible(&text));
        }
        writeln!(out);
    }
    out.findings(diagnostics);
    writeln!(out, "{}", summary(answer));
    for line in footnotes(answer, |name| visible(name).into_owned()) {
        writeln!(out, "{DIM}{line}{DIM:#}");
    }
}

fn comment(answer: &DiffAnswer, diagnostics: &[Diagnostic]) -> String {
    let findings = diagnostics.iter().map(|diagnostic| {
        let severity = if diagnostic.severity == Severity::Error { "Error" } else { "Warning" };
        let at =
            diagnostic.location.iter().map(|at| format!(" ({})", markdown::code(&format!("{}:{}", at.file, at.line))));
        let fix =
            diagnostic.suggestion.iter().map(|hcl| format!("\n{}", markdown::block("hcl", hcl))).collect::<String>();
        format!("\n**{severity}:** {}{}\n{fix}", markdown::text(&diagnostic.message), at.collect::<String>())
    });
    // What destroys comes first, so that it is never what a full comment leaves out.
    let (destroying, others): (Vec<_>, Vec<_>) = answer.units.iter().partition(|(_, unit)| destroys(unit));
    // Units of which the same is said share a section.
    let (mut sections, mut places) = (Vec::<(Vec<String>, &str, String)>::new(), crate::world::HashMap::default());
    for (path, unit) in destroying.into_iter().chain(others) {
        let change = change_name(unit.change);
        let body: String =
            lines(unit).iter().map(|line| format!("{:<3} {}\n", line.sign, visible(&line.text))).collect();
        let place = *places.entry((change, body.clone())).or_insert_with(|| {
            sections.push((Vec::new(), change, body));
            sections.len() - 1
        });
        sections[place].0.push(markdown::code(path));
    }
    let units = sections.into_iter().map(|(paths, change, body)| {
        let block = if body.is_empty() { body } else { format!("\n{}", markdown::block("diff", &body)) };
        format!("\n#### {} ({change})\n{block}", name_units(&paths))
    });
    let head = format!("### {}\n\n{}\n", summary(answer), footnotes(answer, markdown::code).join("\n"));
    markdown::comment(head, findings.chain(units), "section")
}

fn destroys(unit: &UnitDiff) -> bool {
    let mut actions = unit.resources.values().map(|resource| resource.action);
    unit.change == Change::Removed || actions.any(|it| matches!(it, ResourceAction::Delete | ResourceAction::Replace))
}
