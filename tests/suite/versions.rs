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
        ("live/.config/mise.toml", "[tools.terragrunt]\nversion = \"0.82.5\"", "0.82.5 version-file"),
        ("live/.terragrunt-version", "~> 0.83.0", "0.83 version-file"),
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
        ("main.tf", local("nonsensitive(1)"), terraform, "1.6.6", "1.7.0"),
        ("main.tf", "removed {\n from = a.b\n lifecycle { destroy = true }\n}".into(), tofu, "1.9.4", "1.10.0"),
        ("main.tf", "output \"o\" { value = [sensitive(1)] != null }".into(), tofu, "1.11.5", "1.12.0"),
        ("main.tf", "terraform { required_version = \">= 1.9\" }".into(), terraform, "1.8.5", "1.9.0"),
        ("main.tf", "terraform { required_version = \"< 1.9\" }".into(), tofu, "1.11.5", "1.12.0"),
        ("terragrunt.hcl", "terragrunt_version_constraint = \">= 1.0\"".into(), terragrunt, "0.99.0", "1.0"),
        ("terragrunt.hcl", "skip = false".into(), terragrunt, "0.93.0", "0.92.1"),
        ("terragrunt.hcl", "errors {}".into(), terragrunt, "0.69.5", "0.69.6"),
    ] {
        let tree = Tree::new([("other.tf", ""), (file, text.as_str())]);
        assert_eq!(errors(&tree), [""; 0], "{text}");
        tree.write(pin, accepting);
        assert_eq!(errors(&tree), [""; 0], "{text}");
        tree.write(pin, refusing);
        // The error is at the line in question, and not any error.
        let answer = tree.gruntle(&["check", "--json"]).unpinned().run().exits(1).json();
        assert_eq!((errors(&tree).len(), &answer["diagnostics"][0]["file"]), (1, &json!(file)), "{text}");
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
fn a_replacement_that_keeps_the_old_object_loses_no_data() {
    let bucket = |name: &str, lifecycle: &str| {
        format!("resource \"aws_s3_bucket\" \"logs\" {{\n bucket = \"{name}\"\n lifecycle {{ {lifecycle} }}\n}}")
    };
    for (lifecycle, codes) in [("destroy = false", vec![]), ("", vec!["data-destroyed".to_owned()])] {
        let found = change(Some((".opentofu-version", "1.12.6")), &bucket("a", lifecycle), &bucket("b", lifecycle));
        assert_eq!(found, (codes, json!({"aws_s3_bucket.logs": "replace"})), "{lifecycle}");
    }
}

#[test]
fn a_collision_under_older_versions_is_possible() {
    let tree = Tree::copy_of("tests/faults/versions/old-runs-in-place");
    tree.remove(".terragrunt-version");
    let printed = tree.gruntle(&["check"]).unpinned().run().exits(0).stdout;
    assert!(printed.contains("under Terragrunt up to 0.x, but not under later versions"), "{printed}");
    let state = tree.gruntle(&["state", "--json"]).unpinned().run().exits(0).json();
    assert_eq!(state["collisions"][0]["certainty"], "possible");
    assert!(state["diagnostics"][0]["message"].as_str().unwrap().contains("up to 0.x"), "{state}");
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
    for (command, count) in [("apply", 1), ("init", 0)] {
        let hook = format!("before_hook \"h\" {{\n commands = [\"{command}\"]\n execute = [\"true\"]\n}}");
        tree.write("live/app/terragrunt.hcl", format!("terraform {{\n source = \"../../modules//app\"\n{hook}\n}}"));
        assert_eq!(errors(&tree).len(), count, "{command}");
    }
    tree.write("live/app/terragrunt.hcl", "terraform { source = \"../..//modules/app\" }");
    assert_eq!(errors(&tree), [""; 0]);
}

#[test]
fn a_lock_file_that_init_renews_is_no_error() {
    let tree = Tree::copy_of("tests/faults/versions/report-lock-mismatch");
    for upgrade in ["arguments = [\"-upgrade\"]", "env_vars = { TF_CLI_ARGS = \"-upgrade\" }"] {
        let arguments = format!("extra_arguments \"u\" {{\n commands = [\"init\"]\n {upgrade}\n}}");
        tree.write("u/terragrunt.hcl", format!("terraform {{\n source = \"../m\"\n{arguments}\n}}"));
        assert_eq!(errors(&tree), [""; 0]);
    }
}

#[test]
fn a_lock_file_is_held_to_the_rules_for_providers() {
    for (constraint, locked, count) in [("~> 5", "5.9.0", 0), ("~> 5", "6.1.0", 1), ("~> 5.1.0-beta1", "5.1.0", 0)] {
        let module = format!("terraform {{\n required_providers {{\n aws = {{ version = \"{constraint}\" }}\n}}\n}}");
        let lock = format!("provider \"registry.opentofu.org/hashicorp/aws\" {{ version = \"{locked}\" }}");
        assert_eq!(
            errors(&Tree::new([("main.tf", module), (".terraform.lock.hcl", lock)])).len(),
            count,
            "{constraint}"
        );
    }
}

#[test]
fn a_pin_older_than_the_supported_ones_keeps_its_functions() {
    let tree = Tree::new([("main.tf", "locals { x = list(1) }"), (".terraform-version", "0.14.7")]);
    assert_eq!(errors(&tree), [""; 0]);
    tree.remove(".terraform-version");
    assert!(matches!(&errors(&tree)[..], [only] if only.contains("`list`")), "{:?}", errors(&tree));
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

#[test]
fn a_bare_removed_block_means_what_the_tool_says() {
    let (old, new) = (
        format!("{KEEP}resource \"terraform_data\" \"db\" {{}}"),
        format!("{KEEP}removed {{ from = terraform_data.db }}"),
    );
    for (pin, action) in [
        (None, "unknown"),
        (Some((".opentofu-version", "1.11.5")), "forget"),
        (Some((".terraform-version", "1.15.5")), "delete"),
    ] {
        let (codes, actions) = change(pin, &old, &new);
        assert_eq!(actions["terraform_data.db"], action);
        assert_eq!(codes.contains(&"version-dependent".to_owned()), pin.is_none());
    }
}

fn evaluated(tree: &Tree, expression: &str) -> Value {
    tree.gruntle(&["eval", expression, "--json"]).unpinned().run().json()["value"].take()
}

#[test]
fn a_caught_error_follows_the_assumed_version() {
    let tree = Tree::new([("main.tf", "locals { x = can(contains([\"a\"], null)) }")]);
    assert_eq!(evaluated(&tree, "local.x"), false);
    tree.write(".terraform-version", "1.16.0");
    assert_eq!(evaluated(&tree, "local.x"), true);
}

#[test]
fn a_tofu_file_outweighs_a_guess_at_terraform() {
    let lock = "provider \"registry.terraform.io/hashicorp/null\" { version = \"3.2.0\" }";
    let tree = Tree::new([("main.tofu", "locals {}"), (".terraform.lock.hcl", lock)]);
    assert_eq!(assumed(tree.gruntle(&["check", "--json"]).unpinned()), ["opentofu 1.12 default"]);
}

#[test]
fn only_a_tofu_file_can_rule_out_the_newest_opentofu() {
    let text = "terraform { required_version = \"~> 1.9.0\" }\nresource \"terraform_data\" \"r\" {\n lifecycle { enabled = true }\n}";
    assert_eq!(errors(&Tree::new([("main.tf", text)])), [""; 0]);
    assert!(errors(&Tree::new([("main.tofu", text)]))[0].contains("OpenTofu 1.9 does not accept `enabled`"));
}

#[test]
fn keys_that_a_plan_knows_are_no_error() {
    let each = |keys: &str| format!("resource \"terraform_data\" \"each\" {{ for_each = {keys} }}\n");
    let certificate = "resource \"aws_acm_certificate\" \"c\" { domain_name = \"example.com\" }\n";
    let new = "resource \"terraform_data\" \"new\" {}\n";
    for (others, keys, is_refused) in [
        (certificate, "{ for it in aws_acm_certificate.c.domain_validation_options : it.domain_name => it }", false),
        (certificate, "toset([aws_acm_certificate.c.arn])", true),
        (new, "terraform_data.new.id != null ? { a = 1 } : {}", false),
        (new, "toset([terraform_data.new.id])", true),
        ("", "toset([plantimestamp()])", false),
        ("", "toset([timestamp()])", true),
    ] {
        let (codes, _) = change(None, KEEP, &[KEEP, others, &each(keys)].concat());
        assert_eq!(codes.contains(&"unknown-keys".to_owned()), is_refused, "{keys}");
    }
    let module = each("toset([var.time])") + "variable \"time\" {}";
    assert_eq!(
        errors(&Tree::new([("terragrunt.hcl", "inputs = { time = timestamp() }"), ("main.tf", &module)])),
        [""; 0]
    );
}

#[test]
fn a_provider_is_only_missed_by_an_instance_that_is_there() {
    for (count, severity) in [("1", "error"), ("var.on ? 1 : 0", "warning")] {
        let old = format!(
            "variable \"on\" {{}}\nprovider \"aws\" {{ alias = \"x\" }}\n\
             resource \"aws_vpc\" \"a\" {{\n provider = aws.x\n count = {count}\n}}"
        );
        let tree = Tree::new([("old/main.tf", &*old), ("new/main.tf", KEEP)]);
        let found = tree.gruntle(&["diff", "old", "new", "--json"]).run().json()["units"]["."]["diagnostics"].take();
        let removed = found.as_array().unwrap().iter().find(|it| it["code"] == "provider-removed");
        assert_eq!(removed.unwrap()["severity"], severity);
    }
}

#[test]
fn terragrunt_can_lock_a_state_out_unless_it_is_new_or_the_environment_has_a_say() {
    let unit = |key: &str, encryption: &str| {
        format!(
            "remote_state {{\n backend = \"gcs\"\n generate = {{ path = \"b.tf\", if_exists = \"overwrite\" }}\n \
             config = {{ bucket = \"b\", prefix = \"{key}\" }}\n {encryption}\n}}"
        )
    };
    let encryption = "encryption = { key_provider = \"pbkdf2\", passphrase = \"dummy of some length\" }";
    let tree = Tree::new([("main.tf", KEEP), ("terragrunt.hcl", &unit("a", ""))]);
    tree.commit();
    let diff = || tree.gruntle(&["diff", "--since", "HEAD"]);
    tree.write("terragrunt.hcl", unit("a", encryption));
    assert!(diff().run().stdout.contains("state-locked-out"));
    assert!(!diff().env("TF_ENCRYPTION", "state {}").run().stdout.contains("state-locked-out"));
    tree.write("terragrunt.hcl", unit("b", encryption));
    assert!(!diff().run().stdout.contains("state-locked-out"));
}

#[test]
fn base64gzip_changes_with_its_argument_alone() {
    let module = |text: &str, more: &str| {
        format!("resource \"terraform_data\" \"a\" {{ triggers_replace = base64gzip({text}) }}\n{more}")
    };
    let action = |new: &str| change(None, &module("\"ab\"", ""), new).1["terraform_data.a"].take();
    assert_eq!(action(&module("join(\"\", [\"a\", \"b\"])", KEEP)), "no-op");
    assert_ne!(action(&module("\"ac\"", "")), "no-op");
}
