//! Model-written trees against what Terragrunt 1.0.6 made of them. Each was recorded at `/repo`, its git top level.

use std::fs;
use std::sync::{Arc, LazyLock};

use gruntle_tests::{PlanCase, Tree, codes_for, comparable_config, repository};
use libtest_mimic::Trial;
use serde_json::{Value, json};

use super::{errors, folders, trial};

pub fn all() -> Vec<Trial> {
    let planned =
        PlanCase::all().into_iter().map(|case| trial(format!("plan_inputs::{}", case.name), move || plan(&case)));
    folders("trees").iter().flat_map(|name| of_tree(name)).chain(planned).collect()
}

fn of_tree(name: &str) -> Vec<Trial> {
    let case = repository().join("tests/cases/trees").join(name);
    let recorded: Value = serde_json::from_slice(&fs::read(case.join("expected.json")).unwrap()).unwrap();
    let env = recorded["env"].as_object().unwrap().clone();
    let answer = Arc::new(LazyLock::new(move || -> Value {
        let tree = Tree::copy_of(case.join("tree"));
        let run = tree.gruntle(&["render", "--json", "--root=.", "--command=render", "--show-sensitive"]);
        let run = env.iter().fold(run, |run, (name, value)| run.env(name, value.as_str().unwrap()));
        serde_json::from_str(&run.run().stdout.replace(tree.path().to_str().unwrap(), "/repo")).unwrap()
    }));
    let mut trials = Vec::new();
    for kind in ["units", "stacks"] {
        for (path, expected) in recorded[kind].as_object().cloned().into_iter().flatten() {
            let (answer, is_skipped) = (answer.clone(), expected.get("skipped").is_some());
            let test = trial(format!("trees::{name}::{kind}::{path}"), move || compare(&answer[kind][path], &expected));
            trials.push(test.with_ignored_flag(is_skipped));
        }
    }
    trials
}

fn compare(found: &Value, expected: &Value) {
    let errors = errors(found);
    let Some(message) = expected["error"].as_str() else {
        assert_eq!(errors, [&Value::Null; 0]);
        return assert_eq!(comparable_config(&found["config"]), comparable_config(&expected["config"]));
    };
    let is_it = |error: &&Value| {
        codes_for(message).iter().any(|code| error["code"] == *code)
            && place_in(message).is_none_or(|(file, line)| error["file"] == file && error["line"] == line)
    };
    assert!(errors.iter().any(is_it), "want {message}\ngot {errors:#?}");
}

/// The first `/repo/FILE:LINE,` in a message.
fn place_in(message: &str) -> Option<(&str, u32)> {
    message.split(' ').find_map(|word| {
        let (file, rest) = word.strip_prefix("/repo/")?.split_once(':')?;
        Some((file, rest.split_once(',')?.0.parse().ok()?))
    })
}

/// `tests/real_tools/plan_inputs.rs` checks the same cases against Terragrunt.
fn plan(case: &PlanCase) {
    let tree = case.tree();
    tree.write("outputs.json", json!({ "target": case.outputs }).to_string());
    let answer = tree.gruntle(&["render", "--json", "--outputs=outputs.json"]).args(&case.args).run().json();
    let unit = &answer["units"]["unit"];
    let error = errors(unit).first().map(|it| format!("{} at {}:{}", text(&it["code"]), text(&it["file"]), it["line"]));
    let seen = unit["config"]["inputs"]["seen"].as_str().filter(|_| error.is_none());
    assert_eq!((seen, &error), (case.seen.as_deref(), &case.error), "{unit}");
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
