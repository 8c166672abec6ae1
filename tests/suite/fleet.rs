//! The inventory, the graph and Atlantis' projects, and the older generations of a tree.

use std::collections::BTreeSet;

use gruntle_tests::{Tree, gruntle};
use serde_json::{Value, json};

const EXAMPLES: [&str; 2] = ["examples/layered-tfvars", "examples/legacy-terragrunt"];

fn needing(paths: &[&str]) -> String {
    format!("dependencies {{ paths = {} }}\n", json!(paths))
}

#[test]
fn each_example_has_six_instances_of_three_components_with_states_of_their_own() {
    for example in EXAMPLES {
        let list = gruntle(&["list", example, "--json"]).run().exits(0).json();
        let counts = list["components"].as_object().unwrap().iter();
        let counts: Vec<_> = counts.map(|(name, it)| (name.as_str(), it["units"].as_array().unwrap().len())).collect();
        assert_eq!(counts, [("stacks/app", 6), ("stacks/database", 6), ("stacks/network", 6)]);
        let state = gruntle(&["state", example, "--json"]).run().exits(0).json();
        let units = state["units"].as_object().unwrap();
        assert_eq!(units.len(), 18);
        units.iter().for_each(|(path, unit)| assert_eq!(unit["object"], format!("{path}/terraform.tfstate")));
    }
}

#[test]
fn a_rename_names_every_file_with_the_old_name() {
    for example in EXAMPLES {
        let tree = Tree::copy_of(example);
        tree.write("stacks/app/main.tf", tree.read("stacks/app/main.tf").replace("instance_type", "machine"));
        tree.commit();
        let holders = tree.git(&["grep", "-l", "instance_type"]);
        let answer = tree.gruntle(&["check", "--json"]).run().json();
        let strays = answer["diagnostics"].as_array().unwrap().iter().filter(|it| it["code"] == "undeclared-input");
        let named: BTreeSet<&str> = strays.map(|it| it["file"].as_str().unwrap()).collect();
        assert!(named.len() >= 3);
        assert_eq!(named, holders.lines().collect());
        let text = tree.gruntle(&["check"]).run().stdout;
        holders.lines().for_each(|file| assert!(text.contains(&format!(" {file}:")), "{file} in {text}"));
    }
}

#[test]
fn a_layered_tree_without_a_project_file_is_shown_the_block_to_write() {
    let tree = Tree::copy_of(EXAMPLES[0]);
    tree.remove("gruntle.hcl");
    let beside_modules = tree.gruntle(&["check", "--json"]).run().exits(0).json();
    ["app", "database", "network"].iter().for_each(|name| tree.remove(format!("stacks/{name}/main.tf")));
    let alone = tree.gruntle(&["check", "--json"]).run().exits(1).json();
    assert_eq!(beside_modules["diagnostics"][0]["suggestion"], alone["diagnostics"][0]["suggestion"]);
    tree.write("gruntle.hcl", alone["diagnostics"][0]["suggestion"].as_str().unwrap());
    assert_eq!(
        tree.gruntle(&["check"]).run().exits(0).stdout,
        "Checked 18 units: nothing wrong in what could be read.\nRead 0 units in full and 18 in part: unknown source (18).\n"
    );
}

#[test]
fn layered_units_collide_like_any_other() {
    let tree = Tree::copy_of(EXAMPLES[0]);
    tree.write("gruntle.hcl", tree.read("gruntle.hcl").replace("${unit.path}", "${level.component}"));
    let state = tree.gruntle(&["state", "--json"]).run().exits(1).json();
    assert_eq!(state["collisions"].as_array().unwrap().len(), 6);
}

#[test]
fn groups_versions_of_one_source_and_hides_its_credentials() {
    let unit = |source: &str| format!("terraform {{ source = \"{source}\" }}\n");
    let tree = Tree::new([
        ("a/terragrunt.hcl", unit("git::git@example.com:acme/stacks.git//web?ref=v1")),
        ("b/terragrunt.hcl", unit("git::https://bot:hunter2@example.com/acme/stacks//web/?ref=v2&sshkey=hunter3")),
        (
            "c/terragrunt.hcl",
            unit("git::ssh://git@example.com/acme/stacks.git//web?ref=v2")
                + "terraform_version_constraint = \"~> 1.9\"",
        ),
    ]);
    let run = tree.gruntle(&["list", "--json"]).run().exits(0);
    assert!(!run.stdout.contains("hunter"));
    let web =
        json!({ "units": ["a", "b", "c"], "versions": { "v1": 1, "v2": 2 }, "tool_versions": { "": 2, "~> 1.9": 1 } });
    assert_eq!(run.json()["components"], json!({ "example.com/acme/stacks//web": web }));
}

fn reading_tree() -> Tree {
    let tree = Tree::new([
        ("root.hcl", ""),
        (
            "live/a/terragrunt.hcl",
            "include { path = find_in_parent_folders(\"root.hcl\") }\nterraform { source = \"../../m//top\" }",
        ),
        ("m/top/main.tf", "module \"inner\" { source = \"../inner\" }"),
        ("m/top/README.md", ""),
        ("m/inner/main.tf", "output \"text\" { value = file(\"${path.module}/../data/[x].txt\") }"),
        ("m/data/[x].txt", ""),
        ("live/b/terragrunt.stack.hcl", "unit \"u\" {\n  source = \"../../catalog\"\n  path = \"u\"\n}"),
        ("catalog/terragrunt.hcl", ""),
    ]);
    tree.commit();
    tree
}

#[test]
fn selects_the_units_that_read_a_file() {
    let tree = reading_tree();
    let stacked = "live/b/.terragrunt-stack/u\n";
    for (file, units) in [
        ("root.hcl", "live/a\n"),
        ("live/root.hcl", "live/a\n"),
        ("m/data/[x].txt", "live/a\n"),
        ("m/inner/new.tf", "live/a\n"),
        ("m", "live/a\n"),
        ("m/top/README.md", ""),
        ("catalog/terragrunt.hcl", stacked),
        ("live/b/terragrunt.stack.hcl", stacked),
    ] {
        assert_eq!(
            tree.gruntle(&["list", "--reading", file, "--format", "paths"]).run().exits(0).stdout,
            units,
            "{file}"
        );
    }
}

#[test]
fn atlantis_watches_all_that_a_unit_reads() {
    let answer = reading_tree().gruntle(&["atlantis", "live", "--workflow", "tg", "--json"]).run().exits(0).json();
    let patterns =
        ["*", r"../../m/data/\[x\].txt", "../../m/inner/*", "../../m/top/*", "../../root.hcl", "../root.hcl"];
    assert_eq!(answer["projects"][0]["when_modified"], json!(patterns));
    assert_eq!(answer["projects"][1]["when_modified"], json!(["../../../../catalog/*", "../../terragrunt.stack.hcl"]));
    let start = "version: 3\nprojects:\n  - dir: \"live/a\"\n    workflow: \"tg\"\n";
    assert!(answer["yaml"].as_str().unwrap().starts_with(start));
}

#[test]
fn orders_units_in_groups_and_leaves_out_what_a_cycle_holds_up() {
    let units = [
        ("a", &[][..]),
        ("b", &["../a"]),
        ("c", &["../a", "../b"]),
        ("x", &["../y"]),
        ("y", &["../x"]),
        ("z", &["../y"]),
    ];
    let tree = Tree::new(units.map(|(name, needs)| (format!("{name}/terragrunt.hcl"), needing(needs))));
    let answer = tree.gruntle(&["graph", "--json"]).run().exits(1).json();
    assert_eq!(answer["groups"], json!([["a"], ["b"], ["c"]]));
    assert_eq!(answer["units"]["a"]["dependents"], json!(["b", "c"]));
    assert_eq!(answer["diagnostics"][0]["code"], "cycle");
    let drawn = "a\n├── b\n│   └── c\n└── c\nx\n└── y\n    ├── x (see above)\n    └── z\n";
    assert!(tree.gruntle(&["graph"]).run().stdout.starts_with(drawn));
    let inside: Value = tree.gruntle(&["graph", "b", "--json"]).run().exits(0).json();
    assert_eq!(inside["units"]["."]["dependencies"], json!(["../a"]));
}

#[test]
fn a_long_chain_is_drawn_in_linear_space() {
    let unit = |n: usize| {
        (format!("u{n}/terragrunt.hcl"), if n == 0 { String::new() } else { needing(&[&format!("../u{}", n - 1)]) })
    };
    let text = Tree::new((0..300).map(unit)).gruntle(&["graph"]).run().exits(0).stdout;
    assert!(text.contains("u299\n") && text.lines().all(|line| line.chars().count() < 130));
}

#[cfg(unix)]
#[test]
fn names_stay_text_in_every_drawing() {
    let tree = Tree::new([("a\"\\N&<b>\n#/terragrunt.hcl", "")]);
    let output = |args: &[&str]| tree.gruntle(args).run().exits(0).stdout;
    assert!(output(&["graph", "--format", "dot"]).contains(r#"  "a\"\\N&amp;<b>\\n#""#));
    assert!(output(&["graph", "--format", "mermaid"]).contains(r#"u0["a#34;#92;N#38;#60;b#62;#92;n#35;"]"#));
    assert!(output(&["atlantis"]).contains(r#"dir: "a\"\\N&<b>\U0000000a#""#));
    assert_eq!(output(&["graph"]), "a\"\\N&<b>\\n#\nRead 1 unit in full.\n");
}
