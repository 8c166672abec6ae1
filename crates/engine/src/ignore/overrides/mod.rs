//! Decides which matched changes `ignore_changes` can keep, and gathers the entries for each module's override file.

mod block;
mod candidates;
mod decide;
mod reach;
mod unsafe_paths;

pub(super) use decide::decide;
