//! Findings as SARIF 2.1.0.

use std::collections::BTreeSet;
use std::path::Path;

use gruntle::api::{CheckAnswer, CodesRequest};
use gruntle::{Diagnostic, Engine, MemoryVfs, Setup};
use serde_json::{Value, json};

use super::{level, lines};
use crate::place;

pub fn log(base: &Path, answer: &CheckAnswer) -> Value {
    let used: BTreeSet<&str> = answer.diagnostics.iter().map(|diagnostic| diagnostic.code).collect();
    let codes = Engine::new(MemoryVfs::new(), Setup::default()).codes(&CodesRequest::default()).codes;
    let rules = codes.iter().filter(|(code, _)| used.contains(*code)).map(|(code, help)| {
        json!({
            "id": code,
            "shortDescription": { "text": help.summary },
            "fullDescription": { "text": help.explanation },
            "help": { "text": help.explanation, "markdown": help.explanation },
            "defaultConfiguration": { "level": help.severity },
        })
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "gruntle", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Value>() } },
            "columnKind": "unicodeCodePoints",
            "results": answer.diagnostics.iter().map(|diagnostic| result(base, diagnostic)).collect::<Value>(),
        }],
    })
}

fn result(base: &Path, diagnostic: &Diagnostic) -> Value {
    let artifact = |path: &str| json!({ "uri": uri(&place::from_outside(base, path)) });
    let location = match &diagnostic.location {
        Some(at) => json!({
            "artifactLocation": artifact(&at.file),
            "region": { "startLine": at.line, "startColumn": at.column, "endLine": at.end_line, "endColumn": at.end_column },
        }),
        // GitHub refuses the whole log if one result has no place.
        None => json!({ "artifactLocation": artifact(diagnostic.units.first().map_or(".", String::as_str)) }),
    };
    // In a message, brackets make a link and braces a placeholder.
    let text = lines(diagnostic).join("\n").replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({
        "ruleId": diagnostic.code,
        "level": level(diagnostic),
        "message": { "text": text.replace('{', "{{").replace('}', "}}") },
        "locations": [{ "physicalLocation": location }],
        "properties": { "units": diagnostic.units },
    })
}

fn uri(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
    path.bytes()
        .map(|byte| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") })
        .collect()
}
