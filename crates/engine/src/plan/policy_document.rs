//! `aws_iam_policy_document`, a data source that only rewrites its arguments as JSON.

use std::collections::BTreeMap;

use super::documents;
use crate::limits::Limits;
use crate::value::{Marks, Str, Value};

/// A text that is the same policy as its `json`; none where the arguments do not tell.
pub(super) fn json(arguments: &Value, limits: &Limits) -> Option<Value> {
    const UNDERSTOOD: [&str; 4] = ["policy_id", "source_policy_documents", "statement", "version"];
    if arguments.entries().any(|(name, value)| !UNDERSTOOD.contains(&name) && !is_unset(value)) {
        return None;
    }
    let mut statements = Vec::new();
    for source in items(arguments, "source_policy_documents")?.iter().filter(|it| it.as_text() != Some("")) {
        statements.extend_from_slice(documents::decode(source, limits)?.get("Statement")?.as_slice()?);
    }
    for block in items(arguments, "statement")? {
        let own = statement(block)?;
        // It takes the place of a source's statement with the same id.
        statements.retain(|earlier| own.get("Sid").is_none() || earlier.get("Sid") != own.get("Sid"));
        statements.push(own);
    }
    let version = field(arguments, "version").unwrap_or_else(|| "2012-10-17".into());
    let id = field(arguments, "policy_id").map(|id| ("Id", id));
    let document = Value::record([("Statement", Value::tuple(statements)), ("Version", version)].into_iter().chain(id));
    let text = document.to_json_with_holes().ok()?;
    // `&{` is the provider's way to write `${`.
    let is_plain = !text.as_unknown().map_or_else(|| text.to_string(), |it| it.to_string()).contains("u0026{");
    is_plain.then(|| text.with_marks(arguments.deep_marks().unseen().without(Marks::MOCK)))
}

fn is_unset(value: &Value) -> bool {
    value.is_null() || value.member_count() == Some(0) || value.as_text() == Some("")
}

fn field(block: &Value, name: &str) -> Option<Value> {
    block.get(name).filter(|value| !is_unset(value)).cloned()
}

/// None if it is not known how many there are.
fn items<'a>(block: &'a Value, name: &str) -> Option<&'a [Value]> {
    block.get(name).filter(|value| !value.is_null()).map_or(Some(&[]), Value::as_slice)
}

/// The members of a set, or the unknown that stands for them.
fn strings(value: &Value) -> Vec<Value> {
    let mut seen = crate::hashing::HashSet::default();
    let all = value.as_slice().unwrap_or(std::slice::from_ref(value));
    all.iter().filter(|member| seen.insert(member.fingerprint())).cloned().collect()
}

fn statement(block: &Value) -> Option<Value> {
    let mut fields = vec![("Effect", field(block, "effect").unwrap_or_else(|| "Allow".into()))];
    fields.extend(field(block, "sid").map(|sid| ("Sid", sid)));
    let lists = [
        ("actions", "Action"),
        ("not_actions", "NotAction"),
        ("resources", "Resource"),
        ("not_resources", "NotResource"),
    ];
    for (argument, key) in lists {
        fields.extend(field(block, argument).map(|value| (key, Value::tuple(strings(&value)))));
    }
    for (argument, key) in [("principals", "Principal"), ("not_principals", "NotPrincipal")] {
        let by_type = grouped(items(block, argument)?.iter(), "type", "identifiers")?;
        let is_anyone = by_type.member_count() == Some(1) && by_type.get("*").is_some();
        fields.extend((!is_unset(&by_type)).then(|| (key, if is_anyone { "*".into() } else { by_type })));
    }
    let conditions = items(block, "condition")?;
    let mut tests = Vec::new();
    for condition in conditions {
        let test = condition.get("test")?;
        let alike = conditions.iter().filter(|other| other.get("test") == Some(test));
        if tests.iter().all(|(seen, _): &(Str, Value)| test.as_str() != Some(seen)) {
            tests.push((test.as_str()?.clone(), grouped(alike, "variable", "values")?));
        }
    }
    fields.extend((!tests.is_empty()).then(|| ("Condition", Value::object(tests))));
    Some(Value::record(fields))
}

/// An object of the `values` of some blocks, by their `key`.
fn grouped<'a>(blocks: impl Iterator<Item = &'a Value>, key: &str, values: &str) -> Option<Value> {
    let mut groups: BTreeMap<Str, Vec<Value>> = BTreeMap::new();
    for block in blocks {
        groups.entry(block.get(key)?.as_str()?.clone()).or_default().extend(strings(block.get(values)?));
    }
    Some(Value::object(groups.into_iter().map(|(key, values)| (key, Value::tuple(values))).collect()))
}
