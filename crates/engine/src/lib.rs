//! Evaluates Terragrunt, Terraform and OpenTofu repositories from their files alone.

#![forbid(unsafe_code)]
#![allow(dead_code, unused_imports)]

mod diagnostic;
mod eval;
mod functions;
mod host;
mod limits;
mod syntax;
mod value;
mod vfs;
mod world;

pub use vfs::{DirEntry, FileKind, MemoryVfs, Shareable, Vfs};
