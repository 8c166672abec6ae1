//! State addresses that are only partly known, and what may be printed of one.

use gruntle_tests::Tree;
use serde_json::{Value, json};

/// The codes of the diagnostics of a unit or an answer, sorted.
pub fn codes(holder: &Value) -> Vec<&str> {
    let mut codes: Vec<&str> =
        holder["diagnostics"].as_array().unwrap().iter().map(|each| each["code"].as_str().unwrap()).collect();
    codes.sort_unstable();
    codes
}

pub fn root_module(backend: &str, settings: &str) -> String {
    format!("terraform {{\nbackend \"{backend}\" {{\n{settings}\n}}\n}}\n")
}

pub fn remote_state(backend: &str, settings: &str) -> String {
    let generate = r#"generate = { path = "backend.tf", if_exists = "overwrite" }"#;
    format!("remote_state {{\nbackend = \"{backend}\"\n{generate}\nconfig = {{\n{settings}\n}}\n}}\n")
}

fn only_unit(file: &str, text: &str) -> Value {
    Tree::new([(format!("a/{file}"), text)]).gruntle(&["state", "--json"]).run().json()["units"]["a"].take()
}

#[test]
fn an_unknown_part_is_shown_and_leaves_no_id() {
    let settings = "bucket = \"state-${get_aws_account_id()}\"\nkey = \"a.tfstate\"\nregion = \"eu-west-1\"";
    let unit = only_unit("terragrunt.hcl", &remote_state("s3", settings));
    assert_eq!(unit["address"], "s3://state-${get_aws_account_id()}/a.tfstate");
    assert_eq!((&unit["object"], &unit["id"], codes(&unit)), (&json!("a.tfstate"), &Value::Null, vec![]));
}

#[test]
fn a_partial_block_takes_no_defaults() {
    let unit = only_unit("main.tf", &root_module("gcs", ""));
    assert_eq!(unit["address"], "gs://${bucket}/${prefix}/default.tfstate");
    assert_eq!((&unit["object"], &unit["id"], codes(&unit)), (&Value::Null, &Value::Null, vec![]));
}

#[test]
fn a_remote_module_hides_its_backend() {
    let unit = only_unit("terragrunt.hcl", "terraform {\nsource = \"git::https://example.com/m.git\"\n}\n");
    assert_eq!((&unit["backend"], &unit["address"], codes(&unit)), (&Value::Null, &Value::Null, vec![]));
}

#[test]
fn known_text_around_an_unknown_is_validated() {
    let suffix = |suffix: &str| {
        only_unit("terragrunt.hcl", &remote_state("kubernetes", &format!("secret_suffix = \"{suffix}\"")))
    };
    assert_eq!(codes(&suffix("a_${get_aws_account_id()}")), ["state-invalid"]);
    assert_eq!(codes(&suffix("a-${get_aws_account_id()}")), [""; 0]);
}

#[test]
fn a_selected_workspace_counts() {
    let tree = Tree::new([("a/main.tf", &*root_module("gcs", "bucket = \"b\"")), ("a/.terraform/environment", "blue")]);
    assert_eq!(tree.gruntle(&["state", "--json"]).run().exits(0).json()["units"]["a"]["object"], "blue.tfstate");
}

#[test]
fn private_use_characters_stay_text() {
    let unit = only_unit("main.tf", &root_module("gcs", "bucket = \"b\"\nprefix = \"\\U00100000\""));
    assert_eq!(unit["object"], "\u{100000}/default.tfstate");
}

#[test]
fn the_id_is_frozen() {
    let unit =
        only_unit("main.tf", &root_module("s3", "bucket = \"acme\"\nkey = \"a.tfstate\"\nregion = \"eu-west-1\""));
    assert_eq!(unit["id"], "5fd2e4245d8ee06779a3342fc69bd9bec56e5928ed3e70547066ebe9ddf879a1");
}

#[test]
fn no_output_holds_a_credential() {
    const SECRET: &str = "hunter2hunter2";
    let backends = [
        ("s3", "bucket = \"b\"\nkey = \"k\"\nregion = \"r\"\naccess_key = \"@\"\nsecret_key = \"@\""),
        ("s3", "bucket = \"b\"\nkey = \"k\"\nendpoint = \"https://user:@|s3.example.test\""),
        ("http", "address = \"https://user:@|example.test/a\""),
        ("http", "address = \"https://user:12/@|example.test/a\""),
        ("http", "address = \"https://example.test/a?name=x&token=@\""),
        ("http", "address = \"ftp://user:@|example.test/a\""),
        ("pg", "conn_str = \"postgres://user:@|db.example.test/tf\""),
        ("pg", "conn_str = \"postgres://db.example.test/tf?password=@\""),
        ("pg", "conn_str = \"host=db password='a @' dbname=tf\""),
        ("pg", "conn_str = \"@\""),
        ("consul", "path = \"p\"\naddress = \"user:@|consul.example.test\"\naccess_token = \"@\""),
        ("kubernetes", "secret_suffix = \"s\"\nhost = \"https://user:@|k8s.example.test\"\ntoken = \"@\""),
    ];
    for (backend, settings) in backends {
        let settings = settings.replace('@', SECRET).replace('|', "@");
        let one_line =
            remote_state(backend, &settings).replace(&format!("\n{settings}\n"), &settings.replace('\n', ", "));
        let tree = Tree::new([
            ("a/main.tf", root_module(backend, &settings)),
            ("b/terragrunt.hcl", remote_state(backend, &settings)),
            ("c/terragrunt.hcl", one_line),
        ]);
        for command in [&["state"][..], &["state", "--json"], &["check"], &["check", "--json"], &["render", "--json"]] {
            let output = tree.gruntle(command).run();
            let printed = output.stdout + &output.stderr;
            assert!(output.code < 2 && !printed.contains(SECRET), "{command:?} with {settings}:\n{printed}");
        }
    }
}

#[test]
fn no_finding_quotes_a_computed_type_or_path() {
    let generate = |path: &str| remote_state("gcs", "bucket = \"acme\"").replace("backend.tf", path);
    for unit in [generate("${get_env(\"PLANTED\")}"), generate("b.tf").replace("\"gcs\"", "get_env(\"PLANTED\")")] {
        let tree = Tree::new([("terragrunt.hcl", &*unit), ("main.tf", "locals {}\n")]);
        let printed = tree.gruntle(&["state", "--json"]).env("PLANTED", "hunter2").run().stdout;
        assert!(printed.contains("\"code\"") && !printed.contains("hunter2"), "{printed}");
    }
}

#[test]
fn a_sensitive_part_is_masked_unless_asked_for() {
    let module = root_module("gcs", "bucket = \"acme\"\nprefix = var.name");
    let variable = "variable \"name\" {\ndefault = \"hidden\"\nsensitive = true\n}\n";
    let tree = Tree::new([("main.tf", module + variable)]);
    let address =
        |flags: &[&str]| tree.gruntle(&["state", "--json"]).args(flags).run().json()["units"]["."]["address"].take();
    assert_eq!(address(&[]), "gs://acme/(sensitive)");
    assert_eq!(address(&["--show-sensitive"]), "gs://acme/hidden/default.tfstate");
}

#[test]
fn a_unit_whose_remote_state_may_be_lost_to_an_error_has_no_address() {
    for root in ["remote_state {", "remote_stat {}"] {
        let unit = "include {\n  path = \"../root.hcl\"\n}\n";
        let tree = Tree::new([("root.hcl", root), ("unit/terragrunt.hcl", unit), ("unit/main.tf", "locals {}")]);
        let answer = tree.gruntle(&["state", "--json"]).run().exits(1).json();
        assert_eq!(answer["units"]["unit"]["address"], Value::Null, "{root}");
    }
}
