//! Reads a plan in JSON form.

mod configuration;
mod document;
mod masks;
mod mistaken;

pub(crate) use document::{OutputChange, PlanJson, Resource};
pub(crate) use masks::{with_marks, with_unknowns};
