//! Expressions in the real tools: random ones against gruntle, and the recorded ones against their recordings.
//!
//! `GRUNTLE_SEED` and `GRUNTLE_CASES` choose other random expressions. `GRUNTLE_RECORD=1` rewrites the recordings, so a
//! new case needs only a line with its `id`, its `expr` and any outcome, such as `{"error":[]}`, for each tool that is to be asked.

use std::collections::BTreeMap;
use std::env;
use std::fs;

use gruntle_tests::expressions::{
    BEFORE_EXPRESSION, Case, Failure, Outcome, Tool, evaluate, generate, tree_of, tree_with_files,
};
use serde_json::Value as Json;

const BATCH: usize = 250;

fn ask(tool: Tool, exprs: &[&str]) -> Vec<Outcome> {
    exprs.chunks(BATCH).flat_map(if tool == Tool::Tofu { ask_tofu } else { ask_terragrunt }).collect()
}

/// Values leave the tools as `jsonencode` text, in which no number is rounded.
fn decoded(encoded: &Json) -> Option<Outcome> {
    Some(Outcome::Value(serde_json::from_str(encoded.as_str()?).unwrap()))
}

/// The error that a diagnostic of either tool describes, in a file where `expr` starts at `start`.
fn failure(diagnostic: &Json, expr: &str, start: usize) -> Failure {
    let byte = |end: &str| diagnostic["range"][end]["byte"].as_u64().unwrap() as usize;
    // The summary of a failed call does not say why it failed.
    const CAUSES: [(&str, &str); 7] = [
        ("function \"try\"", "inside try"),
        ("not valid UTF-8", "not UTF-8"),
        ("function \"template", "inside a template"),
        ("vars map does not contain", "undefined in a template"),
        ("no file exists", "no file exists"),
        ("no such file", "no file exists"),
        ("is a directory", "a folder"),
    ];
    let [summary, detail] = ["summary", "detail"].map(|field| diagnostic[field].as_str().unwrap_or_default());
    let cause = CAUSES.iter().find(|(phrase, _)| detail.contains(phrase));
    let kind = cause.map_or(summary.to_owned(), |(_, cause)| format!("{summary} ({cause})"));
    Failure::new(&kind, (byte("start"), byte("end")), expr, start)
}

/// The `N` of a diagnostic in `cN.tf` or `cN/terragrunt.hcl`.
fn case_number(diagnostic: &Json) -> Option<usize> {
    let file = diagnostic["range"]["filename"].as_str()?;
    file.trim_end_matches("/terragrunt.hcl").trim_end_matches(".tf").rsplit('/').next()?.strip_prefix('c')?.parse().ok()
}

/// In a fixed order, and without those that only follow from one in the expression.
fn error(mut failures: Vec<Failure>) -> Outcome {
    if failures.iter().any(|failure| failure.at.is_some()) {
        failures.retain(|failure| failure.at.is_some());
    }
    failures.sort();
    failures.dedup();
    Outcome::Error(failures)
}

/// For a tool that fails without saying where.
fn placeless(kind: &str) -> Vec<Failure> {
    vec![Failure { kind: kind.to_owned(), at: None }]
}

/// Plans one module with a file for each expression, and removes the files that errors name until it succeeds.
fn ask_tofu(exprs: &[&str]) -> Vec<Outcome> {
    let tree = tree_with_files();
    tree.write("unit/main.tf", "locals {}\n");
    for (n, expr) in exprs.iter().enumerate() {
        let output = format!("output \"c{n}\" {{\n  value = jsonencode(local.c{n})\n  sensitive = true\n}}\n");
        tree.write(format!("unit/c{n}.tf"), format!("locals {{\n  c{n} = {expr}\n}}\n{output}"));
    }
    let mut failures: BTreeMap<usize, Vec<Failure>> = BTreeMap::new();
    loop {
        let plan = tree.real_tool("tofu", &["plan", "-json", "-out=plan"]).dir("unit").run();
        if plan.code == 0 {
            break;
        }
        let events = plan.stdout.lines().filter_map(|line| serde_json::from_str::<Json>(line).ok());
        let mut failed: BTreeMap<usize, Vec<Failure>> = BTreeMap::new();
        for diagnostic in events.filter(|event| event["@level"] == "error").map(|mut event| event["diagnostic"].take())
        {
            let Some(n) = case_number(&diagnostic) else { continue };
            failed.entry(n).or_default().push(failure(&diagnostic, exprs[n], format!("locals {{\n  c{n} = ").len()));
        }
        if failed.is_empty() {
            return isolate_crash(exprs, ask_tofu);
        }
        failed.keys().for_each(|n| tree.remove(format!("unit/c{n}.tf")));
        failures.append(&mut failed);
    }
    let plan = tree.real_tool("tofu", &["show", "-json", "plan"]).dir("unit").run().exits(0).json();
    let outcome = |n| match &plan["output_changes"][format!("c{n}")] {
        Json::Null => error(failures[&n].clone()),
        change => decoded(&change["after"]).unwrap_or(Outcome::Unknown(true)),
    };
    (0..exprs.len()).map(outcome).collect()
}

/// Renders one unit that reads each expression's file inside `try`.
fn ask_terragrunt(exprs: &[&str]) -> Vec<Outcome> {
    let (tree, mut inputs) = (tree_with_files(), String::new());
    for (n, expr) in exprs.iter().enumerate() {
        tree.write(format!("unit/c{n}.hcl"), format!("locals {{\n  v = {expr}\n}}\ninputs = {{ v = local.v }}\n"));
        inputs += &format!("  c{n} = try(jsonencode(read_terragrunt_config(\"c{n}.hcl\").inputs.v), false)\n");
    }
    tree.write("unit/terragrunt.hcl", format!("inputs = {{\n{inputs}}}\n"));
    let render = tree.real_tool("terragrunt", &["render", "--json", "--experiment", "deep-merge"]).dir("unit").run();
    let Ok(config) = serde_json::from_str::<Json>(&render.stdout) else { return isolate_crash(exprs, ask_terragrunt) };
    let values: Vec<_> = (0..exprs.len()).map(|n| decoded(&config["inputs"][format!("c{n}")])).collect();
    let failing: Vec<&str> = exprs.iter().zip(&values).filter(|(_, value)| value.is_none()).map(|it| *it.0).collect();
    let mut errors = terragrunt_errors(&failing).into_iter();
    values.into_iter().map(|value| value.or_else(|| errors.next()).unwrap()).collect()
}

/// Why each of these fails, which `try` does not tell.
fn terragrunt_errors(exprs: &[&str]) -> Vec<Outcome> {
    if exprs.is_empty() {
        return Vec::new();
    }
    let args = ["hcl", "validate", "--json", "--experiment", "deep-merge"];
    let output = tree_of(Tool::Terragrunt, exprs).real_tool("terragrunt", &args).run();
    let diagnostics: Vec<Json> = serde_json::from_str(&output.stdout).unwrap_or_default();
    if diagnostics.is_empty() && exprs.len() > 1 {
        return exprs.chunks(exprs.len().div_ceil(2)).flat_map(terragrunt_errors).collect();
    }
    let of_case = |(n, expr): (usize, &&str)| {
        let own = diagnostics.iter().filter(|diagnostic| case_number(diagnostic) == Some(n));
        let failures: Vec<_> = own.map(|diagnostic| failure(diagnostic, expr, BEFORE_EXPRESSION.len())).collect();
        error(if failures.is_empty() { placeless("(cannot be stored)") } else { failures })
    };
    exprs.iter().enumerate().map(of_case).collect()
}

/// A few expressions crash a tool, and with it their batch. That counts as their error.
fn isolate_crash(exprs: &[&str], ask: fn(&[&str]) -> Vec<Outcome>) -> Vec<Outcome> {
    assert_ne!(exprs, ["1"], "the tool does not work");
    if exprs.len() == 1 {
        ask(&["1"]);
        return vec![Outcome::Error(placeless("(crash)"))];
    }
    exprs.chunks(exprs.len().div_ceil(2)).flat_map(ask).collect()
}

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |value| value.parse().unwrap())
}

fn compare(tool: Tool, exprs: &[String]) {
    let exprs: Vec<&str> = exprs.iter().map(String::as_str).collect();
    let (mut values, mut unsupported, mut wrong) = (0, 0, Vec::new());
    for ((expr, want), (got, messages)) in exprs.iter().zip(ask(tool, &exprs)).zip(evaluate(tool, &exprs)) {
        values += usize::from(matches!(want, Outcome::Value(_)));
        // An infinity is a value, but it cannot leave the tool as JSON to be compared.
        let is_infinite = matches!(&want, Outcome::Error(all) if all.iter().all(|it| it.at.is_none()))
            && format!("{got:?}").contains("Inf\"");
        // A random expression often has several faults, of which each side may name another.
        let both_fail = matches!((&want, &got), (Outcome::Error(_), Outcome::Error(_)));
        if got == Outcome::Unknown(true) && messages.contains("unsupported") {
            unsupported += 1;
        } else if got != want && !both_fail && !is_infinite {
            wrong.push(format!("{}: {expr}\n  want {want:?}\n  got {got:?} {messages}", tool.name()));
        }
    }
    let (name, total) = (tool.name(), exprs.len());
    println!("{name}: {total} expressions, {values} with a value, {unsupported} unsupported, {} differ", wrong.len());
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(values > total / 3 && unsupported < total / 20, "too few expressions test anything");
}

fn random(planted: Option<&str>) -> Vec<String> {
    generate(setting("GRUNTLE_SEED", 1), setting("GRUNTLE_CASES", 1000) as usize, planted)
}

#[test]
fn random_expressions_agree_with_tofu() {
    compare(Tool::Tofu, &random(None));
}

#[test]
fn random_expressions_agree_with_terragrunt() {
    compare(Tool::Terragrunt, &random(None));
}

#[test]
fn sensitivity_spreads_as_in_tofu() {
    let mut exprs = random(Some(r#"sensitive("a")"#));
    // gruntle does not evaluate the untaken part of a template, whose marks OpenTofu passes on.
    exprs.retain(|expr| !expr.contains("%{ if"));
    compare(Tool::Tofu, &exprs.iter().map(|expr| format!("issensitive({expr})")).collect::<Vec<_>>());
}

#[test]
fn recordings_are_what_the_tools_give() {
    for name in Case::FILES {
        let mut cases = Case::load(name);
        for tool in Tool::ALL {
            let asked: Vec<&mut Case> = cases.iter_mut().filter(|case| case.outcome(tool).is_some()).collect();
            let outcomes = ask(tool, &asked.iter().map(|case| case.expr.as_str()).collect::<Vec<_>>());
            for (case, outcome) in asked.into_iter().zip(outcomes) {
                *if tool == Tool::Tofu { &mut case.tofu } else { &mut case.terragrunt } = Some(outcome);
            }
        }
        if env::var_os("GRUNTLE_RECORD").is_some() {
            fs::write(Case::file(name), cases.iter().map(ascii_line).collect::<String>()).unwrap();
        }
        let changed: Vec<Case> =
            cases.into_iter().zip(Case::load(name)).filter(|(a, b)| a != b).map(|(now, _)| now).collect();
        assert!(changed.is_empty(), "in {name} the tools now give {changed:#?}");
    }
}

/// In ASCII, so that no editor normalizes it.
fn ascii_line(case: &Case) -> String {
    let escape = |unit| if unit < 0x7f { char::from(unit as u8).to_string() } else { format!("\\u{unit:04x}") };
    serde_json::to_string(case).unwrap().encode_utf16().map(escape).chain(["\n".to_owned()]).collect()
}
