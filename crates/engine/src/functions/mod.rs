//! The built-in functions of Terragrunt and OpenTofu.

mod context;

pub(crate) use context::{Context, Dialect, Shared};
