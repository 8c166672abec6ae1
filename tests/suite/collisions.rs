//! Findings about state: what is reported, what is not, and whether the proposals work.

use gruntle_tests::state::{Case, paste_proposal};
use gruntle_tests::{Tree, gruntle};
use serde_json::{Value, json};

use crate::state::{codes, remote_state, root_module};

const INCLUDE: &str = "include {\npath = find_in_parent_folders(\"root.hcl\")\n}\n";

fn check(tree: &Tree) -> Value {
    tree.gruntle(&["check", "--json"]).run().json()
}

#[test]
fn the_healthy_example_has_no_finding() {
    assert_eq!(codes(&gruntle(&["check", "examples/live", "--json"]).run().exits(0).json()), [""; 0]);
}

#[test]
fn the_shared_state_example_is_mended_by_its_proposal() {
    let tree = Tree::copy_of("examples/shared-state");
    let answer = check(&tree);
    let units = json!(["platform/ingress", "platform/monitoring", "platform/storage"]);
    assert_eq!(codes(&answer), ["state-collision"]);
    let finding = &answer["diagnostics"][0];
    assert_eq!((&finding["units"], &finding["file"], &finding["line"]), (&units, &json!("root.hcl"), &json!(12)));
    assert!(finding["message"].as_str().unwrap().contains("tfstate-default-state"));
    let collisions = &tree.gruntle(&["state", "--json"]).run().exits(1).json()["collisions"];
    assert_eq!((&collisions[0]["units"], &collisions[0]["certainty"]), (&units, &json!("certain")));

    paste_proposal(&tree);
    assert_eq!(codes(&tree.gruntle(&["check", "--json"]).run().exits(0).json()), [""; 0]);
}

#[test]
fn every_proposal_leaves_no_finding() {
    for case in Case::all("collisions") {
        let pasted = paste_proposal(&case.tree);
        assert!(pasted.contains(case.field("proposal")), "{}: {pasted}", case.name);
        for tool in ["tofu", "terraform"] {
            let answer = case.tree.gruntle(&["check", "--json", "--tool", tool]).run().json();
            assert!(!codes(&answer).iter().any(|code| code.starts_with("state-")), "{}: {answer:#}", case.name);
            let units = case.tree.gruntle(&["state", "--json", "--tool", tool]).run().exits(0).json()["units"].take();
            assert!(units.as_object().unwrap().values().all(|unit| unit["id"].is_string()), "{}", case.name);
        }
    }
}

#[test]
fn only_one_known_store_is_certain() {
    let (certain, possible, none) = (&["state-collision"][..], &["state-possible-collision"][..], &[][..]);
    let pairs = [
        ("s3", r#"bucket = "a""#, r#"bucket = "a""#, certain),
        ("s3", r#"bucket = "a""#, r#"bucket = "b""#, none),
        ("s3", r#"bucket = "s-ID""#, r#"bucket = "s-ID""#, possible),
        ("s3", r#"bucket = "s-ID""#, r#"bucket = "s-123""#, possible),
        ("s3", r#"bucket = "dev-ID""#, r#"bucket = "prod-ID""#, none),
        ("s3", r#"bucket = "${uuid()}""#, r#"bucket = "${uuid()}""#, none),
        ("s3", r#"bucket = "a", profile = "dev""#, r#"bucket = "a", profile = "prod""#, possible),
        ("s3", r#"bucket = "a", endpoint = "http://x.test""#, r#"bucket = "a""#, possible),
        ("kubernetes", r#"config_context = "dev""#, r#"config_context = "prod""#, possible),
        ("kubernetes", r#"namespace = "dev""#, r#"namespace = "prod""#, none),
        ("consul", r#"datacenter = "a""#, r#"datacenter = "b""#, none),
        ("consul", r#"datacenter = "a""#, "", possible),
    ];
    for (backend, a, b, want) in pairs {
        let shared = match backend {
            "s3" => "key = \"k\"\nregion = \"eu-west-1\"",
            "consul" => "path = \"p\"",
            _ => "secret_suffix = \"s\"",
        };
        let unit =
            |own: &str| remote_state(backend, &format!("{shared}\n{}", own.replace("ID", "${get_aws_account_id()}")));
        let tree = Tree::new([("a/terragrunt.hcl", unit(a)), ("b/terragrunt.hcl", unit(b))]);
        let answer = tree.gruntle(&["check", "--json"]).run().exits(i32::from(want == certain)).json();
        assert_eq!(codes(&answer), want, "{a} and {b}");
    }
}

#[test]
fn blocks_that_init_completes_do_not_collide() {
    for (backend, settings) in [("s3", "bucket = \"acme\""), ("gcs", ""), ("pg", ""), ("http", ""), ("kubernetes", "")]
    {
        let tree = Tree::new(["a/main.tf", "b/main.tf"].map(|file| (file, root_module(backend, settings))));
        assert_eq!(codes(&check(&tree)), [""; 0], "{backend}");
    }
}

#[test]
fn an_unknown_file_name_is_private_and_an_unknown_folder_may_not_be() {
    for (path, want) in [("ID.tfstate", &[][..]), ("ID/x.tfstate", &["state-possible-collision"][..])] {
        let path = path.replace("ID", "${get_aws_account_id()}");
        assert_eq!(codes(&check(&under_one_root("local", &format!("path = \"{path}\""), ["a", "b"]))), want);
    }
}

#[test]
fn units_without_a_backend_are_one_finding() {
    let tree = Tree::new(["a", "b"].map(|unit| (format!("{unit}/terragrunt.hcl"), "")));
    ["a", "b"].iter().for_each(|unit| tree.write(format!("{unit}/main.tf"), "resource \"terraform_data\" \"x\" {}\n"));
    assert_eq!(codes(&check(&tree)), ["state-in-cache"]);
}

#[test]
fn an_allowed_collision_is_listed_and_is_no_error() {
    let tree = under_one_root("gcs", "bucket = \"acme\"", ["a", "b"]);
    tree.write("gruntle.hcl", "allow \"state-collision\" {\nunits = [\"a\", \"b\"]\nreason = \"on purpose\"\n}\n");
    let answer = tree.gruntle(&["state", "--json"]).run().exits(0).json();
    assert_eq!(answer["collisions"], json!([{"units": ["a", "b"], "certainty": "certain"}]));
    tree.write("c/terragrunt.hcl", INCLUDE);
    tree.gruntle(&["state"]).run().exits(1);
}

#[test]
fn a_workspace_that_is_not_selected_is_no_fault_of_the_files() {
    let settings = "hostname = \"tfe.example.test\"\norganization = \"acme\"\nworkspaces {\nprefix = \"app-\"\n}";
    assert_eq!(codes(&check(&Tree::new([("main.tf", root_module("remote", settings))]))), [""; 0]);
}

fn under_one_root(backend: &str, settings: &str, units: impl IntoIterator<Item = impl ToString>) -> Tree {
    let tree = Tree::new(units.into_iter().map(|unit| (unit.to_string() + "/terragrunt.hcl", INCLUDE)));
    tree.write("root.hcl", remote_state(backend, settings));
    tree.git(&["init", "--quiet"]);
    tree
}

#[test]
fn odd_keys_and_keys_from_the_checkout_are_warned_of() {
    let (odd, moving, none) = (&["state-odd-key"][..], &["state-depends-on-checkout"][..], &[][..]);
    let prefixes = [
        ("./PATH", odd),
        ("x//PATH", odd),
        ("${path_relative_from_include()}/x/PATH", odd),
        ("${get_terragrunt_dir()}", moving),
        ("${basename(get_repo_root())}/PATH", moving),
        ("${md5(get_terragrunt_dir())}", moving),
        ("${md5(path_relative_to_include())}", none),
        ("${basename(get_terragrunt_dir())}", none),
        ("${trimprefix(get_terragrunt_dir(), get_repo_root())}", none),
        ("NAME/PATH", none),
    ];
    for (prefix, want) in prefixes {
        let tree = under_one_root("gcs", "", ["a", "b"]);
        let name = tree.path().file_name().unwrap().to_str().unwrap();
        let spelt = prefix.replace("PATH", "${path_relative_to_include()}").replace("NAME", name);
        tree.write("root.hcl", remote_state("gcs", &format!("bucket = \"acme\"\nprefix = \"{spelt}\"")));
        assert_eq!(codes(&check(&tree)), want, "{prefix}");
    }
}

#[test]
fn the_units_of_a_stack_are_tried_in_another_checkout_too() {
    let tree = under_one_root("gcs", "bucket = \"acme\"\nprefix = md5(get_terragrunt_dir())", ["template"]);
    tree.write("live/terragrunt.stack.hcl", "unit \"a\" {\nsource = \"../template\"\npath = \"a\"\n}\n");
    assert_eq!(codes(&check(&tree)), ["state-depends-on-checkout"]);
}

#[test]
fn one_doubt_about_two_roots_is_one_finding() {
    let root = remote_state("gcs", "bucket = \"s-${get_aws_account_id()}\"\nprefix = path_relative_to_include()");
    let tree = Tree::new([("dev/root.hcl", &root), ("prod/root.hcl", &root)]);
    ["dev/a", "dev/b", "prod/a", "prod/b"]
        .iter()
        .for_each(|unit| tree.write(format!("{unit}/terragrunt.hcl"), INCLUDE));
    assert_eq!(codes(&check(&tree)), ["state-possible-collision"]);
    assert_eq!(tree.gruntle(&["state", "--json"]).run().exits(0).json()["collisions"].as_array().unwrap().len(), 2);
}

#[test]
fn ten_thousand_units_on_one_address_are_one_short_finding() {
    let tree = under_one_root("gcs", "bucket = \"acme\"\nprefix = \"app\"", 0..10_000);
    let answer = check(&tree);
    assert_eq!(codes(&answer), ["state-collision"]);
    assert_eq!(answer["diagnostics"][0]["units"].as_array().unwrap().len(), 10_000);
    let printed = tree.gruntle(&["check"]).run().exits(1).stdout;
    assert!(printed.contains("10000 units") && printed.len() < 2_000, "{printed}");
}
