//! One unit compared with what it was.

use super::side::{Named, State, digest_of_feed};
use super::{Held, Side};
use crate::diagnostic::{Fault, Severity, codes, fault};
use crate::terraform::{Detail, Evaluation, Family, Feed, Instance, without_keys};
use crate::tree::{Deployment, Entry, Session};
use crate::triggers::{self, Action, Cause, Plan, Printer, Reason, Verdict};
use crate::value::{Marks, Masking, OriginKind, Str, Value};
use crate::vfs::path;
use crate::world::{HashSet, Run};

pub(crate) struct Options {
    pub masking: Masking,
    pub printer: Printer,
    /// Plans the units that are unchanged too.
    pub all: bool,
}

/// A variable that is not what it was. An old value is absent from a snapshot, though the variable was there.
pub(crate) struct ChangedVariable {
    pub name: Str,
    pub before: Option<Held>,
    pub after: Option<Value>,
}

pub(crate) struct Explained {
    pub address: Str,
    pub action: Action,
    pub moved_from: Option<Str>,
    pub causes: Vec<Cause>,
    pub explanation: String,
}

#[derive(Default)]
pub(crate) struct Difference {
    pub is_changed: bool,
    /// Its path in the old version, if it was there.
    pub old_path: Option<String>,
    pub is_analysed: bool,
    pub variables: Vec<ChangedVariable>,
    pub settings: Vec<Str>,
    pub resources: Vec<Explained>,
    pub state: Option<String>,
    /// Where the state was, if that is somewhere else.
    pub old_state: Option<String>,
    /// The unknowns that are taken to be what they were.
    pub assumed: Vec<Str>,
    pub faults: Vec<Fault>,
}

/// The names that only one side has, or that have different values.
fn differing<'a>(old: &'a Named, new: &'a Named, printer: &'a Printer) -> impl Iterator<Item = &'a Str> {
    let changed = new.iter().filter(|(name, held)| old.get(*name).is_none_or(|old| !old.is_same(held, printer)));
    changed.map(|(name, _)| name).chain(old.keys().filter(|name| !new.contains_key(*name)))
}

impl Difference {
    pub(super) fn of(session: &Session, entry: &Entry, old: Option<&Side>, options: &Options) -> Self {
        let (mut run, printer, nothing) = (Run::new(session.world), &options.printer, Side::default());
        let (new, deployment, applied) = Side::evaluate(&mut run, session, entry, options.masking);
        let mut difference = Self { old_path: old.map(|old| old.path.clone()), ..Self::default() };
        let moved = old.and_then(|old| state_move(old, &new, printer));
        if let Some(old) = old {
            let changed = |name: &Str| {
                let after = new.variables.get(name).and_then(Held::value).cloned();
                ChangedVariable { name: name.clone(), before: old.variables.get(name).cloned(), after }
            };
            difference.variables = differing(&old.variables, &new.variables, printer).map(changed).collect();
            difference.settings = differing(&old.settings, &new.settings, printer).cloned().collect();
        }
        difference.is_changed = old.is_none_or(|old| old.path != new.path || !old.prior.is_same(&new.prior, printer))
            || moved.is_some()
            || !difference.variables.is_empty()
            || !difference.settings.is_empty();
        if !difference.is_changed && !options.all {
            return difference;
        }

        difference.is_analysed = deployment.module_dir().is_some() && !applied.is_partial;
        difference.state = new.state.as_ref().map(|state| state.text.clone());
        // In another folder with another address, the unit starts from nothing.
        let start = old.filter(|old| old.path == new.path || moved.is_none()).unwrap_or(&nothing);
        if let Some((was, fault)) = moved {
            difference.old_state = Some(was.text.clone());
            run.report(fault.at(entry.unit.config().and_then(|config| config.remote_state.as_ref()?.site())));
        }
        difference.plan(&mut run, session, &deployment, (start, &new), options);
        difference.assume(assumptions(&new, &applied));
        let (policy, name) = (&session.project.policy, path::relative(&session.project.dir, &entry.unit.dir));
        let faults = entry.faults().cloned().chain(run.finish().faults);
        let faults = faults.filter(|fault| !policy.allowances(fault.code).any(|allowance| allowance.covers(&name)));
        let graded = |fault: Fault| policy.severity(fault.code).into_iter().fold(fault, Fault::with_severity);
        Self { faults: faults.map(graded).collect(), ..difference }
    }

    fn plan(
        &mut self,
        run: &mut Run,
        session: &Session,
        deployment: &Deployment,
        (old, new): (&Side, &Side),
        options: &Options,
    ) {
        let (caches, detail) = (&session.caches.terraform, (Detail::Settings, options.masking));
        let mut plan = Plan::make(run, caches, deployment, detail, old.prior.clone(), options.printer);
        // A configuration that fails lacks resources that nobody has removed.
        if new.prior.is_partial {
            plan.doubt(&|step| (step.action == Action::Delete).then(|| Cause::new(Reason::Unlisted, &step.address)));
        }
        self.doubt_under_changed_providers(&mut plan, old, new);
        let variables: HashSet<&Str> = self.variables.iter().map(|variable| &variable.name).collect();
        let causes = plan.causes(run, &|run, feed| match feed {
            Feed::Variable(name) => variables.contains(name),
            Feed::File(file) if digest_of_feed(run, feed).is_none() => {
                old.files.contains_key(run.world.display(run.world.files.path(*file)).as_str())
            }
            _ => digest_of_feed(run, feed).is_some_and(|(name, digest)| {
                old.files.get(&name).is_none_or(|old| !old.is_same(&Held::Value(digest), &options.printer))
            }),
        });
        triggers::report_missing_targets(run, &plan.evaluation, &old.prior);
        plan.report_prevented(run, &|index| plan.explain(index, &causes));
        plan.report_silent_triggers(run, &old.prior);
        for (index, step) in plan.steps.iter().enumerate() {
            if options.all || step.action != Action::NoOp || step.moved_from.is_some() {
                self.resources.push(Explained {
                    address: step.address.clone(),
                    action: step.action,
                    moved_from: step.moved_from.clone(),
                    causes: causes[index].clone(),
                    explanation: plan.explain(index, &causes),
                });
            }
        }
    }

    /// Keeps the unknowns that are not among the data sources and modules already said to differ.
    fn assume(&mut self, mut labels: Vec<Str>) {
        let data = self.settings.iter().filter_map(|name| name.strip_suffix(".arguments")).map(without_keys);
        let data = data.filter_map(|address| Some(address[address.find("data.")?..].to_owned()));
        let modules = self.resources.iter().filter(|it| it.action != Action::NoOp).map(|it| it.address.to_string());
        let differing: HashSet<String> = data.chain(modules).collect();
        labels.retain(|label| !differing.contains(label.as_str()));
        self.assumed = labels;
    }

    /// A provider's region or default tags reach its resources through no argument.
    fn doubt_under_changed_providers(&self, plan: &mut Plan, old: &Side, new: &Side) {
        let provider_in = |name: &'_ Str| {
            let provider = name.strip_prefix("provider.").or_else(|| Some(name.rsplit_once(".provider.")?.1))?;
            let is_on_both = old.settings.contains_key(name) && new.settings.contains_key(name);
            (is_on_both || !provider.contains('.')).then(|| Str::from(provider))
        };
        let changed: Vec<Str> = self.settings.iter().filter_map(provider_in).collect();
        let reassigned: HashSet<&str> =
            self.settings.iter().filter_map(|name| name.strip_suffix(".provider")).collect();
        let reaching = |instance: &Instance| {
            let resource = &instance.resource;
            let used = resource.provider.as_deref().or(resource.kind.split('_').next()).unwrap_or_default();
            // A call may hand any configuration of a provider to its module.
            let local_name = |provider: &'_ str| Str::from(provider.split('.').next().unwrap_or_default());
            let reaches = |provider: &&Str| {
                *provider == used
                    || (instance.address.starts_with("module.") && local_name(provider) == local_name(used))
            };
            let provider = changed
                .iter()
                .find(reaches)
                .map(Str::as_str)
                .or(reassigned.contains(instance.address.as_str()).then_some(used));
            provider
                .filter(|_| instance.family() == Family::Other)
                .map(|provider| (instance.address.clone(), Str::from(provider)))
        };
        let modules =
            plan.evaluation.unread.iter().filter_map(|module| Some((module.address.clone(), changed.first()?.clone())));
        let doubted: crate::world::HashMap<Str, Str> =
            plan.evaluation.instances.iter().filter_map(reaching).chain(modules).collect();
        plan.doubt(&|step| {
            let provider = doubted.get(&step.address).filter(|_| step.action == Action::NoOp)?;
            Some(Cause::new(Reason::Provider, provider))
        });
    }
}

/// The old state and the finding, if the unit no longer looks there.
fn state_move<'a>(old: &'a Side, new: &Side, printer: &Printer) -> Option<(&'a State, Fault)> {
    let (was, is) = old.state.as_ref().zip(new.state.as_ref())?;
    // A state file in the unit's own folder moves with the folder.
    let in_folder =
        |state: &'_ State, side: &'_ Side| state.text.strip_prefix(&format!("{}/", side.path)).map(str::to_owned);
    if was.held.is_same(&is.held, printer) || in_folder(was, old).is_some_and(|file| Some(file) == in_folder(is, new)) {
        return None;
    }
    let values = was.held.value().zip(is.held.value());
    let is_certain =
        (was.is_known && is.is_known) || values.is_some_and(|(a, b)| triggers::compare(a, b) == Verdict::Yes);
    let (verb, severity) = if is_certain { ("moves", Severity::Error) } else { ("may move", Severity::Warning) };
    let mut fault = fault!(codes::STATE_MOVED, "the state of {} {verb} from {} to {}", new.path, was.text, is.text);
    fault.notes.extend((old.path != new.path).then(|| format!("the unit was in {}", old.path)));
    let help = "migrate the state before the next apply, or the old one is orphaned and everything is created again";
    Some((was, fault.with_severity(severity).help(help.to_owned())))
}

/// The unknowns that reach the unit from outside, which could hide a change.
fn assumptions(side: &Side, evaluation: &Evaluation) -> Vec<Str> {
    let named = side.variables.values().chain(side.settings.values()).filter_map(Held::value);
    let arguments = evaluation.instances.iter().map(|instance| &instance.arguments);
    let mut labels: Vec<Str> = Vec::new();
    for value in named.chain(arguments).chain(evaluation.unread.iter().map(|module| &module.arguments)) {
        let is_secret = value.deep_marks().has(Marks::CONFIDENTIAL);
        value.visit_unknowns(&mut |unknown| {
            let is_outside = |kind, label: &str| match kind {
                OriginKind::Provider => label.starts_with("data."),
                kind => !matches!(kind, OriginKind::Volatile | OriginKind::Error),
            };
            let outside = unknown.origins().iter().filter(|origin| is_outside(origin.kind, &origin.label));
            // A loop over a sensitive collection can put one of its members into a label.
            labels.extend(outside.map(|origin| match origin.label.split_once("(\"").filter(|_| is_secret) {
                Some((function, _)) => ecow::eco_format!("{function}(…)"),
                None => origin.label.clone(),
            }));
        });
    }
    labels.sort_unstable();
    labels.dedup();
    labels
}
