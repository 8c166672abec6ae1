//! The new configuration evaluated against the old state, one instance after another.

use super::causes::{Cause, Reason};
use super::compare::Verdict;
use super::decide::{Comparison, Renewal, as_terraform_data, attributes};
use super::prior::{UNREAD, Unlisted};
use super::{Printer, Prior, Stored};
use crate::terraform::{
    ANY_KEY, Attributes, Caches, Detail, Evaluation, Family, Instance, Lifecycle, Mode, Module, Refactoring, Reference,
    Resolver, without_keys,
};
use crate::tree::Deployment;
use crate::value::{ExactStep, Masking, Str, Value};
use crate::world::{HashMap, Run};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    NoOp,
    Create,
    Delete,
    Forget,
    Update,
    Replace,
    /// Updated or replaced, as the provider sees fit.
    Change,
    Unknown,
}

/// What happens to one instance.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub address: Str,
    /// The resource type.
    pub kind: Str,
    pub action: Action,
    pub moved_from: Option<Str>,
    /// Those that need no look at the feeds. [`Plan::causes`] has all.
    pub(super) causes: Vec<Cause>,
    /// Whether it is updated or replaced, which is what makes a trigger fire.
    pub(super) acts: Verdict,
    pub(super) renewal: Renewal,
    pub(super) comparison: Option<Comparison>,
    /// What references to it give.
    whole: Value,
}

impl Step {
    fn new(address: &Str, kind: &str, action: Action, reason: Reason) -> Self {
        let renewed = if action == Action::Unknown { Verdict::Maybe } else { Verdict::Yes };
        Self {
            address: address.clone(),
            kind: kind.into(),
            action,
            moved_from: None,
            causes: vec![Cause::new(reason, address)],
            acts: if action == Action::Unknown { Verdict::Maybe } else { Verdict::No },
            renewal: Renewal { id: renewed, rest: renewed },
            comparison: None,
            whole: Value::NULL,
        }
    }

    /// Whether an entry of `replace_triggered_by` with this path fires.
    fn fires(&self, path: &[ExactStep]) -> Verdict {
        let ([ExactStep::Attribute(name), rest @ ..], Some(comparison)) = (path, &self.comparison) else {
            return self.acts;
        };
        let family = Family::of_type(&self.kind);
        let differs = match name.as_str() {
            "output" if family == Family::TerraformData && self.renewal.rest == Verdict::No => Verdict::No,
            "output" if family == Family::TerraformData && rest.is_empty() => self.renewal.rest,
            "output" if family == Family::TerraformData => {
                comparison.verdict_at(family, "input", rest, self.whole.get(name))
            }
            name if comparison.planned.get(name).is_none_or(Value::is_null) && !family.knows_type_of(name) => {
                self.renews(name).max(comparison.verdict(name))
            }
            name if comparison.exact_verdict(name) == Verdict::No => {
                // A provider may compute parts of a block that is configured.
                if family == Family::Other && !rest.is_empty() { Verdict::Maybe } else { Verdict::No }
            }
            name if rest.is_empty() => comparison.exact_verdict(name),
            name => comparison.verdict_at(family, name, rest, None),
        };
        differs.min(self.acts)
    }

    /// Whether an attribute that is not configured is computed anew.
    pub(super) fn renews(&self, attribute: &str) -> Verdict {
        match (Family::of_type(&self.kind), attribute) {
            (_, "id") => self.renewal.id,
            (Family::Other, _) => self.renewal.rest.min(Verdict::Maybe),
            (Family::Random, _) | (Family::TerraformData, "output") => self.renewal.rest,
            _ => Verdict::No,
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub evaluation: Evaluation,
    /// Each after those that it depends on; what is deleted comes last.
    pub steps: Vec<Step>,
    by_address: HashMap<Str, usize>,
    /// The steps of the instances of each block that repeats.
    by_block: HashMap<Str, Vec<usize>>,
}

impl Plan {
    pub fn make(
        run: &mut Run,
        caches: &Caches,
        deployment: &Deployment,
        (detail, masking): (Detail, Masking),
        prior: Prior,
        printer: Printer,
    ) -> Self {
        let mut unlisted = Unlisted::default();
        prior.objects.iter().for_each(|(address, object)| unlisted.add(address, object.kind == UNREAD));
        let mut planner = Planner { plan: Self::default(), prior, unlisted, forgotten: Unlisted::default(), printer };
        let evaluation = deployment.evaluate(run, caches, detail, masking, &mut planner);
        planner.finish(evaluation)
    }

    /// The plan that follows an apply of `applied` when no file has changed; none if it must be empty.
    pub fn steady(
        run: &mut Run,
        caches: &Caches,
        deployment: &Deployment,
        masking: Masking,
        applied: &Evaluation,
    ) -> Option<Self> {
        let plan =
            || Self::make(run, caches, deployment, (Detail::Feeds, masking), Prior::of(applied), Printer::default());
        applied.is_volatile().then(plan)
    }

    /// Makes the action of a step unknown wherever `doubt` gives a cause.
    pub fn doubt(&mut self, doubt: &dyn Fn(&Step) -> Option<Cause>) {
        for step in &mut self.steps {
            if let Some(cause) = doubt(step) {
                (step.action, step.causes) = (Action::Unknown, vec![cause]);
            }
        }
    }

    pub fn index_of(&self, address: &str) -> Option<usize> {
        self.by_address.get(address).copied()
    }

    pub fn step(&self, address: &str) -> Option<&Step> {
        self.index_of(address).map(|index| &self.steps[index])
    }

    /// The step of an instance, or those of all instances of a block.
    pub(super) fn steps_of(&self, address: &str) -> impl Iterator<Item = &Step> + use<'_> {
        let instances = self.by_block.get(address).into_iter().flatten();
        self.by_address.get(address).into_iter().chain(instances).map(|index| &self.steps[*index])
    }

    /// An instance comes again when modules that use each other's outputs are evaluated again.
    fn add(&mut self, block: &str, step: Step) {
        if let Some(index) = self.by_address.get(&step.address) {
            return self.steps[*index] = step;
        }
        if step.address != block {
            self.by_block.entry(block.into()).or_default().push(self.steps.len());
        }
        self.by_address.insert(step.address.clone(), self.steps.len());
        self.steps.push(step);
    }
}

struct Planner {
    plan: Plan,
    prior: Prior,
    /// Where an instance that seems new may already exist.
    unlisted: Unlisted,
    forgotten: Unlisted,
    printer: Printer,
}

impl Resolver for Planner {
    fn enter(&mut self, run: &mut Run, prefix: &str, module: &Module) {
        self.prior.apply_moves(run, prefix, module);
        for refactoring in module.refactorings() {
            match refactoring {
                Refactoring::Forgotten(address) => self.forgotten.add_block(&[prefix, address].concat()),
                Refactoring::Imported(address) => self.unlisted.add_block(&[prefix, address].concat()),
                Refactoring::Moved { .. } => {}
            }
        }
    }

    fn resolve(&mut self, run: &mut Run, instance: &Instance) -> Attributes {
        if instance.resource.mode != Mode::Managed {
            return instance.read();
        }
        self.move_implicitly(instance);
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

fn has_input(arguments: &Value) -> bool {
    arguments.get("input").is_some_and(|input| !input.is_null())
}

/// The arguments of an instance that may or may not be replaced.
fn either(planned: &Value, configured: &Value) -> Value {
    Value::record(planned.entries().map(|(name, kept)| match configured.get(name) {
        Some(new) if !new.is_identical(kept) => {
            let label = format!("an ignored `{name}`");
            let kind = crate::value::OriginKind::Unsupported;
            (
                name,
                crate::value::Unknown::source(kind, label, crate::value::Type::Any, &[kept.clone(), new.clone()])
                    .into(),
            )
        }
        _ => (name, kept.clone()),
    }))
}

impl Planner {
    /// Adding `count` to a resource keeps its object as the first instance, and removing `count` keeps that one.
    fn move_implicitly(&mut self, instance: &Instance) {
        let other = match instance.key() {
            _ if self.prior.objects.contains_key(&instance.address) => return,
            "" => format!("{}[0]", instance.block()),
            "[0]" => instance.block().to_owned(),
            _ => return,
        };
        self.prior.shift(&other, instance.address.clone());
    }

    fn new_step(&self, address: &Str, kind: &str) -> Step {
        let may_exist = self.prior.is_partial
            || self.unlisted.covers(address)
            || (address.contains(ANY_KEY) && !self.prior.objects.is_empty());
        match may_exist {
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
        for (address, stored) in &self.prior.objects {
            let (action, reason) = match () {
                _ if self.plan.step(address).is_some() => continue,
                _ if self.forgotten.covers(address) => (Action::Forget, Reason::Removed),
                _ if evaluation.is_partial => (Action::Unknown, Reason::Unlisted),
                // One of several instances of a module that is not analysed can be seen to go.
                _ if stored.kind != UNREAD && unlisted.covers(address) => (Action::Unknown, Reason::Unlisted),
                _ if address.contains(ANY_KEY) && configured.covers(&without_keys(address)) => continue,
                _ => (Action::Delete, Reason::Removed),
            };
            self.plan.add(address, Step::new(address, &stored.kind, action, reason));
        }
        Plan { evaluation, ..self.plan }
    }
}
