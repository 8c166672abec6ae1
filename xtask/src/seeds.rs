//! Sound inputs for each function of `tests/suite/mutations/targets.rs`, made from the examples and cases.

use std::fs;
use std::path::Path;

use anyhow::{Result, bail};

/// The names of the targets.
pub const TARGETS: [&str; 7] = ["syntax", "evaluator", "functions", "rules", "plans", "snapshots", "requests"];

const CALLS: &[&str] = &[
    "format\n[\"web\", 3.25, true, [1, {\"a\": null}], 255]\n%-8.2s|%+09.3f|%t|%#v|%[5]x|%[2]e|%[1]q|%%",
    "formatlist\n[[\"a\", \"b\"], 1e30]\n%5s-%d",
    "formatdate\n[\"2024-02-29T23:59:59+05:30\"]\nEEEE, DD-MMM-YY hh:mm:ss ZZZ 'at' H AA",
    "timeadd\n[\"-1h30.5m10ms\"]\n2024-02-29T23:59:59.5Z",
    "timecmp\n[\"2024-02-29T23:59:59-01:00\"]\n2024-02-29T23:59:59Z",
    "jsondecode\n[]\n{\"a\": [1, -2.5e10, null, true], \"b\": {\"c\": \"\\u00e9\\ud83d\\ude00\\n\"}}",
    "yamldecode\n[]\nbase: &b\n  a: [1, 0x1f, {b: ~}]\n  t: 2001-12-14\nc:\n  <<: *b\n  d: |-\n    e\n  f: !!str 'g'\n",
    "yamldecode\n[]\n%YAML 1.1\n---\n- ? a\n  : >+\n    b\n\n- \"\\x41\"\n- !!binary QQ==\n- .inf\n...\n",
    "csvdecode\n[]\na,b\r\n1,\"x \"\"y\"\"\"\n",
    "base64decode\n[]\naGVsbG8=",
    "base64gunzip\n[]\nH4sIAAAAAAAAA8tIzcnJBwCGphA2BQAAAA==",
    "textdecodebase64\n[\"UTF-16LE\"]\nSABpAA==",
    "textencodebase64\n[\"ISO-8859-1\"]\ncafé",
    "urldecode\n[]\na+b%C3%A9",
    "regex\n[\"app-12.eu\"]\n(?i)^(?P<name>[[:alpha:]]+)-(?P<n>\\d{1,3})\\.\\pL*$",
    "regexall\n[\"a1 b22\"]\n\\b([a-z])(\\d+?)|\\Qx\\E",
    "replace\n[\"/(\\\\w)(?P<b>.)/\", \"${b}$1$$\"]\nhello world",
    "cidrsubnet\n[8, 2]\n10.0.0.0/16",
    "cidrsubnets\n[4, 4, 8]\nfd00:fd12:3456:7890::/56",
    "cidrhost\n[-2]\n192.168.0.0/24",
    "parseint\n[62]\n-zZ09",
    "tonumber\n[]\n-12.5e-3",
    "substr\n[-3, 2]\ne\u{301}👩‍👩‍👧 क्षि",
    "indent\n[2]\na\nb",
    "fileset\n[\"**/{fi,la}[r-t]*\"]\n.",
    "templatestring\n[{\"a\": [1]}]\n%{ for i, v in a ~} ${v} %{~ endfor }",
    "uuidv5\n[\"example.com\"]\ndns",
];

/// The seeds of one target.
pub fn of(target: &str) -> Result<Vec<Vec<u8>>> {
    let mut files = Vec::new();
    for dir in ["examples", "tests/cases"] {
        gather(&crate::repository().join(dir), dir, &mut files)?;
    }
    files.sort();
    let holding = |suffixes: &[&str], word: &str| -> Vec<String> {
        let chosen = files.iter().filter(|(path, _)| suffixes.iter().any(|suffix| path.ends_with(suffix)));
        chosen.filter(|(_, text)| text.contains(word)).map(|(_, text)| text.clone()).collect()
    };
    let seeds: Vec<String> = match target {
        "syntax" => holding(&[".hcl", ".tf", ".tfvars", ".hcl.json", ".tf.json", ".tpl", ".tftpl"], ""),
        "evaluator" => trees(&files),
        "functions" => CALLS.iter().map(|call| (*call).to_owned()).collect(),
        "rules" => holding(&[".hcl"], "changes"),
        "plans" => holding(&[".json"], "resource_changes"),
        "snapshots" => {
            let modules = trees(&files).into_iter().filter(|tree| tree.contains("resource \""));
            modules.chain(holding(&["snapshot.json"], "")).collect()
        }
        "requests" => holding(&[".json"], "\"operation\"").iter().flat_map(|case| requests(case)).collect(),
        _ => bail!("`{target}` is not one of {}", TARGETS.join(", ")),
    };
    Ok(seeds.into_iter().map(String::into_bytes).collect())
}

fn gather(dir: &Path, name: &str, files: &mut Vec<(String, String)>) -> Result<()> {
    for entry in fs::read_dir(dir)? {
        let entry = entry?;
        let name = format!("{name}/{}", entry.file_name().display());
        if entry.file_type()?.is_dir() {
            gather(&entry.path(), &name, files)?;
        } else if let Ok(text) = fs::read_to_string(entry.path()) {
            files.push((name, text));
        }
    }
    Ok(())
}

/// Every folder that is small enough to mutate well, as one text.
fn trees(files: &[(String, String)]) -> Vec<String> {
    const LARGEST: usize = 6000;
    let folders = files.iter().flat_map(|(path, _)| path.match_indices('/').map(|(end, _)| &path[..=end]));
    let packed = folders.collect::<std::collections::BTreeSet<_>>().into_iter().map(|folder| {
        let inside = files.iter().filter_map(|(path, text)| Some((path.strip_prefix(folder)?, text)));
        inside.map(|(path, text)| format!("\n--- {path}\n{text}")).collect::<String>()
    });
    packed.filter(|tree| tree.len() <= LARGEST).collect()
}

/// The requests of a case of `tests/cases/hosts`, each with the text after it, which the target passes over.
fn requests(case: &str) -> Vec<String> {
    let starts = case.match_indices("\"operation\"").filter_map(|(at, _)| case[..at].rfind('{'));
    starts.map(|start| case[start..].to_owned()).collect()
}
