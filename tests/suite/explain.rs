//! `explain` and `eval`.

use gruntle_tests::{Tree, gruntle};
use serde_json::{Value, json};

fn place(told: &Value) -> String {
    format!("{}:{}", told["location"]["file"].as_str().unwrap_or("nowhere"), told["location"]["line"])
}

/// The value and its place, then each that it overrode.
fn story(tree: &Tree, unit: &str, path: &str) -> Vec<String> {
    let answer = tree.gruntle(&["explain", unit, path, "--dir", ".", "--json"]).run().exits(0).json();
    let [told] = &answer["values"].as_array().unwrap()[..] else { panic!("{answer}") };
    let all = [told].into_iter().chain(told["overrides"].as_array().unwrap());
    all.map(|each| format!("{} {}", each["value"], place(each))).collect()
}

const ROOT: &str = r#"locals {
  company = yamldecode(file(find_in_parent_folders("company.yaml")))
  team    = jsondecode(file(find_in_parent_folders("team.json")))
}
inputs = {
  tags  = merge(local.company.tags, local.team.tags, { Tool = "terragrunt" })
  zones = local.company.zones
}
"#;

fn layered(strategy: &str) -> Tree {
    let unit = format!(
        "include {{\n  path = \"../root.hcl\"\n  merge_strategy = \"{strategy}\"\n}}\nlocals {{\n  owner = \"unit\"\n}}\n\
         inputs = {{\n  tags = {{ Owner = local.owner }}\n  zones = [\"c\"]\n}}\n"
    );
    Tree::new([
        ("company.yaml", "# é\ntags:\n  Cost: 7\n  Owner: company\nzones:\n  - a\n  - b\n"),
        ("team.json", "{\n  \"tags\": {\n    \"Owner\": \"team\"\n  }\n}\n"),
        ("root.hcl", ROOT),
        ("app/terragrunt.hcl", &unit),
    ])
}

#[test]
fn follows_a_leaf_through_a_deep_merge_locals_and_data_files() {
    let tree = layered("deep");
    let owner = [r#""unit" app/terragrunt.hcl:6"#, r#""team" team.json:3"#, r#""company" company.yaml:4"#];
    assert_eq!(story(&tree, "app", "inputs.tags.Owner"), owner);
    assert_eq!(story(&tree, "app", r#"inputs.tags["Cost"]"#), ["7 company.yaml:3"]);
    assert_eq!(story(&tree, "app", "inputs.zones[1]"), [r#""b" company.yaml:7"#]);
    assert_eq!(story(&tree, "app", "inputs.zones[2]"), [r#""c" app/terragrunt.hcl:10"#]);
}

#[test]
fn files_as_people_save_them_have_the_same_lines() {
    let tree = layered("deep");
    tree.write("company.yaml", format!("\u{feff}{}", tree.read("company.yaml").trim_end().replace('\n', "\r\n")));
    assert_eq!(story(&tree, "app", "inputs.zones[1]"), [r#""b" company.yaml:7"#]);
}

#[test]
fn a_shallow_merge_overrides_members_and_says_what_it_drops() {
    let tree = layered("shallow");
    assert_eq!(story(&tree, "app", "inputs.tags.Owner").len(), 3);
    let answer = tree.gruntle(&["explain", "app", "inputs.tags.Cost", "--dir", ".", "--json"]).run().exits(1).json();
    let note = answer["diagnostics"][0]["notes"][0].as_str().unwrap();
    assert!(note.starts_with("company.yaml:3 sets it"), "{note}");
}

#[test]
fn lists_variable_layers_strongest_first() {
    let tree = Tree::copy_of("examples/layered-tfvars");
    let expected = [
        r#""m7g.xlarge" prod/eu-west-1/app/main/config.tfvars.json:3"#,
        r#""m7g.large" prod/common.tfvars.json:3"#,
        r#""t4g.small" common.tfvars.json:2"#,
    ];
    assert_eq!(story(&tree, "prod/eu-west-1/app/main", "inputs.instance_type"), expected);
}

#[test]
fn explains_a_state_key_by_what_it_uses() {
    let answer = gruntle(&["explain", "dev/eu-west-1/app", "state", "--dir", "examples/live", "--json"]).run().json();
    let told = &answer["values"][0];
    assert_eq!(told["value"], "s3://acme-dev-state/dev/eu-west-1/app/terraform.tfstate");
    assert_eq!(place(told), "root.hcl:16");
    let used = json!([{ "expression": "path_relative_to_include()", "value": "dev/eu-west-1/app", "location": null }]);
    assert_eq!(told["uses"], used);
}

#[test]
fn reaches_a_unit_that_only_a_stack_generates() {
    let tree = Tree::new([
        (
            "live/terragrunt.stack.hcl",
            "unit \"a\" {\n  source = \"../units/a\"\n  path = \"a\"\n  values = { size = 3 }\n}\n",
        ),
        ("units/a/terragrunt.hcl", "inputs = { size = values.size }"),
    ]);
    let text = tree.gruntle(&["explain", "live/.terragrunt-stack/a"]).run().exits(0).stdout;
    assert_eq!(
        text,
        "inputs.size = 3\n  set        at live/terragrunt.stack.hcl:4\n  through    units/a/terragrunt.hcl:1\n"
    );
}

#[test]
fn keeps_secrets_out_of_every_part_of_a_story() {
    let state = |password: &str| {
        format!(
            "locals {{ password = \"{password}\" }}\nremote_state {{\n  backend = \"http\"\n  \
             config = {{ address = \"https://example.com/s\", password = \"${{local.password}}\" }}\n}}\n"
        )
    };
    let tree = Tree::new([
        ("root.hcl", state("hunter2-parent") + "inputs = { key = \"hunter2-old\" }"),
        (
            "a/main.tf",
            "variable \"key\" { sensitive = true }\nvariable \"copy\" {}\nterraform {\n backend \"http\" {}\n}".into(),
        ),
        (
            "a/terragrunt.hcl",
            state("hunter2-child")
                + "include { path = \"../root.hcl\" }\n\
                   inputs = { key = \"a-${get_env(\"K\", \"hunter2-new\")}\", copy = \"x${local.password}\" }",
        ),
    ]);
    for question in [
        &["explain", "a", "remote_state"][..],
        &["explain", "a", "var"],
        &["explain", "a", "inputs.copy"],
        &["explain", "a", "locals"],
        &["eval", "local.password", "--unit", "a"],
        &["eval", "var.key", "--unit", "a"],
    ] {
        assert!(!tree.gruntle(question).run().exits(0).stdout.contains("hunter2"), "{question:?}");
        assert!(tree.gruntle(question).args(&["--show-sensitive"]).run().stdout.contains("hunter2"), "{question:?}");
    }
}

#[test]
fn refuses_what_is_not_a_path_or_a_unit() {
    let tree = layered("deep");
    for (unit, path, words) in
        [("app", "1 + 1", "is not a path"), ("app", "input", "did you mean `inputs`"), ("apps", "inputs", "no unit at")]
    {
        let text = tree.gruntle(&["explain", unit, path]).run().exits(1).stdout;
        assert!(text.contains(words), "{text}");
    }
}

#[test]
fn evaluates_in_a_unit_in_its_module_and_in_neither() {
    let tree = Tree::new([
        ("a/terragrunt.hcl", "locals { size = 2 }\ninputs = { size = local.size + 1 }"),
        ("a/main.tf", "variable \"size\" { type = number }\nlocals { size = var.size * 10 }"),
    ]);
    let value = |dir: &str, args: &[&str]| tree.gruntle(&["eval"]).args(args).dir(dir).run().exits(0).stdout;
    assert_eq!(value(".", &["[local.size, inputs.size]", "--unit", "a"]), "[2, 3]\n");
    assert_eq!(value("a", &["local.size"]), "2\n");
    assert_eq!(value("a", &["local.size", "--in-module"]), "30\n");
    assert_eq!(value("a", &["var.size"]), "3\n");
    assert_eq!(value(".", &["-1 + length(\"abc\")"]), "2\n");
    let unknown = tree.gruntle(&["eval", "timestamp()", "--json"]).run().exits(0).json();
    assert_eq!(unknown["unknowns"][0]["kind"], "volatile");
    assert!(tree.gruntle(&["eval", "local.size"]).run().exits(1).stdout.contains("outside a unit"));
    tree.write("a/terragrunt.hcl", "locals {");
    assert!(tree.gruntle(&["eval", "1", "--unit", "a"]).run().exits(1).stdout.contains("error[syntax]"));
}
