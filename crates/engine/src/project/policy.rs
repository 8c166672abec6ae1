//! The `allow` and `finding` blocks, which say what a team makes of each kind of finding.

use super::{Reader, strings};
use crate::diagnostic::{Code, Fault, Severity, codes, did_you_mean, fault};
use crate::syntax::{Block, Body};
use crate::value::Type;
use crate::vfs::path;
use crate::wildcard::Glob;

#[derive(Default)]
pub(crate) struct Policy {
    allowances: Vec<Allowance>,
    severities: Vec<(&'static Code, Severity)>,
}

/// One `allow` block.
pub(crate) struct Allowance {
    code: &'static Code,
    /// Paths from the project's folder.
    units: Vec<Glob>,
}

impl Allowance {
    pub fn covers(&self, unit: &str) -> bool {
        self.units.iter().any(|pattern| pattern.matches(unit))
    }
}

impl Policy {
    pub(super) fn read(reader: &mut Reader, body: &Body) -> Self {
        Self {
            allowances: body.blocks_of("allow").filter_map(|block| allowance(reader, block)).collect(),
            severities: body.blocks_of("finding").filter_map(|block| severity(reader, block)).collect(),
        }
    }

    pub fn allowances(&self, code: &Code) -> impl Iterator<Item = &Allowance> {
        self.allowances.iter().filter(move |allowance| allowance.code.name == code.name)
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
    Some(Allowance { code: code?, units: strings(units).iter().map(|unit| Glob::parse(&path::clean(unit))).collect() })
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

impl super::Project {
    /// The faults of the unit in the absolute folder `dir` that are not allowed, with the project's severities.
    pub fn judged<'a>(&self, dir: &str, faults: impl IntoIterator<Item = &'a Fault>) -> Vec<Fault> {
        let is_allowed =
            |fault: &&Fault| self.policy.allowances(fault.code).any(|it| it.covers(&path::relative(&self.dir, dir)));
        let graded =
            |fault: &Fault| fault.clone().with_severity(self.policy.severity(fault.code).unwrap_or(fault.severity));
        faults.into_iter().filter(|fault| !is_allowed(fault)).map(graded).collect()
    }
}
