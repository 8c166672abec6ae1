//! Finds out what each argument of a type does, by planning changes to it.
//!
//! A plan names the paths that force a replacement, so many arguments are changed at once. A group is split only
//! when the provider refuses it, or when its answer does not say which member is the cause.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::catalog::Provider;
use crate::observed::{ObservedArgument, ObservedType, Outcome, Trial};
use crate::resource::Resource;
use crate::samples::{Samples, Variant};
use crate::session::{Plan, Refusal, Session};
use crate::tree::{Nesting, NodeId, ROOT, Tree};
use crate::values::{UNKNOWN, are_alike, has_unknown, is_zero};

/// Attributes in which a provider merges an argument with its own configuration.
const MERGED: [&str; 4] = ["tags_all", "terraform_labels", "effective_labels", "effective_annotations"];

/// The value of some leaves and the number of some blocks. What lies above them, and what is required, is added.
pub type Choices = BTreeMap<NodeId, Value>;

struct Prober<'a> {
    tree: &'a Tree,
    resource: Resource<'a>,
    observed: ObservedType,
    /// Optional leaves without which the provider refuses to plan.
    needed: Vec<NodeId>,
}

pub fn probe(session: &mut Session, provider: &Provider, name: &str, tree: &Tree) -> ObservedType {
    let samples = Samples::new(tree, |path| provider.samples(name, path));
    let observed = ObservedType { name: name.to_owned(), ..ObservedType::default() };
    let needed = tree.ids().filter(|&id| provider.needs(name, &tree[id].path)).collect();
    let mut prober = Prober { tree, resource: Resource::new(session, name, tree, samples), observed, needed };
    if !provider.skipped.iter().any(|skipped| skipped == name) {
        prober.all_trials();
    }
    ObservedType { plans: prober.resource.plans, ..prober.observed }
}

impl Prober<'_> {
    fn all_trials(&mut self) {
        let tree = self.tree;
        let is_probed = |&id: &NodeId| {
            let node = &tree[id];
            let is_own = node.path == "id" && node.computed || MERGED.contains(&node.path.as_str());
            tree.is_argument(id) && !is_own && !node.write_only && node.twin.is_none()
        };
        let (mut leaves, mut blocks): (Vec<_>, Vec<_>) =
            tree.ids().filter(is_probed).partition(|&id| tree[id].nesting.is_none());
        self.resource.validate(&self.config(Trial::Forth, &leaves, &[]));

        let has_state = self.find_least_config(&leaves);
        if self.observed.is_legacy {
            // SDKv2 keeps timeouts out of its comparison.
            for nodes in [&mut leaves, &mut blocks] {
                nodes.retain(|&id| tree[id].path.split('.').next() != Some("timeouts"));
            }
        }
        if has_state {
            self.changes(&leaves, &blocks);
        }
        let unanswered = select(&leaves, |id| self.outcomes(id).all(|it| it == Outcome::Same));
        self.resource.allowance = self.resource.allowance.max(2);
        self.create(&unanswered);
    }

    /// Adds the arguments that refusals name until the provider settles a state, and says whether it did.
    fn find_least_config(&mut self, leaves: &[NodeId]) -> bool {
        let given = self.needed.len();
        for _ in 0..4 {
            if self.state(Trial::Forth, &[]).is_some() {
                return true;
            }
            let refusal = self.observed.refusal.take().unwrap_or_default();
            let words: Vec<&str> = refusal.split(|it: char| !it.is_alphanumeric() && it != '_').collect();
            let is_new = |id: NodeId| self.tree[id].optional && !self.needed.contains(&id);
            let named = select(leaves, |id| is_new(id) && words.contains(&self.tree[id].path.as_str()));
            self.observed.refusal = Some(refusal);
            if named.is_empty() {
                break;
            }
            self.needed.extend(named);
            self.observed.refusal = None;
        }
        self.needed.truncate(given);
        false
    }

    fn changes(&mut self, leaves: &[NodeId], blocks: &[NodeId]) {
        let tree = self.tree;
        let optional = select(leaves, |id| tree[id].optional && !self.needed.contains(&id));
        self.run_all(Trial::Forth, leaves);
        // Adding comes before removing, since it finds the defaults.
        self.run_all(Trial::Add, &optional);
        // Beside any other change the framework makes a computed value unknown, so those are removed apart.
        let is_left_to_provider = |id: NodeId| tree[id].computed && self.default(id).is_none();
        let (computed, plain): (Vec<_>, Vec<_>) = optional.iter().partition(|&&id| is_left_to_provider(id));
        self.run(Trial::Remove, &optional, &plain);
        self.run(Trial::Remove, &optional, &computed);
        // Only one at a time may be left out of these, which is how their defaults show.
        for id in self.needed.clone() {
            self.run_all(Trial::Add, &[id]);
            self.run_all(Trial::Remove, &[id]);
        }
        self.recompute_unset(leaves, &computed);
        self.run_all(Trial::ToUnknown, leaves);
        self.run_all(Trial::Back, leaves);
        let texts =
            select(leaves, |id| tree[id].ty == "string" && self.outcome(id, Trial::Forth) > Some(Outcome::Same));
        for trial in [Trial::ReformattedJson, Trial::ReorderedPolicy, Trial::OtherCase, Trial::TrailingDot] {
            self.run(trial, leaves, &self.changed_by(trial, &texts));
        }
        // A block cannot be added at the same time as the one around it.
        for depth in 1..=blocks.iter().map(|&id| tree.lineage(id).count()).max().unwrap_or(0) {
            let level = select(blocks, |id| tree.lineage(id).count() == depth);
            let optional = select(&level, |id| tree[id].optional);
            self.run_all(Trial::Add, &optional);
            self.run_all(Trial::Remove, &optional);
            let overlooked = select(&optional, |id| self.outcome(id, Trial::Remove) == Some(Outcome::Same));
            self.run_all(Trial::RemoveFilled, &overlooked);
            let repeats = |id: NodeId| !tree[id].holds_one && tree[id].nesting != Some(Nesting::Single);
            self.run_all(
                Trial::Grow,
                &select(&level, |id| {
                    repeats(id)
                        && (tree[id].required
                            || tree[id].computed
                            || self.outcome(id, Trial::Add) != Some(Outcome::Update))
                }),
            );
        }
    }

    /// An argument that is optional and computed is recomputed only while it is unset.
    fn recompute_unset(&mut self, leaves: &[NodeId], unset: &[NodeId]) {
        let updating =
            select(leaves, |id| self.outcome(id, Trial::Forth) == Some(Outcome::Update) && !unset.contains(&id));
        if !updating.is_empty()
            && unset.iter().any(|&id| self.tree[id].parent == ROOT)
            && let Some(prior) = self.state(Trial::Forth, &updating)
            && let Ok(plan) = self.resource.plan(&prior, &self.config(Trial::Forth, &updating, &updating))
            && plan.forced.is_empty()
        {
            self.find_recomputed(&updating, &updating, &prior, &plan);
        }
    }

    fn run_all(&mut self, trial: Trial, nodes: &[NodeId]) {
        self.run(trial, nodes, &self.changed_by(trial, nodes));
    }

    fn changed_by(&self, trial: Trial, nodes: &[NodeId]) -> Vec<NodeId> {
        select(nodes, |id| self.before(trial, id) != self.after(trial, id))
    }

    /// Plans the change of `tested`, from a state in which all of `context` is as the trial wants it beforehand.
    fn run(&mut self, trial: Trial, context: &[NodeId], tested: &[NodeId]) {
        if tested.is_empty() || self.resource.allowance == 0 {
            return;
        }
        let Some(prior) = self.state(trial, context) else {
            if context.len() > tested.len() {
                self.run(trial, tested, tested);
            } else if tested.len() > 1 {
                halves(tested).into_iter().for_each(|half| self.run(trial, half, half));
            }
            return;
        };
        match self.resource.plan(&prior, &self.config(trial, context, tested)) {
            Ok(plan) => self.judge(trial, context, tested, &prior, &plan),
            Err(_) if tested.len() > 1 => halves(tested).into_iter().for_each(|half| self.run(trial, context, half)),
            Err(_) if context.len() > 1 && !trial.is_respelling() => self.run(trial, tested, tested),
            Err(refusal) => self.note(&refusal),
        }
    }

    fn judge(&mut self, trial: Trial, context: &[NodeId], tested: &[NodeId], prior: &Value, plan: &Plan) {
        let tree = self.tree;
        if plan.forced.is_empty() || trial.is_respelling() {
            return self.judge_by_values(trial, context, tested, prior, plan);
        }
        let is_named = |id: NodeId| plan.forced.contains(&tree[id].path);
        let is_suspect =
            |id: NodeId| tree.lineage(id).any(is_named) || plan.forced.iter().any(|it| is_below(it, &tree[id].path));
        // A path ends at a set, so the members of one are told apart once, by changing them one at a time.
        let is_cause = |id: NodeId| {
            let is_known = tree[id].nesting.is_some() || self.outcome(id, Trial::Forth) == Some(Outcome::Replace);
            let is_alone = || !tree.lineage(id).skip(1).any(is_named) || tree[id].nesting.is_none();
            tested.len() == 1
                || is_named(id)
                || (is_suspect(id) && is_known && is_alone() && self.differs(id, prior, plan))
        };
        let (causes, rest): (Vec<_>, Vec<_>) = tested.iter().partition(|&&id| is_cause(id));
        let (suspects, others): (Vec<_>, Vec<_>) = rest.iter().partition(|&&id| is_suspect(id));
        let is_explained = plan.forced.iter().all(|path| tested.iter().any(|&id| is_related(path, &tree[id].path)));
        causes.iter().for_each(|&id| self.record(id, trial, Outcome::Replace));
        suspects.iter().for_each(|&id| self.run(trial, context, &[id]));
        if others.len() == tested.len() {
            halves(&others).into_iter().for_each(|half| self.run(trial, context, half));
        } else if trial == Trial::Forth {
            // An update is believed only from a plan that replaces nothing.
            self.run(trial, &others, &others);
        } else if is_explained {
            self.judge_by_values(trial, context, &others, prior, plan);
        } else {
            self.run(trial, context, &others);
        }
    }

    fn judge_by_values(&mut self, trial: Trial, context: &[NodeId], tested: &[NodeId], prior: &Value, plan: &Plan) {
        for &id in tested {
            let is_changed = self.differs(id, prior, plan);
            self.record(id, trial, if is_changed { Outcome::Update } else { Outcome::Same });
            // Another argument's sample may be why the provider overlooked the change.
            let is_surprise = trial == Trial::Forth
                || (trial == Trial::Remove && !self.tree[id].computed && self.tree[id].nesting.is_none());
            if !is_changed && is_surprise && context.len() > 1 {
                self.run(trial, &[id], &[id]);
            }
        }
        if trial == Trial::Forth {
            self.find_recomputed(context, tested, prior, plan);
        }
    }

    fn differs(&self, id: NodeId, prior: &Value, plan: &Plan) -> bool {
        let (old, new) = (self.tree.values(id, prior), self.tree.values(id, &plan.state));
        old.len() != new.len()
            || old.iter().zip(new).any(|(old, new)| if plan.is_legacy { !are_alike(old, new) } else { *old != new })
    }

    /// Notes which computed attributes an update of each top-level argument touches.
    fn find_recomputed(&mut self, context: &[NodeId], tested: &[NodeId], prior: &Value, plan: &Plan) {
        let tree = self.tree;
        let top = |id: NodeId| tree.lineage(id).last().unwrap_or(id);
        let arguments: BTreeSet<NodeId> = tested.iter().map(|&id| top(id)).collect();
        let is_free =
            |id: NodeId| tree[id].computed && !arguments.contains(&id) && !MERGED.contains(&tree[id].name.as_str());
        let recomputed = select(&tree[ROOT].children, |id| is_free(id) && self.differs(id, prior, plan));
        for &argument in arguments.iter().filter(|_| !recomputed.is_empty()) {
            let mut touched = recomputed.clone();
            // The framework makes the same attributes unknown in every update. SDKv2 leaves it to the type's code.
            if plan.is_legacy && arguments.len() > 1 {
                let config = self.config(Trial::Forth, context, &select(tested, |id| top(id) == argument));
                if let Ok(alone) = self.resource.plan(prior, &config) {
                    touched.retain(|&id| self.differs(id, prior, &alone));
                }
            }
            self.argument(argument).recomputes.extend(touched.iter().map(|&id| tree[id].name.clone()));
        }
    }

    /// The state before a trial. Planning its creation shows defaults and, in SDKv2, what forces a replacement.
    fn state(&mut self, trial: Trial, context: &[NodeId]) -> Option<Value> {
        loop {
            let config = self.config(trial, context, &[]);
            let state = self.resource.settle(&config).and_then(|settled| {
                self.read_creation(&config, &settled.creation);
                settled.state.clone()
            });
            match state {
                Ok(state) => return Some(state),
                Err(refusal) if self.resource.samples.learn(&refusal) => {}
                Err(refusal) => {
                    self.note(&refusal);
                    return None;
                }
            }
        }
    }

    /// The last resort, for arguments whose change the provider refuses to plan.
    fn create(&mut self, leaves: &[NodeId]) {
        if leaves.is_empty() || self.resource.allowance == 0 {
            return;
        }
        // A type's own checks pass over what is unknown.
        let required =
            select(&self.tree[ROOT].children, |id| self.tree[id].required && self.tree[id].nesting.is_none());
        for unknown in [Vec::new(), [leaves, &required, &self.needed].concat()] {
            let config = self.config(Trial::ToUnknown, leaves, &unknown);
            if let Ok(creation) = self.resource.plan(&Value::Null, &config) {
                return self.read_creation(&config, &creation);
            }
        }
        if leaves.len() > 1 {
            halves(leaves).into_iter().for_each(|half| self.create(half));
        }
    }

    fn read_creation(&mut self, config: &Value, creation: &Plan) {
        let tree = self.tree;
        self.observed.is_legacy = creation.is_legacy;
        let is_named = |id: NodeId| creation.forced.contains(&tree[id].path);
        for id in tree.ids().filter(|&id| tree.is_argument(id)) {
            let (Some(given), Some(planned)) = (tree.values(id, config).pop(), tree.values(id, &creation.state).pop())
            else {
                continue;
            };
            if given.is_null() && !planned.is_null() {
                let argument = self.argument(id);
                argument.has_varying_default |=
                    has_unknown(planned) || !(argument.default.is_null() || argument.default == *planned);
                argument.default = if argument.has_varying_default { Value::Null } else { planned.clone() };
            }
            let is_hidden = tree.lineage(id).skip(1).any(|it| is_named(it) && tree[it].nesting == Some(Nesting::Set));
            if creation.is_legacy && !is_zero(given) && !is_zero(planned) && !is_hidden {
                let outcome = if is_named(id) { Outcome::Replace } else { Outcome::Update };
                let seen = self.argument(id).outcomes.entry(Trial::Create).or_insert(outcome);
                *seen = outcome.max(*seen);
            }
        }
    }

    fn before(&self, trial: Trial, id: NodeId) -> Value {
        match (trial, self.tree[id].nesting) {
            (Trial::Add, _) => Value::Null,
            (_, Some(_)) => 1.into(),
            (Trial::Remove, _) => self.not_the_default(id),
            (Trial::Back, _) => self.resource.samples.of(id, Variant::Second),
            _ => self.resource.samples.of(id, Variant::First),
        }
    }

    fn after(&self, trial: Trial, id: NodeId) -> Value {
        let first = self.resource.samples.of(id, Variant::First);
        let text = first.as_str().unwrap_or_default();
        let document = serde_json::from_str::<Value>(text).ok().filter(|it| it.is_object() || it.is_array());
        match (trial, document) {
            (Trial::Forth, _) => self.resource.samples.of(id, Variant::Second),
            (Trial::ToUnknown, _) => UNKNOWN.into(),
            (Trial::Add, _) => self.before(Trial::Remove, id),
            (Trial::Remove | Trial::RemoveFilled, _) => Value::Null,
            (Trial::Grow, _) => 2.into(),
            (Trial::OtherCase, None) if text == text.to_uppercase() => text.to_lowercase().into(),
            (Trial::OtherCase, None) => text.to_uppercase().into(),
            (Trial::TrailingDot, None)
                if self.tree[id].name.contains("name") || self.tree[id].name.contains("domain") =>
            {
                format!("{text}.").into()
            }
            (Trial::ReformattedJson, Some(document)) => format!("{document:#}").into(),
            (Trial::ReorderedPolicy, Some(_)) => text.replace(r#""s3:A","s3:B""#, r#""s3:B","s3:A""#).into(),
            _ => first,
        }
    }

    fn not_the_default(&self, id: NodeId) -> Value {
        let first = self.resource.samples.of(id, Variant::First);
        if self.default(id) == Some(&first) { self.resource.samples.of(id, Variant::Second) } else { first }
    }

    fn default(&self, id: NodeId) -> Option<&Value> {
        self.observed.arguments.get(&self.tree[id].path).map(|it| &it.default).filter(|it| !it.is_null())
    }

    fn config(&self, trial: Trial, context: &[NodeId], tested: &[NodeId]) -> Value {
        let mut choices: Choices = self.needed.iter().map(|&id| (id, self.before(Trial::Forth, id))).collect();
        choices.extend(context.iter().map(|&id| (id, self.before(trial, id))));
        if trial == Trial::RemoveFilled {
            let members = context.iter().flat_map(|&id| self.tree[id].children.iter().copied());
            let members = members.filter(|&id| self.tree[id].nesting.is_none() && self.tree.is_argument(id));
            choices.extend(members.map(|id| (id, self.not_the_default(id))));
        }
        choices.extend(tested.iter().map(|&id| (id, self.after(trial, id))));
        for above in context.iter().chain(&self.needed).flat_map(|&id| self.tree.lineage(id).skip(1)) {
            choices.entry(above).or_insert(1.into());
        }
        object(self.tree, &self.resource.samples, ROOT, &choices, Variant::First)
    }

    fn argument(&mut self, id: NodeId) -> &mut ObservedArgument {
        self.observed.arguments.entry(self.tree[id].path.clone()).or_default()
    }

    fn record(&mut self, id: NodeId, trial: Trial, outcome: Outcome) {
        self.argument(id).outcomes.insert(trial, outcome);
    }

    fn outcome(&self, id: NodeId, trial: Trial) -> Option<Outcome> {
        self.observed.arguments.get(&self.tree[id].path)?.outcomes.get(&trial).copied()
    }

    fn outcomes(&self, id: NodeId) -> impl Iterator<Item = Outcome> {
        self.observed.arguments.get(&self.tree[id].path).into_iter().flat_map(|it| it.outcomes.values().copied())
    }

    fn note(&mut self, refusal: &Refusal) {
        let text = || refusal.iter().flat_map(|it| it.text().chars().collect::<Vec<_>>()).take(300).collect();
        self.observed.refusal.get_or_insert_with(text);
    }
}

/// The configuration that has these values, and the blocks around those that are not null.
pub fn config_of(tree: &Tree, samples: &Samples, mut choices: Choices) -> Value {
    let set = choices.iter().filter(|(_, value)| !value.is_null());
    for above in set.flat_map(|(&id, _)| tree.lineage(id).skip(1)).collect::<Vec<_>>() {
        choices.entry(above).or_insert(1.into());
    }
    object(tree, samples, ROOT, &choices, Variant::First)
}

fn object(tree: &Tree, samples: &Samples, parent: NodeId, choices: &Choices, variant: Variant) -> Value {
    let member = |&id: &NodeId| {
        let node = &tree[id];
        // A second block must differ from the first, or a set would hold one.
        let is_needed = node.required
            || (variant == Variant::Second
                && node.optional
                && node.nesting.is_none()
                && tree[parent].children.iter().all(|&it| !tree[it].required));
        let count = choices.get(&id).map_or(u64::from(is_needed), |count| count.as_u64().unwrap_or(0));
        let objects = [variant, Variant::Second].into_iter().take(count as usize);
        let mut objects = objects.map(|variant| {
            object(
                tree,
                samples,
                node.twin.unwrap_or(id),
                if node.twin.is_some() { &NO_CHOICES } else { choices },
                variant,
            )
        });
        let value = match (node.nesting, choices.get(&id)) {
            (None, Some(chosen)) => chosen.clone(),
            _ if count == 0 => node.absent(),
            (None, None) => samples.of(id, variant),
            (Some(Nesting::Single), _) => objects.next().unwrap_or_default(),
            (Some(Nesting::Map), _) => ["first", "second"].into_iter().zip(objects).collect(),
            (Some(_), _) => json!(objects.collect::<Vec<_>>()),
        };
        (node.name.clone(), value)
    };
    tree[parent].children.iter().map(member).collect()
}

static NO_CHOICES: Choices = Choices::new();

fn select(nodes: &[NodeId], wanted: impl Fn(NodeId) -> bool) -> Vec<NodeId> {
    nodes.iter().copied().filter(|&id| wanted(id)).collect()
}

fn is_below(path: &str, above: &str) -> bool {
    path.strip_prefix(above).is_some_and(|rest| rest.starts_with('.'))
}

fn is_related(a: &str, b: &str) -> bool {
    a == b || is_below(a, b) || is_below(b, a)
}

fn halves(nodes: &[NodeId]) -> [&[NodeId]; 2] {
    nodes.split_at(nodes.len() / 2).into()
}
