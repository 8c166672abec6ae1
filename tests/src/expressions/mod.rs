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
    /// Any error. The flag is always true.
    Error(bool),
    /// A value that is or holds an unknown. The flag is always true.
    Unknown(bool),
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
}

impl Case {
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

/// [`tree_with_files`], and a unit `cN` for each expression.
pub fn tree_of(tool: Tool, exprs: &[&str]) -> Tree {
    let tree = tree_with_files();
    for (number, expr) in exprs.iter().enumerate() {
        let locals = format!("locals {{\n  v = {expr}\n}}\n");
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
    (0..exprs.len()).map(|number| rendered.units[&format!("c{number}")].outcome(tool)).collect()
}

impl Unit {
    fn outcome(&self, tool: Tool) -> (Outcome, String) {
        let value = self.config.get(if tool == Tool::Tofu { "locals" } else { "inputs" }).and_then(|all| all.get("v"));
        let outcome = match self.diagnostics.iter().find(|diagnostic| diagnostic["severity"] == "error") {
            Some(error) if error["code"] == "unsupported" => Outcome::Unknown(true),
            Some(_) => Outcome::Error(true),
            None if self.unknowns.is_empty() => {
                Outcome::Value(value.expect("a unit without errors has a value").clone())
            }
            None => Outcome::Unknown(true),
        };
        let messages = self.diagnostics.iter().map(|diagnostic| &diagnostic["message"]).chain(&self.unknowns);
        (outcome, messages.map(ToString::to_string).collect::<Vec<_>>().join("; "))
    }
}
