//! The plan of one unit, with the causes of each action.

use super::edited_lines::EditFinder;
use super::flow::{ChangedOutput, Fleet, Inflow, Outflow, exported};
use super::normal_form::is_same_expression;
use super::refusals::{self, Legacy};
use super::side::digest_of_feed;
use super::{ChangedVariable, Comparison, Difference, Held, MASKING, Side, Status};
use crate::diagnostic::{Fault, Severity, Span, codes};
use crate::hashing::{HashMap, HashSet};
use crate::plan::{
    Action, AfterApply, ArgumentChange, Cause, Code, EditedCode, Knowledge, Plan, PlanJson, Prior, Providers, Reason,
    ResourceChange, Searched, SecretSources, Upstream, Verdict, compare,
};
use crate::terraform::{Detail, Feed, Instance, SettingKey};
use crate::tree::{Deployment, Entry, Unit};
use crate::value::{Key, OriginKind, Secrets, Str, Value};
use crate::vfs::path;
use crate::world::Run;

pub(crate) struct Explained {
    pub address: Str,
    pub action: Action,
    pub moved_from: Option<Str>,
    pub arguments: Vec<ArgumentChange>,
    pub causes: Vec<Cause>,
    pub explanation: String,
    /// The edited line at which the explanation ends.
    pub edit: Option<Span>,
}

/// The pack that was chosen for one provider of a unit.
pub(crate) struct UsedPack {
    pub source: Str,
    pub version: Str,
    pub locked: Option<Str>,
    /// Its name, if the host has not loaded it.
    pub missing: Option<&'static str>,
}

impl UsedPack {
    pub(super) fn all(knowledge: &Knowledge) -> Vec<Self> {
        let chosen = knowledge.schemas.iter().flat_map(|schemas| schemas.chosen());
        chosen
            .map(|(source, it)| Self { source, missing: it.missing(), version: it.version, locked: it.locked })
            .collect()
    }
}

pub(super) struct Forecast<'a> {
    pub comparison: &'a Comparison<'a>,
    pub inflow: &'a Inflow<'a>,
    pub old: &'a Side,
    pub new: &'a Side,
    /// There is no state yet, and `old` is empty.
    pub is_first: bool,
}

#[derive(Default)]
pub(super) struct Planned {
    pub is_analysed: bool,
    pub resources: Vec<Explained>,
    pub packs: Vec<UsedPack>,
    /// Those that differ only through the outputs of other units.
    pub variables: Vec<ChangedVariable>,
    /// The variables that feed an argument which holds something sensitive.
    pub secret_variables: HashSet<Str>,
    pub secrets: Secrets,
    /// The plan as `tofu show -json` has it, if that is wanted.
    pub json: Option<Value>,
    pub unread: Vec<Str>,
    /// The output of another unit changes something in this one.
    pub is_reached: bool,
    pub outflow: Outflow,
    pub faults: Vec<Fault>,
}

/// The old version of a unit, evaluated as the new one is about to be.
struct Deployed {
    prior: Prior,
    providers: Providers,
    variables: Value,
    legacy: Legacy,
    blocks: Vec<Value>,
    secrets: Secrets,
    secret_sources: SecretSources,
    code: Code,
    instances: Vec<Instance>,
}

/// Gives the old version with more secrets marked in it.
type Remarked<'a> = &'a dyn Fn(&Secrets) -> Option<Deployed>;

impl Forecast<'_> {
    pub fn make(&self, entry: &Entry, difference: &Difference) -> Planned {
        let old = self.inflow.old.filter(|_| !self.is_first);
        let old = old.and_then(|fleet| Some((fleet, fleet.entry(&self.old.path)?)));
        let is_alike = old.is_some() || (self.is_first && self.inflow.old.is_some());
        let deployed = |with_outputs, secrets: Option<&Secrets>| {
            old.map(|(fleet, entry)| self.deployed(fleet, entry, with_outputs, secrets)).transpose()
        };
        let remarked = |with_outputs, secrets: &Secrets| deployed(with_outputs, Some(secrets)).ok().flatten();
        let planned = |deployed: Option<Deployed>, with_outputs| {
            self.inflow.new.load(entry, with_outputs && is_alike, |run, deployment, knowledge| {
                let unit = Some(if self.is_first { &self.new.path } else { &self.old.path }).filter(|_| is_alike);
                let knowledge = Knowledge { unit: unit.map(String::as_str), ..knowledge };
                let remarked = |secrets: &Secrets| remarked(with_outputs, secrets);
                self.plan(run, (&entry.unit, deployment), knowledge, (deployed.as_ref(), &remarked), difference)
            })
        };
        let new_errors = match deployed(true, None).map(|deployed| planned(deployed, true)) {
            Ok(Ok(planned)) => return planned,
            Ok(Err(errors)) if difference.status == Status::Unchanged && !self.inflow.changed.is_empty() => errors,
            _ => Vec::new(),
        };
        let mut unfed = deployed(false, None).and_then(|deployed| planned(deployed, false)).unwrap_or_default();
        (unfed.outflow.is_cut_off, unfed.is_reached) = (true, !new_errors.is_empty());
        let note = "this happens once the units that it reads from are applied";
        unfed.faults.extend(new_errors.into_iter().map(|fault| fault.with_severity(Severity::Warning).note(note)));
        unfed
    }

    /// `secrets` are those of the new version, if they are known.
    fn deployed(
        &self,
        fleet: &Fleet,
        entry: &Entry,
        with_outputs: bool,
        secrets: Option<&Secrets>,
    ) -> Result<Deployed, Vec<Fault>> {
        fleet.load(entry, with_outputs, |run, deployment, knowledge| {
            let knowledge = Knowledge { unit: Some(&self.old.path), secrets, ..knowledge };
            let caches = &fleet.session.caches.terraform;
            let Searched { evaluation, secrets, code, sources } =
                knowledge.search(run, caches, deployment, (Detail::Settings, MASKING));
            let is_partial = self.old.meaning.prior.is_partial || evaluation.is_partial;
            Deployed {
                prior: Prior { is_partial, ..Prior::of(&evaluation) },
                providers: Providers::of(&evaluation.settings),
                variables: deployment.variables(run, caches).clone(),
                legacy: Legacy::of(run, deployment, &evaluation),
                blocks: terragrunt_blocks(deployment),
                secrets,
                secret_sources: sources,
                code,
                instances: evaluation.instances,
            }
        })
    }

    fn plan(
        &self,
        run: &mut Run,
        (unit, deployment): (&Unit, &Deployment),
        knowledge: Knowledge,
        (old, remarked): (Option<&Deployed>, Remarked),
        difference: &Difference,
    ) -> Planned {
        let caches = &self.inflow.new.session.caches.terraform;
        let make = |run: &mut Run, old: Option<&Deployed>, knowledge| {
            let start = (old.map_or(&self.old.meaning.prior, |it| &it.prior).clone(), self.comparison.hasher);
            Plan::make(run, caches, deployment, (Detail::Settings, MASKING), start, knowledge)
        };
        let mut plan = make(run, old, knowledge);
        // What is a secret in either version is one in both.
        let mut secrets = old.map(|old| old.secrets.clone()).unwrap_or_default();
        knowledge.find_secrets(&plan.evaluation, &mut secrets);
        let (code, mut sources) = knowledge.secret_sources(run, caches, (deployment, &plan.evaluation), &mut secrets);
        let received = deployment.variables(run, caches);
        if let Some(old) = old {
            sources.variables.extend(old.secret_sources.variables.iter().cloned());
            sources
                .variables
                .iter()
                .for_each(|name| secrets.add_versions([old.variables.get(name), received.get(name)]));
        }
        let remarked = old.filter(|old| secrets.len() > old.secrets.len()).and_then(|_| remarked(&secrets));
        let old = remarked.as_ref().or(old);
        let prior = old.map_or(&self.old.meaning.prior, |it| &it.prior);
        // A provider may be configured from anything in the module, so its tags are known only now.
        let providers = Providers::of(&plan.evaluation.settings);
        let retagged = old.map(|old| [&old.providers, &providers]).filter(|[old, new]| new.has_other_tags_than(old));
        let knowledge = Knowledge { secrets: Some(&secrets).filter(|it| it.len() > 0), ..knowledge };
        if retagged.is_some() || knowledge.secrets.is_some() {
            plan = make(run, old, Knowledge { providers: retagged, ..knowledge });
        }
        let fed = old.filter(|_| !self.inflow.changed.is_empty());
        let reconfigured = fed.map(|old| providers.differing(&old.providers)).unwrap_or_default();
        let spared = |key: &SettingKey, instance: &Instance| {
            knowledge.schema(instance).is_some()
                && old.is_some_and(|old| providers.differs_in_tags_alone(&old.providers, key))
        };
        self.doubt(&mut plan, deployment, difference, (&[&difference.settings[..], &reconfigured].concat(), &spared));
        // What the evaluation found is told already. Only a plan shows which keys it cannot know.
        let aside = &mut Run::new(run.world);
        aside.versions = run.versions;
        let keys = plan.evaluation.refusals.iter().filter(|fault| fault.is(&codes::UNKNOWN_KEYS));
        keys.for_each(|fault| aside.report(fault.clone()));
        refusals::doubt_bare_removals(aside, &mut plan);
        if let Some(old) = old {
            old.legacy.spare_kept(aside, &mut plan);
            // At another address the state is a new one.
            let is_same_state = match (&self.old.meaning.state, &self.new.meaning.state) {
                (Some(old), Some(new)) => !old.held.differs(&new.held, &self.comparison.hasher),
                (old, new) => old.is_none() && new.is_none(),
            };
            if is_same_state {
                deployment.unit.enter(aside);
                old.legacy.report_lockout(aside, deployment, &plan);
            }
            refusals::report_orphans(aside, &plan, &old.providers, &providers);
        }

        let is_listed = |name: &str| difference.variables.iter().any(|variable| variable.name == name);
        let variables = old.iter().filter(|_| !self.old.alone_lacks_a_file(self.new)).flat_map(|old| {
            deployment.variables(run, caches).entries().filter_map(|(name, after)| {
                let before = old.variables.get(name).filter(|before| *before != after && !is_listed(name))?;
                Some(ChangedVariable {
                    name: name.into(),
                    before: Some(Held::Value(before.clone())),
                    after: Some(after.clone()),
                })
            })
        });
        let variables: Vec<ChangedVariable> = variables.collect();
        let changed = |run: &mut Run, feed: &Feed, value: &Value| match feed {
            Feed::Variable(name) if is_listed(name) => Some(Cause::new(Reason::Variable, name)),
            Feed::Variable(name) => {
                let after = variables.iter().find(|variable| variable.name == *name)?.after.as_ref()?;
                self.inflow.cause_of(after).or_else(|| Some(Cause::new(Reason::Variable, name)))
            }
            Feed::Resource { attribute, .. } => {
                self.inflow.cause_of(value).filter(|_| attribute.as_deref() == Some("outputs"))
            }
            Feed::File(id) | Feed::Folder(id) => (self.is_edited(run, feed))
                .then(|| Cause::new(Reason::File, &run.world.display(run.world.files.path(*id)))),
        };
        let mut causes = plan.causes(run, &changed);
        let finder = EditFinder::new(self.comparison.edits, self.inflow.new.session, unit);
        if let Some(old) = old.filter(|_| self.comparison.edits.has_module_file()) {
            let mut edited = EditedCode::new([&old.code, &code], is_same_expression);
            let earlier: HashMap<&Str, &Instance> = old.instances.iter().map(|it| (&it.address, it)).collect();
            plan.add_edited_code(&mut causes, &mut |instance, argument| {
                let moved_from = plan.step(&instance.address).and_then(|step| step.moved_from.as_ref());
                let was = earlier.get(moved_from.unwrap_or(&instance.address));
                was.is_some_and(|was| edited.is_behind([was, instance], argument))
            });
        }
        // Of several edits, any may have had no effect.
        let edit_behind = |step: Option<&ResourceChange>, own: &[Cause]| {
            let (step, roots) = plan.roots(step, own, &causes).filter(|_| old.is_some())?;
            if roots.len() > 1 && roots.iter().any(|cause| cause.reason == Reason::Argument) {
                return finder.only();
            }
            let mut edits = roots.into_iter().map(|cause| edit_of(&finder, (step, cause), difference));
            edits.next()?.filter(|first| edits.all(|other| other == Some(*first)))
        };

        let is_unread = |it: &Instance| {
            it.resource.kind == "terraform_remote_state"
                && knowledge.remote_state.is_none_or(|read| read(&it.arguments).is_none())
        };
        let is_cut_off = deployment.variables(run, caches).comes_from(OriginKind::Output)
            || plan.evaluation.instances.iter().any(is_unread);
        let mut outflow = Outflow { is_cut_off: is_cut_off || !reconfigured.is_empty(), ..Outflow::default() };
        if let Some(unit) = knowledge.unit.filter(|_| self.inflow.is_read) {
            let resolver = &mut AfterApply { knowledge, plan: Some(&plan) };
            outflow.outputs =
                exported(deployment, &deployment.evaluate(run, caches, Detail::Values, MASKING, resolver), unit, false);
            let old = self.inflow.old.and_then(|fleet| fleet.outputs_of(&self.old.path)).filter(|_| !self.is_first);
            for ((name, planned), feed) in plan.evaluation.outputs.iter().zip(&plan.evaluation.output_feeds) {
                let Some(value) = outflow.outputs.as_ref().and_then(|outputs| outputs.get(name)) else { continue };
                let verdict = old.and_then(|old| old.get(name)).map_or(Verdict::Maybe, |old| compare(old, value));
                if verdict != Verdict::No {
                    let own = plan.causes_in(run, *feed, planned, &changed);
                    let written = || finder.only().or_else(|| finder.within(planned.site(), false));
                    let edit = if own.is_empty() { written() } else { edit_behind(None, &own) };
                    let why = plan.because(None, &own, &causes);
                    let upstream = Upstream { edit, ..Upstream::new(&self.new.path, verdict == Verdict::Yes, &why) };
                    outflow.changed.push(ChangedOutput { name: name.clone(), value: value.clone(), upstream });
                }
            }
            // Whoever reads an output that is gone has to be looked at too.
            let is_gone = |name: &str| outflow.outputs.as_ref().is_some_and(|outputs| outputs.get(name).is_none());
            let gone = old.into_iter().flat_map(Value::entries).filter(|(name, _)| is_gone(name));
            let upstream = Upstream::new(&self.new.path, true, "");
            let gone: Vec<_> = gone
                .map(|(name, _)| ChangedOutput { name: name.into(), value: Value::NULL, upstream: upstream.clone() })
                .collect();
            outflow.changed.extend(gone);
        }

        // The first evaluation has reported all that these can, except for a limit that only they meet.
        let mut faults: Vec<Fault> =
            run.record.faults.iter().filter(|fault| !fault.is_recoverable()).cloned().collect();
        plan.report_prevented(aside, &|index| plan.explain(index, &causes));
        plan.report_silent_triggers(aside, prior);
        plan.report_lost_data(aside, prior, &|index| plan.explain(index, &causes));
        plan.report_unmoved(aside, prior);
        let json = self.comparison.json.filter(|wanted| wanted.covers(&self.new.path)).map(|wanted| {
            let providers = [old.map_or(&providers, |old| &old.providers), &providers];
            let writer = PlanJson {
                plan: &plan,
                prior,
                variables: received,
                secret_sources: &sources,
                knowledge,
                providers,
                masking: wanted.masking,
                has_errors: run.record.has_errors() || unit.record.has_errors(),
            };
            writer.write(aside)
        });
        faults.extend(aside.record.faults.iter().cloned());

        let is_acted_on = |step: &ResourceChange| step.action != Action::NoOp || step.moved_from.is_some();
        let shown = plan.steps.iter().enumerate().filter(|(_, step)| self.comparison.all || is_acted_on(step));
        let resources = shown.map(|(index, step)| Explained {
            address: step.address.clone(),
            action: step.action,
            moved_from: step.moved_from.clone(),
            arguments: step.arguments().cloned().collect(),
            causes: causes[index].clone(),
            explanation: plan.explain(index, &causes),
            edit: edit_behind(Some(step), &causes[index]),
        });
        let passes_on = difference.status == Status::Unchanged && !outflow.changed.is_empty();
        let has_cause = causes.iter().flatten().any(|cause| cause.reason == Reason::Output);
        let comes_or_goes = plan.steps.iter().any(|step| matches!(step.action, Action::Create | Action::Delete));
        Planned {
            is_analysed: deployment.module_dir().is_some() && !plan.evaluation.is_partial,
            resources: resources.collect(),
            packs: UsedPack::all(&knowledge),
            secret_variables: sources.variables,
            is_reached: fed.is_some()
                && (fed.is_some_and(|old| old.blocks != terragrunt_blocks(deployment))
                    || !variables.is_empty()
                    || !reconfigured.is_empty()
                    || has_cause
                    || comes_or_goes
                    || passes_on),
            variables,
            outflow,
            faults,
            json,
            unread: plan.evaluation.unread.iter().map(|module| module.address.clone()).collect(),
            secrets: secrets.clone(),
        }
    }

    fn is_edited(&self, run: &mut Run, feed: &Feed) -> bool {
        let (Feed::File(id) | Feed::Folder(id)) = feed else { return false };
        let absolute = run.world.files.path(*id);
        let old = |absolute: &str| self.old.files.get(run.world.display(absolute).as_str());
        let (was, was_sought) = (old(absolute), path::ancestors(absolute).skip(1).any(|dir| old(dir).is_some()));
        match (was, digest_of_feed(run, feed)) {
            (Some(was), Some((_, digest))) => was.differs(&Held::Value(digest), &self.comparison.hasher),
            (was, None) => was.is_some(),
            // A file that the old version did not read may well have been there.
            (None, Some(_)) => was_sought || self.comparison.edits.is_edited(absolute),
        }
    }
}

/// The edited line behind the cause at which an explanation ends.
fn edit_of(
    finder: &EditFinder,
    (step, cause): (Option<&ResourceChange>, &Cause),
    difference: &Difference,
) -> Option<Span> {
    match cause.reason {
        Reason::Output => cause.upstream.as_ref()?.edit,
        Reason::Variable => {
            let variable = difference.variables.iter().find(|it| it.name == cause.name)?;
            finder.of_variable(&cause.name, variable.before.as_ref().and_then(Held::value), variable.after.as_ref()?)
        }
        Reason::Argument => {
            let parts = step?.arguments().filter(|it| it.path.0.first() == Some(&Key::Name(cause.name.clone())));
            finder
                .of_argument(&step?.address, &parts.min_by_key(|it| std::cmp::Reverse((it.effect, it.verdict)))?.path.0)
        }
        Reason::Added => finder.only().or_else(|| finder.within(step?.span, true)),
        Reason::File | Reason::Provider | Reason::Removed => finder.only(),
        _ => None,
    }
}

/// Where an output can go in a unit's configuration, besides its inputs.
fn terragrunt_blocks(deployment: &Deployment) -> Vec<Value> {
    let Some(config) = deployment.unit.config() else { return Vec::new() };
    let terraform = config.terraform.iter();
    let blocks = terraform.flat_map(|it| [&it.extra_arguments, &it.before_hooks, &it.after_hooks, &it.error_hooks]);
    let blocks = blocks.flatten().chain(&config.generate).map(|block| &block.fields);
    let settings = config.settings.iter().map(|(_, value)| value);
    blocks.chain(settings).chain(&config.remote_state).chain(&config.source).cloned().collect()
}
