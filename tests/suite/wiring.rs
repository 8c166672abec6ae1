//! What `check` finds between inputs, variables and outputs, and where it must stay quiet.

use gruntle_tests::Tree;

const SOURCE: &str = "terraform { source = \"../m\" }\n";
const INCLUDE: &str = "include { path = \"../root.hcl\" }\n";

/// Each finding as `severity code file:line`, less those about state and about units with no module.
fn findings_in(tree: &Tree, dir: &str) -> Vec<String> {
    let answer = tree.gruntle(&["check", dir, "--json"]).run().json();
    let all = answer["diagnostics"].as_array().unwrap().iter();
    let all = all.map(|it| format!("{} {} {}:{}", it["severity"], it["code"], it["file"], it["line"]).replace('"', ""));
    all.filter(|finding| !finding.contains(" state-") && !finding.contains(" no-module ")).collect()
}

fn findings(files: &[(&str, &str)]) -> Vec<String> {
    findings_in(&Tree::new(files.iter().copied()), ".")
}

fn unit_of(module: &str, rest: &str) -> Vec<String> {
    findings(&[("m/main.tf", module), ("a/terragrunt.hcl", &[SOURCE, rest].concat())])
}

const NONE: [&str; 0] = [];

#[test]
fn a_missing_variable_is_an_error_only_beside_its_misspelling() {
    assert_eq!(unit_of("variable \"replicas\" {}", ""), ["warning missing-variable m/main.tf:1"]);
    let both = ["error missing-variable m/main.tf:1", "warning undeclared-input a/terragrunt.hcl:2"];
    assert_eq!(unit_of("variable \"replicas\" {}", "inputs = { replica = 1 }"), both);
}

#[test]
fn a_value_of_the_wrong_type_is_an_error_where_it_is_set() {
    let found = unit_of("variable \"n\" { type = number }", "inputs = { n = \"many\" }");
    assert_eq!(found, ["error variable-type a/terragrunt.hcl:2"]);
}

#[test]
fn what_cannot_be_seen_proves_no_variable_missing() {
    let required = "variable \"size\" {}";
    assert_eq!(unit_of(required, "inputs = jsondecode(run_cmd(\"settings\"))"), NONE);
    assert_eq!(unit_of(required, INCLUDE), ["error file-not-found a/terragrunt.hcl:2"]);
    assert_eq!(unit_of("variable \"size\" { sensitive = true }\nvariable \"db_password\" {}", ""), NONE);
    let tree = Tree::new([("m/main.tf", required), ("a/terragrunt.hcl", SOURCE)]);
    assert!(
        !tree.gruntle(&["check"]).env("TF_VAR_size", "1").env("TF_VAR_other", "1").run().stdout.contains("variable")
    );
}

#[test]
fn a_root_module_may_be_given_a_file_that_is_not_seen() {
    let module = ("main.tf", "variable \"a\" {}\nvariable \"b\" {}");
    let loaded = ("terraform.tfvars", "a = 1");
    assert_eq!(findings(&[module]), NONE);
    assert_eq!(findings(&[module, loaded, ("prod.tfvars", "b = 1")]), NONE);
    assert_eq!(findings(&[module, loaded]), ["warning missing-variable main.tf:2"]);
}

#[test]
fn a_shared_input_is_reported_only_when_no_unit_could_use_it() {
    let tree = Tree::new([
        ("root.hcl", "inputs = {\n  region = 1\n  retired = 2\n}"),
        ("a/terragrunt.hcl", INCLUDE),
        ("a/main.tf", "variable \"region\" {}"),
        ("b/terragrunt.hcl", INCLUDE),
        ("b/main.tf", "output \"id\" { value = 1 }"),
    ]);
    assert_eq!(findings_in(&tree, "."), ["warning undeclared-input root.hcl:3"]);
    assert_eq!(findings_in(&tree, "b"), NONE);
    tree.write("c/terragrunt.hcl", [INCLUDE, "terraform { source = \"tfr:///acme/c/aws?version=1\" }"].concat());
    assert_eq!(findings_in(&tree, "."), NONE);
}

#[test]
fn an_overridden_include_is_named_too() {
    let found = findings(&[
        ("root.hcl", "inputs = merge({}, { old = 1 })"),
        ("a/terragrunt.hcl", &[INCLUDE, "inputs = { old = 2 }"].concat()),
        ("a/main.tf", "variable \"size\" { default = 1 }"),
    ]);
    assert_eq!(found, ["warning undeclared-input a/terragrunt.hcl:2", "warning undeclared-input root.hcl:1"]);
}

#[test]
fn locals_merged_into_inputs_are_reported_only_as_the_likely_old_name() {
    let with = |variable: &str| {
        findings(&[
            ("env.hcl", "locals {\n  account = \"x\"\n  size = 1\n}"),
            (
                "a/terragrunt.hcl",
                "locals {\n env = read_terragrunt_config(\"../env.hcl\").locals\n n = local.env.account\n}\ninputs = local.env",
            ),
            ("a/main.tf", &format!("variable \"{variable}\" {{}}")),
        ])
    };
    assert_eq!(with("size"), NONE);
    assert_eq!(with("capacity"), ["warning missing-variable a/main.tf:1", "warning undeclared-input env.hcl:3"]);
}

#[test]
fn an_undeclared_var_argument_is_an_error() {
    let unit =
        "terraform {\n extra_arguments \"x\" {\n  commands = [\"plan\"]\n  arguments = [\"-var\", \"old=1\"]\n }\n}";
    let found = findings(&[("a/terragrunt.hcl", unit), ("a/main.tf", "output \"id\" { value = 1 }")]);
    assert_eq!(found, ["error undeclared-input a/terragrunt.hcl:4"]);
}

#[test]
fn outputs_are_checked_against_the_module_of_the_dependency() {
    let with = |settings: &str, input: &str| {
        let unit =
            format!("dependency \"n\" {{\n  config_path = \"../n\"\n  {settings}\n}}\ninputs = {{ id = {input} }}");
        findings(&[
            ("a/terragrunt.hcl", &unit),
            ("n/terragrunt.hcl", ""),
            ("n/main.tf", "output \"vpc_id\" { value = 1 }"),
        ])
    };
    let (wrong, mock) = ("dependency.n.outputs.vpc", "mock_outputs = { vpc = 1 }");
    let (error, warning) = (["error missing-output a/terragrunt.hcl:5"], ["warning stale-mock a/terragrunt.hcl:3"]);
    assert_eq!(with("", "dependency.n.outputs.vpc_id"), NONE);
    assert_eq!(with("", wrong), error);
    assert_eq!(with(mock, wrong), error);
    assert_eq!(with(mock, "1"), warning);
    assert_eq!(with(&format!("{mock}\nmock_outputs_merge_strategy_with_state = \"shallow\""), wrong), warning);
    assert_eq!(with(&format!("{mock}\nskip_outputs = true"), wrong), NONE);
    assert_eq!(with("", &format!("try({wrong}, 1)")), NONE);
    assert_eq!(with("", &format!("false ? {wrong} : 1")), NONE);
}

#[test]
fn a_dependency_must_lead_to_a_unit() {
    let block = "dependency \"n\" { config_path = \"../n\" }";
    assert_eq!(findings(&[("a/terragrunt.hcl", block)]), ["error missing-dependency a/terragrunt.hcl:1"]);
}

#[test]
fn one_instance_of_a_remote_module_lacks_what_the_others_set() {
    let unit = |version: &str, inputs: &str| {
        format!("terraform {{ source = \"tfr:///acme/app/aws?version={version}\" }}\ninputs = {{ name = 1, {inputs} }}")
    };
    let usual = unit("1", "backups = true");
    let with = |third: String| {
        findings(&[("a/terragrunt.hcl", &usual), ("b/terragrunt.hcl", &usual), ("c/terragrunt.hcl", &third)])
    };
    assert_eq!(with(unit("1", "")), ["warning input-drift c/terragrunt.hcl:1"]);
    assert_eq!(with(unit("1", "backup = true")), ["warning input-drift c/terragrunt.hcl:2"]);
    assert_eq!(with(unit("1", "snapshots = true")), NONE);
    assert_eq!(with(unit("2", "")), NONE);
    assert_eq!(findings(&[("a/terragrunt.hcl", &usual), ("c/terragrunt.hcl", &unit("1", ""))]), NONE);
}
