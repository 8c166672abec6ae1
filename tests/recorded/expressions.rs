//! Model-written expressions against what the real tools made of them. `tests/real_tools` checks the recordings.

use std::fs;
use std::sync::{Arc, LazyLock};

use gruntle_tests::expressions::{Case, Outcome, Tool, evaluate};
use gruntle_tests::repository;
use libtest_mimic::Trial;

pub fn all() -> Vec<Trial> {
    let known = fs::read_to_string(repository().join("tests/known-failures.txt")).unwrap();
    let known: Vec<&str> = known.lines().filter_map(|line| line.split_whitespace().next()).collect();
    let mut trials = Vec::new();
    for (file, tool) in Case::FILES.into_iter().flat_map(|file| Tool::ALL.map(|tool| (file, tool))) {
        let cases: Vec<Case> = Case::load(file).into_iter().filter(|case| case.outcome(tool).is_some()).collect();
        let exprs: Vec<String> = cases.iter().map(|case| case.expr.clone()).collect();
        // One run answers the whole file, for whichever of its tests comes first.
        let answers =
            Arc::new(LazyLock::new(move || evaluate(tool, &exprs.iter().map(String::as_str).collect::<Vec<_>>())));
        for (index, case) in cases.into_iter().enumerate() {
            let is_known = file == "language" && known.contains(&&*format!("expressions/{}/{}", tool.name(), case.id));
            // What cannot be reproduced must be unknown, and never another value.
            let want =
                if is_known || file == "unsupported" { &Outcome::Unknown(true) } else { case.outcome(tool).unwrap() };
            let (want, answers) = (want.clone(), answers.clone());
            trials.push(super::trial(format!("expressions::{file}::{}::{}", tool.name(), case.id), move || {
                let (got, messages) = &answers[index];
                let is_pinned = matches!(want, Outcome::Error(_)) && *got == Outcome::Error(Vec::from_iter(case.ours));
                let agrees = is_pinned || want.admits(got);
                assert!(agrees, "{}\n  want {want:?}\n  got {got:?} {messages}", case.expr);
            }));
        }
    }
    trials
}
