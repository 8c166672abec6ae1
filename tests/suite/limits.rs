//! Oversized and cyclic trees, at lowered limits. `cargo xtask limits` times the same trees at the default ones.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use gruntle::api::{CheckRequest, RenderRequest};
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
        let printed = tree(|files| make(files, size / 10)).gruntle(&["check"]).unpinned().run().stdout;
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

/// Units that each take about `rounds` steps of their own, after a file that all of them read.
fn fleet(units: usize, rounds: usize) -> MemoryVfs {
    let shared = "locals { a = [for i in range(50) : [for j in range(50) : i * j]] }".to_owned();
    let unit = |n| {
        let work = format!("length([for i in range({rounds}) : i if false])");
        let text = format!("inputs = {{ a = {work}, b = length(read_terragrunt_config(\"../shared.hcl\").locals) }}");
        (format!("{n}/terragrunt.hcl"), text)
    };
    let others = [("shared.hcl".to_owned(), shared), ("cheap/terragrunt.hcl".to_owned(), "inputs = {}".to_owned())];
    (0..units).map(unit).chain(others).collect()
}

fn rendered(files: &MemoryVfs, tree_steps: u64, threads: u16) -> serde_json::Value {
    let mut setup = Setup::default();
    (setup.limits.tree_steps, setup.threads) = (tree_steps, Some(threads));
    serde_json::to_value(Engine::new(files.clone(), setup).render(&RenderRequest::default())).expect("JSON")
}

fn is_refused(answer: &serde_json::Value) -> bool {
    answer.to_string().contains("`tree_steps`")
}

#[test]
fn the_bound_on_a_tree_falls_at_the_same_step_on_any_number_of_threads() {
    let files = fleet(16, 500);
    let (mut refused, mut enough) = (1_000, 1_000_000);
    while refused + 1 < enough {
        let middle = u64::midpoint(refused, enough);
        *if is_refused(&rendered(&files, middle, 1)) { &mut refused } else { &mut enough } = middle;
    }
    let expected = [refused, enough].map(|limit| rendered(&files, limit, 1));
    assert_eq!(expected.each_ref().map(is_refused), [true, false]);
    for threads in [2, 3, 8, 16] {
        assert_eq!([refused, enough].map(|limit| rendered(&files, limit, threads)), expected, "{threads} threads");
    }
    assert!(enough < 100_000, "the shared file must count once, but {enough} steps are needed");
}

#[test]
fn a_tree_that_asks_too_much_still_has_its_cheap_units_answered() {
    let answer = rendered(&fleet(400, 1000), 300_000, 2);
    assert!(is_refused(&answer["units"]["0"]) && !is_refused(&answer["units"]["cheap"]));
}

#[test]
fn a_loop_does_not_pay_for_the_same_work_in_each_round() {
    let users: String =
        (0..200).map(|n| format!("user{n}: {{ email: user{n}@example.com, groups: [a, b] }}\n")).collect();
    let each = |expression| format!("output \"a\" {{ value = [for name in keys(local.users) : {expression}] }}");
    let module = "module \"user\" {\nsource = \"./user\"\nfor_each = local.users\nusers = local.users\n}".to_owned();
    let cases = [
        module,
        each("contains(keys(local.users), name)"),
        each("index(keys(local.users), name)"),
        each("length(merge(local.users, { a = 1 }))"),
        each("length(values(local.users)[*].email)"),
        each("length(true ? local.users : {})"),
    ];
    for case in cases {
        let tree = Tree::new([
            ("users.yaml", users.as_str()),
            ("user/main.tf", "variable \"users\" { type = map(object({ email = string })) }"),
            ("main.tf", &format!("terraform {{\nbackend \"local\" {{}}\n}}\n{case}\n")),
            ("users.tf", "locals { users = yamldecode(file(\"users.yaml\")) }"),
        ]);
        let printed = tree.gruntle(&["check", "--limit=steps=20000"]).run().stdout;
        assert!(!printed.contains("error["), "{case}: {printed}");
    }
}

#[test]
fn a_reused_result_is_the_one_that_the_work_would_give() {
    let names = "[for n in concat(range(300), [7]) : \"name-${n}\"]";
    let probes = "[\"name-7\", \"name-299\", \"name-7\", \"other\", \"name-0\"]";
    let inputs = format!(
        "at = [for p in {probes} : try(index(local.a, p), -1)]\nhas = [for p in {probes} : contains(local.a, p)]\n\
         last = [for n in [1, 1, 2] : reverse(concat(local.a, [n]))[0]]\n\
         size = [for b in [true, true, false] : length(b ? local.a : [])]"
    );
    let tree = Tree::new([("terragrunt.hcl", format!("locals {{ a = {names} }}\ninputs = {{\n{inputs}\n}}"))]);
    let answer = tree.gruntle(&["render", "--json"]).run().exits(0).json();
    let expected = serde_json::json!({
        "at": [7, 299, 7, -1, 0], "has": [true, true, true, false, true], "last": [1, 1, 2], "size": [301, 301, 0],
    });
    assert_eq!(answer["units"]["."]["config"]["inputs"], expected);
}

#[test]
fn a_unit_that_can_be_checked_can_be_compared() {
    let work = "length([for i in range(1000) : -i])";
    let unit = |size| format!("terraform {{\nsource = \"../module\"\n}}\ninputs = {{ size = {size} + {work} }}");
    let module = format!("variable \"size\" {{}}\nresource \"terraform_data\" \"a\" {{ input = var.size + {work} }}");
    let tree = Tree::new([("app/terragrunt.hcl", unit(1)), ("module/main.tf", module)]);
    tree.commit();
    tree.write("app/terragrunt.hcl", unit(2));
    let is_refused = |command: &[&str], steps: u32| {
        let answer = tree.gruntle(command).args(&["--json", &format!("--limit=steps={steps}")]).run().stdout;
        assert!(answer.contains("\"diagnostics\""), "{answer}");
        answer.contains("limit-exceeded")
    };
    let least = (2..20).map(|steps| steps * 500).find(|steps| !is_refused(&["check"], *steps)).expect("enough steps");
    assert!(least > 1000 && !is_refused(&["diff", "--since", "HEAD"], least), "at {least} steps");
}
