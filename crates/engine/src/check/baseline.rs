//! The findings of an older version, which a change is not to be blamed for.

use super::Finding;
use crate::diagnostic::{Severity, codes};
use crate::hashing::{HashMap, HashSet};
use crate::project::PROJECT_FILE;
use crate::vfs::path;
use crate::world::World;

/// A finding without its line, which any edit can move.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Identity {
    code: &'static str,
    severity: Severity,
    file: Option<String>,
    message: String,
}

impl Identity {
    fn of(world: &World, Finding { fault, .. }: &Finding) -> Self {
        let file = fault.span.map(|span| world.display(world.files.path(span.file)));
        Self { code: fault.code.name, severity: fault.severity, file, message: fault.message.clone() }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Baseline {
    /// How often each unit has a finding. One that belongs to no unit goes under the empty name.
    single: HashMap<Identity, HashMap<String, usize>>,
    /// The units of each collision and cycle.
    joint: HashMap<&'static str, Vec<HashSet<String>>>,
}

impl Baseline {
    pub fn of(world: &World, findings: &[Finding]) -> Self {
        let mut baseline = Self::default();
        for finding in findings {
            let units = finding.units.iter().map(|unit| unit.path.clone());
            if finding.joint && !finding.units.is_empty() {
                baseline.joint.entry(finding.fault.code.name).or_default().push(units.collect());
                continue;
            }
            let counts = baseline.single.entry(Identity::of(world, finding)).or_default();
            units.chain(finding.units.is_empty().then(String::new)).for_each(|it| *counts.entry(it).or_default() += 1);
        }
        baseline
    }

    /// Leaves of `findings` what is new, for the units in which it is new.
    pub fn subtract(mut self, world: &World, findings: &mut Vec<Finding>) {
        findings.retain_mut(|finding| {
            let (identity, fault) = (Identity::of(world, finding), &finding.fault);
            // These say that the check itself is not the one that was meant.
            let is_in_project = identity.file.as_deref().is_some_and(|file| path::name(file) == PROJECT_FILE);
            let is_of_request = [&codes::CANCELLED, &codes::INVALID_REQUEST, &codes::NO_UNITS].contains(&fault.code);
            if is_of_request || (is_in_project && fault.is_error()) {
                return true;
            }
            if finding.joint && !finding.units.is_empty() {
                let mut earlier = self.joint.get(identity.code).into_iter().flatten();
                return !earlier.any(|units| finding.units.iter().all(|unit| units.contains(&unit.path)));
            }
            let Some(counts) = self.single.get_mut(&identity) else { return true };
            let mut is_new =
                |unit: &str| counts.get_mut(unit).filter(|left| **left > 0).map(|left| *left -= 1).is_none();
            if finding.units.is_empty() {
                return is_new("");
            }
            finding.units.retain(|unit| is_new(&unit.path));
            !finding.units.is_empty()
        });
    }
}
