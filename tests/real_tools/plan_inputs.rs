//! Checks the recorded `plan` cases against real Terragrunt, with a script in place of OpenTofu.

use gruntle_tests::PlanCase;
use serde_json::{Map, Value, json};

const STAND_IN: &str = r#"
  output) cat "${0%/*}/outputs.json";;
  plan) printf %s "$TF_VAR_seen" > "${0%/*}/seen";;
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
        let plan = tree.plan_with_stand_in(STAND_IN).args(&case.args).dir("unit").run();
        let seen = (plan.code == 0).then(|| tree.read("seen"));
        if seen != case.seen {
            wrong.push(format!("{}: {seen:?}\n{}", case.name, plan.stderr));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
