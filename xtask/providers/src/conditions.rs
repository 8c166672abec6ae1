//! Finds beside which values of other arguments a provider sees a change, such as that of a network load balancer's
//! `idle_timeout`, which it overlooks.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::catalog::Provider;
use crate::declared::Declared;
use crate::probe::{Choices, config_of};
use crate::resource::Resource;
use crate::samples::{Samples, Variant};
use crate::session::Session;
use crate::tree::{NodeId, Tree};
use crate::values::are_alike;

/// Stands for any value but null.
const ANY: &str = "*";
/// Enough for each value of a few other arguments.
const PLANS_FOR_AN_ARGUMENT: usize = 120;

/// For each argument that matters, by dotted path, its values beside which a change was seen.
pub type Conditions = BTreeMap<String, Vec<Value>>;

struct Prober<'a> {
    tree: &'a Tree,
    resource: Resource<'a>,
    /// These know every value that a validator lists, of which the catalog may name only some.
    unguided: Samples<'a>,
    needed: Choices,
}

/// By the dotted path of each argument whose suppressing function reads others, unless no change of it was ever seen.
pub fn probe(
    session: &mut Session,
    provider: &Provider,
    (name, tree): (&str, &Tree),
    declared: &BTreeMap<String, Declared>,
) -> BTreeMap<String, Conditions> {
    let leaves = tree.ids().filter(|&id| tree[id].nesting.is_none() && tree.is_argument(id));
    let leaves = leaves.map(|id| (id, deciders(tree, id, declared))).filter(|(_, deciders)| !deciders.is_empty());
    let leaves: Vec<_> = leaves.collect();
    if leaves.is_empty() || provider.skipped.iter().any(|skipped| skipped == name) {
        return BTreeMap::new();
    }
    let mut unguided = Samples::new(tree, |_| None);
    let involved = leaves.iter().flat_map(|(id, deciders)| deciders.iter().chain([id]));
    let nonsense = involved.filter(|&&id| tree[id].nesting.is_none()).map(|&id| (id, unguided.of(id, Variant::First)));
    let complaints = session.validate(name, tree, &config_of(tree, &unguided, nonsense.collect()));
    unguided.learn(&complaints);
    let mut samples = Samples::new(tree, |path| provider.samples(name, path));
    samples.learn(&complaints);
    let needed = tree.ids().filter(|&id| provider.needs(name, &tree[id].path));
    let needed = needed.map(|id| (id, samples.of(id, Variant::First))).collect();
    let mut prober = Prober { tree, resource: Resource::new(session, name, tree, samples), unguided, needed };
    leaves
        .iter()
        .filter_map(|(id, deciders)| Some((tree[*id].path.clone(), prober.conditions(*id, deciders)?)))
        .collect()
}

/// The arguments that a leaf's functions read. Numbers are left out, since they are compared and no list of values would
/// do. The function of a block around it names most of the block, so of that only the switches count.
fn deciders(tree: &Tree, leaf: NodeId, declared: &BTreeMap<String, Declared>) -> BTreeSet<NodeId> {
    let read_by = |owner: NodeId| {
        let read = declared.get(&tree[owner].path).into_iter().flat_map(|it| &it.reads).filter_map(|it| tree.find(it));
        read.filter(move |&id| match tree[id].ty.as_str() {
            Some("number") => false,
            Some("bool") => true,
            Some("string") => owner == leaf || tree[id].parent == tree[owner].parent,
            _ => owner == leaf,
        })
    };
    tree.lineage(leaf).flat_map(read_by).filter(|&id| id != leaf && tree[id].path != "id").collect()
}

impl Prober<'_> {
    fn conditions(&mut self, leaf: NodeId, deciders: &BTreeSet<NodeId>) -> Option<Conditions> {
        self.resource.allowance = PLANS_FOR_AN_ARGUMENT;
        let tried: Vec<(NodeId, Vec<Value>)> = deciders.iter().map(|&id| (id, self.values_of(id))).collect();
        let singles = tried.iter().flat_map(|(id, values)| values.iter().map(|it| Choices::from([(*id, it.clone())])));
        let all_set = tried.iter().map(|(id, values)| (*id, values[0].clone())).collect();
        let mut starts = [Choices::new()].into_iter().chain(singles).chain([all_set]);
        let start = starts.find(|beside| self.is_seen(leaf, beside) == Some(true))?;

        let mut conditions = Conditions::new();
        for (id, values) in tried {
            let (mut seen, mut is_overlooked) = (Vec::new(), false);
            let is_free = values.iter().filter(|it| !it.is_null()).count() == 1;
            for value in values {
                let beside = start.clone().into_iter().chain([(id, value.clone())]).collect();
                match self.is_seen(leaf, &beside) {
                    Some(true) => seen.push(if is_free && !value.is_null() { ANY.into() } else { value }),
                    Some(false) => is_overlooked = true,
                    None => {}
                }
            }
            conditions.extend(is_overlooked.then(|| (self.tree[id].path.clone(), seen)));
        }
        Some(conditions)
    }

    /// Each value of a switch or of a choice, or else one sample. The last is null if it may be left out.
    fn values_of(&self, id: NodeId) -> Vec<Value> {
        let (node, guided) = (&self.tree[id], &self.resource.samples);
        let mut values = match self.unguided.choices(id).or(guided.choices(id)) {
            _ if node.nesting.is_some() => vec![1.into()],
            _ if node.ty == "bool" => vec![true.into(), false.into()],
            Some(choices) if node.ty == "string" => choices.to_vec(),
            _ => vec![guided.of(id, Variant::First)],
        };
        values.extend(node.optional.then_some(Value::Null));
        values
    }

    /// Whether the provider plans a change of `leaf` while others are as `beside` says. None if it refuses.
    fn is_seen(&mut self, leaf: NodeId, beside: &Choices) -> Option<bool> {
        // What a type needs otherwise may not go with these values.
        let bases = [Some(self.needed.clone()).filter(|it| !it.is_empty()), Some(Choices::new())];
        bases.iter().flatten().find_map(|base| self.is_seen_from(base, leaf, beside))
    }

    fn is_seen_from(&mut self, base: &Choices, leaf: NodeId, beside: &Choices) -> Option<bool> {
        let [before, after] = [Variant::First, Variant::Second].map(|variant| {
            let mut choices = base.clone();
            choices.extend(beside.clone());
            choices.insert(leaf, self.resource.samples.of(leaf, variant));
            config_of(self.tree, &self.resource.samples, choices)
        });
        let prior = self.resource.settle(&before).ok().filter(|_| before != after)?.state.clone().ok()?;
        let plan = self.resource.plan(&prior, &after).ok()?;
        let [old, new] = [&prior, &plan.state].map(|it| self.tree.values(leaf, it).into_iter().cloned().collect());
        Some(!are_alike(&old, &new))
    }
}
