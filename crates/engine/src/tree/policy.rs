//! The project's say on a fault of some units.

use super::{Session, Unit};
use crate::diagnostic::Fault;
use crate::project::{Allowance, Project};
use crate::vfs::path;

impl Unit {
    /// A block names a unit by its folder, or as `FOLDER@ENVIRONMENT`.
    pub fn is_named_by(&self, project: &Project, allowance: &Allowance) -> bool {
        let folder = path::relative(&project.dir, &self.dir);
        allowance.covers(&folder)
            || self.environment_name().is_some_and(|it| allowance.covers(&format!("{folder}@{it}")))
    }
}

impl<'a> Session<'a> {
    /// Gives `fault` the project's severity, takes out of `units` those for which it is allowed, and tells whether
    /// anything is left of it. One that `is_joint` is about the units together. `used` hears of each block that counts.
    pub fn judge(
        &self,
        fault: &mut Fault,
        units: &mut Vec<&Unit>,
        is_joint: bool,
        used: &mut dyn FnMut(&'a Allowance),
    ) -> bool {
        let (project, had_units) = (self.project, !units.is_empty());
        fault.severity = project.policy.severity(fault.code).unwrap_or(fault.severity);
        for allowance in project.policy.allowances.iter().filter(|allowance| fault.is(allowance.code)) {
            let (count, is_named) = (units.len(), |unit: &&Unit| unit.is_named_by(project, allowance));
            // Sharing is allowed among the units of one block, so a newcomer is still caught.
            let is_allowed = if had_units { units.iter().all(is_named) } else { allowance.covers("*") };
            units.retain(|unit| is_joint || !is_named(unit));
            if is_allowed || units.len() < count {
                used(allowance);
            }
            if is_allowed {
                return false;
            }
        }
        true
    }

    /// The faults of one unit that are not allowed, with the project's severities.
    pub fn judged<'f>(&self, unit: &Unit, faults: impl IntoIterator<Item = &'f Fault>) -> Vec<Fault> {
        let mut faults: Vec<Fault> = faults.into_iter().cloned().collect();
        faults.retain_mut(|fault| self.judge(fault, &mut vec![unit], false, &mut |_| {}));
        faults
    }
}
