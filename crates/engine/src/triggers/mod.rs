//! Replacement triggers: what feeds each, what it replaces, and what is wrong with it.

mod catalog;
mod findings;

pub(crate) use catalog::{Stability, Trigger, catalog};
pub(crate) use findings::{report_flaws, report_missing_targets};
