//! What the tasks share with the tests: building, provisioning and isolating programs.

pub mod cargo;
pub mod files;
pub mod isolated;
pub mod process;
pub mod tools;

use std::path::Path;

/// The root of the checkout.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the repository")
}
