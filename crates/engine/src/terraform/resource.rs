//! From a `resource` or `data` block to its instances.

use std::sync::Arc;

use super::declaration::Space;
use super::evaluate::ModuleEvaluator;
use super::expand::{Each, Expansion};
use super::scope::{Frame, Names, Slot, quietly};
use super::spelling::joined;
use super::{Family, Instance, Mode, Reference, Resource, TriggeredBy};
use crate::diagnostic::At;
use crate::limits::cost;
use crate::value::{Str, Type, Value};
use crate::world::Run;

impl ModuleEvaluator<'_> {
    pub fn resource(&mut self, run: &mut Run, frame: &Frame, node: usize, resource: &Arc<Resource>) -> Slot {
        let expansion = Expansion::of(run, frame, &resource.repetition, self.room(run));
        self.found.refusals.extend(expansion.refusal(frame, &resource.repetition));
        let is_deferred = resource.mode != Mode::Managed && must_wait(frame, node, resource);
        let [mut wholes, mut named] = [(); 2].map(|()| Vec::with_capacity(expansion.instances.len()));
        let (mut feeds, mut changes) = (Vec::new(), false);
        for each in &expansion.instances {
            if let Err(fault) =
                run.spend(cost::instance(frame.prefix.len() + resource.address.len() + each.spelt.len()))
            {
                run.report(fault.at(resource.span));
                return Slot::new(Value::failed(), expansion.feed);
            }
            let is_open = expansion.unknown_value().is_some();
            let instance = quietly(run, is_open, |run| instance(run, frame, resource, each, &expansion));
            let arguments = self.resolver.concealed(resource, self.with_secrets_marked("", instance.arguments));
            let instance = Instance { is_deferred, arguments, ..instance };
            let attributes = self.resolver.resolve(run, &instance);
            wholes.push(attributes.whole);
            named.push(attributes.named);
            changes |= attributes.changes;
            feeds.extend(instance.feeds.iter().map(|(_, feed)| *feed));
            feeds.extend(instance.named_files.as_ref().map(|files| files.feed));

            self.found.instances.push(instance);
        }
        let feed = frame.join(feeds.into_iter().chain([expansion.feed]));
        let whole = Slot::new(run.within_limits(expansion.gather(wholes)), feed);
        let named = if expansion.unknown_value().is_some() { Value::NULL } else { expansion.gather(named) };
        Slot { named, is_keyed: expansion.is_keyed(), changes, ..whole }
    }
}

/// A data source is not read while a resource that it names, or anything in its `depends_on`, is about to change.
fn must_wait(frame: &Frame, node: usize, resource: &Resource) -> bool {
    let graph = &frame.module.graph;
    let changes = |needed: &usize| {
        graph.nodes[*needed].name.space == Space::Resource && frame.slots[*needed].as_ref().is_some_and(|it| it.changes)
    };
    frame.is_deferred || graph.needs[node].iter().any(changes) || frame.any_changes(&resource.depends_on)
}

fn instance(run: &mut Run, frame: &Frame, resource: &Arc<Resource>, each: &Each, expansion: &Expansion) -> Instance {
    let (names, lifecycle) = (frame.names(each), &resource.lifecycle);
    let address = joined(&[&frame.prefix, &resource.address, &each.spelt]);
    let key_start = address.len() - each.spelt.len();

    let subject = || format!("a precondition of {address} fails");
    names.enforce(run, &lifecycle.preconditions, subject).into_iter().for_each(|fault| run.report(fault));
    let (mut arguments, mut feeds) = names.arguments(run, &resource.arguments);
    if let family @ (Family::Null | Family::Random) = Family::of(resource) {
        arguments = with_string_map(run, arguments, family.replacing_argument().unwrap_or_default());
    }
    let named_files = resource.is_handed_files().then(|| names.named_files(run, &arguments)).flatten();
    if let Some(unknown) = expansion.unknown_value() {
        arguments = arguments.with_fields([("for_each", unknown.clone())]);
        feeds.push(("for_each".into(), expansion.feed));
    }
    let flag =
        lifecycle.prevent_destroy.as_ref().map(|flag| names.written(run, flag).convert(&Type::Bool, run.limits()));
    Instance {
        address,
        key_start,
        each: each.clone(),
        resource: resource.clone(),
        arguments,
        feeds,
        named_files,
        references: lifecycle.replace_triggered_by.iter().map(|entry| reference(run, &names, entry)).collect(),
        prevents_destroy: matches!(flag, Some(Ok(flag)) if flag.as_bool() == Some(true)),
        is_speculative: frame.is_speculative || expansion.unknown_value().is_some(),
        is_deferred: false,
    }
}

fn with_string_map(run: &mut Run, arguments: Value, name: &str) -> Value {
    let Some(value) = arguments.get(name) else { return arguments };
    let converted = value.convert(&Type::map(Type::String), run.limits()).at(value.site()).map_err(|mut fault| {
        fault.message = format!("`{name}` is a map of strings: {}", fault.message);
        value.deep_marks().guard(fault)
    });
    arguments.with_fields([(name, run.recover(converted).unwrap_or_else(Value::failed))])
}

fn reference(run: &mut Run, names: &Names, entry: &TriggeredBy) -> Reference {
    let key = entry.key.as_ref().map(|key| names.frame.request.keys.spell(&names.written(run, key)));
    let mut block: Str = names.frame.prefix.clone();
    block.push_str(&entry.resource);
    Reference { block, key: key.unwrap_or_default(), path: entry.path.clone(), span: entry.span }
}
