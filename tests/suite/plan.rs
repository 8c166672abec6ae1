//! What `diff` says of arguments, cascades, and outputs that flow between units.

use gruntle::{Engine, MemoryVfs, Setup};
use gruntle_tests::repository;
use serde_json::{Value, json};

/// The diff after each `(file, old, new)` replacement.
pub fn diff(files: &[(&str, &str)], edits: &[(&str, &str, &str)]) -> Value {
    let edited = |&(name, text): &(&str, &str)| {
        let own = edits.iter().filter(|(file, ..)| *file == name);
        let text = own.fold(text.to_owned(), |text, (_, old, new)| {
            assert!(text.contains(old), "{name} lacks {old}");
            text.replace(old, new)
        });
        (name.to_owned(), text)
    };
    let before: serde_json::Map<_, _> = files.iter().map(|(name, text)| ((*name).to_owned(), json!(text))).collect();
    let request =
        json!({ "operation": "diff", "before_files": before, "narrow": true, "report": { "format": "markdown" } });
    let mut engine = Engine::new(MemoryVfs::from_iter(files.iter().map(edited)), Setup::default());
    serde_json::from_str(&engine.call(&request.to_string()).unwrap()).unwrap()
}

pub fn module(text: &str, old: &str, new: &str) -> Value {
    diff(&[("main.tf", text)], &[("main.tf", old, new)])["units"]["."].take()
}

pub fn actions(unit: &Value) -> Value {
    let resources = unit["resources"].as_object().into_iter().flatten();
    resources.map(|(address, resource)| (address.clone(), resource["action"].clone())).collect()
}

fn codes(unit: &Value) -> Vec<&str> {
    unit["diagnostics"].as_array().unwrap().iter().map(|it| it["code"].as_str().unwrap()).collect()
}

pub const DATABASE: &str = r#"
resource "aws_db_instance" "this" {
  engine         = "postgres"
  instance_class = "db.t3.micro"
  password       = "first-password"
  tags           = { Team = "web", Tier = "data" }
}
"#;

#[test]
fn each_changed_argument_has_its_values_and_its_effect() {
    let edits = [("main.tf", "postgres", "mysql"), ("main.tf", "web", "shop"), ("main.tf", "first-", "second-")];
    let answer = diff(&[("main.tf", DATABASE)], &edits);
    let unit = &answer["units"]["."];
    let expected = json!([
        { "path": "engine", "certain": true, "effect": "replaces", "before": "postgres", "after": "mysql" },
        { "path": "password", "certain": true, "effect": "updates", "before": "(sensitive)", "after": "(sensitive)" },
        { "path": "tags.Team", "certain": true, "effect": "updates", "before": "web", "after": "shop" },
    ]);
    assert_eq!(unit["resources"]["aws_db_instance.this"]["arguments"], expected);
    assert_eq!(codes(unit), ["data-destroyed"]);
    assert!(!answer.to_string().contains("-password"));
}

#[test]
fn the_gate_can_be_raised_to_an_error() {
    let files = [("main.tf", DATABASE), ("gruntle.hcl", "finding \"data-destroyed\" {\n severity = \"error\"\n}")];
    let answer = diff(&files, &[("main.tf", "postgres", "mysql")]);
    assert_eq!(answer["units"]["."]["diagnostics"][0]["severity"], "error");
}

#[test]
fn a_rename_gets_its_moved_block() {
    let unit = module(DATABASE, "\"this\"", "\"orders\"");
    let hint = unit["diagnostics"].as_array().unwrap().iter().find(|it| it["code"] == "looks-moved").unwrap();
    let block = hint["suggestion"].as_str().unwrap();
    let mended = module(
        DATABASE,
        "resource \"aws_db_instance\" \"this\"",
        &format!("{block}resource \"aws_db_instance\" \"orders\""),
    );
    assert!(mended.is_null(), "{mended:#}");
}

#[test]
fn a_policy_document_is_compared_by_what_it_allows() {
    let text = r#"
    resource "aws_s3_bucket" "this" { bucket = "a" }
    data "aws_iam_policy_document" "this" {
      statement {
        actions   = ["s3:GetObject", "s3:PutObject"]
        resources = ["${aws_s3_bucket.this.arn}/*"]
      }
    }
    resource "aws_iam_policy" "this" { policy = data.aws_iam_policy_document.this.json }"#;
    assert_eq!(
        actions(&module(text, r#""s3:GetObject", "s3:PutObject""#, r#""s3:PutObject", "s3:GetObject""#)),
        json!({})
    );
    let policy = &module(text, "s3:PutObject", "s3:DeleteObject")["resources"]["aws_iam_policy.this"];
    assert_eq!(
        (&policy["action"], &policy["arguments"][0]["path"]),
        (&json!("update"), &json!("policy.Statement[0].Action"))
    );
}

#[test]
fn a_literal_id_may_be_the_one_that_a_reference_gives() {
    let text = r#"
    resource "aws_vpc" "a" { cidr_block = "10.0.0.0/16" }
    resource "aws_vpc" "b" { cidr_block = "10.1.0.0/16" }
    resource "aws_subnet" "this" { vpc_id = aws_vpc.a.id }"#;
    assert_eq!(actions(&module(text, "aws_vpc.a.id", "aws_vpc.b.id")), json!({ "aws_subnet.this": "replace" }));
    assert_eq!(actions(&module(text, "aws_vpc.a.id", "\"vpc-1\"")), json!({ "aws_subnet.this": "unknown" }));
}

#[test]
fn default_tags_reach_the_resources_of_their_own_provider() {
    let root = r#"
    provider "aws" {}
    provider "aws" {
      alias = "east"
      default_tags { tags = { Team = "web" } }
    }
    resource "aws_sqs_queue" "plain" {}
    module "east" {
      source    = "./queue"
      providers = { aws = aws.east }
    }"#;
    let child = "resource \"aws_sqs_queue\" \"this\" {}\nresource \"aws_not_yet_known\" \"this\" {}";
    let answer = diff(&[("main.tf", root), ("queue/main.tf", child)], &[("main.tf", "web", "shop")]);
    let expected =
        json!({ "module.east.aws_not_yet_known.this": "unknown", "module.east.aws_sqs_queue.this": "update" });
    assert_eq!(actions(&answer["units"]["."]), expected);
}

#[test]
fn the_lock_file_or_else_the_constraint_picks_the_pack() {
    let pack = |constraint: &str, lock: &str| {
        let main =
            format!("terraform {{\n required_providers {{ aws = {{ version = \"{constraint}\" }} }}\n}}{DATABASE}");
        let answer = diff(&[("main.tf", &main), (".terraform.lock.hcl", lock)], &[("main.tf", "web", "shop")]);
        answer["units"]["."]["providers"]["hashicorp/aws"].clone()
    };
    assert_eq!(pack(">= 4.0", "")["version"], "6.46.0");
    for constraint in ["~> 5.0", "5.31.0", "< 6", "~> 4.2"] {
        assert_eq!(pack(constraint, "")["version"], "5.100.0", "{constraint}");
    }
    let lock = "provider \"registry.opentofu.org/hashicorp/aws\" {\n version = \"5.31.0\"\n}";
    assert_eq!(pack(">= 4.0", lock), json!({ "version": "5.100.0", "locked": "5.31.0" }));
}

#[test]
fn a_project_brings_a_pack_of_its_own() {
    let ask = |pack: Vec<u8>| {
        let main = "terraform {\n required_providers { time = { source = \"acme-corp/time\" } }\n}\n";
        let main = |duration| format!("{main}resource \"time_sleep\" \"a\" {{ create_duration = \"{duration}\" }}");
        let mut files = MemoryVfs::from_iter([("main.tf", main("2s"))]);
        files.insert("/gruntle.hcl", "provider_packs = [\"time.pack\"]");
        files.insert("/time.pack", pack);
        let request = json!({ "operation": "diff", "before_files": { "main.tf": main("1s") } });
        serde_json::from_str::<Value>(&Engine::new(files, Setup::default()).call(&request.to_string()).unwrap())
            .unwrap()
    };
    let mut pack = std::fs::read(repository().join("crates/engine/packs/time-0.pack")).unwrap();
    assert_eq!(actions(&ask(pack.clone())["units"]["."]), json!({ "time_sleep.a": "change" }));
    let start = pack.windows(9).position(|it| it == b"hashicorp").unwrap();
    pack[start..start + 9].copy_from_slice(b"acme-corp");
    assert_eq!(actions(&ask(pack.clone())["units"]["."]), json!({ "time_sleep.a": "update" }));
    pack.pop();
    assert!(
        ask(pack)["diagnostics"][0]["message"].as_str().unwrap().contains("time.pack is not a whole provider pack")
    );
}

const NETWORK: &str = r#"
terraform {
  backend "s3" {
    bucket = "state"
    key    = "network"
    region = "eu-west-1"
  }
}
variable "cidr" { default = "10.0.0.0/16" }
resource "aws_vpc" "this" {
  cidr_block = var.cidr
  tags       = { Name = "main" }
}
output "vpc_id" { value = aws_vpc.this.id }
output "zone" { value = "a" }
"#;

const GROUP: &str = "variable \"id\" {}\nresource \"aws_security_group\" \"this\" { vpc_id = var.id }";

fn reader(output: &str) -> String {
    format!("dependency \"net\" {{ config_path = \"../net\" }}\ninputs = {{ id = dependency.net.outputs.{output} }}")
}

fn fleet(network: (&str, &str), edit: (&str, &str, &str)) -> Value {
    let files = [
        ("net/terragrunt.hcl", ""),
        network,
        ("app/terragrunt.hcl", &reader("vpc_id")),
        ("app/main.tf", GROUP),
        ("other/terragrunt.hcl", &reader("zone")),
        ("other/main.tf", GROUP),
    ];
    diff(&files, &[edit])
}

#[test]
fn a_replacement_spreads_to_the_units_that_read_it_and_no_further() {
    let answer = fleet(("net/main.tf", NETWORK), ("net/main.tf", "10.0.", "10.1."));
    assert_eq!(answer["affected"], json!(["app", "net"]));
    let group = &answer["units"]["app"]["resources"]["aws_security_group.this"];
    let chain = "aws_security_group.this is replaced because the output vpc_id of net changes because aws_vpc.this is \
                 replaced because var.cidr changed";
    assert_eq!((&answer["units"]["app"]["change"], &group["explanation"]), (&json!("changed"), &json!(chain)));
    assert_eq!(group["because"], json!([{ "kind": "output", "name": "vpc_id", "unit": "net", "argument": "vpc_id" }]));
    assert!(answer["units"]["other"].is_null());
    assert_eq!(answer["units"]["app"]["assumes"], json!([]));
}

#[test]
fn an_update_spreads_nowhere() {
    let answer = fleet(("net/main.tf", NETWORK), ("net/main.tf", "\"main\"", "\"primary\""));
    assert_eq!(answer["affected"], json!(["net"]));
}

#[test]
fn what_cannot_be_followed_may_change() {
    let removed = fleet(("net/main.tf", NETWORK), ("net/main.tf", "\"vpc_id\"", "\"vpc\""));
    assert_eq!((&removed["affected"], &removed["units"]["app"]["change"]), (&json!(["app", "net"]), &json!("changed")));
    assert!(removed["units"]["app"]["diagnostics"][0]["message"].as_str().unwrap().contains("vpc_id"));
    let network = format!("{NETWORK}provider \"aws\" {{ region = \"us-east-1\" }}");
    let moved = fleet(("net/main.tf", &network), ("net/main.tf", "us-east-1", "us-west-2"));
    assert_eq!(moved["affected"], json!(["app", "net", "other"]));
    let remote = "terraform { source = \"git::https://example.com/net.git?ref=v1\" }";
    let files = [("net/terragrunt.hcl", remote), ("app/terragrunt.hcl", &reader("vpc_id")), ("app/main.tf", GROUP)];
    assert_eq!(diff(&files, &[("net/terragrunt.hcl", "v1", "v2")])["affected"], json!(["app", "net"]));
}

#[test]
fn outputs_flow_through_remote_state() {
    let app = r#"
    terraform {
      backend "local" {}
    }
    data "terraform_remote_state" "net" {
      backend = "s3"
      config  = { bucket = "state", key = "network", region = "eu-west-1" }
    }
    resource "aws_security_group" "this" { vpc_id = data.terraform_remote_state.net.outputs.vpc_id }
    resource "terraform_data" "zone" { input = data.terraform_remote_state.net.outputs.zone }"#;
    let answer = diff(&[("net/main.tf", NETWORK), ("app/main.tf", app)], &[("net/main.tf", "10.0.", "10.1.")]);
    assert_eq!(actions(&answer["units"]["app"]), json!({ "aws_security_group.this": "replace" }));
}

#[test]
fn outputs_flow_through_a_shared_file() {
    let app = "include { path = \"../common.hcl\" }";
    let files = [
        ("net/terragrunt.hcl", ""),
        ("net/main.tf", NETWORK),
        ("common.hcl", &reader("vpc_id")),
        ("a/terragrunt.hcl", app),
        ("a/main.tf", GROUP),
        (
            "b/terragrunt.hcl",
            "inputs = read_terragrunt_config(\"../shared/common.hcl\").inputs\ndependencies { paths = [\"../net\"] }",
        ),
        ("shared/common.hcl", &reader("vpc_id")),
        ("b/main.tf", GROUP),
    ];
    let answer = diff(&files, &[("net/main.tf", "10.0.", "10.1.")]);
    for unit in ["a", "b"] {
        assert_eq!(actions(&answer["units"][unit]), json!({ "aws_security_group.this": "replace" }), "{unit}");
    }
}

#[test]
fn the_same_code_in_two_units_gives_two_objects() {
    let net =
        "data \"aws_caller_identity\" \"this\" {}\noutput \"account\" { value = data.aws_caller_identity.this.id }";
    let files = [
        ("net/terragrunt.hcl", ""),
        ("net/main.tf", net),
        ("net2/terragrunt.hcl", ""),
        ("net2/main.tf", net),
        ("app/terragrunt.hcl", &reader("account")),
        ("app/main.tf", GROUP),
    ];
    let answer = diff(&files, &[("app/terragrunt.hcl", "../net", "../net2")]);
    assert_eq!(actions(&answer["units"]["app"]), json!({ "aws_security_group.this": "unknown" }));
}

#[test]
fn a_comment_folds_alike_units_and_shows_a_long_text_by_its_lines() {
    let main = "resource \"aws_ssm_parameter\" \"this\" {\n description = \"one\\ntwo\\nthree\"\n}";
    let files = [("a/terragrunt.hcl", ""), ("a/main.tf", main), ("b/terragrunt.hcl", ""), ("b/main.tf", main)];
    let answer = diff(&files, &[("a/main.tf", "two", "2"), ("b/main.tf", "two", "2")]);
    let comment = answer["report"]["text"].as_str().unwrap();
    assert!(comment.contains("#### `a`, `b` (changed)"), "{comment}");
    assert!(comment.contains("      description:\n        - two\n        + 2\n```"), "{comment}");
}

#[test]
fn resources_are_listed_by_type_or_address() {
    let list = |filter: Value| {
        let main =
            format!("{DATABASE}resource \"aws_subnet\" \"this\" {{\n count = 2\n vpc_id = aws_db_instance.this.id\n}}");
        let mut engine = Engine::new(MemoryVfs::from_iter([("main.tf", main)]), Setup::default());
        let mut request = json!({ "operation": "resources" });
        request.as_object_mut().unwrap().extend(filter.as_object().unwrap().clone());
        serde_json::from_str::<Value>(&engine.call(&request.to_string()).unwrap()).unwrap()["units"]["."]["resources"]
            .take()
    };
    let databases = list(json!({ "resource_type": "aws_db_*" }));
    let database = &databases["aws_db_instance.this"];
    assert_eq!(databases.as_object().unwrap().len(), 1);
    assert_eq!((&database["arguments"]["password"], &database["location"]["line"]), (&json!("(sensitive)"), &json!(2)));
    let subnets = list(json!({ "address": "aws_subnet.this" }));
    assert_eq!(subnets.as_object().unwrap().len(), 2);
    assert_eq!(subnets["aws_subnet.this[1]"]["unknowns"][0]["origin"], "aws_db_instance.this.id");
}

#[test]
fn of_two_outputs_that_may_change_the_one_that_is_read_is_named() {
    let net = r#"
    module "vpc" { source = "git::https://example.com/vpc.git?ref=v1" }
    output "arn" { value = module.vpc.arn }
    output "vpc_id" { value = module.vpc.id }"#;
    let app = GROUP.replace("{}", "{ type = string }");
    let files = [
        ("net/terragrunt.hcl", ""),
        ("net/main.tf", net),
        ("app/terragrunt.hcl", &reader("vpc_id")),
        ("app/main.tf", &app),
    ];
    let answer = diff(&files, &[("net/main.tf", "v1", "v2")]);
    let explanation = answer["units"]["app"]["resources"]["aws_security_group.this"]["explanation"].as_str().unwrap();
    assert!(explanation.contains("may change because the output vpc_id of net may change"), "{explanation}");
}

#[test]
fn an_output_reaches_a_generated_file() {
    let app = r#"
    dependency "net" { config_path = "../net" }
    generate "queue" {
      path      = "queue.tf"
      if_exists = "overwrite"
      contents  = "resource \"aws_sqs_queue\" \"this\" { name = \"${dependency.net.outputs.zone}\" }"
    }"#;
    let files =
        [("net/terragrunt.hcl", ""), ("net/main.tf", NETWORK), ("app/terragrunt.hcl", app), ("app/main.tf", GROUP)];
    let answer = diff(&files, &[("net/main.tf", "\"a\"", "\"b\"")]);
    assert_eq!(answer["affected"], json!(["app", "net"]));
}

#[test]
fn an_update_may_change_what_the_provider_computes() {
    let net =
        "resource \"aws_db_instance\" \"a\" { port = 5432 }\noutput \"vpc_id\" { value = aws_db_instance.a.endpoint }";
    let net = format!("{net}\noutput \"zone\" {{ value = aws_db_instance.a.arn }}");
    assert_eq!(fleet(("net/main.tf", &net), ("net/main.tf", "5432", "5433"))["affected"], json!(["app", "net"]));
    let text = format!("{DATABASE}resource \"terraform_data\" \"copy\" {{ input = aws_db_instance.this.tags_all }}");
    assert_eq!(actions(&module(&text, "web", "shop"))["terraform_data.copy"], "update");
}

#[test]
fn a_mac_of_another_architecture_is_not_called_an_update() {
    let text = r#"resource "aws_instance" "a" { instance_type = "mac1.metal" }"#;
    assert_eq!(actions(&module(text, "mac1", "mac2")), json!({ "aws_instance.a": "change" }));
}

#[test]
fn a_chain_ends_at_the_edited_line_across_units() {
    let files = [
        ("env.hcl", "locals {\n  owner = \"ann\"\n  net = \"10.0\"\n}"),
        (
            "net/terragrunt.hcl",
            "locals { env = read_terragrunt_config(\"../env.hcl\").locals }\ninputs = {\n cidr = \"${local.env.net}.0.0/16\"\n}",
        ),
        (
            "net/main.tf",
            "variable \"cidr\" {}\nresource \"aws_vpc\" \"a\" { cidr_block = var.cidr }\noutput \"id\" { value = aws_vpc.a.id }",
        ),
        (
            "app/terragrunt.hcl",
            "dependency \"net\" { config_path = \"../net\" }\ninputs = { vpc = dependency.net.outputs.id }",
        ),
        (
            "app/main.tf",
            "variable \"vpc\" {}\nresource \"aws_subnet\" \"a\" { vpc_id = var.vpc }\nlocals {\n name = \"one\"\n}\nresource \"aws_sqs_queue\" \"a\" {\n name = upper(local.name)\n}",
        ),
    ];
    let place = |answer: &Value, address: &str| {
        let at = &answer["units"]["app"]["resources"][address]["edited_at"];
        format!("{}:{}", at["file"].as_str().unwrap_or_default(), at["line"])
    };
    let edits =
        [("env.hcl", "10.0", "10.1"), ("app/main.tf", "one", "two"), ("env.hcl", "locals {", "locals {\n  a = 1")];
    let (alone, among_others) = (diff(&files, &edits[..1]), diff(&files, &edits));
    assert_eq!(place(&alone, "aws_subnet.a"), "env.hcl:3");
    assert_eq!(place(&among_others, "aws_subnet.a"), "env.hcl:4");
    assert_eq!(place(&among_others, "aws_sqs_queue.a"), "app/main.tf:4");
    let comment = alone["report"]["text"].as_str().unwrap();
    assert!(comment.contains("is replaced\n        because var.cidr changed (env.hcl:3)"), "{comment}");
    assert!(comment.find("`net`") < comment.find("`app`"), "{comment}");
}

#[test]
fn an_edit_inside_a_text_is_not_blamed_on_another_line() {
    let text = "locals {\n name = \"a b:(\"\n size = 1\n}\nresource \"aws_sqs_queue\" \"a\" {\n name = local.name\n delay_seconds = local.size\n}";
    let answer = diff(&[("main.tf", text)], &[("main.tf", "a b", "a  b"), ("main.tf", "size = 1", "size = 2")]);
    assert_eq!(answer["units"]["."]["resources"]["aws_sqs_queue.a"]["edited_at"]["line"], 2);
}

#[test]
fn space_in_a_heredoc_is_an_edit() {
    let text = "locals {\n size = 1\n}\nresource \"aws_launch_configuration\" \"a\" {\n user_data = <<-END\n  a: 1\n  b: 2\n END\n}\nresource \"aws_sqs_queue\" \"b\" {\n delay_seconds = local.size\n}";
    let answer = diff(&[("main.tf", text)], &[("main.tf", "  b: 2", "    b: 2"), ("main.tf", "size = 1", "size = 2")]);
    assert_eq!(answer["units"]["."]["resources"]["aws_launch_configuration.a"]["edited_at"]["line"], 7);
}

#[test]
fn of_several_edits_behind_an_argument_all_are_named_and_no_line() {
    let text = r#"
        variable "unit" { default = "x" }
        variable "zone" { default = "z" }
        locals { b = "q" }
        resource "aws_sqs_queue" "a" { name = "${substr(var.unit, 0, 1)}-${local.b}-${var.zone}" }
        resource "aws_sqs_queue" "b" { name = "other" }"#;
    let queue = |other: (&str, &str)| {
        let edits = [("main.tf", r#""x""#, r#""xy""#), ("main.tf", other.0, other.1), ("main.tf", r#""z""#, r#""y""#)];
        diff(&[("main.tf", text)], &edits)["units"]["."]["resources"]["aws_sqs_queue.a"].take()
    };
    let (with_local, without) = (queue((r#""q""#, r#""q2""#)), queue(("other", "another")));
    let start = "aws_sqs_queue.a is replaced because var.unit changed and var.zone changed";
    assert_eq!(with_local["explanation"], format!("{start} and the code behind its `name` was edited"));
    assert_eq!(without["explanation"], start);
    assert!(with_local["edited_at"].is_null() && without["edited_at"].is_null());
}

#[test]
fn a_provider_of_a_private_registry_is_not_the_public_one() {
    let action = |host: &str| {
        let required =
            format!("terraform {{\n required_providers {{\n aws = {{ source = \"{host}/hashicorp/aws\" }}\n }}\n}}");
        actions(&module(&format!("{required}{DATABASE}"), "micro", "small"))["aws_db_instance.this"].take()
    };
    assert_eq!([action("registry.terraform.io"), action("tf.corp.example")], ["update", "change"]);
}

#[test]
fn code_that_an_argument_does_not_read_is_no_cause() {
    let root = r#"
        variable "range" { default = "10.0.0.0/16" }
        locals {
          network = { cidr = var.range, owner = "web" }
          alias   = local.network
        }
        resource "aws_vpc" "a" {
          cidr_block = local.alias.cidr # The first note
          tags       = { Owner = local.network.owner }
        }
        module "m" {
          source  = "./m"
          network = local.network
        }"#;
    let child = "variable \"network\" {}\nresource \"aws_vpc\" \"b\" { cidr_block = var.network[\"cidr\"] }";
    let causes = |old, new| {
        let edits = [("main.tf", "10.0.", "10.1."), ("main.tf", old, new)];
        let resources = diff(&[("main.tf", root), ("m/main.tf", child)], &edits)["units"]["."]["resources"].take();
        ["aws_vpc.a", "module.m.aws_vpc.b"].map(|address| {
            let cause = resources[address]["explanation"].as_str().unwrap().split_once(" because ").unwrap().1;
            (cause.to_owned(), resources[address]["edited_at"]["line"].as_u64())
        })
    };
    for (old, new) in [("web", "shop"), ("first", "second"), ("cidr = var.range", "cidr = ( var.range )")] {
        assert_eq!(causes(old, new), [(); 2].map(|()| ("var.range changed".to_owned(), Some(2))), "{new}");
    }
    let both = "var.range changed and the code behind its `cidr_block` was edited";
    assert_eq!(causes("cidr = var.range", "cidr = lower(var.range)"), [(); 2].map(|()| (both.to_owned(), None)));
}

#[test]
fn data_is_at_risk_where_an_uncertain_change_forces_a_replacement() {
    let text = r#"resource "aws_elasticache_replication_group" "a" {
      replication_group_id = "cache-1"
      description          = "first"
    }"#;
    let finding = |old, new| module(text, old, new)["diagnostics"][0]["message"].clone();
    let address = "aws_elasticache_replication_group.a";
    assert_eq!(finding("cache-1", "cache-1-new"), format!("{address} is replaced, and its data is lost"));
    assert_eq!(finding("cache-1", "cache-1_2"), format!("{address} may be replaced, and its data lost"));
    let notes = module(text, "cache-1", "cache-1_2")["diagnostics"][0]["notes"].take();
    assert_eq!(notes, json!(["its `replication_group_id` may change, which would replace it"]));
    assert_eq!(finding("first", "second"), Value::Null);
}
