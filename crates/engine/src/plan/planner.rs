//! The new configuration evaluated against the old state, one instance after another.

use super::causes::{Cause, Reason};
use super::change::Renewal;
use super::compare::Verdict;
use super::comparison::{Basis, Comparison, Difference, as_terraform_data, attributes};
use super::prior::{UNREAD, Unlisted};
use super::symbols::Moment;
use super::{Action, KeyedHasher, Knowledge, Plan, Prior, ResourceChange, Stored, arguments, providers};
use crate::address::{ANY_KEY, Address};
use crate::hashing::HashSet;
use crate::limits::cost;
use crate::schema::{Effect, ResourceSchema};
use crate::terraform::{
    Attributes, Caches, Detail, Evaluation, Family, Instance, Lifecycle, Mode, Module, Refactoring, Reference,
    Resolver, Resource,
};
use crate::tree::Deployment;
use crate::value::{Masking, OriginKind, Secrets, Str, Type, Unknown, Value};
use crate::versions::{Behaviour, Tool};
use crate::world::Run;

impl Plan {
    pub fn make(
        run: &mut Run,
        caches: &Caches,
        deployment: &Deployment,
        (detail, masking): (Detail, Masking),
        (prior, hasher): (Prior, KeyedHasher),
        knowledge: Knowledge,
    ) -> Self {
        run.start_pass();
        let mut unlisted = Unlisted::default();
        prior.objects.iter().for_each(|(address, object)| unlisted.add(address, object.kind == UNREAD));
        let (plan, forgotten, imported, refactored) = Default::default();
        let mut planner = Planner { plan, prior, unlisted, forgotten, imported, refactored, hasher, knowledge };
        let evaluation = deployment.evaluate(run, caches, detail, masking, &mut planner);
        planner.finish(run, evaluation)
    }
}

struct Planner<'a> {
    plan: Plan,
    prior: Prior,
    /// Where an instance that seems new may already exist.
    unlisted: Unlisted,
    forgotten: Unlisted,
    imported: Unlisted,
    /// The modules from or into which a `moved`, `removed` or `import` block takes something, without their keys.
    refactored: HashSet<String>,
    hasher: KeyedHasher,
    knowledge: Knowledge<'a>,
}

impl Resolver for Planner<'_> {
    fn enter(&mut self, run: &mut Run, prefix: &str, module: &Module) {
        if let (Some(address), Tool::Tofu) = (prefix.strip_suffix('.'), run.tool()) {
            self.prior.move_implicitly(address);
        }
        self.prior.apply_moves(run, prefix, module);
        for resource in module.resources().filter(|resource| resource.lifecycle.forgets) {
            self.forgotten.add_block(&[prefix, &resource.address].concat());
        }
        for refactoring in module.refactorings().map(|refactoring| refactoring.under(prefix)) {
            let mut touch = |address: &str| {
                self.refactored.extend(modules_around(&Address(address).without_keys()).map(String::from))
            };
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

    fn secrets(&self) -> Option<&Secrets> {
        self.knowledge.secrets
    }

    fn concealed(&self, resource: &Resource, arguments: Value) -> Value {
        self.knowledge.concealed(resource, arguments)
    }

    fn resolve(&mut self, run: &mut Run, instance: &Instance) -> Attributes {
        if instance.resource.mode != Mode::Managed {
            return self.knowledge.read(run, instance);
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
        let old = step.comparison.as_ref().map_or(Value::NULL, |comparison| comparison.old.clone());
        let known =
            self.knowledge.attributes(run, (instance, &origin), [&old, &arguments], (&step.renewal, Moment::Planning));
        let attributes = known.unwrap_or_else(|| attributes(instance, &origin, &arguments, &step.renewal));
        let changes = !matches!(step.action, Action::NoOp | Action::Unknown);
        (step.whole, step.span) = (attributes.whole.clone(), instance.resource.span);
        self.plan.add(instance.block(), step);
        Attributes { changes, ..attributes }
    }
}

/// The module instances that hold what is at `address`.
fn modules_around(address: &str) -> impl Iterator<Item = &str> {
    Address(address).modules().map(|module| module.address).filter(move |module| *module != address)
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

impl Planner<'_> {
    fn new_step(&self, address: &Str, kind: &str) -> ResourceChange {
        let may_exist = self.prior.is_partial
            || self.unlisted.covers(address)
            || (kind == UNREAD && self.refactored.contains(&Address(address).without_keys()))
            || (Address(address).uncounted_block().is_some() && !self.prior.objects.is_empty());
        match may_exist {
            _ if self.imported.covers(address) => ResourceChange::new(address, kind, Action::Unknown, Reason::Imported),
            true => ResourceChange::new(address, kind, Action::Unknown, Reason::Unlisted),
            false => ResourceChange::new(address, kind, Action::Create, Reason::Added),
        }
    }

    fn existing(&self, run: &mut Run, instance: &Instance, stored: &Stored) -> ResourceChange {
        let (family, resource) = (instance.family(), &instance.resource);
        let moved_from = Some(stored.address.clone()).filter(|old| *old != instance.address);
        let converted = match (stored.family(), family) {
            _ if stored.kind == resource.kind => None,
            (Family::Null, Family::TerraformData) => Some(as_terraform_data(stored, &instance.arguments, &self.hasher)),
            _ => Some(None),
        };
        let Some(stored) = converted.as_ref().map_or(Some(stored), Option::as_ref) else {
            return ResourceChange {
                moved_from,
                ..ResourceChange::new(&instance.address, &resource.kind, Action::Unknown, Reason::Retyped)
            };
        };
        let (schema, lifecycle) = (self.knowledge.schema(instance), &resource.lifecycle);
        let basis = Basis { family, schema: schema.as_deref(), lifecycle, hasher: &self.hasher, limits: run.limits() };
        let mut comparison = Comparison::new(basis, stored, &instance.arguments, instance.named_files.as_ref());
        let (mut causes, mut replaced) = (Vec::new(), Verdict::No);
        for reference in &instance.references {
            replaced = replaced.max(self.fired(run, reference, &mut causes));
        }
        if let Some((provider, tags)) =
            schema.as_ref().and_then(|it| self.default_tags(instance, stored, it, &comparison))
        {
            causes.push(Cause { argument: Some(tags.name.clone()), ..Cause::new(Reason::Provider, &provider) });
            comparison.differences.push(tags);
        }
        let differences = || comparison.differences.iter();
        replaced = differences().map(|difference| difference.replaces).fold(replaced, Verdict::max);
        if schema.is_none() {
            replaced = replaced.max(comparison.by_files);
        }
        let in_form = Verdict::from(differences().any(|difference| difference.in_form));
        let is_beyond_us = |name: &str| !family.knows_type_of(name);
        let others =
            differences().filter(|it| is_beyond_us(&it.name)).map(|it| it.verdict).max().unwrap_or(Verdict::No);
        let acts = differences().map(|difference| difference.verdict).fold(replaced.max(in_form), Verdict::max);
        let acts = acts.max(comparison.by_files);
        let action = match (replaced, others, acts) {
            (Verdict::Yes, ..) => Action::Replace,
            (Verdict::No, _, Verdict::Yes) => Action::Update,
            (_, Verdict::Yes, _) => Action::Change,
            (.., Verdict::No) => Action::NoOp,
            _ => Action::Unknown,
        };
        let mut id = replaced;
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
        let (address, kind) = (instance.address.clone(), resource.kind.clone());
        let renewal =
            schema.map_or(Renewal { rest, ..Renewal::all(id) }, |schema| comparison.renewal(&kind, &schema, id));
        ResourceChange {
            address,
            kind,
            action,
            moved_from,
            span: None,
            keeps_old: resource.lifecycle.forgets,
            causes,
            acts,
            renewal,
            comparison: Some(comparison),
            whole: Value::NULL,
        }
    }

    /// How the tags that a resource gets from its provider change, and the name of that provider.
    fn default_tags(
        &self,
        instance: &Instance,
        stored: &Stored,
        schema: &ResourceSchema,
        comparison: &Comparison,
    ) -> Option<(Str, Difference)> {
        let ([old, new], lifecycle) = (self.knowledge.providers?, &instance.resource.lifecycle);
        let pairs = [("tags_all", "tags"), ("terraform_labels", "labels")];
        let (merged, own) = pairs.into_iter().find(|(merged, _)| schema.block.get(merged).is_some())?;
        let (was, (provider, is)) =
            (old.tags(&stored.address, &stored.kind).1, new.tags(&instance.address, &stored.kind));
        let own = comparison.planned.get(own).cloned().unwrap_or(Value::NULL);
        let (was, is) = (providers::inherited(&was, &own), providers::inherited(&is, &own));
        let mut verdict = super::compare(&was, &is);
        if lifecycle.ignore_all || lifecycle.ignore_changes.iter().any(|it| it.path.starts_at(merged)) {
            verdict = verdict.min(Verdict::Maybe);
        }
        let parts = arguments::parts(&merged.into(), (&was, &is), verdict, Effect::Updates);
        (verdict != Verdict::No).then(|| (provider, Difference::of(merged.into(), parts)))
    }

    fn fired(&self, run: &mut Run, reference: &Reference, causes: &mut Vec<Cause>) -> Verdict {
        let any = ecow::eco_format!("{}{ANY_KEY}", reference.block);
        let is_vague = !reference.key.is_empty() && (reference.key == ANY_KEY || self.plan.step(&any).is_some());
        let (mut fired, mut first) = (Verdict::No, None);
        for target in self.plan.steps_of(&if is_vague { reference.block.clone() } else { reference.address() }) {
            let fires = match target.action {
                Action::Create if !run.may_have(Behaviour::CreatedTriggers) => Verdict::No,
                Action::Create if run.may_lack(Behaviour::CreatedTriggers) => Verdict::Maybe,
                Action::Create => Verdict::Yes,
                _ => target.fires(&reference.path.0),
            };
            let fires = fires.min(if is_vague { Verdict::Maybe } else { Verdict::Yes });
            if fires > fired {
                (fired, first) = (fires, Some(&target.address));
            }
            let spent = run.spend(cost::MEMBER);
            if fired == Verdict::Yes || run.recover(spent).is_none() {
                break;
            }
        }
        causes.extend(first.map(|target| Cause::new(Reason::Trigger, target)));
        fired
    }

    fn finish(mut self, run: &Run, evaluation: Evaluation) -> Plan {
        let mut unlisted = Unlisted::default();
        evaluation.instances.iter().for_each(|instance| unlisted.add(&instance.address, false));
        for module in &evaluation.unread {
            unlisted.add(&module.address, true);
            let mut step = self.new_step(&module.address, UNREAD);
            if let Some(stored) = self.prior.objects.get(&module.address) {
                let (lifecycle, hasher, limits) = (&Lifecycle::default(), &self.hasher, run.limits());
                let basis = Basis { family: Family::Other, schema: None, lifecycle, hasher, limits };
                let comparison = Comparison::new(basis, stored, &module.arguments, module.named_files.as_ref());
                let acts =
                    Verdict::from(!comparison.differences.is_empty()).min(Verdict::Maybe).max(comparison.by_files);
                let action = if acts == Verdict::No { Action::NoOp } else { Action::Unknown };
                let moved_from = Some(stored.address.clone()).filter(|old| *old != module.address);
                let (renewal, comparison) = (Renewal::all(acts), Some(comparison));
                step = ResourceChange { action, acts, renewal, comparison, moved_from, causes: Vec::new(), ..step };
            } else if self.prior.within(&module.address).next().is_some() {
                step = ResourceChange::new(&module.address, UNREAD, Action::Unknown, Reason::Unlisted);
            }
            self.plan.add(Address(&module.address).last().block(), step);
        }
        let mut configured = Unlisted::default();
        if self.prior.objects.keys().any(|address| Address(address).uncounted_block().is_some()) {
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
                _ if stored.kind == UNREAD && self.refactored.contains(&Address(address).without_keys()) => {
                    (Action::Unknown, Reason::Unlisted)
                }
                // One of several instances of a module that is not analysed can be seen to go.
                _ if stored.kind != UNREAD && unlisted.covers(address) => (Action::Unknown, Reason::Unlisted),
                _ if Address(address).uncounted_block().is_some()
                    && configured.covers(&Address(address).without_keys()) =>
                {
                    continue;
                }
                _ => (Action::Delete, Reason::Removed),
            };
            self.plan.add(address, ResourceChange::new(address, &stored.kind, action, reason));
        }
        self.plan.evaluation = evaluation;
        self.plan
    }
}
