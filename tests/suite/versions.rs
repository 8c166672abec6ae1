//! How each unit's tool and versions are chosen, and what follows from them.

use gruntle::api::VarsRequest;
use gruntle::{Engine, MemoryVfs, Setup};
use gruntle_tests::{Run, Tree};
use serde_json::{Value, json};

const MODULE: (&str, &str) = ("live/app/main.tf", "variable \"n\" {}");

/// Each version that an answer assumed, as `PROGRAM VERSION CHOSEN_BY`.
fn assumed(run: Run) -> Vec<String> {
    let answer = run.run().json();
    let words = |it: &Value| ["program", "version", "chosen_by"].map(|key| it[key].as_str().unwrap()).join(" ");
    answer["coverage"]["versions"].as_array().unwrap().iter().map(words).collect()
}

/// The code and message of each error that `check` finds with only the files to go by.
fn errors(tree: &Tree) -> Vec<String> {
    let answer = tree.gruntle(&["check", "--json"]).unpinned().run().json();
    let errors = answer["diagnostics"].as_array().unwrap().iter().filter(|it| it["severity"] == "error");
    errors.map(|it| format!("{}: {}", it["code"].as_str().unwrap(), it["message"].as_str().unwrap())).collect()
}

#[test]
fn each_way_to_pin_beats_those_before_it() {
    let tree = Tree::new([MODULE, ("live/app/terragrunt.hcl", "")]);
    let check = || tree.gruntle(&["check", "--json", "--no-env"]).unpinned();
    assert_eq!(assumed(check()), ["terragrunt 1.1 default", "opentofu 1.12 default"]);
    for (file, text, expected) in [
        ("live/app/terragrunt.hcl", "terragrunt_version_constraint = \">= 0.70, < 0.80\"", "0.79 constraint"),
        (".tool-versions", "nodejs 20\r\nterragrunt 0.81.0 # old\r\n", "0.81.0 version-file"),
        ("mise.toml", "[env]\nterragrunt = '1'\n[tools]\nterragrunt = { version = '0.82' }", "0.82 version-file"),
        ("live/.terragrunt-version", "\u{feff}v0.83.1\r\n", "0.83.1 version-file"),
        ("gruntle.hcl", "versions { terragrunt = \"0.84.0\" }", "0.84.0 project-file"),
    ] {
        tree.write(file, text);
        assert_eq!(assumed(check())[0], format!("terragrunt {expected}"));
    }
    let with_variable = || check().env("GRUNTLE_TERRAGRUNT_VERSION", "0.85.1");
    assert_eq!(assumed(with_variable())[0], "terragrunt 0.85.1 environment");
    assert_eq!(assumed(with_variable().args(&["--terragrunt-version", "1.0"]))[0], "terragrunt 1.0 setup");
}

#[test]
fn the_files_choose_the_tool() {
    let lock = "provider \"registry.terraform.io/hashicorp/null\" { version = \"3.2.0\" }";
    for (file, text, expected) in [
        (".terraform-version", "1.9.8", "terraform 1.9.8 version-file"),
        (".terraform-version", "latest:^1.9", "terraform 1.16 default"),
        (".tool-versions", "terraform 1.9.8\nopentofu 1.10.2", "opentofu 1.10.2 version-file"),
        ("gruntle.hcl", "versions { terraform = \"1.7\" }", "terraform 1.7 project-file"),
        ("live/app/.terraform.lock.hcl", lock, "terraform 1.16 default"),
        ("live/app/terragrunt.hcl", "terraform_binary = \"/usr/bin/terraform\"", "terraform 1.16 default"),
        ("live/app/versions.tf", "terraform { required_version = \"~> 1.5.0\" }", "terraform 1.5 constraint"),
        ("live/app/versions.tf", "terraform { required_version = \"~> 1.9.0\" }", "opentofu 1.9 constraint"),
    ] {
        let tree = Tree::new([MODULE, ("live/app/terragrunt.hcl", ""), (file, text)]);
        assert_eq!(assumed(tree.gruntle(&["check", "--json"]).unpinned())[1], expected, "{file}: {text}");
    }
}

#[test]
fn what_is_no_version_is_an_error() {
    let tree = Tree::new([MODULE, ("live/app/terragrunt.hcl", "")]);
    let printed = tree.gruntle(&["check", "--opentofu-version", "newest"]).run().exits(1).stdout;
    assert!(printed.contains("the version given for OpenTofu is not a version"), "{printed}");
    tree.write("gruntle.hcl", "versions { opentofu = 1.10 }");
    assert!(errors(&tree)[0].starts_with("invalid-value: `opentofu` must be a release"));
}

#[test]
fn units_that_share_files_keep_their_own_versions() {
    let shared = "locals { n = constraint_check(\"1.0\", \"> 0\") }";
    let unit = "inputs = read_terragrunt_config(\"../shared.hcl\").locals\nterraform { source = \"../m\" }";
    let mut files = vec![("shared.hcl".to_owned(), shared), ("m/main.tf".to_owned(), "variable \"n\" {}")];
    for (name, version) in [("a", "1.0.6"), ("b", "0.80.0"), ("c", "1.1.3")] {
        files.extend([(format!("{name}/terragrunt.hcl"), unit), (format!("{name}/.terragrunt-version"), version)]);
    }
    let answer = Tree::new(files).gruntle(&["check", "--json"]).unpinned().run().exits(1).json();
    assert_eq!(answer["diagnostics"].as_array().unwrap().len(), 1, "{answer}");
    assert_eq!(answer["diagnostics"][0]["units"], json!(["b"]));
}

#[test]
fn an_engine_follows_a_pin_that_comes_or_goes() {
    let unit = "feature \"n\" { default = 3 }\ninputs = { n = feature.n.value == 3 }";
    let mut engine = Engine::new(MemoryVfs::from_iter([MODULE, ("live/app/terragrunt.hcl", unit)]), Setup::default());
    let ask = |engine: &mut Engine| {
        let answer = serde_json::to_value(engine.vars(&VarsRequest::default())).unwrap();
        let summary = answer["coverage"]["summary"].as_str().unwrap();
        (answer["units"]["live/app"]["variables"]["n"].clone(), summary.contains("Assumed Terragrunt 1.1;"))
    };
    assert_eq!(ask(&mut engine), (json!("true"), true));
    for (file, text) in [(".terragrunt-version", "1.0.6"), ("gruntle.hcl", "versions { terragrunt = \"1.0\" }")] {
        engine.set_file(file, text);
        assert_eq!(ask(&mut engine), (json!("false"), false), "{file}");
        engine.remove_file(file);
        assert_eq!(ask(&mut engine), (json!("true"), true), "{file}");
    }
}

#[test]
fn what_a_version_lacks_is_an_error_only_if_it_is_pinned() {
    let (tofu, terraform, terragrunt) = (".opentofu-version", ".terraform-version", ".terragrunt-version");
    let s3 = |argument| format!("terraform {{\n backend \"s3\" {{\n bucket = \"b\"\n key = \"k\"\n {argument}\n}}\n}}");
    let lifecycle = |argument| format!("resource \"terraform_data\" \"r\" {{\n lifecycle {{ {argument} }}\n}}");
    let local = |expr| format!("locals {{ x = {expr} }}");
    for (file, text, pin, refusing, accepting) in [
        ("main.tf", s3("use_lockfile = true"), terraform, "1.9.8", "1.10.0"),
        ("main.tf", s3("role_arn = \"r\""), terraform, "1.10.0", "1.9.8"),
        ("main.tf", lifecycle("enabled = true"), tofu, "1.10.9", "1.11.0"),
        ("main.tf", lifecycle("destroy = false"), terraform, "1.15.5", "1.16.0"),
        ("main.tf", local("element([1], -1)"), terraform, "1.9.8", "1.10.0"),
        ("main.tf", local("issensitive(1)"), terraform, "1.7.5", "1.8.0"),
        ("main.tf", local("false && {}.a"), terraform, "1.11.4", "1.12.0"),
        ("main.tf", "variable \"v\" { deprecated = \"old\" }".into(), tofu, "1.9.4", "1.10.0"),
        ("terragrunt.hcl", "skip = false".into(), terragrunt, "0.93.0", "0.92.1"),
        ("terragrunt.hcl", "errors {}".into(), terragrunt, "0.69.5", "0.69.6"),
    ] {
        let tree = Tree::new([("other.tf", ""), (file, text.as_str())]);
        assert_eq!(errors(&tree), [""; 0], "{text}");
        tree.write(pin, accepting);
        assert_eq!(errors(&tree), [""; 0], "{text}");
        tree.write(pin, refusing);
        assert_eq!(errors(&tree).len(), 1, "{text}");
    }
}

/// The codes of the findings, and the action on each resource, when `main.tf` goes from `old` to `new`.
fn change(pin: Option<(&str, &str)>, old: &str, new: &str) -> (Vec<String>, Value) {
    let tree = Tree::new([("old/main.tf", old), ("new/main.tf", new)]);
    pin.into_iter()
        .for_each(|(file, version)| ["old", "new"].iter().for_each(|it| tree.write(format!("{it}/{file}"), version)));
    let answer = tree.gruntle(&["diff", "old", "new", "--all", "--json"]).unpinned().run().json();
    let unit = &answer["units"]["."];
    let codes = unit["diagnostics"].as_array().unwrap().iter().map(|it| it["code"].as_str().unwrap().to_owned());
    let actions = unit["resources"].as_object().unwrap().iter().map(|(name, it)| (name.clone(), it["action"].clone()));
    (codes.collect(), Value::Object(actions.collect()))
}

const KEEP: &str = "resource \"terraform_data\" \"keep\" {}\n";

#[test]
fn where_versions_disagree_an_action_is_unknown() {
    let triggered =
        "resource \"terraform_data\" \"keep\" {\n lifecycle { replace_triggered_by = [terraform_data.new] }\n}
        resource \"terraform_data\" \"new\" {}";
    let (codes, actions) = change(None, KEEP, triggered);
    assert_eq!((codes, &actions["terraform_data.keep"]), (vec!["version-dependent".to_owned()], &json!("unknown")));

    let kept = format!("{KEEP}resource \"terraform_data\" \"db\" {{\n lifecycle {{ destroy = false }}\n}}");
    for (pin, action) in [
        (None, "unknown"),
        (Some((".opentofu-version", "1.12.6")), "forget"),
        (Some((".terraform-version", "1.16.0")), "delete"),
    ] {
        assert_eq!(change(pin, &kept, KEEP).1["terraform_data.db"], action, "{pin:?}");
    }
}

#[test]
fn a_collision_under_older_versions_is_possible() {
    let tree = Tree::copy_of("tests/faults/versions/old-runs-in-place");
    tree.remove(".terragrunt-version");
    let printed = tree.gruntle(&["check"]).unpinned().run().exits(0).stdout;
    assert!(printed.contains("under Terragrunt up to 0.x, but not under later versions"), "{printed}");
}

#[test]
fn moved_blocks_that_the_tools_refuse_are_errors() {
    let moved = |from: &str, to: &str| format!("moved {{\n from = {from}\n to = {to}\n}}\n");
    let (a, b, keep) = ("terraform_data.a", "terraform_data.b", "terraform_data.keep");
    for (blocks, expected) in [
        (moved(a, b) + &moved(b, keep) + &moved(b, keep), None),
        (moved("module.m[0]", "module.m") + &moved("terraform_data.keep[0]", keep), None),
        (moved(a, a), Some("moved to itself")),
        (moved(keep, a), Some("still declared")),
        (moved("module.m", "module.n"), Some("still declared")),
        (moved(a, "module.m"), Some("only one of them is a module")),
        (moved(a, keep) + &moved(b, keep), Some("both terraform_data.a and terraform_data.b")),
        (moved("module.m.terraform_data.a", b), Some("is moved both to")),
        (moved(a, b) + &moved(b, a), Some("in a cycle")),
    ] {
        let root = format!("{KEEP}module \"m\" {{ source = \"./m\" }}\n{blocks}");
        let found = errors(&Tree::new([("main.tf", root), ("m/main.tf", format!("{KEEP}{}", moved(a, keep)))]));
        assert_eq!(found.len(), usize::from(expected.is_some()), "{blocks}{found:?}");
        assert!(expected.is_none_or(|text| found[0].contains(text)), "{blocks}{found:?}");
    }
}

#[test]
fn a_module_must_be_in_the_copy_at_any_depth() {
    let tree = Tree::new([
        ("live/app/terragrunt.hcl", "terraform { source = \"../../modules//app\" }"),
        ("modules/app/main.tf", "module \"a\" { source = \"../label\" }"),
        ("modules/label/main.tf", "module \"b\" { source = \"../../shared\" }"),
        ("shared/main.tf", KEEP),
    ]);
    assert_eq!(errors(&tree), ["module-not-copied: Terragrunt does not copy ../../shared to where it runs the unit"]);
    tree.write("live/app/terragrunt.hcl", "terraform { source = \"../..//modules/app\" }");
    assert_eq!(errors(&tree), [""; 0]);
}

#[test]
fn a_lock_file_that_init_renews_is_no_error() {
    let tree = Tree::copy_of("tests/faults/versions/report-lock-mismatch");
    let arguments = "extra_arguments \"u\" {\n commands = [\"init\"]\n arguments = [\"-upgrade\"]\n}";
    tree.write("u/terragrunt.hcl", format!("terraform {{\n source = \"../m\"\n{arguments}\n}}"));
    assert_eq!(errors(&tree), [""; 0]);
}

#[test]
fn encryption_can_change_only_through_a_fallback() {
    let encrypted = |phrase: &str, fallback: &str| {
        format!(
            "{KEEP}terraform {{\n encryption {{
               key_provider \"pbkdf2\" \"k\" {{ passphrase = \"{phrase} dummy of some length\" }}
               method \"aes_gcm\" \"m\" {{ keys = key_provider.pbkdf2.k }}
               method \"unencrypted\" \"u\" {{}}
               state {{\n method = method.aes_gcm.m\n {fallback}\n }}\n }}\n}}"
        )
    };
    let codes = |old: &str, new: &str| change(None, old, new).0;
    assert_eq!(codes(KEEP, &encrypted("a", "")), ["state-locked-out"]);
    assert_eq!(codes(KEEP, &encrypted("a", "fallback { method = method.unencrypted.u }")), [""; 0]);
    assert_eq!(codes(&encrypted("a", ""), &encrypted("b", "")), ["state-locked-out"]);
}

#[test]
fn a_pin_older_than_the_supported_ones_keeps_its_functions() {
    let tree = Tree::new([("main.tf", "locals { x = list(1) }"), (".terraform-version", "0.14.7")]);
    assert_eq!(errors(&tree), [""; 0]);
    tree.remove(".terraform-version");
    assert_eq!(errors(&tree).len(), 1);
}

#[test]
fn a_stack_and_a_registry_follow_the_version_files_of_their_folder() {
    let unit = "terraform { source = \"tfr:///acme/vpc/aws?version=1.0.0\" }";
    let tree = Tree::new([("a/terragrunt.hcl", unit), ("b/terragrunt.hcl", unit), ("b/.terraform-version", "1.9.8")]);
    let packages =
        tree.gruntle(&["fetch", "--dry-run", "--store=store", "--json"]).unpinned().run().json()["packages"].take();
    let hosts =
        packages.as_array().unwrap().iter().map(|it| it["package"].as_str().unwrap().split('/').next().unwrap());
    assert_eq!(hosts.collect::<Vec<_>>(), ["registry.opentofu.org", "registry.terraform.io"]);

    let stack = "locals { x = deep_merge({}, {}) }\nunit \"a\" {\n source = \"../a\"\n path = \"a\"\n}";
    tree.write("s/terragrunt.stack.hcl", stack);
    assert_eq!(errors(&tree), [""; 0]);
    tree.write("s/.terragrunt-version", "1.0.0");
    assert_eq!(errors(&tree), ["version-mismatch: Terragrunt 1.0.0 does not accept `deep_merge`"]);
}
