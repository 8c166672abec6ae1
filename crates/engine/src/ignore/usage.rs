//! How much each rule matched, and warnings about rules that matched nothing or are newer than the plan.

use std::collections::BTreeSet;

use super::answer::{IgnoreRule, IgnoredChange, RuleSource};
use super::outcome::Outcome;
use super::rules::{Rule, RuleSet, reaches};
use super::verdict::Verdict;
use crate::diagnostic::{Diagnostic, Fault, codes, fault};
use crate::value::Masking;
use crate::world::World;

pub(super) fn tally<'a>(
    rule_set: &RuleSet,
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
    let mut rules: Vec<IgnoreRule> = rule_set.rules.iter().map(describe).collect();
    planned.flatten().for_each(|change| rules[change.rule].ignored += 1);
    drifted.flatten().for_each(|change| rules[change.rule].drift += 1);
    rules
}

/// How much of a plan a rule applied to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Usage {
    Nothing,
    /// Only resources in which there is nothing to hide.
    UnchangedResource,
    ChangedResource,
    Value,
}

pub(super) fn warnings(
    world: &World,
    rule_set: &RuleSet,
    outcomes: &[Vec<Outcome>],
    planned: &[Verdict],
    drifted: &[Verdict],
) -> Vec<Diagnostic> {
    let mut usage = vec![Usage::Nothing; rule_set.rules.len()];
    for verdict in planned.iter().chain(drifted) {
        for &rule in &verdict.rules {
            let path = rule_set.rules[rule].pattern().unwrap_or_default();
            usage[rule] = usage[rule].max(match verdict.is_change() {
                false => Usage::UnchangedResource,
                true if usage[rule] == Usage::Value || verdict.values.iter().any(|side| reaches(path, side)) => {
                    Usage::Value
                }
                true => Usage::ChangedResource,
            });
        }
    }
    let matches = planned.iter().zip(outcomes).flat_map(|(verdict, outcomes)| verdict.matches.iter().zip(outcomes));
    let stale: BTreeSet<usize> =
        matches.filter(|(_, it)| **it == Outcome::KeptByNewPlan).map(|(it, _)| it.rule).collect();
    let warning = |(id, rule): (usize, &Rule)| {
        let fault = match usage[id] {
            _ if stale.contains(&id) => fault!(codes::STALE_PLAN, "the plan was made without the rule `{}`", rule.text)
                .help("plan again: applying this plan would still make the changes that the rule hides".to_owned()),
            _ if rule.source != RuleSource::Rules => return None,
            Usage::Nothing => {
                unused(rule, &format!("no resource of the plan matches `{}`", rule.resource().escape_debug()))
            }
            Usage::ChangedResource => unused(rule, "no changed resource has a value at that path"),
            Usage::UnchangedResource | Usage::Value => return None,
        };
        Some(placed(world, rule, &fault))
    };
    rule_set.rules.iter().enumerate().filter_map(warning).collect()
}

pub(super) fn unused(rule: &Rule, why: &str) -> Fault {
    fault!(codes::UNUSED_IGNORE_RULE, "the rule `{}` matches nothing: {why}", rule.text)
}

pub(super) fn placed(world: &World, rule: &Rule, fault: &Fault) -> Diagnostic {
    Diagnostic { location: rule.location.clone(), ..world.diagnostic(fault, Masking::Sensitive) }
}
