//! The folder that OpenTofu or Terraform runs in, and what Terragrunt copies and generates there.

mod copied;
mod folder;
mod selection;
mod visits;

pub(crate) use copied::{Copied, Layer, climbs, depth};
pub(crate) use folder::{Folder, Generated, below};
pub(crate) use selection::{LOCK_FILE, Selection};
pub(crate) use visits::Visits;
