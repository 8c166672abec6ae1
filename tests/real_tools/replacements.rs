//! `diff` against real `tofu apply` and `tofu plan`, on random edits to modules of `terraform_data`.

use std::collections::BTreeMap;

use fastrand::Rng;
use gruntle_tests::Tree;
use serde_json::Value;

const ROUNDS: u64 = 12;
const RESOURCES: usize = 24;
const CONSTANTS: &[&str] = &[
    "null",
    "tostring(null)",
    "\"a\"",
    "\"b\"",
    "1",
    "1.0",
    "\"1\"",
    "[\"a\"]",
    "tolist([\"a\"])",
    "toset([\"a\", \"b\"])",
    "{ a = 1, b = 1 }",
    "{ a = 1, b = 2 }",
    "{ a = 2, b = 2 }",
    "tomap({ a = 1, b = 1 })",
    "tomap({ a = 2, b = 1 })",
    "sensitive(\"a\")",
    "timestamp()",
    "filesha256(\"data.txt\")",
    "var.v",
    "module.child.echo",
    "module.child.id",
];
const PATHS: &[&str] =
    &["", "", "", ".id", ".input", ".output", ".triggers_replace", ".input.a", ".input[\"a\"]", ".output.b"];
const IGNORED: &[&str] = &["all", "[input]", "[triggers_replace]", "[input.a]", "[input[\"a\"]]"];
const CHILD: &str = r#"
    variable "v" {}
    resource "terraform_data" "t" { input = var.v }
    output "echo" { value = terraform_data.t.output }
    output "id" { value = terraform_data.t.id }
"#;

/// A resource refers only to those before it, and every fourth has `count`.
#[derive(Clone)]
struct Resource {
    count: usize,
    input: String,
    triggers_replace: String,
    references: String,
    ignored: &'static str,
    is_renamed: bool,
}

fn pick(rng: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[rng.usize(..choices.len())]
}

/// An earlier instance, with `@` where its name may get a suffix.
fn earlier(rng: &mut Rng, index: usize) -> String {
    let target = rng.usize(..index);
    format!("terraform_data.r{target}@{}", if target % 4 == 3 { "[0]" } else { "" })
}

fn value(rng: &mut Rng, index: usize) -> String {
    match rng.usize(..10) {
        0 | 1 if index > 0 => earlier(rng, index) + pick(rng, &[".id", ".input", ".output"]),
        2 if index > 0 => format!("[{}.id, {}]", earlier(rng, index), pick(rng, CONSTANTS)),
        3 if index > 0 => format!("\"{}${{{}.id}}\"", pick(rng, &["x", "y"]), earlier(rng, index)),
        _ => pick(rng, CONSTANTS).to_owned(),
    }
}

fn resource(rng: &mut Rng, index: usize) -> Resource {
    let count = rng.usize(..3).min(index);
    let references: Vec<String> = (0..count).map(|_| earlier(rng, index) + pick(rng, PATHS)).collect();
    Resource {
        count: rng.usize(1..4),
        input: value(rng, index),
        triggers_replace: if rng.usize(..3) == 0 { value(rng, index) } else { "null".to_owned() },
        references: references.join(", "),
        ignored: if rng.usize(..6) == 0 { pick(rng, IGNORED) } else { "[]" },
        is_renamed: false,
    }
}

fn edit(rng: &mut Rng, index: usize, old: &Resource) -> Resource {
    let (old, new) = (old.clone(), resource(rng, index));
    match rng.usize(..16) {
        0..3 => Resource { input: new.input, ..old },
        3 => Resource { triggers_replace: new.triggers_replace, ..old },
        4 => Resource { references: new.references, count: new.count, ..old },
        5 => Resource { is_renamed: true, ..old },
        _ => old,
    }
}

fn write(tree: &Tree, dir: &str, rng: &mut Rng, resources: &[Resource]) {
    let default = pick(rng, &["1", "2"]);
    let mut text =
        format!("variable \"v\" {{ default = {default} }}\nmodule \"child\" {{\nsource = \"./child\"\nv = var.v\n}}\n");
    for (index, Resource { count, input, triggers_replace, references, ignored, is_renamed }) in
        resources.iter().enumerate()
    {
        let count = if index % 4 == 3 { format!("count = {count}") } else { String::new() };
        text += &format!(
            "resource \"terraform_data\" \"r{index}@\" {{\n{count}\ninput = {input}\ntriggers_replace = {triggers_replace}\n\
             lifecycle {{\nreplace_triggered_by = [{references}]\nignore_changes = {ignored}\n}}\n}}\n"
        );
        if *is_renamed && rng.bool() {
            text += &format!("moved {{\nfrom = terraform_data.r{index}\nto = terraform_data.r{index}@\n}}\n");
        }
    }
    for (index, resource) in resources.iter().enumerate() {
        text =
            text.replace(&format!("r{index}@"), &format!("r{index}{}", if resource.is_renamed { "_new" } else { "" }));
    }
    tree.write(format!("{dir}/main.tf"), text);
    tree.write(format!("{dir}/child/main.tf"), CHILD);
    tree.write(format!("{dir}/data.txt"), pick(rng, &["one", "two"]));
}

fn real_actions(tree: &Tree) -> BTreeMap<String, String> {
    let tofu = |dir: &str, args: &[&str]| tree.real_tool("tofu", args).dir(dir).run().exits(0);
    tofu("before", &["get"]);
    tofu("before", &["apply", "-auto-approve", "-state=../state.json"]);
    tofu("after", &["get"]);
    tofu("after", &["plan", "-state=../state.json", "-out=../plan"]);
    let plan = tofu("after", &["show", "-json", "../plan"]).json();
    let action = |change: &Value| match &change["change"]["actions"].as_array().unwrap()[..] {
        [only] => only.as_str().unwrap().to_owned(),
        _ => "replace".to_owned(),
    };
    let changes = plan["resource_changes"].as_array().unwrap().iter();
    changes.map(|change| (change["address"].as_str().unwrap().to_owned(), action(change))).collect()
}

fn our_actions(tree: &Tree, before: &str) -> BTreeMap<String, String> {
    let answer = tree.gruntle(&["diff", before, "after", "--all", "--json"]).run().exits(0).json();
    let resources = answer["units"]["."]["resources"].as_object().unwrap().iter();
    resources.map(|(address, resource)| (address.clone(), resource["action"].as_str().unwrap().to_owned())).collect()
}

#[test]
fn no_replacement_is_missed_or_invented() {
    let rounds = std::env::var("GRUNTLE_ROUNDS").map_or(ROUNDS, |rounds| rounds.parse().unwrap());
    let (mut disagreements, mut instances, mut replacements) = (Vec::new(), 0, 0);
    for seed in 0..rounds {
        let (rng, tree) = (&mut Rng::with_seed(seed), Tree::empty());
        let before: Vec<Resource> = (0..RESOURCES).map(|index| resource(rng, index)).collect();
        let after: Vec<Resource> = before.iter().enumerate().map(|(index, old)| edit(rng, index, old)).collect();
        write(&tree, "before", rng, &before);
        write(&tree, "after", rng, &after);
        tree.gruntle(&["snapshot", "before", "-o", "old.json"]).run().exits(0);
        let (ours, from_snapshot, real) =
            (our_actions(&tree, "before"), our_actions(&tree, "old.json"), real_actions(&tree));
        assert!(ours.keys().eq(real.keys()) && from_snapshot.keys().eq(real.keys()), "seed {seed}: other instances");
        for (address, action) in &real {
            let (ours, from_snapshot) = (&ours[address], &from_snapshot[address]);
            if ours != action || (from_snapshot != action && from_snapshot != "unknown") {
                disagreements.push(format!("seed {seed}, {address}: {action}, not {ours} (snapshot: {from_snapshot})"));
            }
        }
        instances += real.len();
        replacements += real.values().filter(|action| *action == "replace").count();
    }
    println!("{instances} instances, {replacements} of them replaced");
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
    assert!(replacements > 0);
}
