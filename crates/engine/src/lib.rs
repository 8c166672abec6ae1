//! Evaluates Terragrunt, Terraform and OpenTofu repositories from their files alone.

#![forbid(unsafe_code)]

pub mod api;
mod check;
mod diagnostic;
mod diff;
mod engine;
mod eval;
mod fleet;
mod functions;
mod host;
mod ignore;
mod limits;
mod project;
mod state;
mod syntax;
mod terraform;
mod terragrunt;
mod tree;
mod triggers;
mod value;
mod vfs;
mod world;

pub use diagnostic::{Diagnostic, Location, Severity};
pub use engine::Engine;
pub use host::{Columns, Host, HostError, Setup, Tool};
pub use limits::Limits;
pub use value::Value;
pub use vfs::{DirEntry, FileKind, MemoryVfs, Shareable, Vfs};
