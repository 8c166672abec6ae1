//! Rules, wherever they were written, and the index that finds those of a resource.

mod address;
mod flat;
mod language;
mod path;
mod provider;
mod rule;
mod set;

pub(crate) use language::{UNNAMED_RULES, read_project, read_rules_file};
pub(crate) use path::{Segment, SegmentKind, Selector, reaches};
pub(crate) use provider::{PROVIDER_ARGUMENTS, read_provider};
pub(crate) use rule::{Meaning, Rule, Target};
pub(crate) use set::RuleSet;
