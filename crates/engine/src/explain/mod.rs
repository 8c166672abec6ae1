//! Where a value came from.

mod provenance;
mod resources;
mod subject;

pub(crate) use provenance::{Provenance, Setting};
pub(crate) use subject::{Subject, concealed};
