//! A long-lived engine gives what a cold one would, and evaluates only what an edit touches.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use gruntle::api::{CheckRequest, DiffAnswer, DiffRequest, RenderRequest};
use gruntle::{Engine, Host, HostError, MemoryVfs, Setup, Value};

const INCLUDE: &str = "include \"root\" {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n";

fn root(key: &str) -> String {
    format!(
        r#"locals {{
  env = read_terragrunt_config(find_in_parent_folders("env.hcl", "none.hcl"), {{ locals = {{ name = "none" }} }}).locals
  shared = try(read_terragrunt_config(find_in_parent_folders("env.hcl")).locals.name, "none")
}}
remote_state {{
  backend  = "s3"
  generate = {{ path = "backend.tf", if_exists = "overwrite" }}
  config   = {{ bucket = "b-${{local.env.name}}-${{local.shared}}", key = {key}, region = "eu-west-1" }}
}}
"#
    )
}

/// Each path with the texts that it may hold.
fn variants() -> Vec<(String, Vec<String>)> {
    let own = |texts: &[&str]| texts.iter().map(|text| text.to_string()).collect::<Vec<_>>();
    let units = [
        "",
        "terraform {\n  source = \"../../modules//app\"\n}\ninputs = { name = \"n\" }",
        "terraform {\n  source = \"../../modules/app\"\n}\ninputs = { nmae = yamldecode(file(\"../../data/a.yaml\")) }",
        "inputs = { files = fileset(\"../../data\", \"**\"), there = fileexists(\"../env.hcl\") }",
        "dependency \"d\" {\n  config_path = \"../a\"\n  mock_outputs = { id = 1 }\n}\ninputs = { id = dependency.d.outputs.id }",
        "dependency \"d\" {\n  config_path = \"../../y/b\"\n}",
        "dependencies {\n  paths = [\"../b\"]\n}",
        "locals {\n  broken = local.nope\n}",
        "inputs = {",
        "terraform {\n  source = \"../../modules//sealed\"\n}\ninputs = { name = \"n\" }",
        "terraform {\n  source = \"../../modules//sealed\"\n}\ninputs = { name = \"../../data/a.yaml\" }",
        "terraform {\n  source = \"../../modules//sealed\"\n}\ndependency \"d\" {\n  config_path = \"../a\"\n}\ninputs = { name = dependency.d.outputs.id }",
    ];
    let units: Vec<String> = units.iter().map(|text| format!("{INCLUDE}{text}\n")).collect();
    let stack = |kind: &str, source: &str, value: u8| {
        format!(
            "{kind} \"one\" {{\n  source = \"/catalog/{source}\"\n  path = \"one\"\n  values = {{ v = {value} }}\n}}\n"
        )
    };
    let module =
        "variable \"name\" {}\nresource \"terraform_data\" \"t\" {\n  input = file(\"${path.module}/values.txt\")\n}\n";
    let layers = "layers {\n  unit_file = \"config.tfvars.json\"\n  each_level = [\"common.tfvars.json\"]\n}\n";
    let mut all = vec![
        ("root.hcl".into(), vec![root("\"${path_relative_to_include()}/s\""), root("\"same\"")]),
        ("x/root.hcl".into(), vec![root("\"near\""), "nope {}".into()]),
        ("data/a.yaml".into(), own(&["a: 1", "a: 2", "a: ["])),
        ("data/deep/b.txt".into(), own(&["b"])),
        (
            "modules/app/main.tf".into(),
            own(&[module, "variable \"other\" {}\n", "terraform {\n  backend \"local\" {}\n}\n"]),
        ),
        ("modules/app/values.txt".into(), own(&["1", "2"])),
        (
            "modules/sealed/main.tf".into(),
            own(&[
                "variable \"name\" {}\nresource \"a\" \"b\" { c = var.name }\noutput \"id\" { value = var.name }\n",
                "variable \"name\" {}\nmodule \"m\" { source = \"../inner\" }\noutput \"id\" { value = 2 }\n",
            ]),
        ),
        ("modules/inner/main.tf".into(), own(&["resource \"a\" \"b\" {}\n", "resource \"a\" \"c\" {}\n"])),
        (
            "plain/main.tf".into(),
            own(&["terraform {\n  backend \"local\" {}\n}\n", "module \"m\" {\n  source = \"../modules/app\"\n}\n"]),
        ),
        (
            "live/terragrunt.stack.hcl".into(),
            vec![stack("unit", "unit", 1), stack("unit", "unit", 2), stack("stack", "stack", 1)],
        ),
        ("catalog/stack/terragrunt.stack.hcl".into(), vec![stack("unit", "unit", 3), stack("stack", "stack", 4)]),
        (
            "catalog/unit/terragrunt.hcl".into(),
            vec![format!("{INCLUDE}inputs = values\n"), "inputs = { v = values.v }\n".into()],
        ),
        ("gruntle.hcl".into(), own(&[layers, "allow \"state-collision\" {\n  units = [\"*\"]\n  reason = \"r\"\n}\n"])),
        ("vars/one/config.tfvars.json".into(), own(&["{\"a\": 1}", "{\"a\": 2}"])),
        ("vars/common.tfvars.json".into(), own(&["{\"b\": 1}", "{\"b\": 2}"])),
    ];
    for env in ["x", "y"] {
        all.push((
            format!("{env}/env.hcl"),
            own(&["locals {\n  name = \"one\"\n}\n", "locals {\n  name = \"two\"\n}\n"]),
        ));
        all.extend(["a", "b"].map(|unit| (format!("{env}/{unit}/terragrunt.hcl"), units.clone())));
    }
    all
}

type Files = BTreeMap<String, String>;

fn cold(files: &Files) -> Engine {
    Engine::new(MemoryVfs::from_iter(files.clone()), Setup::default())
}

fn edit_at_random(rng: &mut Rng, variants: &[(String, Vec<String>)], engine: &mut Engine, files: &mut Files) {
    for _ in 0..rng.u8(1..=2) {
        let (path, texts) = &variants[rng.usize(..variants.len())];
        if rng.u8(..5) > 0 {
            let text = &texts[rng.usize(..texts.len())];
            engine.set_file(path, text.as_str());
            files.insert(path.clone(), text.clone());
        } else {
            let gone = if rng.bool() { path.split('/').next().unwrap() } else { path };
            engine.remove_file(gone);
            files.retain(|path, _| path != gone && !path.starts_with(&format!("{gone}/")));
        }
    }
}

/// The answer when the two sides share nothing, which an edit to `.gitattributes` brings about.
fn unshared_diff(old: &Files, new: &Files) -> DiffAnswer {
    let mut old = cold(old);
    old.set_file(".gitattributes", "");
    let mut answer = cold(new).diff_against(&old, &DiffRequest::default());
    answer.unread_files.retain(|file| file != ".gitattributes");
    answer
}

#[test]
fn a_diff_that_shares_and_skips_finds_what_one_from_nothing_does() {
    let (variants, mut sizes) = (variants(), BTreeSet::new());
    for seed in 0..std::env::var("GRUNTLE_CASES").map_or(12, |count| count.parse().unwrap()) {
        let mut rng = Rng::with_seed(seed);
        let any_text = |(path, texts): &(String, Vec<String>)| (path.clone(), texts[rng.usize(..texts.len())].clone());
        let mut files: Files = variants.iter().map(any_text).collect();
        let (mut engine, mut old_files, mut old) = (cold(&files), files.clone(), cold(&files));
        for step in 0..20 {
            if rng.bool() {
                (old_files, old) = (files.clone(), cold(&files));
            }
            edit_at_random(&mut rng, &variants, &mut engine, &mut files);
            let mut answer = engine.diff_against(&old, &DiffRequest::default());
            assert_eq!(answer, cold(&files).diff_against(&old, &DiffRequest::default()), "seed {seed}, step {step}");
            let unshared = unshared_diff(&old_files, &files);
            // The errors of a module that is not evaluated are not counted.
            answer.coverage.clone_from(&unshared.coverage);
            assert_eq!(answer, unshared, "seed {seed}, step {step}");
            sizes.insert(answer.affected.len());
        }
    }
    assert!(sizes.contains(&0) && sizes.len() > 3, "the property holds for no reason");
}

#[test]
fn what_is_compared_or_stored_follows_the_disk_though_no_change_is_reported() {
    let (variants, mut rng) = (variants(), Rng::with_seed(0));
    let (old, new) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let write = |dir: &std::path::Path, path: &str, text: &str| {
        std::fs::create_dir_all(dir.join(path).parent().unwrap()).unwrap();
        std::fs::write(dir.join(path), text.replace("\"/catalog", "\"../catalog")).unwrap();
    };
    for (path, texts) in &variants {
        [&old, &new].iter().for_each(|dir| write(dir.path(), path, &texts[0]));
    }
    let open = |dir: &tempfile::TempDir| Engine::new(gruntle_fs::DiskVfs, gruntle_fs::locate(dir.path()).unwrap());
    let (engine, before) = (open(&new), open(&old));
    for step in 0..40 {
        let (path, texts) = &variants[rng.usize(..variants.len())];
        match rng.u8(..6) {
            0 => drop(std::fs::remove_file(new.path().join(path))),
            1 if path.contains('/') => drop(std::fs::remove_dir_all(new.path().join(path).parent().unwrap())),
            _ => write(new.path(), path, &texts[rng.usize(..texts.len())]),
        }
        let ask = |it: &Engine| (it.diff_against(&before, &DiffRequest::default()), it.snapshot(&Default::default()));
        assert_eq!(ask(&engine), ask(&open(&new)), "step {step}");
    }
}

#[test]
fn a_module_is_only_skipped_if_it_cannot_reach_the_edit() {
    let through_input = "variable \"v\" { type = any }\nresource \"a\" \"b\" { c = var.v }";
    let as_text = &*through_input.replace("any", "string");
    let through_keys = "variable \"v\" { type = any }\nresource \"a\" \"b\" { c = keys(var.v) }";
    let cases = [
        (as_text, r#""../data/x.hcl""#, "data/x.hcl"),
        (as_text, r#""${get_repo_root()}/data/x.hcl""#, "data/x.hcl"),
        (through_input, r#"{ command = "cat $PWD/data/x.hcl" }"#, "data/x.hcl"),
        (through_keys, r#"{ "../data/x.hcl" = 1 }"#, "data/x.hcl"),
        (as_text, r#""x.hcl""#, "app/x.hcl"),
        (as_text, r#""files/x.hcl""#, "module/files/x.hcl"),
        (r#"resource "a" "b" { c = "../data/x.hcl" }"#, "0", "data/x.hcl"),
        (r#"resource "a" "b" { c = file(format("%s./data/x.hcl", ".")) }"#, "0", "data/x.hcl"),
        (r#"resource "a" "b" { c = format("%s./data/x.txt", ".") }"#, "0", "data/x.txt"),
        ("data \"a\" \"c\" {}\nresource \"a\" \"b\" { path = \"${data.a.c.id}.hcl\" }", "0", "data/x.hcl"),
        (r#"module "m" { source = "../child" }"#, "0", "data/x.hcl"),
    ];
    for (module, input, edited) in cases {
        let unit = format!("terraform {{\n source = \"..//module\"\n}}\ninputs = {{ v = {input} }}");
        let child = r#"resource "a" "b" { c = file("../data/x.hcl") }"#;
        let files = |text: &str| -> Files {
            let files = [("app/terragrunt.hcl", &*unit), ("module/main.tf", module), ("child/main.tf", child)];
            files.into_iter().chain([(edited, text)]).map(|(path, text)| (path.into(), text.into())).collect()
        };
        let answer = cold(&files("a = 2")).diff_against(&cold(&files("a = 1")), &DiffRequest::default());
        assert_eq!(answer.affected, ["app"], "{module} with {input}");
    }
}

#[cfg(unix)]
#[test]
fn links_ignored_files_and_the_way_out_of_the_copy_break_a_seal() {
    let unit = |source: &str| format!("terraform {{\n source = \"{source}\"\n}}");
    let cases = [
        ("../..//module", r#"resource "a" "b" { c = "./.hidden" }"#, "data/x.hcl"),
        ("../..//module", r#"resource "a" "b" { source = "build/app.js" }"#, "module/build/app.js"),
        ("../../p/q/r/module", r#"module "m" { source = "../../../../shared" }"#, "live/shared/main.tf"),
    ];
    for (source, module, edited) in cases {
        let open = |version: u8| {
            let (dir, text) = (
                tempfile::tempdir().unwrap(),
                format!("output \"o\" {{ value = {version} }}\nresource \"a\" \"b\" {{ c = {version} }}"),
            );
            let files = [
                (".gitignore", "build/"),
                ("gruntle.hcl", ""),
                ("live/a/terragrunt.hcl", &unit(source)),
                ("module/main.tf", module),
                ("p/q/r/module/main.tf", module),
                ("shared/main.tf", "resource \"a\" \"b\" {}"),
                (edited, &text),
            ];
            for (path, text) in files {
                std::fs::create_dir_all(dir.path().join(path).parent().unwrap()).unwrap();
                std::fs::write(dir.path().join(path), text).unwrap();
            }
            if edited == "data/x.hcl" {
                std::os::unix::fs::symlink("../data/x.hcl", dir.path().join("module/.hidden")).unwrap();
            }
            (Engine::new(gruntle_fs::DiskVfs, gruntle_fs::locate(dir.path()).unwrap()), dir)
        };
        let (old, new) = (open(1), open(2));
        assert_eq!(new.0.diff_against(&old.0, &DiffRequest::default()).affected, ["live/a"], "{module}");
    }
}

#[test]
fn after_any_edits_the_answers_are_those_of_a_cold_engine() {
    let variants = variants();
    for seed in 0..8 {
        let mut rng = Rng::with_seed(seed);
        let mut files: BTreeMap<String, String> =
            variants.iter().map(|(path, texts)| (path.clone(), texts[0].clone())).collect();

        let mut engine = cold(&files);
        for step in 0..40 {
            edit_at_random(&mut rng, &variants, &mut engine, &mut files);
            let operations = ["check", "render", "state", "graph", "list", "vars", "triggers", "snapshot"];
            for operation in operations.into_iter().filter(|_| rng.u8(..3) > 0) {
                let request = format!(r#"{{"operation": "{operation}"}}"#);
                assert_eq!(
                    engine.call(&request).unwrap(),
                    cold(&files).call(&request).unwrap(),
                    "seed {seed}, step {step}, {operation}"
                );
            }
        }
    }
}

/// Sees each evaluation of a unit, because every unit calls `run_cmd`.
#[derive(Clone, Default)]
struct Witness {
    evaluated: Arc<Mutex<Vec<String>>>,
    cancelled: Arc<AtomicBool>,
}

impl Host for Witness {
    fn call(&self, _: &str, _: &[Value], dir: &str) -> Result<Option<Value>, HostError> {
        self.evaluated.lock().unwrap().push(dir.to_owned());
        Ok(Some("answered".into()))
    }

    fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

fn witnessed() -> (Engine, Witness) {
    let unit = |expression: &str| format!("inputs = {{ seen = run_cmd(\"x\"), value = {expression} }}\n");
    let files = [
        ("reads/terragrunt.hcl", unit("file(\"../data/a.txt\")")),
        ("lists/terragrunt.hcl", unit("fileset(\"../data\", \"*\")")),
        ("probes/terragrunt.hcl", unit("fileexists(\"../elsewhere/flag\")")),
        ("data/a.txt", "a".to_owned()),
    ];
    let witness = Witness::default();
    (Engine::with_host(MemoryVfs::from_iter(files), witness.clone(), Setup::default()), witness)
}

#[test]
fn an_edit_evaluates_only_the_units_that_looked_at_it() {
    let (mut engine, witness) = witnessed();
    engine.render(&RenderRequest::default());
    let edits = [
        ("data/a.txt", &["/reads"][..]),
        ("data/b.txt", &["/lists"]),
        ("elsewhere/flag", &["/probes"]),
        ("README.md", &[]),
    ];
    for (path, expected) in edits {
        witness.evaluated.lock().unwrap().clear();
        engine.set_file(path, "new");
        engine.render(&RenderRequest::default());
        assert_eq!(*witness.evaluated.lock().unwrap(), expected, "after writing {path}");
    }
}

#[test]
fn a_cancelled_run_leaves_nothing_behind() {
    let (mut engine, witness) = witnessed();
    witness.cancelled.store(true, Ordering::Relaxed);
    let codes: Vec<_> = engine.check(&CheckRequest::default()).diagnostics.iter().map(|each| each.code).collect();
    assert_eq!(codes, ["cancelled"]);
    witness.cancelled.store(false, Ordering::Relaxed);
    assert_eq!(engine.check(&CheckRequest::default()), witnessed().0.check(&CheckRequest::default()));
}

#[test]
fn an_edit_to_the_locals_of_an_included_file_is_seen() {
    let mut engine = Engine::new(MemoryVfs::from_iter([("a/terragrunt.hcl", INCLUDE)]), Setup::default());
    for (locals, expected) in [("z = 1", 1), ("z = 2", 2), ("y = 3\nz = local.y", 3)] {
        engine.set_file("root.hcl", format!("locals {{\n{locals}\n}}\ninputs = {{ z = local.z }}"));
        let answer = serde_json::to_value(engine.render(&RenderRequest::default())).unwrap();
        assert_eq!(answer["units"]["a"]["config"]["inputs"]["z"], expected);
    }
}
