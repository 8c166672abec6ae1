//! `triggers`: what makes resources be replaced.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Coverage, chosen_units, masking};
use crate::api::{Report, ReportOptions, by_name};
use crate::diagnostic::{Diagnostic, Location};
use crate::engine::Engine;
use crate::footprint::Gaps;
use crate::plan::{Plan, Prior};
use crate::terraform::Detail;
use crate::terragrunt::Mocks;
use crate::threads::par_map;
use crate::tree::{Entry, Session, Tree};
use crate::triggers::{self, Stability};
use crate::value::{Masking, Value};
use crate::world::{Placement, Run, World};

/// Asks for replacement triggers.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TriggersRequest {
    /// Only the unit at this path.
    pub unit: Option<String>,
    /// Gives fingerprints of sensitive values too, though a short secret can be guessed from one.
    pub show_sensitive: bool,
    /// Asks for the answer as text too.
    pub report: Option<ReportOptions>,
}

/// Replacement triggers.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct TriggersAnswer {
    /// By path.
    pub units: BTreeMap<String, UnitTriggers>,
    /// How much of the tree was read.
    pub coverage: Coverage,
    /// What is wrong outside any unit.
    pub diagnostics: Vec<Diagnostic>,
    /// The answer as text, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<Report>,
}

/// The triggers of one unit.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct UnitTriggers {
    /// By the address of the resource instance.
    pub triggers: BTreeMap<String, Trigger>,
    /// Whether the unit's module could be read.
    pub analysed: bool,
    /// The addresses of the child modules that could not.
    pub not_analysed: Vec<String>,
    /// Every error that fails the unit, and its warnings.
    pub diagnostics: Vec<Diagnostic>,
}

/// When a trigger fires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TriggerKind {
    /// Only when its files or variables change.
    Stable,
    /// On every apply.
    Volatile,
    /// Also when something changes that the files do not tell.
    Unknown,
}

/// A resource instance whose change replaces itself or others.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Trigger {
    /// When it fires.
    pub kind: TriggerKind,
    /// A BLAKE3 digest of its value, the same wherever the tree is checked out. Null if the value is sensitive.
    pub fingerprint: Option<String>,
    /// The files that feed it.
    pub files: Vec<String>,
    /// The variables of the root module that feed it.
    pub variables: Vec<String>,
    /// What is not known about its value, as in `timestamp()`.
    pub unknowns: Vec<String>,
    /// The instances that are replaced when it changes, through any chain, nearest first.
    pub replaces: Vec<String>,
    /// Where it is declared.
    pub location: Option<Location>,
}

impl Engine {
    /// Lists each `terraform_data`, `null_resource` and `random_*` that has a trigger value, and each target of a
    /// `replace_triggered_by`.
    pub fn triggers(&self, request: &TriggersRequest) -> TriggersAnswer {
        let masking = masking(request.show_sensitive);
        let answer = self.at_fixed_path().with_tree(Mocks::Unknown, |session, tree| {
            let (entries, missing) = chosen_units(session, tree, request.unit.as_deref(), tree.deployed());

            let (answers, gaps): (Vec<_>, _) =
                par_map(&entries, |entry| triggers_of(session, tree, entry, masking)).into_iter().unzip();
            let units = by_name(entries.iter().map(|entry| entry.unit.path.clone()).zip(answers));
            TriggersAnswer {
                units,
                coverage: Coverage::of_chosen(tree, &request.unit, gaps),
                diagnostics: session.world.diagnostics(tree.loose_faults().chain(&missing), masking),
                report: None,
            }
        });
        TriggersAnswer { report: self.report(request.report.as_ref(), &answer), ..answer }
    }
}

fn triggers_of(session: &Session, tree: &Tree, entry: &Entry, masking: Masking) -> (UnitTriggers, Gaps) {
    let (mut run, caches, mut triggers) = (Run::new(session.world), &session.caches.terraform, BTreeMap::new());
    let deployment = tree.deployment(&mut run, &entry.unit);
    let evaluation = deployment.model(&mut run, session, Detail::Feeds, masking);
    triggers::report_missing_targets(&mut run, &evaluation, &Prior::default());
    triggers::report_flaws(&mut run, &evaluation);
    let steady = Plan::steady(&mut run, caches, &deployment, masking, &evaluation);
    for trigger in triggers::catalog(&mut run, &evaluation, steady.as_ref()) {
        triggers.insert(trigger.address.to_string(), describe(session.world, &trigger, masking));
    }
    let gaps = Gaps::of_deployment(&mut run, session, &deployment);
    let unit = UnitTriggers {
        triggers,
        analysed: deployment.module_dir().is_some() && !evaluation.is_partial,
        not_analysed: evaluation.unread.iter().map(|module| module.address.to_string()).collect(),
        diagnostics: session.world.diagnostics(entry.faults().chain(&run.finish().faults), masking),
    };
    (unit, gaps)
}

fn describe(world: &World, trigger: &triggers::Trigger, masking: Masking) -> Trigger {
    let distinct = |mut names: Vec<String>| {
        names.sort_unstable();
        names.dedup();
        names
    };
    let holds_checkout = holds_text(&trigger.value, Placement::FIXED_TOP);
    let mut unknowns: Vec<String> = trigger.value.origins().iter().map(|origin| origin.label.to_string()).collect();
    unknowns.extend(holds_checkout.then(|| "the path of the checkout".to_owned()));
    Trigger {
        kind: match trigger.stability {
            // The path of the checkout is another wherever the unit is applied from.
            Stability::Stable if holds_checkout => TriggerKind::Unknown,
            Stability::Stable => TriggerKind::Stable,
            Stability::Volatile => TriggerKind::Volatile,
            Stability::Unknown => TriggerKind::Unknown,
        },
        fingerprint: masking.placeholder(trigger.value.deep_marks()).is_none().then(|| trigger.fingerprint.to_string()),
        files: distinct(trigger.files.iter().map(|file| world.display(world.files.path(*file))).collect()),
        variables: distinct(trigger.variables.iter().map(ToString::to_string).collect()),
        unknowns,
        replaces: trigger.replaces.iter().map(ToString::to_string).collect(),
        location: trigger.span.and_then(|span| world.locate(span)),
    }
}

fn holds_text(value: &Value, text: &str) -> bool {
    value.as_text().is_some_and(|it| it.contains(text)) || value.members().any(|member| holds_text(member, text))
}
