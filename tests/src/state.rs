//! The cases in `tests/cases/state`, which both the suite and the comparison with the real tools run.

use serde_json::Value;

use crate::Tree;

/// A small tree with what is expected of it: `=== NAME`, lines of `field: value`, then `--- PATH` before each file.
pub struct Case {
    /// What it shows.
    pub name: String,
    /// Its files, with `$ROOT` replaced by their folder.
    pub tree: Tree,
    fields: String,
}

impl Case {
    /// The cases in `tests/cases/state/NAME.txt`.
    pub fn all(name: &str) -> Vec<Self> {
        let file = crate::repository().join(format!("tests/cases/state/{name}.txt"));
        let cases: Vec<Self> = xtask::files::read(&file).unwrap().split("\n=== ").skip(1).map(Self::parse).collect();
        assert!(!cases.is_empty(), "{} holds no case", file.display());
        cases
    }

    fn parse(text: &str) -> Self {
        let tree = Tree::empty();
        let text = text.replace("$ROOT", tree.path().to_str().unwrap());
        let mut sections = text.split("\n--- ").map(|section| section.split_once('\n').unwrap());
        let (name, fields) = sections.next().unwrap();
        sections.for_each(|(path, content)| tree.write(path, format!("{content}\n")));
        let case = Self { name: name.to_owned(), fields: fields.to_owned(), tree };
        if case.field("git") != "no" {
            case.tree.git(&["init", "--quiet"]);
        }
        case
    }

    /// A field; empty if it is absent.
    pub fn field(&self, name: &str) -> &str {
        self.fields.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap_or_default()
    }

    /// `run` with the case's environment variable, if it has one.
    pub fn with_env(&self, run: crate::Run) -> crate::Run {
        self.field("env").split_once('=').into_iter().fold(run, |run, (name, value)| run.env(name, value))
    }
}

/// Does to `tree` what the help of its only `state-collision` says, and gives the HCL that was pasted.
#[track_caller]
pub fn paste_proposal(tree: &Tree) -> String {
    let answer = tree.gruntle(&["check", "--json"]).run().exits(1).json();
    let findings = answer["diagnostics"].as_array().unwrap().iter();
    let [finding] = findings.filter(|finding| finding["code"] == "state-collision").collect::<Vec<&Value>>()[..] else {
        panic!("want one collision: {answer:#}")
    };
    let text = |field: &str| finding[field].as_str().unwrap_or_else(|| panic!("no {field}: {finding:#}"));
    let (hcl, in_block) = (text("suggestion"), text("help").contains("`terraform` block"));
    let file = if in_block { "root.hcl" } else { text("file") };
    let mut lines: Vec<String> = tree.read(file).lines().map(str::to_owned).collect();
    let line = if in_block { 0 } else { finding["line"].as_u64().unwrap() as usize - 1 };
    if text("help").contains("adding") {
        lines.insert(line + 1, hcl.to_owned());
    } else {
        // A finding in generated text or in a list points at where that starts.
        let name = hcl.split('=').next().unwrap();
        *lines[line..].iter_mut().find(|line| line.trim_start().starts_with(name)).unwrap() = hcl.to_owned();
    }
    tree.write(file, lines.join("\n") + "\n");
    hcl.to_owned()
}
