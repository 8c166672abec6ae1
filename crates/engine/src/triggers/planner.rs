//! The new configuration evaluated against the old state, one instance after another.

use super::causes::{Cause, Reason};
use super::compare::Verdict;
use super::decide::{Comparison, Renewal, as_terraform_data, attributes};
use super::prior::{UNREAD, Unlisted};
use super::{Action, Plan, Printer, Prior, Step, Stored};
use crate::host::Tool;
use crate::terraform::{
    ANY_KEY, Attributes, Caches, Detail, Evaluation, Family, Instance, Lifecycle, Mode, Module, Refactoring, Reference,
    Resolver, without_keys,
};
use crate::tree::Deployment;
use crate::value::{Masking, OriginKind, Str, Type, Unknown, Value};
use crate::world::{HashSet, Run};

impl Plan {
    pub fn make(
        run: &mut Run,
        caches: &Caches,
        deployment: &Deployment,
        (detail, masking): (Detail, Masking),
        prior: Prior,
        printer: Printer,
    ) -> Self {
        run.start_pass();
        let mut unlisted = Unlisted::default();
        prior.objects.iter().for_each(|(address, object)| unlisted.add(address, object.kind == UNREAD));
        let (plan, forgotten, imported, refactored) = Default::default();
        let mut planner = Planner { plan, prior, unlisted, forgotten, imported, refactored, printer };
        let evaluation = deployment.evaluate(run, caches, detail, masking, &mut planner);
        planner.finish(evaluation)
    }
}

struct Planner {
    plan: Plan,
    prior: Prior,
    /// Where an instance that seems new may already exist.
    unlisted: Unlisted,
    forgotten: Unlisted,
    imported: Unlisted,
    /// The modules from or into which a `moved`, `removed` or `import` block takes something, without their keys.
    refactored: HashSet<String>,
    printer: Printer,
}

impl Resolver for Planner {
    fn enter(&mut self, run: &mut Run, prefix: &str, module: &Module) {
        if let (Some(address), Tool::Tofu) = (prefix.strip_suffix('.'), run.world.setup.tool) {
            self.prior.move_implicitly(address);
        }
        self.prior.apply_moves(run, prefix, module);
        for refactoring in module.refactorings().map(|refactoring| refactoring.under(prefix)) {
            let mut touch =
                |address: &str| self.refactored.extend(modules_around(&without_keys(address)).map(String::from));
            match &refactoring {
                Refactoring::Forgotten(address) => {
                    touch(address);
                    self.forgotten.add_block(address);
                }
                Refactoring::Imported(address) => {
                    touch(address);
                    self.imported.add_block(address);
                }
                Refactoring::Moved { from, to } if self.prior.may_hide(from) => {
                    touch(from);
                    touch(to);
                    self.unlisted.add_block(to);
                }
                Refactoring::Moved { .. } | Refactoring::Destroyed(_) => {}
            }
        }
    }

    fn resolve(&mut self, run: &mut Run, instance: &Instance) -> Attributes {
        if instance.resource.mode != Mode::Managed {
            return instance.read();
        }
        self.prior.move_implicitly(&instance.address);
        let (mut step, origin) = match self.prior.objects.get(&instance.address) {
            Some(stored) => (self.existing(run, instance, stored), stored.address.clone()),
            None => (self.new_step(&instance.address, &instance.resource.kind), instance.address.clone()),
        };
        // What is created is built from the configuration as it is, with nothing ignored.
        let planned = step.comparison.as_ref().filter(|_| step.action != Action::Replace).map(|it| &it.planned);
        let arguments = match planned {
            Some(planned) if step.action == Action::Unknown => either(planned, &instance.arguments),
            Some(planned) => planned.clone(),
            None => instance.arguments.clone(),
        };
        if step.comparison.is_none() && instance.family() == Family::TerraformData && !has_input(&arguments) {
            step.renewal.rest = Verdict::No;
        }
        let attributes = attributes(instance, &origin, &arguments, step.renewal);
        let changes = !matches!(step.action, Action::NoOp | Action::Unknown);
        step.whole = attributes.whole.clone();
        self.plan.add(instance.block(), step);
        Attributes { changes, ..attributes }
    }
}

/// Each start of `address` that could be the address of a module.
fn modules_around(address: &str) -> impl Iterator<Item = &str> {
    address.match_indices('.').map(|(end, _)| &address[..end])
}

fn has_input(arguments: &Value) -> bool {
    arguments.get("input").is_some_and(|input| !input.is_null())
}

/// The arguments of an instance that may or may not be replaced.
fn either(planned: &Value, configured: &Value) -> Value {
    Value::record(planned.entries().map(|(name, kept)| match configured.get(name) {
        Some(new) if !new.is_identical(kept) => {
            let label = format!("an ignored `{name}`");
            let kind = OriginKind::Unsupported;
            (name, Unknown::source(kind, label, Type::Any, &[kept.clone(), new.clone()]).into())
        }
        _ => (name, kept.clone()),
    }))
}

impl Planner {
    fn new_step(&self, address: &Str, kind: &str) -> Step {
        let may_exist = self.prior.is_partial
            || self.unlisted.covers(address)
            || (kind == UNREAD && self.refactored.contains(&without_keys(address)))
            || (address.contains(ANY_KEY) && !self.prior.objects.is_empty());
        match may_exist {
            _ if self.imported.covers(address) => Step::new(address, kind, Action::Unknown, Reason::Imported),
            true => Step::new(address, kind, Action::Unknown, Reason::Unlisted),
            false => Step::new(address, kind, Action::Create, Reason::Added),
        }
    }

    fn existing(&self, run: &mut Run, instance: &Instance, stored: &Stored) -> Step {
        let (family, resource) = (instance.family(), &instance.resource);
        let moved_from = Some(stored.address.clone()).filter(|old| *old != instance.address);
        let converted = match (stored.family(), family) {
            _ if stored.kind == resource.kind => None,
            (Family::Null, Family::TerraformData) => {
                Some(as_terraform_data(stored, &instance.arguments, &self.printer))
            }
            _ => Some(None),
        };
        let Some(stored) = converted.as_ref().map_or(Some(stored), Option::as_ref) else {
            return Step {
                moved_from,
                ..Step::new(&instance.address, &resource.kind, Action::Unknown, Reason::Retyped)
            };
        };
        let comparison = Comparison::new(family, stored, &instance.arguments, &resource.lifecycle, &self.printer);
        let (mut causes, mut replaced) = (Vec::new(), Verdict::No);
        for reference in &instance.references {
            replaced = replaced.max(self.fired(run, reference, &mut causes));
        }
        replaced = replaced.max(family.replacing_argument().map_or(Verdict::No, |name| comparison.verdict(name)));
        let differences = || comparison.differences.iter();
        let in_form = Verdict::from(differences().any(|difference| difference.in_form));
        let is_beyond_us = |name: &str| !family.knows_type_of(name);
        let others =
            differences().filter(|it| is_beyond_us(&it.name)).map(|it| it.verdict).max().unwrap_or(Verdict::No);
        let acts = differences().map(|difference| difference.verdict).fold(replaced.max(in_form), Verdict::max);
        let action = match (replaced, others, acts) {
            (Verdict::Yes, ..) => Action::Replace,
            (_, Verdict::Yes, _) => Action::Change,
            (Verdict::No, Verdict::No, Verdict::Yes) => Action::Update,
            (.., Verdict::No) => Action::NoOp,
            _ => Action::Unknown,
        };
        let mut id = replaced.max(others.min(Verdict::Maybe));
        let mut rest = id;
        if family == Family::TerraformData {
            // The provider asks for a replacement when only the type of a null changes, and is then overruled.
            id = id.max(comparison.exact_verdict("triggers_replace"));
            let input = comparison.exact_verdict("input");
            rest = if has_input(&instance.arguments) {
                id.max(input)
            } else if id == Verdict::Yes {
                Verdict::No
            } else {
                input
            };
        }
        let (address, kind, renewal) = (instance.address.clone(), resource.kind.clone(), Renewal { id, rest });
        Step {
            address,
            kind,
            action,
            moved_from,
            causes,
            acts,
            renewal,
            comparison: Some(comparison),
            whole: Value::NULL,
        }
    }

    fn fired(&self, run: &mut Run, reference: &Reference, causes: &mut Vec<Cause>) -> Verdict {
        let any = ecow::eco_format!("{}{ANY_KEY}", reference.block);
        let is_vague = !reference.key.is_empty() && (reference.key == ANY_KEY || self.plan.step(&any).is_some());
        let (mut fired, mut first) = (Verdict::No, None);
        for target in self.plan.steps_of(&if is_vague { reference.block.clone() } else { reference.address() }) {
            let fires = target.fires(&reference.path.0).min(if is_vague { Verdict::Maybe } else { Verdict::Yes });
            if fires > fired {
                (fired, first) = (fires, Some(&target.address));
            }
            let spent = run.spend(1);
            if fired == Verdict::Yes || run.recover(spent).is_none() {
                break;
            }
        }
        causes.extend(first.map(|target| Cause::new(Reason::Trigger, target)));
        fired
    }

    fn finish(mut self, evaluation: Evaluation) -> Plan {
        let mut unlisted = Unlisted::default();
        evaluation.instances.iter().for_each(|instance| unlisted.add(&instance.address, false));
        for module in &evaluation.unread {
            unlisted.add(&module.address, true);
            let mut step = self.new_step(&module.address, UNREAD);
            if let Some(stored) = self.prior.objects.get(&module.address) {
                let comparison =
                    Comparison::new(Family::Other, stored, &module.arguments, &Lifecycle::default(), &self.printer);
                let acts = Verdict::from(!comparison.differences.is_empty()).min(Verdict::Maybe);
                let action = if acts == Verdict::No { Action::NoOp } else { Action::Unknown };
                let moved_from = Some(stored.address.clone()).filter(|old| *old != module.address);
                let (renewal, comparison) = (Renewal { id: acts, rest: acts }, Some(comparison));
                step = Step { action, acts, renewal, comparison, moved_from, causes: Vec::new(), ..step };
            } else if self.prior.within(&module.address).next().is_some() {
                step = Step::new(&module.address, UNREAD, Action::Unknown, Reason::Unlisted);
            }
            let block = module.address.rfind('[').filter(|_| module.address.ends_with(']'));
            self.plan.add(&module.address[..block.unwrap_or(module.address.len())], step);
        }
        let mut configured = Unlisted::default();
        if self.prior.objects.keys().any(|address| address.contains(ANY_KEY)) {
            self.plan.steps.iter().for_each(|step| configured.add_block(&step.address));
        }
        let analysed: HashSet<&str> = evaluation.instances.iter().flat_map(|it| modules_around(it.block())).collect();
        for (address, stored) in &self.prior.objects {
            let (action, reason) = match () {
                _ if self.plan.step(address).is_some() => continue,
                _ if self.forgotten.covers(address) => (Action::Forget, Reason::Removed),
                _ if evaluation.is_partial || analysed.contains(address.as_str()) => {
                    (Action::Unknown, Reason::Unlisted)
                }
                _ if stored.kind == UNREAD && self.refactored.contains(&without_keys(address)) => {
                    (Action::Unknown, Reason::Unlisted)
                }
                // One of several instances of a module that is not analysed can be seen to go.
                _ if stored.kind != UNREAD && unlisted.covers(address) => (Action::Unknown, Reason::Unlisted),
                _ if address.contains(ANY_KEY) && configured.covers(&without_keys(address)) => continue,
                _ => (Action::Delete, Reason::Removed),
            };
            self.plan.add(address, Step::new(address, &stored.kind, action, reason));
        }
        self.plan.evaluation = evaluation;
        self.plan
    }
}
