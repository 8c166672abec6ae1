//! Plans the units in dependency order, each against the outputs that the plans before it leave.
//!
//! The first comparison takes every output of a dependency as a symbol that stays the same. Here the units that it has
//! found changed, and those that read from them, are evaluated again on both sides with what the modules compute.

use std::sync::Mutex;

use super::side::Evaluated;
use super::{Compared, Comparison, Difference, MASKING, Side, Status};
use crate::diagnostic::Fault;
use crate::eval::evaluation_order;
use crate::footprint::{Links, Surroundings, Ties};
use crate::hashing::HashMap;
use crate::plan::{self, Cause, Knowledge, Reason, SecretTakers, Upstream};
use crate::schema::{Catalog, Schemas};
use crate::state::{self, Owners};
use crate::terraform::{Detail, Evaluation, Family, SettingKind};
use crate::terragrunt::Mocks;
use crate::threads::par_map;
use crate::tree::{Deployment, Entry, Session};
use crate::value::{Str, Value};
use crate::vfs::path;
use crate::world::Run;

/// The old version, where its files are at hand.
#[derive(Clone, Copy)]
pub(crate) struct Earlier<'a> {
    pub around: &'a Surroundings<'a>,
    /// Those of its deployed units come first.
    pub links: &'a [Links],
}

/// An output that is not, or may not be, what it was.
pub(super) struct ChangedOutput {
    pub name: Str,
    pub value: Value,
    pub upstream: Upstream,
}

/// What a unit passes on to those that read from it.
#[derive(Default)]
pub(super) struct Outflow {
    /// None if its module cannot be read whole.
    pub outputs: Option<Value>,
    pub changed: Vec<ChangedOutput>,
    /// It was planned without some outputs of other units: they make it fail, or it is not known whose they are.
    pub is_cut_off: bool,
}

/// The units of one version, and the outputs that are known so far.
pub(super) struct Fleet<'a> {
    pub session: &'a Session<'a>,
    catalog: &'a Catalog,
    entries: Vec<&'a Entry>,
    positions: HashMap<&'a str, usize>,
    /// For each entry, those that it may read from.
    needs: Vec<Vec<usize>>,
    /// For each entry, whether it may read from a unit that is not among them.
    is_loose: Vec<bool>,
    owners: Owners<'a>,
    /// By [`Self::key`].
    outputs: HashMap<Str, Value>,
    secret_takers: SecretTakers,
}

/// All that planning one unit is given.
pub(super) struct Inflow<'a> {
    /// None against a snapshot.
    pub old: Option<&'a Fleet<'a>>,
    pub new: &'a Fleet<'a>,
    /// Of the units that it reads from.
    pub changed: Vec<&'a ChangedOutput>,
    /// Some unit reads from it.
    pub is_read: bool,
}

impl<'a> Fleet<'a> {
    fn new(around: &'a Surroundings<'a>, links: &[&'a Links], catalog: &'a Catalog) -> Self {
        let entries: Vec<&Entry> = around.tree.deployed().collect();
        let links = &links[..entries.len()];
        let Ties { possible: needs, is_loose, .. } = Ties::between(links);
        let states = links.iter().enumerate().filter_map(|(index, links)| Some((index, links.state.as_ref()?)));
        let (owners, outputs) = (Owners::new(states), HashMap::default());
        let positions = entries.iter().enumerate().map(|(index, entry)| (entry.unit.path.as_str(), index)).collect();
        Self {
            session: around.session,
            catalog,
            entries,
            positions,
            needs,
            is_loose,
            owners,
            outputs,
            secret_takers: SecretTakers::default(),
        }
    }

    pub fn of_earlier(earlier: Earlier<'a>, catalog: &'a Catalog) -> Self {
        Self::new(earlier.around, &Vec::from_iter(earlier.links), catalog)
    }

    fn position(&self, unit: &str) -> Option<usize> {
        self.positions.get(unit).copied()
    }

    /// The absolute folder of an entry, with its environment where its name has that.
    fn key(&self, index: usize) -> Str {
        path::resolve(&self.session.world.setup.dir, &self.entries[index].unit.path).into()
    }

    /// The unit at a path.
    pub fn entry(&self, unit: &str) -> Option<&'a Entry> {
        self.position(unit).map(|index| self.entries[index])
    }

    /// The outputs of the unit at a path, if they are known.
    pub fn outputs_of(&self, unit: &str) -> Option<&Value> {
        self.outputs.get(&self.key(self.position(unit)?))
    }

    /// All that `readers` read from, directly or not.
    fn upstream_of(&self, readers: impl Iterator<Item = usize>) -> Vec<bool> {
        Ties::closure(&self.needs, readers.flat_map(|reader| self.needs[reader].iter().copied()))
    }

    /// The wanted entries in batches, each of which reads only from earlier ones.
    fn batches(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
        let (mut depths, mut batches) = (vec![0; self.entries.len()], Vec::new());
        for index in evaluation_order(&self.needs).nodes.into_iter().filter(|index| is_wanted(*index)) {
            let depth = self.needs[index].iter().map(|needed| depths[*needed]).max().unwrap_or(0);
            batches.resize(batches.len().max(depth + 1), Vec::new());
            batches[depth].push(index);
            depths[index] = depth + 1;
        }
        batches
    }

    /// Loads a unit, with the outputs of its dependencies if `with_outputs`. Fails with the errors that it then has: they may
    /// come from an output that only a mock has, and they would hide changes.
    pub fn load<T>(
        &self,
        entry: &Entry,
        with_outputs: bool,
        work: impl FnOnce(&mut Run, &Deployment, Knowledge) -> T,
    ) -> Result<T, Vec<Fault>> {
        let (world, with_outputs) = (self.session.world, with_outputs && !self.outputs.is_empty());
        let mut run = Run::new(world);
        run.outputs = Some(&self.outputs).filter(|_| with_outputs);
        let reads_outputs = with_outputs && !entry.unit.record.output_sources.is_empty();
        let fed = reads_outputs.then(|| entry.unit.reevaluate(&mut run, self.session, Mocks::Unknown));
        let deployment = Deployment::load(&mut run, fed.as_ref().unwrap_or(&entry.unit));
        let requirements = plan::requirements(&mut run, &self.session.caches.terraform, &deployment);
        let schemas = Schemas::new(self.catalog, &*world.host, requirements);
        let reads_state = std::cell::Cell::new(false);
        let remote_state = |arguments: &Value| {
            let [owner] = self.owners.of(&state::read_by(world, &deployment, arguments)?)[..] else { return None };
            self.outputs.get(&self.key(owner)).filter(|_| with_outputs).inspect(|_| reads_state.set(true)).cloned()
        };
        let knowledge = Knowledge {
            schemas: Some(&schemas),
            remote_state: Some(&remote_state),
            secret_takers: Some(&self.secret_takers),
            ..Knowledge::default()
        };
        let result = work(&mut run, &deployment, knowledge);
        match (reads_outputs || reads_state.get()) && run.record.has_errors() {
            true => Err(run.finish().faults.into_iter().filter(Fault::is_error).collect()),
            false => Ok(result),
        }
    }

    /// The outputs of a unit in which nothing has just changed. `unit` is its path in the old version.
    fn steady_outputs(&self, entry: &Entry, unit: &str) -> Option<Value> {
        let outputs = |with_outputs| {
            self.load(entry, with_outputs, |run, deployment, knowledge| {
                let (knowledge, caches) = (Knowledge { unit: Some(unit), ..knowledge }, &self.session.caches.terraform);
                let (evaluation, _) = knowledge.evaluate(run, caches, deployment, (Detail::Values, MASKING));
                exported(deployment, &evaluation, unit, true)
            })
        };
        outputs(true).or_else(|_| outputs(false)).ok().flatten()
    }
}

/// The outputs as other units see them; none unless all are known to be there.
pub(super) fn exported(deployment: &Deployment, evaluation: &Evaluation, unit: &str, is_steady: bool) -> Option<Value> {
    let is_whole = deployment.module_dir().is_some() && !evaluation.is_partial && !evaluation.outputs.is_empty();
    let outputs = Some(Value::object(evaluation.outputs.clone())).filter(|_| is_whole)?;
    let outputs = if is_steady { crate::terraform::settled(&outputs, "") } else { outputs };
    Some(outputs.unmarked_for_state().exported_by(&unit.into()))
}

impl Inflow<'_> {
    /// The changed output that `value` most likely comes from.
    pub fn cause_of(&self, value: &Value) -> Option<Cause> {
        // A variable may have converted it.
        let normal = |value: &Value| plan::normal_form(Family::Other, "", value);
        let (origins, value) = (value.origins(), &normal(value));
        let likeness = |output: &Value| {
            let output = &normal(output);
            let is_quoted = output.as_text().zip(value.as_text()).is_some_and(|(part, whole)| whole.contains(part));
            let shares_origin = output.origins().iter().any(|origin| origins.contains(origin));
            (output == value, shares_origin, is_quoted || value.members().any(|member| member == output))
        };
        let output = self.changed.iter().rev().max_by_key(|output| likeness(&output.value))?;
        Some(Cause { upstream: Some(output.upstream.clone()), ..Cause::new(Reason::Output, &output.name) })
    }
}

impl Comparison<'_> {
    /// Describes each unit that differs or that a changed output reaches. `sides` has, for each deployed unit, its old
    /// side and, if it is to be listed anyway, its new one.
    pub(super) fn plan_in_order(
        &self,
        around: &Surroundings,
        catalog: &Catalog,
        units: &mut [Compared],
        sides: Vec<(Option<&Side>, Option<Evaluated>)>,
    ) {
        let is_listed: Vec<bool> = sides.iter().map(|(_, new)| new.is_some()).collect();
        if !is_listed.contains(&true) {
            return;
        }
        let (mut links, mut verdicts) = (Vec::new(), Vec::new());
        for Compared { links: own, difference, has_unfollowed_outputs, .. } in units {
            links.push(&*own);
            verdicts.push((difference, has_unfollowed_outputs));
        }
        let mut new = Fleet::new(around, &links, catalog);
        let listed = (0..is_listed.len()).filter(|index| is_listed[*index]);
        let readers = if self.earlier.is_some() { Ties::reversed(&new.needs) } else { vec![Vec::new(); sides.len()] };
        let is_reached = Ties::closure(&readers, listed);
        let reached = || (0..is_reached.len()).filter(|index| is_reached[*index]);
        let old_paths: Vec<&str> = (sides.iter().zip(&new.entries))
            .map(|((old, _), entry)| old.map_or(entry.unit.path.as_str(), |old| &old.path))
            .collect();
        let old = self.earlier.map(|earlier| {
            let mut old = Fleet::of_earlier(earlier, catalog);
            let is_read = old.upstream_of(reached().filter_map(|index| old.position(old_paths[index])));
            for batch in old.batches(|index| is_read[index]) {
                let outputs = par_map(&batch, |it| old.steady_outputs(old.entries[*it], &old.entries[*it].unit.path));
                let keys: Vec<Str> = batch.iter().map(|index| old.key(*index)).collect();
                old.outputs.extend(keys.into_iter().zip(outputs).filter_map(|(key, outputs)| Some((key, outputs?))));
            }
            old
        });
        let is_read = new.upstream_of(reached().filter(|_| old.is_some()));

        let slots: Vec<_> = verdicts.into_iter().zip(sides).map(|slot| Mutex::new(Some(slot))).collect();
        let mut changed: Vec<Vec<ChangedOutput>> = slots.iter().map(|_| Vec::new()).collect();
        for batch in new.batches(|index| is_reached[index] || is_read[index]) {
            let outflows = par_map(&batch, |&index| {
                let ((difference, has_unfollowed_outputs), (old_side, evaluated)) = slots[index].lock().ok()?.take()?;
                let changed: Vec<_> = new.needs[index].iter().flat_map(|needed| &changed[*needed]).collect();
                let (entry, with_outputs) = (new.entries[index], !changed.is_empty());
                let inflow = Inflow { old: old.as_ref(), new: &new, changed, is_read: is_read[index] };
                let filled = old_side
                    .filter(|old| old.is_untouched && with_outputs)
                    .map(|_| Side::evaluate(around, entry, None).side);
                let old_side = filled.as_ref().or(old_side);
                let evaluated = evaluated.or_else(|| with_outputs.then(|| Side::evaluate(around, entry, old_side)));
                let outflow =
                    evaluated.map(|it| difference.describe(self, around, Some((entry, &inflow)), (old_side, it)));
                let outflow = outflow.unwrap_or_default();
                let is_unseen = with_outputs && (outflow.is_cut_off || new.is_loose[index]);
                *has_unfollowed_outputs = is_unseen || hides_changed_outputs(difference, &outflow);
                let is_steady = difference.status == Status::Unchanged && inflow.is_read;
                let steady = || Outflow { outputs: new.steady_outputs(entry, old_paths[index]), ..Outflow::default() };
                Some(if is_steady { steady() } else { outflow })
            });
            for (index, outflow) in batch.into_iter().zip(outflows.into_iter().map(Option::unwrap_or_default)) {
                let key = new.key(index);
                new.outputs.extend(outflow.outputs.map(|outputs| (key, outputs)));
                changed[index] = outflow.changed;
            }
        }
    }
}

/// Whether a unit may change more of its outputs than its plan shows.
fn hides_changed_outputs(difference: &Difference, outflow: &Outflow) -> bool {
    let is_followed = outflow.outputs.is_some() && difference.hits.is_empty() && difference.old_state.is_none();
    // `doubts` makes verdicts unknown once the plan is made, so the planned outputs do not show that.
    let kinds = [SettingKind::Provider, SettingKind::ChosenProvider, SettingKind::PassedProviders];
    let causes = || difference.resources.iter().flat_map(|resource| &resource.causes);
    let is_doubted = difference.settings.iter().any(|key| kinds.contains(&key.kind))
        || causes().any(|cause| cause.reason == Reason::Unseen);
    difference.status != Status::Unchanged && (is_doubted || !is_followed)
}
