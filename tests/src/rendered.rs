//! Compares our `render` with what Terragrunt prints.

use serde_json::Value;

/// The messages of the errors in an answer, or in one of its units.
pub fn errors(holder: &Value) -> Vec<&str> {
    let diagnostics = holder["diagnostics"].as_array().expect("a list of diagnostics");
    diagnostics.iter().filter(|each| each["severity"] == "error").filter_map(|each| each["message"].as_str()).collect()
}

/// A configuration with numbers rounded as Terragrunt prints them, and the lists that it shuffles in order.
pub fn comparable_config(config: &Value) -> Value {
    let mut config = rounded(config);
    for holder in ["dependencies", "errors"] {
        let lists =
            config.get_mut(holder).and_then(Value::as_object_mut).into_iter().flat_map(|holder| holder.values_mut());
        lists
            .filter_map(Value::as_array_mut)
            .for_each(|list| list.sort_by_key(|item| item.get("name").unwrap_or(item).to_string()));
    }
    config
}

fn rounded(value: &Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().and_then(|float| format!("{float:.14e}").parse::<f64>().ok()).into(),
        Value::Array(items) => items.iter().map(rounded).collect(),
        Value::Object(members) => members.iter().map(|(key, member)| (key.clone(), rounded(member))).collect(),
        other => other.clone(),
    }
}
