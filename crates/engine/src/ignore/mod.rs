//! Ignore rules: what they leave of a plan, and how to make the real tools leave the same values alone.
//!
//! Hiding a change does not keep apply from making it. So for each change that a rule matches, [`overrides`] looks
//! for an `ignore_changes` entry with the same effect and no other, and the answer says whether there is one.
//!
//! [`review::review_plan`] is the entry point. It takes a [`plan`], the [`rules`] and the module's [`declarations`],
//! reaches a [`verdict`] on each resource instance, and then decides on the overrides.

mod advice;
mod answer;
mod changes;
mod declarations;
mod declared_types;
mod folders;
mod noise;
mod other_units;
mod outcome;
mod override_file;
mod overrides;
mod plan;
mod remainder;
mod removal;
mod review;
mod rules;
mod schema;
mod usage;
mod values;
mod verdict;

pub use answer::*;
pub(crate) use declarations::Declarations;
pub(crate) use declared_types::declared_type;
pub(crate) use other_units::OtherUnits;
pub(crate) use override_file::{ExistingOverride, OVERRIDE_FILE, left_behind, read_override};
pub(crate) use plan::{PlanJson, with_marks, with_unknowns};
pub(crate) use removal::find_removable;
pub(crate) use review::{Review, review_plan};
pub(crate) use rules::{Rule, RuleSet, Segment, Target, UNNAMED_RULES, read_project, read_rules_file};
pub(crate) use schema::{is_dynamic, is_map_name, type_at};
pub(crate) use values::{ValueReview, review_values};
