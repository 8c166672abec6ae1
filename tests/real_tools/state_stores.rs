//! The real OpenTofu applies units against real servers, and the objects that appear are those that `state` named.

use std::collections::BTreeSet;

use gruntle_tests::Tree;
use gruntle_tests::state::paste_proposal;

use crate::servers::{S3, Servers, with_servers};

const APPLY: &[&str] = &["apply", "-auto-approve", "-no-color"];

#[test]
fn the_objects_that_appear_are_those_named() {
    with_servers(|servers| {
        shared_state_before_and_after_the_fix(servers);
        awkward_paths_get_secrets_of_their_own(servers);
        keys_in_s3(servers);
        files_of_root_modules(servers);
    });
}

/// Applies each unit with `apply`, and gives the distinct objects that `state` names, sorted, and each unit's output.
fn apply_all(tree: &Tree, workspace: &str, apply: impl Fn(&str) -> String) -> (Vec<String>, Vec<String>) {
    let answer = tree.gruntle(&["state", "--json"]).env("TF_WORKSPACE", workspace).run().json();
    let units = answer["units"].as_object().unwrap();
    assert!(!units.is_empty(), "{answer:#}");
    let objects: BTreeSet<String> = units.values().map(|unit| unit["object"].as_str().unwrap().to_owned()).collect();
    (objects.into_iter().collect(), units.keys().map(|path| apply(path)).collect())
}

fn with_terragrunt(servers: &Servers, tree: &Tree) -> (Vec<String>, Vec<String>) {
    apply_all(tree, "default", |unit| servers.tool("terragrunt", APPLY, tree, unit).run().exits(0).stdout)
}

fn with_tofu(servers: &Servers, tree: &Tree, workspace: &str) -> Vec<String> {
    let tofu = |args, unit: &str| servers.tool("tofu", args, tree, unit).env("TF_WORKSPACE", workspace).run().exits(0);
    let apply = |unit: &str| {
        tofu(&["init"], unit);
        tofu(APPLY, unit).stdout
    };
    apply_all(tree, workspace, apply).0
}

fn destructive(outputs: &[String]) -> usize {
    outputs.iter().filter(|output| !output.contains("1 added, 0 changed, 0 destroyed")).count()
}

fn shared_state_before_and_after_the_fix(servers: &Servers) {
    let before = Tree::copy_of("examples/shared-state");
    let (named, outputs) = with_terragrunt(servers, &before);
    assert_eq!((named.len(), servers.take_secrets()), (1, named));
    assert_eq!(outputs.iter().filter(|output| output.contains("1 destroyed")).count(), 2, "{outputs:#?}");

    let after = Tree::copy_of("examples/shared-state");
    paste_proposal(&after);
    let (named, outputs) = with_terragrunt(servers, &after);
    assert_eq!((named.len(), servers.take_secrets()), (3, named));
    assert_eq!(destructive(&outputs), 0, "{outputs:#?}");
}

fn awkward_paths_get_secrets_of_their_own(servers: &Servers) {
    let tree = Tree::copy_of("examples/shared-state");
    let unit = tree.read("platform/storage/terragrunt.hcl");
    ["ingress", "monitoring", "storage"].iter().for_each(|name| tree.remove(format!("platform/{name}")));
    for path in ["a/b-c", "a-b/c", "My_App.v1", "us-east-1", &"long/".repeat(15)] {
        tree.write(format!("platform/{path}/terragrunt.hcl"), &unit);
    }
    paste_proposal(&tree);
    let (named, outputs) = with_terragrunt(servers, &tree);
    assert_eq!((named.len(), servers.take_secrets()), (5, named));
    assert_eq!(destructive(&outputs), 0, "{outputs:#?}");
}

fn module(backend: &str, settings: &str) -> String {
    format!("terraform {{\nbackend \"{backend}\" {{\n{settings}\n}}\n}}\nresource \"terraform_data\" \"x\" {{}}\n")
}

fn keys_in_s3(servers: &Servers) {
    let settings = |bucket: &str, key: &str| {
        servers.create_bucket(bucket);
        format!(
            "bucket = \"{bucket}\"\nkey = \"{key}\"\nregion = \"us-east-1\"\nendpoints = {{ s3 = \"{S3}\" }}\n\
             use_path_style = true\nskip_credentials_validation = true\nskip_requesting_account_id = true\n\
             skip_metadata_api_check = true"
        )
    };
    // The first two are one object only where the backend cleans the key.
    for (workspace, count) in [("default", 3), ("blue", 2)] {
        let keys = [("a", "x.tfstate"), ("b", "./x.tfstate"), ("c", "Dev/a b+c.tfstate")];
        let tree =
            Tree::new(keys.map(|(unit, key)| (format!("{unit}/main.tf"), module("s3", &settings(workspace, key)))));
        let named = with_tofu(servers, &tree, workspace);
        assert_eq!((named.len(), servers.keys(workspace)), (count, named));
    }

    let config = settings("units", "${path_relative_to_include()}/terraform.tfstate");
    let root = format!("remote_state {{\nbackend = \"s3\"\ndisable_init = true\nconfig = {{\n{config}\n}}\n}}\n");
    let root = root.replace("config =", "generate = { path = \"backend.tf\", if_exists = \"overwrite\" }\nconfig =");
    let tree = Tree::new([("root.hcl", root)]);
    for unit in ["dev/app", "prod/app"] {
        tree.write(format!("{unit}/terragrunt.hcl"), "include {\npath = find_in_parent_folders(\"root.hcl\")\n}\n");
        tree.write(format!("{unit}/main.tf"), "resource \"terraform_data\" \"x\" {}\n");
    }
    let (named, _) = with_terragrunt(servers, &tree);
    assert_eq!((named.len(), servers.keys("units")), (2, named));
}

fn files_of_root_modules(servers: &Servers) {
    for workspace in ["default", "blue"] {
        let settings = [("a", ""), ("b", "path = \"../b.tfstate\""), ("c", "workspace_dir = \"../spaces\"")];
        let tree = Tree::new(settings.map(|(unit, settings)| (format!("{unit}/main.tf"), module("local", settings))));
        let named = with_tofu(servers, &tree, workspace);
        assert_eq!(named.len(), 3);
        named.iter().for_each(|file| assert!(tree.read(file).contains("terraform_data"), "{file}"));
    }
}
