//! Findings over a whole tree.
//!
//! Each deployment is examined once and leaves a small verdict, which is kept until something that it read changes.
//! Findings that concern several units are made from the verdicts.

mod findings;
mod fleet;
mod ignore;
mod state;
mod triggers;

use std::sync::Arc;

pub(crate) use findings::Finding;
pub(crate) use state::collision_findings;

use crate::diagnostic::FileId;
use crate::tree::{Deployment, Session, Tree, Unit};
use crate::world::{Changes, HashMap, Record, Run, par_map};

/// What is known of one deployment once its module has been examined.
struct Verdict {
    unit: Arc<Unit>,
    record: Record,
    wiring: fleet::Wiring,
    state: Option<state::StateVerdict>,
}

impl Verdict {
    fn reach(session: &Session, unit: &Arc<Unit>) -> Self {
        let mut run = Run::new(session.world);
        let deployment = Deployment::load(&mut run, unit);
        let state = state::check(&mut run, session, &deployment);
        triggers::check(&mut run, session, &deployment);
        let wiring = fleet::check(&mut run, session, &deployment);
        ignore::check(&mut run, session, &deployment);
        Self { unit: unit.clone(), record: run.finish(), wiring, state }
    }
}

#[derive(Default)]
pub(crate) struct Checker {
    verdicts: HashMap<FileId, Verdict>,
}

impl Checker {
    pub fn forget(&mut self, changes: &Changes) {
        self.verdicts.retain(|_, verdict| !changes.affect(&verdict.record));
    }

    /// Every finding once, with the units that it concerns, as the project's policy has it.
    pub fn findings<'a>(&'a mut self, session: &Session, tree: &'a Tree) -> Vec<Finding<'a>> {
        let is_new =
            |unit: &&Arc<Unit>| self.verdicts.get(&unit.id).is_none_or(|verdict| !Arc::ptr_eq(&verdict.unit, unit));
        let new: Vec<&Arc<Unit>> = tree.deployed().map(|entry| &entry.unit).filter(is_new).collect();
        let reached = par_map(&new, |unit| Verdict::reach(session, unit));
        self.verdicts.extend(reached.into_iter().map(|verdict| (verdict.unit.id, verdict)));
        let verdicts: Vec<&Verdict> = tree.deployed().filter_map(|entry| self.verdicts.get(&entry.unit.id)).collect();

        let mut findings = findings::Findings::default();
        tree.loose_faults().for_each(|fault| findings.add(fault, None));
        for (entry, verdict) in tree.deployed().zip(&verdicts) {
            entry.faults().chain(&verdict.record.faults).for_each(|fault| findings.add(fault, Some(&entry.unit)));
        }
        for (fault, units) in tree.ordering_cycles(session.world) {
            findings.add_joint(fault, units);
        }
        let states = verdicts.iter().filter_map(|verdict| Some((&*verdict.unit, verdict.state.as_ref()?)));
        state::check_together(session, states, &mut findings);
        fleet::findings(session, &verdicts, &mut findings);
        ignore::project_faults(session).into_iter().for_each(|fault| findings.add_joint(fault, Vec::new()));
        findings.under(session.project)
    }
}
