//! Checks the recorded copies against real Terragrunt, with a script in place of OpenTofu. `GRUNTLE_RECORD=1` rewrites them.

use std::fs;

use gruntle_tests::{CopyCase, repository};

const STAND_IN: &str = r#"
  plan) find . -type f | cut -c3- > "${0%/*}/seen";;
"#;

#[test]
fn the_recordings_are_what_terragrunt_copies() {
    let mut lines = String::new();
    for mut case in CopyCase::all() {
        let (tree, _) = case.tree("");
        let plan = tree.plan_with_stand_in(STAND_IN).dir("unit").run();
        assert_eq!(plan.code, 0, "{case:?}: {}", plan.stderr);
        case.copied = CopyCase::among(tree.read("seen").lines());
        lines += &(serde_json::to_string(&case).unwrap() + "\n");
    }
    let path = repository().join(CopyCase::PATH);
    if std::env::var_os("GRUNTLE_RECORD").is_some() {
        fs::write(&path, &lines).unwrap();
    }
    assert_eq!(fs::read_to_string(path).unwrap(), lines);
}
