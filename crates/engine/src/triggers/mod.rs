//! Replacement triggers, and a plan in miniature: what an apply would do to each resource, and why.

mod catalog;
mod causes;
mod compare;
mod decide;
mod findings;
mod plan;
mod planner;
mod print;
mod prior;

pub(crate) use catalog::{Stability, Trigger, catalog};
pub(crate) use causes::{Cause, Reason};
pub(crate) use compare::{Verdict, compare};
pub(crate) use findings::{report_flaws, report_missing_targets};
pub(crate) use plan::{Action, Plan, Step};
pub(crate) use print::{Print, Printer};
pub(crate) use prior::{Old, Prior, Stored};
