//! Where the real tools keep a state: by each backend's rules, and by each route to a backend.

use std::fs;

use gruntle_tests::state::Case;
use gruntle_tests::{Tree, repository};
use libtest_mimic::Trial;
use serde_json::Value;

use super::{errors, trial};

pub fn all() -> Vec<Trial> {
    let lines = fs::read_to_string(repository().join("tests/cases/state/addresses.jsonl")).unwrap();
    let addresses = lines
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap())
        .map(|case| trial(format!("states::addresses::{}", case["id"].as_str().unwrap()), move || address(&case)));
    let routes = Case::all("routes")
        .into_iter()
        .map(|case| trial(format!("states::routes::{}", case.name), move || route(&case)));
    addresses.chain(routes).collect()
}

fn body(config: &Value) -> String {
    let line = |(name, value): (&String, &Value)| match name.as_str() {
        "workspaces" => format!("workspaces {{\n{}}}\n", body(value)),
        _ => format!("{name} = {value}\n"),
    };
    config.as_object().unwrap().iter().map(line).collect()
}

/// What `state` says of one side of a recorded case, with `/repo` for the tree.
fn state_of(tree: &Tree, side: &Value, tool: &str) -> Value {
    let root = tree.path().to_str().unwrap();
    let text = format!("terraform {{\nbackend {} {{\n{}}}\n}}\n", side["backend"], body(&side["config"]));
    let unit = side["dir"].as_str().map_or("unit", |dir| &dir["/repo/".len()..]);
    let text = text.replace("backend \"cloud\"", "cloud").replace("\"/repo", &format!("\"{root}"));
    tree.write(format!("{unit}/main.tf"), text);
    let mut run = tree.gruntle(&["state", "--json", "--tool", tool]);
    for (name, value) in
        side["env"].as_object().into_iter().flatten().chain([(&"TF_WORKSPACE".into(), &side["workspace"])])
    {
        run = run.env(name, value.as_str().unwrap());
    }
    let answer: Value = serde_json::from_str(&run.run().stdout.replace(root, "/repo")).unwrap();
    tree.remove(unit);
    answer["units"][unit].clone()
}

fn address(case: &Value) {
    let tree = Tree::empty();
    let state = |side| state_of(&tree, side, case["tool"].as_str().unwrap_or("tofu"));
    if let Some(same) = case["same"].as_bool() {
        let (a, b) = (state(&case["a"]), state(&case["b"]));
        let field = if case["provable"] == false { "object" } else { "id" };
        assert!(a[field].is_string() && b[field].is_string(), "{case}\n{a}\n{b}");
        return assert_eq!(a[field] == b[field], same, "{case}");
    }
    let unit = state(case);
    assert_eq!(unit["object"], case["object"], "{case}\n{unit}");
    let Some(reason) = case["invalid"].as_str() else { return assert_eq!(errors(&unit), [&Value::Null; 0]) };
    let [error] = errors(&unit)[..] else { panic!("want {reason}\ngot {unit:#}") };
    let code = if reason.contains("no default workspace") { "state-no-workspace" } else { "state-invalid" };
    assert_eq!(error["code"], code, "{reason}");
    // The error is at the setting that the reason names, or at the block if the workspace is at fault.
    let text = format!("terraform {{\nbackend {{\n{}", body(&case["config"]));
    let line = text.lines().nth(error["line"].as_u64().unwrap() as usize - 1).unwrap();
    let setting = line.split([' ', '_']).next().unwrap();
    let is_of_workspace = case["workspace"] != "default" || reason.contains("workspace");
    assert!(reason.to_lowercase().contains(setting) || (setting == "backend" && is_of_workspace), "{reason}: {line}");
}

fn route(case: &Case) {
    let unit = &case.with_env(case.tree.gruntle(&["state", "--json"])).run().json()["units"]["unit"];
    let found = match unit["address"].as_str() {
        None => "error",
        Some(address) if address.starts_with("unit/.terragrunt-cache/") => "cache",
        Some(address) => address,
    };
    let mut codes: Vec<_> =
        unit["diagnostics"].as_array().unwrap().iter().filter_map(|it| it["code"].as_str()).collect();
    codes.sort_unstable();
    assert_eq!((found, &*codes.join(" ")), (case.field("state"), case.field("findings")));
}
