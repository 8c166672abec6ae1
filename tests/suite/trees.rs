//! Model-written trees against what Terragrunt 1.0.6 made of them. Each was recorded at `/repo`, its git top level.

use std::fs;

use gruntle_tests::{Tree, comparable_config, errors, repository};
use serde_json::Value;

#[test]
fn render_agrees_with_the_recordings() {
    let mut compared = 0;
    for case in fs::read_dir(repository().join("tests/cases/trees")).unwrap() {
        let case = case.unwrap().path();
        let recorded: Value = serde_json::from_slice(&fs::read(case.join("expected.json")).unwrap()).unwrap();
        let tree = Tree::copy_of(case.join("tree"));
        let mut run = tree.gruntle(&["render", "--json", "--root=.", "--command=render", "--show-sensitive"]);
        for (name, value) in recorded["env"].as_object().unwrap() {
            run = run.env(name, value.as_str().unwrap());
        }
        let answer: Value =
            serde_json::from_str(&run.run().stdout.replace(tree.path().to_str().unwrap(), "/repo")).unwrap();

        for (path, expected) in recorded["units"].as_object().unwrap() {
            let (unit, name) = (&answer["units"][path], format!("{}: {path}", case.display()));
            if let Some(config) = expected.get("config") {
                assert_eq!(errors(unit), [""; 0], "{name}");
                assert_eq!(comparable_config(&unit["config"]), comparable_config(config), "{name}");
            } else if let Some(error) = expected.get("error") {
                assert!(!errors(unit).is_empty(), "{name} must fail like this: {error}");
            }
            compared += usize::from(expected.get("skipped").is_none());
        }
        for (path, expected) in recorded["stacks"].as_object().into_iter().flatten() {
            assert_eq!(errors(&answer["stacks"][path]).is_empty(), expected.get("generated").is_some(), "{path}");
        }
    }
    assert!(compared >= 75, "only {compared} units were compared");
}

/// `tests/real_tools/plan_inputs.rs` checks the same cases against Terragrunt.
#[test]
fn features_and_mocks_are_as_plan_sees_them() {
    for case in gruntle_tests::PlanCase::all() {
        let tree = case.tree();
        tree.write("outputs.json", serde_json::json!({ "target": case.outputs }).to_string());
        let answer = tree.gruntle(&["render", "--json", "--outputs=outputs.json"]).args(&case.args).run().json();
        let unit = &answer["units"]["unit"];
        let seen = unit["config"]["inputs"]["seen"].as_str().filter(|_| errors(unit).is_empty());
        assert_eq!(seen, case.seen.as_deref(), "{}: {unit}", case.name);
    }
}
