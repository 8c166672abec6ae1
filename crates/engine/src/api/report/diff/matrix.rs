//! The affected units as a matrix for GitHub Actions.

use serde_json::{Value, json};

use crate::vfs::path;

/// GitHub starts no job from a larger matrix.
const MOST_JOBS: usize = 256;

/// One job for each unit, or for each batch if there are too many. `dir` is where the units' paths start.
pub(super) fn of(dir: &str, units: &[String]) -> Value {
    let job = |batch: &[String]| {
        let dirs: Vec<String> = batch.iter().map(|unit| path::join(&[dir, unit])).collect();
        match units.len() <= MOST_JOBS {
            true => json!({ "unit": batch[0], "dir": dirs[0] }),
            // A workflow that knows only `dir` must fail, not plan the first of each batch.
            false => json!({ "units": batch, "dirs": dirs }),
        }
    };
    json!({ "include": units.chunks(units.len().div_ceil(MOST_JOBS).max(1)).map(job).collect::<Vec<_>>() })
}
