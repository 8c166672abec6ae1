//! Faults folded into findings, and the project's say on them.

use crate::diagnostic::Fault;
use crate::project::Project;
use crate::tree::Unit;
use crate::vfs::path;
use crate::world::HashMap;

pub(crate) struct Finding<'a> {
    pub fault: Fault,
    pub units: Vec<&'a Unit>,
    /// It is about the units together, as a collision is, and not about each of them.
    joint: bool,
}

#[derive(Default)]
pub(super) struct Findings<'a> {
    all: Vec<Finding<'a>>,
    places: HashMap<Fault, usize>,
}

impl<'a> Findings<'a> {
    /// Adds a fault of one unit, or of none. One that several units have is a single finding.
    pub fn add(&mut self, fault: &Fault, unit: Option<&'a Unit>) {
        let place = self.places.get(fault).copied().unwrap_or_else(|| {
            self.places.insert(fault.clone(), self.all.len());
            self.all.push(Finding { fault: fault.clone(), units: Vec::new(), joint: false });
            self.all.len() - 1
        });
        let units = &mut self.all[place].units;
        units.extend(unit.filter(|unit| units.last().is_none_or(|last| last.id != unit.id)));
    }

    /// Adds a fault that these units have only together.
    pub fn add_joint(&mut self, fault: Fault, units: Vec<&'a Unit>) {
        self.all.push(Finding { fault, units, joint: true });
    }

    /// Drops what the project allows, and applies its severities.
    pub fn under(mut self, project: &Project) -> Vec<Finding<'a>> {
        let policy = &project.policy;
        let name = |unit: &Unit| path::relative(&project.dir, &unit.dir);
        self.all.retain_mut(|Finding { fault, units, joint }| {
            fault.severity = policy.severity(fault.code).unwrap_or(fault.severity);
            let allowances = || policy.allowances(fault.code);
            if units.is_empty() {
                return !allowances().any(|allowance| allowance.covers("*"));
            }
            // Sharing is allowed among the units of one block, so a newcomer is still caught.
            if *joint {
                return !allowances().any(|allowance| units.iter().all(|unit| allowance.covers(&name(unit))));
            }
            units.retain(|unit| !allowances().any(|allowance| allowance.covers(&name(unit))));
            !units.is_empty()
        });
        self.all
    }
}
