//! Evaluates Terragrunt, Terraform and OpenTofu repositories from their files alone.

#![forbid(unsafe_code)]
#![allow(dead_code, unused_imports)]

pub mod api;
mod check;
mod diagnostic;
mod engine;
mod eval;
mod functions;
mod host;
mod limits;
mod project;
mod syntax;
mod terragrunt;
mod tree;
mod value;
mod vfs;
mod world;

// Holds the place of the module loader, so that the tree builds without it.
mod terraform {
    #[derive(Default)]
    pub(crate) struct Caches;
    impl Caches {
        pub fn forget(&mut self, _: &crate::world::Changes) {}
    }
    pub(crate) fn is_config_file(name: &str, _: crate::host::Tool) -> bool {
        name.ends_with(".tf")
    }
    pub(crate) fn has_backend(_: &mut crate::world::Run, _: &Caches, _: &str) -> bool {
        false
    }
    pub(crate) fn local_sources(_: &mut crate::world::Run, _: &Caches, _: &str) -> Vec<String> {
        Vec::new()
    }
}

pub use diagnostic::{Diagnostic, Location, Severity};
pub use engine::Engine;
pub use host::{Columns, Host, HostError, Setup, Tool};
pub use limits::Limits;
pub use value::Value;
pub use vfs::{DirEntry, FileKind, MemoryVfs, Shareable, Vfs};
