//! What a reference asks of a frame, in a form that any frame of the module can be asked again.

use super::declaration::Item;
use super::scope::{Names, Slot};
use super::spelling::joined;
use super::{Feed, FeedId};
use crate::eval;
use crate::syntax::{ExprKind, Step, StepKind};
use crate::value::{Data, Sites, Str, Type, Value};
use crate::world::Run;

#[derive(Clone, PartialEq)]
pub(super) enum Lookup {
    /// `count.index` or `each.key`.
    Key,
    EachValue,
    /// A variable, a local, or a module call and perhaps one of its outputs.
    Declared {
        node: usize,
        output: Option<Str>,
        is_keyed: bool,
    },
    /// A resource, and as much as is plainly written of an instance's key and attribute.
    Resource {
        node: usize,
        key: Option<PlainKey>,
        attribute: Option<Str>,
        is_keyed: bool,
        is_followed: bool,
    },
}

/// The key in `[key]`, where that takes no evaluation.
#[derive(Clone, PartialEq)]
pub(super) enum PlainKey {
    Written(Value),
    /// `count.index` or `each.key`.
    Own,
}

impl Names<'_> {
    /// `value`, which `lookup` has given to the expression at hand.
    pub fn found(&self, lookup: &Lookup, value: Value) -> Value {
        self.uses_lookup(lookup);
        self.note_input(Some(lookup), &value);
        value
    }

    pub fn uses_lookup(&self, lookup: &Lookup) {
        let slot = |node: &usize| self.frame.slots[*node].as_ref();
        self.uses(|| match lookup {
            Lookup::Key | Lookup::EachValue => self.each.feed,
            Lookup::Declared { node, output, .. } => slot(node).map_or(FeedId::NOTHING, |slot| {
                let own = slot.output_feeds.iter().find(|(name, _)| Some(name) == output.as_ref());
                own.map_or(slot.feed, |(_, feed)| *feed)
            }),
            Lookup::Resource { node, key, attribute, .. } => {
                let behind = slot(node).map_or(FeedId::NOTHING, |slot| slot.feed);
                let key = key.as_ref().map(|key| self.key(key)).filter(|key| !key.is_unknown());
                let key = key.map(|key| self.frame.request.keys.spell(key));
                let Item::Resource(resource) = &self.frame.module.graph.nodes[*node].item else { return behind };
                let address = joined(&[&self.frame.prefix, &resource.address, &key.unwrap_or_default()]);
                self.frame.feed(|| Feed::Resource { address, attribute: attribute.clone() }, behind)
            }
        });
    }

    /// Whether `lookup` gives here what it gave in another frame or instance.
    pub fn finds_again(&self, run: &Run, lookup: &Lookup, then: &Value, sites: Sites) -> bool {
        let slot =
            |node: &usize, is_keyed: &bool| self.frame.slots[*node].as_ref().filter(|it| it.is_keyed == *is_keyed);
        match lookup {
            Lookup::Key => self.each.key.is_alike(then, sites),
            Lookup::EachValue => !self.each.key.is_null() && self.each.value.is_alike(then, sites),
            Lookup::Declared { node, is_keyed, .. } => {
                slot(node, is_keyed).is_some_and(|slot| slot.value.is_alike(then, sites))
            }
            Lookup::Resource { node, key, attribute, is_keyed, is_followed } => {
                slot(node, is_keyed).is_some_and(|slot| {
                    let stated = self.stated(run, slot, key.as_ref(), attribute.as_ref());
                    stated.is_some() == *is_followed && stated.as_ref().unwrap_or(&slot.value).is_alike(then, sites)
                })
            }
        }
    }

    fn key<'s>(&'s self, key: &'s PlainKey) -> &'s Value {
        if let PlainKey::Written(key) = key { key } else { &self.each.key }
    }

    /// An attribute of one instance of a resource, where its configuration says more than its value does.
    fn stated(&self, run: &Run, slot: &Slot, key: Option<&PlainKey>, attribute: Option<&Str>) -> Option<Value> {
        let (attribute, indexed) = (attribute?, key.map(|key| self.key(key)));
        let instance = match indexed {
            Some(_) if slot.named.member_count().is_none_or(|count| count == 0) => None,
            Some(key) => eval::index(&slot.named, key, run.limits()).ok(),
            None => Some(slot.named.clone()).filter(|_| !slot.is_keyed),
        };
        // Only the provider knows whether a collection is a list, a set or a map, and what it adds to one.
        let is_usable = |value: &&Value| match value.data() {
            Data::Bool(_) | Data::Number(_) | Data::String(_) => true,
            Data::Unknown(unknown) => unknown.ty.is_primitive() || unknown.ty == Type::Any,
            _ => false,
        };
        instance?.get(attribute).filter(is_usable).cloned()
    }

    /// The value that `steps` into a resource start from, and how many of them that took.
    pub fn resource(&self, run: &Run, node: usize, slot: &Slot, steps: &[Step]) -> (Value, usize) {
        let (is_keyed, taken) = (slot.is_keyed, usize::from(slot.is_keyed));
        let key = steps.first().filter(|_| is_keyed).and_then(PlainKey::of);
        let attribute = steps.get(taken).and_then(Step::as_attribute).cloned();
        let stated = self.stated(run, slot, key.as_ref(), attribute.as_ref());
        let is_followed = stated.is_some();
        let lookup = Lookup::Resource { node, key, attribute, is_keyed, is_followed };
        (self.found(&lookup, stated.unwrap_or_else(|| slot.value.clone())), if is_followed { taken + 1 } else { 0 })
    }
}

impl PlainKey {
    fn of(step: &Step) -> Option<Self> {
        let StepKind::Index(key) = &step.kind else { return None };
        match &key.kind {
            ExprKind::Literal(value) => Some(Self::Written(value.clone())),
            ExprKind::Reference(root, steps) if steps.len() == 1 => {
                let name = (root.as_str(), steps[0].as_name()?.as_str());
                matches!(name, ("count", "index") | ("each", "key")).then_some(Self::Own)
            }
            _ => None,
        }
    }
}
