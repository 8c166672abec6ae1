//! How `check` presents its findings, to people and to CI.

use gruntle_tests::{Tree, gruntle};
use serde_json::json;

/// One warning, whose file and message both hold what each format would otherwise act on.
fn awkward() -> Tree {
    let tree = Tree::new([
        ("live/a,b %/terragrunt.hcl", "inputs = { \"<b>@team\\n::error::[x]{0}\" = 1 }"),
        ("live/a,b %/main.tf", "output \"id\" { value = 1 }"),
    ]);
    tree.commit();
    tree
}

fn report(tree: &Tree, format: &str) -> String {
    tree.gruntle(&["check", "--format", format]).dir("live").run().stdout
}

#[test]
fn github_gets_one_escaped_command_with_a_path_from_the_top() {
    let expected = "::warning title=undeclared-input,file=live/a%2Cb %25/terragrunt.hcl,line=1,endLine=1,col=12,endColumn=39::\
                    `<b>@team\\n::error::[x]{0}` is set, but no module that is given it has such a variable%0A\
                    in 1 unit: a,b %25\nChecked 1 unit: 0 errors, 1 warning.\n";
    assert_eq!(report(&awkward(), "github"), expected);
}

#[test]
fn sarif_has_the_rule_and_an_encoded_place() {
    let log: serde_json::Value = serde_json::from_str(&report(&awkward(), "sarif")).unwrap();
    let (rules, result) = (&log["runs"][0]["tool"]["driver"]["rules"], &log["runs"][0]["results"][0]);
    assert_eq!((&rules[0]["id"], &result["level"]), (&result["ruleId"], &json!("warning")));
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "live/a%2Cb%20%25/terragrunt.hcl"
    );
    assert!(result["message"]["text"].as_str().unwrap().contains(r"\[x\]{{0}}"));
}

#[test]
fn markdown_holds_users_text_only_as_code() {
    let tree = awkward();
    tree.write("live/c/terragrunt.hcl", "inputs = { a = file(\"[x](y) `@team <i>\") }");
    let page = report(&tree, "markdown");
    assert!(page.contains("`<b>@team\\n::error::[x]{0}`") && page.contains("`` `@team ``"), "{page}");
    let prose: String = page.replace("`` `@team ``", "").split('`').step_by(2).collect();
    assert!(!prose.contains(['<', '@', '[']), "{prose}");
}

#[test]
fn what_is_posted_withholds_the_environment() {
    let tree = Tree::new([("a/terragrunt.hcl", "inputs = { a = file(get_env(\"TOKEN\")) }")]);
    let shows = |format| {
        tree.gruntle(&["check", "--format", format]).env("TOKEN", "hunter2").run().exits(1).stdout.contains("hunter2")
    };
    assert_eq!(["text", "github", "sarif", "markdown"].map(shows), [true, false, false, false]);
}

#[test]
fn inside_a_unit_it_says_how_far_it_looked() {
    let text = Tree::copy_of("examples/live").gruntle(&["check"]).dir("dev/eu-west-1/app").run().exits(0).stdout;
    let expected =
        "Checked 1 unit: nothing wrong.\nThis folder is a unit, and collisions were only sought in it and below it.\n";
    assert_eq!(text, expected);
}

#[test]
fn one_cause_in_many_units_is_one_finding() {
    let resource = "resource \"terraform_data\" \"a\" {}";
    let tree = Tree::new(["a", "b", "c"].into_iter().flat_map(|name| {
        [
            (format!("{name}/terragrunt.hcl"), String::new()),
            (format!("{name}/main.tf"), resource.to_owned()),
            (format!("far-{name}/terragrunt.hcl"), format!("terraform {{ source = \"../vendor//{name}\" }}")),
        ]
    }));
    let answer = tree.gruntle(&["check", "--json"]).run().exits(0).json();
    let codes: Vec<_> =
        answer["diagnostics"].as_array().unwrap().iter().map(|it| it["code"].as_str().unwrap()).collect();
    assert_eq!(codes, ["module-not-found", "state-in-cache"]);
}

#[test]
fn an_include_in_expanded_json_is_read() {
    let tree = Tree::new([
        ("root.hcl", "inputs = { a = 1 }"),
        ("a/terragrunt.hcl.json", r#"{ "include": [{ "": [{ "path": "../root.hcl" }] }] }"#),
    ]);
    assert_eq!(tree.gruntle(&["eval", "inputs.a", "--unit", "a"]).run().exits(0).stdout, "1\n");
}

#[test]
fn colour_is_for_terminals_unless_asked_for() {
    let is_coloured = |args: &[&str]| gruntle(&["check", "examples/live"]).args(args).run().stdout.contains('\u{1b}');
    assert!(is_coloured(&["--color", "always"]) && !is_coloured(&["--color", "auto"]));
}

#[test]
fn help_explains_a_code_and_completions_know_the_commands() {
    assert!(gruntle(&["help", "stale-mock"]).run().exits(0).stdout.contains("Rename or remove the mock"));
    gruntle(&["help", "stale-mocks"]).run().exits(2);
    assert!(gruntle(&["completions", "bash"]).run().exits(0).stdout.contains("--reading"));
}

#[test]
fn a_closed_pipe_leaves_the_exit_status_as_it_is() {
    for (example, status) in [("examples/live", 0), ("examples/shared-state", 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = std::process::Command::new(gruntle_tests::gruntle_binary());
        command.args(["check", "--json", example]).current_dir(gruntle_tests::repository());
        let output = command.stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(status), &b""[..]));
    }
}

#[cfg(unix)]
#[test]
fn a_place_above_a_linked_folder_can_be_opened() {
    let tree = Tree::copy_of("examples/shared-state");
    std::fs::create_dir(tree.path().join("links")).unwrap();
    std::os::unix::fs::symlink("../platform", tree.path().join("links/current")).unwrap();
    let text = tree.gruntle(&["check", "links/current/"]).run().exits(1).stdout;
    assert!(text.contains("--> links/current/../root.hcl:12:5"), "{text}");
}

#[test]
fn a_long_comment_is_cut_to_what_github_takes() {
    let long = "x".repeat(100);
    let change = |index| {
        let change = json!({ "actions": ["update"], "before": { "a": long }, "after": { "a": index } });
        json!({ "address": format!("a.b{index}"), "mode": "managed", "type": "a", "name": format!("b{index}"), "change": change })
    };
    let plan = json!({ "format_version": "1.2", "resource_changes": (0..600).map(change).collect::<Vec<_>>() });
    let tree = Tree::new([("plan.json", plan.to_string()), ("old/terragrunt.hcl", String::new())]);
    for index in 0..600 {
        tree.write(format!("new/{index}/terragrunt.hcl"), format!("inputs = {{ a = local.{long}{index} }}"));
    }
    for command in [&["ignore", "plan.json"][..], &["check", "new"], &["diff", "old", "new"]] {
        let page = tree.gruntle(command).args(&["--format", "markdown"]).run().stdout;
        assert!((50_000..65_536).contains(&page.len()), "{command:?}: {} bytes", page.len());
        assert!(page.ends_with("did not fit; `--json` has all.\n"), "{command:?}");
    }
}

#[test]
fn a_flag_that_names_no_folder_is_named() {
    for (flag, value) in [("--root", "README.md"), ("--source-map", "a=README.md")] {
        let error = gruntle(&["check", "examples/live", flag, value]).run().exits(1).stderr;
        assert_eq!(error, format!("error: cannot open the folder README.md of {flag}: not a directory\n"));
    }
}

#[test]
fn json_conflicts_with_a_format_wherever_it_stands() {
    let tree = Tree::new([("app/terragrunt.hcl", "")]);
    for args in [["--json", "check", "--format", "sarif"], ["check", "--format", "sarif", "--json"]] {
        assert!(tree.gruntle(&args).run().exits(2).stderr.contains("cannot be used with"));
    }
    tree.gruntle(&["--json", "check"]).run().exits(0);
}

#[test]
fn outputs_are_found_by_any_spelling_and_strays_are_named() {
    let app = "dependency \"db\" { config_path = \"../db\" }\ninputs = { url = dependency.db.outputs.url }";
    let outputs = r#"{ "./db/": { "url": "pg://db" }, "dbb": { "url": "typo" } }"#;
    let tree = Tree::new([("app/terragrunt.hcl", app), ("db/terragrunt.hcl", ""), ("outputs.json", outputs)]);
    let answer = tree.gruntle(&["render", "--json", "--outputs", "outputs.json"]).run().exits(0).json();
    assert_eq!(answer["units"]["app"]["config"]["inputs"]["url"], "pg://db");
    assert_eq!(answer["diagnostics"][0]["message"], "outputs are given for dbb, which is not a folder");
    assert_eq!(answer["diagnostics"][0]["severity"], "warning");
}

#[test]
fn a_folder_of_units_is_not_called_a_dot() {
    let printed = Tree::new([("app/terragrunt.hcl", "")]).gruntle(&["explain", "."]).run().exits(1).stdout;
    assert!(printed.contains("the evaluated folder is not a unit") && printed.contains("such as app"), "{printed}");
}
