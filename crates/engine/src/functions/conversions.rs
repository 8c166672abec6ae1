//! Functions that change a value's type or marks.

use super::signature::{Nullable, Rest, function, reject};
use super::{Context, Dialect, Function, OLD_TABLE, ONLY_TOFU};
use crate::diagnostic::Result;
use crate::value::{Data, Marks, OriginKind, Type, Unknown, Value};
use crate::versions::Behaviour;

pub(super) const FUNCTIONS: &[Function] = &[
    function!(defaults(Rest<Nullable>) -> Any).only(OLD_TABLE).raw(),
    function!(ephemeralasnull(Nullable) -> Any).only(ONLY_TOFU).needs(Behaviour::Ephemeral).raw(),
    function!(issensitive(Nullable) -> Bool).only(ONLY_TOFU).needs(Behaviour::IsSensitive).raw(),
    function!(list(cx, Rest<Nullable>) -> Any).raw(),
    function!(map(cx, Rest<Nullable>) -> Any).raw(),
    function!(nonsensitive(cx, Nullable) -> Any).raw(),
    function!(sensitive(Nullable) -> Any).raw(),
    function!(tobool(cx, Nullable) -> Bool).raw(),
    function!(tolist(cx, Nullable) -> List).raw(),
    function!(tomap(cx, Nullable) -> Any).raw(),
    function!(tonumber(cx, Nullable) -> Number).raw(),
    function!(toset(cx, Nullable) -> Set).raw(),
    function!(tostring(cx, Nullable) -> String).raw(),
];

/// Terragrunt's older functions take a bare null for a value of unknown type, and so give an unknown of no type.
pub(super) fn null_accident(cx: &dyn Context, name: &str, value: &Value) -> Option<Value> {
    (cx.dialect() != Dialect::Tofu && matches!(value.data(), Data::Null(Type::Any))).then(|| {
        let unknown = Unknown::source(OriginKind::NullConversion, format!("{name}(null)"), Type::Any, &[]);
        Value::from(unknown).standing_for(value)
    })
}

fn convert(cx: &dyn Context, name: &str, value: &Value, to: Type) -> Result<Value> {
    if value.as_unknown().is_some_and(|it| it.ty == Type::Any && it.comes_from(OriginKind::NullConversion)) {
        return Ok(value.clone());
    }
    null_accident(cx, name, value).map_or_else(|| value.convert(&to, cx.limits()), Ok)
}

/// Converts to a bool.
fn tobool(cx: &mut dyn Context, value: Nullable) -> Result<Value> {
    convert(cx, "tobool", &value, Type::Bool)
}

/// Converts to a list of the type that all members share.
fn tolist(cx: &mut dyn Context, value: Nullable) -> Result<Value> {
    convert(cx, "tolist", &value, Type::list(Type::Any))
}

/// Converts to a map of the type that all members share.
fn tomap(cx: &mut dyn Context, value: Nullable) -> Result<Value> {
    convert(cx, "tomap", &value, Type::map(Type::Any))
}

/// Converts to a number.
fn tonumber(cx: &mut dyn Context, value: Nullable) -> Result<Value> {
    convert(cx, "tonumber", &value, Type::Number)
}

/// Converts to a set of the type that all members share.
fn toset(cx: &mut dyn Context, value: Nullable) -> Result<Value> {
    convert(cx, "toset", &value, Type::set(Type::Any))
}

/// Converts to a string.
fn tostring(cx: &mut dyn Context, value: Nullable) -> Result<Value> {
    convert(cx, "tostring", &value, Type::String)
}

/// Marks the value as sensitive.
fn sensitive(value: Nullable) -> Value {
    value.0.clone().with_marks(Marks::SENSITIVE)
}

/// Removes the mark from the value itself, and not from its members.
fn nonsensitive(cx: &mut dyn Context, value: Nullable) -> Result<Value> {
    if cx.dialect() != Dialect::Tofu && !value.marks().has(Marks::SENSITIVE) && !value.is_unknown() {
        reject!("in Terragrunt the value must be sensitive");
    }
    if value.deep_marks().is_empty() && value.is_wholly_known() {
        cx.require(Behaviour::PlainNonsensitive)?;
    }
    Ok(value.0.clone().without_marks(Marks::SENSITIVE))
}

/// Whether the value itself is marked as sensitive.
fn issensitive(value: Nullable) -> Value {
    if value.is_unknown() {
        return Value::derived("issensitive", Type::Bool, [value.0]).without_marks(Marks::SENSITIVE);
    }
    value.marks().has(Marks::SENSITIVE).into()
}

/// Nulls the parts that come from ephemeral variables. Those of an ephemeral resource are unknown already.
fn ephemeralasnull(value: Nullable) -> Value {
    match value.marks().has(Marks::EPHEMERAL) {
        true => Value::null(value.ty()).with_marks(value.marks().without(Marks::EPHEMERAL)),
        false if value.deep_marks().has(Marks::EPHEMERAL) => value.map_members(|it| ephemeralasnull(Nullable(it))),
        false => value.0.clone(),
    }
}

fn has_list_and_map(cx: &mut dyn Context) -> bool {
    cx.dialect() == Dialect::Tofu && cx.require(Behaviour::ListAndMap).is_ok()
}

/// A list of the arguments, in the versions that have it.
fn list(cx: &mut dyn Context, items: Rest<Nullable>) -> Result<Value> {
    if has_list_and_map(cx) {
        return Value::tuple(items.0.to_vec()).convert(&Type::list(Type::Any), cx.limits());
    }
    reject!("it was removed in Terraform 0.15; write `tolist([...])`")
}

/// Unknown in the versions that have it, which are older than the supported ones.
fn map(cx: &mut dyn Context, _: Rest<Nullable>) -> Result<Value> {
    if has_list_and_map(cx) {
        return Err(super::call::unsupported("of Terraform 0.14 or older"));
    }
    reject!("it was removed in Terraform 0.15; write `tomap({{...}})`")
}

/// Always fails.
fn defaults(_: Rest<Nullable>) -> Result<Value> {
    reject!("it belongs to a Terraform experiment that Terragrunt cannot turn on")
}
