//! Names what was given in place of a plan. No message quotes the input, which may hold secrets.

use serde_json::error::Category;

use crate::diagnostic::{Fault, codes};

const FROM_SCRATCH: &str = "make one with `tofu plan -out=plan.bin && tofu show -json plan.bin > plan.json`";
const FROM_BINARY: &str = "convert the saved plan with `tofu show -json PLAN_FILE > plan.json`";

fn mistaken(message: &str, help: &str) -> Fault {
    Fault::new(&codes::INVALID_PLAN, message).help(help.to_owned())
}

pub(super) fn not_json(text: &str) -> Fault {
    let start: String = text.chars().take(8).collect();
    if text.trim().is_empty() {
        mistaken("the plan is empty", FROM_SCRATCH)
    } else if start.starts_with("PK\u{3}\u{4}") || start.starts_with("tfplan") {
        mistaken("this is a binary plan file, not its JSON form", FROM_BINARY)
    } else if start.contains("{\0") {
        mistaken("this is UTF-16 text, not UTF-8", "in PowerShell, pipe `tofu show -json` to `Out-File -Encoding utf8`")
    } else if text.contains("\n{\"format_version\"") {
        mistaken("other output comes before the plan's JSON", "redirect only the standard output of `tofu show -json`")
    } else if text.contains("will perform the following actions") || text.contains("No changes.") {
        mistaken("this is a plan as printed for people, not its JSON form", FROM_SCRATCH)
    } else {
        mistaken("this is not a plan in JSON form", FROM_SCRATCH)
    }
}

pub(super) fn bad_json(text: &str, error: &serde_json::Error) -> Fault {
    let place = place(error);
    match error.classify() {
        _ if is_log(text) => other_json(text, false, false),
        Category::Eof => mistaken(&format!("the plan's JSON is truncated: it breaks off at {place}"), FROM_BINARY),
        Category::Data => mistaken(&format!("this JSON does not have the form of a plan at {place}"), FROM_SCRATCH),
        _ => mistaken(&format!("the plan is not valid JSON at {place}"), FROM_BINARY),
    }
}

/// For text that goes on after a whole JSON value.
pub(super) fn more_text(text: &str, error: &serde_json::Error) -> Fault {
    if is_log(text) {
        return other_json(text, false, false);
    }
    mistaken(&format!("more text follows the plan's JSON at {}", place(error)), "give the plan of one unit at a time")
}

fn place(error: &serde_json::Error) -> String {
    format!("line {}, column {}", error.line(), error.column())
}

fn is_log(text: &str) -> bool {
    text.trim_start().starts_with("{\"@level\"")
}

pub(super) fn other_json(text: &str, is_state_file: bool, is_shown_state: bool) -> Fault {
    let message = match (is_state_file, is_shown_state) {
        _ if is_log(text) => "this is the log of `plan -json`, which holds no values",
        (true, _) => "this is a state file, not a plan",
        (_, true) => "this is a state, as `show -json` prints it when given no plan file",
        _ => "this JSON is not a plan: it has no `resource_changes`",
    };
    mistaken(message, FROM_SCRATCH)
}
