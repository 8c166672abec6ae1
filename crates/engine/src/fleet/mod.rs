//! Questions about the fleet: what it holds, in which order it runs, and where a value came from.

mod atlantis;
mod atlantis_locals;
mod drawing;
mod inventory;
mod order;
mod provenance;
mod starter;

mod subject;

pub(crate) use atlantis::{AtlantisEntry, Watched, atlantis_yaml};
pub(crate) use atlantis_locals::AtlantisLocals;
pub(crate) use drawing::{dot, mermaid};
pub(crate) use inventory::{ChildModule, Inventory, without_credentials};
pub(crate) use order::Graph;
pub(crate) use provenance::{Provenance, Setting};

pub(crate) use starter::Starter;
pub(crate) use subject::{Subject, concealed};
