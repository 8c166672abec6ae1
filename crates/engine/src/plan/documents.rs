//! Arguments whose text is JSON, which providers compare by what it means.

use super::compare::{self, Verdict, compare_deeply_unordered};
use crate::limits::Limits;
use crate::schema::{Attribute, Flag};
use crate::terraform::is_pending;
use crate::value::{Data, Piece, TextBuilder, Value};

/// Characters for private use, which stand around the number of a hole while the text is parsed.
const HOLE: [char; 2] = ['\u{f8f0}', '\u{f8f1}'];

pub(super) struct Documents {
    pub old: Value,
    pub new: Value,
    pub verdict: Verdict,
}

/// None unless both values are JSON objects or arrays.
pub(super) fn compare(attribute: &Attribute, old: &Value, new: &Value, limits: &Limits) -> Option<Documents> {
    let (mut old_document, mut new_document) = (decode(old, limits)?, decode(new, limits)?);
    let is_policy = [&old_document, &new_document].iter().all(|it| it.get("Statement").is_some());
    let verdict = match () {
        _ if is_pending(new) => Verdict::Yes,
        _ if attribute.is(Flag::Policy) && is_policy => {
            (old_document, new_document) = (policy(&old_document), policy(&new_document));
            compare_deeply_unordered(&old_document, &new_document)
        }
        _ if old_document.is_identical(&new_document) && attribute.is(Flag::Json) => Verdict::No,
        _ if old_document.is_identical(&new_document) => compare::compare(old, new).min(Verdict::Maybe),
        // A provider may sort a document and fill in its defaults, even one that it was not seen to.
        _ if attribute.is(Flag::Json) || attribute.is(Flag::Normalised) || is_policy => {
            compare_deeply_unordered(&without_defaults(&old_document), &without_defaults(&new_document))
                .max(Verdict::Maybe)
        }
        _ => compare::compare(old, new),
    };
    Some(Documents { old: old_document.standing_for(old), new: new_document.standing_for(new), verdict })
}

/// The object or array in a text, which may have holes.
pub(super) fn decode(text: &Value, limits: &Limits) -> Option<Value> {
    let known = text.as_str().map(|text| [Piece::Text(text.clone())]);
    let pieces = known.as_ref().map(|it| &it[..]).or_else(|| Some(text.as_unknown()?.pieces()))?;
    if !matches!(pieces.first(), Some(Piece::Text(start)) if start.trim_start().starts_with(['{', '['])) {
        return None;
    }
    let (mut json, mut holes, mut in_string, mut is_escaped) = (String::new(), Vec::new(), false, false);
    for piece in pieces {
        match piece {
            Piece::Text(text) if text.contains(HOLE) => return None,
            Piece::Text(text) => {
                for byte in text.bytes() {
                    in_string ^= byte == b'"' && !is_escaped;
                    is_escaped = byte == b'\\' && !is_escaped;
                }
                json.push_str(text);
            }
            Piece::Hole(hole) => {
                let quote = if in_string { "" } else { "\"" };
                json.push_str(&format!("{quote}{}{}{}{quote}", HOLE[0], holes.len(), HOLE[1]));
                holes.push(hole);
            }
        }
    }
    fn restore(value: &Value, fill: &dyn Fn(&str) -> Option<Value>) -> Option<Value> {
        match value.data() {
            Data::String(text) if text.contains(HOLE) => fill(text),
            Data::Seq(seq) => seq.items().iter().map(|it| restore(it, fill)).collect::<Option<_>>().map(Value::tuple),
            Data::Map(map) if map.keys().any(|key| key.contains(HOLE)) => None,
            Data::Map(map) => {
                let members = map.entries().iter().map(|(key, it)| Some((key.clone(), restore(it, fill)?)));
                members.collect::<Option<_>>().map(Value::object)
            }
            _ => Some(value.clone()),
        }
    }
    restore(&Value::from_json(&json, limits).ok()?, &|text| {
        let mut filled = TextBuilder::default();
        for (position, part) in text.split(HOLE).enumerate() {
            match position % 2 {
                0 => filled.push_str(part),
                _ => filled.push_unknown(holes.get(part.parse::<usize>().ok()?)?),
            }
        }
        Some(filled.finish())
    })
}

/// An IAM policy with a list of strings wherever one may stand.
fn policy(document: &Value) -> Value {
    fn list(value: &Value) -> Vec<Value> {
        value.as_slice().map_or_else(|| vec![value.clone()], <[_]>::to_vec)
    }
    fn strings(value: &Value) -> Value {
        let text = |item: Value| match item.data() {
            Data::Bool(_) | Data::Number(_) => item.to_string().into(),
            _ => item,
        };
        match value.as_map() {
            Some(map) => Value::object(map.with_members(strings)),
            None => Value::tuple(list(value).into_iter().map(text).collect()),
        }
    }
    // The root of an account is that account.
    fn accounts(value: &Value) -> Value {
        let account = value.as_text().and_then(|it| it.strip_suffix(":root")?.split_once(":iam::"));
        account.map_or_else(|| value.map_members(accounts), |(_, id)| id.into())
    }
    let statement = |statement: Value| {
        let set = statement.entries().filter(|(_, it)| !it.is_null() && it.as_text() != Some(""));
        let field = |(name, value): (&str, &Value)| match name {
            "Effect" if value.as_text() == Some("allow") => (name.into(), "Allow".into()),
            "Effect" if value.as_text() == Some("deny") => (name.into(), "Deny".into()),
            "Sid" | "Effect" => (name.into(), value.clone()),
            "Principal" | "NotPrincipal" => (name.into(), accounts(&strings(value))),
            _ => (name.into(), strings(value)),
        };
        let fields = set.map(field).filter(|(_, value)| value.member_count() != Some(0));
        if statement.as_map().is_some() { Value::object(fields.collect()) } else { statement.clone() }
    };
    let statements = document.get("Statement").map(list).unwrap_or_default();
    document.with_fields([("Statement", Value::tuple(statements.into_iter().map(statement).collect()))])
}

/// A document without what a provider may add to it or drop from it, and with each list of one as its member.
fn without_defaults(value: &Value) -> Value {
    let is_default = |name: &str, member: &Value| match name {
        "essential" => member.as_bool() == Some(true),
        "protocol" => member.as_text() == Some("tcp"),
        "hostPort" => value.get("containerPort") == Some(member) || member.as_i64() == Some(0),
        _ => member.is_null() || member.member_count() == Some(0) || member.as_i64() == Some(0),
    };
    match value.data() {
        Data::Seq(seq) if seq.items().len() == 1 && seq.items()[0].as_text().is_some() => seq.items()[0].clone(),
        Data::Seq(seq) => Value::tuple(seq.items().iter().map(without_defaults).collect()),
        Data::Map(_) => {
            let kept = value.entries().filter(|(name, member)| !is_default(name, member));
            Value::record(kept.map(|(name, member)| (name, without_defaults(member))))
        }
        _ => value.clone(),
    }
}
