//! Replacement triggers: `triggers`, and the findings of `check`.

use gruntle_tests::{Tree, gruntle};
use serde_json::{Value, json};

#[test]
fn the_example_has_a_stable_and_a_volatile_trigger() {
    let answer = gruntle(&["triggers", "examples/replace-on-change", "--json"]).run().exits(0).json();
    let values = &answer["units"]["live/api"]["triggers"]["terraform_data.values"];
    assert_eq!(values["kind"], "stable");
    assert_eq!(values["files"], json!(["live/api/helm.values.yaml", "modules/release/chart/values.yaml"]));
    assert_eq!(values["replaces"], json!(["helm_release.app"]));
    let kind = |unit: &str| answer["units"][unit]["triggers"]["terraform_data.every_apply"]["kind"].clone();
    assert_eq!((kind("live/api"), kind("live/preview")), (json!("stable"), json!("volatile")));
    gruntle(&["check", "examples/replace-on-change"]).run().exits(0);
}

#[test]
fn triggers_are_followed_through_modules_and_chains() {
    let root = r#"
        variable "rev" { default = "1" }
        variable "token" {
          default   = "hunter2"
          sensitive = true
        }
        data "http" "latest" { url = "https://example.com" }
        module "app" {
          source = "./app"
          rev    = "${var.rev}-${filemd5("a.txt")}"
        }
        resource "random_id" "key" { keepers = { token = var.token } }
        resource "terraform_data" "fetched" { input = data.http.latest.response_body }
    "#;
    let child = r#"
        variable "rev" {}
        resource "null_resource" "first" { triggers = { rev = var.rev } }
        resource "terraform_data" "second" { triggers_replace = null_resource.first.id }
        resource "aws_instance" "last" {
          lifecycle { replace_triggered_by = [terraform_data.second.id] }
        }
    "#;
    let tree = Tree::new([("main.tf", root), ("app/main.tf", child), ("a.txt", "a")]);
    let answer = tree.gruntle(&["triggers", "--json"]).run().exits(0).json();
    let triggers = &answer["units"]["."]["triggers"];
    let first = &triggers["module.app.null_resource.first"];
    let chain =
        ["null_resource.first", "terraform_data.second", "aws_instance.last"].map(|it| format!("module.app.{it}"));
    assert_eq!(
        (&first["files"], &first["variables"], &first["replaces"]),
        (&json!(["a.txt"]), &json!(["rev"]), &json!(chain))
    );
    assert_eq!(triggers["module.app.terraform_data.second"]["files"], json!(["a.txt"]));
    assert_eq!(triggers["terraform_data.fetched"]["kind"], "unknown");
    assert_eq!(triggers["random_id.key"]["fingerprint"], Value::Null);
}

fn codes(files: &[(&str, &str)]) -> Vec<String> {
    let answer = Tree::new(files.iter().copied()).gruntle(&["check", "--json"]).run().json();
    answer["diagnostics"].as_array().unwrap().iter().map(|it| it["code"].as_str().unwrap().to_owned()).collect()
}

fn module(trigger: &str, kind: &str, lifecycle: &str) -> String {
    format!(
        "resource \"terraform_data\" \"t\" {{\n{trigger}\n}}\nresource \"{kind}\" \"r\" {{\nlifecycle {{\n{lifecycle}\n}}\n}}\n"
    )
}

#[test]
fn check_finds_harmful_and_useless_triggers() {
    let whole = "replace_triggered_by = [terraform_data.t]";
    let guarded = format!("{whole}\nprevent_destroy = true");
    for (trigger, kind, lifecycle, expected) in [
        ("input = timestamp()", "aws_db_instance", whole, &["replaced-every-apply"][..]),
        ("input = timestamp()", "helm_release", whole, &[]),
        ("input = true ? \"a\" : timestamp()", "aws_db_instance", whole, &[]),
        ("input = uuid()", "helm_release", &guarded, &["destroy-prevented"]),
        ("input = 1", "helm_release", &guarded, &[]),
        ("input = 1", "helm_release", "replace_triggered_by = [terraform_data.t.id]", &["trigger-never-fires"]),
        (
            "input = { a = 1 }",
            "helm_release",
            "replace_triggered_by = [terraform_data.t.input[\"a\"]]",
            &["trigger-never-fires"],
        ),
        ("input = { a = 1 }", "helm_release", "replace_triggered_by = [terraform_data.t.input.a]", &[]),
        ("input = 1\nlifecycle { ignore_changes = [input] }", "helm_release", whole, &["trigger-never-fires"]),
        ("count = 0", "helm_release", whole, &["invalid-trigger"]),
    ] {
        assert_eq!(codes(&[("main.tf", &module(trigger, kind, lifecycle))]), expected, "{trigger}, {lifecycle}");
    }
    let over = format!("resource \"helm_release\" \"r\" {{\nlifecycle {{\n{whole}\n}}\n}}\n");
    let found = codes(&[("main.tf", &module("input = 1", "helm_release", "")), ("a_override.tf", &over)]);
    assert_eq!(found, ["trigger-in-override"]);
}

#[test]
fn unknowns_have_the_fingerprints_of_the_first_release() {
    let case = std::fs::read_to_string(gruntle_tests::repository().join("tests/cases/identities.json")).unwrap();
    let case: Value = serde_json::from_str(&case).unwrap();
    let files =
        case["files"].as_object().unwrap().iter().map(|(path, text)| (format!("/repo/{path}"), text.as_str().unwrap()));
    let mut setup = gruntle::Setup::new("/repo");
    (setup.root, setup.repo_root) = (Some("/repo".into()), Some("/repo".into()));
    let answer = gruntle::Engine::new(gruntle::MemoryVfs::from_iter(files), setup).triggers(&Default::default());
    let triggers =
        answer.units.iter().flat_map(|(path, unit)| unit.triggers.iter().map(move |trigger| (path, trigger)));
    let found = triggers.map(|(path, (address, trigger))| (format!("{path} {address}"), json!(trigger.fingerprint)));
    assert_eq!(Value::Object(found.collect()), case["fingerprints"]);
}
