//! One rule: a path, and the resources that it applies to.

use super::address::AddressPattern;
use super::path::{Segment, SegmentKind, spell};
use crate::diagnostic::Location;
use crate::ignore::answer::RuleSource;
use crate::value::ExactPath;

#[derive(Clone, Debug)]
pub(crate) enum Target {
    Address(AddressPattern),
    /// The resources of the provider configuration that plans call by this key, such as `aws.east`.
    Provider(String),
}

#[derive(Clone, Debug)]
pub(crate) enum Meaning {
    /// The empty path is `all`.
    Pattern(Vec<Segment>),
    /// What the real tools make of it, traps included.
    Exact(ExactPath),
}

/// One path for one set of resources.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub target: Target,
    pub meaning: Meaning,
    /// The path in the syntax of `ignore` blocks.
    pub text: String,
    pub source: RuleSource,
    pub location: Option<Location>,
    /// Whether the plan shows that it was made with this rule in force.
    pub in_plan: bool,
}

impl Rule {
    pub(super) fn new(target: Target, mut path: Vec<Segment>, source: RuleSource, location: Option<Location>) -> Self {
        let text = spell(&path);
        // Every element is the whole list, those that come and go included.
        while matches!(path.last(), Some(Segment::Each)) {
            path.pop();
        }
        Self { target, meaning: Meaning::Pattern(path), text, source, location, in_plan: false }
    }

    pub fn lifecycle(block: &str, path: ExactPath, location: Option<Location>) -> Self {
        let text = if path.0.is_empty() { "all".to_owned() } else { path.to_string() };
        let target = Target::Address(AddressPattern::parse(block));
        Self { target, meaning: Meaning::Exact(path), text, source: RuleSource::Lifecycle, location, in_plan: false }
    }

    pub fn pattern(&self) -> Option<&[Segment]> {
        if let Meaning::Pattern(path) = &self.meaning { Some(path) } else { None }
    }

    /// Whether the rule ignores all that the entry `path` of `ignore_changes` would, in every instance of `block`.
    pub fn covers(&self, block: &str, path: &ExactPath) -> bool {
        let (Target::Address(address), Some(pattern)) = (&self.target, self.pattern()) else { return false };
        let mut steps = pattern.iter().zip(&path.0);
        address.covers(block)
            && pattern.len() <= path.0.len()
            && steps.all(|(segment, step)| segment.kind() != SegmentKind::Selector && segment.may_lead_to(step))
    }

    pub fn resource(&self) -> &str {
        match &self.target {
            Target::Address(address) => &address.text,
            Target::Provider(key) => key,
        }
    }
}
