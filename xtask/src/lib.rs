//! What the tasks share with the tests: building, provisioning and isolating programs.

pub mod cargo;
pub mod files;
pub mod hostile;
pub mod hosts;
pub mod install;
pub mod isolated;
pub mod process;
pub mod seeds;
pub mod tools;
pub mod trees;

use std::path::{Path, PathBuf};

/// The root of the checkout.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the repository")
}

/// The recorded cases that are kept beside the checkout, because many hold other people's files.
pub fn conformance_cases() -> Option<PathBuf> {
    Some(repository().parent()?.join("shared/conformance")).filter(|dir| dir.is_dir())
}
