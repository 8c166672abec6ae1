//! A whole plan, from rules to answer.

use std::collections::{BTreeMap, BTreeSet};

use super::answer::*;
use super::changes::{Change, Masker, Secrets};
use super::declarations::Declarations;
use super::other_units::OtherUnits;
use super::outcome::{Obstacle, Outcome};
use super::override_file::left_behind;
use super::plan::{PlanJson, Resource};
use super::remainder::remainders;
use super::rules::RuleSet;
use super::usage::{tally, warnings};
use super::verdict::{ByAttribute, Verdict};
use super::{advice, overrides};
use crate::address::Address;
use crate::diagnostic::{Diagnostic, Fault, Result};
use crate::hashing::HashMap;
use crate::threads::par_map;
use crate::value::Value;
use crate::world::World;

#[derive(Default)]
pub(crate) struct Review {
    pub resources: BTreeMap<String, PlannedResource>,
    pub drift: BTreeMap<String, PlannedResource>,
    pub rules: Vec<IgnoreRule>,
    pub overrides: Vec<OverrideFile>,
    pub advice: Vec<IgnoreAdvice>,
    pub remainders: Vec<Remainder>,
    /// Why the overrides must not be written.
    pub refusals: Vec<Fault>,
    /// One for each override that was meant for one run and is still there.
    pub left_behind: Vec<Fault>,
    pub diagnostics: Vec<Diagnostic>,
}

pub(crate) fn review_plan<'p>(
    world: &World,
    plan: &'p PlanJson<'p>,
    rule_set: &RuleSet,
    declarations: &'p Declarations,
    others: &OtherUnits,
) -> Result<Review> {
    let (limits, blocks) = (&world.setup.limits, plan.configuration.blocks());
    let load = |resource: &'p Resource<'p>| {
        let Resource { address, kind, .. } = resource;
        let block = Address(address).without_keys();
        let by_type = || kind.split('_').next().unwrap_or_default();
        let provider = blocks.get(&block).and_then(|block| block.provider).unwrap_or_else(by_type);
        let (rules, declared) = (rule_set.applying(address, &block, provider), declarations.declared.get(&block));
        let mut verdict = Verdict { declared, ..Verdict::new(resource, block, rules)? };
        verdict.load(limits).map(|()| verdict)
    };
    let review_all = |resources: Vec<&'p Resource<'p>>, review: &(dyn Fn(&mut Verdict) -> Result<()> + Sync)| {
        let verdicts = par_map(&resources, |resource| {
            let mut verdict = load(resource)?;
            if verdict.is_change() {
                review(&mut verdict)?;
            }
            Ok(verdict)
        });
        verdicts.into_iter().collect::<Result<Vec<_>>>()
    };
    let planned = review_all(plan.changes().collect(), &|verdict| {
        verdict.review_change(rule_set, blocks.get(&verdict.block).map(|block| block.arguments), limits)
    })?;
    let drifted = review_all(plan.drift.iter().collect(), &|verdict| {
        verdict.review_drift(rule_set);
        Ok(())
    })?;

    let mut unshown = plan.sensitive_variables.clone();
    for verdict in planned.iter().filter(|it| it.values.iter().all(Value::is_null) && it.resource.change.has_secrets())
    {
        unshown.push(verdict.resource.change.before(limits)?);
    }
    let secrets = Secrets::anywhere(planned.iter().chain(&drifted).flat_map(|it| &it.values).chain(&unshown));
    let masker = |verdict: &Verdict| Masker::new(verdict.values.each_ref(), Some(&secrets));
    let maskers: Vec<Masker> = planned.iter().map(masker).collect();
    let decision = overrides::decide(world, plan, rule_set, declarations, others, &planned, &maskers);

    let mut review = Review { overrides: decision.files, refusals: decision.refusals, ..Review::default() };
    let mut advice = BTreeSet::from_iter(advice::ignore_tags(rule_set, &planned));
    let mut by_address = HashMap::default();
    for ((verdict, outcomes), masker) in planned.iter().zip(&decision.outcomes).zip(&maskers) {
        let outcome = |matched: usize, _: &Change| {
            outcomes.get(matched).copied().unwrap_or(Outcome::Reverted(Obstacle::Destroyed))
        };
        review.resources.insert(verdict.resource.key(), present(verdict, masker, &outcome));
        advice.extend(advice::dynamic_blocks(verdict, outcomes, masker));
        by_address.insert((&verdict.resource.address, &verdict.resource.deposed), (verdict, outcomes));
    }
    for verdict in &drifted {
        let planned = by_address.get(&(&verdict.resource.address, &verdict.resource.deposed));
        let undone = planned.map(|(verdict, outcomes)| undone_by(verdict, outcomes)).unwrap_or_default();
        let worst = |change: &Change| undone.overlapping(change).into_iter().flatten().max().copied();
        let outcome = |_, change: &Change| worst(change).unwrap_or(Outcome::Untouched);
        review.drift.insert(verdict.resource.key(), present(verdict, &masker(verdict), &outcome));
    }
    review.advice = advice.into_iter().collect();
    review.rules =
        tally(rule_set, review.resources.values().map(|it| &it.ignored), review.drift.values().map(|it| &it.ignored));
    review.diagnostics = warnings(world, rule_set, &decision.outcomes, &planned, &drifted);
    review.left_behind = declarations.left_behind.iter().copied().map(left_behind).collect();
    let verdicts = planned.iter().chain(&drifted);
    review.remainders = remainders(plan, &review.resources, &review.drift, verdicts, decision.hides_too_much);
    Ok(review)
}

/// The places that the plan changes, each with the worst that apply does there.
fn undone_by(verdict: &Verdict, outcomes: &[Outcome]) -> ByAttribute<Option<Outcome>> {
    let mut places = ByAttribute::default();
    let mut add = |names, outcome: Outcome| {
        let worst: &mut Option<Outcome> = places.0.entry(names).or_default();
        *worst = (*worst).max(Some(outcome));
    };
    if matches!(verdict.action, PlanAction::Replace | PlanAction::Delete) {
        add(Vec::new(), Outcome::Reverted(Obstacle::Destroyed));
        return places;
    }
    for (matched, outcome) in verdict.matches.iter().zip(outcomes) {
        matched.changes().iter().for_each(|change| add(change.names(), *outcome));
    }
    places
}

fn present(verdict: &Verdict, masker: &Masker, outcome_of: &dyn Fn(usize, &Change) -> Outcome) -> PlannedResource {
    let show = |change: &Change| ValueChange {
        forces_replacement: !verdict.forcing.overlapping(change).is_empty(),
        ..masker.show(change)
    };
    let mut ignored = Vec::new();
    for (position, matched) in verdict.matches.iter().enumerate() {
        for change in matched.changes() {
            let outcome = outcome_of(position, &change);
            let (apply, note) = (Some(outcome.on_apply()), outcome.note());
            ignored.push(IgnoredChange { change: show(&change), rule: matched.rule, apply, note });
        }
    }
    ignored.dedup();
    let Resource { action_reason, previous_address, change, .. } = verdict.resource;
    let mut remaining: Vec<_> = verdict.remaining.iter().map(show).collect();
    remaining.iter_mut().for_each(|change| change.forces_replacement &= verdict.action == PlanAction::Replace);
    PlannedResource {
        action: verdict.action,
        planned: verdict.planned,
        ignored,
        remaining,
        reason: action_reason.clone(),
        moved_from: previous_address.clone(),
        importing: change.importing.is_some(),
        estimated: verdict.estimated,
    }
}
