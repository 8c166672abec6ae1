//! Evaluates Terragrunt, Terraform and OpenTofu repositories from their files alone.
//!
//! An [`Engine`] reads files through a [`Vfs`], is told its surroundings in a [`Setup`], and has one method for each
//! request in [`api`]. It touches no disk, network or process itself: the crate `gruntle-fs` supplies folders and git
//! revisions, and a [`Host`] may answer what the files cannot. For a folder, an engine is
//! `Engine::new(gruntle_fs::DiskVfs, gruntle_fs::locate(path)?)`. [`api`] has an example of each operation.
//!
//! ```
//! use gruntle::api::CheckRequest;
//! use gruntle::{Engine, MemoryVfs, Setup};
//!
//! let unit = r#"
//!     terraform {
//!       backend "gcs" {
//!         bucket = "acme-state"
//!         prefix = "app"
//!       }
//!     }
//! "#;
//! let files = MemoryVfs::from_iter([("dev/main.tf", unit), ("prod/main.tf", unit)]);
//! let answer = Engine::new(files, Setup::default()).check(&CheckRequest::default());
//!
//! assert_eq!(answer.diagnostics[0].code, "state-collision");
//! assert_eq!(answer.diagnostics[0].units, ["dev", "prod"]);
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs, unnameable_types)]

mod address;
pub mod api;
mod check;
mod diagnostic;
mod diff;
mod editor;
mod engine;
mod eval;
mod explain;
mod files;
mod footprint;
mod functions;
mod hashing;
mod host;
mod ignore;
mod inventory;
mod limits;
mod mentions;
mod plan;
mod project;
mod reach;
mod schema;
mod sources;
mod state;
mod syntax;
mod terraform;
mod terragrunt;
mod threads;
mod tree;
mod triggers;
mod value;
mod versions;
mod vfs;
mod wildcard;
mod workdir;
mod world;

pub use diagnostic::{Diagnostic, Location, Severity};
pub use engine::Engine;
pub use host::{Columns, Host, HostError, Setup};
pub use limits::Limits;
pub use value::{Value, ValueKind};
pub use versions::{Program, Tool};
pub use vfs::{DirEntry, FileKind, GitClone, GitIgnore, MemoryVfs, Shareable, Vfs, is_commit_id};
