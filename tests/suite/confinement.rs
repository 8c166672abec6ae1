//! Nothing outside the root, in `.git` or behind a pipe is read. Every path here is inside the test's own folder.
#![cfg(unix)]

use std::os::unix::fs::symlink;

use gruntle_tests::{Run, Tree};

const PRIVATE: &str = "private-canary";

/// A repository in `repo`, with the same private files in `outside` and in its `.git`.
fn neighbourhood() -> Tree {
    let tree = Tree::new([("repo/.git/HEAD", ""), ("repo/module/main.tf", "variable \"a\" { default = 1 }")]);
    for dir in ["outside", "repo/.git/private", "repo-twin", "repo/nested/.git"] {
        let unit = format!("locals {{ a = \"{PRIVATE}\" }}\ninputs = {{ a = \"{PRIVATE}\" }}");
        tree.write(format!("{dir}/terragrunt.hcl"), unit);
        tree.write(format!("{dir}/a.tfvars"), format!("a = \"{PRIVATE}\""));
        tree.write(format!("{dir}/main.tf"), format!("output \"a\" {{ value = \"{PRIVATE}\" }}\n{PRIVATE} {{}}"));
        tree.write(format!("{dir}/{PRIVATE}"), "");
    }
    let outside = tree.path().join("outside");
    let links = [("up", "../outside"), ("absolute", &outside.to_string_lossy()), ("twice", "up"), ("git", ".git")];
    for (name, target) in links {
        symlink(target, tree.path().join("repo").join(name)).expect("a link");
    }
    tree
}

/// Each way to read something, as a file's name and its text, in which `@` stands for a folder.
const READS: &[(&str, &str)] = &[
    ("terragrunt.hcl", r#"inputs = { a = file("@/a.tfvars") }"#),
    ("terragrunt.hcl", r#"inputs = { a = base64decode(filebase64("@/a.tfvars")) }"#),
    ("terragrunt.hcl", r#"inputs = { a = templatefile("@/a.tfvars", {}) }"#),
    ("terragrunt.hcl", r#"inputs = { a = fileset("@", "*") }"#),
    ("terragrunt.hcl", r#"inputs = { a = fileset("@", "../{up,outside,private}/*") }"#),
    ("terragrunt.hcl", r#"inputs = { a = mark_glob_as_read("--terragrunt-boundary=@", "@/*") }"#),
    ("terragrunt.hcl", r#"inputs = { a = read_tfvars_file("@/a.tfvars") }"#),
    ("terragrunt.hcl", r#"inputs = { a = read_terragrunt_config("@") }"#),
    ("terragrunt.hcl", r#"inputs = { a = file(find_in_parent_folders("@/a.tfvars", "@/a.tfvars")) }"#),
    ("terragrunt.hcl", r#"include { path = "@/terragrunt.hcl" }"#),
    ("terragrunt.hcl", r#"terraform { source = "@" }"#),
    (
        "terragrunt.hcl",
        "terraform {\nsource = \"../module\"\nextra_arguments \"a\" {\ncommands = [\"plan\"]\n\
         required_var_files = [\"@/a.tfvars\"]\n}\n}",
    ),
    ("terragrunt.stack.hcl", "unit \"a\" {\nsource = \"@\"\npath = \"a\"\n}"),
    (
        "main.tf",
        "terraform {\nbackend \"local\" {}\n}\nmodule \"a\" { source = \"@\" }\noutput \"a\" { value = module.a }",
    ),
    ("main.tf", "terraform {\nbackend \"local\" {}\n}\noutput \"a\" { value = file(\"@/a.tfvars\") }"),
];

fn write_reads(tree: &Tree, folders: &[&str]) {
    for (row, folder) in folders.iter().enumerate() {
        for (column, (name, text)) in READS.iter().enumerate() {
            tree.write(format!("repo/unit-{row}-{column}/{name}"), text.replace('@', folder));
        }
    }
}

fn everything_printed(tree: &Tree, options: &[&str]) -> String {
    let commands = ["render", "vars", "check", "list", "state"].map(|command| {
        let output = tree.gruntle(&[command, "repo", "--show-sensitive"]).args(options).run();
        assert!(output.code <= 1, "{command}: {}", output.stderr);
        output.stdout + &output.stderr
    });
    commands.concat()
}

#[test]
fn no_way_of_reading_leaves_the_root_or_enters_git() {
    let tree = neighbourhood();
    let absolute = tree.path().join("outside");
    let ways_out =
        ["../../outside", &absolute.to_string_lossy(), "../../repo-twin", "../up", "../absolute", "../twice"];
    write_reads(&tree, &[&ways_out[..], &["../.git/private", "../git/private", "../nested/.git"]].concat());
    for (number, name) in ["terragrunt.hcl", "main.tf"].into_iter().enumerate() {
        tree.write(format!("repo/linked-{number}/backend.tf"), "terraform {\nbackend \"local\" {}\n}");
        symlink(absolute.join(name), tree.path().join(format!("repo/linked-{number}/{name}"))).expect("a link");
    }
    for options in [&["--json"][..], &[]] {
        let printed = everything_printed(&tree, options);
        let leak = printed.find(PRIVATE).map(|at| &printed[printed.floor_char_boundary(at.saturating_sub(400))..at]);
        assert_eq!(leak, None);
        assert!(printed.contains("leads outside the root") && printed.contains("leads into .git"));
    }
}

#[test]
fn outside_git_nothing_in_a_tree_widens_its_root() {
    let tree = neighbourhood();
    tree.remove("repo/.git");
    let absolute = tree.path().join("outside");
    write_reads(&tree, &["../../outside", &absolute.to_string_lossy(), "../../repo-twin", "../up", "../absolute"]);
    ["root.hcl", "gruntle.hcl", "modules/a/main.tf"].iter().for_each(|name| tree.write(format!("repo/{name}"), ""));
    let printed = everything_printed(&tree, &["--json"]);
    assert!(!printed.contains(PRIVATE) && printed.contains("leads outside the root") && printed.contains("`--root`"));

    let dir = gruntle_fs::vfs_path(&tree.path().join("repo")).expect("the folder");
    let mut engine = gruntle::Engine::new(gruntle_fs::DiskVfs, gruntle::Setup::new(dir));
    let answer = engine.call(r#"{"operation": "render", "show_sensitive": true}"#).expect("a valid request");
    assert!(!answer.contains(PRIVATE) && answer.contains("leads outside the root"));
}

#[test]
fn outside_git_a_unit_finds_its_parents_and_modules() {
    let unit =
        "include { path = find_in_parent_folders(\"base.hcl\") }\nterraform { source = \"../../../modules//app\" }";
    let [old, new] = ["old", "new"].map(|name| {
        Tree::new([
            ("live/base.hcl", format!("inputs = {{ name = \"{name}\" }}").as_str()),
            ("live/dev/app/terragrunt.hcl", unit),
            ("modules/app/main.tf", "variable \"name\" {}\nvariable \"size\" { default = 2 }"),
        ])
    });
    let answer = new.gruntle(&["vars", "--json"]).dir("live/dev/app").run().exits(0).json();
    assert_eq!(answer["units"]["."]["variables"], serde_json::json!({ "name": "new", "size": 2 }));

    let dir = |tree: &Tree| gruntle_fs::vfs_path(&tree.path().join("live/dev")).expect("the folder");
    let mut request = gruntle::api::DiffRequest::default();
    request.before_dir = Some(dir(&old));
    let answer = gruntle::Engine::new(gruntle_fs::DiskVfs, gruntle::Setup::new(dir(&new))).diff(&request);
    assert_eq!(answer.units["app"].change, gruntle::api::Change::Changed);
    assert!(answer.diagnostics.is_empty() && answer.units["app"].diagnostics.is_empty(), "{answer:?}");
}

#[test]
fn the_top_of_files_in_memory_is_the_repository() {
    let files = gruntle::MemoryVfs::from_iter([("live/app/terragrunt.hcl", ""), ("name.txt", "shop")]);
    let mut engine = gruntle::Engine::new(files, gruntle::Setup::new("/live/app"));
    let expression = "[get_path_from_repo_root(), file(format(\"%s/name.txt\", get_repo_root()))]";
    let answer = engine.call(&serde_json::json!({ "operation": "eval", "expression": expression }).to_string());
    assert!(answer.as_ref().is_ok_and(|answer| answer.contains(r#"["live/app","shop"]"#)), "{answer:?}");
}

#[test]
fn each_way_of_reading_works_under_a_wider_root() {
    for (name, text) in READS {
        let tree = neighbourhood();

        tree.write(format!("repo/unit/{name}"), text.replace('@', &tree.path().join("repo/up").to_string_lossy()));
        assert!(everything_printed(&tree, &["--json", "--root=."]).contains(PRIVATE), "{text}");
    }
}

#[test]
fn whether_a_file_outside_exists_does_not_show() {
    let tree = neighbourhood();
    let probes = ["fileexists(@)", "can(file(@))", "try(filesha256(@), 1)", "find_in_parent_folders(@, \"\")"];
    let inputs = probes.map(|probe| probe.replace('@', "\"../up/a.tfvars\"")).join(", ");
    tree.write("repo/unit/terragrunt.hcl", format!("inputs = {{ a = [{inputs}] }}"));
    let with_file = everything_printed(&tree, &["--json"]);
    tree.remove("outside/a.tfvars");
    assert_eq!(with_file, everything_printed(&tree, &["--json"]));
}

#[test]
fn a_pipe_is_never_opened() {
    let tree = Tree::new([("a/terragrunt.hcl", "inputs = { a = file(\"pipe\") }"), ("b/x", ""), ("c/main.tf", "")]);
    let pipes = ["a/pipe", "b/terragrunt.hcl", "c/backend.tf", "gruntle.hcl"];
    Run::program("mkfifo", &pipes).dir(tree.path()).run().exits(0);
    for command in ["render", "check"] {
        let printed = tree.gruntle(&[command]).run().stdout;
        assert!(printed.contains("a/pipe is a pipe or device"), "{printed}");
        assert!(printed.contains("b/terragrunt.hcl is a pipe or device"), "{printed}");
    }
}
