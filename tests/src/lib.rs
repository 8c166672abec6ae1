//! What the tests share: temporary trees, the `gruntle` binary and the real tools.

mod run;
mod tree;

pub use run::{Output, Run, gruntle, gruntle_binary, real_tool};
pub use tree::Tree;
pub use xtask::repository;
