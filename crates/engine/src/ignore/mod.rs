//! Ignore rules: what they leave of a plan, and how to make the real tools leave the same values alone.
//!
//! Hiding a change does not keep apply from making it. So for each change that a rule catches, [`overrides`] looks
//! for an `ignore_changes` entry with the same effect and no other, and the answer says whether there is one.

mod advice;
mod answer;
mod changes;
mod modules;
mod noise;
mod overrides;
mod plan;
mod review;
mod rules;
mod schema;
mod sources;
mod verdict;

pub use answer::*;
pub(crate) use modules::{Reached, declared_type, reach_modules};
pub(crate) use overrides::{OVERRIDE_FILE, Written, not_ours, read_override};
pub(crate) use plan::{Plan, with_marks, with_unknowns};
pub(crate) use review::{Review, ValueReview, review_plan, review_values};
pub(crate) use rules::{Matcher, Rule, Segment, Target, read_block, read_project};
pub(crate) use schema::{is_dynamic, is_map_name, type_at};
pub(crate) use sources::Sources;
