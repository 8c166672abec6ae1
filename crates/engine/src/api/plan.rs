//! `plan`: what an apply would do to a unit, as `tofu show -json` gives it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Coverage, find_unit, masking};
use crate::diagnostic::{Diagnostic, Fault};
use crate::diff::{Comparison, Outcome, Status, WantedJson};
use crate::engine::{Engine, OldFiles};
use crate::value::{Masking, Value};
use crate::vfs::MemoryVfs;
use crate::world::World;

/// Asks for the plans of a first apply, or with a `before_` field for those that follow an apply of an older version.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PlanRequest {
    /// Only the unit at this path, whether or not it has changed.
    pub unit: Option<String>,
    /// Another folder of the same file system, absolute or from the evaluated one.
    pub before_dir: Option<String>,
    /// The text of every file of the old version, by its path from the evaluated folder.
    pub before_files: Option<BTreeMap<String, String>>,
    /// Those of its files that are not text, in Base64.
    pub before_files_base64: BTreeMap<String, String>,
    /// Shows sensitive values instead of masking them.
    pub show_sensitive: bool,
}

/// Plans for scanners and policy engines.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct PlanAnswer {
    /// By path: the unit that was asked for, or else all that are not shown to be unchanged.
    pub units: BTreeMap<String, UnitPlan>,
    /// In a browser, the provider packs that have not been loaded. A unit that needs one has no plan.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing_packs: Vec<String>,
    /// How much of the tree was read.
    pub coverage: Coverage,
    /// What is wrong outside any unit.
    pub diagnostics: Vec<Diagnostic>,
}

/// The plan of one unit.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct UnitPlan {
    /// In the shape of `tofu show -json`. That of a removed unit deletes all. Absent if the module cannot be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<Value>,
    /// The addresses of the child modules that cannot be read, whose resources the plan lacks.
    pub not_analysed: Vec<String>,
    /// What would fail the plan or do damage, and warnings.
    pub diagnostics: Vec<Diagnostic>,
}

impl Engine {
    /// Plans the units in dependency order, each with the outputs that the plans before it leave.
    pub fn plan(&self, request: &PlanRequest) -> PlanAnswer {
        let nothing = || OldFiles::new(MemoryVfs::default(), self.fresh_world().setup.clone());
        match self.old_version(request.before_dir.as_ref(), request.before_files.as_ref(), &request.before_files_base64)
        {
            Ok(old) => self.plan_against_files(&old.unwrap_or_else(nothing), request),
            Err(fault) => PlanAnswer::refusal(&self.fresh_world(), &fault),
        }
    }

    /// Plans against the files of another engine, such as one over a git revision. Of that engine's setup only the
    /// folders count, and the request's `before_` fields are not looked at.
    pub fn plan_against(&self, before: &Engine, request: &PlanRequest) -> PlanAnswer {
        self.plan_against_files(&OldFiles::of(before), request)
    }

    fn plan_against_files(&self, old: &OldFiles, request: &PlanRequest) -> PlanAnswer {
        self.with_comparison(old, request.unit.is_none(), |around, comparison| {
            let world = around.session.world;
            let entry = request.unit.as_ref().map(|unit| {
                let removed =
                    || comparison.earlier.and_then(|it| find_unit(it.around.session, it.around.tree, unit).ok());
                find_unit(around.session, around.tree, unit).or_else(|fault| removed().ok_or(fault))
            });
            let unit = match entry.transpose() {
                Ok(entry) => entry.map(|entry| entry.unit.path.as_str()),
                Err(fault) => return PlanAnswer::refusal(world, &fault),
            };
            let wanted = WantedJson { unit, masking: masking(request.show_sensitive) };
            let outcome = Comparison { json: Some(wanted), ..*comparison }.compare_tree(around);
            match comparison.cancellation(world) {
                Some(fault) => PlanAnswer::refusal(world, &fault),
                None => PlanAnswer::of(world, outcome, wanted),
            }
        })
    }
}

impl PlanAnswer {
    fn refusal(world: &World, fault: &Fault) -> Self {
        let diagnostics = vec![world.diagnostic(fault, Masking::Sensitive)];
        Self { units: BTreeMap::new(), missing_packs: Vec::new(), coverage: Coverage::of([]), diagnostics }
    }

    fn of(world: &World, outcome: Outcome, wanted: WantedJson) -> Self {
        let (mut units, mut missing_packs, mut gaps) = (BTreeMap::new(), Vec::new(), Vec::new());
        for unit in outcome.units.into_iter().filter(|unit| wanted.covers(&unit.path)) {
            gaps.extend(unit.gaps);
            let difference = unit.difference;
            if difference.status == Status::Unchanged && wanted.unit.is_none() {
                continue;
            }
            let missing: Vec<String> = difference.packs.iter().filter_map(|it| it.missing).map(String::from).collect();
            // Only the pack can tell which values are sensitive.
            let plan = difference.json.filter(|it| difference.is_analysed && missing.is_empty() && !it.is_unknown());
            let not_analysed = difference.unread.iter().map(ToString::to_string).collect();
            let diagnostics = difference.faults.shown(world, wanted.masking);
            units.insert(unit.path, UnitPlan { plan, not_analysed, diagnostics });
            missing_packs.extend(missing);
        }
        missing_packs.sort_unstable();
        missing_packs.dedup();
        gaps.extend(outcome.unsearched.into_iter().filter(|_| wanted.unit.is_none()));
        let diagnostics = outcome.faults.shown(world, wanted.masking);
        Self { units, missing_packs, coverage: Coverage::of(gaps), diagnostics }
    }
}
