//! What a plan would fail on, destroy, or silently pass over.

use super::{Action, Old, Plan, Prior, Reason, ResourceChange, Stored, holds_data};
use crate::address::Address;
use crate::diagnostic::{codes, fault};
use crate::hashing::{HashMap, HashSet};
use crate::schema::Effect;
use crate::terraform::Instance;
use crate::value::{Str, Value};
use crate::versions::{Behaviour, Versions};
use crate::world::Run;

/// What may change and would force a replacement. What a snapshot withholds is no sign of a change.
fn possible_force(step: &ResourceChange, prior: &Prior) -> Option<String> {
    let stored = prior.objects.get(step.moved_from.as_ref().unwrap_or(&step.address));
    let is_withheld = |name: &str| matches!(stored.and_then(|it| it.get(name)), Some(Old::Withheld));
    let mut differences = step.comparison.iter().flat_map(|it| &it.differences);
    let argument =
        differences.find(|it| !is_withheld(&it.name) && it.parts.iter().any(|part| part.effect == Effect::Replaces));
    let trigger = || step.causes.iter().find(|cause| cause.reason == Reason::Trigger).map(|it| it.name.to_string());
    argument.map(|it| format!("its `{}`", it.name)).or_else(trigger)
}

impl Plan {
    /// Reports what `prevent_destroy` would refuse. `why` explains a step by its index.
    pub fn report_prevented(&self, run: &mut Run, why: &dyn Fn(usize) -> String) {
        let guarded = self.evaluation.instances.iter().filter(|it| it.prevents_destroy && !it.is_speculative);
        let guarded: HashMap<String, &Instance> = guarded.map(|it| (Address(&it.address).without_keys(), it)).collect();
        for (index, step) in self.steps.iter().enumerate().filter(|_| !guarded.is_empty()) {
            if let (Action::Replace | Action::Delete, Some(instance)) =
                (step.action, guarded.get(&Address(&step.address).without_keys()))
            {
                let fault =
                    fault!(codes::DESTROY_PREVENTED, "the plan fails, since {} has `prevent_destroy`", step.address);
                let flag = instance.resource.lifecycle.prevent_destroy.as_ref();
                run.report(fault.note(why(index)).at(flag.and_then(|flag| flag.span())));
            }
        }
    }

    /// Reports the triggers that come or go under a resource that stays, since that fires nothing.
    pub fn report_silent_triggers(&self, run: &mut Run, prior: &Prior) {
        let mut told = HashSet::default();
        for (instance, reference) in
            self.evaluation.instances.iter().flat_map(|it| it.references.iter().map(move |to| (it, to)))
        {
            let step =
                self.step(&instance.address).filter(|it| it.comparison.is_some() && it.action != Action::Replace);
            let address = reference.address();
            if step.is_none() || !told.insert((instance.block(), address.clone())) {
                continue;
            }
            let created =
                self.steps_of(&address).find(|step| step.action == Action::Create).map(|step| (step, "created"));
            if let Some((target, _)) = created.filter(|_| run.may_have(Behaviour::CreatedTriggers)) {
                let (target, dependent) = (&target.address, &instance.address);
                let tools = Versions::having(Behaviour::CreatedTriggers);
                let fault = fault!(
                    codes::VERSION_DEPENDENT,
                    "{target} is created, which replaces {dependent} under {tools}, and not under other tools and versions"
                );
                run.may_lack(Behaviour::CreatedTriggers).then(|| run.report(fault.at(reference.span)));
                continue;
            }
            if step.is_some_and(|step| step.action == Action::Unknown) {
                continue;
            }
            let deleted =
                || prior.within(&address).find_map(|old| self.step(old).filter(|step| step.action == Action::Delete));
            if let Some((target, fate)) = created.or_else(|| deleted().map(|step| (step, "deleted"))) {
                let (target, dependent) = (&target.address, &instance.address);
                let fault = fault!(codes::TRIGGER_SILENT, "{target} is {fate}, which does not replace {dependent}");
                let help = format!(
                    "if the trigger was renamed, add a `moved` block; to replace now, apply with `-replace={dependent}`"
                );
                run.report(fault.help(help).at(reference.span));
            }
        }
    }

    /// Reports each resource that holds data and is destroyed, or is if an uncertain change is one.
    pub fn report_lost_data(&self, run: &mut Run, prior: &Prior, why: &dyn Fn(usize) -> String) {
        for (index, step) in self.steps.iter().enumerate() {
            let (fate, note) = match step.action {
                Action::NoOp | Action::Create | Action::Forget | Action::Update => continue,
                _ if !holds_data(&step.kind) => continue,
                Action::Delete => ("is deleted, and its data is lost", None),
                _ if step.keeps_old => continue,
                Action::Replace => ("is replaced, and its data is lost", Some(why(index))),
                Action::Change | Action::Unknown => {
                    let Some(force) = possible_force(step, prior) else { continue };
                    ("may be replaced, and its data lost", Some(format!("{force} may change, which would replace it")))
                }
            };
            let mut fault = fault!(codes::DATA_DESTROYED, "{} {fate}", step.address);
            fault.notes.extend(note);
            run.report(fault.at(step.span));
        }
    }

    /// Reports each resource that is deleted while its like is created under another address.
    pub fn report_unmoved(&self, run: &mut Run, prior: &Prior) {
        // What refers to a resource that is renamed too differs, so only what is known is compared.
        let likeness = |kind: &Str, arguments: &mut dyn Iterator<Item = (&str, &Value)>| {
            let set = arguments.filter(|(_, value)| !value.is_null());
            let known = set.map(|(name, it)| (name, if it.is_wholly_known() { it.untyped() } else { Value::NULL }));
            (kind.clone(), Value::record(known).fingerprint())
        };
        let mut alike: HashMap<_, (Vec<&Str>, Vec<&Instance>)> = HashMap::default();
        for step in self.steps.iter().filter(|step| step.action == Action::Delete) {
            let has_values = |it: &&Stored| it.arguments.iter().all(|(_, old)| old.value().is_some());
            if let Some(stored) = prior.objects.get(&step.address).filter(has_values) {
                let mut arguments =
                    stored.arguments.iter().filter_map(|(name, old)| Some((name.as_str(), old.value()?)));
                alike.entry(likeness(&stored.kind, &mut arguments)).or_default().0.push(&step.address);
            }
        }
        if alike.is_empty() {
            return;
        }
        let is_created = |it: &&Instance| self.step(&it.address).is_some_and(|step| step.action == Action::Create);
        let is_telling = |it: &&Instance| it.arguments.members().any(|value| value.as_text().is_some());
        for instance in self.evaluation.instances.iter().filter(is_created).filter(is_telling) {
            let found = alike.get_mut(&likeness(&instance.resource.kind, &mut instance.arguments.entries()));
            found.into_iter().for_each(|(_, created)| created.push(instance));
        }
        let mut pairs: Vec<_> = (alike.values())
            .filter(|(deleted, created)| deleted.len() == 1 && created.len() == 1)
            .map(|(deleted, created)| (deleted[0], created[0]))
            .collect();
        pairs.sort_unstable_by_key(|(from, _)| *from);
        for (from, Instance { address: to, resource, .. }) in pairs {
            let fault = fault!(codes::LOOKS_MOVED, "{from} is deleted, and created again as {to}");
            let fault = fault.help("to keep it, add this to the root module".to_owned());
            run.report(fault.suggest(format!("moved {{\n  from = {from}\n  to   = {to}\n}}\n")).at(resource.span));
        }
    }
}
