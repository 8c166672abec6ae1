//! What rules leave of the difference between two bare values.

use super::answer::{IgnoreRule, IgnoredChange, ValueChange};
use super::changes::{Masker, differences, restore};
use super::rules::{RuleSet, reaches};
use super::usage::{placed, tally, unused};
use crate::address::Address;
use crate::diagnostic::Diagnostic;
use crate::value::Value;
use crate::world::World;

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
    rule_set: &RuleSet,
    address: Option<&str>,
    values: [&Value; 2],
) -> ValueReview {
    let rules = match address {
        Some(address) => rule_set.applying(address, &Address(address).without_keys(), ""),
        None => rule_set.ranked(0..rule_set.rules.len()),
    };
    // A value that comes or goes as a whole is a create or a delete.
    let rules = if values.iter().any(|side| side.is_null()) { Vec::new() } else { rules };
    let (caught, masker) = (restore(rule_set, &rules, values[0], values[1]), Masker::new(values, None));
    let changes =
        caught.matches.iter().flat_map(|matched| matched.changes().into_iter().map(|change| (matched.rule, change)));
    let ignored =
        changes.map(|(rule, change)| IgnoredChange { change: masker.show(&change), rule, apply: None, note: None });
    let ignored = ignored.collect();
    let idle = rules.iter().map(|id| &rule_set.rules[*id]);
    let idle = idle.filter(|rule| !values.iter().any(|side| reaches(rule.pattern().unwrap_or_default(), side)));
    ValueReview {
        remaining: differences(&[], Some(values[0]), Some(&caught.restored)).iter().map(|it| masker.show(it)).collect(),
        restored: masker.masked(&caught.restored),
        rules: tally(rule_set, [&ignored].into_iter(), [].into_iter()),
        diagnostics: idle.map(|rule| placed(world, rule, &unused(rule, "neither value has that path"))).collect(),
        ignored,
    }
}
