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

/// Hosts that agree on an empty answer would show nothing.
#[test]
fn the_cases_hold_a_remote_module_a_plan_across_units_and_answers_for_editors() {
    let answers = |name: &str| -> Vec<Value> {
        let case = host_cases().into_iter().find(|case| case.name == name).unwrap();
        case.answers.iter().map(|answer| serde_json::from_str(answer).unwrap()).collect()
    };
    let [_, resources, diff] = &answers("fleet-plan")[..] else { panic!() };
    assert!(resources.to_string().contains("aws_vpc.main"), "{resources}");
    for (unit, address) in [("network", "aws_vpc.main"), ("app", "aws_security_group.app")] {
        assert_eq!(diff["units"][unit]["resources"][address]["action"], "replace", "{diff}");
    }
    let [hover, definition, _, _, in_open_call] = &answers("editor")[..] else { panic!() };
    assert_eq!(hover["values"][0]["value"], "prod");
    assert_eq!(definition["location"]["file"], "modules/database/main.tf");
    assert_eq!(in_open_call["completions"][0]["name"], "zone");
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
