//! Terragrunt's own settings, units that never run, and the locals for Atlantis. The cases are model-written.

use gruntle_tests::{Run, Tree};
use serde_json::{Value, json};

const MODULE: &str = "resource \"terraform_data\" \"a\" {}";
const EXCLUDE: &str = "exclude {\n if = true\n actions = [\"all\"]\n}\n";

fn ask(run: Run) -> Value {
    run.args(&["--json"]).run().json()
}

fn listed(run: Run) -> String {
    ask(run)["units"].as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ")
}

#[test]
fn only_a_unit_that_surely_never_runs_is_left_out() {
    for (text, running) in [
        (EXCLUDE.to_owned(), "b"),
        (EXCLUDE.replace("\"all\"", "\"plan\", \"apply\""), "b"),
        (EXCLUDE.replace("\"all\"", "\"destroy\""), "a b"),
        (EXCLUDE.replace("\"all\"", "\"plan\""), "a b"),
        (EXCLUDE.replace("true", "false"), "a b"),
        (EXCLUDE.replace("true", "feature.off.value") + "feature \"off\" { default = true }", "b"),
        (EXCLUDE.replace("true", "get_env(\"OFF\", \"yes\") == \"yes\""), "a b"),
        (EXCLUDE.replace("true", "get_terraform_command() != \"apply\""), "a b"),
        (EXCLUDE.replace("true", "true\nexclude_dependencies = true") + "dependencies { paths = [\"../b\"] }", ""),
    ] {
        let tree = Tree::new([("a/terragrunt.hcl", &*text), ("b/terragrunt.hcl", "")]);
        assert_eq!(listed(tree.gruntle(&["list"])), running, "{text}");
        assert_eq!(listed(tree.gruntle(&["render"])), "a b");
    }
}

#[test]
fn a_unit_that_is_run_alone_needs_no_run_to_stay_out() {
    let tree = Tree::new([("terragrunt.hcl", EXCLUDE)]);
    assert_eq!(listed(tree.gruntle(&["list"])), ".");
    tree.write("terragrunt.hcl", EXCLUDE.replace("true", "true\nno_run = true"));
    assert_eq!(listed(tree.gruntle(&["list"])), "");
}

#[test]
fn skip_follows_the_version() {
    let include = "include { path = \"../root.hcl\" }";
    let tree = Tree::new([
        ("root.hcl", "skip = true"),
        ("child/terragrunt.hcl", include),
        ("own/terragrunt.hcl", "skip = true"),
    ]);
    for (version, running) in [("0.67.0", "child"), ("0.68.0", ""), ("1.0.6", "child own")] {
        assert_eq!(listed(tree.gruntle(&["list", "--terragrunt-version", version])), running, "{version}");
    }
}

#[test]
fn an_excluded_unit_is_neither_removed_nor_new() {
    let tree = Tree::new([("a/terragrunt.hcl", ""), ("a/main.tf", MODULE), ("b/terragrunt.hcl", "")]);
    tree.commit();
    tree.write(".terragrunt-excludes", "\u{feff}a\r\n# why\r\n");
    let diff = ask(tree.gruntle(&["diff", "--since", "HEAD"]));
    assert_eq!((&diff["units"], &diff["coverage"]["excluded"]), (&json!({}), &json!(1)));

    tree.commit();
    tree.remove(".terragrunt-excludes");
    let diff = ask(tree.gruntle(&["diff", "--since", "HEAD"]));
    assert_eq!((&diff["units"]["a"]["change"], &diff["units"]["a"]["resources"]), (&json!("unknown"), &json!({})));
}

#[test]
fn the_older_names_count() {
    let unit = "feature \"f\" { default = \"no\" }\ninputs = { f = feature.f.value }";
    let tree = Tree::new([("a/x.hcl", unit), ("b/x.hcl", unit), ("c/terragrunt.hcl", "")]);
    let run = tree.gruntle(&["vars"]).env("TERRAGRUNT_CONFIG", "x.hcl").env("TERRAGRUNT_EXCLUDE_DIR", "z,b");
    let vars = ask(run.env("TERRAGRUNT_FEATURE", "g=1,f=yes"));
    assert_eq!((vars["units"].as_object().unwrap().len(), &vars["units"]["a"]["variables"]["f"]), (1, &json!("yes")));
}

#[test]
fn local_state_moves_with_the_download_dir() {
    let tree = Tree::new([("a/terragrunt.hcl", "download_dir = \"../own\""), ("a/main.tf", MODULE)]);
    let top = |run| ask(run)["units"]["a"]["address"].as_str().unwrap().split('/').next().unwrap().to_owned();
    assert_eq!(top(tree.gruntle(&["state"])), "own");
    assert_eq!(top(tree.gruntle(&["state"]).env("TG_DOWNLOAD_DIR", "copies")), "copies");

    tree.write("copies/x/y/terragrunt.hcl", "");
    assert_eq!(listed(tree.gruntle(&["list"]).env("TG_DOWNLOAD_DIR", "copies")), "a");
}

#[test]
fn a_source_for_all_units_keeps_their_subfolders_in_a_diff() {
    let unit = "terraform { source = \"git::https://example.com/m.git//net?ref=v1\" }";
    let tree = Tree::new([("a/terragrunt.hcl", unit), ("modules/net/main.tf", "")]);
    tree.commit();
    tree.write("modules/net/main.tf", MODULE);
    let diff = ask(tree.gruntle(&["diff", "--since", "HEAD"]).env("TG_SOURCE", tree.path().join("modules")));
    assert_eq!(diff["units"]["a"]["resources"]["terraform_data.a"]["action"], "create");
}

#[test]
fn a_missing_file_that_git_ignores_is_unknown() {
    let unit = "inputs = { a = file(\"../ci.pem\"), b = try(file(\"../ci.pem\"), \"none\") }";
    let found = "locals { c = file(find_in_parent_folders(\"ci.pem\")) }";
    let tree = Tree::new([("a/terragrunt.hcl", unit), ("b/terragrunt.hcl", found)]);
    ["a/main.tf", "b/main.tf"].iter().for_each(|file| tree.write(file, "locals {}"));
    tree.commit();
    assert_eq!(ask(tree.gruntle(&["check"]))["diagnostics"].as_array().unwrap().len(), 2);
    tree.write(".gitignore", "*.pem");
    assert_eq!(tree.gruntle(&["check", "--json"]).run().exits(0).json()["coverage"]["partial"], 2);
    assert_eq!(ask(tree.gruntle(&["render"]))["units"]["a"]["config"]["inputs"], json!({"a": null, "b": "none"}));
}

#[test]
fn an_included_unit_with_resources_of_its_own_is_deployed() {
    let child = "include { path = find_in_parent_folders() }";
    let tree = Tree::new([("a/terragrunt.hcl", ""), ("a/main.tf", MODULE), ("a/b/terragrunt.hcl", child)]);
    assert_eq!(listed(tree.gruntle(&["list"])), "a a/b");
}

#[test]
fn atlantis_reads_the_locals_that_people_write_for_it() {
    let root = "locals {\n atlantis_skip = true\n extra_atlantis_dependencies = [\"${get_parent_terragrunt_dir()}/ci/**/*.sh\", \"\"]\n}";
    let include = "include { path = \"../root.hcl\" }\n";
    let own = "locals {\n atlantis_skip = false\n atlantis_workflow = \"w\"\n extra_atlantis_dependencies = [\"../tags.json\"]\n}";
    let tree =
        Tree::new([("root.hcl", root), ("a/terragrunt.hcl", include), ("b/terragrunt.hcl", &[include, own].concat())]);
    let projects = ask(tree.gruntle(&["atlantis", "--root", "."]))["projects"].take();
    assert_eq!((projects.as_array().unwrap().len(), &projects[0]["workflow"]), (1, &json!("w")));
    assert_eq!(projects[0]["when_modified"], json!(["*", "../ci/**/*.sh", "../root.hcl", "../tags.json"]));
}

#[test]
fn only_the_lists_of_the_evaluated_folder_count() {
    let tree = Tree::new(["live/web", "live/db", "web"].map(|dir| (format!("{dir}/terragrunt.hcl"), "")));
    tree.write("live/.terragrunt-excludes", "db");
    assert_eq!(listed(tree.gruntle(&["list"])), "live/db live/web web");
    assert_eq!(listed(tree.gruntle(&["list", "live"])), "web");
    tree.write(".terragrunt-excludes", "web");
    assert_eq!(listed(tree.gruntle(&["list"])), "live/db");
    assert_eq!(listed(tree.gruntle(&["list", "--terragrunt-version", "0.85.1"])), "live/db live/web");
}

#[test]
fn a_remote_source_in_a_setting_replaces_the_units_own() {
    let unit = "terraform { source = \"git::https://example.com/m.git//net?ref=v1\" }";
    let tree = Tree::new([("a/terragrunt.hcl", unit), ("m/net/main.tf", "variable \"of\" { default = \"m\" }")]);
    tree.write("fork/net/main.tf", "variable \"of\" { default = \"fork\" }");
    let maps =
        ["--source-map=git::https://example.com/m.git=m", "--source-map=git::https://example.com/f.git?ref=v2=fork"];
    for (name, value, expected) in [
        ("TG_SOURCE", "git::https://example.com/f.git?ref=v2", json!("fork")),
        ("TG_SOURCE_MAP", "git::https://example.com/m.git=git::https://example.com/f.git?ref=v2", json!("fork")),
        ("TG_SOURCE", "git::https://example.com/absent.git", Value::Null),
    ] {
        assert_eq!(
            ask(tree.gruntle(&["vars"]).args(&maps).env(name, value))["units"]["a"]["variables"]["of"],
            expected
        );
    }
}

#[test]
fn a_configuration_that_git_ignores_is_unknown() {
    let tree =
        Tree::new([("a/terragrunt.hcl", "inputs = read_terragrunt_config(\"../ci.hcl\").inputs"), ("a/main.tf", "")]);
    tree.commit();
    tree.gruntle(&["check"]).run().exits(1);
    tree.write(".gitignore", "ci.hcl");
    assert_eq!(tree.gruntle(&["check", "--json"]).run().exits(0).json()["coverage"]["partial"], 1);
}

#[test]
fn a_unit_that_its_neighbour_includes_is_deployed() {
    for (dir, running) in [("dev", "dev prod"), ("_base", "prod")] {
        let tree = Tree::new([("m/main.tf", MODULE)]);
        tree.write(format!("{dir}/terragrunt.hcl"), "terraform { source = \"../m\" }");
        tree.write("prod/terragrunt.hcl", format!("include {{ path = \"../{dir}/terragrunt.hcl\" }}"));
        assert_eq!(listed(tree.gruntle(&["list"])), running);
    }
}

#[test]
fn a_scaffold_is_a_template() {
    let tree = Tree::new([("a/terragrunt.hcl", ""), ("a/main.tf", MODULE)]);
    tree.write("a/.boilerplate/terragrunt.hcl", "inputs = { {{ .name }} }");
    assert_eq!(tree.gruntle(&["check", "--json"]).run().exits(0).json()["unit_count"], 1);
}

#[test]
fn a_deep_merge_takes_an_engine_version_that_is_written_empty() {
    let unit = "include \"root\" {\n  path = \"../root.hcl\"\n  merge_strategy = \"deep\"\n}\nengine {\n  source = \"b\"\n  version = \"\"\n}\n";
    let root = "engine {\n  source = \"a\"\n  version = \"1\"\n  type = \"rpc\"\n}\n";
    let tree = Tree::new([("root.hcl", root), ("unit/terragrunt.hcl", unit)]);
    let answer = tree.gruntle(&["render", "--json"]).run().exits(0).json();
    let engine = &answer["units"]["unit"]["config"]["engine"];
    assert_eq!([&engine["source"], &engine["version"], &engine["type"]], ["b", "", "rpc"]);
}
