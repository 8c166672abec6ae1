//! Findings over a whole tree.
//!
//! Each deployment is examined once and leaves a small verdict, which is kept until something that it read changes.
//! Findings that concern several units are made from the verdicts.

mod arguments;
mod findings;
mod ignore;
mod state;
mod triggers;
mod verdict;
mod wiring;

use std::iter::zip;
use std::sync::Arc;

pub(crate) use findings::{Finding, fold_by_place};
pub(crate) use state::collision_findings;
use verdict::{Evaluated, Verdict};

use crate::files::Changes;
use crate::footprint::Gaps;
use crate::hashing::HashMap;
use crate::sources::AmbiguousPackages;
use crate::threads::par_batches;
use crate::tree::{Deployment, Session, Tree, Unit};
use crate::world::Run;

impl Verdict {
    fn reach_all(session: &Session, units: &[&Arc<Unit>], ambiguous: Option<&AmbiguousPackages>) -> Vec<Self> {
        let caches = &session.caches.terraform;
        let mut runs: Vec<Run> = units.iter().map(|_| Run::new(session.world)).collect();
        runs.iter_mut().for_each(|run| run.ambiguous = ambiguous.cloned());
        let deployments: Vec<_> = runs.iter_mut().zip(units).map(|(run, unit)| Deployment::load(run, unit)).collect();
        let mut batch = Batch { runs, deployments };
        batch.stage(|run, it| _ = it.visible_module(run, caches));
        let states = batch.stage(|run, it| state::check(run, session, it));
        batch.stage(|run, it| _ = it.given(run, caches));
        batch.stage(|run, it| _ = it.variables(run, caches));
        let evaluated = batch.stage(|run, it| {
            let evaluation = triggers::check(run, session, it);
            let pinned = arguments::pinned(run, session, it, &evaluation);
            Evaluated { outputs: wiring::known_outputs(&evaluation), pinned }
        });
        let wirings = batch.stage(|run, it| wiring::check(run, session, it));
        let rest = batch.stage(|run, it| {
            ignore::check(run, session, it);
            (Gaps::of_deployment(run, session, it), run.take_record())
        });
        let (mut verdicts, is_finished) = (Vec::with_capacity(units.len()), !session.world.is_halted());
        for ((unit, state), ((evaluated, wiring), (gaps, record))) in
            zip(zip(units, states), zip(zip(evaluated, wirings), rest))
        {
            verdicts.push(Self { unit: Arc::clone(unit), record, gaps, wiring, evaluated, state, is_finished });
        }
        verdicts
    }
}

/// Units that go through each stage of their checks together.
struct Batch<'a> {
    runs: Vec<Run<'a>>,
    deployments: Vec<Deployment<'a>>,
}

impl Batch<'_> {
    fn stage<T>(&mut self, mut work: impl FnMut(&mut Run, &Deployment) -> T) -> Vec<T> {
        self.runs.iter_mut().zip(&self.deployments).map(|(run, deployment)| work(run, deployment)).collect()
    }
}

#[derive(Default)]
pub(crate) struct Checker {
    /// One for each deployment, in the tree's order, so that the passes after an edit go straight through memory.
    verdicts: Vec<Option<Verdict>>,
    /// The packs that the last findings needed, and that the host has not loaded.
    pub missing_packs: Vec<&'static str>,
    /// By their place, those that count instead, since their modules came from an ambiguous folder.
    revised: HashMap<usize, Verdict>,
}

impl Checker {
    pub fn forget(&mut self, changes: &Changes) {
        self.verdicts.iter_mut().for_each(|slot| drop(slot.take_if(|verdict| changes.affect(&verdict.record))));
    }

    /// Gives each of `units` a verdict: the one that it had, wherever that stood, or else a new one.
    fn update(&mut self, session: &Session, units: &[&Arc<Unit>]) {
        let mut displaced = HashMap::default();
        for (place, slot) in self.verdicts.iter_mut().enumerate() {
            slot.take_if(|verdict| !verdict.is_finished);
            let verdict = slot.take_if(|verdict| units.get(place).is_none_or(|unit| !Arc::ptr_eq(&verdict.unit, unit)));
            displaced.extend(verdict.map(|verdict| (Arc::as_ptr(&verdict.unit), verdict)));
        }
        self.verdicts.resize_with(units.len(), || None);
        let (mut open, mut new) = (Vec::new(), Vec::new());
        for (slot, unit) in self.verdicts.iter_mut().zip(units).filter(|(slot, _)| slot.is_none()) {
            *slot = displaced.remove(&Arc::as_ptr(unit));
            if slot.is_none() {
                open.push(slot);
                new.push(*unit);
            }
        }
        // Verdicts are large, so few are on their way to their slots at a time.
        const AT_A_TIME: usize = 4096;
        for (slots, units) in open.chunks_mut(AT_A_TIME).zip(new.chunks(AT_A_TIME)) {
            let reached = par_batches(units, |units| Verdict::reach_all(session, units, None));
            slots.iter_mut().zip(reached).for_each(|(slot, verdict)| **slot = Some(verdict));
        }
    }

    fn revise(&mut self, session: &Session) {
        let verdicts = || self.verdicts.iter().flatten();
        let ambiguous = AmbiguousPackages::among(verdicts().flat_map(|verdict| &verdict.record.packages));
        let revise = |ambiguous: AmbiguousPackages| {
            let misled =
                verdicts().enumerate().filter(|(_, it)| it.record.packages.iter().any(|it| ambiguous.holds(it)));
            let (places, units): (Vec<_>, Vec<_>) = misled.map(|(place, verdict)| (place, &verdict.unit)).unzip();
            places
                .into_iter()
                .zip(par_batches(&units, |units| Verdict::reach_all(session, units, Some(&ambiguous))))
                .collect()
        };
        self.revised = ambiguous.map(revise).unwrap_or_default();
    }

    /// Those of each deployment, once there are findings.
    pub fn gaps(&self) -> impl Iterator<Item = Gaps> {
        counting(&self.verdicts, &self.revised).map(|verdict| verdict.gaps.clone())
    }

    /// Every finding once, with the units that it concerns, as the project's policy has it.
    pub fn findings<'a>(&'a mut self, session: &Session, tree: &'a Tree) -> Vec<Finding<'a>> {
        self.update(session, &tree.deployed().map(|entry| &entry.unit).collect::<Vec<_>>());
        self.revise(session);
        let verdicts: Vec<&Verdict> = counting(&self.verdicts, &self.revised).collect();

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
        wiring::findings(session, &verdicts, &mut findings);
        self.missing_packs = arguments::findings(session, &verdicts, &mut findings);
        ignore::project_faults(session).into_iter().for_each(|fault| findings.add_joint(fault, Vec::new()));
        findings.of_whole_tree(session, tree)
    }
}

/// The verdict that counts for each deployment.
fn counting<'a>(all: &'a [Option<Verdict>], revised: &'a HashMap<usize, Verdict>) -> impl Iterator<Item = &'a Verdict> {
    all.iter().flatten().enumerate().map(|(place, verdict)| revised.get(&place).unwrap_or(verdict))
}
