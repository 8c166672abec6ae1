//! The value, the definition and the completions at a place. Each test types into `examples/live`, with `¦` as the caret.

use gruntle::Engine;
use gruntle_fs::DiskVfs;
use gruntle_tests::repository;
use serde_json::{Value, json};

const APP: &str = "dev/eu-west-1/app/terragrunt.hcl";
const MODULE: &str = "modules/network/main.tf";

struct Editor(Engine);

impl Editor {
    fn with(mut setup: Value) -> Self {
        let dir = gruntle_fs::vfs_path(&repository().join("examples/live")).unwrap();
        (setup["dir"], setup["root"]) = (json!(dir), json!(dir));
        Self(Engine::new(DiskVfs, serde_json::from_value(setup).unwrap()))
    }

    fn new() -> Self {
        Self::with(json!({}))
    }

    /// Replaces `old` in the file as it is on disk with `new`, and asks at the caret in that.
    fn ask(&mut self, mut request: Value, file: &str, old: &str, new: &str) -> Value {
        let saved = std::fs::read_to_string(repository().join("examples/live").join(file)).unwrap();
        assert!(saved.contains(old), "{file} has no {old}");
        let text = saved.replacen(old, new, 1);
        let before = text.split_once('¦').unwrap().0;
        self.0.set_file(file, text.replace('¦', ""));
        request["file"] = json!(file);
        request["line"] = json!(before.split('\n').count());
        request["column"] = json!(before.rsplit('\n').next().unwrap().chars().count() + 1);
        let answer: Value = serde_json::from_str(&self.0.call(&request.to_string()).unwrap()).unwrap();
        assert_eq!(answer["diagnostics"], json!([]));
        self.0.reload(file);
        answer
    }

    fn at(&mut self, request: Value, file: &str, marked: &str) -> Value {
        self.ask(request, file, &marked.replace('¦', ""), marked)
    }

    fn values(&mut self, file: &str, marked: &str) -> Value {
        each(&self.at(json!({ "operation": "hover" }), file, marked)["values"], "value")
    }

    fn definition(&mut self, file: &str, marked: &str) -> String {
        place(&self.at(json!({ "operation": "definition" }), file, marked)["location"])
    }

    fn completions(&mut self, file: &str, old: &str, new: &str) -> Value {
        each(&self.ask(json!({ "operation": "complete" }), file, old, new)["completions"], "name")
    }
}

fn each(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

fn place(location: &Value) -> String {
    location["file"].as_str().map_or_else(String::new, |file| format!("{file}:{}", location["line"]))
}

#[test]
fn a_shared_file_has_the_values_of_the_chosen_unit() {
    let (mut editor, marked) = (Editor::new(), "local.region.na¦me");
    let answer = editor.at(json!({ "operation": "hover", "unit": "prod/us-east-1/app" }), "root.hcl", marked);
    let told = &answer["values"][0];
    assert_eq!((&told["path"], &told["value"]), (&json!("local.region.name"), &json!("us-east-1")));
    assert_eq!(place(&told["location"]), "prod/us-east-1/region.hcl:2");
    let answer = editor.at(json!({ "operation": "hover" }), "root.hcl", marked);
    assert_eq!((&answer["unit"], &answer["values"][0]["value"]), (&json!("dev/eu-west-1/app"), &json!("eu-west-1")));
}

#[test]
fn steps_calls_keys_and_loops_have_values() {
    let mut editor = Editor::new();
    assert_eq!(editor.values("root.hcl", "local.acc¦ount.environment"), json!([{ "environment": "dev" }]));
    assert_eq!(editor.values("root.hcl", "base¦name(get"), json!(["app"]));
    assert_eq!(editor.values("root.hcl", "¦name = \"${"), json!(["dev-eu-west-1-app"]));
    assert_eq!(editor.values("common/network.hcl", "${zo¦ne}"), json!(["a", "b"]));
    assert_eq!(editor.values(MODULE, "zo¦ne = var"), json!(["eu-west-1a", "eu-west-1b"]));
    assert_eq!(editor.values(MODULE, "var.na¦me"), json!(["dev-eu-west-1-network"]));
    assert_eq!(editor.values("root.hcl", "\"s¦3\""), json!([]));
    let mock = editor.at(json!({ "operation": "hover" }), "common/app.hcl", "outputs.ho¦st");
    assert_eq!(mock["values"][0]["mocked"], true);
    let unknown = editor.ask(json!({ "operation": "hover" }), APP, "image =", "a = uu¦id()\n  image =");
    assert_eq!(each(&unknown["unknowns"], "kind"), json!(["volatile"]));
}

#[test]
fn a_secret_is_masked_and_its_keys_are_not_offered() {
    let mut editor = Editor::with(json!({ "env": { "K": "hunter2" } }));
    let locals = "locals {\n  a = sensitive({ (get_env(\"K\")) = get_env(\"K\") })\n}\ninputs = {\n  b = ";
    for (operation, typed) in [
        ("hover", "local.¦a"),
        ("complete", "local.a.¦"),
        ("complete", "upper(local.a.¦"),
        ("complete", "sensitive({ (get_env(\"K\")) = 1 }).¦"),
        ("hover", "[for k, v in local.a : upper(¦v)]"),
        ("hover", "\"%{ for v in local.a }${¦v}%{ endfor }\""),
        ("complete", "[for v in sensitive([{ (get_env(\"K\")) = 1 }]) : v.¦]"),
        ("hover", "sensitive(get_¦env(\"K\"))"),
    ] {
        let answer = editor.ask(json!({ "operation": operation }), APP, "inputs = {", &format!("{locals}{typed}"));
        assert!(!answer.to_string().contains("hunter2"), "{answer}");
    }
    let request = json!({ "operation": "hover", "show_sensitive": true });
    let shown = editor.ask(request, APP, "inputs = {", &format!("{locals}local.¦a"));
    assert_eq!(shown["values"][0]["value"], json!({ "hunter2": "hunter2" }));
}

#[test]
fn names_and_paths_lead_to_their_definitions() {
    let mut editor = Editor::new();
    for (file, marked, expected) in [
        ("root.hcl", "local.acc¦ount.env", "root.hcl:2"),
        ("root.hcl", "local.account.env¦", "dev/account.hcl:2"),
        ("common/app.hcl", "dependency.data¦base.outputs", "common/app.hcl:5"),
        ("common/app.hcl", "outputs.ho¦st", "modules/database/main.tf:26"),
        ("common/app.hcl", "repl¦icas", "modules/app/main.tf:13"),
        ("common/app.hcl", "../data¦base", "dev/eu-west-1/database/terragrunt.hcl:1"),
        ("common/app.hcl", "modules/a¦pp", "modules/app/main.tf:1"),
        (APP, "common/a¦pp.hcl", "common/app.hcl:1"),
        (MODULE, "var.ci¦dr", "modules/network/main.tf:9"),
        (MODULE, "terraform_data.sub¦net[*]", "modules/network/main.tf:18"),
        (MODULE, "cidrsub¦net(", ""),
    ] {
        assert_eq!(editor.definition(file, marked), expected, "{marked}");
    }
}

#[test]
fn half_typed_names_are_completed() {
    let mut editor = Editor::new();
    let (output, region) = ("dependency.database.outputs.host", "local.region.cidr");
    for (file, old, new, expected) in [
        ("root.hcl", "local.account.environment\n", "local.¦\n", json!(["account", "region"])),
        ("root.hcl", "local.region.name}", "local.region.¦}", json!(["cidr", "name"])),
        ("root.hcl", "locals {\n", "locals {\n  a = local.region.¦\n", json!(["cidr", "name"])),
        ("common/network.hcl", region, "local.region.n¦", json!(["name"])),
        ("common/network.hcl", region, "upper(local.r¦", json!(["region"])),
        ("common/network.hcl", region, "upper(local.region.¦", json!(["cidr", "name"])),
        ("common/network.hcl", region, "join(\"\", [lower(local.region.c¦", json!(["cidr"])),
        ("common/network.hcl", region, "true ? local.region.¦", json!(["cidr", "name"])),
        ("common/network.hcl", region, "merge(local.region, { a = 1 }).¦", json!(["a", "cidr", "name"])),
        ("common/network.hcl", region, "merge({ a = local.region }).a.n¦", json!(["name"])),
        ("root.hcl", "locals {\n", "locals {\n  a = upper(local.region.¦\n", json!(["cidr", "name"])),
        (MODULE, "var.cidr", "upper(var.tags.¦", json!(["Environment", "ManagedBy"])),
        (
            MODULE,
            "output \"",
            "locals {\n  a = upper(local.z.¦\n  z = var.tags\n}\noutput \"",
            json!(["Environment", "ManagedBy"]),
        ),
        ("common/network.hcl", region, "get_repo¦", json!(["get_repo_root"])),
        ("common/network.hcl", region, "\"local.¦\"", json!([])),
        ("common/network.hcl", region, "1 # local.¦", json!([])),
        ("common/network.hcl", region, "<<E\nfi¦\nE", json!([])),
        ("common/network.hcl", region, "<<E\n# ${local.¦}\nE", json!(["region"])),
        ("common/network.hcl", region, "1 /* set\n it to¦ */", json!([])),
        ("common/network.hcl", "${zone}", "${zo¦}", json!(["zone"])),
        ("common/app.hcl", output, "dependency.¦", json!(["database"])),
        ("common/app.hcl", output, "dependency.database.outputs.¦", json!(["host"])),
        (APP, "  image", "  ¦\n  image", json!(["database_host", "name", "replicas", "tags"])),
        (APP, "  image", "  re¦\n  image", json!(["replicas"])),
        (MODULE, "var.cidr", "var.¦", json!(["cidr", "name", "tags", "zones"])),
        (MODULE, "var.cidr", "var.tags.¦", json!(["Environment", "ManagedBy"])),
        (MODULE, "var.cidr", "terraform_¦", json!(["terraform_data"])),
    ] {
        assert_eq!(editor.completions(file, old, new), expected, "{new}");
    }
}

#[test]
fn a_child_module_is_seen_from_its_caller_and_through_it() {
    let mut editor = Editor::new();
    let call = "module \"db\" {\n  source = \"../database\"\n  name = \"inner\"\n  tags = {}\n";
    let with = |rest: &str| format!("{call}{rest}\n}}\noutput \"subnets\"");
    assert_eq!(editor.completions(MODULE, "output \"subnets\"", &with("  s¦")), json!(["storage_gb", "subnets"]));
    assert_eq!(
        editor.completions(MODULE, "output \"subnets\"", &with("}\nlocals {\n  a = module.db.¦")),
        json!(["host"])
    );
    editor.0.set_file("modules/network/child.tf", format!("{call}  subnets = []\n  storage_gb = 1\n}}\n"));
    let request = json!({ "operation": "hover", "unit": "dev/eu-west-1/network" });
    assert_eq!(editor.at(request, "modules/database/main.tf", "var.na¦me")["values"][0]["value"], "inner");
}

#[test]
fn any_place_can_be_asked_about_and_a_wrong_one_is_refused() {
    let mut editor = Editor::with(json!({ "columns": "utf16" }));
    editor.0.set_file(APP, "\u{feff}locals {\r\n  a = [\"😀\", local.é, { k = local. }]\r\n  é = f(\r\n");
    let mut ask = |operation: &str, file: &str, line: u32, column: u32| -> Value {
        let request = json!({ "operation": operation, "file": file, "line": line, "column": column });
        serde_json::from_str(&editor.0.call(&request.to_string()).unwrap()).unwrap()
    };
    for (line, column) in (1..=4).flat_map(|line| (1..40).map(move |column| (line, column))) {
        for operation in ["hover", "definition", "complete"] {
            assert_eq!(ask(operation, APP, line, column)["diagnostics"], json!([]));
        }
    }
    assert_eq!(ask("hover", APP, 2, 14)["location"]["column"], 14);
    assert_eq!(ask("hover", APP, 2, 12)["location"], Value::Null);
    for (file, line, code) in
        [(APP, 0, "invalid-request"), (APP, 5, "invalid-request"), ("absent.hcl", 1, "file-not-found")]
    {
        assert_eq!(ask("hover", file, line, 1)["diagnostics"][0]["code"], code);
    }
}
