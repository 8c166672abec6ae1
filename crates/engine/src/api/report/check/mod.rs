//! The reports of `check`.

mod annotations;
mod comment;
mod sarif;

use super::{BOLD, DIM, GREEN, ReportFormat, ReportStatus, Reported, Writer, count, name_units, visible};
use crate::api::CheckAnswer;
use crate::diagnostic::{Diagnostic, Severity};
use crate::vfs::path;

impl Reported for CheckAnswer {
    fn write(&self, out: &mut Writer) -> Option<ReportStatus> {
        let setup = &out.world.setup;
        // Other programs want paths from the top of the repository.
        let below_top = setup.repo_root.as_ref().and_then(|top| path::strip(&setup.dir, top));
        let base = below_top.unwrap_or(&out.options.dir);
        match out.options.format {
            ReportFormat::Github => annotations::write(out, base, self),
            ReportFormat::Sarif => out.plain(&format!("{}\n", sarif::log(out.world, base, self))),
            ReportFormat::Markdown => out.plain(&comment::markdown(base, self)),
            ReportFormat::Text => {
                out.findings(&self.diagnostics);
                let style = if self.diagnostics.is_empty() { GREEN } else { BOLD };
                writeln!(out, "{}: {style}{}{style:#}.", checked(self), tally(self));
                if self.coverage.has_caveat() {
                    writeln!(out, "{DIM}{}{DIM:#}", self.coverage.summary);
                }
                if self.is_unit && below_top != Some("") {
                    writeln!(
                        out,
                        "{DIM}This folder is a unit, and collisions were only sought in it and below it.{DIM:#}"
                    );
                }
            }
            ReportFormat::Matrix => return None,
        }
        Some(ReportStatus::of(&self.diagnostics, false))
    }
}

fn checked(answer: &CheckAnswer) -> String {
    let extent = if answer.coverage.partial == 0 && answer.unit_count > 0 { " in full" } else { "" };
    format!("Checked {}{extent}", count(answer.unit_count as usize, "unit"))
}

fn tally(answer: &CheckAnswer) -> String {
    let errors = answer.diagnostics.iter().filter(|each| each.severity == Severity::Error).count();
    let found = match (errors, answer.diagnostics.len() - errors) {
        (0, 0) if answer.earlier_count.is_some() => "nothing new".to_owned(),
        (0, 0) if answer.coverage.partial > 0 => "nothing wrong in what could be read".to_owned(),
        (0, 0) => "nothing wrong".to_owned(),
        (errors, warnings) => format!("{}, {}", count(errors, "error"), count(warnings, "warning")),
    };
    match answer.earlier_count {
        None | Some(0) => found,
        Some(earlier) => format!("{found}, besides {} from before", count(earlier as usize, "finding")),
    }
}

fn level(diagnostic: &Diagnostic) -> &'static str {
    if diagnostic.severity == Severity::Error { "error" } else { "warning" }
}

/// The whole finding as lines of plain text.
fn lines(diagnostic: &Diagnostic) -> Vec<String> {
    let Diagnostic { message, units, notes, help, suggestion, .. } = diagnostic;
    let units = (!units.is_empty()).then(|| format!("in {}: {}", count(units.len(), "unit"), name_units(units)));
    let suggestion = suggestion.iter().flat_map(|hcl| hcl.lines());
    let lines = [message].into_iter().chain(&units).chain(notes).chain(help).map(String::as_str).chain(suggestion);
    lines.map(|line| visible(line).into_owned()).collect()
}
