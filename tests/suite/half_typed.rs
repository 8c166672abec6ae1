//! Files as they are while somebody types: one typo costs one line, and raises no alarm elsewhere.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use gruntle::{Engine, MemoryVfs, Setup};
use gruntle_tests::{Tree, errors, repository};
use serde_json::{Value, json};

fn files_below(dir: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries.into_iter().flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

fn ask(engine: &mut Engine, operation: &str) -> Value {
    let mut request = json!({ "operation": operation });
    if operation == "render" {
        request["show_sensitive"] = json!(true);
    }
    serde_json::from_str(&engine.call(&request.to_string()).unwrap()).unwrap()
}

fn check_errors(engine: &mut Engine) -> Vec<Value> {
    let diagnostics = ask(engine, "check")["diagnostics"].as_array().unwrap().clone();
    diagnostics.into_iter().filter(|it| it["severity"] == "error").collect()
}

/// Each known leaf of each unit's inputs and locals, as `pointer = value`.
fn values(engine: &mut Engine) -> BTreeSet<String> {
    fn collect(value: &Value, pointer: &str, found: &mut BTreeSet<String>) {
        match value {
            Value::Object(members) => {
                members.iter().for_each(|(key, it)| collect(it, &format!("{pointer}/{key}"), found))
            }
            Value::Null => {}
            leaf => drop(found.insert(format!("{pointer} = {leaf}"))),
        }
    }
    let mut found = BTreeSet::new();
    for (path, unit) in ask(engine, "render")["units"].as_object().unwrap() {
        ["inputs", "locals", "variables"]
            .iter()
            .for_each(|it| collect(&unit["config"][it], &format!("{path}/{it}"), &mut found));
    }
    found
}

/// Cuts a line of `name` at every position. Gives how many of the cuts were syntax errors.
fn cut_everywhere(engine: &mut Engine, name: &str, lines: &[&str], line: usize) -> usize {
    let with_line = |text: &str| [&lines[..line], &[text], &lines[line + 1..]].concat().join("\n");
    let (known_errors, whole) = (check_errors(engine), values(engine));
    // What does not depend on the line is what survives when its value is a valid expression that is unknown.
    let key = lines[line].split_once('=').map(|(key, _)| key).filter(|_| !lines[line].ends_with(['{', '[', '(']));
    let of_bracket = || if lines[line].trim() == "}" { whole.clone() } else { BTreeSet::new() };
    let independent = key.map_or_else(of_bracket, |key| {
        engine.set_file(name, with_line(&format!("{key}= jsondecode(timestamp())")));
        &values(engine) & &whole
    });
    let is_new = |error: &Value| known_errors.iter().all(|known| known["code"] != error["code"]);
    let mut broken = 0;
    for (end, _) in lines[line].char_indices() {
        let cut = &lines[line][..end];
        engine.set_file(name, with_line(cut));
        let errors: Vec<_> = check_errors(engine).into_iter().filter(is_new).collect();
        if errors.iter().all(|it| it["code"] != "syntax") {
            continue;
        }
        let context = format!("{name}:{} cut to {cut:?} gives {errors:#?}", line + 1);
        assert!(errors.iter().all(|it| it["file"] == name && it["code"] == "syntax"), "{context}");
        // A line that is gone, or valid without its bracket, shows only where the other bracket is.
        let is_name = |text: &str| !text.is_empty() && text.chars().all(char::is_alphabetic);
        let is_valid_alone = cut.trim().is_empty()
            || (key.is_none() && cut.split_once('=').is_some_and(|(_, value)| is_name(value.trim())));
        assert!(is_valid_alone || errors.iter().all(|it| it["line"] == line + 1), "{context}");
        let left = values(engine);
        assert_eq!(independent.difference(&left).collect::<Vec<_>>(), [""; 0], "{context}");
        broken += 1;
    }
    engine.reload(name);
    broken
}

/// `GRUNTLE_SEED` picks other lines, and 0 picks all.
#[test]
fn a_line_of_the_examples_can_be_cut_anywhere() {
    let seed = std::env::var("GRUNTLE_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (mut random, mut broken) = (fastrand::Rng::with_seed(seed), 0);
    for example in ["live", "shared-state", "replace-on-change", "layered-tfvars", "injected-env", "foreign-tags"] {
        let dir = repository().join("examples").join(example);
        let read = |path: PathBuf| {
            (path.strip_prefix(&dir).unwrap().display().to_string(), fs::read_to_string(&path).unwrap())
        };
        let files: Vec<_> = files_below(&dir).into_iter().map(read).collect();
        let mut engine = Engine::new(MemoryVfs::from_iter(files.clone()), Setup::default());
        let is_configuration = |name: &str| (name.ends_with(".hcl") || name.ends_with(".tf")) && name != "gruntle.hcl";
        for (name, text) in files.iter().filter(|(name, _)| is_configuration(name)) {
            let lines: Vec<&str> = text.split('\n').collect();
            let filled = (0..lines.len()).filter(|line| !lines[*line].trim().is_empty());
            for line in random.choose_multiple(filled, if seed == 0 { lines.len() } else { 1 }) {
                broken += cut_everywhere(&mut engine, name, &lines, line);
            }
        }
    }
    assert!(broken > 300, "only {broken} cuts were syntax errors");
}

fn typing() -> Tree {
    Tree::new([
        ("env.hcl", "locals {\n  name = \"dev\"\n  size = 2\n}\n"),
        (
            "module/main.tf",
            "variable \"a\" {}\nvariable \"b\" {}\nresource \"terraform_data\" \"x\" {\n  triggers_replace = var.b\n}\n",
        ),
        ("net/terragrunt.hcl", ""),
        (
            "app/terragrunt.hcl",
            "terraform {\n  source = \"../module\"\n}\ndependency \"net\" {\n  config_path = \"../net\"\n}\n\
             locals {\n  env = read_terragrunt_config(\"../env.hcl\").locals\n}\n\
             inputs = {\n  a = local.env.name\n  b = local.env.size\n}\n",
        ),
    ])
}

fn retype(tree: &Tree, file: &str, from: &str, to: &str) {
    tree.write(file, tree.read(file).replace(from, to));
}

#[test]
fn a_unit_with_a_typo_fails_and_keeps_its_other_values_and_its_place_in_the_order() {
    let tree = typing();
    retype(&tree, "app/terragrunt.hcl", "local.env.size", "local.");
    let answer = tree.gruntle(&["render", "--json"]).run().exits(1).json();
    assert_eq!(errors(&answer["units"]["app"]), ["expected a name after `.`"]);
    assert_eq!(answer["units"]["app"]["config"]["inputs"], json!({ "a": "dev", "b": null }));
    assert_eq!(tree.gruntle(&["graph", "--json"]).run().json()["groups"], json!([["net"], ["app"]]));
}

#[test]
fn try_still_catches_a_file_that_cannot_be_parsed() {
    let tree = typing();
    retype(&tree, "env.hcl", "size = 2", "size =");
    tree.write(
        "net/terragrunt.hcl",
        "inputs = { a = try(read_terragrunt_config(\"../env.hcl\").locals.name, \"none\") }",
    );
    let units = &tree.gruntle(&["render", "--json"]).run().exits(1).json()["units"];
    assert_eq!((errors(&units["net"]).len(), &units["net"]["config"]["inputs"]["a"]), (0, &json!("none")));
    assert_eq!((errors(&units["app"]).len(), &units["app"]["config"]["inputs"]["a"]), (1, &json!("dev")));
}

#[test]
fn a_variable_stays_masked_while_its_declaration_is_half_typed() {
    for declaration in [
        "variable \"c\" {\n  sensit\n}",
        "variable \"c\" {\n  sensitive = tru\n}",
        "variable \"c\" {\n  sensitive =\n}",
        "variable \"c\"\n  sensitive = true\n}",
    ] {
        let tree = typing();
        retype(&tree, "module/main.tf", "variable \"b\" {}", &format!("variable \"b\" {{}}\n{declaration}"));
        retype(&tree, "app/terragrunt.hcl", "inputs = {", "inputs = {\n  c = \"hunter2\"");
        let printed = tree.gruntle(&["vars"]).run().exits(1).stdout;
        assert!(
            printed.contains("(sensitive)") && printed.contains("dev") && !printed.contains("hunter2"),
            "{printed}"
        );
    }
}

#[test]
fn a_name_without_its_value_is_unknown_and_not_absent() {
    let tree = Tree::new([
        ("root.hcl", "inputs = { a = \"root\" }"),
        (
            "app/terragrunt.hcl",
            "include { path = \"../root.hcl\" }\nlocals {\n  x\n  m = {\n    k\n  }\n}\n\
             inputs = {\n  a\n  b = try(local.m.k, 1)\n  c = can(local.x)\n  d = 4\n}\n",
        ),
    ]);
    let answer = tree.gruntle(&["render", "--json"]).run().exits(1).json();
    assert_eq!(answer["units"]["app"]["config"]["inputs"], json!({ "a": null, "b": null, "c": null, "d": 4 }));
}

#[test]
fn diff_concludes_nothing_from_a_line_that_is_missing() {
    for (file, whole, half) in
        [("app/terragrunt.hcl", "b = local.env.size", "b"), ("module/main.tf", "_replace = var.b", "")]
    {
        for (old, new) in [(whole, half), (half, whole)] {
            let tree = typing();
            let text = tree.read(file);
            tree.write(file, text.replace(whole, old));
            tree.commit();
            tree.write(file, text.replace(whole, new));
            let unit = &tree.gruntle(&["diff", "--since", "HEAD", "--json"]).run().json()["units"]["app"];
            assert!(unit["change"] == "changed" || unit["change"] == "unknown", "{unit:#}");
            assert_eq!(unit["variables"], json!({}), "{unit:#}");
            assert!(unit["resources"].as_object().unwrap().values().all(|it| it["action"] == "unknown"), "{unit:#}");
        }
    }
}
