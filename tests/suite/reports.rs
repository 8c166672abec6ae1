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
                    in 1 unit: a,b %25\nChecked 1 unit in full: 0 errors, 1 warning.\n";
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
    let tree = Tree::new([("a/terragrunt.hcl", "inputs = { a = file(get_env(\"OWNER\")) }")]);
    let shows = |format| {
        tree.gruntle(&["check", "--format", format]).env("OWNER", "hunter2").run().exits(1).stdout.contains("hunter2")
    };
    assert_eq!(["text", "github", "sarif", "markdown"].map(shows), [true, false, false, false]);
}

#[test]
fn inside_a_unit_it_says_how_far_it_looked() {
    let text = Tree::copy_of("examples/live").gruntle(&["check"]).dir("dev/eu-west-1/app").run().exits(0).stdout;
    let expected = "Checked 1 unit in full: nothing wrong.\nThis folder is a unit, and collisions were only sought in it and below it.\n";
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
    tree.gruntle(&["--json", "check"]).unpinned().run().exits(0);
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

/// What a runner or a terminal would act on, with a mark by which to find it.
const PLANTED: &str =
    "::warning::planted ##[error]a ##vso[task.complete]b \u{1b}[31mred \u{7f}\u{85}\u{202e}\r\n::error::c";

/// A unit with that text in its folder's name, a file's name, keys, values, a comment and a finding.
fn planted() -> Tree {
    let quoted = json!(PLANTED).to_string();
    let module = "terraform {\n  backend \"local\" {}\n}\nvariable \"v\" {}\nresource \"terraform_data\" \"a\" {\n  \
         for_each = var.v\n  triggers_replace = each.value\n}\n";
    let plan = json!({"resource_changes": [{"address": PLANTED, "change":
        {"actions": ["update"], "before": {PLANTED: 1}, "after": {PLANTED: PLANTED}}}]});
    let tree = Tree::new([
        (format!("{PLANTED}/main.tf"), module.to_owned()),
        (format!("{PLANTED}/{PLANTED}.auto.tfvars"), format!("v = {{ {quoted} = {quoted} }}\n")),
        ("broken/terragrunt.hcl".into(), format!("inputs = {{ {quoted} = file({quoted}) }} # ##[x] \u{1b}[31mred\n")),
        ("plan.json".into(), plan.to_string()),
    ]);
    tree.commit();
    tree.write(format!("{PLANTED}/z.auto.tfvars"), format!("v = {{ {quoted} = [{quoted}] }}\n"));
    tree
}

#[cfg(unix)]
#[test]
fn no_text_from_a_tree_starts_a_workflow_command_or_carries_a_control_character() {
    let tree = planted();
    let commands: [(&[&str], &[&str]); 14] = [
        (&["check"], &["github", "sarif", "markdown"]),
        (&["diff", "--since", "HEAD"], &["markdown", "matrix"]),
        (&["snapshot"], &[]),
        (&["triggers"], &[]),
        (&["render"], &[]),
        (&["vars", PLANTED], &["tfvars"]),
        (&["state"], &[]),
        (&["explain", PLANTED, "var.v"], &[]),
        (&["eval", "var.v", "--unit", PLANTED], &[]),
        (&["list"], &["summary", "paths"]),
        (&["graph"], &["order", "dot", "mermaid"]),
        (&["atlantis"], &[]),
        (&["ignore", "plan.json"], &["markdown"]),
        (&["check", ".", PLANTED], &[]),
    ];
    for (command, formats) in commands {
        let formats = formats.iter().map(|format| vec!["--format", format]);
        for flags in formats.chain([vec![], vec!["--json"], vec!["--color", "always"]]) {
            let done = tree.gruntle(command).args(&flags).run();
            let printed = format!("{}\n{}", done.stdout, done.stderr);
            let context = format!("{command:?} {flags:?} printed\n{}", printed.escape_debug());
            assert!(printed.contains("planted"), "{context}");
            assert!(!["##[", "##vso[", "\u{1b}[31mred", "\u{202e}"].iter().any(|it| printed.contains(it)), "{context}");
            let is_style = |each: char| each == '\u{1b}' && flags.contains(&"always");
            assert!(!printed.contains(|each: char| each.is_control() && each != '\n' && !is_style(each)), "{context}");
            let is_ours = |line: &str| flags.contains(&"github") && line.contains(" title=");
            assert!(printed.lines().all(|line| !line.trim_start().starts_with("::") || is_ours(line)), "{context}");
        }
    }
}

#[cfg(unix)]
#[test]
fn formats_for_programs_lose_nothing_to_escaping() {
    let (tree, value) = (planted(), json!({ PLANTED: [PLANTED] }));
    assert_eq!(tree.gruntle(&["render", "--json"]).run().json()["units"][PLANTED]["config"]["variables"]["v"], value);

    tree.write("copy/main.tf", "variable \"v\" {}");
    tree.write("copy/terraform.tfvars", tree.gruntle(&["vars", PLANTED, "--format", "tfvars"]).run().exits(0).stdout);
    assert_eq!(tree.gruntle(&["vars", "copy", "--json"]).run().json()["units"]["."]["variables"]["v"], value);

    // Atlantis takes no folder with a bracket in its name.
    let folder = PLANTED.replace('[', "(");
    tree.write(format!("{folder}/terragrunt.hcl"), "");
    tree.write("copy/atlantis.yaml", tree.gruntle(&["atlantis"]).run().stdout);
    let dir = tree.gruntle(&["eval", "yamldecode(file(\"atlantis.yaml\")).projects[0].dir", "--json"]).dir("copy");
    assert_eq!(dir.run().exits(0).json()["value"], folder);
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_write_is_reported() {
    for args in [&["check", "--json"][..], &["render", "--json"], &["check", "--format", "sarif"], &["state"]] {
        let mut command = std::process::Command::new(gruntle_tests::gruntle_binary());
        command.args(args).current_dir(gruntle_tests::repository().join("examples"));
        let done = command.stdout(std::fs::File::create("/dev/full").unwrap()).output().unwrap();
        let said = String::from_utf8(done.stderr).unwrap();
        assert_eq!(done.status.code(), Some(1), "{args:?}");
        assert!(said.starts_with("error: cannot write to standard output: No space left"), "{args:?}: {said}");
    }
}

#[test]
fn a_finding_without_a_place_gets_a_file_and_a_line_in_sarif() {
    let resource = ("live/catalog/main.tf", "resource \"terraform_data\" \"a\" {}");
    let unit = ("live/catalog/terragrunt.hcl", "");
    let stack = ("live/prod/terragrunt.stack.hcl", "unit \"a\" {\n source = \"../catalog\"\n path = \"a\"\n}");
    for (files, file) in [
        (vec![resource, unit], "live/catalog/terragrunt.hcl"),
        (vec![resource, unit, stack], "live/prod/terragrunt.stack.hcl"),
        (vec![("live/docs/README.md", "No units here.")], "live/docs/README.md"),
    ] {
        let tree = Tree::new(files);
        tree.commit();
        let log: serde_json::Value = serde_json::from_str(&report(&tree, "sarif")).unwrap();
        let place = json!({ "artifactLocation": { "uri": file }, "region": { "startLine": 1 } });
        assert_eq!(log["runs"][0]["results"][0]["locations"][0]["physicalLocation"], place);
    }
    let run = &Tree::empty().gruntle(&["check", "--format", "sarif"]).run().exits(1).json()["runs"][0];
    assert_eq!(run["results"], json!([]));
    assert_eq!(run["invocations"][0]["toolExecutionNotifications"][0]["level"], "error");
}

#[test]
fn sarif_keeps_within_what_github_takes_and_says_what_it_left_out() {
    const INPUTS: usize = 6_500;
    let names: String = (0..INPUTS).map(|index| format!("v{index} = 1\n")).collect();
    let tree = Tree::new([("z/terragrunt.hcl", "inputs = { a = local.absent }")]);
    for unit in ["a", "b", "c", "d"] {
        tree.write(format!("{unit}/terragrunt.hcl"), format!("inputs = {{\n{names}}}\n"));
        tree.write(format!("{unit}/main.tf"), "output \"id\" { value = 1 }");
    }
    let done = tree.gruntle(&["check", "--format", "sarif"]).run().exits(1);
    let run = &done.json()["runs"][0];
    let kept = run["results"].as_array().unwrap().len();
    assert!(kept <= 25_000 && done.stdout.len() < 10_000_000, "{kept} results in {} bytes", done.stdout.len());
    assert_eq!(run["results"][0]["level"], "error");
    let said = &run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"];
    assert_eq!(*said, format!("{} more findings did not fit; `gruntle check --json` has all.", 4 * INPUTS + 1 - kept));
}

fn one_unit() -> Tree {
    Tree::new([("tree/terragrunt.hcl", "inputs = { a = 1 }"), ("key", "a key")])
}

#[test]
fn a_snapshot_replaces_only_a_snapshot_or_an_empty_file() {
    let tree = one_unit();
    let snapshot = tree.gruntle(&["snapshot", "tree"]).run().exits(0).stdout;
    let newer = "\u{feff}{\r\n\"version\": 99, \"format\": \"gruntle-snapshot\"}\r\n";
    for old in ["", &snapshot, newer] {
        tree.write("out", old);
        tree.gruntle(&["snapshot", "tree", "-o", "out"]).run().exits(0);
        assert_eq!(tree.read("out"), snapshot);
    }
    for old in ["a key", "{}", r#"{"format": "other"}"#, "{\"a\": {\"format\": \"gruntle-snapshot\"}}", &snapshot[..40]]
    {
        tree.write("out", old);
        assert!(tree.gruntle(&["snapshot", "tree", "-o", "out"]).run().exits(1).stderr.contains("is not a snapshot"));
        assert_eq!(tree.read("out"), old);
    }
}

#[test]
fn a_broken_unit_leaves_the_last_snapshot() {
    let tree = one_unit();
    tree.gruntle(&["snapshot", "tree", "-o", "good.json"]).run().exits(0);
    let good = tree.read("good.json");
    tree.write("tree/terragrunt.hcl", "inputs = {\n");
    for flags in [&[][..], &["--json"]] {
        tree.gruntle(&["snapshot", "tree", "-o", "good.json"]).args(flags).run().exits(1);
        assert_eq!(tree.read("good.json"), good);
    }
    tree.gruntle(&["snapshot", "tree", "-o", "first.json"]).run().exits(1);
    assert!(tree.read("first.json").contains("gruntle-snapshot"));
}

#[test]
fn a_snapshot_tells_its_warnings() {
    let tree = one_unit();
    tree.write("tree/terragrunt.hcl", "terraform { source = \"../absent\" }");
    assert!(tree.gruntle(&["snapshot", "tree"]).run().exits(0).stderr.starts_with("warning[module-not-found]"));
}

#[test]
fn the_library_gives_the_reports_that_the_command_prints() {
    let tree = Tree::copy_of("examples");
    tree.commit();
    let diff = json!({"operation": "diff", "before_dir": "../legacy-terragrunt"});
    let check = json!({"operation": "check"});
    let ignore = json!({"operation": "ignore", "plan_file": "plan.json"});
    for (command, dir, request, formats, status) in [
        (&["check"][..], "shared-state", check, &["text", "markdown", "github", "sarif"][..], "errors"),
        (&["state"], "shared-state", json!({"operation": "state"}), &["text"], "errors"),
        (&["triggers"], "replace-on-change", json!({"operation": "triggers"}), &["text"], "ok"),
        (&["diff", "legacy-terragrunt"], "live", diff, &["text", "markdown", "matrix"], "changes"),
        (&["ignore", "foreign-tags/plan.json"], "foreign-tags", ignore, &["text", "markdown"], "changes"),
    ] {
        let setup = gruntle_fs::locate(&tree.path().join(dir)).unwrap();
        let mut engine = gruntle::Engine::new(gruntle_fs::DiskVfs, setup);
        for format in formats {
            let mut request = request.clone();
            request["report"] = json!({"format": format, "dir": dir, "color": true});
            let answer: serde_json::Value = serde_json::from_str(&engine.call(&request.to_string()).unwrap()).unwrap();
            let flags = if *format == "text" { &[][..] } else { &["--format", format] };
            let printed =
                tree.gruntle(command).unpinned().args(&[dir, "--no-env", "--color=always"]).args(flags).run().stdout;
            assert_eq!(answer["report"], json!({"text": printed, "status": status}), "{request}");
        }
    }
}

#[test]
fn no_line_of_a_file_that_git_ignores_is_quoted() {
    let tree =
        Tree::new([("main.tf", "terraform {\n  backend \"local\" {}\n}\nvariable \"pin\" { type = list(any) }")]);
    tree.write("local.auto.tfvars", "pin = 4711\n");
    tree.git(&["init", "--quiet"]);
    for (ignored, is_quoted) in [("", true), ("*.tfvars", false)] {
        tree.write(".gitignore", ignored);
        for command in ["check", "vars"] {
            let text = tree.gruntle(&[command]).run().exits(1).stdout;
            assert!(text.contains("local.auto.tfvars:1") && text.contains("| pin = 4711") == is_quoted, "{text}");
        }
    }
}

#[test]
fn a_full_comment_still_shows_the_unit_that_destroys_most() {
    let backend = "terraform {\n  backend \"local\" {}\n}\n";
    let module = |count| format!("{backend}resource \"terraform_data\" \"a_rather_long_name\" {{ count = {count} }}");
    let tree = Tree::new([("a/main.tf", module(0)), ("z/main.tf", module(1200))]);
    tree.commit();
    tree.write("a/main.tf", module(1200));
    tree.write("z/main.tf", module(0));
    let comment = tree.gruntle(&["diff", "--since", "HEAD", "--format", "markdown"]).run().stdout;
    let (destroying, other) = comment.split_once("#### `z`").unwrap().1.split_once("#### `a`").unwrap();
    assert!(
        destroying.contains("\n-   ") && destroying.contains(" more lines\n") && other.contains("\n+   "),
        "{comment}"
    );
}

#[test]
fn a_comment_puts_what_destroys_first() {
    let module =
        |name| format!("terraform {{\n  backend \"local\" {{}}\n}}\nresource \"terraform_data\" \"{name}\" {{}}");
    let tree = Tree::new([("a/main.tf", module("r")), ("z/main.tf", module("r"))]);
    tree.commit();
    tree.write("a/more.tf", "resource \"terraform_data\" \"new\" {}");
    tree.write("z/main.tf", module("renamed"));
    let comment = tree.gruntle(&["diff", "--since", "HEAD", "--format", "markdown"]).run().stdout;
    assert!(comment.find("#### `z`").unwrap() < comment.find("#### `a`").unwrap(), "{comment}");
}
