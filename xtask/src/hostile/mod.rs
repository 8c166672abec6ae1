//! Trees that ask too much, for the test suite and for `cargo xtask limits`.
//!
//! Each has its fault in the folder `bad`, and beside that a healthy unit that must still be answered.

mod cycles;
mod growth;
mod sizes;
mod work;

use std::path::Path;

use anyhow::Result;
pub use growth::{GROWING, Growing};

/// The input of the healthy unit, as `render` shows it.
pub const HEALTHY: &str = "healthy-42";

/// A hundredth of the default limits on amounts, which suits trees at [`Scale::Small`].
pub const SMALL_LIMITS: [&str; 6] =
    ["file_size=671088", "object_keys=1000", "steps=30000", "tree_steps=3000000", "value_size=503316", "instances=500"];

/// What the sizes of a tree are divided by.
#[derive(Clone, Copy)]
pub enum Scale {
    /// For the default limits.
    Full = 1,
    /// For [`SMALL_LIMITS`].
    Small = 100,
}

/// What `render` must say of a tree.
#[derive(Clone, Copy)]
pub enum Outcome {
    /// `limit-exceeded`, naming this limit.
    Limit(&'static str),
    /// `cycle`.
    Cycle,
    /// `syntax`.
    Syntax,
    /// No error: the tree is as costly as the limits allow.
    Answered,
}

impl Outcome {
    /// Whether the JSON of an answer says so.
    pub fn is_in(self, answer: &str) -> bool {
        match self {
            Self::Limit(name) => {
                answer.contains(r#""code":"limit-exceeded""#) && answer.contains(&format!("(the limit `{name}` is "))
            }
            Self::Cycle => answer.contains(r#""code":"cycle""#),
            Self::Syntax => answer.contains(r#""code":"syntax""#),
            Self::Answered => !answer.contains(r#""severity":"error""#),
        }
    }
}

/// A name, what must come of the tree, and how to make it.
pub type Hostile = (&'static str, Outcome, fn(&mut Files));

/// Every tree.
pub fn all() -> impl Iterator<Item = &'static Hostile> {
    [sizes::TREES, cycles::TREES, work::TREES].into_iter().flatten()
}

/// Writes what `make` describes into the empty folder `dir`, with the healthy unit.
pub fn write(dir: &Path, scale: Scale, make: impl FnOnce(&mut Files)) -> Result<()> {
    let mut tree = Files { divisor: scale as usize, files: Vec::new(), links: Vec::new() };
    make(&mut tree);
    crate::files::write(&dir.join("healthy/terragrunt.hcl"), "inputs = { answer = \"healthy-${6 * 7}\" }\n")?;
    tree.files.iter().try_for_each(|(path, text)| crate::files::write(&dir.join("bad").join(path), text))?;
    #[cfg(unix)]
    for (path, target) in &tree.links {
        std::os::unix::fs::symlink(target, dir.join("bad").join(path))?;
    }
    Ok(())
}

/// The content of the folder `bad`.
pub struct Files {
    divisor: usize,
    files: Vec<(String, String)>,
    links: Vec<(String, String)>,
}

impl Files {
    /// An amount that is meant for the default limits.
    fn scaled(&self, amount: usize) -> usize {
        amount / self.divisor
    }

    fn file(&mut self, path: impl Into<String>, text: impl Into<String>) {
        self.files.push((path.into(), text.into()));
    }

    /// A link in a folder that holds a file.
    fn link(&mut self, path: impl Into<String>, target: impl Into<String>) {
        self.links.push((path.into(), target.into()));
    }

    fn unit(&mut self, text: impl Into<String>) {
        self.file("terragrunt.hcl", text);
    }

    /// A unit whose one input is `expression`.
    fn input(&mut self, expression: &str) {
        self.locals("", expression);
    }

    fn locals(&mut self, locals: &str, expression: &str) {
        self.unit(format!("locals {{\n{locals}\n}}\ninputs = {{ value = {expression} }}\n"));
    }

    /// A unit that has `a0 = first` and then `count` more locals, in which `@` stands for the one before.
    fn chain(&mut self, first: &str, next: &str, count: usize) {
        let rest = each(count, |n| format!("a{} = {}\n", n + 1, next.replace('@', &format!("local.a{n}"))));
        self.locals(&format!("a0 = {first}\n{rest}"), "1");
    }

    fn root_module(&mut self, text: &str) {
        self.file("main.tf", format!("terraform {{\n  backend \"local\" {{}}\n}}\n{text}\n"));
    }

    /// An expression for a list that holds `item` about `count` times, at the cost of once.
    fn copies(&self, count: usize, item: &str) -> String {
        let row = format!("[for _ in range({}) : item]", self.scaled(count) / 100);
        format!("[for item in [{item}] : [for row in [{row}] : [for _ in range(100) : row]][0]][0]")
    }

    /// An expression for about `bytes` of text, made of `part`.
    fn text(&self, bytes: usize, part: &str) -> String {
        let times = self.scaled(bytes) / 1000;
        format!("replace(indent({times}, \"\\n\"), \" \", replace(indent(1000, \"\\n\"), \" \", \"{part}\"))")
    }
}

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

/// `body` a billion times over, with `i`, `j` and `k` counting. Nothing of it is kept.
fn endless(body: &str) -> String {
    format!("[for i in range(1000) : [for j in range(1000) : [for k in range(1000) : 1 if [{body}, false][1]]]]")
}

/// `body` many times over, all of it kept by locals that each are within the limits.
fn hoarded(files: &mut Files, locals: &str, body: &str) {
    let heaps = each(100, |n| format!("heap{n} = [for i in [{n}] : {body}]\n"));
    files.locals(&format!("{locals}\n{heaps}"), "1");
}
