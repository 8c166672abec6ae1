//! The command line agrees with Rust on the cases that every host is tested with, and those leave out no operation.

use std::collections::BTreeSet;

use gruntle::{Engine, MemoryVfs, Setup};
use gruntle_tests::{gruntle, host_cases};
use serde_json::Value;

#[test]
fn the_command_line_prints_what_rust_answers() {
    for case in host_cases() {
        let Some(args) = &case.cli else { continue };
        let printed = gruntle(&[]).unpinned().args(args).args(&["--json", "--root", "."]).dir(&case.dir).run();
        let expected: Value = serde_json::from_str(case.answers.last().unwrap()).unwrap();
        assert_eq!(printed.json(), expected, "{}", case.name);
    }
}

#[test]
fn every_operation_has_a_case() {
    let refusal = Engine::new(MemoryVfs::new(), Setup::default()).call(r#"{"operation": ""}"#).unwrap_err().to_string();
    let operations: BTreeSet<String> = refusal.rsplit_once(": ").unwrap().1.split(", ").map(str::to_owned).collect();
    let requests = host_cases().into_iter().flat_map(|case| case.requests);
    let operation = |request: Value| request["operation"].as_str().unwrap().to_owned();
    let covered: BTreeSet<String> =
        requests.map(|request| operation(serde_json::from_str(request.get()).unwrap())).collect();
    assert_eq!(covered, operations, "add a case to tests/cases/hosts");
}
