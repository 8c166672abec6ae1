//! `gruntle ignore` from the outside: recorded plans, wrong input, secrets and override files.

mod lost_changes;

use gruntle_tests::{Tree, ignore_case as case, ignore_rule as rule};
use serde_json::{Value, json};

const OVERRIDE: &str = "gruntle_override.tf";
const ENV: &str = "spec[0].template[0].spec[0].container[0].env";

fn ask(tree: &Tree, flags: &[&str]) -> Value {
    tree.gruntle(&["ignore", "plan.json", "--json"]).args(flags).run().exits(0).json()
}

fn each(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap().to_owned()).collect()
}

fn edit(tree: &Tree, file: &str, from: &str, to: &str) {
    assert!(tree.read(file).contains(from), "{from}");
    tree.write(file, tree.read(file).replacen(from, to, 1));
}

#[test]
fn every_spelling_of_a_foreign_tag_leaves_the_real_change() {
    let (tree, _) = case("vpc-glob-foreign-and-real-tag-change");
    for changes in [
        r#"[tags["kubernetes.io/*"]]"#,
        r#"[tags["kubernetes.io/%"]]"#,
        r#"[tags["*/cluster/*"]]"#,
        r#"["tags.%", "tags.kubernetes.io/"]"#,
        r#"["tags.%", "tags.kubernetes"]"#,
        r#"["tags.kubernetes.io/cluster"]"#,
    ] {
        tree.write("gruntle.hcl", rule("aws_vpc.*", changes));
        let vpc = &ask(&tree, &[])["resources"]["aws_vpc.test"];
        assert_eq!(each(&vpc["remaining"], "path"), [r#"tags["Env"]"#], "{changes}");
        assert_eq!(each(&vpc["ignored"], "apply"), ["kept-with-override"], "{changes}");
    }
    tree.gruntle(&["ignore", "-", "--exit-code"]).stdin(tree.read("plan.json")).run().exits(3);
    tree.write("gruntle.hcl", rule("aws_vpc.*", r#"["tags.%"]"#));
    tree.gruntle(&["ignore", "plan.json", "--exit-code"]).run().exits(0);
}

#[test]
fn a_rule_that_matches_nothing_is_reported() {
    let (tree, _) = case("vpc-glob-foreign-tag");
    for rules in [rule("aws_vpcs.*", "[tags]"), rule("aws_vpc.*", r#"[tags["kubernetes.io/\\*"]]"#)] {
        tree.write("gruntle.hcl", rules);
        let answer = ask(&tree, &[]);
        assert_eq!(each(&answer["diagnostics"], "code"), ["unused-ignore-rule"]);
        assert_eq!((&answer["diagnostics"][0]["line"], &answer["changed"]), (&json!(2), &json!(true)));
    }
}

#[test]
fn a_rules_file_without_rules_is_reported() {
    let (tree, _) = case("vpc-glob-foreign-tag");
    tree.write("rules.hcl", "# nothing\n");
    assert_eq!(each(&ask(&tree, &["--rules", "rules.hcl"])["diagnostics"], "code"), ["unused-ignore-rule"]);
}

#[test]
fn a_faulty_rule_is_an_error_with_its_place() {
    let (tree, _) = case("vpc-glob-foreign-tag");
    for changes in ["[tags[var.key]]", "[all]", "tags", "[env[name != \"x\"]]", "[tags[-1]]", "[\"\"]"] {
        tree.write("rules.hcl", rule("aws_vpc.*", changes));
        let answer = tree.gruntle(&["ignore", "plan.json", "--json", "--rules", "rules.hcl"]).run().exits(1).json();
        assert_eq!(
            (&answer["diagnostics"][0]["file"], &answer["diagnostics"][0]["line"]),
            (&json!("rules.hcl"), &json!(2))
        );
    }
}

#[test]
fn a_rule_can_be_limited_to_units() {
    let (tree, _) = case("vpc-glob-foreign-tag");
    tree.write("gruntle.hcl", "ignore \"*\" {\n  changes = [tags]\n  units = [\"prod/*\"]\n}\n");
    tree.write("prod/net/main.tf", "");
    for (flags, changed) in [(&["prod/net"][..], false), (&[], true), (&["--unit", "prod/a/b"], false)] {
        assert_eq!(ask(&tree, flags)["changed"], changed, "{flags:?}");
    }
}

#[test]
fn wrong_input_is_named_with_the_command_that_makes_a_plan() {
    let (tree, _) = case("vpc-glob-foreign-tag");
    let plan = tree.read("plan.json");
    for (input, name) in [
        (&b"PK\x03\x04\x14\x00\xff"[..], "binary plan"),
        (br#"{"version":4,"serial":1,"lineage":"x","resources":[]}"#, "state file"),
        (br#"{"format_version":"1.0","values":{}}"#, "a state"),
        (b"{\"@level\":\"info\"}\n{\"@level\":\"info\"}\n", "log"),
        (&plan.as_bytes()[..plan.len() / 2], "truncated"),
        (b"\xff\xfe{\x00\"\x00", "UTF-16"),
        (b"", "empty"),
    ] {
        let printed = tree.gruntle(&["ignore", "-"]).stdin(input).run().exits(1).stdout;
        assert!(printed.contains(name) && printed.contains("show -json"), "{printed}");
    }
    let saved = format!("\u{feff}{}", plan.replace('\n', "\r\n"));
    assert_eq!(tree.gruntle(&["ignore", "-", "--json"]).stdin(saved).run().exits(0).json(), ask(&tree, &[]));
}

#[test]
fn no_format_shows_a_secret_or_a_copy_of_one() {
    let change = |name: &str, change: Value| json!({"address": format!("x.{name}"), "type": "x", "change": change});
    let plan = json!({"format_version": "1.2", "resource_changes": [
        change("kept", json!({"actions": ["no-op"], "before": {"result": "hunter2-a"}, "before_sensitive": {"result": true}})),
        change("copy", json!({"actions": ["create"], "after": {"url": "db://me:hunter2-a@host"}})),
        change("own", json!({
            "actions": ["update"],
            "before": {"pw": "hunter2-b", "echo": "hunter2-b", "data": {"hunter2-c": "1"}, "env": [{"name": "hunter2-d"}]},
            "after": {"pw": "hunter2-e", "echo": "other", "data": {}, "env": []},
            "before_sensitive": {"data": true, "env": [{"name": true}], "pw": true},
            "after_sensitive": {"data": true},
        })),
    ]});
    let rules = rule("x.*", r#"[data["*"], env[name == "*"]]"#);
    let tree = Tree::new([("plan.json", plan.to_string().as_str()), ("main.tf", "resource \"x\" \"own\" {}")]);
    for rules in [rules.as_str(), ""] {
        tree.write("gruntle.hcl", rules);
        for flags in [&["--json", "--show-sensitive"][..], &["--format", "markdown"], &["--write-override", "."]] {
            let printed = tree.gruntle(&["ignore", "plan.json"]).args(flags).run().exits(0).stdout;
            assert!(printed.contains("(sensitive)") && !printed.contains("hunter2"), "{printed}");
        }
        tree.gruntle(&["ignore", "--remove-override", "."]).run().exits(0);
    }
}

#[test]
fn an_encoded_copy_of_a_secret_is_masked() {
    // Hexadecimal; Base64 alone, in JSON, twice over, in lines and of gzip; a URL; a short word; and a decoded secret.
    let copies = [
        "68756e746572322f612062",
        "Basic bWU6aHVudGVyMi9hIGI=",
        "{\"auth\":\"bWU6aHVudGVyMi9hIGI=\"}",
        "eyJhdXRoIjoiYldVNmFIVnVkR1Z5TWk5aElHST0ifQ==",
        "bWU6aHVudGVy\nMi9hIGI=",
        "H4sIAAAAAAACA8tNtcoozStJLTLST1RIAgCn02uCDgAAAA==",
        "db://me:hunter2%2Fa%20b@host",
        "pin=4711;",
        "the-decoded-secret",
    ];
    let secrets = json!(["hunter2/a b", "4711", "dGhlLWRlY29kZWQtc2VjcmV0"]);
    let plan = json!({"resource_changes": [
        {"address": "x.a", "change": {"actions": ["no-op"], "before": {"all": secrets}, "before_sensitive": {"all": true}}},
        {"address": "x.b", "change": {"actions": ["create"], "after": {"copies": copies, "others": ["aGVsbG8gd29ybGQ=", "147110"]}}},
    ]});
    let remaining = &ask(&Tree::new([("plan.json", plan.to_string())]), &[])["resources"]["x.b"]["remaining"];
    assert_eq!(remaining[0]["after"], json!(copies.map(|_| "(sensitive)")));
    assert_eq!(remaining[1]["after"], json!(["aGVsbG8gd29ybGQ=", "147110"]));
}

#[test]
fn rules_are_read_from_the_configuration() {
    let own = "lifecycle {\n ignore_changes = [tags[\"kubernetes.io/cluster/test-us-west-2\"]]\n}\n  cidr_block";
    for (from, to) in [
        ("cidr_block", own),
        ("max_retries", "ignore_tags {\n key_prefixes = [\"kubernetes.io/\"]\n}\n max_retries"),
        ("max_retries", "ignore_tag_prefixes = [lower(\"KUBERNETES\")]\n max_retries"),
        ("max_retries", "ignore_tags = [\"kubernetes.io/cluster/test-us-west-2\"]\n max_retries"),
    ] {
        let (tree, _) = case("vpc-glob-foreign-tag");
        tree.remove("gruntle.hcl");
        edit(&tree, "main.tf", from, to);
        let answer = ask(&tree, &[]);
        assert_eq!(each(&answer["resources"]["aws_vpc.test"]["ignored"], "apply"), ["kept"], "{to}");
        assert_eq!(each(&answer["diagnostics"], "code"), ["stale-plan"]);
    }
}

#[test]
fn the_kubernetes_providers_rules_skip_the_pod_template() {
    let side = |annotations: Value| {
        let metadata = json!([{"annotations": annotations}]);
        json!({"metadata": metadata, "spec": [{"template": [{"metadata": metadata}]}]})
    };
    let plan = json!({
        "resource_drift": [{"address": "kubernetes_deployment.a", "type": "kubernetes_deployment",
            "change": {"actions": ["update"], "before": side(json!({})), "after": side(json!({"x.example.com/a": "1"}))}}],
        "configuration": {"provider_config": {"kubernetes": {"name": "kubernetes",
            "expressions": {"ignore_annotations": {"constant_value": ["example\\.com/"]}}}}},
    });
    let drift = &ask(&Tree::new([("plan.json", plan.to_string().as_str())]), &[])["drift"]["kubernetes_deployment.a"];
    assert_eq!(each(&drift["ignored"], "path"), [r#"metadata[0].annotations["x.example.com/a"]"#]);
    assert_eq!(each(&drift["ignored"], "apply"), ["kept"]);
    assert_eq!(each(&drift["remaining"], "path").len(), 1);
}

#[test]
fn an_override_repeats_the_resources_own_entries_and_can_be_removed() {
    let (tree, _) = case("vpc-glob-module-instances");
    edit(&tree, "net/main.tf", "cidr_block", "lifecycle {\n ignore_changes = [tags[\"Own\"]]\n}\n cidr_block");
    let (file, first) = (format!("net/{OVERRIDE}"), ask(&tree, &["--write-override", "."]));
    let entries = ["Own", "kubernetes.io/cluster/blue", "kubernetes.io/cluster/test-us-west-2"];
    let entries: String = entries.iter().map(|key| format!("      tags[\"{key}\"],\n")).collect();
    assert!(tree.read(&file).contains(&format!("[\n{entries}    ]")), "{}", tree.read(&file));
    assert_eq!(ask(&tree, &["--write-override", "."]), first);
    assert_eq!(ask(&tree, &[".", "--write-override", "net"])["overrides"], first["overrides"]);

    // A plan made with the override in force no longer shows what it prevents.
    tree.write("plan.json", tree.read("plan.json").replace("\"update\"", "\"no-op\""));
    assert_eq!(ask(&tree, &["--write-override", "."])["overrides"], first["overrides"]);

    edit(&tree, "net/main.tf", "\"Own\"", "\"Other\"");
    assert_eq!(each(&tree.gruntle(&["check", "--json"]).run().json()["diagnostics"], "code"), ["override-left-behind"]);
    tree.gruntle(&["ignore", "--remove-override", "."]).run().exits(0);
    assert!(!tree.path().join(file).exists());
}

#[test]
fn a_file_that_gruntle_did_not_write_is_left_alone() {
    let (tree, _) = case("vpc-glob-foreign-tag");
    tree.write(OVERRIDE, "# mine\n");
    tree.gruntle(&["ignore", "plan.json", "--write-override", "."]).run().exits(1);
    tree.gruntle(&["ignore", "--remove-override", "."]).run().exits(1);
    assert_eq!(tree.read(OVERRIDE), "# mine\n");
}

#[test]
fn a_terragrunt_unit_gets_the_override_in_its_own_folder() {
    let (tree, _) = case("vpc-glob-foreign-tag");
    tree.write("modules/vpc/main.tf", tree.read("main.tf"));
    tree.write("prod/terragrunt.hcl", "terraform {\n  source = \"../modules/vpc\"\n}\n");
    ask(&tree, &["--write-override", "prod"]);
    assert!(tree.read(format!("prod/{OVERRIDE}")).contains("kubernetes.io/cluster"));
}

#[test]
fn a_selector_becomes_the_whole_list_for_one_run() {
    for name in ["k8s-selector-env-first", "k8s-selector-glob-env", "k8s-selector-configured-env-value"] {
        let (tree, _) = case(name);
        assert_eq!(ask(&tree, &["--write-override", "."])["overrides"][0]["one_run"], true);
        assert!(tree.read(OVERRIDE).contains(&format!("[\n      {ENV}, # this run only\n    ]")), "{name}");
        assert_eq!(
            each(&tree.gruntle(&["check", "--json"]).run().exits(1).json()["diagnostics"], "code"),
            ["override-left-behind"]
        );
    }
}

#[test]
fn nothing_is_written_that_would_hide_a_real_change_or_corrupt_a_list() {
    for (name, rules) in [
        ("k8s-selector-env-middle-and-real-change", None),
        ("k8s-selector-env-first", Some(rule("*", &format!("[{ENV}[0]]")))),
        ("vpc-glob-replace-for-other-reason", None),
        ("vpc-glob-module-instances", Some(rule("module.net[\"a\"].aws_vpc.this[0]", "[tags]"))),
    ] {
        let (tree, _) = case(name);
        rules.into_iter().for_each(|rules| tree.write("gruntle.hcl", rules));
        let answer = ask(&tree, &["--write-override", "."]);
        let fates = answer["resources"].as_object().unwrap().values().flat_map(|it| each(&it["ignored"], "apply"));
        let fates: Vec<String> = fates.collect();
        assert!(!fates.is_empty() && fates.iter().all(|fate| fate == "reverted"), "{name}: {fates:?}");
        assert_eq!(answer["overrides"], json!([]), "{name}");
    }
    let (tree, _) = case("k8s-selector-env-middle-and-real-change");
    assert!(ask(&tree, &[])["advice"][0]["suggestion"].as_str().unwrap().contains("dynamic \"env\""));
}

#[test]
fn check_finds_entries_that_do_not_do_what_they_seem_to() {
    let body = "tags = { a = 1 }\n env {\n name = \"A\"\n}\n env {\n name = \"INJ\"\n}";
    for (kind, body, entry, code) in [
        ("x", body, r#"tags["k8s/*"]"#, "ignore-literal-wildcard"),
        ("x", body, r#"tags["k8s/%"]"#, "ignore-literal-wildcard"),
        ("x", body, r#"env["INJ"]"#, "ignore-hides-whole-value"),
        ("x", body, "tags.Name", "ignore-without-effect"),
        ("x", body, "tags", "ignore-all-tags"),
        ("x", body, "env[0]", "ignore-wrong-index"),
        ("x", body, "env[2]", "ignore-wrong-index"),
        ("x", body, r#"env[1], env[0].value, tags["Name"], env"#, ""),
        ("terraform_data", "input = { a = 1 }", r#"input["a"]"#, "ignore-hides-whole-value"),
        ("terraform_data", "input = tomap({ a = 1 })", "input.a", "ignore-without-effect"),
        ("terraform_data", "input = { tags = { a = 1 } }", "input.tags.a", ""),
    ] {
        let main = format!("resource \"{kind}\" \"a\" {{\n{body}\nlifecycle {{\nignore_changes = [{entry}]\n}}\n}}\n");
        let tree = Tree::new([("main.tf", main.as_str()), ("gruntle.hcl", &rule("x.a", r#"[env[name == "INJ"]]"#))]);
        let answer = tree.gruntle(&["check", "--json"]).run().exits(0).json();
        assert_eq!(each(&answer["diagnostics"], "code").concat(), code, "{entry}");
    }
}
