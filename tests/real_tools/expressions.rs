//! Expressions in the real tools: random ones against gruntle, and the recorded ones against their recordings.
//!
//! `GRUNTLE_SEED` and `GRUNTLE_CASES` choose other random expressions. `GRUNTLE_RECORD=1` rewrites the recordings, so a
//! new case needs only a line with its `id`, its `expr` and any outcome for each tool that is to be asked.

use std::collections::BTreeSet;
use std::env;
use std::fs;

use gruntle_tests::expressions::{Case, Outcome, Tool, evaluate, generate, tree_with_files};
use serde_json::Value as Json;

const BATCH: usize = 250;

fn ask(tool: Tool, exprs: &[&str]) -> Vec<Outcome> {
    exprs.chunks(BATCH).flat_map(if tool == Tool::Tofu { ask_tofu } else { ask_terragrunt }).collect()
}

/// Values leave the tools as `jsonencode` text, in which no number is rounded.
fn decoded(encoded: &Json) -> Option<Outcome> {
    Some(Outcome::Value(serde_json::from_str(encoded.as_str()?).unwrap()))
}

/// Plans one module with a file for each expression, and removes the files that errors name until it succeeds.
fn ask_tofu(exprs: &[&str]) -> Vec<Outcome> {
    let tree = tree_with_files();
    tree.write("unit/main.tf", "locals {}\n");
    for (n, expr) in exprs.iter().enumerate() {
        let output = format!("output \"c{n}\" {{\n  value = jsonencode(local.c{n})\n  sensitive = true\n}}\n");
        tree.write(format!("unit/c{n}.tf"), format!("locals {{\n  c{n} = {expr}\n}}\n{output}"));
    }
    loop {
        let plan = tree.real_tool("tofu", &["plan", "-json", "-out=plan"]).dir("unit").run();
        if plan.code == 0 {
            break;
        }
        let events = plan.stdout.lines().filter_map(|line| serde_json::from_str::<Json>(line).ok());
        let failed: BTreeSet<String> = (events.filter(|event| event["@level"] == "error"))
            .filter_map(|event| Some(event["diagnostic"]["range"]["filename"].as_str()?.to_owned()))
            .collect();
        if failed.is_empty() {
            return isolate_crash(exprs, ask_tofu);
        }
        failed.iter().for_each(|file| tree.remove(format!("unit/{file}")));
    }
    let plan = tree.real_tool("tofu", &["show", "-json", "plan"]).dir("unit").run().exits(0).json();
    let outcome = |n| match &plan["output_changes"][format!("c{n}")] {
        Json::Null => Outcome::Error(true),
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
    (0..exprs.len()).map(|n| decoded(&config["inputs"][format!("c{n}")]).unwrap_or(Outcome::Error(true))).collect()
}

/// A few expressions crash a tool, and with it their batch. That counts as their error.
fn isolate_crash(exprs: &[&str], ask: fn(&[&str]) -> Vec<Outcome>) -> Vec<Outcome> {
    assert_ne!(exprs, ["1"], "the tool does not work");
    if exprs.len() == 1 {
        ask(&["1"]);
        return vec![Outcome::Error(true)];
    }
    exprs.chunks(exprs.len().div_ceil(2)).flat_map(ask).collect()
}

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |value| value.parse().unwrap())
}

fn compare(tool: Tool, exprs: &[String]) {
    let exprs: Vec<&str> = exprs.iter().map(String::as_str).collect();
    let (mut values, mut unsupported, mut accidents, mut wrong) = (0, 0, 0, Vec::new());
    for ((expr, want), (got, messages)) in exprs.iter().zip(ask(tool, &exprs)).zip(evaluate(tool, &exprs)) {
        values += usize::from(matches!(want, Outcome::Value(_)));
        if got == Outcome::Unknown(true) && messages.contains("unsupported") {
            unsupported += 1;
        } else if got != want && (messages.contains("converts a null") || messages.contains("(null)")) {
            // Whether Terragrunt fails on what is computed from `tostring(null)` depends on types that we do not track.
            accidents += 1;
        } else if want == Outcome::Error(true) && format!("{got:?}").contains("Inf\"") {
            // An infinity is a value, but it cannot leave the tool as JSON to be compared.
        } else if got != want {
            wrong.push(format!("{expr}\n  want {want:?}\n  got {got:?} {messages}"));
        }
    }
    let (name, total) = (tool.name(), exprs.len());
    println!(
        "{name}: {total} expressions, {values} with a value, {unsupported} unsupported, \
         {accidents} differ after a null conversion, {} differ otherwise",
        wrong.len()
    );
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(values > total / 3 && unsupported + accidents < total / 20, "too few expressions test anything");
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
    for name in ["language", "corners", "files", "unknowns", "unsupported"] {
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
