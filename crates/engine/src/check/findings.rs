//! Faults folded into findings, and the project's say on them.

use crate::diagnostic::{Code, Fault, codes, fault};
use crate::hashing::{HashMap, HashSet};
use crate::project::Allowance;
use crate::tree::{Session, Tree, Unit};

/// An `allow` for one of these may be at work in `diff`, though `check` finds nothing.
static ONLY_IN_OTHER_COMMANDS: [&Code; 4] =
    [&codes::DESTROY_PREVENTED, &codes::INVALID_TRIGGER, &codes::STATE_MOVED, &codes::TRIGGER_SILENT];

pub(crate) struct Finding<'a> {
    pub fault: Fault,
    pub units: Vec<&'a Unit>,
    /// It is about the units together, as a collision is, and not about each of them.
    pub joint: bool,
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
        units.extend(unit.filter(|unit| units.last().is_none_or(|last| !std::ptr::eq(*last, *unit))));
    }

    /// Adds a fault that these units have only together.
    pub fn add_joint(&mut self, fault: Fault, units: Vec<&'a Unit>) {
        self.all.push(Finding { fault, units, joint: true });
    }

    /// Drops what the project allows, and applies its severities.
    pub fn under(mut self, session: &Session) -> Vec<Finding<'a>> {
        self.all.retain_mut(|it| session.judge(&mut it.fault, &mut it.units, it.joint, &mut |_| {}));
        self.all
    }

    /// The same for all the findings of `tree`, with one more for each `allow` block that does nothing.
    pub fn of_whole_tree(mut self, session: &Session, tree: &Tree) -> Vec<Finding<'a>> {
        let (project, setup, mut used) = (session.project, &session.world.setup, HashSet::default());
        self.all
            .retain_mut(|it| session.judge(&mut it.fault, &mut it.units, it.joint, &mut |it| _ = used.insert(it.span)));
        // A block may be for what lies outside the folder, or in another environment.
        let sees_all = project.dir == setup.dir && setup.environment.is_none();
        let is_idle = |allowance: &&Allowance| match ONLY_IN_OTHER_COMMANDS.contains(&allowance.code) {
            true => !tree.deployed().any(|entry| entry.unit.is_named_by(project, allowance)),
            false => !used.contains(&allowance.span) && *allowance.code != codes::UNUSED_ALLOW,
        };
        let mut idle = Self::default();
        for Allowance { code, span, .. } in project.policy.allowances.iter().filter(|_| sees_all).filter(is_idle) {
            let fault = fault!(codes::UNUSED_ALLOW, "this block allows no `{}` finding", code.name);
            idle.add(&fault.help("remove it, or correct its `units`".to_owned()).at(*span), None);
        }
        self.all.append(&mut idle.under(session));
        self.all
    }
}

/// Makes one finding of the many that one line causes, each with other words.
pub(crate) fn fold_by_place(findings: Vec<Finding>) -> Vec<Finding> {
    const MOST_AT_ONE_PLACE: usize = 3;
    let place = |it: &Finding| Some((it.fault.code.name, it.fault.severity, it.fault.span.filter(|_| !it.joint)?));
    let mut counts = HashMap::<_, usize>::default();
    findings.iter().filter_map(place).for_each(|place| *counts.entry(place).or_default() += 1);
    let (mut folded, mut firsts) = (Vec::<Finding>::new(), HashMap::default());
    for mut finding in findings {
        let Some(place) = place(&finding).filter(|place| counts[place] > MOST_AT_ONE_PLACE) else {
            folded.push(finding);
            continue;
        };
        let first = *firsts.entry(place).or_insert(folded.len());
        match folded.get_mut(first) {
            Some(first) => first.units.append(&mut finding.units),
            None => {
                finding.fault.notes.push(format!("this line causes {} more like it", counts[&place] - 1));
                folded.push(finding);
            }
        }
    }
    for first in firsts.into_values() {
        folded[first].units.sort_by_key(|unit| &unit.path);
        folded[first].units.dedup_by_key(|unit| &unit.path);
    }
    folded
}
