//! Verdicts against the plans that real providers made of single edits, recorded by `cargo xtask providers --record`.

use std::fs;

use gruntle::{Engine, MemoryVfs, Setup};
use gruntle_tests::{Tree, repository};
use serde_json::{Value, json};

fn verdict(pack: &str, case: &Value) -> String {
    let (provider, major) = pack.split_once('-').unwrap();
    let file = |arguments: &Value| {
        let required = json!({ "required_providers": { provider: { "version": format!("~> {major}.0") } } });
        json!({ "terraform": required, "resource": { case["type"].as_str().unwrap(): { "it": arguments } } })
            .to_string()
    };
    let mut after = case["before"].clone();
    after.as_object_mut().unwrap().extend(case["edit"].as_object().unwrap().clone());
    let mut engine = Engine::new(MemoryVfs::from_iter([("main.tf.json", file(&after))]), Setup::default());
    let request =
        json!({ "operation": "diff", "all": true, "before_files": { "main.tf.json": file(&case["before"]) } });
    let answer: Value = serde_json::from_str(&engine.call(&request.to_string()).unwrap()).unwrap();
    let unit = &answer["units"]["."];
    assert!(unit["providers"][format!("hashicorp/{provider}")]["version"].as_str().unwrap().starts_with(major));
    unit["resources"].as_object().unwrap().values().next().unwrap()["action"].as_str().unwrap().to_owned()
}

/// Each verdict is the provider's, but for the cases that are marked as open.
fn agrees_with(pack: &str) {
    let cases = fs::read_to_string(repository().join(format!("tests/cases/providers/{pack}.jsonl"))).unwrap();
    let disagreement = |line: &str| {
        let case: Value = serde_json::from_str(line).unwrap();
        let verdict = verdict(pack, &case);
        let is_right = match case["is_open"] == true {
            true => verdict == "unknown" || (verdict == "change" && case["action"] != "no-op"),
            false => verdict == case["action"],
        };
        (!is_right).then(|| format!("{verdict}: {line}"))
    };
    let disagreements: Vec<String> = cases.lines().filter_map(disagreement).collect();
    assert!(!cases.is_empty() && disagreements.is_empty(), "\n{}", disagreements.join("\n"));
}

macro_rules! packs {
    ($($test:ident $pack:literal)*) => {
        $(#[test]
        fn $test() {
            agrees_with($pack);
        })*
    };
}

packs!(aws_5 "aws-5" aws_6 "aws-6" azurerm "azurerm-4" google "google-7" helm "helm-3" kubernetes "kubernetes-3" tls "tls-4");

#[test]
fn other_units_see_the_identifiers_change_that_did_after_a_real_apply() {
    let case = repository().join("tests/cases/identities");
    let tree = Tree::copy_of(case.join("tree"));
    tree.commit();
    tree.write("owner/terragrunt.hcl", tree.read("owner/terragrunt.hcl").replace("round = 1", "round = 2"));
    let answer = tree.gruntle(&["diff", "--since", "HEAD", "--all", "--json"]).run().json();
    let recorded: Value = serde_json::from_str(&fs::read_to_string(case.join("actions.json")).unwrap()).unwrap();
    for unit in ["owner", "reader"] {
        let resources = answer["units"][unit]["resources"].as_object().unwrap();
        let actions: Value = resources.iter().map(|(address, it)| (address.clone(), it["action"].clone())).collect();
        assert_eq!(actions, recorded[unit]);
    }
}
