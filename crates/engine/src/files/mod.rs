//! The files of one tree, each fetched once, with its links and the copies of its stacks.

mod cache;
mod changes;
mod content;
mod copies;
mod mounts;
mod outdated;
mod read;
mod streams;

pub(crate) use cache::{Files, Listing, Refusal, is_plain_name};
pub(crate) use changes::Changes;
pub(crate) use content::Content;
pub(crate) use mounts::{Mount, Mounts};
pub(crate) use read::Read;
