//! Each case in `tests/cases` that holds a result of the real tools, as a test of its own.

mod copies;
mod expressions;
mod plans;
mod refusals;
mod states;
mod trees;

use std::fs;
use std::process::ExitCode;

use gruntle_tests::repository;
use libtest_mimic::{Arguments, Trial};
use serde_json::Value;

fn main() -> ExitCode {
    let groups = [copies::all(), expressions::all(), plans::all(), refusals::all(), states::all(), trees::all()];
    assert!(groups.iter().all(|group| !group.is_empty()), "a group has lost its cases");
    libtest_mimic::run(&Arguments::from_args(), groups.into_iter().flatten().collect()).exit_code()
}

/// A test that fails by panicking.
fn trial(name: String, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name.replace(' ', "-"), || {
        test();
        Ok(())
    })
}

/// The names of the folders in `tests/cases/GROUP`.
fn folders(group: &str) -> Vec<String> {
    let entries = fs::read_dir(repository().join("tests/cases").join(group)).unwrap().map(Result::unwrap);
    let mut names: Vec<_> =
        entries.filter(|it| it.path().is_dir()).map(|it| it.file_name().into_string().unwrap()).collect();
    assert!(!names.is_empty(), "{group} has no case");
    names.sort();
    names
}

/// The errors of an answer or of one of its units.
fn errors(holder: &Value) -> Vec<&Value> {
    holder["diagnostics"].as_array().unwrap().iter().filter(|it| it["severity"] == "error").collect()
}
