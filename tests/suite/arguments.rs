//! What `check` and `explain` say of the arguments of resources, and of outputs that become inputs.

use gruntle::{Engine, MemoryVfs, Setup};
use serde_json::{Value, json};

fn ask(files: &[(&str, &str)], request: &Value) -> Value {
    let mut engine = Engine::new(MemoryVfs::from_iter(files.iter().copied()), Setup::default());
    serde_json::from_str(&engine.call(&request.to_string()).unwrap()).unwrap()
}

fn findings(files: &[(&str, &str)]) -> Vec<String> {
    let answer = ask(files, &json!({ "operation": "check" }));
    let errors = answer["diagnostics"].as_array().unwrap().iter().filter(|it| it["severity"] == "error");
    errors.map(|it| format!("{}: {}", it["line"], it["message"].as_str().unwrap())).collect()
}

const FLAWED: &str = r#"resource "aws_subnet" "misspelt" { vpc_di = "a" }
resource "aws_subnet" "lacking" {}
resource "aws_vpc" "strange" { colour = "red" }
resource "aws_vpc" "computed" { arn = "a" }
resource "aws_vcp" "unheard_of" {}
resource "aws_instance" "nested" {
  dynamic "root_block_device" {
    for_each = []
    content { volume_sise = 1 }
  }
  lifecycle { create_before_destroy = true }
  timeouts { create = "1h" }
}"#;

fn under(constraint: &str, locked: &str) -> Vec<String> {
    let required = format!("terraform {{\n required_providers {{\n aws = {{ version = \"{constraint}\" }}\n }}\n}}");
    let lock = format!("provider \"registry.opentofu.org/hashicorp/aws\" {{ version = \"{locked}\" }}");
    let files = [("main.tf", FLAWED), ("versions.tf", &required), (".terraform.lock.hcl", &lock)];
    findings(&files[..if locked.is_empty() { 2 } else { 3 }])
}

#[test]
fn the_pack_of_the_very_version_finds_every_wrong_name() {
    let expected = [
        "1: aws_subnet has no argument `vpc_di`",
        "2: aws_subnet needs `vpc_id`",
        "3: aws_vpc has no argument `colour`",
        "4: the provider computes `arn` of aws_vpc",
        "5: there is no resource type aws_vcp",
        "9: aws_instance.root_block_device has no argument `volume_sise`",
    ];
    assert_eq!(under(">= 5", "6.46.0"), expected);
    assert_eq!(under("= 5.100.0", ""), expected);
}

#[test]
fn a_later_pack_of_the_major_version_finds_only_misspellings_and_any_other_nothing() {
    for (constraint, locked) in [(">= 5", "6.2.0"), ("~> 5.0", ""), (">= 5.31, < 6", ""), ("~> 6.10.0", "")] {
        let lines: Vec<_> = under(constraint, locked).iter().map(|it| it[..1].to_owned()).collect();
        assert_eq!(lines, ["1", "9"], "{constraint} {locked}");
    }
    for (constraint, locked) in [
        (">= 5", "6.47.0"),
        (">= 4", "4.67.0"),
        ("~> 6.0", ""),
        (">= 5", ""),
        ("6.50.1", ""),
        (">= 4, <= 5.100.0", ""),
        ("< 6", ""),
    ] {
        assert_eq!(under(constraint, locked), [""; 0], "{constraint} {locked}");
    }
    assert_eq!(under("~> 5.0", "6.46.0"), ["3: aws is locked at 6.46.0, which `~> 5.0` rules out"]);
}

#[test]
fn a_shared_child_module_is_one_finding_unless_it_means_another_provider() {
    let root = "terraform {\n required_providers {\n aws = \"6.46.0\"\n }\n}\nmodule \"m\" { source = \"/m\" }";
    let child = r#"resource "aws_vpc" "a" { cidr_blok = "a" }"#;
    let files = [
        ("a/main.tf", root),
        ("b/main.tf", root),
        ("m/main.tf", child),
        ("a/terragrunt.hcl", ""),
        ("b/terragrunt.hcl", ""),
    ];
    let answer = ask(&files, &json!({ "operation": "check" }));
    let found = &answer["diagnostics"][0];
    assert_eq!(json!([found["units"], found["help"]]), json!([["a", "b"], "did you mean `cidr_block`?"]));
    let fork = "terraform {\n required_providers {\n aws = { source = \"acme/aws\" }\n }\n}";
    assert_eq!(findings(&[&files[..], &[("m/versions.tf", fork)]].concat()), [""; 0]);
}

#[test]
fn an_output_must_fit_the_variable_that_takes_it() {
    let net = r#"
        resource "aws_subnet" "a" { count = 2 }
        output "id" { value = aws_subnet.a[0].id }
        output "ids" { value = aws_subnet.a[*].id }
        output "pair" { value = { a = 1 } }
        output "text" { value = "[\"a\"]" }
        variable "port" { default = "" }
        output "port" { value = var.port }
        output "open" { value = aws_subnet.a[0].tags }"#;
    let fits = |output: &str, ty: &str| {
        let unit = format!(
            "dependency \"n\" {{ config_path = \"../n\" }}\ninputs = {{\n x = dependency.n.outputs.{output}\n}}"
        );
        let variable = format!("variable \"x\" {{ type = {ty} }}");
        let found = findings(&[
            ("n/terragrunt.hcl", ""),
            ("n/main.tf", net),
            ("a/terragrunt.hcl", &unit),
            ("a/main.tf", &variable),
        ]);
        assert!(found.iter().all(|it| it.starts_with("3: the variable `x` cannot take this value")), "{found:?}");
        found.is_empty()
    };
    for (output, ty) in [("id", "list(string)"), ("ids", "map(string)"), ("pair", "object({ b = number })")] {
        assert!(!fits(output, ty), "{output} as {ty}");
    }
    let list = "list(string)";
    for (output, ty) in [
        ("id", "string"),
        ("ids", "set(string)"),
        ("pair", "map(string)"),
        ("port", "number"),
        ("text", list),
        ("open", list),
    ] {
        assert!(fits(output, ty), "{output} as {ty}");
    }
}

#[test]
fn explain_follows_an_argument_to_the_line_that_sets_it() {
    let files = [
        ("env.hcl", "locals {\n  size = 20\n}"),
        ("app/terragrunt.hcl", r#"inputs = { size = read_terragrunt_config("../env.hcl").locals.size }"#),
        (
            "app/main.tf",
            "variable \"size\" {}\nmodule \"vm\" {\n source = \"./vm\"\n for_each = { a = 1 }\n size = var.size\n}",
        ),
        (
            "app/vm/main.tf",
            "variable \"size\" {}\nresource \"aws_instance\" \"this\" {\n root_block_device {\n volume_size = var.size\n }\n}\nresource \"aws_db_instance\" \"this\" { password = \"hunter-one\" }",
        ),
    ];
    let explain = |path: &str| {
        ask(&files, &json!({ "operation": "explain", "unit": "app", "path": format!("module.vm[\"a\"].{path}") }))
    };
    let size = &explain("aws_instance.this")["values"][0];
    assert_eq!(size["path"], r#"module.vm["a"].aws_instance.this.root_block_device[0].volume_size"#);
    assert_eq!(json!([size["value"], size["location"]["file"], size["location"]["line"]]), json!([20, "env.hcl", 2]));
    assert_eq!(size["through"].as_array().unwrap().last().unwrap()["file"], "app/vm/main.tf");
    let default = &explain("aws_instance.this.source_dest_check")["values"][0];
    assert_eq!(json!([default["value"], default["location"]]), json!([true, null]));
    assert_eq!(explain("aws_instance.this.arn")["unknowns"][0]["kind"], "provider");
    assert_eq!(explain("aws_db_instance.this.password")["values"][0]["value"], "(sensitive)");
    assert_eq!(explain("aws_instance.that")["diagnostics"][0]["code"], "invalid-request");
}
