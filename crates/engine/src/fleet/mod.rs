//! Questions about the fleet: what it holds, in which order it runs, and where a value came from.

mod atlantis;
mod drawing;
mod inventory;
mod order;
mod provenance;

mod subject;

pub(crate) use atlantis::{Watched, atlantis_yaml};
pub(crate) use drawing::{dot, mermaid};
pub(crate) use inventory::{Inventory, without_credentials};
pub(crate) use order::Graph;
pub(crate) use provenance::{Provenance, Setting};

pub(crate) use subject::{Subject, concealed};
