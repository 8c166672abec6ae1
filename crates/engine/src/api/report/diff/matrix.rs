//! The affected units as a matrix for GitHub Actions.

use serde_json::{Value, json};

use crate::api::DiffAnswer;
use crate::vfs::path;

/// GitHub starts no job from a larger matrix.
const MOST_JOBS: usize = 256;

/// One job for each unit, or for each batch if there are too many. `dir` is where the units' paths start.
pub(super) fn of(dir: &str, answer: &DiffAnswer) -> Value {
    let units = &answer.affected;
    let folder = |unit: &String| {
        let named = answer.environments.get(unit).and_then(|name| unit.strip_suffix(name)?.strip_suffix('@'));
        path::join(&[dir, named.unwrap_or(unit)])
    };
    let job = |batch: &[String]| {
        let dirs: Vec<String> = batch.iter().map(folder).collect();
        let environments: Vec<Option<&String>> = batch.iter().map(|unit| answer.environments.get(unit)).collect();
        let (mut job, key, value) = match units.len() <= MOST_JOBS {
            true => (json!({ "unit": batch[0], "dir": dirs[0] }), "environment", json!(environments[0])),
            // A workflow that knows only `dir` must fail, not plan the first of each batch.
            false => (json!({ "units": batch, "dirs": dirs }), "environments", json!(environments)),
        };
        if environments.iter().any(Option::is_some) {
            job[key] = value;
        }
        job
    };
    json!({ "include": units.chunks(units.len().div_ceil(MOST_JOBS).max(1)).map(job).collect::<Vec<_>>() })
}
