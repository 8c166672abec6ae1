//! Checks the recorded copies against real Terragrunt, with a script in place of OpenTofu. `GRUNTLE_RECORD=1` rewrites them.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use gruntle_tests::{CopyCase, repository};

const STAND_IN: &str = r#"#!/bin/sh
case "$1" in
  *version) echo "OpenTofu v1.11.5";;
  plan) find . -type f | cut -c3- > "${0%/*}/seen";;
esac
"#;

#[test]
fn the_recordings_are_what_terragrunt_copies() {
    let mut lines = String::new();
    for mut case in CopyCase::all() {
        let (tree, _) = case.tree("");
        tree.write("tofu", STAND_IN);
        let stand_in = tree.path().join("tofu");
        fs::set_permissions(&stand_in, fs::Permissions::from_mode(0o755)).unwrap();
        let plan = tree.real_tool("terragrunt", &["plan", "--tf-path", stand_in.to_str().unwrap()]).dir("unit").run();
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
