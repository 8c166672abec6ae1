//! Evaluates Terragrunt, Terraform and OpenTofu repositories from their files alone.

#![forbid(unsafe_code)]
#![allow(dead_code, unused_imports)]

mod diagnostic;
mod functions;
mod limits;
mod syntax;
mod value;
mod vfs;

pub use vfs::{DirEntry, FileKind, MemoryVfs, Shareable, Vfs};
