//! The actions of real plans: after an edit, and again once an override is in place.

use std::collections::BTreeMap;

use gruntle_tests::{Tree, codes_for, ignore_case};
use libtest_mimic::Trial;
use serde_json::{Value, json};

use super::{errors, folders, trial};

/// A snapshot holds no values, so these may be unknown against one.
const NEED_OLD_VALUES: [&str; 5] = [
    "ignore-changes-on-trigger",
    "ignore-changes-one-field",
    "index-reference-object-vs-map",
    "list-element-reference",
    "nested-attribute-reference",
];

/// The line of `main.tf` that is at fault in each case that fails. The recordings hold only the message.
const FAULTY_LINES: [(&str, u32); 4] = [
    ("error-missing-instance", 10),
    ("error-reference-variable", 13),
    ("error-undeclared-trigger", 5),
    ("prevent-destroy-blocks-replace", 10),
];

pub fn all() -> Vec<Trial> {
    let each = |group: &str, prefix: &str, test: fn(&str)| -> Vec<Trial> {
        folders(group).into_iter().map(|name| trial(format!("{prefix}::{name}"), move || test(&name))).collect()
    };
    let groups = [
        each("triggers", "triggers::folders", against_folder),
        each("triggers", "triggers::snapshot", against_snapshot),
        each("ignores", "ignores", second_plan),
    ];
    groups.into_iter().flatten().collect()
}

fn actions(holder: &Value) -> BTreeMap<String, Value> {
    holder["resources"]
        .as_object()
        .unwrap()
        .iter()
        .map(|(address, it)| (address.clone(), it["action"].clone()))
        .collect()
}

fn compare(name: &str, tree: &Tree, diff: &[&str], may_be_unknown: bool) {
    let expected: Value = serde_json::from_str(&tree.read("expected.json")).unwrap();
    let unit = &tree.gruntle(diff).args(&["after", "--all", "--json"]).run().json()["units"]["."];
    if let Some(message) = expected["error"].as_str() {
        let [error] = errors(unit)[..] else { panic!("want {message}\ngot {unit:#}") };
        assert!(codes_for(message).iter().any(|code| error["code"] == *code), "want {message}\ngot {error:#}");
        let line = FAULTY_LINES.iter().find(|(case, _)| *case == name).map(|(_, line)| line);
        return assert_eq!((&error["file"], &error["line"]), (&json!("main.tf"), &json!(line)), "{error:#}");
    }
    assert_eq!(errors(unit), [&Value::Null; 0]);
    let mut found = actions(unit);
    for (address, action) in found.iter_mut().filter(|(_, action)| may_be_unknown && *action == "unknown") {
        *action = expected["actions"][address].clone();
    }
    assert_eq!(json!(found), expected["actions"]);
}

fn against_folder(name: &str) {
    compare(name, &Tree::copy_of(format!("tests/cases/triggers/{name}")), &["diff", "before"], false);
}

fn against_snapshot(name: &str) {
    let tree = Tree::copy_of(format!("tests/cases/triggers/{name}"));
    tree.write("key", "a key");
    tree.gruntle(&["snapshot", "before", "-o", "old.json", "--key-file=key"]).run().exits(0);
    compare(name, &tree, &["diff", "--key-file=key", "old.json"], NEED_OLD_VALUES.contains(&name));
}

fn second_plan(name: &str) {
    let (tree, case) = ignore_case(name);
    assert_eq!(
        json!(actions(&tree.gruntle(&["ignore", "plan.json", "--json"]).run().exits(0).json())),
        case["actions"]
    );
}
