//! All the attributes of a resource. A policy such as `encrypted != true` passes silently where a key is absent.

use crate::limits::Limits;
use crate::plan::{Providers, arguments, documents, providers, with_documents_masked};
use crate::schema::{Attribute, Block, Flag, Nesting, ResourceSchema, Shape};
use crate::value::{Data, Marks, Masking, OriginKind, Type, Unknown, Value};

/// The providers of one version, and the address and type of a resource.
type Provided<'a> = (&'a Providers, &'a str, &'a str);

#[derive(Clone, Copy)]
pub(super) struct Completion<'a> {
    limits: &'a Limits,
    masking: Masking,
    is_legacy: bool,
    /// Inside a set, the older SDK plans an empty list for one that is not set.
    is_in_set: bool,
}

fn computed() -> Value {
    Unknown::source(OriginKind::Provider, "a computed attribute", Type::Any, &[]).into()
}

impl<'a> Completion<'a> {
    pub fn new(schema: Option<&ResourceSchema>, limits: &'a Limits, masking: Masking) -> Self {
        Self { limits, masking, is_legacy: schema.is_some_and(|it| it.is_legacy), is_in_set: false }
    }

    /// The arguments with a default, an unknown or null for each attribute that they do not set, masked.
    pub fn resource(&self, schema: Option<&ResourceSchema>, arguments: &Value, provided: Provided) -> Value {
        let stated =
            with_documents_masked(&arguments::stated(schema, arguments, self.limits), self.masking, self.limits);
        match schema {
            Some(schema) => {
                let inherited =
                    arguments::stated(Some(schema), &inherited(&schema.block, &stated, provided), self.limits);
                self.object(
                    &schema.block,
                    &stated.with_fields(inherited.entries().map(|(name, it)| (name, it.clone()))),
                )
            }
            None => stated.with_fields(stated.get("id").is_none().then(|| ("id", computed()))).masked(self.masking),
        }
    }

    fn object(&self, block: &Block, stated: &Value) -> Value {
        if stated.as_map().is_none() {
            return computed().with_marks(stated.deep_marks());
        }
        let strange = stated.entries().filter(|(name, _)| block.get(name).is_none());
        let strange = strange.map(|(name, it)| (name, it.clone().with_marks(stated.marks()).masked(self.masking)));
        let known = block.attributes.iter().map(|attribute| {
            let value = stated.get(&attribute.name).map_or(Value::NULL, |it| it.clone().with_marks(stated.marks()));
            let marks = if attribute.is(Flag::Sensitive) { Marks::SECRET } else { Marks::NONE };
            (attribute.name.as_str(), self.attribute(attribute, &value).with_marks(marks))
        });
        Value::record(known.chain(strange))
    }

    fn attribute(&self, attribute: &Attribute, stated: &Value) -> Value {
        let inner =
            Self { is_in_set: self.is_in_set || matches!(attribute.shape, Shape::Nested(Nesting::Set, _)), ..*self };
        let object = |block: &Block, item: &Value| inner.object(block, &item.clone().with_marks(stated.marks()));
        match (&attribute.shape, stated.data()) {
            _ if attribute.is(Flag::WriteOnly) => Value::NULL,
            (Shape::Leaf(ty), Data::Null(_)) => match &attribute.default {
                Some(default) => self.leaf(ty, default),
                None if attribute.is(Flag::Computed) => computed(),
                None if self.is_legacy && self.is_in_set && matches!(ty, Type::List(_) | Type::Set(_)) => {
                    Value::tuple(Vec::new())
                }
                None => Value::NULL,
            },
            (Shape::Leaf(ty), _) => self.leaf(ty, stated),
            // The protocol does not say which blocks a provider fills in, but it keeps those when they are removed.
            (_, Data::Null(_)) if attribute.is(Flag::Computed) || attribute.is(Flag::KeptWhenRemoved) => computed(),
            (Shape::Nested(Nesting::List | Nesting::Set, _), Data::Null(_)) => Value::tuple(Vec::new()),
            (_, Data::Null(_)) => Value::NULL,
            (Shape::Nested(Nesting::Single, block), _) => self.object(block, stated),
            (Shape::Nested(Nesting::Map, block), Data::Map(map))
                if self.masking.placeholder(stated.marks()).is_none() =>
            {
                Value::object(map.with_members(|it| object(block, it)))
            }
            (Shape::Nested(_, block), Data::Seq(seq)) => {
                Value::tuple(seq.items().iter().map(|it| object(block, it)).collect())
            }
            _ => computed().with_marks(stated.deep_marks()),
        }
    }

    /// A placeholder is text, so a hidden value of another type is given as unknown.
    fn leaf(&self, ty: &Type, value: &Value) -> Value {
        let typed = value.convert(ty, self.limits).map_or_else(|_| value.clone(), |it| it.standing_for(value));
        match self.masking.placeholder(typed.marks()) {
            Some(_) if typed.as_text().is_none() => computed().with_marks(typed.marks()),
            _ if typed.as_slice().is_some_and(|all| !all.is_empty() && all.iter().all(Value::is_unknown)) => computed(),
            _ => typed.masked(self.masking),
        }
    }
}

/// An object of the attributes that a resource takes from its `provider` block.
fn inherited(block: &Block, stated: &Value, (providers, address, kind): Provided) -> Value {
    let is_open = |name: &str| block.get(name).is_some_and(|it| it.is(Flag::Computed)) && stated.get(name).is_none();
    let setting = if kind.starts_with("google_") { "project" } else { "region" };
    let set = providers.block(address, kind).1.and_then(|block| block.get(setting)).filter(|_| is_open(setting));
    let mut fields = Vec::from_iter(set.map(|value| (setting, value.clone())));
    for (merged, own) in [("tags_all", "tags"), ("terraform_labels", "labels"), ("effective_labels", "labels")] {
        let own = stated.get(own).cloned().unwrap_or(Value::NULL);
        let defaults = providers::inherited(&providers.tags(address, kind).1, &own);
        let all = defaults.with_fields(own.entries().map(|(key, it)| (key, it.clone())));
        if is_open(merged) && !defaults.is_unknown() && !own.is_unknown() && all.members().next().is_some() {
            fields.push((merged, all.with_marks(own.marks() | defaults.marks())));
        }
    }
    Value::record(fields)
}

/// A JSON text with unknowns in it, each spelt `${origin}`, so that a scanner can judge the rest of a policy.
fn spelt_document(text: &Value) -> Option<Value> {
    fn spelt(value: &Value) -> Value {
        value.as_unknown().map_or_else(|| value.map_members(spelt), |unknown| unknown.to_string().into())
    }
    spelt(&documents::decode(text, &Limits::default())?).to_json().ok().map(Value::from)
}

/// The value without its unknown members. A null in a list would keep trivy from reading any of the plan.
pub(super) fn known_parts(value: &Value) -> Value {
    let known = |value: &Value| if value.is_unknown() { spelt_document(value) } else { Some(known_parts(value)) };
    match value.data() {
        _ if value.is_wholly_known() => value.clone(),
        Data::Map(_) => Value::record(value.entries().filter_map(|(name, member)| Some((name, known(member)?)))),
        Data::Seq(seq) => Value::tuple(seq.items().iter().filter_map(known).collect()),
        _ => Value::NULL,
    }
}

pub(super) fn unknown_parts(value: &Value) -> Value {
    flagged(value, &Value::is_unknown)
}

pub(super) fn sensitive_parts(value: &Value) -> Value {
    flagged(value, &|part| part.marks().has(Marks::CONFIDENTIAL))
}

/// The collections of `value`, with true for each part that `is_flagged`. An object leaves out what is false.
fn flagged(value: &Value, is_flagged: &dyn Fn(&Value) -> bool) -> Value {
    match value.data() {
        _ if is_flagged(value) => true.into(),
        Data::Map(_) => {
            let members = value.entries().map(|(name, member)| (name, flagged(member, is_flagged)));
            Value::record(members.filter(|(_, member)| member.as_bool() != Some(false)))
        }
        Data::Seq(seq) => Value::tuple(seq.items().iter().map(|item| flagged(item, is_flagged)).collect()),
        _ => false.into(),
    }
}
