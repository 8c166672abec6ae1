//! Expressions, each evaluated as a local of its own, and what came of them.

mod generator;
mod grammar;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use gruntle::Value;
use serde::{Deserialize, Serialize};

use crate::{Tree, repository};
pub use generator::generate;

/// Whose functions and rules apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    /// The expression is a local of a root module.
    Tofu,
    /// The expression is a local of a unit, and is passed as an input.
    Terragrunt,
}

impl Tool {
    /// Both tools.
    pub const ALL: [Self; 2] = [Self::Tofu, Self::Terragrunt];

    /// The name of the program.
    pub fn name(self) -> &'static str {
        if self == Self::Tofu { "tofu" } else { "terragrunt" }
    }
}

/// What an expression gave.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// A value as JSON has it, with exact numbers.
    Value(Value),
    /// All the errors that a real tool reports, or the first of ours.
    Error(Vec<Failure>),
    /// A value that is or holds an unknown. The flag is always true.
    Unknown(bool),
}

/// One error in an expression.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Failure {
    /// A real tool's summary, or our code.
    pub kind: String,
    /// The bytes of the expression that it points at. None if it points elsewhere.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<(usize, usize)>,
}

impl Failure {
    /// The error at these bytes of a file in which `expr` starts at `start`.
    pub fn new(kind: &str, (from, to): (usize, usize), expr: &str, start: usize) -> Self {
        let is_inside = (start..=start + expr.len()).contains(&from);
        Self { kind: kind.to_owned(), at: is_inside.then(|| (from - start, (to - start).min(expr.len()))) }
    }

    /// Whether `ours` is this error of a real tool: of its kind, and touching its place if both are in the expression.
    fn admits(&self, ours: &Self) -> bool {
        let is_there = match (self.at, ours.at) {
            // The tools blame the word `try`, and we the argument that failed.
            (Some(theirs), Some(ours)) if self.kind.ends_with("(inside try)") => theirs.0 <= ours.0,
            (Some(theirs), Some(ours)) => ours.0 <= theirs.1 && theirs.0 <= ours.1,
            // The tools blame the call for an error in a template file.
            (Some(_), None) => return self.kind.contains("function"),
            (None, _) => true,
        };
        is_there && crate::codes_for(&self.kind).contains(&ours.kind.as_str())
    }
}

impl Outcome {
    /// Whether `ours` agrees with this outcome of a real tool.
    pub fn admits(&self, ours: &Self) -> bool {
        match (self, ours) {
            (Self::Error(theirs), Self::Error(ours)) => ours.iter().all(|ours| theirs.iter().any(|it| it.admits(ours))),
            _ => self == ours,
        }
    }
}

/// A line of a file in `tests/cases/expressions`. A tool without an outcome was not asked.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Case {
    /// Unique in its file.
    pub id: String,
    /// The source text.
    pub expr: String,
    /// What OpenTofu planned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tofu: Option<Outcome>,
    /// What Terragrunt rendered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub terragrunt: Option<Outcome>,
    /// Our error, where it is meant to differ from the tools' in kind or place. It is pinned, not recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ours: Option<Failure>,
}

impl Case {
    /// The names of the files of cases.
    pub const FILES: [&str; 5] = ["language", "corners", "files", "unknowns", "unsupported"];

    /// The file of cases with this name.
    pub fn file(name: &str) -> PathBuf {
        repository().join(format!("tests/cases/expressions/{name}.jsonl"))
    }

    /// The cases in a file.
    pub fn load(name: &str) -> Vec<Self> {
        let text = fs::read_to_string(Self::file(name)).expect("the cases can be read");
        text.lines().map(|line| serde_json::from_str(line).unwrap_or_else(|error| panic!("{line}: {error}"))).collect()
    }

    /// What the tool gave.
    pub fn outcome(&self, tool: Tool) -> Option<&Outcome> {
        if tool == Tool::Tofu { self.tofu.as_ref() } else { self.terragrunt.as_ref() }
    }
}

/// A tree with the files that cases read as `../files/NAME`.
pub fn tree_with_files() -> Tree {
    let files: [(&str, &[u8]); 17] = [
        (".hidden", b""),
        ("a.txt", b"a\n"),
        ("b.yaml", b"b: [1, yes]\r\n"),
        ("binary", b"\xff\x00"),
        ("bom", b"\xef\xbb\xbfa"),
        ("s p[1].txt", b""),
        ("sub/c.txt", b"e\xcc\x81"),
        ("sub/deep/d.txt", b""),
        ("templates/broken.tpl", b"${"),
        ("templates/loop.tpl", b"%{ for k, v in x ~}\r\n${k} = ${jsonencode(v)}\r\n%{ endfor ~}\r\n"),
        ("templates/nested.tpl", b"${templatefile(\"../files/templates/value.tpl\", { x = 1 })}"),
        ("templates/new.tpl", b"${startswith(\"a\", \"a\")}"),
        ("templates/reads.tpl", b"<${file(\"../files/a.txt\")}>"),
        ("templates/text.tpl", b"$${x} \\n \"${x}\" 100%%{\n"),
        ("templates/untaken.tpl", b"%{ if false }${absent}%{ endif }"),
        ("templates/value.tpl", b"${x}"),
        (
            "templates/itself.tpl",
            b"(%{ for m in range(n) }${templatefile(\"../files/templates/itself.tpl\", { n = m })}%{ endfor })",
        ),
    ];
    let tree = Tree::new(files.map(|(path, content)| (format!("files/{path}"), content)));
    for (link, target) in [("files/link", "sub"), ("files/link.txt", "a.txt"), ("broken-link", "absent")] {
        std::os::unix::fs::symlink(target, tree.path().join(link)).expect("a link can be made");
    }
    tree
}

#[derive(Deserialize)]
struct Rendered {
    units: BTreeMap<String, Unit>,
}

#[derive(Deserialize)]
struct Unit {
    config: Value,
    unknowns: Vec<serde_json::Value>,
    diagnostics: Vec<serde_json::Value>,
}

/// What each file of [`tree_of`] starts with.
pub const BEFORE_EXPRESSION: &str = "locals {\n  v = ";

/// [`tree_with_files`], and a unit `cN` for each expression.
pub fn tree_of(tool: Tool, exprs: &[&str]) -> Tree {
    let tree = tree_with_files();
    for (number, expr) in exprs.iter().enumerate() {
        let locals = format!("{BEFORE_EXPRESSION}{expr}\n}}\n");
        match tool {
            Tool::Terragrunt => tree.write(format!("c{number}/terragrunt.hcl"), locals + "inputs = { v = local.v }\n"),
            Tool::Tofu => {
                tree.write(format!("c{number}/main.tf"), locals);
                tree.write(format!("c{number}/backend.tf"), "terraform {\n  backend \"local\" {}\n}\n");
            }
        }
    }
    tree
}

/// What gruntle makes of each expression, and the messages that came with it.
pub fn evaluate(tool: Tool, exprs: &[&str]) -> Vec<(Outcome, String)> {
    let output = tree_of(tool, exprs).gruntle(&["render", "--json", "--show-sensitive"]).run();
    let rendered: Rendered =
        serde_json::from_str(&output.stdout).unwrap_or_else(|error| panic!("{error}: {}", output.stderr));
    exprs.iter().enumerate().map(|(number, expr)| rendered.units[&format!("c{number}")].outcome(tool, expr)).collect()
}

impl Unit {
    fn outcome(&self, tool: Tool, expr: &str) -> (Outcome, String) {
        let value = self.config.get(if tool == Tool::Tofu { "locals" } else { "inputs" }).and_then(|all| all.get("v"));
        let outcome = match self.diagnostics.iter().find(|diagnostic| diagnostic["severity"] == "error") {
            Some(error) if error["code"] == "unsupported" => Outcome::Unknown(true),
            Some(error) => Outcome::Error(vec![failure(error, expr)]),
            None if self.unknowns.is_empty() => {
                Outcome::Value(value.expect("a unit without errors has a value").clone())
            }
            None => Outcome::Unknown(true),
        };
        let messages = self.diagnostics.iter().map(|diagnostic| &diagnostic["message"]).chain(&self.unknowns);
        (outcome, messages.map(ToString::to_string).collect::<Vec<_>>().join("; "))
    }
}

fn failure(error: &serde_json::Value, expr: &str) -> Failure {
    let text = format!("{BEFORE_EXPRESSION}{expr}\n");
    let offset = |line: &str, column: &str| {
        let (line, column) = (error[line].as_u64()? as usize, error[column].as_u64()? as usize);
        let start: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
        Some(text[start..].char_indices().nth(column - 1).map_or(text.len(), |(offset, _)| start + offset))
    };
    let is_in_unit = error["file"].as_str().is_some_and(|file| !file.starts_with("files/"));
    let bytes = offset("line", "column").zip(offset("end_line", "end_column")).filter(|_| is_in_unit);
    Failure::new(error["code"].as_str().expect("a code"), bytes.unwrap_or_default(), expr, BEFORE_EXPRESSION.len())
}
