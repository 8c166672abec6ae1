//! Findings as SARIF 2.1.0.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use gruntle::api::{CheckAnswer, CodesRequest};
use gruntle::{Diagnostic, Engine, MemoryVfs, Setup};
use serde_json::{Value, json};

use super::{level, lines};
use crate::output::count;
use crate::place;

/// GitHub refuses a log with more results.
const MOST_RESULTS: usize = 25_000;
/// GitHub refuses a log of more than 10 MB once compressed. This leaves room for the rules, whatever compression does.
const MOST_RESULT_BYTES: usize = 9_000_000;
/// GitHub's bound on the description of a rule.
const LONGEST_DESCRIPTION: usize = 1024;
/// One finding in every unit of a large tree must not use up the room of the others.
const MOST_UNITS: usize = 1000;
const LONGEST_MESSAGE: usize = 16_000;

/// The files that can stand for a folder, best first, by how their names end.
const MAIN_FILES: [&str; 13] = [
    "terragrunt.hcl",
    "terragrunt.hcl.json",
    "terragrunt.stack.hcl",
    "main.tf",
    "main.tofu",
    ".tf",
    ".tofu",
    ".tf.json",
    ".tofu.json",
    ".tfvars",
    ".tfvars.json",
    ".hcl",
    "",
];

/// `dir` is the checked folder on the disk, and `base` its path from the top of the repository.
pub fn log(dir: &Path, base: &Path, answer: &CheckAnswer) -> Value {
    let (mut results, mut notifications) = (Vec::new(), Vec::new());
    let (mut room, mut left_out) = (MOST_RESULT_BYTES, 0);
    // Errors come first, so warnings are the first to be left out.
    for diagnostic in &answer.diagnostics {
        if left_out > 0 || results.len() == MOST_RESULTS {
            left_out += 1;
            continue;
        }
        // GitHub refuses the whole log if one result has no place, and only a folder without files gives none.
        let (list, entry) = match location(dir, base, diagnostic) {
            Some(location) => (&mut results, result(diagnostic, &location)),
            None => (&mut notifications, json!({ "level": level(diagnostic), "message": message(diagnostic) })),
        };
        match room.checked_sub(entry.to_string().len()) {
            Some(rest) => {
                room = rest;
                list.push(entry);
            }
            None => left_out += 1,
        }
    }
    if left_out > 0 {
        let text = format!("{} did not fit; `gruntle check --json` has all.", count(left_out, "more finding"));
        notifications.push(json!({ "level": "warning", "message": { "text": text } }));
    }
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "gruntle", "version": env!("CARGO_PKG_VERSION"), "rules": rules(answer) } },
            "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": notifications }],
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    })
}

fn rules(answer: &CheckAnswer) -> Value {
    let used: BTreeSet<&str> = answer.diagnostics.iter().map(|diagnostic| diagnostic.code).collect();
    let codes = Engine::new(MemoryVfs::new(), Setup::default()).codes(&CodesRequest::default()).codes;
    let rules = codes.iter().filter(|(code, _)| used.contains(*code)).map(|(code, help)| {
        json!({
            "id": code,
            "shortDescription": { "text": help.summary },
            "fullDescription": { "text": shortened(help.explanation, LONGEST_DESCRIPTION) },
            "help": { "text": help.explanation, "markdown": help.explanation },
            "defaultConfiguration": { "level": help.severity },
        })
    });
    rules.collect()
}

fn result(diagnostic: &Diagnostic, location: &Value) -> Value {
    let units = &diagnostic.units;
    json!({
        "ruleId": diagnostic.code,
        "level": level(diagnostic),
        "message": message(diagnostic),
        "locations": [{ "physicalLocation": location }],
        "properties": { "units": units[..units.len().min(MOST_UNITS)], "unitCount": units.len() },
    })
}

fn message(diagnostic: &Diagnostic) -> Value {
    // Brackets make a link, and braces a placeholder.
    let text = shortened(&lines(diagnostic).join("\n"), LONGEST_MESSAGE);
    let text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({ "text": text.replace('{', "{{").replace('}', "}}") })
}

fn shortened(text: &str, most: usize) -> String {
    if text.chars().count() <= most { text.to_owned() } else { text.chars().take(most - 1).chain(['…']).collect() }
}

/// The finding's own place if that is a file of the repository, or else the first line of its unit's main file.
fn location(dir: &Path, base: &Path, diagnostic: &Diagnostic) -> Option<Value> {
    let artifact = |file: &str| json!({ "uri": uri(&place::from_outside(base, file)) });
    let is_inside = |path: &str| base.starts_with("..") || !place::from_outside(base, path).starts_with("../");
    if let Some(at) = diagnostic.location.as_ref().filter(|at| is_inside(&at.file) && dir.join(&at.file).is_file()) {
        let region = json!({ "startLine": at.line, "startColumn": at.column, "endLine": at.end_line, "endColumn": at.end_column });
        return Some(json!({ "artifactLocation": artifact(&at.file), "region": region }));
    }
    // The units of a stack are not in the repository, so the stack's own folder stands for them.
    let unit = Path::new(diagnostic.units.iter().find(|unit| is_inside(unit)).map_or("", String::as_str));
    let written: PathBuf = unit.iter().take_while(|name| *name != ".terragrunt-stack").collect();
    let file = written.ancestors().find_map(|folder| main_file(dir, folder)).or_else(|| first_file_below(dir))?;
    Some(json!({ "artifactLocation": artifact(file.to_str()?), "region": { "startLine": 1 } }))
}

/// The names in a folder that pass `wanted`, in order.
fn names(folder: &Path, wanted: fn(&fs::FileType) -> bool) -> BTreeSet<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let entries = entries.filter(|entry| entry.file_type().is_ok_and(|kind| wanted(&kind)));
    entries.filter_map(|entry| entry.file_name().into_string().ok()).filter(|name| !name.starts_with('.')).collect()
}

/// The file that best stands for `folder`. Both paths start at `dir`.
fn main_file(dir: &Path, folder: &Path) -> Option<PathBuf> {
    let files = names(&dir.join(folder), |kind| !kind.is_dir());
    MAIN_FILES.iter().find_map(|end| files.iter().find(|name| name.ends_with(end))).map(|name| folder.join(name))
}

fn first_file_below(dir: &Path) -> Option<PathBuf> {
    names(dir, fs::FileType::is_dir)
        .iter()
        .map(Path::new)
        .find_map(|folder| main_file(dir, folder).or_else(|| Some(folder.join(first_file_below(&dir.join(folder))?))))
}

fn uri(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
    path.bytes()
        .map(|byte| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") })
        .collect()
}
