//! Differences between two values: finding them, undoing those that rules catch, and showing them safely.

mod align;
mod change;
mod compare;
mod encodings;
mod masker;
mod restore;
mod secrets;

pub(super) use align::identity;
pub(super) use change::{Change, Place, Step};
pub(super) use compare::{differences, is_empty, members, same};
pub(super) use masker::Masker;
pub(super) use restore::{Match, restore};
pub(super) use secrets::Secrets;
