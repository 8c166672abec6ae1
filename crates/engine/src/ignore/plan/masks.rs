//! A plan keeps unknown and sensitive parts in masks beside a value. This folds them into the value.

use crate::ignore::changes::members;
use crate::value::{Marks, OriginKind, Type, Unknown, Value};

/// A value that is known after apply.
pub(super) fn unknown() -> Value {
    Unknown::source(OriginKind::Provider, "apply", Type::Any, &[]).into()
}

/// Marks `value` where `mask`, which has its shape, holds `true`.
pub(crate) fn with_marks(value: &Value, mask: &Value) -> Value {
    overlay(Some(value), mask, &|value| value.map(|value| value.clone().with_marks(Marks::SENSITIVE)))
        .unwrap_or(Value::NULL)
}

/// Makes `value` unknown where `mask`, which has its shape, holds `true`.
pub(crate) fn with_unknowns(value: &Value, mask: &Value) -> Value {
    if mask.is_null() {
        return value.clone();
    }
    let unknown = unknown();
    overlay(Some(value), mask, &|_| Some(unknown.clone())).unwrap_or(Value::NULL)
}

fn overlay(value: Option<&Value>, mask: &Value, change: &dyn Fn(Option<&Value>) -> Option<Value>) -> Option<Value> {
    if mask.as_bool() == Some(true) {
        return change(value);
    }
    let value = value?;
    Some(match (value.as_slice(), mask.as_slice()) {
        _ if mask.members().next().is_none() => value.clone(),
        (Some(items), Some(masks)) => {
            let item = |index| overlay(items.get(index), masks.get(index).unwrap_or(&Value::NULL), change);
            Value::tuple((0..items.len().max(masks.len())).filter_map(item).collect()).standing_for(value)
        }
        _ if value.as_map().is_some() && mask.as_map().is_some() => {
            let entries = members(Some(value), Some(mask)).filter_map(|(name, member, mask)| {
                Some((name.clone(), overlay(member, mask.unwrap_or(&Value::NULL), change)?))
            });
            Value::object(entries.collect()).standing_for(value)
        }
        _ => value.clone(),
    })
}
