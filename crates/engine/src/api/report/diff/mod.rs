//! The reports of `diff`.

mod comment;
mod lines;
mod matrix;
mod summary;
mod values;

use anstyle::Style;

use super::{BOLD, DIM, ReportFormat, ReportStatus, Reported, Writer, fold, visible};
use crate::api::{Change, DiffAnswer, UnitDiff};
use crate::diagnostic::Diagnostic;
use crate::eval::evaluation_order;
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
            ReportFormat::Markdown => out.plain(&comment::markdown(self, &diagnostics)),
            ReportFormat::Matrix => out.plain(&format!("{}\n", matrix::of(&out.options.dir, self))),
            ReportFormat::Github | ReportFormat::Sarif => return None,
        }
        Some(status)
    }
}

/// The units by path, but each after those whose outputs change it, so that a chain reads from the top down.
fn causes_first(answer: &DiffAnswer) -> Vec<(&String, &UnitDiff)> {
    let units = Vec::from_iter(&answer.units);
    let position = |path: &String| units.binary_search_by_key(&path, |(path, _)| path).ok();
    let sources = |(_, unit): &(&String, &UnitDiff)| {
        let causes = unit.resources.values().flat_map(|resource| &resource.because);
        causes.filter_map(|cause| position(cause.unit.as_ref()?)).collect()
    };
    let order = evaluation_order(&Vec::from_iter(units.iter().map(sources))).nodes;
    order.into_iter().map(|index| units[index]).collect()
}

fn text(out: &mut Writer, answer: &DiffAnswer, diagnostics: &[Diagnostic]) {
    for (path, unit) in causes_first(answer) {
        writeln!(out, "{BOLD}{}{BOLD:#} ({})", visible(path), change_name(unit.change));
        for Line { sign, style, text } in lines(unit, true).into_iter().chain(asides(unit)) {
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
