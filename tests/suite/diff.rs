//! `diff` and `snapshot` on whole trees.

use gruntle::{Engine, MemoryVfs, Setup};
use gruntle_tests::{Tree, repository};
use serde_json::{Value, json};

const EXAMPLE: &str = "examples/replace-on-change";
const CHART_VALUES: &str = "modules/release/chart/values.yaml";

fn committed(tree: Tree) -> Tree {
    tree.commit();
    tree
}

fn since_head(tree: &Tree) -> Value {
    tree.gruntle(&["diff", "--since", "HEAD", "--json"]).run().json()
}

fn replace_in(tree: &Tree, file: &str, old: &str, new: &str) {
    assert!(tree.read(file).contains(old));
    tree.write(file, tree.read(file).replace(old, new));
}

#[test]
fn a_hashed_file_replaces_the_release_and_is_named() {
    let tree = committed(Tree::copy_of(EXAMPLE));
    replace_in(&tree, CHART_VALUES, "1.4.2", "1.5.0");
    let release = &since_head(&tree)["units"]["live/api"]["resources"]["helm_release.app"];
    let chain =
        format!("helm_release.app is replaced because terraform_data.values changed because {CHART_VALUES} changed");
    assert_eq!((&release["action"], &release["explanation"]), (&json!("replace"), &json!(chain)));
    tree.gruntle(&["diff", "HEAD", "--exit-code"]).run().exits(3);
    let comment = tree.gruntle(&["diff", "HEAD", "--format", "markdown"]).run().exits(0).stdout;
    let links = chain.replace(" because", "\n        because");
    assert!(comment.contains(&format!("-/+ {links} ({CHART_VALUES}:")), "{comment}");
    tree.commit();
    let matrix = tree.gruntle(&["diff", "HEAD~1", "HEAD", "--dir", "live", "--format", "matrix"]).run().exits(0).json();
    assert_eq!(
        matrix["include"],
        json!([{"unit": "api", "dir": "live/api"}, {"unit": "preview", "dir": "live/preview"}])
    );
}

#[test]
fn comments_and_refactoring_change_nothing() {
    let tree = committed(Tree::copy_of(EXAMPLE));
    tree.write("root.hcl", format!("# A comment.\r\n{}", tree.read("root.hcl")));
    std::fs::rename(tree.path().join("modules/release"), tree.path().join("modules/helm")).unwrap();
    replace_in(&tree, "root.hcl", "//release", "//helm");
    assert_eq!(
        tree.gruntle(&["diff", "--since", "HEAD", "--exit-code"]).run().exits(0).stdout,
        "No changes in 2 units.\nRead 2 units in full.\n"
    );
}

#[test]
fn a_file_that_only_the_provider_reads_is_not_missed() {
    let tree = committed(Tree::copy_of(EXAMPLE));
    tree.write("modules/release/chart/templates/service.yaml", "kind: Service");
    let release = &since_head(&tree)["units"]["live/api"]["resources"]["helm_release.app"];
    assert_eq!(release["action"], "unknown");
    assert_eq!(release["because"][0]["name"], "modules/release/chart/templates/service.yaml");
}

#[test]
fn a_renamed_folder_orphans_its_state() {
    let tree = committed(Tree::copy_of(EXAMPLE));
    tree.gruntle(&["snapshot", "-o", "old.json"]).run().exits(0);
    tree.git(&["mv", "live/api", "live/gateway"]);
    for before in ["HEAD", "old.json"] {
        let units = &tree.gruntle(&["diff", before, "--json"]).run().exits(1).json()["units"];
        assert_eq!(
            (&units["live/api"]["change"], &units["live/gateway"]["moved_from"]),
            (&json!("removed"), &json!("live/api"))
        );
        let message = units["live/gateway"]["diagnostics"][0]["message"].as_str().unwrap();
        assert!(
            message.contains("live/api/terraform.tfstate") && message.contains("live/gateway/terraform.tfstate"),
            "{message}"
        );
    }
}

#[test]
fn what_cannot_be_evaluated_still_counts() {
    let remote = r#"
        terraform { source = "git::https://example.com/m.git?ref=v1" }
        inputs = { secret = sops_decrypt_file("../secret.enc"), account = get_aws_account_id() }
    "#;
    let files = [
        ("a/terragrunt.hcl", remote),
        ("b/terragrunt.hcl", "dependencies { paths = [\"../a\"] }"),
        ("secret.enc", "1"),
        ("a/own.yaml", "1"),
    ];
    for (file, old, new) in [("a/terragrunt.hcl", "v1", "v2"), ("secret.enc", "1", "2"), ("a/own.yaml", "1", "2")] {
        let tree = committed(Tree::new(files));
        replace_in(&tree, file, old, new);
        let answer = since_head(&tree);
        assert_eq!(
            (&answer["affected"], &answer["units"]["a"]["dependents"]),
            (&json!(["a", "b"]), &json!(["b"])),
            "{file}"
        );
        assert_eq!(answer["units"]["a"]["assumes"][0], "get_aws_account_id()");
    }
}

fn diff_of(before: &str, after: &str) -> Value {
    let tree = Tree::new([("a/main.tf", before), ("b/main.tf", after)]);
    tree.gruntle(&["diff", "a", "b", "--all", "--json"]).run().json()["units"]["."].take()
}

#[test]
fn without_a_pack_only_the_provider_knows_what_a_change_does() {
    let module = r#"
        provider "sky" { region = "eu-west-1" }
        resource "sky_vpc" "main" {
          cidr_block = "10.0.0.0/16"
          name       = "main"
        }
        resource "sky_subnet" "by_id" { vpc_id = sky_vpc.main.id }
        resource "sky_subnet" "by_name" { name = sky_vpc.main.name }
        resource "sky_eip" "typed" { port = 80 }
    "#;
    let actions = |after: String| {
        let resources = diff_of(module, &after)["resources"].take();
        ["sky_vpc.main", "sky_subnet.by_id", "sky_subnet.by_name", "sky_eip.typed"]
            .map(|it| resources[it]["action"].clone())
    };
    assert_eq!(
        actions(module.replace("10.0.", "10.1.").replace("80", "\"80\"")),
        ["change", "unknown", "no-op", "no-op"]
    );
    assert_eq!(actions(module.replace("eu-west-1", "us-east-1")), ["unknown"; 4]);
}

#[test]
fn an_unknown_that_differs_is_not_assumed() {
    let module = r#"
        data "aws_ami" "edited" { name = "v1" }
        data "aws_ami" "kept" { name = "base" }
        resource "aws_instance" "a" { ami = data.aws_ami.edited.id }
        resource "aws_instance" "b" { ami = data.aws_ami.kept.id }
    "#;
    let unit = diff_of(module, &module.replace("v1", "v2"));
    assert_eq!(unit["assumes"], json!(["data.aws_ami.kept"]));
    assert_eq!(
        ["aws_instance.a", "aws_instance.b"].map(|it| unit["resources"][it]["action"].clone()),
        ["unknown", "no-op"]
    );
}

#[test]
fn a_renamed_trigger_is_a_warning() {
    let module = "resource \"terraform_data\" \"old\" { input = 1 }\n\
        resource \"helm_release\" \"app\" {\n lifecycle { replace_triggered_by = [terraform_data.old] }\n}";
    let unit = diff_of(module, &module.replace("old", "new").replace('1', "2"));
    assert_eq!(
        (&unit["resources"]["helm_release.app"]["action"], &unit["diagnostics"][0]["code"]),
        (&json!("no-op"), &json!("trigger-silent"))
    );
}

#[test]
fn a_broken_side_deletes_nothing() {
    let unit = diff_of("resource \"terraform_data\" \"t\" {}", "resource \"terraform_data\" \"t\" {");
    assert_eq!(
        (&unit["analysed"], &unit["resources"], &unit["diagnostics"][0]["code"]),
        (&json!(false), &json!({}), &json!("syntax"))
    );
}

#[test]
fn the_environment_is_not_printed() {
    let module = "variable \"v\" {}\nresource \"terraform_data\" \"t\" { for_each = toset([var.v]) }";
    let tree = committed(Tree::new([("terragrunt.hcl", "inputs = { v = \"a\" }"), ("main.tf", module)]));
    tree.write("terragrunt.hcl", "inputs = { v = get_env(\"OWNER\") }");
    for command in [&["diff", "HEAD"][..], &["diff", "HEAD", "--json"], &["snapshot", "--key-file=main.tf"]] {
        let output = tree.gruntle(command).env("OWNER", "hunter2").run();
        assert!(
            output.stdout.contains("terraform_data.t[(hidden") && !output.stdout.contains("hunter2"),
            "{}",
            output.stdout
        );
    }
}

#[test]
fn snapshots_are_pinned_wherever_the_tree_is() {
    let assert_golden = |name: &str, text: String| {
        let file = repository().join("tests/cases/snapshot").join(name);
        assert_eq!(text, std::fs::read_to_string(file).unwrap(), "{name}");
    };
    for tree in [Tree::copy_of(EXAMPLE), committed(Tree::copy_of(EXAMPLE))] {
        tree.write("key", "a key\n");
        assert_golden("plain-2.json", tree.gruntle(&["snapshot"]).run().exits(0).stdout);
        assert_golden("keyed-2.json", tree.gruntle(&["snapshot", "--key-file", "key"]).run().exits(0).stdout);
        assert_golden("triggers.json", tree.gruntle(&["triggers", "--json"]).run().exits(0).stdout);
    }
}

#[test]
fn a_snapshot_of_every_format_opens_whole() {
    for name in ["plain-1", "keyed-1", "plain-2", "keyed-2"] {
        let (tree, file) = (Tree::copy_of(EXAMPLE), repository().join(format!("tests/cases/snapshot/{name}.json")));
        tree.write("key", "a key\n");
        let key: &[&str] = if name.starts_with("keyed") { &["--key-file", "key"] } else { &[] };
        let diff = || tree.gruntle(&["diff", "--json"]).args(&[&file]).args(key).run().exits(0).json();
        assert_eq!((&diff()["affected"], &diff()["unchanged_count"]), (&json!([]), &json!(2)), "{name}");
        replace_in(&tree, CHART_VALUES, "1.4.2", "1.5.0");
        assert_eq!(diff()["units"]["live/api"]["resources"]["helm_release.app"]["action"], "replace", "{name}");
    }
}

#[test]
fn absolute_paths_do_not_reach_a_snapshot() {
    let snapshot = || {
        let tree =
            Tree::new([("terragrunt.hcl", "inputs = { v = get_terragrunt_dir() }"), ("main.tf", "variable \"v\" {}")]);
        tree.gruntle(&["snapshot"]).run().exits(0).stdout
    };
    assert_eq!(snapshot(), snapshot());
}

#[test]
fn a_snapshot_that_cannot_be_trusted_is_refused() {
    let tree = Tree::copy_of(EXAMPLE);
    tree.write("key", "a key");
    let plain = tree.gruntle(&["snapshot"]).run().stdout;
    let keyed = tree.gruntle(&["snapshot", "--key-file", "key"]).run().stdout;
    let newer = plain.replace("\"version\": 2", "\"version\": 3");
    for (text, cause) in [
        (&plain[..plain.len() / 2], "cut short"),
        (&newer, "version 3"),
        ("{}", "not a gruntle snapshot"),
        (&keyed, "with a key"),
    ] {
        tree.write("old.json", text);
        let fault = &tree.gruntle(&["diff", "old.json", "--json"]).run().exits(1).json()["diagnostics"][0];
        assert!(fault["code"] == "invalid-snapshot" && fault["message"].as_str().unwrap().contains(cause), "{fault}");
    }
    tree.write("old.json", format!("\u{feff}{}", keyed.replace('\n', "\r\n")));
    tree.gruntle(&["diff", "old.json", "--key-file", "key", "--exit-code"]).run().exits(0);
}

#[test]
fn a_host_can_give_the_old_version_in_three_ways() {
    let module = |input: u8| format!("resource \"terraform_data\" \"t\" {{ triggers_replace = {input} }}");
    let files = || MemoryVfs::from_iter([("old/main.tf", module(1)), ("new/main.tf", module(2))]);
    let call = |dir: &str, request: Value| -> Value {
        serde_json::from_str(&Engine::new(files(), Setup::new(dir)).call(&request.to_string()).unwrap()).unwrap()
    };
    let snapshot = call("/old", json!({"operation": "snapshot"}))["snapshot"].take();
    for (field, before) in [
        ("before_snapshot", snapshot),
        ("before_dir", json!("../old")),
        ("before_files", json!({"main.tf": module(1)})),
    ] {
        let answer = call("/new", json!({"operation": "diff", field: before}));
        assert_eq!(answer["units"]["."]["resources"]["terraform_data.t"]["action"], "replace", "{field}");
    }
    assert_eq!(call("/new", json!({"operation": "diff"}))["diagnostics"][0]["code"], "invalid-request");
}

#[test]
fn a_folder_with_no_units_leaves_the_last_snapshot() {
    let tree = Tree::copy_of(EXAMPLE);
    tree.write("docs/notes.txt", "");
    let last = tree.read("deployed.json");
    tree.gruntle(&["snapshot", "docs", "-o", "deployed.json"]).run().exits(1);
    assert_eq!(tree.read("deployed.json"), last);
}

#[cfg(unix)]
#[test]
fn a_private_snapshot_stays_private() {
    use std::os::unix::fs::PermissionsExt;
    let tree = Tree::copy_of(EXAMPLE);
    let (file, last) = (tree.path().join("deployed.json"), tree.read("deployed.json"));
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o600)).unwrap();
    tree.gruntle(&["snapshot", "-o", "deployed.json"]).run().exits(0);
    assert_ne!(tree.read("deployed.json"), last);
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_finding_in_a_revision_is_not_drawn_on_the_work_tree() {
    let tree = committed(Tree::new([("a/terragrunt.hcl", "inputs = { a = 1 }")]));
    tree.write("a/terragrunt.hcl", "inputs = { a = local.absent }");
    tree.commit();
    assert!(tree.gruntle(&["diff", "HEAD~1"]).run().exits(1).stdout.contains("a = local.absent"));
    tree.write("a/terragrunt.hcl", "# Another text altogether.");
    let text = tree.gruntle(&["diff", "HEAD~1", "HEAD"]).run().exits(1).stdout;
    assert!(text.contains("a/terragrunt.hcl:1:16") && !text.contains("altogether"), "{text}");
}

#[test]
fn a_revision_may_have_a_folder_that_the_work_tree_lacks() {
    let tree = committed(Tree::new([("old/a/terragrunt.hcl", "inputs = { a = 1 }")]));
    tree.write("old/a/terragrunt.hcl", "inputs = { a = 2 }");
    tree.commit();
    tree.git(&["mv", "old", "new"]);
    let change = |args: &[&str]| {
        tree.gruntle(args).args(&["--dir=old", "--all", "--json"]).run().json()["units"]["a"]["change"].take()
    };
    assert_eq!(change(&["diff", "HEAD~1", "HEAD"]), "changed");
    assert_eq!(change(&["diff", "HEAD", "new"]), "unchanged");
    for after in ["HEAD", "new"] {
        let error = tree.gruntle(&["diff", "HEAD", after, "--dir=odl"]).run().exits(1).stderr;
        assert_eq!(error, "error: there is no folder odl in HEAD\n");
    }
}

#[test]
fn a_wrong_side_is_named() {
    let tree = committed(Tree::copy_of(EXAMPLE));
    let error = |args: &[&str]| tree.gruntle(&["diff"]).args(args).run().exits(1).stderr;
    assert_eq!(error(&["--since", "mian"]), "error: cannot compare with mian: no git revision `mian`\n");
    assert!(error(&[".", "deployed.json"]).contains("deployed.json is a file, and only the old version"));
}
