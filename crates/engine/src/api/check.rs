//! `check`: everything that is wrong with a tree, each thing once.

use serde::{Deserialize, Serialize};

use super::Coverage;
use crate::api::{Report, ReportFormat, ReportOptions};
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
    /// Withholds text that came from the environment, for an answer that will be posted. A report in any format but
    /// `text` does so too.
    pub mask_environment: bool,
    /// Asks for the answer as text too.
    pub report: Option<ReportOptions>,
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
    /// How much of the tree was read.
    pub coverage: Coverage,
    /// Errors first, then by place. Each names the units that it concerns.
    pub diagnostics: Vec<Diagnostic>,
    /// The answer as text, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<Report>,
}

impl Engine {
    /// Evaluates every unit and its module, and finds shared state and other faults.
    pub fn check(&mut self, request: &CheckRequest) -> CheckAnswer {
        let has_posted_report = request.report.as_ref().is_some_and(|it| it.format != ReportFormat::Text);
        let is_posted = request.mask_environment || has_posted_report;
        let masking = if is_posted { Masking::SensitiveAndEnvironment } else { Masking::Sensitive };
        let answer = self.with_checker(Mocks::Unknown, |session, tree, checker| {
            let describe = |finding: &crate::check::Finding| Diagnostic {
                units: finding.units.iter().map(|unit| unit.path.clone()).collect(),
                ..session.world.diagnostic(&finding.fault, masking)
            };
            let mut diagnostics: Vec<Diagnostic> = checker.findings(session, tree).iter().map(describe).collect();
            diagnostics.sort_by(|a, b| (a.severity, &a.location, a).cmp(&(b.severity, &b.location, b)));
            let is_unit = tree.entry(&session.world.setup.dir).is_some_and(Entry::is_deployed);
            let coverage = Coverage::of_tree(tree, checker.gaps());
            CheckAnswer { unit_count: tree.deployed().count() as u32, is_unit, coverage, diagnostics, report: None }
        });
        if let Some(mut engine) = self.without_foreign_paths().filter(|_| is_posted) {
            return engine.check(request);
        }
        CheckAnswer { report: self.report(request.report.as_ref(), &answer), ..answer }
    }
}
