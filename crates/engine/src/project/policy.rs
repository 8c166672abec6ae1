//! The `allow` and `finding` blocks, which say what a team makes of each kind of finding.

use super::{Reader, UnitPatterns};
use crate::diagnostic::{Code, Severity, Span, codes, did_you_mean, fault};
use crate::syntax::{Block, Body};
use crate::value::Type;

#[derive(Default)]
pub(crate) struct Policy {
    pub allowances: Vec<Allowance>,
    severities: Vec<(&'static Code, Severity)>,
}

/// One `allow` block.
pub(crate) struct Allowance {
    pub code: &'static Code,
    pub span: Option<Span>,
    units: UnitPatterns,
}

impl Allowance {
    pub fn covers(&self, unit: &str) -> bool {
        self.units.covers(unit)
    }
}

impl Policy {
    pub(super) fn read(reader: &mut Reader, body: &Body) -> Self {
        Self {
            allowances: body.blocks_of("allow").filter_map(|block| allowance(reader, block)).collect(),
            severities: body.blocks_of("finding").filter_map(|block| severity(reader, block)).collect(),
        }
    }

    pub fn severity(&self, code: &Code) -> Option<Severity> {
        self.severities.iter().rfind(|(known, _)| known.name == code.name).map(|(_, severity)| *severity)
    }
}

fn code(reader: &mut Reader, block: &Block) -> Option<&'static Code> {
    let name = reader.label(block, "the code of a finding")?;
    let hint = || did_you_mean(name, codes::all().map(|code| code.name));
    let unknown = || {
        fault!(codes::INVALID_VALUE, "no finding has the code `{name}`")
            .help(hint())
            .at(reader.anchor.span(block.range))
    };
    let code = codes::named(name).ok_or_else(unknown);
    reader.run.recover(code)
}

fn allowance(reader: &mut Reader, block: &Block) -> Option<Allowance> {
    reader.expect(&block.body, &["units", "reason"], &[]);
    let (code, units) = (code(reader, block), reader.required(block, "units", &Type::list(Type::String)));
    let reason = reader.required(block, "reason", &Type::String)?;
    if reason.as_text()?.trim().is_empty() {
        reader
            .run
            .report(fault!(codes::INVALID_VALUE, "`reason` must say why the finding is allowed").at(reason.site()));
        return None;
    }
    Some(Allowance { code: code?, span: reader.anchor.span(block.range), units: UnitPatterns::new(units?) })
}

fn severity(reader: &mut Reader, block: &Block) -> Option<(&'static Code, Severity)> {
    reader.expect(&block.body, &["severity"], &[]);
    let (code, level) = (code(reader, block), reader.required(block, "severity", &Type::String)?);
    match level.as_text()? {
        "error" => Some((code?, Severity::Error)),
        "warning" => Some((code?, Severity::Warning)),
        _ => reader
            .run
            .recover(Err(fault!(codes::INVALID_VALUE, "`severity` must be \"error\" or \"warning\"").at(level.site()))),
    }
}
