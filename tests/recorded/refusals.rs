//! A module has an error exactly if the real tool refused to plan it.

use gruntle_tests::{RefusalCase, Tree};
use libtest_mimic::Trial;

pub fn all() -> Vec<Trial> {
    let trial = |case: RefusalCase| super::trial(format!("refusals::{}", case.name), move || compare(&case));
    RefusalCase::all().into_iter().map(trial).collect()
}

fn compare(case: &RefusalCase) {
    let tree = Tree::new(case.files.iter().map(|(path, text)| (format!("new/{path}"), text)));
    tree.write("old/main.tf", case.before.as_deref().unwrap_or_default());
    let (command, pointer, codes) = match case.before {
        Some(_) => (&["diff", "old", "new", "--all"][..], "/units/./diagnostics", &["state-locked-out"][..]),
        None => (&["check", "new"][..], "/diagnostics", &["invalid-move", "invalid-block", "invalid-encryption"][..]),
    };
    for (tool, refusal) in &case.refusals {
        let answer = tree.gruntle(command).args(&["--json", "--tool", tool]).run().json();
        let found = answer.pointer(pointer).unwrap().as_array().unwrap();
        let (foreseen, others): (Vec<_>, Vec<_>) =
            found.iter().partition(|it| codes.iter().any(|code| it["code"] == *code));
        assert_eq!(!foreseen.is_empty(), refusal.is_some(), "{tool}: {refusal:?}, {found:?}");
        assert!(others.iter().all(|it| it["severity"] != "error"), "{tool}: {others:?}");
    }
}
