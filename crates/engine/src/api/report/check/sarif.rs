//! Findings as SARIF 2.1.0.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{level, lines};
use crate::api::CheckAnswer;
use crate::api::report::count;
use crate::diagnostic::{Diagnostic, codes};
use crate::host::Columns;
use crate::terragrunt::STACK_FOLDER;
use crate::vfs::{FileKind, path};
use crate::world::{Run, World};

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

/// `base` is the path of the checked folder from the top of the repository.
pub(super) fn log(world: &World, base: &str, answer: &CheckAnswer) -> Value {
    let (mut results, mut notifications) = (Vec::new(), Vec::new());
    let (mut room, mut left_out) = (MOST_RESULT_BYTES, 0);
    // Errors come first, so warnings are the first to be left out.
    for diagnostic in &answer.diagnostics {
        if left_out > 0 || results.len() == MOST_RESULTS {
            left_out += 1;
            continue;
        }
        // GitHub refuses the whole log if one result has no place, and only a folder without files gives none.
        let (list, entry) = match location(world, base, diagnostic) {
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
            "columnKind": if world.setup.columns == Columns::Utf16 { "utf16CodeUnits" } else { "unicodeCodePoints" },
            "results": results,
        }],
    })
}

fn rules(answer: &CheckAnswer) -> Value {
    let used: BTreeSet<&str> = answer.diagnostics.iter().map(|diagnostic| diagnostic.code).collect();
    let rules = used.into_iter().filter_map(|name| codes::all().find(|code| code.name == name)).map(|help| {
        json!({
            "id": help.name,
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
fn location(world: &World, base: &str, diagnostic: &Diagnostic) -> Option<Value> {
    let (run, dir) = (&mut Run::new(world), &world.setup.dir);
    let artifact = |file: &str| json!({ "uri": uri(&path::join(&[base, file])) });
    let is_inside = |path: &str| base.starts_with("..") || !path::join(&[base, path]).starts_with("../");
    let mut is_file = |file: &str| matches!(run.kind(&path::resolve(dir, file)), Ok(Some(FileKind::File)));
    let is_written = |file: &str| is_inside(file) && !file.starts_with('/') && !file.contains(STACK_FOLDER);
    if let Some(at) = diagnostic.location.as_ref().filter(|at| is_written(&at.file) && is_file(&at.file)) {
        let region = json!({ "startLine": at.line, "startColumn": at.column, "endLine": at.end_line, "endColumn": at.end_column });
        return Some(json!({ "artifactLocation": artifact(&at.file), "region": region }));
    }
    // The units of a stack are not in the repository, so the stack's own folder stands for them.
    let unit = diagnostic.units.iter().find(|unit| is_inside(unit)).map_or("", String::as_str);
    let folder = path::resolve(dir, unit.split_once(STACK_FOLDER).map_or(unit, |(stack, _)| stack));
    let mut folders = path::ancestors(&folder).take_while(|above| *above == folder || path::is_within(above, dir));
    let file = folders.find_map(|folder| main_file(run, folder)).or_else(|| first_file_below(run, dir))?;
    Some(json!({ "artifactLocation": artifact(&world.display(&file)), "region": { "startLine": 1 } }))
}

/// The paths of a folder's subfolders or of its other entries, in order and without hidden ones.
fn entries(run: &mut Run, folder: &str, subfolders: bool) -> Vec<String> {
    let listed = run.list(folder).into_iter().flatten();
    let wanted = listed.filter(|(name, kind)| (*kind == FileKind::Dir) == subfolders && !name.starts_with('.'));
    wanted.map(|(name, _)| path::child(folder, name)).collect()
}

/// The file that best stands for `folder`.
fn main_file(run: &mut Run, folder: &str) -> Option<String> {
    let files = entries(run, folder, false);
    MAIN_FILES.iter().find_map(|end| files.iter().find(|file| file.ends_with(end))).cloned()
}

fn first_file_below(run: &mut Run, dir: &str) -> Option<String> {
    entries(run, dir, true).iter().find_map(|folder| main_file(run, folder).or_else(|| first_file_below(run, folder)))
}

fn uri(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
    path.bytes()
        .map(|byte| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") })
        .collect()
}
