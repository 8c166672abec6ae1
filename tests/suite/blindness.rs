//! Whenever a `diff` that is told everything affects a unit, so does one that lacks an input.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use gruntle::api::DiffRequest;
use gruntle::{Engine, Host, HostError, MemoryVfs, Setup, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Input {
    Environment,
    Command,
    Module,
    VariableFile,
    Workspace,
}

const INPUTS: [Input; 5] = [Input::Environment, Input::Command, Input::Module, Input::VariableFile, Input::Workspace];
const REMOTE: &str = "git::https://example.com/modules.git";

/// What any unit may read. Each `v1` is a place for an edit.
const SHARED: &[(&str, &str)] = &[
    ("data/dev.json", "\"v1\""),
    ("data/prod.json", "\"v1\""),
    ("stages/dev/common.hcl", "locals { size = \"v1\" }\ninputs = { v = \"v1\" }"),
    ("stages/prod/common.hcl", "locals { size = file(\"${get_repo_root()}/data/size.txt\") }\ninputs = { v = \"v1\" }"),
    ("stages/dev/values.tfvars", "v = \"v1\""),
    ("stages/prod/values.tfvars", "v = \"v1\""),
    ("data/size.txt", "v1"),
    ("modules/plain/main.tf", "variable \"v\" {}\nresource \"a\" \"b\" { c = [var.v, \"v1\"] }"),
    ("modules/dev/main.tf", "resource \"a\" \"b\" { c = \"v1\" }"),
    ("modules/prod/main.tf", "module \"m\" {\n source = \"../plain\"\n v = \"v1\"\n}"),
    ("net-dev/terragrunt.hcl", ""),
    ("net-dev/main.tf", "output \"o\" { value = \"v1\" }"),
    ("net-prod/terragrunt.hcl", ""),
    ("net-prod/main.tf", "output \"o\" { value = \"v1\" }"),
];

/// The remote module, which no edit of the repository touches.
const REMOTE_MODULE: &str =
    "variable \"v\" {}\nresource \"a\" \"b\" { c = [var.v, try(file(var.v), 0), file(\"own.txt\")] }";

/// In these, `@` is an expression for the name of the stage.
const TERRAGRUNT_USES: &[&str] = &[
    "inputs = { v = file(\"../data/${@}.json\") }",
    "inputs = { v = try(jsondecode(file(format(\"../data/%s.json\", @))), \"v1\") }",
    "inputs = { v = @ == \"prod\" ? \"v1\" : \"v1\" }",
    "inputs = { v = file(@ == \"prod\" ? \"../data/size.txt\" : \"own.txt\") }",
    "inputs = { v = { dev = \"v1\", prod = \"v1\" }[@] }",
    "inputs = merge({ v = \"v1\" }, @ == \"prod\" ? { v = \"v1\" } : {})",
    "inputs = { v = read_terragrunt_config(\"../stages/${@}/common.hcl\").locals.size }",
    "inputs = { v = [for name in fileset(\"../data\", \"${@}*\") : filemd5(\"../data/${name}\")] }",
    "inputs = { v = \"${get_repo_root()}/data/${@}.json\" }",
    "include { path = \"../stages/${@}/common.hcl\" }",
    "dependency \"net\" { config_path = \"../net-${@}\" }\ninputs = { v = dependency.net.outputs.o }",
    "generate \"g\" {\n path = \"g.tf\"\n if_exists = \"overwrite\"\n contents = @ == \"prod\" ? \"resource \\\"g\\\" \\\"v1\\\" {}\" : \"\"\n}\ninputs = { v = 0 }",
];

const TERRAGRUNT_SOURCES: &[&str] = &[
    "source = \"../modules//plain\"",
    "source = \"../modules//${@}\"",
    "source = \"git::https://example.com/modules.git?ref=v1\"",
    "source = \"../modules//plain\"\nextra_arguments \"a\" {\n commands = [\"plan\"]\n optional_var_files = [\"${get_repo_root()}/stages/${@}/values.tfvars\"]\n}",
];

const MODULE_USES: &[&str] = &[
    "resource \"a\" \"b\" { c = file(\"../data/${@}.json\") }",
    "resource \"a\" \"b\" { c = fileexists(\"../data/${@}.json\") }",
    "resource \"a\" \"b\" { filename = \"${path.module}/../data/${@}.json\" }",
    "resource \"a\" \"b\" {\n count = @ == \"prod\" ? 1 : 0\n c = \"v1\"\n}",
    "resource \"a\" \"b\" {\n for_each = toset(@ == \"prod\" ? [\"v1\"] : [])\n c = file(\"../data/size.txt\")\n}",
    "resource \"a\" \"b\" {\n dynamic \"c\" {\n for_each = @ == \"prod\" ? [1] : []\n content { d = \"v1\" }\n }\n}",
    "module \"m\" {\n count = @ == \"prod\" ? 1 : 0\n source = \"../modules/plain\"\n v = \"v1\"\n}",
    "module \"m\" {\n source = \"git::https://example.com/modules.git?ref=v1\"\n v = \"../data/${@}.json\"\n}",
    "locals { sizes = { dev = \"v1\", default = \"v1\", prod = \"v1\" } }\noutput \"o\" { value = local.sizes[@] }",
    "provider \"a\" { region = lookup({ prod = \"v1\" }, @, \"v1\") }",
];

type Files = BTreeMap<String, String>;

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// A tree with one unit whose stage comes from `input`.
fn tree(rng: &mut Rng, input: Input) -> Files {
    let mut files: Files = SHARED.iter().map(|(path, text)| (path.to_string(), text.to_string())).collect();
    let stage = pick(
        rng,
        match input {
            Input::Environment => {
                &["get_env(\"STAGE\")", "get_env(\"STAGE\", \"dev\")", "lower(get_env(\"STAGE\", \"DEV\"))"]
            }
            Input::Command => &["run_cmd(\"stage\")"],
            Input::Module => &["\"prod\""],
            Input::VariableFile => &["var.stage", "var.required", "var.settings.stage"],
            Input::Workspace => &["terraform.workspace"],
        },
    );
    let is_terragrunt = matches!(input, Input::Environment | Input::Command) || (input == Input::Module && rng.bool());
    let (name, text) = if is_terragrunt {
        let source = if input == Input::Module { TERRAGRUNT_SOURCES[2] } else { pick(rng, TERRAGRUNT_SOURCES) };
        ("terragrunt.hcl", format!("terraform {{\n{source}\n}}\n{}", pick(rng, TERRAGRUNT_USES)))
    } else {
        let variables = "variable \"stage\" { default = \"dev\" }\nvariable \"required\" {}\n\
            variable \"settings\" { default = { stage = \"dev\" } }\noutput \"s\" { value = var.settings }";
        let values = "stage = \"prod\"\nrequired = \"prod\"\nsettings = { stage = \"prod\", size = \"v1\" }";
        files.insert("app/envs/prod.tfvars".into(), values.into());
        let used = if input == Input::Module { MODULE_USES[7] } else { pick(rng, MODULE_USES) };
        ("main.tf", format!("terraform {{\n backend \"local\" {{}}\n}}\n{variables}\n{used}"))
    };
    files.insert(format!("app/{name}"), text.replace('@', stage));
    files.insert("app/own.txt".into(), "v1".into());
    files
}

fn edited(rng: &mut Rng, mut files: Files) -> Files {
    let places: Vec<(&String, usize)> =
        files.iter().flat_map(|(path, text)| text.match_indices("v1").map(move |(at, _)| (path, at))).collect();
    // Most of the shared files are not the unit's, so its own get as many edits as all those.
    let is_own = rng.bool();
    let places: Vec<_> = places.into_iter().filter(|(path, _)| path.starts_with("app/") == is_own).collect();
    let (path, at) = places[rng.usize(..places.len())];
    let path = path.clone();
    match rng.usize(..8) {
        0 if path.starts_with("data/") => drop(files.remove(&path)),
        _ => files.get_mut(&path).unwrap().replace_range(at..at + 2, "v2"),
    }
    files
}

struct Commands(bool);

impl Host for Commands {
    fn call(&self, function: &str, _: &[Value], _: &str) -> Result<Option<Value>, HostError> {
        Ok((self.0 && function == "run_cmd").then(|| "prod".into()))
    }
}

fn affected(old: &Files, new: &Files, hidden: Option<Input>) -> BTreeSet<String> {
    let engine = |files: &Files| {
        let mut setup = Setup::new("/");
        (setup.repo_root, setup.threads) = (Some("/".into()), Some(1));
        for (input, name, value) in [
            (Input::Environment, "STAGE", "prod"),
            (Input::Workspace, "TF_WORKSPACE", "prod"),
            (Input::VariableFile, "TF_CLI_ARGS", "-var-file=envs/prod.tfvars"),
        ] {
            let is_read = input != Input::VariableFile || files.contains_key("app/envs/prod.tfvars");
            setup.env.extend((hidden != Some(input) && is_read).then(|| (name.to_owned(), value.to_owned())));
        }
        let outputs: Value = serde_json::from_str(r#"{"o": "an-id"}"#).unwrap();
        setup.outputs.extend(["net-dev", "net-prod"].map(|unit| (unit.to_owned(), outputs.clone())));
        setup.source_map.extend((hidden != Some(Input::Module)).then(|| (REMOTE.to_owned(), "/.copy".to_owned())));
        let files = files.iter().map(|(path, text)| (path.as_str(), text.as_str()));
        let files = MemoryVfs::from_iter(files.chain([(".copy/main.tf", REMOTE_MODULE)]));
        Engine::with_host(files, Commands(hidden != Some(Input::Command)), setup)
    };
    engine(new).diff_against(&engine(old), &DiffRequest::default()).affected.into_iter().collect()
}

/// `GRUNTLE_CASES` asks for more than the usual number.
#[test]
fn hiding_an_input_hides_no_change() {
    let cases = std::env::var("GRUNTLE_CASES").map_or(300, |count| count.parse().unwrap());
    let (mut rng, mut seen, mut spared) = (Rng::with_seed(1), BTreeSet::new(), BTreeSet::new());
    let mut misses = BTreeSet::new();
    for input in INPUTS.into_iter().cycle().take(cases) {
        let old = tree(&mut rng, input);
        let new = edited(&mut rng, old.clone());
        let (informed, blind) = (affected(&old, &new, None), affected(&old, &new, Some(input)));
        if !informed.is_subset(&blind) {
            let (path, _) = old.iter().find(|(path, text)| new.get(*path) != Some(text)).unwrap();
            let unit = old.get("app/terragrunt.hcl").or(old.get("app/main.tf")).unwrap();
            misses.insert(format!("without {input:?}, {path} becoming {:?} is missed in\n{unit}\n", new.get(path)));
        }
        seen.extend(informed.contains("app").then_some(input));
        spared.extend((!blind.contains("app")).then_some(input));
    }
    assert!(misses.is_empty(), "{}", Vec::from_iter(misses).join("\n"));
    assert_eq!((seen.len(), spared.len()), (INPUTS.len(), INPUTS.len()), "the property holds for no reason");
}
