//! Remote modules are read at their versions, from wherever they are at hand.

use gruntle::api::{PackageOrigin, SourcesRequest};
use gruntle::{Engine, Host, MemoryVfs, Setup};
use gruntle_tests::Tree;
use serde_json::{Value, json};

const URL: &str = "https://example.com/modules.git";

fn module(name: &str) -> String {
    format!("variable \"name\" {{ default = \"{name}\" }}\nresource \"terraform_data\" \"{name}\" {{}}")
}

fn unit(reference: &str) -> String {
    format!("terraform {{ source = \"git::git@example.com:modules.git//db?ref={reference}\" }}")
}

fn call(source: &str, version: &str) -> String {
    format!(
        "terraform {{\nbackend \"local\" {{}}\n}}\nmodule \"db\" {{\nsource = \"{source}\"\nversion = \"{version}\"\n}}"
    )
}

/// A clone with the tags `v1.0.0` and `v2.0.0`, and an edit that is not committed.
fn modules() -> Tree {
    let clone = Tree::empty();
    for (tag, name) in [("v1.0.0", "first"), ("v2.0.0", "second")] {
        clone.write("db/main.tf", module(name));
        clone.write("unit/terragrunt.hcl", "terraform { source = \".\" }");
        clone.write(
            "unit/main.tf",
            "resource \"terraform_data\" \"a\" {\nprovisioner \"local-exec\" { command = \"make\" }\n}",
        );
        clone.write("unit/Makefile", name);
        clone.commit();
        clone.git(&["tag", tag]);
    }
    clone.git(&["remote", "add", "origin", URL]);
    clone.write("db/main.tf", module("edited"));
    clone
}

fn map(source: &str, folder: &Tree) -> String {
    format!("--source-map={source}={}", folder.path().display())
}

fn name_in(tree: &Tree, unit: &str, options: &[&str]) -> Value {
    tree.gruntle(&["vars", "--json"]).args(options).run().json()["units"][unit]["variables"]["name"].clone()
}

fn actions(tree: &Tree, unit: &str, options: &[&str]) -> Value {
    let answer = tree.gruntle(&["diff", "--since", "HEAD", "--json"]).args(options).run().json();
    let resources = answer["units"][unit]["resources"].as_object().unwrap_or_else(|| panic!("{answer}"));
    resources.iter().map(|(address, resource)| (address, resource["action"].clone())).collect()
}

#[test]
fn a_bump_is_read_from_a_clone_at_both_versions() {
    let clone = modules();
    let tree = Tree::new([("app/terragrunt.hcl", unit("v1.0.0")), ("root/main.tf", call("acme/m/aws//db", "1.0.0"))]);
    tree.commit();
    tree.write("app/terragrunt.hcl", unit("v2.0.0"));
    tree.write("root/main.tf", call("acme/m/aws//db", "2.0.0"));
    let maps = [&*map(URL, &clone), &map("acme/m/aws", &clone)];
    assert_eq!(
        actions(&tree, "app", &maps),
        json!({ "terraform_data.first": "delete", "terraform_data.second": "create" })
    );
    assert_eq!(
        actions(&tree, "root", &maps),
        json!({ "module.db.terraform_data.first": "delete", "module.db.terraform_data.second": "create" })
    );

    let printed = tree.gruntle(&["list", "--json"]).args(&maps).run().stdout;
    assert!(!printed.contains("/-/packages"), "{printed}");
    tree.write("app/terragrunt.hcl", unit("v3.0.0"));
    assert_eq!(name_in(&tree, "app", &maps), Value::Null);
}

#[test]
fn a_clone_gives_what_its_remote_would() {
    let clone = modules();
    clone.git(&["stash"]);
    clone.git(&["update-ref", "refs/remotes/origin/main", "v1.0.0"]);
    let tree = Tree::new([("a/terragrunt.hcl", unit("main")), ("b/terragrunt.hcl", unit("refs/stash"))]);
    assert_eq!(["a", "b"].map(|unit| name_in(&tree, unit, &[&map(URL, &clone)])), [json!("first"), Value::Null]);
}

#[test]
fn a_bump_of_a_stack_s_unit_shows_in_the_files_that_it_opens() {
    let stack = |version| format!("unit \"a\" {{\nsource = \"git::{URL}//unit?ref={version}\"\npath = \"a\"\n}}");
    let (clone, tree) = (modules(), Tree::new([("terragrunt.stack.hcl", stack("v1.0.0"))]));
    tree.commit();
    let affected =
        || tree.gruntle(&["diff", "--since=HEAD", "--json", &map(URL, &clone)]).run().json()["affected"].clone();
    assert_eq!(affected(), json!([]));
    tree.write("terragrunt.stack.hcl", stack("v2.0.0"));
    assert_eq!(affected(), json!([".terragrunt-stack/a"]));
    clone.remove(".git");
    assert_eq!(affected(), json!([".terragrunt-stack/a"]), "over a plain folder");
    tree.commit();
    assert_eq!(affected(), json!([]));
}

#[test]
fn a_plain_folder_stands_for_the_version_that_it_is_mapped_to() {
    let [first, second] = ["first", "second"].map(|name| Tree::new([("db/main.tf", module(name))]));
    let tree = Tree::new([("a/terragrunt.hcl", unit("v1")), ("b/terragrunt.hcl", unit("v2"))]);
    let maps = [&*map(&format!("{URL}?ref=v1"), &first), &map(&format!("{URL}?ref=v2"), &second)];
    assert_eq!(["a", "b"].map(|unit| name_in(&tree, unit, &maps)), ["first", "second"]);
    assert_eq!(name_in(&tree, "b", &maps[..1]), Value::Null);
}

#[test]
fn a_source_block_reaches_outside_the_root_only_for_a_clone_of_that_source() {
    let (clone, plain) = (modules(), Tree::new([("db/main.tf", module("private"))]));
    let tree = Tree::new([("app/terragrunt.hcl", unit("v1.0.0")), ("vendor/db/main.tf", module("vendored"))]);
    let with = |folder: &std::path::Path, options: &[&str]| {
        tree.write("gruntle.hcl", format!("source \"git::{URL}\" {{ path = {:?} }}", folder.display().to_string()));
        name_in(&tree, "app", options)
    };
    assert_eq!(with(clone.path(), &[]), Value::Null, "outside git");
    tree.commit();
    assert_eq!(with("vendor".as_ref(), &[]), "vendored");
    assert_eq!(with(clone.path(), &[]), "first");
    assert_eq!(with(clone.path(), &["--root=."]), Value::Null);
    assert_eq!(with(plain.path(), &[]), Value::Null);
    clone.git(&["remote", "set-url", "origin", "https://example.com/another.git"]);
    assert_eq!(with(clone.path(), &[]), Value::Null);
}

#[test]
fn the_repository_itself_is_read_at_a_tag_and_follows_its_branch() {
    let tree = modules();
    tree.remove("unit");
    tree.write("pinned/terragrunt.hcl", unit("v1.0.0"));
    tree.write("latest/terragrunt.hcl", unit("main"));
    tree.commit();
    tree.write("db/main.tf", module("proposed"));
    assert_eq!(["pinned", "latest"].map(|unit| name_in(&tree, unit, &[])), ["first", "proposed"]);
    assert_eq!(tree.gruntle(&["diff", "--since=HEAD", "--json"]).run().json()["affected"], json!(["latest"]));
}

#[test]
fn a_planted_git_file_does_not_lead_to_another_repository() {
    let clone = modules();
    let pointer = format!("gitdir: {}/.git", clone.path().display());
    let tree = Tree::new([("app/terragrunt.hcl", unit("v1.0.0")), ("app/.terragrunt-cache/a/b/.git", pointer.clone())]);
    tree.write(".git", pointer);
    assert_eq!(name_in(&tree, "app", &[]), Value::Null);
}

#[test]
fn copies_that_the_tools_left_are_read_if_they_are_of_that_version() {
    let (clone, tree) = (modules(), Tree::new([("app/terragrunt.hcl", unit("v1.0.0"))]));
    let copy = "app/.terragrunt-cache/unit-hash/source-hash";
    tree.git(&["clone", "--quiet", "--no-local", &clone.path().to_string_lossy(), copy]);
    tree.git(&["-C", copy, "remote", "set-url", "origin", URL]);
    tree.write(format!("{copy}/db/main.tf"), module("dirty"));
    assert_eq!(name_in(&tree, "app", &[]), "first");
    tree.git(&["-C", copy, "checkout", "--quiet", "--force", "v1.0.0"]);
    tree.write("app/terragrunt.hcl", unit("HEAD"));
    assert_eq!(name_in(&tree, "app", &[]), "second");

    let other = json!({ "Key": "other", "Source": "acme/m/aws//db", "Version": "1.1.0", "Dir": "other/db" });
    tree.write("root/other/db/main.tf", "output \"name\" { value = \"other\" }");
    let record = json!({
        "Key": "db", "Source": "registry.terraform.io/acme/m/aws//db", "Version": "1.2.0", "Dir": ".terraform/modules/db/db"
    });
    tree.write("root/.terraform/modules/modules.json", json!({ "Modules": [other, record] }).to_string());
    tree.write("root/.terraform/modules/db/db/main.tf", "output \"name\" { value = \"installed\" }");
    for (version, name) in [("~> 1.0", json!("installed")), ("1.3.0", Value::Null)] {
        tree.write("root/main.tf", call("acme/m/aws//db", version) + "\noutput \"name\" { value = module.db.name }");
        let answer = tree.gruntle(&["render", "--json"]).run().json();
        assert_eq!(answer["units"]["root"]["config"]["outputs"]["name"], name, "{version}");
    }
}

#[test]
fn a_host_is_told_the_version_of_what_is_missing() {
    struct Supplier;
    impl Host for Supplier {
        fn source(&self, source: &str) -> Option<String> {
            (source == "acme/m/aws?version=1.0.0").then(|| "/supplied".to_owned())
        }
    }
    let files = MemoryVfs::from_iter([
        ("live/main.tf", call("acme/m/aws", "1.0.0")),
        (
            "supplied/main.tf",
            "module \"a\" { source = \"git::https://me:hunter2@example.com/a.git//b?ref=v1\" }".into(),
        ),
    ]);
    let mut setup = Setup::new("/live");
    setup.root = Some("/live".to_owned());
    let listed = |mut engine: Engine| {
        let packages = engine.sources(&SourcesRequest::default()).packages;
        packages.into_iter().map(|it| (it.source, it.found, it.approximate)).collect::<Vec<_>>()
    };
    let outer = |found| ("acme/m/aws?version=1.0.0".to_owned(), found, false);
    assert_eq!(listed(Engine::new(files.clone(), setup.clone())), [outer(None)]);
    let inner = ("git::https://(sensitive)@example.com/a.git?ref=v1".to_owned(), None, false);
    assert_eq!(listed(Engine::with_host(files, Supplier, setup)), [outer(Some(PackageOrigin::Host)), inner]);
}

#[test]
fn a_new_source_block_is_noticed() {
    let files = MemoryVfs::from_iter([("app/terragrunt.hcl", unit("v1")), ("vendor/db/main.tf", module("a"))]);
    let mut engine = Engine::new(files, Setup::default());
    assert_eq!(engine.sources(&SourcesRequest::default()).packages[0].found, None);
    engine.set_file("gruntle.hcl", format!("source \"{URL}\" {{ path = \"vendor\" }}"));
    assert_eq!(engine.sources(&SourcesRequest::default()).packages[0].found, Some(PackageOrigin::Mapped));
}

#[test]
fn one_plain_folder_stands_for_no_version_if_the_tree_asks_for_two() {
    let source = |version: &str| format!("source = \"git::https://example.com/m.git?ref={version}\"");
    let unit = |version| format!("terraform {{ {} }}\ninputs = {{ size = \"large\" }}", source(version));
    let module = "variable \"size\" { type = number }\nvariable \"name\" { default = \"m\" }";
    let tree = Tree::new([("m/main.tf", module), ("a/terragrunt.hcl", &unit("v1")), ("b/terragrunt.hcl", &unit("v1"))]);
    let ask =
        |command| tree.gruntle(&[command, "--json", "--source-map=git::https://example.com/m.git=m"]).run().json();
    let codes = || {
        let found = ask("check")["diagnostics"].take();
        let codes = found.as_array().unwrap().iter().map(|it| it["code"].as_str().unwrap().to_owned());
        codes.filter(|code| !code.starts_with("state-")).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(codes(), "variable-type variable-type");
    assert_eq!(ask("vars")["units"]["a"]["variables"]["name"], "m");

    tree.write("b/terragrunt.hcl", unit("v2"));
    assert_eq!((codes().as_str(), &ask("check")["coverage"]["partial"]), ("module-not-found", &json!(2)));
    assert_eq!(ask("vars")["units"]["a"]["variables"], json!({"size": "large"}));

    tree.write("b/terragrunt.hcl", "");
    tree.write("b/main.tf", format!("module \"m\" {{ {} }}", source("v2")));
    assert_eq!(codes(), "module-not-found");
}
