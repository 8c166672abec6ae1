//! No output shows a sensitive value or a credential, and none that is meant for posting shows the environment.

use gruntle_tests::Tree;

const SECRET: &str = "hunter2-canary";

const MODULE: &str = r#"
variable "name" {
  validation {
    condition     = var.name == "a"
    error_message = "not ${var.name}"
  }
}
variable "number" {
  type    = number
  default = 1
}
variable "numbers" {
  type    = map(number)
  default = {}
}
resource "terraform_data" "a" { triggers_replace = [var.name, timestamp()] }
output "name" { value = var.name }
"#;

/// A unit for each line of `uses.txt`, named for its number. The secret is written as given for units and for modules.
fn uses(in_units: &str, in_modules: &str, is_sensitive: bool) -> Tree {
    let tree = Tree::new([
        (".git/HEAD", ""),
        ("now/secret", SECRET),
        ("now/template", "${a}${b}"),
        ("now/key-template", "${{ b = 1 }[a]}"),
        ("now/call-template", "%{ for key, _ in a }${file(\"../../../${key}\")}%{ endfor }"),
        ("now/other/terragrunt.hcl", ""),
        ("now/module/main.tf", MODULE),
    ]);
    let lines = include_str!("../cases/secrets/uses.txt").lines().zip(1..).filter(|(line, _)| !line.starts_with('#'));
    for (line, number) in lines {
        let (name, text, secret) = match line.split_once(' ').expect("a line with a space") {
            ("=", input) => ("terragrunt.hcl", format!("inputs = {{ a = {input} }}"), in_units),
            ("stack", text) => ("terragrunt.stack.hcl", text.to_owned(), in_units),
            ("tf", text) => (
                "main.tf",
                format!(
                    "{text}¶terraform {{¶backend \"local\" {{}}¶}}¶variable \"owner\" {{ sensitive = {is_sensitive} }}"
                ),
                in_modules,
            ),
            _ => ("terragrunt.hcl", line.to_owned(), in_units),
        };
        let text = text.replace('@', secret).replace(&format!("{secret}example"), "@example").replace('¶', "\n");
        tree.write(format!("now/line-{number}/{name}"), text + "\n");
    }
    tree
}

fn printed(tree: &Tree, command: &str) -> String {
    let output =
        tree.gruntle(&command.split(' ').collect::<Vec<_>>()).env("OWNER", SECRET).env("TF_VAR_owner", SECRET).run();
    assert!(output.code <= 1, "{command}: {}", output.stderr);
    output.stdout + &output.stderr
}

#[track_caller]
fn assert_hidden(tree: &Tree, commands: &[&str]) {
    let mut leaks = Vec::new();
    for command in commands {
        let text = printed(tree, command);
        for (at, _) in text.match_indices(SECRET) {
            let [from, to] = [at.saturating_sub(100), at + 100].map(|offset| text.floor_char_boundary(offset));
            leaks.push(format!("{command}: {:?}", &text[from..to]));
        }
    }
    assert!(leaks.is_empty(), "{}", leaks.join("\n"));
}

/// Gives `now` an earlier version in `before`, in which the units are the same and the secret is another.
fn with_history(tree: Tree) -> Tree {
    xtask::files::copy_tree(&tree.path().join("now"), &tree.path().join("before")).expect("a copy");
    tree.write("before/secret", "earlier");
    tree.write("empty/unit/terragrunt.hcl", "");
    tree
}

const POSTED: &[&str] = &["check now --format=sarif", "check now --format=github", "check now --format=markdown"];

const COMPARISONS: &[&str] = &[
    "snapshot now",
    "diff before now --all --json",
    "diff now before --all --format=markdown",
    "diff empty now --all --json",
    "diff now empty --all --json",
];

#[test]
fn a_sensitive_value_shows_nowhere() {
    let secret = "sensitive(file(\"${get_repo_root()}/now/secret\"))";
    let tree = uses(secret, "sensitive(file(\"../secret\"))", true);
    assert!(printed(&tree, "render now --json --show-sensitive").contains(SECRET));
    assert_hidden(&tree, POSTED);
    assert_hidden(&tree, &["check now --json", "render now --json", "state now --json", "graph now --json"]);
    let tree = with_history(tree);
    assert_hidden(&tree, &["vars now --json", "list now --json", "atlantis now --json"]);
    assert_hidden(&tree, COMPARISONS);
}

#[test]
fn the_environment_shows_in_nothing_that_is_posted() {
    let tree = uses("get_env(\"OWNER\")", "var.owner", false);
    assert!(printed(&tree, "render now --json").contains(SECRET));
    assert_hidden(&tree, POSTED);
    assert_hidden(&with_history(tree), COMPARISONS);
}

#[test]
fn explanations_hide_what_a_secret_was_made_from() {
    let unit = format!(
        "include {{ path = \"../root.hcl\" }}\nlocals {{ key = sensitive(\"{SECRET}\") }}\n\
         inputs = {{\na = sensitive(\"{SECRET}\")\nb = \"x-${{local.key}}\"\nc = {{ (local.key) = 1 }}\n}}"
    );
    let tree = Tree::new([("root.hcl", format!("inputs = {{ a = \"{SECRET}\" }}")), ("app/terragrunt.hcl", unit)]);
    assert!(printed(&tree, "explain app --show-sensitive").contains(SECRET));
    assert_hidden(
        &tree,
        &["explain app", "explain app --json", "explain app inputs.c.hunter2-canar", "eval --unit=app local"],
    );
}

#[test]
fn a_credential_in_a_file_shows_nowhere() {
    let state = |backend: &str, config: &str| {
        let generate = "generate = { path = \"backend.tf\", if_exists = \"overwrite\" }";
        format!("remote_state {{\nbackend = \"{backend}\"\n{generate}\nconfig = {{ {config} }}\n}}")
    };
    let backend = |kind: &str, body: &str| format!("terraform {{\nbackend \"{kind}\" {{\n{body}\n}}\n}}");
    let generated = |text: String| {
        format!("generate \"b\" {{\npath = \"b.tf\"\nif_exists = \"skip\"\ncontents = <<E\n{text}\nE\n}}\n")
    };
    let units = [
        ("terragrunt.hcl", state("s3", "bucket = \"b\", key = \"/k\", region = \"us-east-1\", secret_key = \"@\"")),
        ("terragrunt.hcl", state("pg", "conn_str = \"postgres://user:@@db.example.com/state\"")),
        ("terragrunt.hcl", state("http", "address = \"https://example.com/state?token=@\"")),
        ("terragrunt.hcl", state("azurerm", "access_key = \"@\" key = 1")),
        ("terragrunt.hcl", generated(backend("consul", "path = \"a\"\naccess_token = \"@\""))),
        ("terragrunt.hcl", "inputs = { a = sensitive(\"@\"), b = local.absent }".to_owned()),
        ("main.tf", backend("s3", "secret_key = \"@\" 1")),
        ("main.tf", backend("http", "address = \"https://example.com/a\"\npassword = \"@\"")),
    ];
    let tree = Tree::new([("empty/unit/terragrunt.hcl", "")]);
    for (number, (name, text)) in units.iter().enumerate() {
        let text = text.replacen('@', SECRET, 1);
        // Twice, so that they collide.
        ["a", "b"].iter().for_each(|copy| tree.write(format!("now/{copy}{number}/{name}"), &text));
    }
    assert!(printed(&tree, "render now --show-sensitive").contains(SECRET));
    assert_hidden(
        &tree,
        &["check now", "render now", "state now", "list now --json", "snapshot now", "diff empty now --all"],
    );
    assert_hidden(&tree, &["explain now/a0 remote_state", "explain now/a1 state", "explain now/a4 generate"]);
}

#[test]
fn a_snapshot_without_a_key_is_the_same_whatever_the_secret() {
    let backend = ("app/backend.tf", "terraform {\n backend \"local\" {}\n}");
    let (ignore, sensitive) = ((".gitignore", "*.yaml"), "variable \"n\" { sensitive = true }");
    let caller = "variable \"p\" {}\nmodule \"m\" {\n source = \"../m\"\n n = var.p\n}";
    let cases: [&[(&str, &str)]; 6] = [
        &[backend, ("app/main.tf", sensitive), ("envs/prod.tfvars", "n = @")],
        &[backend, ("m/main.tf", sensitive), ("app/main.tf", caller), ("app/prod.tfvars", "p = @")],
        &[("app/main.tf", "terraform {\n backend \"s3\" {\n bucket = \"b\"\n key = \"k\"\n secret_key = \"@\"\n}\n}")],
        &[backend, ("app/backend.hcl", "secret_key = \"@\"")],
        &[ignore, ("app/a.yaml", "@"), ("app/terragrunt.hcl", "terraform { source = \"tfr:///a/b/c\" }")],
        &[
            ignore,
            backend,
            ("a.yaml", "@"),
            ("app/main.tf", "resource \"a\" \"b\" { c = trimspace(file(\"../a.yaml\")) }"),
        ],
    ];
    for files in cases {
        let [one, other] = ["4711", "4712"].map(|pin| {
            let tree = Tree::new(files.iter().map(|(path, text)| (path, text.replace('@', pin))));
            tree.commit();
            tree.gruntle(&["snapshot"]).run().exits(0).stdout
        });
        assert_eq!(one, other, "{files:?}");
    }
}

#[test]
fn what_git_does_not_track_is_not_posted() {
    for reading in ["file(\"../left-by-the-job.json\")", "fileset(\"../keys\", \"*\")"] {
        let tree = Tree::new([
            (".gitignore", "keys\nbackend.tf"),
            ("app/main.tf", "variable \"n\" {}"),
            ("app/terragrunt.hcl", ""),
        ]);
        tree.commit();
        tree.write("left-by-the-job.json", SECRET);
        tree.write(format!("keys/{SECRET}"), "");
        tree.write("app/backend.tf", format!("terraform {{\n backend \"gcs\" {{ bucket = \"{SECRET}\" }}\n}}"));
        tree.write("app/terragrunt.hcl", format!("inputs = {{ n = {reading} }}"));
        assert!(printed(&tree, "vars").contains(SECRET));
        assert_hidden(&tree, &["diff HEAD --json", "snapshot"]);
    }
}
