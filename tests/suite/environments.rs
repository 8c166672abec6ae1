//! Environments, and the flags that stand for a command line. The cases are model-written.

use gruntle_tests::Tree;
use serde_json::{Value, json};

const APP: &str = r#"
terraform {
  backend "s3" {
    bucket = "b"
    region = "eu-west-1"
  }
}
variable "size" { default = 0 }
variable "db_password" { default = "" }
resource "terraform_data" "server" { count = var.size }
"#;

const PROJECT: &str = r#"
environment "dev" {
  units          = ["app"]
  var_files      = ["envs/dev.tfvars"]
  backend_config = { key = "${unit.path}/dev" }
}
environment "prod" {
  units         = ["app"]
  var_files     = ["envs/prod.tfvars"]
  backend_files = ["envs/prod.tfbackend"]
}
"#;

fn undescribed() -> Tree {
    Tree::new([
        ("app/main.tf", APP),
        ("app/envs/dev.tfvars", "size = 1"),
        ("app/envs/prod.tfvars", "size = 3"),
        ("app/envs/prod.tfbackend", "key = \"app/prod\""),
    ])
}

fn described() -> Tree {
    let tree = undescribed();
    tree.write("gruntle.hcl", PROJECT);
    tree.commit();
    tree
}

fn ask(tree: &Tree, args: &[&str]) -> Value {
    tree.gruntle(args).args(&["--json"]).run().json()
}

/// What `pointer` leads to in each unit of an answer.
fn each(answer: &Value, pointer: &str) -> Value {
    let units = answer["units"].as_object().unwrap().iter();
    units.map(|(name, unit)| (name.clone(), unit.pointer(pointer).cloned().unwrap_or_default())).collect()
}

fn codes(answer: &Value) -> Vec<&str> {
    answer["diagnostics"].as_array().unwrap().iter().map(|it| it["code"].as_str().unwrap()).collect()
}

#[test]
fn each_environment_has_its_own_variables_and_state() {
    let tree = described();
    assert_eq!(each(&ask(&tree, &["vars"]), "/variables/size"), json!({"app@dev": 1, "app@prod": 3}));
    assert_eq!(each(&ask(&tree, &["state"]), "/object"), json!({"app@dev": "app/dev", "app@prod": "app/prod"}));
    assert_eq!(each(&ask(&tree, &["list"]), "/environment"), json!({"app@dev": "dev", "app@prod": "prod"}));
    assert_eq!(ask(&tree, &["check"])["coverage"]["summary"], "Read 2 units in full.");
    assert_eq!(ask(&tree, &["eval", "var.size", "--unit", "app@prod"])["value"], 3);

    tree.write("app/envs/prod.tfbackend", "key = \"app/dev\"");
    let check = ask(&tree, &["check"]);
    assert_eq!(
        (codes(&check), &check["diagnostics"][0]["units"]),
        (vec!["state-collision"], &json!(["app@dev", "app@prod"]))
    );
}

#[test]
fn an_edit_for_one_environment_plans_that_one() {
    let tree = described();
    tree.gruntle(&["snapshot", "-o", "old.json"]).run().exits(0);
    tree.write("app/envs/prod.tfvars", "size = 2");
    for old in [&["diff", "--since", "HEAD"][..], &["diff", "old.json"]] {
        let diff = ask(&tree, old);
        assert_eq!(diff["affected"], json!(["app@prod"]));
        assert_eq!(diff["units"]["app@prod"]["resources"]["terraform_data.server[2]"]["action"], "delete");
    }
    let matrix = tree.gruntle(&["diff", "--since", "HEAD", "--format", "matrix"]).run().json();
    assert_eq!(matrix["include"], json!([{"unit": "app@prod", "dir": "app", "environment": "prod"}]));
}

#[test]
fn describing_the_environments_creates_and_removes_nothing() {
    let tree = undescribed();
    tree.commit();
    tree.gruntle(&["snapshot", "-o", "old.json"]).run().exits(0);
    tree.write("gruntle.hcl", PROJECT);
    assert_eq!(ask(&tree, &["diff", "--since", "HEAD"])["units"], json!({}));
    assert_eq!(
        each(&ask(&tree, &["diff", "old.json"]), "/change"),
        json!({"app@dev": "unknown", "app@prod": "unknown"})
    );
}

#[test]
fn one_environment_can_be_chosen() {
    let tree = described();
    let vars = ask(&tree, &["vars", "--environment", "prod"]);
    assert_eq!((each(&vars, "/variables/size"), &vars["coverage"]["excluded"]), (json!({"app@prod": 3}), &json!(1)));
    let mistyped = tree.gruntle(&["check", "--environment", "prd"]).run().exits(1);
    assert!(mistyped.stdout.contains("did you mean `prod`?"), "{}", mistyped.stdout);
}

#[test]
fn flags_stand_for_the_command_line() {
    let tree = undescribed();
    for args in
        [&["vars", "--var-file", "envs/prod.tfvars"][..], &["vars", "app", "--var-file", "app/envs/prod.tfvars"]]
    {
        let vars = ask(&tree, args);
        assert_eq!(vars["units"].as_object().unwrap().values().next().unwrap()["variables"]["size"], 3);
    }
    let vars =
        ask(&tree, &["vars", "--var-file", "envs/prod.tfvars", "--var", "size=7", "--var", "db_password=hunter2"]);
    assert_eq!(vars["units"]["app"]["variables"]["size"], "7");
    assert!(!vars.to_string().contains("hunter2"));
    assert_eq!(codes(&ask(&tree, &["check", "--var-file", "envs/qa.tfvars"])), ["invalid-request"]);
    assert_eq!(codes(&ask(&tree, &["check", "app", "--var", "sise=1"])), ["undeclared-input"]);

    tree.write("app/main.tf", APP.replace("bucket =", "key = \"k\"\nbucket ="));
    assert_eq!(ask(&tree, &["state", "--workspace", "qa"])["units"]["app"]["object"], "env:/qa/k");
}

#[test]
fn shared_terragrunt_files_are_evaluated_in_each_environment() {
    let block = |name: &str| {
        format!(
            "environment \"{name}\" {{\n units = [\"a\", \"b\"]\n env = {{ STAGE = \"{name}\" }}\n features = {{ tier = \"{name}\" }}\n \
             aws_account_id = \"{name}\"\n run_cmd = {{ \"git describe\" = \"{name}\" }}\n}}\n"
        )
    };
    let unit = "feature \"tier\" { default = \"none\" }\nlocals { it = read_terragrunt_config(\"../shared.hcl\").locals }\n\
                inputs = { all = \"${local.it.all} ${feature.tier.value}\" }\n";
    let shared = "locals { all = \"${get_env(\"STAGE\", \"none\")} ${get_aws_account_id()} ${run_cmd(\"--terragrunt-global-cache\", \"git\", \"describe\")}\" }";
    let tree = Tree::new([
        ("gruntle.hcl", block("dev") + &block("prod")),
        ("shared.hcl", shared.to_owned()),
        ("0/terragrunt.hcl", unit.to_owned()),
        ("a/terragrunt.hcl", unit.to_owned()),
        ("b/terragrunt.hcl", format!("{unit}dependency \"a\" {{ config_path = \"../a\" }}")),
    ]);
    let (dev, prod) = ("dev dev dev dev", "prod prod prod prod");
    let expected = json!({"0": null, "a@dev": dev, "a@prod": prod, "b@dev": dev, "b@prod": prod});
    assert_eq!(each(&ask(&tree, &["render", "--threads", "1"]), "/config/inputs/all"), expected);
    assert_eq!(ask(&tree, &["graph"])["units"]["b@prod"]["dependencies"], json!(["a@prod"]));

    tree.commit();
    tree.write("a/terragrunt.hcl", unit.replace("all =", "more = get_env(\"STAGE\") == \"dev\" ? 1 : 0\nall ="));
    tree.commit();
    tree.write("a/terragrunt.hcl", tree.read("a/terragrunt.hcl").replace("? 1", "? 2"));
    assert_eq!(ask(&tree, &["diff", "--since", "HEAD"])["affected"], json!(["a@dev", "b@dev"]));
}

#[test]
fn an_environment_may_name_the_file_of_its_units() {
    let block =
        |name| format!("environment \"{name}\" {{\n units = [\"app\"]\n env = {{ TG_CONFIG = \"{name}.hcl\" }}\n}}\n");
    let project = block("dev") + &block("prod");
    let tree = Tree::new([
        ("gruntle.hcl", &*project),
        ("app/dev.hcl", "inputs = { n = 1 }"),
        ("app/prod.hcl", "inputs = { n = 2 }"),
    ]);
    assert_eq!(each(&ask(&tree, &["vars"]), "/variables/n"), json!({"app@dev": 1, "app@prod": 2}));
}

#[test]
fn atlantis_gets_a_named_project_for_each() {
    let tree = described();
    tree.write(
        "gruntle.hcl",
        PROJECT.replace("backend_files", "workspace = \"live\"\natlantis_workflow = \"p\"\nbackend_files"),
    );
    let yaml = tree.gruntle(&["atlantis"]).run().exits(0).stdout;
    assert!(yaml.contains("- dir: \"app\"\n    name: \"app_dev\"\n    execution"), "{yaml}");
    assert!(yaml.contains("name: \"app_prod\"\n    workspace: \"live\"\n    workflow: \"p\"\n"), "{yaml}");
    assert_eq!(yaml.matches("envs/prod.tfvars").count(), 1, "{yaml}");
}

#[test]
fn a_faulty_block_is_reported_at_its_line() {
    for (from, to, code) in [
        ("envs/dev.tfvars", "envs/qa.tfvars", "file-not-found"),
        ("envs/prod.tfbackend", "envs/qa.tfbackend", "file-not-found"),
        ("backend_files", "backend_file", "invalid-block"),
        ("\"dev\" {", "\"prod\" {", "invalid-block"),
        ("\"dev\" {", "\"a b\" {", "invalid-value"),
        ("[\"app\"]", "[\"ap\"]", "invalid-value"),
        ("{ key = \"${unit.path}/dev\" }", "\"k\"", "invalid-value"),
        ("var_files", "aws_account_id = 012345678901\nvar_files", "invalid-value"),
    ] {
        let tree = undescribed();
        tree.write("gruntle.hcl", PROJECT.replacen(from, to, 1));
        let check = ask(&tree, &["check"]);
        assert_eq!((codes(&check)[0], &check["diagnostics"][0]["file"]), (code, &json!("gruntle.hcl")), "{to}");
    }
}

#[test]
fn an_edit_of_the_project_file_reaches_a_running_engine() {
    let files = gruntle::MemoryVfs::from_iter([("app/main.tf", APP), ("app/envs/dev.tfvars", "size = 1")]);
    let mut engine = gruntle::Engine::new(files, gruntle::Setup::default());
    for size in [0, 4, 5] {
        if size > 0 {
            engine.set_file(
                "gruntle.hcl",
                format!("environment \"a\" {{\n units = [\"*\"]\n vars = {{ size = {size} }}\n}}"),
            );
        }
        assert_eq!(engine.vars(&Default::default()).units["app"].variables.get("size").unwrap().as_i64(), Some(size));
    }
}

#[test]
fn init_writes_a_file_that_passes_and_never_overwrites() {
    let tree = undescribed();
    tree.write("app/envs/dev.tfbackend", "key = \"app/dev\"");
    tree.write("app/envs/backend.ini", "subscription=PROD");
    tree.write("we${ir}d*/main.tf", APP.replace("bucket =", "key = \"k\"\nbucket ="));
    ["dev", "prod"].iter().for_each(|name| tree.write(format!("we${{ir}}d*/{name}.tfvars"), "size = 2"));
    tree.write("live/terragrunt.hcl", "inputs = { a = get_env(\"REGION\", \"x\") }");
    tree.write("live/main.tf", "locals {}");
    tree.gruntle(&["init"]).run().exits(0);
    let written = tree.read("gruntle.hcl");
    assert!(written.contains("#     \"REGION\" = \"\"\n"), "{written}");
    tree.gruntle(&["check"]).run().exits(0);
    let objects = each(&ask(&tree, &["state"]), "/object");
    assert_eq!([&objects["app@dev"], &objects["we${ir}d*@prod"]], ["app/dev", "env:/prod/k"]);

    assert_ne!(tree.gruntle(&["init"]).run().code, 0);
    assert_eq!(tree.read("gruntle.hcl"), written);
}

#[test]
fn an_error_that_no_variable_file_or_workspace_cures_is_kept() {
    let tree = undescribed();
    tree.write("app/main.tf", format!("{APP}locals {{\n a = {{ dev = 1 }}[terraform.workspace]\n b = [1][2]\n}}"));
    let check = ask(&tree, &["check"]);
    assert_eq!((codes(&check).len(), &check["diagnostics"][0]["line"]), (1, &json!(13)));

    tree.write("app/main.tf", format!("{APP}locals {{ a = {{ dev = 1 }}[terraform.workspace] }}"));
    for command in ["render", "list", "triggers", "atlantis", "snapshot"] {
        tree.gruntle(&[command]).run().exits(0);
    }
}

#[test]
fn backend_files_that_nothing_chooses_make_a_collision_possible() {
    let root = APP.replace("bucket =", "key = \"k\"\nbucket =");
    let tree = Tree::new([("a/main.tf", &root), ("b/main.tf", &root)]);
    assert_eq!(codes(&ask(&tree, &["check"])), ["state-collision"]);
    tree.write("b/prod.tfbackend", "key = \"b\"");
    assert_eq!(codes(&ask(&tree, &["check"])), ["state-possible-collision"]);
}

#[test]
fn outputs_flow_within_an_environment() {
    let block =
        |name: &str| format!("environment \"{name}\" {{\n units = [\"*\"]\n env = {{ STAGE = \"{name}\" }}\n}}\n");
    let tree = Tree::new([
        ("gruntle.hcl", &*(block("dev") + &block("prod"))),
        ("net/terragrunt.hcl", "inputs = { id = { dev = \"d1\", prod = \"p1\" }[get_env(\"STAGE\")] }"),
        ("net/main.tf", "variable \"id\" {}\noutput \"id\" { value = var.id }"),
        (
            "app/terragrunt.hcl",
            "dependency \"net\" { config_path = \"../net\" }\ninputs = { id = dependency.net.outputs.id }",
        ),
        ("app/main.tf", "variable \"id\" {}\nresource \"terraform_data\" \"a\" { triggers_replace = var.id }"),
    ]);
    tree.commit();
    tree.write("net/terragrunt.hcl", tree.read("net/terragrunt.hcl").replace("d1", "d2"));
    let diff = ask(&tree, &["diff", "--since", "HEAD"]);
    assert_eq!(diff["affected"], json!(["app@dev", "net@dev"]));
    assert_eq!(diff["units"]["app@dev"]["resources"]["terraform_data.a"]["action"], "replace");
}

fn block(name: &str, units: &str, more: &str) -> String {
    format!("environment \"{name}\" {{\n units = [\"{units}\"]\n {more}\n}}\n")
}

fn keyed_root() -> String {
    APP.replace("bucket =", "key = \"k\"\nbucket =")
}

#[test]
fn init_keeps_files_apart_that_set_the_same_variable() {
    for (files, expected) in [
        ("deploy/dev deploy/prod", json!({"app@deploy-dev": 1, "app@deploy-prod": 2})),
        ("envs/dev/eu envs/dev/us envs/qa/eu", json!({"app@dev-eu": 1, "app@dev-us": 2, "app@qa": 3})),
        ("dev/common dev/app tests/unit prod/app", json!({"app@dev": 2, "app@prod": 4})),
        ("backend-api frontend", json!({"app@api": 1, "app@frontend": 2})),
    ] {
        let tree = Tree::new([("app/main.tf", keyed_root())]);
        files.split(' ').zip(1..).for_each(|(file, n)| tree.write(format!("app/{file}.tfvars"), format!("size = {n}")));
        tree.gruntle(&["init"]).run().exits(0);
        assert_eq!(each(&ask(&tree, &["vars"]), "/variables/size"), expected, "{}", tree.read("gruntle.hcl"));
    }
}

#[test]
fn one_environment_sees_a_change_in_what_it_shares() {
    let tree = Tree::new([
        ("gruntle.hcl", &*block("prod", "app", "")),
        ("net/terragrunt.hcl", ""),
        ("net/main.tf", "output \"id\" { value = 1 }"),
        ("app/terragrunt.hcl", "dependency \"net\" { config_path = \"../net\" }\ninputs = dependency.net.outputs"),
        ("app/main.tf", "variable \"id\" {}"),
    ]);
    tree.commit();
    tree.write("net/main.tf", "output \"id\" { value = 2 }");
    assert_eq!(ask(&tree, &["diff", "--since", "HEAD", "--environment", "prod"])["affected"], json!(["app"]));
}

#[test]
fn the_first_environment_hides_no_other_edit_of_the_project_file() {
    let root = keyed_root();
    let tree = Tree::new([("a/main.tf", &*root), ("b/main.tf", &root), ("c/main.tf", APP)]);
    tree.write("gruntle.hcl", "exclude { paths = [\"b\"] }");
    tree.commit();
    tree.write("gruntle.hcl", block("p", "c", "backend_config = { key = \"c\" }") + "provider_packs = []");
    assert_eq!(codes(&ask(&tree, &["check", "--since", "HEAD"])), ["state-collision"]);
    assert_eq!(ask(&tree, &["diff", "--since", "HEAD"])["affected"], json!(["b"]));
}

#[test]
fn a_folder_that_an_environment_names_is_a_unit() {
    let example = "module \"app\" { source = \"../../app\" }";
    let tree = Tree::new([("app/main.tf", APP), ("examples/x/main.tf", example), ("bare/main.tf", "locals {}")]);
    for (project, expected) in [
        ("exclude { paths = [\"examples\"] }".to_owned(), "app"),
        (block("p", "app", ""), "app"),
        (block("p", "bare", ""), "bare"),
        (block("p", "*", ""), ""),
    ] {
        tree.write("gruntle.hcl", &project);
        let units = ask(&tree, &["list"])["units"].take();
        assert_eq!(units.as_object().unwrap().keys().cloned().collect::<String>(), expected, "{project}");
    }
}

#[test]
fn several_variable_files_make_a_collision_possible() {
    let root = keyed_root();
    let tree = Tree::new([("a/main.tf", &*root), ("b/main.tf", &root), ("a/dev.tfvars", "size = 1")]);
    assert_eq!(codes(&ask(&tree, &["check"])), ["state-collision"]);
    tree.write("a/prod.tfvars", "size = 2");
    assert_eq!(codes(&ask(&tree, &["check"])), ["state-possible-collision"]);
}

#[test]
fn terragrunts_settings_count_in_an_environment() {
    let tree = Tree::new([("a/terragrunt.hcl", ""), ("a/ci.hcl", ""), ("b/terragrunt.hcl", "")]);
    for setting in ["TG_CONFIG = \"ci.hcl\"", "TG_QUEUE_EXCLUDE_DIR = \"b\""] {
        tree.write("gruntle.hcl", block("ci", "*", &format!("env = {{ {setting} }}")));
        assert_eq!(each(&ask(&tree, &["list"]), "/environment"), json!({"a": "ci"}), "{setting}");
    }
}

#[test]
fn a_stack_is_generated_in_the_environments_of_its_units() {
    let stack = |kind: &str, source: &str, path: &str, stage: &str| {
        format!(
            "{kind} \"it\" {{\n source = \"${{get_repo_root()}}/{source}\"\n path = {path}\n values = {{ stage = {stage} }}\n}}"
        )
    };
    let stage = |name: &str, units| block(name, units, &format!("env = {{ STAGE = \"{name}\" }}"));
    let tree = Tree::new([
        ("live/terragrunt.stack.hcl", &*stack("stack", "catalog/stacks/s", "\"s\"", "get_env(\"STAGE\", \"none\")")),
        ("catalog/stacks/s/terragrunt.stack.hcl", &stack("unit", "catalog/u", "\"u\"", "values.stage")),
        ("catalog/u/terragrunt.hcl", "inputs = values"),
        ("gruntle.hcl", &(stage("dev", "live") + &stage("prod", "live/*"))),
    ]);
    tree.commit();
    let (stages, unit) =
        (|| each(&ask(&tree, &["vars"]), "/variables/stage"), "live/.terragrunt-stack/s/.terragrunt-stack/u");
    assert_eq!(stages(), json!({format!("{unit}@dev"): "dev", format!("{unit}@prod"): "prod"}));

    tree.write("live/terragrunt.stack.hcl", stack("unit", "catalog/u", "get_env(\"STAGE\")", "1"));
    let check = ask(&tree, &["check"]);
    assert_eq!((codes(&check), &check["coverage"]["complete"]), (vec!["unsupported"], &json!(0)), "{check}");
    tree.write("gruntle.hcl", stage("dev", "live"));
    assert_eq!(stages(), json!({"live/.terragrunt-stack/dev": 1}));
}

#[test]
fn atlantis_gets_no_name_twice() {
    let project = ["b_c", "x"].map(|name| block(name, "a", "")).concat()
        + &["c", "y"].map(|name| block(name, "a_b", "")).concat();
    let tree = Tree::new([("a/main.tf", APP), ("a_b/main.tf", APP), ("gruntle.hcl", &project)]);
    let projects = ask(&tree, &["atlantis", "--root", "."])["projects"].take();
    let names: Value = projects.as_array().unwrap().iter().map(|it| it["name"].clone()).collect();
    assert_eq!(names, json!(["a_b_c", "a_x", "a_b_c-2", "a_b_y"]));
}

#[test]
fn a_unit_stays_the_same_when_its_folder_gains_or_loses_an_environment() {
    let dev = &PROJECT[..PROJECT.find("environment \"prod\"").unwrap()];
    let tree = described();
    tree.write("gruntle.hcl", dev);
    assert_eq!(each(&ask(&tree, &["diff", "--since", "HEAD"]), "/change"), json!({"app@prod": "removed"}));
    tree.commit();
    tree.write("gruntle.hcl", PROJECT);
    assert_eq!(each(&ask(&tree, &["diff", "--since", "HEAD"]), "/change"), json!({"app@prod": "added"}));

    tree.write("app/main.tf", format!("{APP}locals {{ a = [1][2] }}"));
    tree.write("gruntle.hcl", dev);
    tree.commit();
    tree.write("gruntle.hcl", PROJECT);
    assert_eq!(ask(&tree, &["check", "--since", "HEAD"])["diagnostics"][0]["units"], json!(["app@prod"]));
}

#[test]
fn a_variable_file_outside_a_root_module_may_cure_its_error() {
    let root = format!("{APP}locals {{ a = {{ 1 = \"small\" }}[var.size] }}");
    for (file, text, expected) in [
        ("envs/dev/app.tfvars", "size = 1", &[][..]),
        ("envs/dev/app.tfvars", "other = 1", &["invalid-value"]),
        ("other/dev.tfvars", "size = 1", &["invalid-value"]),
    ] {
        let tree = Tree::new([("stacks/app/main.tf", &*root), ("other/main.tf", "locals {}"), (file, text)]);
        tree.commit();
        for dir in [".", "stacks/app"] {
            assert_eq!(codes(&ask(&tree, &["check", dir])), expected, "{file}: {text}");
        }
    }
}

#[test]
fn a_placeholder_that_a_variable_file_overrides_is_no_error() {
    for (declaration, placeholder) in [("type = number", "\"CHANGEME\""), ("nullable = false", "null")] {
        let files = [
            ("a/main.tf", format!("terraform {{\n backend \"local\" {{}}\n}}\nvariable \"n\" {{ {declaration} }}\n")),
            ("a/terraform.tfvars", format!("n = {placeholder}")),
            ("a/prod.tfvars", "n = 1".to_owned()),
        ];
        let tree = Tree::new(files.clone());
        tree.gruntle(&["check"]).run().exits(0);
        let shown = tree.gruntle(&["vars", "a"]).run().stdout;
        assert!(shown.contains("var.n") && !shown.contains("an error"), "{shown}");
        tree.write("a/prod.tfvars", format!("n = {placeholder}"));
        tree.gruntle(&["check"]).run().exits(1);
        // A library keeps the evaluated modules, and so takes another way.
        let mut engine = gruntle::Engine::new(gruntle::MemoryVfs::from_iter(files), Default::default());
        let answer: Value = serde_json::from_str(&engine.call(r#"{"operation": "check"}"#).unwrap()).unwrap();
        assert_eq!(answer["diagnostics"], json!([]), "{answer}");
    }
}
