//! The report of `state`.

use super::{DIM, RED, ReportFormat, ReportStatus, Reported, Writer, YELLOW, count, fold, visible};
use crate::api::{Certainty, StateAnswer};

/// One long path must not push every address off the screen.
const WIDEST_COLUMN: usize = 60;

impl Reported for StateAnswer {
    fn write(&self, out: &mut Writer) -> Option<ReportStatus> {
        if out.options.format != ReportFormat::Text {
            return None;
        }
        let mut diagnostics = self.diagnostics.clone();
        diagnostics.extend(fold(self.units.iter().map(|(path, unit)| (path, &unit.diagnostics))));
        show_addresses(out, self);
        out.findings(&diagnostics);
        writeln!(out, "{}", summary(self));
        writeln!(out, "{DIM}{}{DIM:#}", self.coverage.summary);
        Some(ReportStatus::of(&diagnostics, false))
    }
}

fn show_addresses(out: &mut Writer, answer: &StateAnswer) {
    let width = answer.units.keys().map(|path| path.chars().count()).max().unwrap_or(0).min(WIDEST_COLUMN);
    for (path, unit) in &answer.units {
        write!(out, "{:width$}  ", visible(path));
        let has_errors = ReportStatus::of(&unit.diagnostics, false) == ReportStatus::Errors;
        match (&unit.address, &unit.backend) {
            (Some(address), _) => writeln!(out, "{}", visible(address)),
            (None, Some(backend)) => writeln!(out, "{DIM}no address ({}){DIM:#}", visible(backend)),
            (None, None) if has_errors => writeln!(out, "{DIM}no address{DIM:#}"),
            (None, None) => writeln!(out, "{DIM}unknown: no backend in the files that are here{DIM:#}"),
        }
    }
    if !answer.units.is_empty() {
        writeln!(out);
    }
}

fn summary(answer: &StateAnswer) -> String {
    let mut parts = vec![count(answer.units.len(), "unit")];
    let open = answer.units.values().filter(|unit| unit.id.is_none()).count();
    parts.extend((open > 0).then(|| format!("{open} with an address that is not fully known")));
    for (certainty, noun, style) in
        [(Certainty::Certain, "collision", RED), (Certainty::Possible, "possible collision", YELLOW)]
    {
        let found = answer.collisions.iter().filter(|collision| collision.certainty == certainty).count();
        parts.extend((found > 0).then(|| format!("{style}{}{style:#}", count(found, noun))));
    }
    parts.extend(answer.collisions.is_empty().then(|| "no collision".to_owned()));
    parts.join(", ") + "."
}
