//! Whether a plan still has to be applied, once the ignored changes are set apart.

use std::collections::BTreeMap;

use super::answer::{OnApply, PlanAction, PlannedResource, Remainder};
use super::changes::{Change, differences};
use super::plan::{OutputChange, PlanJson};
use super::verdict::Verdict;
use crate::hashing::HashSet;
use crate::value::Value;

type Resources = BTreeMap<String, PlannedResource>;

/// `verdicts` are those on the planned changes and on the drift.
pub(super) fn remainders<'v>(
    plan: &PlanJson,
    resources: &Resources,
    drift: &Resources,
    verdicts: impl Iterator<Item = &'v Verdict<'v>>,
    hides_too_much: bool,
) -> Vec<Remainder> {
    let acts = |it: &PlannedResource| it.action != PlanAction::NoOp || it.importing || it.moved_from.is_some();
    let has_changes = resources.values().any(acts);
    let mut ignored = resources.values().flat_map(|resource| &resource.ignored);
    let found = [
        (Remainder::Resources, has_changes),
        (Remainder::Drift, resources.is_empty() && drift.values().any(acts)),
        (Remainder::Outputs, !has_changes && outputs_change(&plan.outputs, verdicts)),
        (Remainder::Invocations, !plan.invocations.is_empty()),
        (Remainder::Deferred, !plan.deferred.is_empty()),
        (Remainder::Reverted, ignored.any(|change| change.apply == Some(OnApply::Reverted))),
        (Remainder::Estimated, resources.values().any(|resource| resource.estimated)),
        (Remainder::Override, hides_too_much),
    ];
    found.into_iter().filter_map(|(remainder, is_there)| is_there.then_some(remainder)).collect()
}

/// Whether some output changes in a way that does not just repeat a resource with ignored changes.
fn outputs_change<'v>(outputs: &[OutputChange], verdicts: impl Iterator<Item = &'v Verdict<'v>>) -> bool {
    if outputs.is_empty() {
        return false;
    }
    let sides = |change: &Change| {
        [&change.before, &change.after].map(|side| side.as_ref().filter(|it| !it.is_null()).map(Value::fingerprint))
    };
    let ignoring = verdicts.filter(|verdict| !verdict.matches.is_empty());
    let changes = ignoring.flat_map(|verdict| differences(&[], Some(verdict.before()), Some(&verdict.values[1])));
    let ignored: HashSet<_> = changes.map(|change| sides(&change)).collect();
    // With no other change left, only an ignored one can have made a value unknown.
    let follows = |change: &Change| {
        ignored.contains(&sides(change)) || !ignored.is_empty() && change.after.as_ref().is_some_and(Value::is_unknown)
    };
    outputs.iter().any(|OutputChange { action, before, after, .. }| {
        let changes = differences(&[], Some(before), Some(after));
        *action != PlanAction::Update || changes.is_empty() || !changes.iter().all(follows)
    })
}
