//! Work that is done once and then reused must give what it would have given each time.

use gruntle_tests::Tree;
use serde_json::{Value, json};

const UNIT: &str = "terraform {\n  source = \"../module\"\n}\n";

fn generating(name: &str, contents: &str) -> String {
    format!(
        "{UNIT}generate \"it\" {{\n  path = \"{name}\"\n  if_exists = \"overwrite\"\n  contents = {contents:?}\n}}\n"
    )
}

fn outputs(tree: &Tree) -> Value {
    tree.gruntle(&["render", "--json"]).run().exits(0).json()["units"]["."]["config"]["outputs"].clone()
}

#[test]
fn a_file_that_is_part_of_several_modules_names_the_declarations_of_each() {
    let module = r#"
        locals {
          m = upper("m")
          n = "${local.m}n"
        }
        resource "terraform_data" "it" { input = local.n }
    "#;
    let tree = Tree::new([
        ("module/main.tf", module.to_owned()),
        ("a/terragrunt.hcl", UNIT.to_owned()),
        ("b/terragrunt.hcl", generating("more.tf", "locals { a = 1 }")),
        ("c/terragrunt.hcl", generating("override.tf", "locals { m = lower(\"X\") }")),
        ("d/terragrunt.hcl", UNIT.to_owned()),
    ]);
    let answer = tree.gruntle(&["resources", "--json", "--threads", "1"]).run().exits(0).json();
    for (unit, input) in [("a", "Mn"), ("b", "Mn"), ("c", "xn"), ("d", "Mn")] {
        assert!(answer["units"][unit].to_string().contains(&format!("\"{input}\"")), "{unit}: {answer}");
    }
}

#[test]
fn only_what_depends_on_nothing_is_the_same_for_every_call() {
    let child = r#"
        variable "x" { default = "default" }
        locals {
          fixed = [for i in range(2) : format("%02d", i)]
          given = [var.x]
        }
        output "all" { value = concat(local.fixed, local.given) }
        output "place" { value = [path.module] }
    "#;
    let root = r#"
        module "a" { source = "./child" }
        module "b" {
          source = "./child"
          x      = "b"
        }
        output "all" { value = [module.a.all, module.b.all, module.b.place] }
    "#;
    let tree = Tree::new([("child/main.tf", child), ("main.tf", root)]);
    assert_eq!(outputs(&tree)["all"], json!([["00", "01", "default"], ["00", "01", "b"], ["child"]]));
}

#[test]
fn the_error_of_a_constant_reaches_every_unit() {
    let module = "locals { a = try({ b = 1 }.first, { b = 1 }.last) }";
    let tree = Tree::new([("module/main.tf", module), ("a/terragrunt.hcl", UNIT), ("b/terragrunt.hcl", UNIT)]);
    let answer = tree.gruntle(&["check", "--json"]).run().exits(1).json();
    let finding = &answer["diagnostics"][0];
    assert_eq!(finding["message"], "this object has no attribute `last`", "{answer}");
    assert_eq!(finding["units"], json!(["a", "b"]));
}

#[test]
fn a_template_in_a_loop_sees_the_variables_of_each_round() {
    let root = r#"
        locals { large = range(200) }
        output "all" { value = [for n in [1, 1, 2] : templatefile("text", { n = n, large = local.large })] }
    "#;
    let tree = Tree::new([("text", "${n} of ${length(large)}"), ("main.tf", root)]);
    assert_eq!(outputs(&tree)["all"], json!(["1 of 200", "1 of 200", "2 of 200"]));
}

#[test]
fn what_is_made_from_a_constant_follows_the_version_of_each_unit() {
    let module = r#"
        locals {
          none = null
          ok   = try(local.none != null && local.none.x, "fallback")
          name = "v-${local.ok}"
        }
        resource "terraform_data" "it" { triggers_replace = local.name }
    "#;
    let units = [("module/main.tf", module), ("a/terragrunt.hcl", UNIT), ("b/terragrunt.hcl", UNIT)];
    let tree =
        Tree::new(units.into_iter().chain(["a/.opentofu-version", "b/.opentofu-version"].map(|it| (it, "1.8.0"))));
    tree.commit();
    tree.write("b/.opentofu-version", "1.10.0");
    let answer = tree.gruntle(&["resources", "--json", "--threads", "1"]).unpinned().run().exits(0).json();
    for (unit, name) in [("a", "v-fallback"), ("b", "v-false")] {
        assert!(answer["units"][unit].to_string().contains(name), "{unit}: {answer}");
    }
    let diff = tree.gruntle(&["diff", "--since", "HEAD", "--json", "--threads", "1"]).unpinned().run().exits(0).json();
    assert_eq!(diff["affected"], json!(["b"]), "{diff}");
}

#[test]
fn what_is_made_from_a_constant_is_masked_once_that_is_a_secret() {
    let root = r#"
        locals {
          word = "hunter2hunter2"
          enc  = base64encode(local.word)
        }
        resource "aws_db_instance" "d" { password = local.word }
        resource "terraform_data" "it" { input = local.enc }
    "#;
    let answer = Tree::new([("main.tf", root)]).gruntle(&["resources", "--json"]).run().json().to_string();
    assert!(answer.contains("terraform_data.it") && !answer.contains("aHVudGVyMmh1bnRlcjI="), "{answer}");
}
