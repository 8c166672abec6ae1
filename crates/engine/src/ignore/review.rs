//! A whole plan, or a pair of values, from rules to answer.

use std::collections::{BTreeMap, BTreeSet};

use super::advice;
use super::answer::*;
use super::changes::{Change, Screen, Secrets, catch, differences};
use super::overrides::{self, Fate, STALE};
use super::plan::{Plan, Resource};
use super::rules::{Matcher, Rule, reaches};
use super::sources::Sources;
use super::verdict::{Places, Verdict};
use crate::diagnostic::{Diagnostic, Fault, Result, codes, fault};
use crate::terraform::without_keys;
use crate::value::{Masking, Value};
use crate::world::{HashMap, World, par_map};

#[derive(Default)]
pub(crate) struct Review {
    pub resources: BTreeMap<String, PlannedResource>,
    pub drift: BTreeMap<String, PlannedResource>,
    pub rules: Vec<IgnoreRule>,
    pub overrides: Vec<OverrideFile>,
    pub advice: Vec<IgnoreAdvice>,
    pub diagnostics: Vec<Diagnostic>,
}

pub(crate) fn review_plan<'p>(
    world: &World,
    plan: &'p Plan<'p>,
    matcher: &Matcher,
    sources: &'p Sources,
) -> Result<Review> {
    let (limits, blocks) = (&world.setup.limits, plan.configuration.blocks());
    let load = |resource: &'p Resource<'p>| {
        let Resource { address, kind, .. } = resource;
        let block = without_keys(address);
        let by_type = || kind.split('_').next().unwrap_or_default();
        let provider = blocks.get(&block).and_then(|block| block.provider).unwrap_or_else(by_type);
        let (rules, declared) = (matcher.applying(address, &block, provider), sources.declared.get(&block));
        let mut verdict = Verdict { declared, ..Verdict::new(resource, block, rules)? };
        verdict.load(limits).map(|()| verdict)
    };
    let judge = |resources: Vec<&'p Resource<'p>>, judge: &(dyn Fn(&mut Verdict) -> Result<()> + Sync)| {
        let verdicts = par_map(&resources, |resource| {
            let mut verdict = load(resource)?;
            if verdict.is_change() {
                judge(&mut verdict)?;
            }
            Ok(verdict)
        });
        verdicts.into_iter().collect::<Result<Vec<_>>>()
    };
    let planned = judge(plan.changes().collect(), &|verdict| {
        verdict.judge(matcher, blocks.get(&verdict.block).map(|block| block.arguments), limits)
    })?;
    let drifted = judge(plan.drift.iter().collect(), &|verdict| {
        verdict.judge_drift(matcher);
        Ok(())
    })?;

    let mut unshown = plan.sensitive_variables.clone();
    for verdict in planned.iter().filter(|it| it.values.iter().all(Value::is_null) && it.resource.change.has_secrets())
    {
        unshown.push(verdict.resource.change.before(limits)?);
    }
    let secrets = Secrets::anywhere(planned.iter().chain(&drifted).flat_map(|it| &it.values).chain(&unshown));
    let screen = |verdict: &Verdict| Screen::new(verdict.values.each_ref(), Some(&secrets));
    let screens: Vec<Screen> = planned.iter().map(screen).collect();
    let outcome = overrides::decide(matcher, sources, &planned, &screens);

    let mut review = Review { overrides: outcome.files(world, sources), ..Review::default() };
    let mut advice = BTreeSet::from_iter(advice::ignore_tags(matcher, &planned));
    let mut by_address = HashMap::default();
    for ((verdict, fates), screen) in planned.iter().zip(&outcome.fates).zip(&screens) {
        let fate = |hit: usize, _: &Change| fates.get(hit).copied().unwrap_or((OnApply::Reverted, None));
        review.resources.insert(verdict.resource.key(), present(verdict, screen, &fate));
        advice.extend(advice::dynamic_blocks(verdict, fates, screen));
        by_address.insert((&verdict.resource.address, &verdict.resource.deposed), (verdict, fates));
    }
    for verdict in &drifted {
        let planned = by_address.get(&(&verdict.resource.address, &verdict.resource.deposed));
        let undone = planned.map(|(verdict, fates)| undone_by(verdict, fates)).unwrap_or_default();
        let fate = |_, change: &Change| undone.overlapping(change).into_iter().flatten().max().copied();
        let fate = |hit, change: &Change| fate(hit, change).unwrap_or((OnApply::Kept, None));
        review.drift.insert(verdict.resource.key(), present(verdict, &screen(verdict), &fate));
    }
    review.advice = advice.into_iter().collect();
    review.rules =
        tally(matcher, review.resources.values().map(|it| &it.ignored), review.drift.values().map(|it| &it.ignored));
    review.diagnostics = warnings(world, matcher, &review, &planned, &drifted);
    Ok(review)
}

/// The places that the plan changes, each with the worst that apply does there.
fn undone_by(verdict: &Verdict, fates: &[Fate]) -> Places<Option<Fate>> {
    let mut places = Places::default();
    let mut add = |names, fate: Fate| {
        let worst: &mut Option<Fate> = places.0.entry(names).or_default();
        *worst = (*worst).max(Some(fate));
    };
    if matches!(verdict.action, PlanAction::Replace | PlanAction::Delete) {
        add(Vec::new(), (OnApply::Reverted, Some("the object is destroyed")));
        return places;
    }
    for (hit, fate) in verdict.hits.iter().zip(fates) {
        hit.changes().iter().for_each(|change| add(change.names(), *fate));
    }
    places
}

fn present(verdict: &Verdict, screen: &Screen, fate: &dyn Fn(usize, &Change) -> Fate) -> PlannedResource {
    let show = |change: &Change| ValueChange {
        forces_replacement: !verdict.forcing.overlapping(change).is_empty(),
        ..screen.show(change)
    };
    let mut ignored = Vec::new();
    for (position, hit) in verdict.hits.iter().enumerate() {
        for change in hit.changes() {
            let (apply, note) = fate(position, &change);
            ignored.push(IgnoredChange { change: show(&change), rule: hit.rule, apply: Some(apply), note });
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

fn tally<'a>(
    matcher: &Matcher,
    planned: impl Iterator<Item = &'a Vec<IgnoredChange>>,
    drifted: impl Iterator<Item = &'a Vec<IgnoredChange>>,
) -> Vec<IgnoreRule> {
    let describe = |rule: &Rule| IgnoreRule {
        resource: rule.resource().to_owned(),
        path: rule.text.clone(),
        source: rule.source,
        location: rule.location.clone(),
        ignored: 0,
        drift: 0,
    };
    let mut rules: Vec<IgnoreRule> = matcher.rules.iter().map(describe).collect();
    planned.flatten().for_each(|change| rules[change.rule].ignored += 1);
    drifted.flatten().for_each(|change| rules[change.rule].drift += 1);
    rules
}

/// How much of a plan a rule met.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Met {
    Nothing,
    /// Only resources in which there is nothing to hide.
    UnchangedResource,
    ChangedResource,
    Value,
}

fn warnings(
    world: &World,
    matcher: &Matcher,
    review: &Review,
    planned: &[Verdict],
    drifted: &[Verdict],
) -> Vec<Diagnostic> {
    let mut met = vec![Met::Nothing; matcher.rules.len()];
    for verdict in planned.iter().chain(drifted) {
        for &rule in &verdict.rules {
            let path = matcher.rules[rule].pattern().unwrap_or_default();
            met[rule] = met[rule].max(match verdict.is_change() {
                false => Met::UnchangedResource,
                true if met[rule] == Met::Value || verdict.values.iter().any(|side| reaches(path, side)) => Met::Value,
                true => Met::ChangedResource,
            });
        }
    }
    let stale = review.resources.values().flat_map(|it| &it.ignored).filter(|change| change.note == Some(STALE));
    let stale: BTreeSet<usize> = stale.map(|change| change.rule).collect();
    let warning = |(id, rule): (usize, &Rule)| {
        let fault = match met[id] {
            _ if stale.contains(&id) => fault!(codes::STALE_PLAN, "the plan was made without the rule `{}`", rule.text)
                .help("plan again: applying this plan would still make the changes that the rule hides".to_owned()),
            _ if rule.source != RuleSource::Rules => return None,
            Met::Nothing => {
                unused(rule, &format!("no resource of the plan matches `{}`", rule.resource().escape_debug()))
            }
            Met::ChangedResource => unused(rule, "no changed resource has a value at that path"),
            Met::UnchangedResource | Met::Value => return None,
        };
        Some(placed(world, rule, &fault))
    };
    matcher.rules.iter().enumerate().filter_map(warning).collect()
}

fn unused(rule: &Rule, why: &str) -> Fault {
    fault!(codes::UNUSED_IGNORE_RULE, "the rule `{}` matches nothing: {why}", rule.text)
}

fn placed(world: &World, rule: &Rule, fault: &Fault) -> Diagnostic {
    Diagnostic { location: rule.location.clone(), ..world.diagnostic(fault, Masking::Sensitive) }
}

/// What rules make of two bare values.
pub(crate) struct ValueReview {
    pub ignored: Vec<IgnoredChange>,
    pub remaining: Vec<ValueChange>,
    pub restored: Value,
    pub rules: Vec<IgnoreRule>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Without an address every rule applies.
pub(crate) fn review_values(
    world: &World,
    matcher: &Matcher,
    address: Option<&str>,
    values: [&Value; 2],
) -> ValueReview {
    let rules = match address {
        Some(address) => matcher.applying(address, &without_keys(address), ""),
        None => matcher.ranked(0..matcher.rules.len()),
    };
    // A value that comes or goes as a whole is a create or a delete.
    let rules = if values.iter().any(|side| side.is_null()) { Vec::new() } else { rules };
    let (caught, screen) = (catch(matcher, &rules, values[0], values[1]), Screen::new(values, None));
    let changes = caught.hits.iter().flat_map(|hit| hit.changes().into_iter().map(|change| (hit.rule, change)));
    let ignored =
        changes.map(|(rule, change)| IgnoredChange { change: screen.show(&change), rule, apply: None, note: None });
    let ignored = ignored.collect();
    let astray = rules.iter().map(|id| &matcher.rules[*id]);
    let astray = astray.filter(|rule| !values.iter().any(|side| reaches(rule.pattern().unwrap_or_default(), side)));
    ValueReview {
        remaining: differences(&[], Some(values[0]), Some(&caught.restored)).iter().map(|it| screen.show(it)).collect(),
        restored: screen.masked(&caught.restored),
        rules: tally(matcher, [&ignored].into_iter(), [].into_iter()),
        diagnostics: astray.map(|rule| placed(world, rule, &unused(rule, "neither value has that path"))).collect(),
        ignored,
    }
}
