//! `check`: everything that is wrong with a tree, each thing once.

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::engine::Engine;
use crate::terragrunt::Mocks;
use crate::tree::Entry;
use crate::value::Masking;

/// Asks for every finding in the tree.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CheckRequest {
    /// Withholds text that came from the environment, for an answer that will be posted.
    pub mask_environment: bool,
}

/// The findings in a tree.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CheckAnswer {
    /// How many deployments were checked.
    pub unit_count: u32,
    /// Whether the evaluated folder is itself a unit. Its neighbours were then not searched for shared state.
    pub is_unit: bool,
    /// Errors first, then by place. Each names the units that it concerns.
    pub diagnostics: Vec<Diagnostic>,
}

impl Engine {
    /// Evaluates every unit and its module, and finds shared state and other faults.
    pub fn check(&mut self, request: &CheckRequest) -> CheckAnswer {
        let masking = if request.mask_environment { Masking::SensitiveAndEnvironment } else { Masking::Sensitive };
        self.with_checker(Mocks::Unknown, |session, tree, checker| {
            let describe = |finding: &crate::check::Finding| Diagnostic {
                units: finding.units.iter().map(|unit| unit.path.clone()).collect(),
                ..session.world.diagnostic(&finding.fault, masking)
            };
            let mut diagnostics: Vec<Diagnostic> = checker.findings(session, tree).iter().map(describe).collect();
            diagnostics.sort_by(|a, b| (a.severity, &a.location, a).cmp(&(b.severity, &b.location, b)));
            let is_unit = tree.entry(&session.world.setup.dir).is_some_and(Entry::is_deployed);
            CheckAnswer { unit_count: tree.deployed().count() as u32, is_unit, diagnostics }
        })
    }
}
