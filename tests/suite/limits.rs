//! Oversized and cyclic trees, at lowered limits. `cargo xtask limits` times the same trees at the default ones.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use gruntle::api::CheckRequest;
use gruntle::{Engine, Host, MemoryVfs, Setup};
use gruntle_tests::{Output, Tree};
use xtask::hostile::{self, Files, HEALTHY, SMALL_LIMITS, Scale};

fn tree(make: impl FnOnce(&mut Files)) -> Tree {
    let tree = Tree::new([(".git/HEAD", "")]);
    hostile::write(tree.path(), Scale::Small, make).expect("the tree can be written");
    tree
}

fn limited(tree: &Tree, args: &[&str]) -> Output {
    tree.gruntle(args).args(&SMALL_LIMITS.map(|limit| format!("--limit={limit}"))).run()
}

#[test]
fn each_hostile_tree_is_refused_and_its_neighbour_answered() {
    let mut wrong = Vec::new();
    for (name, outcome, make) in hostile::all() {
        let answer = limited(&tree(make), &["render", "--json"]).stdout;
        if !(outcome.is_in(&answer) && answer.contains(HEALTHY)) {
            wrong.push(format!("{name}: {:.200}", answer.split("\"message\":").nth(1).unwrap_or("no message")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn no_command_prints_a_shared_value_at_its_expanded_size() {
    const COMMANDS: &[&[&str]] = &[
        &["check"],
        &["render"],
        &["vars", "--json"],
        &["list", "--json"],
        &["state", "--json"],
        &["snapshot"],
        &["diff", "healthy", "bad", "--json"],
        &["explain", "bad", "--json"],
        &["eval", "--unit=bad", "--json", "[for _ in range(100) : local]"],
    ];
    for (name, _, make) in hostile::all().filter(|tree| tree.0.starts_with("shared-") || tree.0.ends_with("-key")) {
        let tree = tree(make);
        for command in COMMANDS {
            let Output { code, stdout, stderr, .. } = limited(&tree, command);
            assert!(code <= 1, "{name}: {command:?} exits with {code}: {stderr}");
            assert!(stdout.len() < 2_000_000, "{name}: {command:?} prints {} bytes", stdout.len());
        }
    }
}

#[test]
fn large_trees_are_checked_in_a_few_screens() {
    for (name, size, expected, make) in hostile::GROWING {
        let printed = tree(|files| make(files, size / 10)).gruntle(&["check"]).run().stdout;
        assert!(printed.contains(expected), "{name}: {printed:.2000}");
        assert!(printed.lines().count() < 400 && printed.len() < 30_000, "{name} prints {} bytes", printed.len());
    }
}

#[test]
fn a_limit_cannot_be_caught_and_can_be_raised() {
    let tree = Tree::new([("terragrunt.hcl", "inputs = { a = try(length([for i in range(1000) : -i]), 0) }")]);
    let refused = tree.gruntle(&["render", "--json", "--limit=steps=500"]).run().exits(1).json();
    assert_eq!(refused["units"]["."]["diagnostics"][0]["code"], "limit-exceeded");
    let answered = tree.gruntle(&["render", "--json", "--limit=steps=50000"]).run().exits(0).json();
    assert_eq!(answered["units"]["."]["config"]["inputs"]["a"], 1000);
}

#[test]
fn a_stack_that_multiplies_leaves_other_stacks_alone() {
    let (_, _, make) = hostile::all().find(|tree| tree.0 == "multiplied-stacks").expect("the tree");
    let tree = tree(make);
    tree.write("other/terragrunt.stack.hcl", "unit \"a\" {\nsource = \"../healthy\"\npath = \"a\"\n}");
    let answer = limited(&tree, &["render", "--json"]).exits(1).json();
    assert_eq!(answer["stacks"]["bad"]["diagnostics"][0]["code"], "limit-exceeded");
    assert_eq!(answer["units"]["other/.terragrunt-stack/a"]["config"]["inputs"]["answer"], HEALTHY);
    assert_eq!(answer["units"].as_object().map(serde_json::Map::len), Some(2));
}

/// Cancels once it has been asked this often.
struct Impatient(Arc<AtomicUsize>);

impl Host for Impatient {
    fn is_cancelled(&self) -> bool {
        self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_err()
    }
}

#[test]
fn a_run_can_be_cancelled_at_any_point_and_leaves_nothing_behind() {
    let slow = "locals { a = [for i in range(100) : [for j in range(200) : i * j]] }";
    let files = MemoryVfs::from_iter([
        ("slow.hcl", slow),
        ("a/terragrunt.hcl", "inputs = { a = try(read_terragrunt_config(\"../slow.hcl\"), 1) }"),
        ("b/main.tf", &format!("terraform {{\nbackend \"local\" {{}}\n}}\n{slow}")),
    ]);
    let expected = Engine::new(files.clone(), Setup::default()).check(&CheckRequest::default());
    let mut cancelled_runs = 0;
    for patience in 0.. {
        let left = Arc::new(AtomicUsize::new(patience));
        let mut engine = Engine::with_host(files.clone(), Impatient(left.clone()), Setup::default());
        let first = engine.check(&CheckRequest::default());
        if first == expected && left.load(Ordering::Relaxed) > 0 {
            break;
        }
        assert!(first == expected || first.diagnostics.iter().any(|it| it.code == "cancelled"), "{first:?}");
        cancelled_runs += usize::from(first != expected);
        left.store(usize::MAX, Ordering::Relaxed);
        assert_eq!(engine.check(&CheckRequest::default()), expected, "after {patience} questions");
    }
    assert!(cancelled_runs > 8, "only {cancelled_runs} runs were cancelled");
}
