//! Model-written cases of what `terragrunt plan` hands to a module, which `render` does not always show.

use serde::Deserialize;

use crate::Tree;

/// A unit whose input `seen` is JSON text.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlanCase {
    /// What it shows.
    pub name: String,
    /// The text of `root.hcl`.
    #[serde(default)]
    pub root: String,
    /// The text of `unit/terragrunt.hcl`.
    pub unit: String,
    /// Flags for both tools.
    #[serde(default)]
    pub args: Vec<String>,
    /// The outputs of the unit `target`.
    #[serde(default)]
    pub outputs: serde_json::Map<String, serde_json::Value>,
    /// What Terragrunt 1.0.6 passed; none if it failed. Where it fails for want of outputs, we give an unknown.
    pub seen: Option<String>,
    /// Our error, as `CODE at FILE:LINE`. It is pinned, not recorded.
    pub error: Option<String>,
}

impl PlanCase {
    /// Every case.
    pub fn all() -> Vec<Self> {
        serde_json::from_str(include_str!("../cases/plan_inputs.json")).expect("the cases are well formed")
    }

    /// Its files.
    pub fn tree(&self) -> Tree {
        let modules = [("unit/main.tf", ""), ("target/main.tf", ""), ("target/terragrunt.hcl", "")];
        Tree::new([("root.hcl", self.root.as_str()), ("unit/terragrunt.hcl", &self.unit)].into_iter().chain(modules))
    }
}
