//! The cases in `tests/cases/ignores`.

use serde_json::{Value, json};

use crate::Tree;

/// The block that ignores `changes` in `resource`.
pub fn ignore_rule(resource: &str, changes: &str) -> String {
    format!("ignore {} {{\n  changes = {changes}\n}}\n", json!(resource))
}

/// A recorded case with its rules as the project file.
pub fn ignore_case(name: &str) -> (Tree, Value) {
    let tree = Tree::copy_of(format!("tests/cases/ignores/{name}"));
    let case: Value = serde_json::from_str(&tree.read("case.json")).unwrap();
    let block = |it: &Value| {
        let paths: Vec<&str> = it["ignore"].as_array().unwrap().iter().map(|path| path.as_str().unwrap()).collect();
        let changes = if paths == ["all"] { "all".to_owned() } else { format!("[{}]", paths.join(", ")) };
        ignore_rule(it["resource"].as_str().unwrap(), &changes)
    };
    tree.write("gruntle.hcl", case["rules"].as_array().unwrap().iter().map(block).collect::<String>());
    (tree, case)
}
