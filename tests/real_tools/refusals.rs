//! Checks the recorded refusals against the real tools. `GRUNTLE_RECORD=1` rewrites them.

use std::fs;

use gruntle_tests::{RefusalCase, Tree, repository};

fn first_error(tool: &str, case: &RefusalCase) -> Option<String> {
    let tree = Tree::empty();
    if let Some(before) = &case.before {
        tree.write("main.tf", before);
        tree.real_tool(tool, &["apply", "-auto-approve"]).run().exits(0);
    }
    case.files.iter().for_each(|(path, text)| tree.write(path, text));
    let commands = ["get", "plan"].into_iter().skip(usize::from(case.files.len() == 1));
    let failed =
        commands.map(|command| tree.real_tool(tool, &[command, "-no-color"]).run()).find(|done| done.code != 0)?;
    Some(failed.stderr.lines().find_map(|line| line.strip_prefix("Error: ")).unwrap().to_owned())
}

#[test]
fn the_recordings_are_what_the_tools_refuse() {
    let mut lines = String::new();
    for mut case in RefusalCase::all() {
        case.refusals = case.refusals.keys().map(|tool| (tool.clone(), first_error(tool, &case))).collect();
        lines += &(serde_json::to_string(&case).unwrap() + "\n");
    }
    let path = repository().join(RefusalCase::PATH);
    if std::env::var_os("GRUNTLE_RECORD").is_some() {
        fs::write(&path, &lines).unwrap();
    }
    assert_eq!(fs::read_to_string(path).unwrap(), lines);
}
