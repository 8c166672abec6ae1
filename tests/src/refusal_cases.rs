//! Model-written modules with `moved` blocks or encryption, and whether the real tools plan them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A root module.
#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct RefusalCase {
    /// The rule and the case, with a slash between.
    pub name: String,
    /// The `main.tf` that was applied first, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    /// By path.
    pub files: BTreeMap<String, String>,
    /// By tool, the title of its first error; null if it made a plan.
    pub refusals: BTreeMap<String, Option<String>>,
}

impl RefusalCase {
    /// The file of the cases, one to a line.
    pub const PATH: &str = "tests/cases/refusals.jsonl";

    /// Every case.
    pub fn all() -> Vec<Self> {
        let text = std::fs::read_to_string(crate::repository().join(Self::PATH)).expect("the cases can be read");
        text.lines().map(|line| serde_json::from_str(line).expect("the case is well formed")).collect()
    }
}
