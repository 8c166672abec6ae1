//! What references see of a resource whose schema is known: values where the configuration states them, and elsewhere
//! symbols that stay the same for as long as the attribute does.

use std::sync::{Arc, Mutex, PoisonError};

use super::arguments::conformed;
use super::change::Renewal;
use super::compare::{Verdict, compare};
use super::identity::{self, Naming};
use crate::limits::Limits;
use crate::schema::{Attribute, Block, Effect, Flag, Nesting, Shape};
use crate::value::{Fact, Marks, OriginKind, Str, Type, Unknown, Value};

/// When a resource is looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Moment {
    /// In a plan, which knows nothing that a replacement computes.
    Planning,
    /// After the apply, as other units see it.
    Applied,
}

pub(super) struct Object {
    pub kind: Str,
    /// The address that it has now.
    pub address: Str,
    /// Tells it from every other object of the tree: its unit, and the address that it had before any move.
    pub identity: [Value; 2],
    pub block: Arc<Block>,
    pub arguments: Value,
    /// Those that it had before the apply; null if it is new.
    pub old_arguments: Value,
    pub renewal: Renewal,
    pub moment: Moment,
    pub limits: Limits,
}

impl Object {
    pub fn into_value(mut self) -> Value {
        // A symbol that held other resources whole could head a chain too long to drop.
        (self.arguments, self.old_arguments) = (self.arguments.without_members(), self.old_arguments.without_members());
        let (block, arguments, object) = (self.block.clone(), self.arguments.clone(), Arc::new(self));
        object.whole(object.address.clone(), block, arguments, Vec::new())
    }

    /// The resource, or the nested object at `path`.
    fn whole(self: &Arc<Self>, label: Str, block: Arc<Block>, arguments: Value, path: Vec<Value>) -> Value {
        let changes = self.renewal.id.max(self.renewal.rest) != Verdict::No;
        let identity =
            [&self.identity[..], &path, &[changes.into(), (changes && self.moment == Moment::Planning).into()]]
                .concat();
        let symbol = Unknown::source(OriginKind::Provider, "object", Type::Any, &identity).not_null();
        let (symbol, object) = (symbol.relabelled(OriginKind::Provider, label.clone()), self.clone());
        // A module reads the few attributes that it needs again and again.
        let known: Mutex<Vec<(Str, Value)>> = Mutex::default();
        let member = move |name: &str| {
            let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some((_, value)) = known.iter().find(|(known, _)| known == name) {
                return Some(value.clone());
            }
            let (label, path) = (ecow::eco_format!("{label}.{name}"), [&path[..], &[name.into()]].concat());
            let stated = arguments.get(name).cloned().unwrap_or(Value::NULL).with_marks(arguments.marks());
            let value = object.attribute(block.get(name)?, &stated, label, path);
            known.push((name.into(), value.clone()));
            Some(value)
        };
        symbol.with_fact(Fact::Members(Box::new(member))).into()
    }

    fn attribute(self: &Arc<Self>, attribute: &Attribute, stated: &Value, label: Str, path: Vec<Value>) -> Value {
        let is_top = path.len() == 1;
        let recomputed = self.renewal.recomputed(path[0].as_text().unwrap_or_default());
        let value = match &attribute.shape {
            Shape::Nested(Nesting::List, block) if stated.as_slice().is_some() => {
                let item = |(at, item): (usize, &Value)| {
                    let path = [&path[..], &[Value::from(at as i64)]].concat();
                    let item = item.clone().with_marks(stated.marks());
                    self.whole(ecow::eco_format!("{label}[{at}]"), block.clone(), item, path)
                };
                Value::tuple(stated.members().enumerate().map(item).collect())
            }
            // A provider may add to a collection that it can compute.
            Shape::Leaf(ty) if !stated.is_null() && (ty.is_primitive() || !attribute.is(Flag::Computed)) => {
                stated.convert(ty, &self.limits).unwrap_or_else(|_| stated.clone())
            }
            _ if !stated.is_null() => {
                let symbol = self.symbol(self.renewal.id.min(Verdict::Maybe), label, &path, Type::Any);
                Value::derived("stored", Type::Any, [&symbol, &conformed(attribute, stated, &self.limits)])
            }
            Shape::Leaf(ty) if attribute.default.is_some() && recomputed == Verdict::No => {
                let default = attribute.default.clone().unwrap_or(Value::NULL);
                default.convert(ty, &self.limits).unwrap_or(default)
            }
            Shape::Leaf(ty) if attribute.is(Flag::Computed) && is_top => {
                self.computed(attribute, ty, recomputed, label, &path)
            }
            Shape::Leaf(ty) if !attribute.is(Flag::Computed) => self.symbol(Verdict::No, label, &path, ty.clone()),
            shape => {
                let changes = self.renewal.of(&attribute.name).max(recomputed).max(self.by_update(attribute));
                let is_certain = self.moment == Moment::Planning && attribute.is(Flag::Computed);
                let changes = if is_certain { changes } else { changes.min(Verdict::Maybe) };
                let ty = if let Shape::Leaf(ty) = shape { ty.clone() } else { Type::Any };
                self.symbol(changes, label, &path, ty)
            }
        };
        value.with_marks(if attribute.is(Flag::Sensitive) { Marks::SECRET } else { Marks::NONE })
    }

    /// Whether an update changes a computed attribute that its plan showed as staying, as a new port does an endpoint.
    fn by_update(&self, attribute: &Attribute) -> Verdict {
        let is_fixed = attribute.effect == Effect::Replaces || identity::outlasts_updates(&attribute.name);
        if self.moment == Moment::Planning || is_fixed { Verdict::No } else { self.renewal.content.min(Verdict::Maybe) }
    }

    fn computed(&self, attribute: &Attribute, ty: &Type, recomputed: Verdict, label: Str, path: &[Value]) -> Value {
        let (name, planned) = (attribute.name.as_str(), self.renewal.of(&attribute.name).max(recomputed));
        if self.moment == Moment::Planning && planned != Verdict::No {
            return self.symbol(planned, label, path, ty.clone());
        }
        // A plan shows the old identifiers of an object that is renamed in place.
        let named = if self.moment == Moment::Planning { &self.old_arguments } else { &self.arguments };
        let naming = Naming::of(&self.kind, named);
        let names = |arguments: &Value| match naming {
            Naming::Named { by, .. } => {
                let stated = |name: &&str| arguments.get(name).filter(|it| !it.is_null() && it.as_text() != Some("/"));
                Value::tuple(by.iter().filter_map(stated).cloned().collect())
            }
            _ => Value::NULL,
        };
        let renamed = compare(&names(&self.old_arguments), &names(named));
        let is_new = identity::is_always_new(&self.kind, name);
        let identifies = is_new || naming.identifies(&self.kind, name);
        let changes = match naming {
            _ if is_new => self.renewal.id,
            Naming::Named { by, is_id: true } if name == "id" => {
                let stated = named.get(by[0]).cloned().unwrap_or(Value::NULL);
                return stated.convert(&Type::String, &self.limits).unwrap_or(stated);
            }
            Naming::Named { .. } if identifies && self.old_arguments.is_null() => Verdict::No,
            Naming::Named { .. } if identifies => renamed,
            Naming::Generated if identifies => self.renewal.id,
            _ if name.contains("version") => planned.min(recomputed.max(Verdict::Maybe)),
            _ => planned.max(renamed).max(self.by_update(attribute)).min(Verdict::Maybe),
        };
        let symbol = self.symbol(changes, label, path, ty.clone());
        let never_null = symbol.as_unknown().filter(|_| identifies).map(|it| Unknown::clone(it).not_null().into());
        let symbol = never_null.unwrap_or(symbol);
        let object = match naming {
            _ if changes != Verdict::No || !identifies => return symbol,
            Naming::Named { .. } if !is_new && !names(named).is_wholly_known() => return symbol,
            Naming::Named { .. } if !is_new => vec![self.kind.as_str().into(), names(named)],
            _ => self.identity.to_vec(),
        };
        let fact = Fact::Identifies(Value::tuple(object).fingerprint());
        symbol.as_unknown().map_or(symbol.clone(), |it| Unknown::clone(it).with_fact(fact).into())
    }

    /// An attribute as it was, or one that is not known until apply, or one of the two.
    fn symbol(&self, changes: Verdict, label: Str, path: &[Value], ty: Type) -> Value {
        let kind = if changes == Verdict::Yes { OriginKind::Volatile } else { OriginKind::Provider };
        let identity = [&self.identity[..], path, &[Value::from(changes as i64)]].concat();
        let name = path.last().and_then(Value::as_text).unwrap_or_default();
        Unknown::source(kind, "attribute", ty, &identity).of_attribute(kind, label, name).into()
    }
}
