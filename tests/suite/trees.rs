//! Includes, stacks and shared work in Terragrunt trees.

use gruntle_tests::Tree;
use serde_json::Value;

#[test]
fn json_includes_may_be_bare_labelled_or_listed() {
    let body = r#"{"path": "../root.hcl"}"#;
    for include in [body.to_owned(), format!(r#"{{"root": {body}}}"#), format!(r#"[{{"": [{body}]}}]"#)] {
        let tree = Tree::new([
            ("root.hcl", "inputs = { a = 1 }"),
            ("unit/terragrunt.hcl.json", &format!(r#"{{"include": {include}}}"#)),
        ]);
        let answer = tree.gruntle(&["render", "--json"]).run().exits(0).json();
        assert_eq!(answer["units"]["unit"]["config"]["inputs"]["a"], 1, "{include}");
    }
}

/// The copies that one stack, with all that Terragrunt 1.1 added, would generate.
#[test]
fn autoinclude_patches_what_a_stack_generates() {
    let stack = r#"
include "shared" {
  path = "shared.hcl"
}
locals {
  size = "large"
}
unit "app" {
  source = "../catalog/unit"
  path   = "app"
  autoinclude {
    dependency "vpc" {
      config_path  = unit.vpc.path
      mock_outputs = { id = "mock" }
    }
    inputs = { size = local.size, vpc = dependency.vpc.outputs.id, read = mark_glob_as_read("{*.txt,**/*.txt}") }
  }
}
stack "inner" {
  source = "../catalog/stack"
  path   = "inner"
  autoinclude {
    unit "extra" {
      source = "${get_repo_root()}/catalog/unit"
      path   = "moved"
    }
  }
}
unit "remote" {
  source = "git::https://example.com/catalog.git//unit?ref=v1"
  path   = "remote"
}
"#;
    let unit = |name: &str| {
        format!("unit \"{name}\" {{\n  source = \"${{get_repo_root()}}/catalog/unit\"\n  path = \"{name}\"\n}}\n")
    };
    let tree = Tree::new([
        ("live/terragrunt.stack.hcl", stack),
        ("live/shared.hcl", &unit("vpc")),
        ("live/notes/a.txt", ""),
        ("live/.terragrunt-stack/stale/terragrunt.hcl", ""),
        ("catalog/stack/terragrunt.stack.hcl", &unit("extra")),
        ("catalog/unit/terragrunt.hcl", "inputs = { size = \"small\", kept = true }"),
    ]);
    let render =
        |flags: &[&str]| tree.gruntle(&["render", "live", "--json", "--root=."]).args(flags).run().exits(0).json();
    let paths = |answer: &Value| -> Vec<String> {
        answer["units"].as_object().unwrap().keys().map(|path| path.replace(".terragrunt-stack/", "")).collect()
    };

    let answer = render(&[]);
    assert_eq!(paths(&answer), ["app", "inner/moved", "vpc"]);
    assert_eq!(answer["stacks"]["."]["diagnostics"][0]["code"], "remote-stack-source");
    let app = &answer["units"][".terragrunt-stack/app"]["config"];
    let read = [tree.path().join("live/notes/a.txt")];
    assert_eq!(app["inputs"], serde_json::json!({ "size": "large", "kept": true, "vpc": "mock", "read": read }));
    assert_eq!(app["dependency"]["vpc"]["config_path"], "../vpc");
    assert_eq!(
        paths(&render(&["--source-map=https://example.com/catalog=catalog"])),
        ["app", "inner/moved", "remote", "vpc"]
    );
}

#[test]
fn a_large_render_is_the_same_from_the_library_and_on_any_number_of_threads() {
    let files = || (0..600).map(|number| (format!("{number}/terragrunt.hcl"), format!("inputs = {{ n = {number} }}")));
    let mut engine = gruntle::Engine::new(gruntle::MemoryVfs::from_iter(files()), gruntle::Setup::default());
    let (expected, tree) = (engine.call(r#"{"operation": "render"}"#).unwrap() + "\n", Tree::new(files()));
    for threads in ["1", "2", "5"] {
        assert!(
            tree.gruntle(&["render", "--json", "--threads", threads]).unpinned().run().stdout == expected,
            "{threads} threads"
        );
    }
}

#[test]
fn siblings_share_only_the_included_locals_that_are_alike() {
    let root = r#"
        locals {
          env      = read_terragrunt_config(find_in_parent_folders("env.hcl")).locals.name
          own      = read_terragrunt_config(find_in_parent_folders("absent.hcl", "own.hcl")).locals.name
          started  = basename(abspath("."))
          path     = path_relative_to_include()
          combined = "${local.env}:${local.own}:${local.started}:${local.path}"
        }
        inputs = { all = local.combined }
    "#;
    let tree = Tree::new([("root.hcl", root)]);
    let named = |name: &str| format!("locals {{ name = \"{name}\" }}");
    let units = [("dev", "a"), ("dev", "b"), ("prod", "a"), ("prod", "b")];
    for (env, unit) in units {
        tree.write(format!("{env}/env.hcl"), named(env));
        tree.write(format!("{env}/{unit}/own.hcl"), named(&format!("own-{unit}")));
        tree.write(format!("{env}/{unit}/terragrunt.hcl"), "include { path = \"../../root.hcl\" }");
    }
    let answer = tree.gruntle(&["render", "--json", "--threads", "1"]).run().exits(0).json();
    for (env, unit) in units {
        let inputs = &answer["units"][format!("{env}/{unit}")]["config"]["inputs"];
        assert_eq!(inputs["all"], format!("{env}:own-{unit}:{unit}:{env}/{unit}"));
    }
}
