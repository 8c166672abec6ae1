//! Clones that lack part of the repository. The cases are model-written.

use gruntle_tests::Tree;
use serde_json::{Value, json};

const ROOT_MODULE: &str = "terraform {\n backend \"local\" {}\n}\nresource \"terraform_data\" \"a\" {}";
const UNIT: &str = "include { path = find_in_parent_folders(\"root.hcl\") }";

fn clone(origin: &Tree, flags: &[&str]) -> Tree {
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let (tree, address) = (Tree::empty(), format!("file://{}", origin.path().display()));
    tree.git(&[&["clone", "--quiet"], flags, &[&address, "."]].concat());
    tree
}

fn last_commit(tree: &Tree) -> Value {
    tree.gruntle(&["diff", "--since", "HEAD~1", "--json"]).run().json()
}

/// A repository whose folder `live` is a submodule.
fn with_submodule() -> Tree {
    let names = "[submodule \"live\"]\n path = live\n url = ../live";
    let origin = Tree::new([
        (".gitmodules", names),
        ("root.hcl", "inputs = { a = 1 }"),
        ("net/main.tf", ROOT_MODULE),
        ("live/app/terragrunt.hcl", UNIT),
    ]);
    bump(&origin);
    origin
}

fn bump(origin: &Tree) {
    origin.git(&["-C", "live", "init", "--quiet"]);
    origin.git(&["-C", "live", "add", "--all"]);
    origin.git(&["-C", "live", "commit", "--quiet", "--allow-empty", "--message=change"]);
    origin.commit();
}

#[test]
fn units_in_an_absent_submodule_are_unknown_when_the_change_may_reach_them() {
    let origin = with_submodule();
    bump(&origin);
    assert_eq!(last_commit(&clone(&origin, &[]))["units"]["live"]["change"], "unknown");
    origin.write("root.hcl", "inputs = { a = 2 }");
    origin.commit();
    assert_eq!(last_commit(&clone(&origin, &[]))["affected"], json!(["live"]));
    origin.write("README.md", "Notes");
    origin.commit();
    let tree = clone(&origin, &[]);
    assert_eq!(last_commit(&tree)["affected"], json!([]));
    let text = tree.gruntle(&["diff", "--since", "HEAD"]).run().stdout;
    assert!(text.contains("1 in part"), "{text}");
}

#[test]
fn check_names_an_absent_submodule() {
    let answer = clone(&with_submodule(), &[]).gruntle(&["check", "--json"]).run().exits(0).json();
    assert_eq!(answer["diagnostics"][0]["message"], "the submodule live is not checked out");
}

#[test]
fn a_clone_without_old_objects_invents_and_hides_nothing() {
    let origin = Tree::new([
        ("old/main.tf", "terraform {\n backend \"local\" { path = \"old\" }\n}"),
        ("app/terragrunt.hcl", "terraform { source = \"../modules/m\" }\ninputs = { v = 2 }"),
        ("modules/m/main.tf", "variable \"v\" { type = string }"),
    ]);
    origin.commit();
    origin.remove("old");
    origin.write("modules/m/main.tf", "variable \"v\" { type = string }\nresource \"terraform_data\" \"a\" {}");
    origin.commit();
    let units = &last_commit(&clone(&origin, &["--filter=blob:none"]))["units"];
    assert_eq!((&units["old"]["change"], &units["app"]["change"]), (&json!("unknown"), &json!("unknown")), "{units}");
    assert_eq!(units["app"]["variables"], json!({}));
    let units = &last_commit(&clone(&origin, &["--filter=tree:0"]))["units"];
    assert_eq!(units["app"]["change"], "unknown", "{units}");
    assert_ne!(units["app"]["resources"]["terraform_data.a"]["action"], "create");
}
