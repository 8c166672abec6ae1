//! Values as JSON, and as the MessagePack that providers speak.

use anyhow::Result;
use rmpv::Value as Packed;
use serde_json::Value;

use crate::protocol::DynamicValue;
use crate::tree::{Nesting, NodeId, ROOT, Tree};

/// The text that stands for a value that is known only after apply.
pub const UNKNOWN: &str = "(known after apply)";

/// Encodes an object of the tree's type. What it leaves out is absent.
pub fn encode(tree: &Tree, object: &Value) -> DynamicValue {
    let mut msgpack = Vec::new();
    rmpv::encode::write_value(&mut msgpack, &pack_node(tree, ROOT, object)).expect("a vector takes any bytes");
    DynamicValue { msgpack }
}

pub fn decode(value: &DynamicValue) -> Result<Value> {
    Ok(unpack(rmpv::decode::read_value(&mut value.msgpack.as_slice())?))
}

fn pack_node(tree: &Tree, id: NodeId, value: &Value) -> Packed {
    let node = &tree[id];
    let object = |object: &Value| {
        let member = |&child: &NodeId| {
            let packed = match object.get(&tree[child].name) {
                Some(value) => pack_node(tree, child, value),
                None => pack(&tree[child].absent()),
            };
            (tree[child].name.as_str().into(), packed)
        };
        Packed::Map(tree[node.twin.unwrap_or(id)].children.iter().map(member).collect())
    };
    match (node.nesting, value) {
        (Some(Nesting::Single), Value::Object(_)) => object(value),
        (Some(_), Value::Object(members)) => {
            Packed::Map(members.iter().map(|(key, it)| (key.as_str().into(), object(it))).collect())
        }
        (Some(_), Value::Array(items)) => Packed::Array(items.iter().map(object).collect()),
        // A value of any type is sent with the type that it has.
        (None, Value::String(text)) if node.ty == "dynamic" && text != UNKNOWN => {
            Packed::Array(vec![Packed::Binary(br#""string""#.into()), pack(value)])
        }
        _ => pack(value),
    }
}

fn pack(value: &Value) -> Packed {
    match value {
        Value::Null => Packed::Nil,
        Value::Bool(value) => (*value).into(),
        Value::Number(number) => number.as_i64().map_or_else(|| number.as_f64().unwrap_or(0.0).into(), Packed::from),
        Value::String(text) if text == UNKNOWN => Packed::Ext(0, vec![0]),
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => Packed::Array(items.iter().map(pack).collect()),
        Value::Object(members) => {
            Packed::Map(members.iter().map(|(key, it)| (key.as_str().into(), pack(it))).collect())
        }
    }
}

fn unpack(packed: Packed) -> Value {
    match packed {
        Packed::Nil | Packed::Binary(_) => Value::Null,
        Packed::Boolean(value) => value.into(),
        Packed::Integer(number) => number.as_i64().into(),
        Packed::F32(number) => number.into(),
        Packed::F64(number) => number.into(),
        Packed::String(text) => text.into_str().into(),
        Packed::Ext(..) => UNKNOWN.into(),
        Packed::Array(mut typed) if matches!(typed[..], [Packed::Binary(_), _]) => unpack(typed.remove(1)),
        Packed::Array(items) => items.into_iter().map(unpack).collect(),
        Packed::Map(members) => {
            members.into_iter().map(|(key, it)| (key.as_str().unwrap_or_default().to_owned(), unpack(it))).collect()
        }
    }
}

pub fn has_unknown(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_unknown),
        Value::Object(members) => members.values().any(has_unknown),
        _ => value == UNKNOWN,
    }
}

/// Whether SDKv2 takes this for no value at all.
pub fn is_zero(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(value) => !value,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
    }
}

/// Equality as SDKv2 has it, for which null equals a zero value.
pub fn are_alike(a: &Value, b: &Value) -> bool {
    match (a, b) {
        _ if is_zero(a) && is_zero(b) => true,
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| are_alike(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| are_alike(a, b)))
        }
        _ => a == b,
    }
}
