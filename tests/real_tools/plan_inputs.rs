//! Checks the recorded `plan` cases against real Terragrunt, with a script in place of OpenTofu.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use gruntle_tests::PlanCase;
use serde_json::{Map, Value, json};

const STAND_IN: &str = r#"#!/bin/sh
case "$1" in
  *version) echo "OpenTofu v1.11.5";;
  output) cat "${0%/*}/outputs.json";;
  plan) printf %s "$TF_VAR_seen" > "${0%/*}/seen";;
esac
"#;

fn type_of(value: &Value) -> Value {
    match value {
        Value::Object(members) => {
            json!(["object", members.iter().map(|(key, member)| (key.clone(), type_of(member))).collect::<Map<_, _>>()])
        }
        Value::Array(items) => json!(["tuple", items.iter().map(type_of).collect::<Vec<_>>()]),
        Value::Number(_) => json!("number"),
        _ => json!("string"),
    }
}

#[test]
fn the_recordings_are_what_terragrunt_passes() {
    let mut wrong = Vec::new();
    for case in PlanCase::all() {
        let tree = case.tree();
        let wrap = |(name, value): (&String, &Value)| {
            (name.clone(), json!({ "sensitive": false, "type": type_of(value), "value": value }))
        };
        tree.write("outputs.json", Value::Object(case.outputs.iter().map(wrap).collect()).to_string());
        tree.write("tofu", STAND_IN);
        let stand_in = tree.path().join("tofu");
        fs::set_permissions(&stand_in, fs::Permissions::from_mode(0o755)).unwrap();
        let plan = tree
            .real_tool("terragrunt", &["plan", "--tf-path", stand_in.to_str().unwrap()])
            .args(&case.args)
            .dir("unit")
            .run();
        let seen = (plan.code == 0).then(|| tree.read("seen"));
        if seen != case.seen {
            wrong.push(format!("{}: {seen:?}\n{}", case.name, plan.stderr));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
