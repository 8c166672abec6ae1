//! The one place that knows whether there are threads.

mod parallel;
mod pool;
mod sharded;

pub(crate) use parallel::{par_batches, par_map};
pub(crate) use pool::Pool;
pub(crate) use sharded::Sharded;
