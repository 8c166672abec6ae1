//! `check`: everything that is wrong with a tree, each thing once.

mod baseline;

use std::collections::BTreeMap;

use baseline::Baseline;
use serde::{Deserialize, Serialize};

use super::Coverage;
use super::files::GivenFiles;
use crate::api::{Report, ReportFormat, ReportOptions};
use crate::check::fold_by_place;
use crate::diagnostic::{Diagnostic, Result, bail, codes};
use crate::engine::{Engine, OldFiles};
use crate::tree::Entry;
use crate::value::Masking;

/// Asks for every finding in the tree, or with a `before_` field for those that an older version lacks.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CheckRequest {
    /// Withholds text that came from the environment, for an answer that will be posted. A report in any format but
    /// `text` does so too.
    pub mask_environment: bool,
    /// Another folder of the same file system, absolute or from the evaluated one.
    pub before_dir: Option<String>,
    /// The text of every file of the old version, by its path from the evaluated folder.
    pub before_files: Option<BTreeMap<String, String>>,
    /// Those of its files that are not text, in base64.
    pub before_files_base64: BTreeMap<String, String>,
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
    /// How many findings are left out because the old version has them too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier_count: Option<u32>,
    /// In a browser, the provider packs that would check the arguments of resources and have not been loaded.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing_packs: Vec<String>,
    /// Errors first, then by place. Each names the units that it concerns.
    pub diagnostics: Vec<Diagnostic>,
    /// The answer as text, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<Report>,
}

impl Engine {
    /// Evaluates every unit and its module, and finds shared state and other faults.
    pub fn check(&self, request: &CheckRequest) -> CheckAnswer {
        match self.old_version(request.before_dir.as_ref(), request.before_files.as_ref(), &request.before_files_base64)
        {
            Ok(old) => {
                let baseline = old.map(|old| self.baseline(&old));
                self.check_beyond(baseline.as_ref(), request)
            }
            Err(fault) => {
                let diagnostics = vec![self.fresh_world().diagnostic(&fault, Masking::Sensitive)];
                let (unit_count, is_unit, earlier_count, missing_packs, report) = Default::default();
                let answer = CheckAnswer {
                    unit_count,
                    is_unit,
                    coverage: Coverage::of([]),
                    earlier_count,
                    missing_packs,
                    diagnostics,
                    report,
                };
                CheckAnswer { report: self.report(request.report.as_ref(), &answer), ..answer }
            }
        }
    }

    /// Finds only what the files of another engine lack, such as one over a git revision. Of that engine's setup only
    /// the folders count, and the request's `before_` fields are not looked at.
    pub fn check_against(&self, before: &Engine, request: &CheckRequest) -> CheckAnswer {
        let baseline = self.baseline(&OldFiles::of(before));
        self.check_beyond(Some(&baseline), request)
    }

    /// The files that the `before_` fields of a request give, if any.
    pub(super) fn old_version(
        &self,
        dir: Option<&String>,
        files: Option<&BTreeMap<String, String>>,
        files_base64: &BTreeMap<String, String>,
    ) -> Result<Option<OldFiles>> {
        let has_files = files.is_some() || !files_base64.is_empty();
        let world = if dir.is_some() || has_files { &self.fresh_world() } else { return Ok(None) };
        match (dir, has_files) {
            (Some(dir), false) => {
                let Some(setup) = world.setup_for(dir)? else {
                    bail!(codes::INVALID_REQUEST, "there is no folder {dir}");
                };
                Ok(Some(OldFiles::new(world.files.vfs.clone(), setup)))
            }
            (None, _) => {
                let files = GivenFiles::new(files, files_base64)?;
                Ok(Some(OldFiles::new(files.as_old_version(world)?, world.setup.clone())))
            }
            (Some(_), true) => bail!(codes::INVALID_REQUEST, "give only one of `before_dir` and `before_files`"),
        }
    }

    fn baseline(&self, old: &OldFiles) -> Baseline {
        self.with_session(|newer| {
            let mut engine = self.over(newer.world, old);
            engine.adopt_environments(newer);
            engine.with_checker(|session, tree, checker| {
                Baseline::of(session.world, tree, &checker.findings(session, tree))
            })
        })
    }

    fn check_beyond(&self, baseline: Option<&Baseline>, request: &CheckRequest) -> CheckAnswer {
        let has_posted_report = request.report.as_ref().is_some_and(|it| it.format != ReportFormat::Text);
        let is_posted = request.mask_environment || has_posted_report;
        let masking = if is_posted { Masking::SensitiveAndEnvironment } else { Masking::Sensitive };
        let answer = self.with_checker(|session, tree, checker| {
            let describe = |finding: &crate::check::Finding| Diagnostic {
                units: finding.units.iter().map(|unit| unit.path.clone()).collect(),
                ..session.world.diagnostic(&finding.fault, masking)
            };
            let mut findings = checker.findings(session, tree);
            let earlier_count = baseline.map(|baseline| {
                let count = findings.len();
                baseline.clone().subtract(session.world, tree, &mut findings);
                (count - findings.len()) as u32
            });
            let mut diagnostics: Vec<Diagnostic> = fold_by_place(findings).iter().map(describe).collect();
            diagnostics.sort_by(|a, b| (a.severity, &a.location, a).cmp(&(b.severity, &b.location, b)));
            let is_unit = tree.entry(&session.world.setup.dir).is_some_and(Entry::is_deployed);
            let coverage = Coverage::of_tree(tree, checker.gaps());
            CheckAnswer {
                unit_count: tree.deployed().count() as u32,
                is_unit,
                coverage,
                earlier_count,
                missing_packs: checker.missing_packs.iter().map(ToString::to_string).collect(),
                diagnostics,
                report: None,
            }
        });
        if let Some(engine) = self.without_foreign_paths().filter(|_| is_posted) {
            return engine.check_beyond(baseline, request);
        }
        CheckAnswer { report: self.report(request.report.as_ref(), &answer), ..answer }
    }
}
