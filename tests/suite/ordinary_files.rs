//! Files as people really save them give the results of clean ones.

use std::io;

use gruntle::api::CheckRequest;
use gruntle::{DirEntry, Engine, FileKind, MemoryVfs, Setup, Severity, Vfs};
use gruntle_tests::Tree;
use serde_json::{Value, json};

/// One file of each kind that a unit can read.
const FILES: &[(&str, &str)] = &[
    ("gruntle.hcl", "ignore \"a.b\" {\n  changes = [tags[\"c\"]]\n}\n"),
    ("root.hcl", "# Shared\nlocals {\n  owner = \"Zoë\"\n}\ninputs = {\n  owner = local.owner // a person\n}\n"),
    ("data.yaml", "# Sizes\nsizes: [1, 2.5]\nname: Zoë\n"),
    ("common.tfvars", "zone = \"a\"\n"),
    ("outputs.json", "{\n  \"json\": {\"id\": \"i-1\"}\n}\n"),
    (
        "app/terragrunt.hcl",
        "include {\n  path = \"../root.hcl\"\n}\nterraform {\n  source = \"../module\"\n}\n\
         dependency \"json\" {\n  config_path = \"../json\"\n}\ninputs = {\n  data = [\n    dependency.json.outputs.id,\n    \
         yamldecode(file(\"../data.yaml\")),\n    read_tfvars_file(\"../common.tfvars\"),\n  ]\n}\n",
    ),
    ("app/terraform.tfvars", "size = 2\n"),
    ("app/more.auto.tfvars.json", "{\n  \"tags\": {\"a\": \"é\"}\n}\n"),
    (
        "json/terragrunt.hcl.json",
        "{\n  \"terraform\": {\"source\": \"../module\"},\n  \"inputs\": {\"size\": \"${1 + 2}\"}\n}\n",
    ),
    ("module/main.tf", "variable \"owner\" {\n  default = null\n}\nvariable \"data\" {\n  default = null\n}\n"),
    ("module/outputs.tf", "output \"id\" {\n  value = 1\n}\n"),
    ("module/more.tf.json", "{\n  \"variable\": {\"size\": {}, \"tags\": {\"default\": null}}\n}\n"),
    ("stack/terragrunt.stack.hcl", "unit \"a\" {\n  source = \"../.catalog\"\n  path = \"a\"\n}\n"),
    (".catalog/terragrunt.hcl", "inputs = {\n  size = 4\n}\n"),
    (".catalog/main.tf", "variable \"size\" {}\n"),
];

const PLAN: &str = "{\n  \"format_version\": \"1.2\",\n  \"resource_changes\": [{\"address\": \"a.b\", \"mode\": \"managed\", \
    \"type\": \"a\", \"name\": \"b\",\n  \"change\": {\"actions\": [\"update\"], \"before\": {\"tags\": {\"c\": 1}}, \
    \"after\": {\"tags\": {}}}}]\n}\n";

type Habit = fn(&str) -> String;

const HABITS: &[(&str, Habit)] = &[
    ("a byte order mark", |text| format!("\u{feff}{text}")),
    ("CRLF", |text| text.replace('\n', "\r\n")),
    ("no final newline", |text| text.trim_end().to_owned()),
    ("tabs", |text| text.replace("  ", "\t")),
    ("trailing spaces", |text| text.replace('\n', "  \n") + "\n\n"),
    ("all that Notepad does", |text| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"))),
];

fn saved(dir: &str, habit: fn(&str) -> String) -> Tree {
    Tree::new(FILES.iter().map(|(path, text)| (format!("{dir}/{path}"), habit(text))))
}

fn variables(tree: &Tree, dir: &str) -> Value {
    tree.gruntle(&["vars", "--json", "--outputs=outputs.json"]).dir(dir).run().exits(0).json()
}

fn clean() -> Value {
    variables(&saved(".", str::to_owned), ".")
}

#[test]
fn the_clean_files_all_count() {
    let units = &clean()["units"];
    let data = json!(["i-1", { "name": "Zoë", "sizes": [1, 2.5] }, "{\"zone\":\"a\"}"]);
    assert_eq!(units["app"]["variables"]["owner"], "Zoë");
    assert_eq!(
        (&units["app"]["variables"]["size"], &units["app"]["variables"]["tags"]),
        (&json!(2), &json!({ "a": "é" }))
    );
    // A variable with no type receives an input as its JSON text.
    assert_eq!(
        serde_json::from_str::<Value>(units["app"]["variables"]["data"].as_str().unwrap_or_default()).ok(),
        Some(data)
    );
    assert_eq!(units["json"]["variables"]["size"], "3");
    assert_eq!(units["stack/.terragrunt-stack/a"]["variables"]["size"], "4");
}

#[test]
fn habits_of_editors_change_no_result() {
    let (clean, original) = (clean(), saved(".", str::to_owned));
    let snapshot = original.gruntle(&["snapshot"]).run().exits(0).stdout;
    for (name, habit) in HABITS {
        let tree = saved(".", *habit);
        assert_eq!(variables(&tree, "."), clean, "with {name}");

        tree.write("plan.json", habit(PLAN));
        let ignored = tree.gruntle(&["ignore", "plan.json", "--json"]).run().exits(0).json();
        assert_eq!(ignored["resources"]["a.b"]["action"], "no-op", "with {name}");

        tree.write("snapshot.json", habit(&snapshot));
        tree.gruntle(&["diff", "snapshot.json", ".", "--exit-code"]).run().exits(0);
    }
}

#[test]
fn habits_of_editors_move_no_finding() {
    for (name, habit) in HABITS.iter().filter(|(name, _)| *name != "tabs") {
        let tree = Tree::new([("terragrunt.hcl", habit("locals { é = local.a }\ninputs = {\n  b = local.c\n}\n"))]);
        let found = tree.gruntle(&["render", "--json"]).run().exits(1).json();
        let found = found["units"]["."]["diagnostics"].as_array().cloned().unwrap_or_default();
        let places: Vec<_> = found.iter().map(|it| json!([it["line"], it["column"]])).collect();
        assert_eq!(places, [json!([1, 14]), json!([3, 7])], "with {name}");
    }
}

#[test]
fn a_column_is_right_far_into_a_line() {
    let tree = Tree::new([("terragrunt.hcl", format!("\ninputs = {{ a = [\"{}\", local.a] }}", "é".repeat(3000)))]);
    let found = tree.gruntle(&["render", "--json"]).run().exits(1).json();
    assert_eq!(found["units"]["."]["diagnostics"][0]["column"], 3021);
}

#[test]
fn a_heredoc_keeps_its_line_endings_as_in_the_real_tools() {
    let tree = Tree::new([("terragrunt.hcl", "inputs = {\r\n  a = <<E\r\nb\r\nE\r\n}\r\n")]);
    let answer = tree.gruntle(&["render", "--json"]).run().exits(0).json();
    assert_eq!(answer["units"]["."]["config"]["inputs"]["a"], "b\r\n");
}

#[test]
fn the_name_of_a_folder_changes_no_result() {
    let clean = clean();
    for dir in ["My Documents/infra (copy)", "größe/环境", "a[1]{b,c}*#%20'\"$x"] {
        assert_eq!(variables(&saved(dir, str::to_owned), dir), clean, "in {dir}");
    }
}

#[test]
fn leftovers_and_empty_files_change_no_result() {
    let tree = saved(".", str::to_owned);
    for leftover in ["app/.terragrunt-cache/a/b", "app/.terraform/modules/c", "stack/.terragrunt-stack/old"] {
        tree.write(format!("{leftover}/terragrunt.hcl"), "{");
        tree.write(format!("{leftover}/main.tf"), "terraform {\nbackend \"s3\" {}\n}");
    }
    for empty in ["module/empty.tf", "app/empty.auto.tfvars"] {
        tree.write(empty, "");
    }
    for editors in ["module/.#main.tf", "module/main.tf~", "module/#main.tf#", "module/._main.tf"] {
        tree.write(editors, "{");
    }
    assert_eq!(variables(&tree, "."), clean());
}

#[cfg(unix)]
#[test]
fn links_change_no_result() {
    let clean = clean();
    for linked in FILES.iter().map(|(path, _)| *path).chain(["module", ".catalog"]) {
        let tree = saved("repo", str::to_owned);
        tree.write("repo/.terraform/keep", "");
        let (place, store) = (tree.path().join("repo").join(linked), tree.path().join("repo/.terraform/stored"));
        std::fs::rename(&place, store).expect("a move");
        let way_back = "../".repeat(linked.matches('/').count());
        std::os::unix::fs::symlink(format!("{way_back}.terraform/stored"), place).expect("a link");
        std::os::unix::fs::symlink("repo", tree.path().join("entrance")).expect("a link");
        assert_eq!(variables(&tree, "entrance"), clean, "with {linked} linked");
    }
}

#[cfg(unix)]
#[test]
fn a_dependency_through_a_link_comes_after_the_unit_behind_it() {
    let needs = |path: &str| format!("dependency \"a\" {{ config_path = \"{path}\" }}\ninputs = dependency.a.outputs");
    let tree = Tree::new([("app/terragrunt.hcl", needs("../current")), ("v2/terragrunt.hcl", String::new())]);
    std::os::unix::fs::symlink("v2", tree.path().join("current")).expect("a link");
    let listed = tree.gruntle(&["graph", "--json"]).run().exits(0).json();
    assert_eq!(listed["groups"], json!([["v2"], ["app"]]));

    // Terragrunt evaluates it at the link's path, where its state may be another.
    tree.write("outputs.json", r#"{"current": {"id": 1}, "v2": {"id": 2}}"#);
    let rendered = tree.gruntle(&["render", "--json", "--outputs=outputs.json"]).run().exits(0).json();
    assert_eq!(rendered["units"]["app"]["config"]["inputs"]["id"], 1);

    tree.write("v2/terragrunt.hcl", needs("../app"));
    assert!(tree.gruntle(&["check"]).run().exits(1).stdout.contains("app → current → app"));
}

#[test]
fn a_file_that_is_not_utf8_is_named_as_such() {
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let by_flag = [("plan.json", ["ignore", "plan.json"]), ("outputs.json", ["check", "--outputs=outputs.json"])];
    let in_tree =
        FILES.iter().filter(|(path, _)| *path != "outputs.json").map(|(path, text)| (*path, *text, ["check", "."]));
    for (path, text, command) in in_tree.chain(by_flag.map(|(path, command)| (path, PLAN, command))) {
        let tree = saved(".", str::to_owned);
        tree.write(path, utf16(text));
        let output = tree.gruntle(&command).run().exits(1);
        let printed = output.stdout + &output.stderr;
        assert!(printed.contains("UTF-8") && (command[0] == "ignore" || printed.contains(path)), "{path}: {printed}");
    }
}

#[test]
fn a_comment_may_be_in_latin1_and_a_string_may_not() {
    let native = || FILES.iter().filter(|(path, _)| [".hcl", ".tf", ".tfvars"].iter().any(|end| path.ends_with(end)));
    let tree = saved(".", str::to_owned);
    let checked = tree.gruntle(&["check", "--json"]).run().json();
    native().for_each(|(path, text)| tree.write(path, [text.as_bytes(), b"# caf\xe9\n/* \xff */\n"].concat()));
    assert_eq!(variables(&tree, "."), clean());
    assert_eq!(tree.gruntle(&["check", "--json"]).run().json(), checked);

    for (path, text) in native() {
        let tree = saved(".", str::to_owned);
        tree.write(path, [b"# caf\xe9\nshop = \"# caf\xe9\"\n", text.as_bytes()].concat());
        let answer = tree.gruntle(&["check", "--json"]).run().exits(1).json();
        let error = answer["diagnostics"].as_array().unwrap().iter().find(|it| it["code"] == "not-utf8").unwrap();
        assert_eq!((&error["file"], &error["line"]), (&json!(path), &json!(2)));
    }
}

/// Files in which the folder `/locked` may not be listed. Permissions would not do, since tests may run as root.
struct Locked(MemoryVfs);

impl Vfs for Locked {
    fn read(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        self.0.read(path, limit)
    }

    fn list(&self, path: &str) -> io::Result<Vec<DirEntry>> {
        if path == "/locked" { Err(io::ErrorKind::PermissionDenied.into()) } else { self.0.list(path) }
    }

    fn kind(&self, path: &str) -> io::Result<FileKind> {
        self.0.kind(path)
    }
}

#[test]
fn a_folder_that_cannot_be_read_is_a_warning() {
    let unit = "terraform { source = \"git::https://example.com/m.git\" }";
    let files = MemoryVfs::from_iter([("locked/terragrunt.hcl", unit), ("open/terragrunt.hcl", unit)]);
    let answer = Engine::new(Locked(files), Setup::default()).check(&CheckRequest::default());
    assert_eq!(answer.unit_count, 1);
    assert!(answer.diagnostics.iter().all(|it| it.severity == Severity::Warning), "{answer:?}");
    assert!(answer.diagnostics.iter().any(|it| it.message.starts_with("locked cannot be read")), "{answer:?}");
}
