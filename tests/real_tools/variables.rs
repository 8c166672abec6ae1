//! `vars` against what Terragrunt really passes to OpenTofu.

use gruntle_tests::{Tree, with_variable_sources};
use serde_json::Value;

#[test]
fn vars_are_what_a_real_plan_receives() {
    let tree = Tree::copy_of("tests/cases/variables");
    let ours = with_variable_sources(tree.gruntle(&["vars", "unit", "--json"])).run().exits(0).json();
    let plan = tree.path().join("plan").to_string_lossy().into_owned();
    with_variable_sources(tree.real_tool("terragrunt", &["plan", &format!("-out={plan}")])).dir("unit").run().exits(0);
    let shown = tree.real_tool("terragrunt", &["show", "-json", &plan]).dir("unit").run().exits(0).json();
    let received: Value = serde_json::from_str(shown["output_changes"]["received"]["after"].as_str().unwrap()).unwrap();
    assert_eq!(ours["units"]["."]["variables"], received);
    assert_eq!(serde_json::from_str::<Value>(&tree.read("expected.json")).unwrap(), received);
}
