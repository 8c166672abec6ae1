//! The triggers of a module: what feeds each, and what it replaces.

use crate::address::ANY_KEY;
use crate::diagnostic::{FileId, Span};
use crate::hashing::HashMap;
use crate::plan::{Plan, Verdict, holes, normal_form};
use crate::terraform::{Evaluation, Family, Feed, Instance, Mode};
use crate::value::{Digest, ExactStep, Fingerprinter, Str, Value};
use crate::world::Run;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stability {
    Stable,
    Volatile,
    Unknown,
}

#[derive(Debug)]
pub(crate) struct Trigger {
    pub address: Str,
    pub span: Option<Span>,
    pub stability: Stability,
    /// An object of the arguments that make it fire.
    pub value: Value,
    pub fingerprint: Digest,
    /// These two may repeat.
    pub files: Vec<FileId>,
    pub variables: Vec<Str>,
    pub replaces: Vec<Str>,
}

/// How a change to one instance reaches another.
#[derive(Clone, Copy)]
struct Edge {
    to: usize,
    /// It passes only when the first is replaced, not when it is updated.
    needs_replacement: bool,
    replaces: bool,
}

/// `steady` is the plan that follows an apply, needed only if something is volatile.
pub(crate) fn catalog(run: &mut Run, evaluation: &Evaluation, steady: Option<&Plan>) -> Vec<Trigger> {
    let (edges, is_named) = edges(run, evaluation);
    let mut triggers = Vec::new();
    for (index, instance) in evaluation.instances.iter().enumerate() {
        let family = instance.family();
        let counts = |name: &str| family.knows_type_of(name) || (is_named[index] && family != Family::TerraformData);
        let arguments = || instance.arguments.entries().filter(|(name, _)| counts(name));
        if instance.resource.mode != Mode::Managed || (arguments().next().is_none() && !is_named[index]) {
            continue;
        }
        let essential = arguments().map(|(name, value)| (name, normal_form(family, name, value)));
        let essential = Value::record(essential.filter(|(_, value)| !value.is_null()));
        let stability = match steady.and_then(|plan| plan.step(&instance.address)).map(|step| step.acts) {
            Some(Verdict::Yes) => Stability::Volatile,
            Some(Verdict::Maybe) => Stability::Unknown,
            _ if holes(&essential).is_some() || instance.is_speculative => Stability::Unknown,
            _ => Stability::Stable,
        };
        let (mut files, mut variables) = (Vec::new(), Vec::new());
        for (name, _) in arguments() {
            for feed in evaluation.feeds.of(run, instance.feed_of(name), &|_| true) {
                match feed {
                    Feed::File(file) => files.push(*file),
                    Feed::Variable(name) => variables.push(name.clone()),
                    Feed::Folder(_) | Feed::Resource { .. } => {}
                }
            }
        }
        let replaces_itself = family.replacing_argument().is_some_and(|name| instance.arguments.get(name).is_some());
        let replaced = replaced_by(
            run,
            &edges,
            index,
            (replaces_itself, family == Family::Other || !instance.references.is_empty()),
        );
        triggers.push(Trigger {
            address: instance.address.clone(),
            span: instance.resource.span,
            stability,
            value: Value::record(arguments().map(|(name, value)| (name, value.clone()))),
            fingerprint: Fingerprinter::new("gruntle trigger v1").value(&essential).finish(),
            files,
            variables,
            replaces: replaced.into_iter().map(|index| evaluation.instances[index].address.clone()).collect(),
        });
    }
    triggers
}

/// The edges out of each instance, and whether some `replace_triggered_by` names it.
fn edges(run: &mut Run, evaluation: &Evaluation) -> (Vec<Vec<Edge>>, Vec<bool>) {
    let instances = &evaluation.instances;
    let mut by_address: HashMap<Str, Vec<usize>> = HashMap::default();
    for (index, instance) in instances.iter().enumerate().filter(|(_, it)| it.resource.mode == Mode::Managed) {
        by_address.entry(instance.address.clone()).or_default().push(index);
        if !instance.key().is_empty() {
            by_address.entry(instance.block().into()).or_default().push(index);
        }
    }
    let (mut edges, mut is_named) = (vec![Vec::new(); instances.len()], vec![false; instances.len()]);
    for (to, instance) in instances.iter().enumerate() {
        for (address, attribute, replaces, by_reference) in
            sources(run, evaluation, instance, &|it| !by_address.contains_key(it))
        {
            let found = by_address.get(&address).map_or(&[][..], Vec::as_slice);
            let spent = run.spend(found.len() as u64);
            if run.recover(spent).is_none() {
                return (edges, is_named);
            }
            for &from in found {
                let needs_replacement = matches!(attribute.as_deref(), Some("id" | "triggers_replace"));
                edges[from].push(Edge { to, needs_replacement, replaces });
                is_named[from] |= by_reference;
            }
        }
    }
    (edges, is_named)
}

/// What an instance reacts to: an address, an attribute, whether by being replaced, and whether by reference.
fn sources(
    run: &mut Run,
    evaluation: &Evaluation,
    instance: &Instance,
    is_data: &dyn Fn(&str) -> bool,
) -> Vec<(Str, Option<Str>, bool, bool)> {
    let mut sources = Vec::new();
    for reference in &instance.references {
        let address = if reference.key == ANY_KEY || is_data(&reference.address()) {
            reference.block.clone()
        } else {
            reference.address()
        };
        let attribute =
            if let Some(ExactStep::Attribute(name)) = reference.path.0.first() { Some(name.clone()) } else { None };
        sources.push((address, attribute, true, true));
    }
    let family = instance.family();
    for (argument, feed) in instance.feeds.iter().filter(|(argument, _)| family.knows_type_of(argument)) {
        for feed in evaluation.feeds.of(run, *feed, is_data) {
            if let Feed::Resource { address, attribute } = feed {
                sources.push((
                    address.clone(),
                    attribute.clone(),
                    family.replacing_argument() == Some(argument),
                    false,
                ));
            }
        }
    }
    sources
}

/// The instances that are replaced when the one at `start` changes, nearest first.
fn replaced_by(run: &mut Run, edges: &[Vec<Edge>], start: usize, (is_replaced, may_be): (bool, bool)) -> Vec<usize> {
    let (mut replaced, mut reached) =
        (Vec::from_iter(is_replaced.then_some(start)), vec![(start, is_replaced || may_be)]);
    let mut seen: HashMap<usize, bool> = reached.iter().copied().collect();
    let mut next = 0;
    while let Some(&(from, is_replaced)) = reached.get(next) {
        next += 1;
        let spent = run.spend(edges[from].len() as u64);
        if run.recover(spent).is_none() {
            break;
        }
        for edge in edges[from].iter().filter(|edge| is_replaced || !edge.needs_replacement) {
            if seen.get(&edge.to).is_none_or(|was_replaced| edge.replaces && !was_replaced) {
                seen.insert(edge.to, edge.replaces);
                reached.push((edge.to, edge.replaces));
                replaced.extend(edge.replaces.then_some(edge.to));
            }
        }
    }
    replaced
}
