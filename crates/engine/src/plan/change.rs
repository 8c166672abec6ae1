//! What an apply would do to each instance.

use super::causes::{Cause, Reason};
use super::compare::Verdict;
use super::comparison::Comparison;
use super::{ArgumentChange, KeyedHasher, Knowledge, Prior, identity};
use crate::address::Address;
use crate::diagnostic::Span;
use crate::hashing::{HashMap, HashSet};
use crate::terraform::{Caches, Detail, Evaluation, Family};
use crate::tree::Deployment;
use crate::value::{ExactStep, Masking, Str, Value};
use crate::world::Run;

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

/// How certainly the provider computes each thing anew.
#[derive(Clone, Debug)]
pub(super) struct Renewal {
    pub id: Verdict,
    /// The `output` of a `terraform_data`, or whatever else a type without a schema has.
    pub rest: Verdict,
    /// What tells of the object's content, such as a version or a hash.
    pub content: Verdict,
    /// The attributes that an update is known to change.
    pub attributes: Vec<(Str, Verdict)>,
}

impl Renewal {
    pub fn all(verdict: Verdict) -> Self {
        Self { id: verdict, rest: verdict, content: verdict, attributes: Vec::new() }
    }

    pub fn recomputed(&self, attribute: &str) -> Verdict {
        let named = self.attributes.iter().filter(|(name, _)| name == attribute);
        named.map(|(_, verdict)| *verdict).max().unwrap_or(Verdict::No)
    }

    /// Whether the plan leaves a computed attribute open.
    pub fn of(&self, attribute: &str) -> Verdict {
        let by_content = if identity::follows_content(attribute) { self.content } else { Verdict::No };
        self.id.max(self.recomputed(attribute)).max(by_content.min(Verdict::Maybe))
    }

    /// A new object of a type that we do not know may get the identifiers of the old one.
    pub fn after_apply(&self, family: Family) -> Self {
        if family == Family::Other { Self { id: self.id.min(Verdict::Maybe), ..self.clone() } } else { self.clone() }
    }
}

/// What happens to one instance.
#[derive(Clone, Debug)]
pub(crate) struct ResourceChange {
    pub address: Str,
    /// The resource type.
    pub kind: Str,
    pub action: Action,
    pub moved_from: Option<Str>,
    /// Its block, unless that is gone.
    pub span: Option<Span>,
    /// It has `destroy = false`, so a replacement forgets the old object.
    pub(super) keeps_old: bool,
    /// Those that need no look at the feeds. [`Plan::causes`] has all.
    pub(super) causes: Vec<Cause>,
    /// Whether it is updated or replaced, which is what makes a trigger fire.
    pub acts: Verdict,
    pub(super) renewal: Renewal,
    pub(super) comparison: Option<Comparison>,
    /// What references to it give.
    pub(super) whole: Value,
}

impl ResourceChange {
    pub(super) fn new(address: &Str, kind: &str, action: Action, reason: Reason) -> Self {
        let renewed = if action == Action::Unknown { Verdict::Maybe } else { Verdict::Yes };
        Self {
            address: address.clone(),
            kind: kind.into(),
            action,
            moved_from: None,
            span: None,
            keeps_old: false,
            causes: vec![Cause::new(reason, address)],
            acts: if action == Action::Unknown { Verdict::Maybe } else { Verdict::No },
            renewal: Renewal::all(renewed),
            comparison: None,
            whole: Value::NULL,
        }
    }

    /// The parts of its arguments that change or may change.
    pub fn arguments(&self) -> impl Iterator<Item = &ArgumentChange> {
        self.comparison.iter().flat_map(|it| &it.differences).flat_map(|difference| &difference.parts)
    }

    /// Whether an entry of `replace_triggered_by` with this path fires.
    pub(super) fn fires(&self, path: &[ExactStep]) -> Verdict {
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
            (_, "id") => self.renewal.of("id"),
            (Family::Other, _) => self.renewal.of(attribute).min(Verdict::Maybe),
            (Family::Random, _) | (Family::TerraformData, "output") => self.renewal.rest,
            _ => Verdict::No,
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub evaluation: Evaluation,
    /// Each after those that it depends on; what is deleted comes last.
    pub steps: Vec<ResourceChange>,
    by_address: HashMap<Str, usize>,
    /// The steps of the instances of each block that repeats.
    by_block: HashMap<Str, Vec<usize>>,
}

impl Plan {
    /// The plan that follows an apply of `applied` when no file has changed; none if it must be empty.
    pub fn steady(
        run: &mut Run,
        caches: &Caches,
        deployment: &Deployment,
        masking: Masking,
        applied: &Evaluation,
    ) -> Option<Self> {
        let plan = || {
            Self::make(
                run,
                caches,
                deployment,
                (Detail::Feeds, masking),
                (Prior::of(applied), KeyedHasher::default()),
                Knowledge::default(),
            )
        };
        applied.is_volatile().then(plan)
    }

    /// The plan of a configuration that has nothing left.
    pub fn deleting(prior: &Prior) -> Self {
        let mut plan = Self::default();
        for (address, stored) in &prior.objects {
            let action = if Address(address).uncounted_block().is_some() { Action::Unknown } else { Action::Delete };
            plan.add(address, ResourceChange::new(address, &stored.kind, action, Reason::Removed));
        }
        plan
    }

    /// Makes the action of a step unknown wherever `doubt` gives a cause.
    pub fn doubt(&mut self, doubt: &dyn Fn(&ResourceChange) -> Option<Cause>) {
        for step in &mut self.steps {
            if let Some(cause) = doubt(step) {
                (step.action, step.causes) = (Action::Unknown, vec![cause]);
            }
        }
    }

    /// Adds an unknown step for each of `addresses` whose block has none.
    pub fn add_unlisted(&mut self, addresses: Vec<&Str>, cause: &Cause) {
        let blocks: HashSet<String> = self.steps.iter().map(|step| Address(&step.address).without_keys()).collect();
        for address in addresses.into_iter().filter(|address| !blocks.contains(&Address(address).without_keys())) {
            let step = ResourceChange::new(address, "", Action::Unknown, cause.reason);
            self.add(address, ResourceChange { causes: vec![cause.clone()], ..step });
        }
    }

    pub fn index_of(&self, address: &str) -> Option<usize> {
        self.by_address.get(address).copied()
    }

    pub fn step(&self, address: &str) -> Option<&ResourceChange> {
        self.index_of(address).map(|index| &self.steps[index])
    }

    /// The step of an instance, or those of all instances of a block.
    pub(super) fn steps_of(&self, address: &str) -> impl Iterator<Item = &ResourceChange> + use<'_> {
        let instances = self.by_block.get(address).into_iter().flatten();
        self.by_address.get(address).into_iter().chain(instances).map(|index| &self.steps[*index])
    }

    /// An instance comes again when modules that use each other's outputs are evaluated again.
    pub(super) fn add(&mut self, block: &str, step: ResourceChange) {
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
