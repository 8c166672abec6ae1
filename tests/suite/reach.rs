//! Edits that must affect a unit though it evaluates to the same, and edits that must not. The cases are model-written.

use gruntle_tests::Tree;
use serde_json::{Value, json};

const BACKEND: &str = "terraform {\n backend \"s3\" {\n bucket = \"b\"\n key = \"app\"\n region = \"r\"\n}\n}\n";
const MODULE: &str = "variable \"n\" {}\nresource \"terraform_data\" \"a\" { input = var.n }";

type Files<'a> = &'a [(&'a str, &'a str)];

/// A repository in which `v1` has become `v2` since the last commit.
fn edited(files: Files) -> Tree {
    let tree = Tree::new(files.iter().copied());
    tree.commit();
    files.iter().for_each(|(path, text)| tree.write(path, text.replace("v1", "v2")));
    tree
}

fn diff(tree: &Tree) -> Value {
    tree.gruntle(&["diff", "--since", "HEAD", "--json"]).run().json()
}

fn root(text: &str, others: Files) -> Tree {
    edited(&[&[("app/backend.tf", BACKEND), ("app/main.tf", text)], others].concat())
}

fn unit(text: &str, others: Files) -> Tree {
    edited(&[&[("app/main.tf", MODULE), ("app/terragrunt.hcl", text)], others].concat())
}

fn provisioner(command: &str) -> String {
    format!("resource \"terraform_data\" \"a\" {{\n provisioner \"local-exec\" {{ command = \"{command}\" }}\n}}")
}

/// `diff`, a snapshot and `list --reading` must all find the edit.
#[track_caller]
fn assert_reached(tree: Tree) {
    let is_in = |answer: &Value| answer["affected"].as_array().unwrap().contains(&json!("app"));
    assert!(is_in(&diff(&tree)), "{}", diff(&tree));
    let changed = tree.git(&["diff", "--name-only"]);
    if !changed.starts_with("net/") {
        assert!(tree.gruntle(&["list", "--json", "--reading", &changed]).run().json()["units"]["app"].is_object());
    }
    tree.git(&["stash"]);
    let stored = Tree::new([("old.json", tree.gruntle(&["snapshot"]).run().stdout)]);
    tree.git(&["stash", "pop"]);
    assert!(is_in(&tree.gruntle(&["diff", "--json"]).args(&[stored.path().join("old.json")]).run().json()));
}

#[test]
fn variable_files_beside_a_root_module() {
    assert_reached(root(MODULE, &[("app/prod.tfvars", "m = 1"), ("common.tfvars", "n = \"v1\"")]));
    let text = "variable \"on\" { default = false }\nresource \"a\" \"b\" { count = 1 }";
    let tree = root(text, &[("envs/prod.tfvars", "on = true")]);
    tree.write("app/main.tf", text.replace("= 1", "= var.on ? 1 : 0"));
    assert_eq!(diff(&tree)["units"]["app"]["resources"]["a.b[0]"]["action"], "unknown");
}

#[test]
fn paths_through_functions() {
    for path in [
        "abspath(\"${path.module}/../src/${var.n}\")",
        "{ a = \"../src/a\" }[var.n]",
        "lookup({ a = \"../src/a\" }, var.n)",
        "dirname(var.n)",
    ] {
        let text = format!("variable \"n\" {{}}\ndata \"archive_file\" \"a\" {{ source_dir = {path} }}");
        assert_reached(root(&text, &[("app/prod.tfvars", "n = \"a\""), ("src/a/x.py", "v1")]));
    }
}

#[test]
fn documentation_that_is_named() {
    let text = "variable \"e\" {}\nresource \"a\" \"b\" { c = fileset(\"../site/${var.e}\", \"**\") }";
    assert_reached(root(text, &[("site/prod/docs/a.html", "v1")]));
    let text = "variable \"e\" {}\nresource \"a\" \"b\" { c = file(\"files/${var.e}\") }";
    assert_reached(root(text, &[("app/files/CODEOWNERS", "v1")]));
}

#[test]
fn flags_and_commands() {
    assert_reached(unit("feature \"big\" { default = false }\ninputs = { n = feature.big.value ? \"v1\" : 1 }", &[]));
    assert_reached(unit("inputs = { n = get_terraform_command() == \"apply\" ? \"v1\" : 1 }", &[]));
    assert_reached(unit("", &[("app/prod.tfvars", "n = \"v1\"")]));
    for (command, flag) in [("apply", "-var-file"), ("init", "-backend-config")] {
        let text = format!(
            "terraform {{\n extra_arguments \"a\" {{\n commands = [\"{command}\"]\n \
             arguments = [\"{flag}=${{get_repo_root()}}/a.hcl\"]\n}}\n}}"
        );
        assert_reached(unit(&text, &[("a.hcl", "n = \"v1\"")]));
    }
}

#[test]
fn a_dependency_of_a_file_that_is_read() {
    let text =
        "locals { d = read_terragrunt_config(\"../deps.hcl\") }\ninputs = { n = local.d.dependency.n.outputs.x }";
    let net = [("net/main.tf", MODULE), ("net/terragrunt.hcl", "inputs = { n = \"v1\" }")];
    assert_reached(unit(text, &[net[0], net[1], ("deps.hcl", "dependency \"n\" { config_path = \"net\" }")]));
}

#[test]
fn what_an_unknown_include_loads() {
    let include = ("env/prod.hcl", "terraform { source = \"${get_repo_root()}//m\" }");
    assert_reached(unit(
        "include { path = \"../env/${get_env(\"F\")}.hcl\" }",
        &[include, ("m/main.tf", "locals { a = \"v1\" }")],
    ));
}

#[test]
fn paths_in_commands() {
    for command in [
        "docker run -v ${abspath(path.module)}/../src:/src a",
        "zip a $PWD/../src",
        "make -C $(git rev-parse --show-toplevel)/src",
    ] {
        assert_reached(root(&provisioner(command), &[("src/a.py", "v1")]));
    }
    assert_reached(root(&provisioner("../get.sh"), &[("get.sh", ""), ("VERSION", "v1")]));
}

#[cfg(unix)]
#[test]
fn links_into_and_out_of_a_reach() {
    let tree = Tree::new([("app/backend.tf", BACKEND), ("app/main.tf", &provisioner("make")), ("shared/a.py", "1")]);
    std::os::unix::fs::symlink("../shared/a.py", tree.path().join("app/a.py")).unwrap();
    tree.commit();
    tree.write("shared/a.py", "2");
    assert_reached(tree);

    let tree =
        Tree::new([("app/terragrunt.hcl", "terraform { source = \"../current/m\" }"), ("one/m/main.tf", MODULE)]);
    std::os::unix::fs::symlink("one", tree.path().join("current")).unwrap();
    tree.commit();
    assert!(tree.gruntle(&["atlantis"]).run().stdout.contains("- \"../current\"\n"));
}

#[test]
fn a_submodule_is_watched_by_its_own_path() {
    let modules = (".gitmodules", "[submodule \"m\"]\n\tpath = modules\n");
    let tree = edited(&[
        modules,
        ("app/terragrunt.hcl", "terraform { source = \"../modules//m\" }"),
        ("modules/m/main.tf", MODULE),
    ]);
    assert!(tree.gruntle(&["atlantis"]).run().stdout.contains("- \"../modules\"\n"));
}

#[test]
fn the_reader_of_a_state_that_moves() {
    let reader = "data \"terraform_remote_state\" \"n\" {\n backend = \"s3\"\n \
        config = { bucket = \"b\", key = \"v${1}\", region = \"r\" }\n}";
    assert_reached(root(reader, &[("net/main.tf", &BACKEND.replace("app", "v1"))]));
}

#[test]
fn a_root_module_without_a_backend() {
    let text = "provider \"a\" {}\nresource \"a\" \"b\" { c = \"v1\" }";
    let answer = diff(&root("", &[("bare/main.tf", text), ("examples/one/main.tf", text)]));
    assert_eq!((&answer["affected"], &answer["units"]["bare"]["change"]), (&json!(["bare"]), &json!("unknown")));
}

#[test]
fn a_module_outside_the_root() {
    let source = "terraform { source = \"../../vpc\" }";
    let tree = Tree::new([("old/live/a/terragrunt.hcl", source), ("new/live/a/terragrunt.hcl", source)]);
    ["old", "new"]
        .iter()
        .for_each(|side| tree.write(format!("{side}/vpc/main.tf"), format!("output \"{side}\" {{ value = 1 }}")));
    let unit = &tree.gruntle(&["diff", "old/live", "new/live", "--json"]).run().json()["units"]["a"];
    assert_eq!(unit["blind_spots"][0]["cause"], "outside-root", "{unit}");
}

#[test]
fn what_nothing_reads_affects_nothing() {
    let remote = "terraform { source = \"git::https://example.com/m.git\" }";
    let beside = [("app/Jenkinsfile", "v1"), ("app/LICENSE", "v1"), ("app/a_override.tf", "# v1\nlocals {}")];
    for tree in [
        edited(&[&[("app/terragrunt.hcl", remote)], &beside[..]].concat()),
        root("resource \"a\" \"b\" { path_pattern = \"*.png\" }", &[("images/a.png", "v1")]),
        root(
            "variable \"f\" {}\noutput \"o\" { value = file(\"${path.module}/${var.f}\") }",
            &[("app/README.md", "v1")],
        ),
        root(MODULE, &[("packer/a.pkr.hcl", "a = \"v1\"")]),
        unit("/* v1 */\ninputs = { n = 1 + }", &[(".drone.yml", "v1")]),
    ] {
        assert_eq!(diff(&tree)["affected"], json!([]), "{}", diff(&tree));
    }
}

#[test]
fn another_error_is_new_against_a_snapshot_too() {
    let tree = Tree::new([("app/main.tf", MODULE), ("app/terragrunt.hcl", "inputs = { n = local.one }")]);
    let stored = Tree::new([("old.json", tree.gruntle(&["snapshot"]).run().stdout)]);
    let diff = || tree.gruntle(&["diff"]).args(&[stored.path().join("old.json")]).run();
    diff().exits(0);
    tree.write("app/terragrunt.hcl", "inputs = { n = local.other }");
    diff().exits(1);
}
