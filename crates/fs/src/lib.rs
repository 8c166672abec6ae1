//! Folders on disk and git revisions as file systems for the [`gruntle`] engine.

#![deny(unsafe_code)]
#![warn(missing_docs)]

mod disk;
#[cfg(feature = "git")]
mod git;
mod lfs;
mod locate;
mod native;

pub use disk::DiskVfs;
#[cfg(feature = "git")]
pub use git::GitVfs;
pub use locate::{locate, vfs_path};
