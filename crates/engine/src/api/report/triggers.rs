//! The report of `triggers`.

use super::{
    BOLD, DIM, GREEN, RED, ReportFormat, ReportStatus, Reported, Writer, YELLOW, count, fold, name_units, visible,
};
use crate::api::{Trigger, TriggerKind, TriggersAnswer};

/// Enough of a fingerprint to tell two apart by eye.
const DIGITS_SHOWN: usize = 12;

impl Reported for TriggersAnswer {
    fn write(&self, out: &mut Writer) -> Option<ReportStatus> {
        if out.options.format != ReportFormat::Text {
            return None;
        }
        let mut diagnostics = self.diagnostics.clone();
        diagnostics.extend(fold(self.units.iter().map(|(path, unit)| (path, &unit.diagnostics))));
        for (path, unit) in self.units.iter().filter(|(_, unit)| !unit.triggers.is_empty()) {
            writeln!(out, "{BOLD}{}{BOLD:#}", visible(path));
            unit.triggers.iter().for_each(|(address, trigger)| show(out, address, trigger));
            writeln!(out);
        }
        out.findings(&diagnostics);
        let triggers = self.units.values().map(|unit| unit.triggers.len()).sum();
        writeln!(out, "{} in {}.", count(triggers, "trigger"), count(self.units.len(), "unit"));
        writeln!(out, "{DIM}{}{DIM:#}", self.coverage.summary);
        Some(ReportStatus::of(&diagnostics, false))
    }
}

fn show(out: &mut Writer, address: &str, trigger: &Trigger) {
    let (style, kind) = match trigger.kind {
        TriggerKind::Stable => (GREEN, "stable"),
        TriggerKind::Volatile => (RED, "volatile"),
        _ => (YELLOW, "unknown"),
    };
    let fingerprint = trigger.fingerprint.as_deref().unwrap_or("(sensitive)");
    writeln!(out, "  {}  {style}{kind}{style:#}  {DIM}{fingerprint:.DIGITS_SHOWN$}{DIM:#}", visible(address));
    let Trigger { files, variables, unknowns, replaces, .. } = trigger;
    for (label, names) in [("files", files), ("variables", variables), ("unknown", unknowns), ("replaces", replaces)] {
        if !names.is_empty() {
            writeln!(out, "    {DIM}{label:<9}{DIM:#}  {}", visible(&name_units(names)));
        }
    }
}
