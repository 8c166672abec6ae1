//! The real Terragrunt agrees with the cases of `tests/cases/state`.

use std::fs;
use std::path::{Path, PathBuf};

use gruntle_tests::state::{Case, paste_proposal};

/// The state files below `dir` that hold a resource.
fn states(dir: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
    let holds_resource = |path: &Path| fs::read_to_string(path).is_ok_and(|text| text.contains(r#""mode":"managed""#));
    paths
        .flat_map(
            |path| if path.is_dir() { states(&path) } else { Vec::from_iter(holds_resource(&path).then_some(path)) },
        )
        .collect()
}

#[test]
fn every_route_leads_to_the_file_that_is_named() {
    for case in Case::all("routes") {
        let named = case.with_env(case.tree.gruntle(&["state", "--json"])).run().json();
        let apply = case.tree.real_tool("terragrunt", &["apply", "-auto-approve"]);
        let applied = case.with_env(apply).dir("unit").run();
        assert_eq!(applied.code != 0, case.field("state") == "error", "{}: {}", case.name, applied.stderr);
        let named = Vec::from_iter(named["units"]["unit"]["object"].as_str().map(PathBuf::from));
        assert_eq!(states(case.tree.path()), named, "{}", case.name);
    }
}

#[test]
fn every_proposal_means_the_same_to_terragrunt() {
    for case in Case::all("collisions") {
        paste_proposal(&case.tree);
        let ours = case.tree.gruntle(&["render", "--json", "--show-sensitive"]).run().exits(0).json();
        for (path, unit) in ours["units"].as_object().unwrap() {
            if case.tree.path().join(path).join("terragrunt.hcl").exists() {
                let real = case.tree.real_tool("terragrunt", &["render", "--json"]).dir(path).run().exits(0).json();
                for part in ["remote_state", "generate", "terraform"] {
                    assert_eq!(unit["config"][part], real[part], "{}: {path}", case.name);
                }
            }
        }
    }
}
