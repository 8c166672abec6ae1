//! Terraform and OpenTofu modules, as `render` and `vars` show them.

use gruntle_tests::Tree;
use serde_json::{Value, json};

fn render(files: &[(&str, &str)], flags: &[&str]) -> Value {
    Tree::new(files.iter().copied()).gruntle(&["render", "--json"]).args(flags).run().json()["units"]["."].take()
}

fn outputs(files: &[(&str, &str)]) -> Value {
    let mut unit = render(files, &[]);
    assert_eq!(unit["diagnostics"], json!([]));
    unit["config"]["outputs"].take()
}

fn first_code(text: &str, flags: &[&str]) -> Value {
    render(&[("main.tf", text)], flags)["diagnostics"][0]["code"].take()
}

#[test]
fn every_kind_of_file_is_loaded() {
    let files = [
        ("a.tf", "output \"tool\" { value = \"terraform\" }"),
        ("a.tofu", "output \"tool\" { value = \"tofu\" }"),
        (
            "b.tf.json",
            r#"{"variable": {"v": {"type": "string", "default": "${x}"}}, "output": {"v": {"value": "${var.v}"}}}"#,
        ),
        ("c.tf", "\u{feff}locals {\r\n  a = 1\r\n}\r\noutput \"a\" { value = local.a }"),
        ("c_override.tf", "locals { a = 2 }"),
        (".hidden.tf", "not HCL"),
    ];
    assert_eq!(outputs(&files), json!({"a": 2, "tool": "tofu", "v": "${x}"}));
    assert_eq!(render(&files, &["--tool", "terraform"])["config"]["outputs"]["tool"], "terraform");
}

#[test]
fn variables_get_their_types_and_defaults() {
    let module = r#"
        variable "ports" { type = list(object({ port = number, tls = optional(object({ on = optional(bool, true) }), {}) })) }
        variable "size" {
          default  = 3
          nullable = false
        }
        output "all" { value = [var.ports, var.size] }
    "#;
    let files = [("main.tf", module), ("terraform.tfvars", "ports = [{ port = \"80\" }]\nsize = null")];
    assert_eq!(outputs(&files)["all"], json!([[{"port": 80, "tls": {"on": true}}], 3]));
}

#[test]
fn modules_may_use_each_others_outputs() {
    let child = "variable \"in\" {}\noutput \"name\" { value = path.module }\noutput \"echo\" { value = var.in }";
    let root = r#"
        module "a" {
          source = "./m"
          in     = module.b["x"].name
        }
        module "b" {
          for_each = toset(["x"])
          source   = "./m"
          in       = "${each.key}:${module.a.name}"
        }
        output "both" { value = [module.a.echo, module.b["x"].echo] }
    "#;
    assert_eq!(outputs(&[("main.tf", root), ("m/main.tf", child)])["both"], json!(["m", "x:m"]));
}

#[test]
fn what_a_provider_decides_is_unknown_and_no_error() {
    let module = r#"
        data "aws_subnets" "all" {}
        resource "aws_instance" "web" {
          for_each = toset(data.aws_subnets.all.ids)
          ami      = [][0]
          dynamic "disk" {
            for_each = each.value.disks
            content { size = disk.value.size }
          }
        }
        resource "aws_s3_bucket" "b" {
          bucket = "logs"
          names  = ["a"]
        }
        resource "aws_thing" "each" { for_each = aws_s3_bucket.b.names }
        output "name" { value = aws_s3_bucket.b.bucket }
        output "arn" { value = aws_s3_bucket.b.arn }
    "#;
    assert_eq!(outputs(&[("main.tf", module)]), json!({"arn": null, "name": "logs"}));
}

#[test]
fn faults_have_their_codes() {
    for (text, code) in [
        ("locals { a = true ? 1 : local.b }", "undefined-name"),
        ("locals { a = count.index }", "undefined-name"),
        ("locals {\n a = local.b\n b = local.a\n}", "cycle"),
        ("module \"self\" { source = \"./\" }", "cycle"),
        ("module \"m\" { source = \"./absent\" }", "module-not-found"),
        ("variable \"a\" {}\nvariable \"a\" {}", "invalid-block"),
        ("variable \"a\" { type = strng }", "invalid-block"),
        ("resource \"a_b\" \"c\" { for_each = [\"x\"] }", "invalid-value"),
        ("resource \"a_b\" \"c\" { count = 1e12 }", "limit-exceeded"),
        (
            "variable \"a\" {\n default = 1\n validation {\n condition = var.a > 1\n error_message = \"no\"\n}\n}",
            "condition-failed",
        ),
    ] {
        assert_eq!(first_code(text, &[]), code, "{text}");
    }
}

#[test]
fn a_long_chain_of_locals_needs_no_deep_stack() {
    let chain: String = (0..20_000).map(|n| format!("l{n} = local.l{}\n", n + 1)).collect();
    let text = format!("locals {{\n{chain}l20000 = 7\n}}\noutput \"o\" {{ value = local.l0 }}");
    assert_eq!(outputs(&[("main.tf", &text)])["o"], 7);
}

#[test]
fn vars_equal_what_the_real_tools_received() {
    let tree = Tree::copy_of("tests/cases/variables");
    let run = gruntle_tests::with_variable_sources(tree.gruntle(&["vars", "unit", "--json"]));
    let expected: Value = serde_json::from_str(&tree.read("expected.json")).unwrap();
    assert_eq!(run.run().exits(0).json()["units"]["."]["variables"], expected);
}

#[test]
fn a_value_of_the_wrong_type_is_placed_where_it_is_given() {
    let tree = Tree::new([
        ("terragrunt.hcl", "\ninputs = { ports = [\"hunter2\"] }"),
        ("main.tf", "variable \"ports\" { type = list(number) }"),
    ]);
    let output = tree.gruntle(&["vars", "--json"]).run().exits(1);
    let fault = &output.json()["units"]["."]["diagnostics"][0];
    assert_eq!(
        (&fault["code"], &fault["file"], &fault["line"]),
        (&json!("variable-type"), &json!("terragrunt.hcl"), &json!(2))
    );
    assert!(!output.stdout.contains("hunter2"));
}

#[test]
fn tfvars_output_leaves_out_what_it_cannot_state() {
    let unit = r#"
        terraform { source = "git::https://example.com/m.git" }
        inputs = { account = get_aws_account_id(), password = sensitive("x"), text = "$${a}\n" }
    "#;
    let output = Tree::new([("terragrunt.hcl", unit)]).gruntle(&["vars", "--format", "tfvars"]).run().exits(0);
    assert_eq!(output.stdout, "# account is not known\n# password is sensitive\ntext = \"$${a}\\n\"\n");
}

#[test]
fn generate_blocks_honour_if_exists() {
    let value = |rule: &str| {
        let unit = format!(
            "generate \"v\" {{\n path = \"v.tf\"\n if_exists = \"{rule}\"\n contents = \"variable \\\"v\\\" {{ default = 2 }}\"\n}}"
        );
        let tree = Tree::new([("terragrunt.hcl", unit.as_str()), ("v.tf", "variable \"v\" { default = 1 }")]);
        let unit = tree.gruntle(&["vars", "--json"]).run().json()["units"]["."].take();
        json!([unit["variables"]["v"], unit["diagnostics"][0]["code"]])
    };
    assert_eq!(value("overwrite"), json!([2, null]));
    assert_eq!(value("skip"), json!([1, null]));
    assert_eq!(value("overwrite_terragrunt"), json!([1, "generate-conflict"]));
}
