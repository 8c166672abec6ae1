//! What the tests share: temporary trees, the `gruntle` binary and the real tools.

mod copy_cases;
pub mod expressions;
mod hosts;
mod ignore_cases;
mod kinds;
mod plan_cases;
mod refusal_cases;
mod rendered;
mod run;
pub mod state;
mod tree;
mod variables;

pub use copy_cases::CopyCase;
pub use hosts::{HostCase, host_cases};
pub use ignore_cases::{ignore_case, ignore_rule};
pub use kinds::codes_for;
pub use plan_cases::PlanCase;
pub use refusal_cases::RefusalCase;
pub use rendered::{comparable_config, errors};
pub use run::{Output, Run, gruntle, gruntle_binary, real_tool};
pub use tree::Tree;
pub use variables::with_variable_sources;
pub use xtask::repository;

#[cfg(doctest)]
#[doc = include_str!("../../docs/rust.md")]
struct RustPage;
