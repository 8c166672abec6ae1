//! A module sees the files that Terragrunt copies to its cache, and no others.

use gruntle_tests::Tree;
use serde_json::{Value, json};

fn each(name: &str, keys: &str) -> String {
    format!("resource \"terraform_data\" \"{name}\" {{\n  for_each = toset({keys})\n  triggers_replace = 1\n}}\n")
}

fn triggers(tree: &Tree, flags: &[&str]) -> Value {
    tree.gruntle(&["triggers", "--json"]).args(flags).run().json()["units"]["unit"].take()
}

fn reading_a_hidden_file(arguments: &str) -> Value {
    let unit = format!("terraform {{\n  source = \"../module\"\n  {arguments}\n}}\n");
    let module = "resource \"terraform_data\" \"a\" { triggers_replace = file(\".env\") }";
    triggers(&Tree::new([("unit/terragrunt.hcl", &*unit), ("module/main.tf", module), ("module/.env", "")]), &[])
}

#[test]
fn a_file_that_is_left_behind_is_named() {
    let diagnostic = &reading_a_hidden_file("")["diagnostics"][0];
    assert_eq!(diagnostic["code"], "file-not-found");
    assert!(diagnostic["message"].as_str().unwrap().contains("does not copy module/.env"), "{diagnostic}");
    assert_eq!(reading_a_hidden_file("include_in_copy = [\".env\"]")["diagnostics"], json!([]));
}

#[test]
fn a_doubtful_pattern_gives_an_unknown() {
    for arguments in [
        "include_in_copy = [get_env(\"UNSET\")]",
        "include_in_copy = [\".[a-z]*\"]",
        "include_in_copy = [join(\"\", [for _ in range(64) : \"{a,b}\"])]",
        "include_in_copy = [\".env\"]\nexclude_from_copy = jsondecode(get_env(\"UNSET\"))",
    ] {
        let unit = reading_a_hidden_file(arguments);
        assert_eq!(unit["triggers"]["terraform_data.a"]["kind"], "unknown", "{arguments}");
        assert_eq!(unit["diagnostics"][0]["code"], "file-unavailable", "{arguments}");
    }
}

#[test]
fn a_variable_file_that_is_left_behind_sets_nothing() {
    let module = format!("variable \"name\" {{ default = \"default\" }}\n{}", each("a", "[var.name]"));
    for (arguments, name) in [("", "file"), ("exclude_from_copy = [\"*.tfvars\"]", "default")] {
        let unit = format!("terraform {{\n  {arguments}\n}}\n");
        let files =
            [("unit/terragrunt.hcl", &*unit), ("unit/main.tf", &module), ("unit/a.auto.tfvars", "name = \"file\"")];
        assert!(triggers(&Tree::new(files), &[])["triggers"][format!("terraform_data.a[\"{name}\"]")].is_object());
    }
}

#[test]
fn a_large_folder_is_hashed_well_within_the_steps() {
    let module = r#"resource "terraform_data" "a" {
      triggers_replace = sha1(join("", [for file in fileset("src", "**") : filesha1("src/${file}")]))
    }"#;
    let unit = "terraform {\n  source = \"../module\"\n  exclude_from_copy = [\"**/*.md\", \"docs/*\"]\n}\n";
    let tree = Tree::new([("unit/terragrunt.hcl", unit), ("module/main.tf", module)]);
    (0..1000).for_each(|n| tree.write(format!("module/src/node_modules/package-{}/lib/file-{n}.js", n / 20), ""));
    // At this rate the default limit holds 20,000 files.
    assert_eq!(triggers(&tree, &["--limit=steps=150000"])["triggers"]["terraform_data.a"]["kind"], "stable");
}
