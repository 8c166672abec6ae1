//! Terragrunt's `constraint_check`, with the rules of `required_version` and not those of Cargo or npm.

use std::cmp::Ordering;

use super::signature::{function, rejection};
use super::{Function, ONLY_TERRAGRUNT};
use crate::diagnostic::Result;
use crate::versions::Behaviour;

pub(super) const FUNCTIONS: &[Function] =
    &[function!(constraint_check(&str, &str) -> Bool).only(ONLY_TERRAGRUNT).needs(Behaviour::ConstraintCheck)];

struct Version<'a> {
    /// As many as were written.
    numbers: Vec<i64>,
    /// Empty for a release.
    prerelease: &'a str,
}

/// Whether the version meets every constraint in a list such as `>= 1.2, < 2`.
pub(crate) fn constraint_check(version: &str, constraints: &str) -> Result<bool> {
    let parsed = Version::parse(version, true).ok_or_else(|| rejection!("{version:?} is not a version"))?;
    constraints.split(',').map(str::trim_ascii).try_fold(true, |all, constraint| {
        let operator = ["<=", ">=", "!=", "~>", "<", ">", "="].into_iter().find(|it| constraint.starts_with(it));
        let operator = operator.unwrap_or_default();
        let bound = Version::parse(constraint[operator.len()..].trim_ascii(), false);
        Ok(all & parsed.meets(operator, &bound.ok_or_else(|| rejection!("{constraint:?} is not a constraint"))?))
    })
}

/// The highest version that meets the constraints on a module. A prerelease must be asked for exactly.
pub(crate) fn highest_match<'a>(versions: impl IntoIterator<Item = &'a str>, constraints: &str) -> Option<&'a str> {
    let matches = versions.into_iter().filter_map(|text| {
        let version = Version::parse(text, true)?;
        let is_named = constraints.trim_start_matches(['=', ' ', 'v']) == text.trim_start_matches('v');
        let meets = || constraints.is_empty() || constraint_check(text, constraints) == Ok(true);
        (is_named || (version.prerelease.is_empty() && meets())).then_some((version.numbers, text))
    });
    matches.max().map(|(_, text)| text)
}

impl<'a> Version<'a> {
    /// In a constraint, a prerelease that starts with a letter needs no dash.
    fn parse(text: &'a str, needs_dash: bool) -> Option<Self> {
        let is_label = |label: &str| {
            let is_part = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'~');
            label.split('.').all(|part| !part.is_empty() && part.bytes().all(is_part))
        };
        let text = text.strip_prefix('v').unwrap_or(text);
        let (text, build) = text.split_once('+').unwrap_or((text, "0"));
        let (numbers, suffix) =
            text.split_at(text.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(text.len()));
        let prerelease = suffix.strip_prefix('-').or((suffix.is_empty() || !needs_dash).then_some(suffix))?;
        let numbers = numbers.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
        (is_label(build) && (suffix.is_empty() || is_label(prerelease))).then_some(Self { numbers, prerelease })
    }

    fn compare_numbers(&self, other: &Self, count: usize) -> Ordering {
        let padded = |version: &Self| version.numbers.clone().into_iter().chain(std::iter::repeat(0)).take(count);
        padded(self).cmp(padded(other))
    }

    fn meets(&self, operator: &str, bound: &Self) -> bool {
        let by_numbers = self.compare_numbers(bound, self.numbers.len().max(bound.numbers.len()));
        let order = by_numbers.then_with(|| compare_prereleases(self.prerelease, bound.prerelease));
        // A prerelease is in range only of a bound that is a prerelease of the same version.
        let in_range = self.prerelease.is_empty() || (!bound.prerelease.is_empty() && by_numbers.is_eq());
        match operator {
            "!=" => order.is_ne(),
            "<" => in_range && order.is_lt(),
            "<=" => in_range && order.is_le(),
            ">" => in_range && order.is_gt(),
            ">=" => in_range && order.is_ge(),
            "~>" => {
                let is_as_precise = self.numbers.len().max(3) >= bound.numbers.len();
                let same_series = self.compare_numbers(bound, bound.numbers.len() - 1).is_eq();
                let same_stage = self.prerelease.is_empty() == bound.prerelease.is_empty();
                in_range && order.is_ge() && is_as_precise && same_series && same_stage
            }
            _ => order.is_eq(),
        }
    }
}

/// A release follows its prereleases. Within those, an absent part sorts after words and before numbers.
fn compare_prereleases(a: &str, b: &str) -> Ordering {
    if a.is_empty() || b.is_empty() {
        return a.is_empty().cmp(&b.is_empty());
    }
    let (mut left, mut right) = (a.split('.'), b.split('.'));
    loop {
        let is_number = |part: &str| part.parse::<i64>().is_ok();
        let order = match (left.next(), right.next()) {
            (None, None) => return Ordering::Equal,
            (None, Some(part)) => false.cmp(&is_number(part)).then(Ordering::Greater),
            (Some(part), None) => is_number(part).cmp(&false).then(Ordering::Less),
            (Some(a), Some(b)) => a.parse::<i64>().map_err(|_| a).cmp(&b.parse::<i64>().map_err(|_| b)),
        };
        if order.is_ne() {
            return order;
        }
    }
}
