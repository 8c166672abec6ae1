//! What lets a team turn `check` on in a tree that has old faults. The cases are model-written.

use gruntle_tests::Tree;
use serde_json::{Value, json};

const BROKEN: &str = "inputs = { a = local.absent }\n";

fn root(key: &str) -> String {
    format!("terraform {{\n backend \"gcs\" {{\n  bucket = \"b\"\n  prefix = \"{key}\"\n }}\n}}\n")
}

/// Each finding as its code and units.
fn findings(tree: &Tree, args: &[&str]) -> Vec<String> {
    let answer = tree.gruntle(&["check", "--json"]).args(args).run().json();
    let line = |it: &Value| format!("{} {}", it["code"], it.get("units").unwrap_or(&json!([]))).replace('"', "");
    answer["diagnostics"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn since_reports_only_what_a_change_brings() {
    let include = "include { path = \"../root.hcl\" }";
    let tree = Tree::new([("root.hcl", BROKEN), ("a/terragrunt.hcl", include)]);
    ["x", "y", "z"].iter().for_each(|dir| tree.write(format!("{dir}/main.tf"), root("same")));
    tree.commit();
    tree.write("root.hcl", format!("\n\n{BROKEN}"));
    tree.write("z/main.tf", root("own"));
    let text = tree.gruntle(&["check", "--since", "HEAD"]).run().exits(0).stdout;
    assert!(text.contains("nothing new, besides 2 findings from before"), "{text}");

    tree.write("b/terragrunt.hcl", include);
    tree.write("w/main.tf", root("same"));
    assert_eq!(findings(&tree, &["--since", "HEAD"]), ["undefined-name [b]", "state-collision [w,x,y]"]);
    assert_eq!(findings(&tree, &["b", "--since", "HEAD"]), ["undefined-name [.]"]);
    assert_ne!(tree.gruntle(&["check", "--since", "absent"]).run().code, 0);
}

#[test]
fn since_counts_a_second_fault_with_the_same_words() {
    let tree = Tree::new([("a/terragrunt.hcl", BROKEN)]);
    tree.commit();
    tree.write("a/terragrunt.hcl", format!("{BROKEN}iam_role = local.absent"));
    assert_eq!(findings(&tree, &["--since", "HEAD"]), ["undefined-name [a]"]);
}

#[test]
fn since_tells_two_faults_of_one_place_apart() {
    let call = |argument: &str| format!("module \"m\" {{\n source = \"./m\"\n {argument} = 1\n}}\n");
    let unit = |name: &str| format!("locals {{ name = \"{name}\" }}\ninputs = {{ a = file(local.name) }}\n");
    let old = [("m/main.tf", "variable \"a\" {}\nvariable \"b\" {}\n".to_owned()), ("main.tf", call("a"))];
    for (file, text, code) in [("main.tf", call("b"), "invalid-block"), ("terragrunt.hcl", unit("y"), "file-not-found")]
    {
        let tree = Tree::new(old.iter().cloned().chain([("terragrunt.hcl", unit("x"))]));
        tree.commit();
        tree.write(file, format!("\n\n{}", tree.read(file)));
        assert_eq!(findings(&tree, &["--since", "HEAD"]), [""; 0]);
        tree.gruntle(&["diff", "--since", "HEAD"]).run().exits(0);

        tree.write(file, text);
        assert_eq!(findings(&tree, &["--since", "HEAD"]), [format!("{code} [.]")]);
        tree.gruntle(&["diff", "--since", "HEAD"]).run().exits(1);
    }
}

#[test]
fn an_error_is_old_by_what_it_says_and_not_by_its_expression() {
    let unit =
        |key: &str, note: &str| format!("locals {{\n k = \"{key}\"\n x = lookup({note}\n{{ a = 1 }}, local.k)\n}}\n");
    for (text, code) in [(unit("x", "# a note"), 0), (unit("y", ""), 1)] {
        let tree = Tree::new([("a/terragrunt.hcl", unit("x", ""))]);
        tree.commit();
        tree.write("a/terragrunt.hcl", text);
        for command in ["check", "diff"] {
            tree.gruntle(&[command, "--since", "HEAD"]).run().exits(code);
        }
    }
}

#[test]
fn an_error_whose_details_are_withheld_is_old_by_its_expression() {
    let module = |call: &str| format!("locals {{ s = sensitive(\"abc\") }}\nlocals {{ x = {call} }}\n");
    for (text, code) in [(module("tonumber( local.s )"), 0), (module("cidrhost(local.s, 1)"), 1)] {
        let tree = Tree::new([("a/terragrunt.hcl", String::new()), ("a/main.tf", module("tonumber(local.s)"))]);
        tree.commit();
        tree.write("a/main.tf", text + "resource \"terraform_data\" \"a\" {}\n");
        for command in ["check", "diff"] {
            tree.gruntle(&[command, "--since", "HEAD"]).run().exits(code);
        }
    }
}

#[test]
fn diff_follows_an_error_into_another_file() {
    let tree = Tree::new([("a/terragrunt.hcl", ""), ("a/main.tf", "locals { x = 1 + \"x\" }\n")]);
    tree.commit();
    tree.write("a/main.tf", "resource \"terraform_data\" \"a\" {}\n");
    for (text, code) in [("locals { x = 1 + \"x\" }\n", 0), ("locals { y = 2 * \"y\" }\n", 1)] {
        tree.write("a/locals.tf", text);
        tree.gruntle(&["diff", "--since", "HEAD"]).run().exits(code);
    }
}

#[test]
fn an_unknown_part_of_a_source_is_not_taken_for_its_syntax() {
    let source = r#"terraform { source = "git::https://example.com/${get_env("a?b//c")}.git//vpc?ref=v1" }"#;
    let unit = Tree::new([("a/terragrunt.hcl", source)]).gruntle(&["list", "--json"]).run().json()["units"]["a"].take();
    let (version, component) = (&unit["version"], unit["component"].as_str().unwrap());
    assert!(version == "v1" && component.contains("a?b//c") && component.ends_with("}//vpc"), "{unit}");
}

#[test]
fn no_part_of_a_source_shows_its_credentials() {
    let sources = [
        r#"get_env("SOURCE")"#,
        r#""git::https://user:${get_env("P")}@example.com/a.git?ref=${get_env("P")}""#,
        r#""git::https://user:hunter2@example.com/\U00100001""#,
    ];
    for source in sources {
        let tree = Tree::new([("a/terragrunt.hcl", format!("terraform {{ source = {source} }}"))]);
        let list = tree.gruntle(&["list", "--json"]).env("P", "hunter2");
        let text = list.env("SOURCE", "git::https://user:hun?hunter2@example.com/a.git").run().stdout;
        assert!(text.contains("(sensitive)") && !text.contains("hun"), "{text}");
    }
}

#[test]
fn a_library_gives_the_old_version_as_files() {
    let files = gruntle::MemoryVfs::from_iter([("a/terragrunt.hcl", BROKEN), ("b/terragrunt.hcl", BROKEN)]);
    let request = json!({"operation": "check", "before_files": {"a/terragrunt.hcl": BROKEN}});
    let answer = gruntle::Engine::new(files, Default::default()).call(&request.to_string()).unwrap();
    let answer: Value = serde_json::from_str(&answer).unwrap();
    assert_eq!((&answer["earlier_count"], &answer["diagnostics"][0]["units"]), (&json!(1), &json!(["b"])));
}

#[test]
fn an_allow_that_does_nothing_is_reported() {
    let tree = Tree::new([("a/terragrunt.hcl", BROKEN), ("b/terragrunt.hcl", ""), ("b/main.tf", "locals {}")]);
    for (code, unit, expected) in [
        ("undefined-name", "a", &[][..]),
        ("undefined-name", "b", &["undefined-name [a]", "unused-allow []"]),
        ("state-moved", "b", &["undefined-name [a]"]),
        ("state-moved", "gone", &["undefined-name [a]", "unused-allow []"]),
    ] {
        tree.write("gruntle.hcl", format!("allow \"{code}\" {{\n units = [\"{unit}\"]\n reason = \"r\"\n}}"));
        assert_eq!(findings(&tree, &[]), expected, "{code} for {unit}");
        assert_eq!(findings(&tree, &["b"]), [""; 0]);
    }
}

#[test]
fn one_line_is_one_finding_and_many_lines_are_a_short_report() {
    let tree = Tree::new([("root.hcl", "dependency \"net\" { config_path = \"../net\" }")]);
    for number in 0..100 {
        tree.write(format!("shared/{number}/app/terragrunt.hcl"), "include { path = \"../../../root.hcl\" }");
        tree.write(format!("own/{number}/terragrunt.hcl"), "dependency \"net\" { config_path = \"../net\" }");
    }
    let answer = tree.gruntle(&["check", "shared", "--json"]).run().exits(1).json();
    let [finding] = &answer["diagnostics"].as_array().unwrap()[..] else { panic!("{answer}") };
    assert_eq!(finding["units"].as_array().unwrap().len(), 100);
    assert_eq!(finding["notes"], json!(["this line causes 99 more like it"]));
    assert!(tree.gruntle(&["check"]).run().stdout.lines().count() < 50);
}

#[test]
fn an_excluded_path_is_counted_and_not_checked() {
    let tree = Tree::new([
        ("gruntle.hcl", "exclude { paths = [\"examples\"] }"),
        ("examples/a/terragrunt.hcl", BROKEN),
        ("examples/stack/terragrunt.stack.hcl", ""),
        ("live/terragrunt.hcl", ""),
        ("live/main.tf", "locals {}"),
    ]);
    let text = tree.gruntle(&["check"]).run().exits(0).stdout;
    assert!(text.contains("Read 1 unit in full. Left out 1 as excluded."), "{text}");
}

#[test]
fn list_shows_child_modules_with_their_versions() {
    let calls = "module \"net\" {\n source = \"acme/net/aws\"\n version = \"~> 2.0\"\n}\nmodule \"own\" { source = \"../m\" }\n";
    let nested = "module \"db\" { source = \"git::https://token@example.com/m.git//db?ref=v3\" }";
    let tree = Tree::new([("a/main.tf", &*(root("a") + calls)), ("m/main.tf", nested)]);
    let modules = tree.gruntle(&["list", "--json"]).run().json()["units"]["a"]["modules"].take();
    assert_eq!(
        modules["module.net"],
        json!({"source": "acme/net/aws", "version": "~> 2.0", "component": "acme/net/aws"})
    );
    assert_eq!(modules["module.own"], json!({"source": "../m", "version": null, "component": null}));
    assert!(!modules.to_string().contains("token"));
    let text = tree.gruntle(&["list"]).run().stdout;
    assert!(text.contains("module example.com/m//db: 1 call; version v3\n"), "{text}");
}

#[test]
fn since_takes_a_renamed_unit_for_the_same() {
    let missing = "dependency \"net\" { config_path = \"../net\" }";
    let tree = Tree::new([("old/a/terragrunt.hcl", BROKEN), ("old/b/terragrunt.hcl", missing)]);
    ["old/x", "y"].iter().for_each(|dir| tree.write(format!("{dir}/main.tf"), root("same")));
    tree.commit();
    tree.git(&["mv", "old", "new"]);
    assert_eq!(findings(&tree, &["--since", "HEAD"]), [""; 0]);

    tree.write("new/c/terragrunt.hcl", BROKEN);
    tree.write("z/main.tf", root("same"));
    assert_eq!(findings(&tree, &["--since", "HEAD"]), ["undefined-name [new/c]", "state-collision [new/x,y,z]"]);
}
