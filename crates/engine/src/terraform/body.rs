//! A block's content as a value, with no schema to say what it should be.

use std::collections::BTreeMap;

use super::FeedId;
use super::config::{Arguments, Condition, block_name};
use super::declaration::iterator_of;
use super::scope::{Names, quietly};
use crate::diagnostic::{Anchor, Fault, codes, fault};
use crate::limits::cost;
use crate::syntax::{Block, Body};
use crate::value::{Data, Str, Type, Value};
use crate::world::Run;

/// The blocks of one kind.
#[derive(Default)]
struct Blocks {
    values: Vec<Value>,
    /// How many there are is not known.
    is_open: bool,
}

impl Blocks {
    fn finish(self) -> Option<Value> {
        match self.is_open {
            true => Some(Value::derived("blocks", Type::Any, &self.values)),
            false => (!self.values.is_empty()).then(|| Value::tuple(self.values)),
        }
    }
}

impl Names<'_> {
    /// An object of the attributes, and of each kind of block as a tuple; and what feeds each, if that is tracked.
    pub fn arguments(&self, run: &mut Run, arguments: &Arguments) -> (Value, Vec<(Str, FeedId)>) {
        let (arguments, feeds) = self.passed_on(run, arguments);
        // Whoever takes them hashes them, and copies them to replace an unknown.
        let copied = if arguments.is_wholly_known() { 0 } else { arguments.parts() };
        run.count(cost::scanning(arguments.size()) + cost::MEMBER * copied);
        (arguments, feeds)
    }

    /// As [`Self::arguments`], for a module that is evaluated and so pays for what it does with them.
    pub fn passed_on(&self, run: &mut Run, arguments: &Arguments) -> (Value, Vec<(Str, FeedId)>) {
        let (mut entries, mut feeds) = (Vec::with_capacity(arguments.attributes.len()), Vec::new());
        let is_tracked = self.frame.feeds.is_some();
        for (anchor, attribute) in &arguments.attributes {
            let (value, feed) = self.tracked(run, |run| self.value(run, *anchor, &[], &attribute.value));
            entries.push((attribute.name.clone(), run.bind(value, anchor.span(attribute.range))));
            feeds.extend(is_tracked.then(|| (attribute.name.clone(), feed)));
        }
        let mut kinds: BTreeMap<&Str, (Blocks, Vec<FeedId>)> = BTreeMap::new();
        for (anchor, block) in &arguments.blocks {
            let (blocks, fed_by) = kinds.entry(block_name(block)).or_default();
            fed_by.push(self.tracked(run, |run| self.block(run, *anchor, &mut Vec::new(), block, blocks)).1);
        }
        for (kind, (blocks, fed_by)) in kinds {
            entries.extend(blocks.finish().map(|value| (kind.clone(), value)));
            feeds.extend(is_tracked.then(|| (kind.clone(), self.frame.join(fed_by.into_iter()))));
        }
        (run.within_limits(Value::object(entries)), feeds)
    }

    fn body(&self, run: &mut Run, anchor: Anchor, bound: &mut Vec<(Str, Value)>, body: &Body) -> Vec<(Str, Value)> {
        let attributes = body.attributes.iter().map(|it| {
            let value = self.value(run, anchor, bound, &it.value);
            (it.name.clone(), run.bind(value, anchor.span(it.range)))
        });
        let mut entries: Vec<_> = attributes.collect();
        let mut kinds: BTreeMap<&Str, Blocks> = BTreeMap::new();
        for block in &body.blocks {
            self.block(run, anchor, bound, block, kinds.entry(block_name(block)).or_default());
        }
        entries.extend(kinds.into_iter().filter_map(|(kind, blocks)| Some((kind.clone(), blocks.finish()?))));
        entries
    }

    fn block(&self, run: &mut Run, anchor: Anchor, bound: &mut Vec<(Str, Value)>, block: &Block, into: &mut Blocks) {
        run.count(cost::BLOCK);
        if block.kind != "dynamic" {
            let content = Value::object(self.body(run, anchor, bound, &block.body));
            let labelled = |inner, label: &Str| Value::object(vec![(label.clone(), inner)]);
            return into.values.push(block.labels.iter().rev().fold(content, labelled));
        }
        let (Some(each), Some(content), Some(iterator)) =
            (block.body.attribute("for_each"), block.body.blocks_of("content").next(), iterator_of(block))
        else {
            let fault = fault!(codes::INVALID_BLOCK, "a `dynamic` block needs a label, `for_each` and `content`");
            return run.report(fault.at(anchor.span(block.range)));
        };
        let collection = self.value(run, anchor, bound, &each.value);
        let is_open = collection.is_unknown() || collection.has_unknown_length();
        let Some(members) = members(&collection, is_open) else {
            let fault = fault!(codes::INVALID_VALUE, "`for_each` needs a collection, not {}", collection.describe());
            return run.report(fault.at(anchor.span(each.value.range)));
        };
        into.is_open |= is_open;
        into.values.extend(is_open.then(|| collection.clone()));
        for (key, value) in members {
            if let Err(fault) = run.spend(cost::BLOCK) {
                return run.report(fault.at(anchor.span(block.range)));
            }
            let current = Value::record([("key", key), ("value", value)]).with_marks(collection.marks());
            bound.push((iterator.clone(), current));
            let entries = quietly(run, is_open, |run| self.body(run, anchor, bound, &content.body));
            into.values.push(Value::object(entries));
            bound.pop();
        }
    }

    /// Reports each condition that is known to be false. `subject` says whose they are.
    pub fn enforce(&self, run: &mut Run, conditions: &[Condition], subject: impl Fn() -> String) -> Vec<Fault> {
        let mut failures = Vec::new();
        for Condition { holds, message } in conditions {
            let verdict = self.written(run, holds);
            if verdict.convert(&Type::Bool, run.limits()).is_ok_and(|verdict| verdict.as_bool() == Some(false)) {
                let message = message.as_ref().map_or(Value::NULL, |message| self.written(run, message));
                let text = message.as_text().map_or("the condition is false", str::trim);
                let mut fault = message.marks().guard(Fault::new(&codes::CONDITION_FAILED, text));
                fault.message = format!("{}: {}", subject(), fault.message);
                failures.push(fault.at(holds.span()));
            }
        }
        failures
    }
}

/// The keys and values that a `dynamic` block goes through. Where they are open, one pair stands for all.
fn members(collection: &Value, is_open: bool) -> Option<Vec<(Value, Value)>> {
    let any = |part| Value::derived(part, Type::Any, [collection]);
    Some(match collection.data() {
        _ if is_open => vec![(any("key"), any("element"))],
        Data::Map(map) => {
            map.entries().iter().map(|(key, it)| (Value::normal_string(key.clone()), it.clone())).collect()
        }
        Data::Seq(set) if set.is_set() => set.items().iter().map(|item| (item.clone(), item.clone())).collect(),
        Data::Seq(list) => (0..).map(|index: i64| Value::from(index)).zip(list.items().iter().cloned()).collect(),
        _ => return None,
    })
}
