//! `plan`: the shape of `tofu show -json`. `real_tools/scanners.rs` sets it beside the real one.

use gruntle::{Engine, MemoryVfs, Setup};
use gruntle_tests::Tree;
use serde_json::{Value, json};

fn plan(files: &[(&str, &str)], mut request: Value) -> Value {
    request["operation"] = "plan".into();
    let mut engine = Engine::new(MemoryVfs::from_iter(files.iter().copied()), Setup::default());
    serde_json::from_str(&engine.call(&request.to_string()).unwrap()).unwrap()
}

fn change<'a>(plan: &'a Value, address: &str) -> &'a Value {
    plan["resource_changes"].as_array().unwrap().iter().find(|it| it["address"] == address).unwrap()
}

const ROOT: &str = r#"
provider "aws" {
  region     = "eu-west-1"
  secret_key = "hunter-one"
  default_tags { tags = { Team = "web" } }
}
resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
module "db" {
  source   = "./db"
  for_each = toset(["a.b"])
  group    = aws_vpc.main.id
  word     = "hunter-two"
}"#;
const DATABASE: &str = r#"
variable "group" {}
variable "word" {}
resource "aws_db_instance" "this" {
  count                = 1
  instance_class       = "db.t3.micro"
  db_subnet_group_name = var.group
  password             = var.word
  port                 = "5432"
}"#;
const FILES: [(&str, &str); 2] = [("main.tf", ROOT), ("db/main.tf", DATABASE)];
const ADDRESS: &str = r#"module.db["a.b"].aws_db_instance.this[0]"#;

#[test]
fn a_first_plan_has_defaults_unknowns_modules_and_references() {
    let plan = &plan(&FILES, json!({}))["units"]["."]["plan"];
    let database = change(plan, ADDRESS);
    let named = ["module_address", "name", "index", "type"].map(|field| database[field].clone());
    assert_eq!(json!(named), json!([r#"module.db["a.b"]"#, "this", 0, "aws_db_instance"]));
    let Value::Object(after) = &database["change"]["after"] else { panic!("{database}") };
    let values = ["port", "publicly_accessible", "storage_encrypted", "region", "tags_all"].map(|it| &after[it]);
    assert_eq!(json!(values), json!([5432, false, null, "eu-west-1", { "Team": "web" }]));
    for name in ["arn", "db_subnet_group_name"] {
        assert!(database["change"]["after_unknown"][name] == true && !after.contains_key(name), "{name}");
    }
    assert_eq!(database["change"]["actions"], json!(["create"]));
    let child = &plan["planned_values"]["root_module"]["child_modules"][0];
    assert_eq!(child["resources"][0]["values"], database["change"]["after"]);
    let call = &plan["configuration"]["root_module"]["module_calls"]["db"];
    assert_eq!(call["expressions"]["group"], json!({ "references": ["aws_vpc.main.id", "aws_vpc.main"] }));
    assert_eq!(call["module"]["resources"][0]["expressions"]["port"], json!({ "constant_value": "5432" }));
}

#[test]
fn a_list_holds_no_null_for_what_is_unknown() {
    let text = r#"
        resource "aws_vpc" "a" {}
        resource "aws_security_group" "a" {
          ingress {
            cidr_blocks     = [aws_vpc.a.cidr_block, "0.0.0.0/0"]
            security_groups = [aws_vpc.a.default_security_group_id]
          }
        }"#;
    let answer = plan(&[("main.tf", text)], json!({}));
    let rule = &change(&answer["units"]["."]["plan"], "aws_security_group.a")["change"]["after"]["ingress"][0];
    assert_eq!(json!([rule["cidr_blocks"], rule["ipv6_cidr_blocks"]]), json!([["0.0.0.0/0"], []]));
    assert_eq!(rule.get("security_groups"), None);
}

#[test]
fn secrets_are_masked_in_values_and_in_the_configuration() {
    let masked = plan(&FILES, json!({}));
    assert!(!masked.to_string().contains("hunter"), "{masked}");
    let database = &change(&masked["units"]["."]["plan"], ADDRESS)["change"];
    assert_eq!(
        json!([database["after"]["password"], database["after_sensitive"]["password"]]),
        json!(["(sensitive)", true])
    );
    let shown = plan(&FILES, json!({ "show_sensitive": true })).to_string();
    assert!(shown.contains("hunter-one") && shown.contains("hunter-two"));
}

#[test]
fn a_change_has_both_sides_and_gives_what_is_open_as_the_worst() {
    let old = r#"
        resource "aws_vpc" "replaced" { cidr_block = "10.0.0.0/16" }
        resource "aws_sqs_queue" "updated" { delay_seconds = 1 }
        resource "aws_sqs_queue" "kept" {}
        resource "acme_thing" "open" { size = 1 }
        resource "aws_sns_topic" "gone" { name = "a" }"#;
    let new = old.replace("10.0.", "10.1.").replace("= 1", "= 2").replace(r#"resource "aws_sns"#, "# ");
    let answer = plan(&[("main.tf", &new)], json!({ "before_files": { "main.tf": old } }));
    let changes = answer["units"]["."]["plan"]["resource_changes"].as_array().unwrap();
    let actions: Value =
        changes.iter().map(|it| json!([it["name"], it["change"]["actions"], it["uncertain"]])).collect();
    let expected = json!([
        ["open", ["delete", "create"], true],
        ["gone", ["delete"], null],
        ["kept", ["no-op"], null],
        ["updated", ["update"], null],
        ["replaced", ["delete", "create"], null],
    ]);
    assert_eq!(actions, expected);
    let vpc = &changes[4]["change"];
    let told = json!([vpc["before"]["cidr_block"], vpc["after"]["cidr_block"], vpc["replace_paths"]]);
    assert_eq!(told, json!(["10.0.0.0/16", "10.1.0.0/16", [["cidr_block"]]]));
    assert_eq!(
        json!([changes[2]["change"]["after_unknown"], changes[3]["change"]["after_unknown"]["id"]]),
        json!([{}, null])
    );
    assert_eq!(changes[1]["change"]["before"]["name"], "a");
}

const FLEET: [(&str, &str); 5] = [
    ("net/terragrunt.hcl", ""),
    ("net/main.tf", r#"output "range" { value = "0.0.0.0/0" }"#),
    ("app/terragrunt.hcl", "dependency \"net\" { config_path = \"../net\" }\ninputs = dependency.net.outputs"),
    ("app/main.tf", "variable \"range\" {}\nresource \"aws_route\" \"a\" { destination_cidr_block = var.range }"),
    ("far/terragrunt.hcl", r#"terraform { source = "git::https://example.test/far.git" }"#),
];

#[test]
fn outputs_flow_into_a_plan_and_an_unread_module_has_none() {
    let answer = plan(&FLEET, json!({ "unit": "app" }));
    assert_eq!(answer["units"].as_object().unwrap().len(), 1);
    let route = change(&answer["units"]["app"]["plan"], "aws_route.a");
    assert_eq!(route["change"]["after"]["destination_cidr_block"], "0.0.0.0/0");
    assert_eq!(plan(&FLEET, json!({}))["units"]["far"].get("plan"), None);
    assert_eq!(plan(&FLEET, json!({ "unit": "apq" }))["diagnostics"][0]["help"], "did you mean `app`?");
}

#[test]
fn the_command_prints_one_plan_or_writes_all() {
    let tree = Tree::new(FLEET);
    assert!(tree.gruntle(&["plan"]).run().exits(1).stderr.contains("pass --unit"));
    let printed = tree.gruntle(&["plan", "--unit", "app"]).run().exits(0).json();
    let done = tree.gruntle(&["plan", "--out", "plans"]).run().exits(0);
    assert!(done.stderr.contains("far has no plan"), "{}", done.stderr);
    assert_eq!(serde_json::from_str::<Value>(&tree.read("plans/app/tfplan.json")).unwrap(), printed);
    tree.commit();
    let unchanged = tree.gruntle(&["plan", "--since", "HEAD", "--unit", "app"]).run().exits(0).json();
    assert_eq!(unchanged["resource_changes"][0]["change"]["actions"], json!(["no-op"]));
}

#[test]
fn the_plan_of_a_removed_unit_deletes_all() {
    let kept = [("kept/terragrunt.hcl", ""), ("kept/main.tf", "")];
    let mut before = json!({ "gone/terragrunt.hcl": "", "gone/main.tf": ROOT, "gone/db/main.tf": DATABASE });
    kept.iter().for_each(|(name, text)| before[name] = json!(text));
    for unit in [Value::Null, json!("gone")] {
        let answer = plan(&kept, json!({ "before_files": before, "unit": unit }));
        let plan = &answer["units"]["gone"]["plan"];
        let actions = plan["resource_changes"].as_array().unwrap().iter().map(|it| &it["change"]["actions"]);
        assert_eq!(Vec::from_iter(actions), [&json!(["delete"]); 2]);
        assert_eq!(change(plan, "aws_vpc.main")["change"]["before"]["cidr_block"], "10.0.0.0/16");
        assert!(!answer.to_string().contains("hunter"), "{answer}");
    }
}
