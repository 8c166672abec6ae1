//! Model-written cases of which files Terragrunt copies into the folder that the tool runs in.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::Tree;

/// Where the files start out.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum Layout {
    /// In the source.
    Source,
    /// In the folder `m` of the source, after its `//`.
    Subdir,
    /// In a unit with no source.
    Alone,
    /// In a unit whose source has none of them.
    Unit,
    /// In a source that git fetches.
    Git,
}

/// A unit with [`CopyCase::FILES`] and the two lists.
#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct CopyCase {
    layout: Layout,
    include: Vec<String>,
    exclude: Vec<String>,
    /// The files that Terragrunt 1.0.6 copied, with spaces between.
    pub copied: String,
}

impl CopyCase {
    /// The file of the cases, one to a line.
    pub const PATH: &str = "tests/cases/copies.jsonl";
    /// The files of each case. One that ends in `.tf` declares a resource.
    pub const FILES: &str = ".h .h2 .hd/.y .hd/s/z .hd/x .terraform.lock.hcl .tflint.hcl a.tf a.tfvars ab.txt d/.h \
        d/.terraform.lock.hcl d/e/.k/z d/e/y.txt d/x.txt d2/x.txt";

    /// Every case.
    pub fn all() -> Vec<Self> {
        let text = std::fs::read_to_string(crate::repository().join(Self::PATH)).expect("the cases can be read");
        text.lines().map(|line| serde_json::from_str(line).expect("the case is well formed")).collect()
    }

    /// Those of [`CopyCase::FILES`] that are among `found`, in the form of `copied`.
    pub fn among<'a>(found: impl IntoIterator<Item = &'a str>) -> String {
        let found: BTreeSet<&str> = found.into_iter().collect();
        Self::FILES.split(' ').filter(|file| found.contains(file)).collect::<Vec<_>>().join(" ")
    }

    /// Its files, with the unit in `unit` and `module` as its `main.tf`, and the source.
    pub fn tree(&self, module: &str) -> (Tree, String) {
        let tree = Tree::empty();
        let (dir, source) = match self.layout {
            Layout::Source => ("package/m", "../package/m".to_owned()),
            Layout::Subdir => ("package/m", "../package//m".to_owned()),
            Layout::Alone => ("unit", String::new()),
            Layout::Unit => ("unit", "../package//m".to_owned()),
            Layout::Git => ("package/m", format!("git::file://{}//package/m", tree.path().display())),
        };
        for file in Self::FILES.split(' ') {
            let text =
                if file.ends_with(".tf") { r#"resource "terraform_data" "a" { triggers_replace = 1 }"# } else { "" };
            tree.write(format!("{dir}/{file}"), text);
        }
        tree.write(if source.is_empty() { "unit/main.tf" } else { "package/m/main.tf" }, module);
        let line = if source.is_empty() { String::new() } else { format!("source = {source:?}") };
        let (include, exclude) = (&self.include, &self.exclude);
        let block =
            format!("terraform {{\n{line}\ninclude_in_copy = {include:?}\nexclude_from_copy = {exclude:?}\n}}\n");
        tree.write("unit/terragrunt.hcl", block);
        if matches!(self.layout, Layout::Git) {
            tree.commit();
        }
        (tree, source)
    }
}
