//! What a tree deploys and in which order, as lists, graphs and settings for other tools.

mod atlantis;
mod atlantis_locals;
mod drawing;
mod order;
mod starter;
mod unit;
mod values_file;

pub(crate) use atlantis::{AtlantisEntry, Watched, atlantis_yaml};
pub(crate) use atlantis_locals::AtlantisLocals;
pub(crate) use drawing::{dot, mermaid};
pub(crate) use order::Graph;
pub(crate) use unit::{ChildModule, Inventory};

pub(crate) use starter::Starter;
