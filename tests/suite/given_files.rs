//! Files that come with a request.

use gruntle::{Engine, MemoryVfs, Setup};
use serde_json::{Value, json};

fn ask(request: &Value) -> Value {
    let files = ["repo/live/a/terragrunt.hcl", "repo/live/b/terragrunt.hcl", "repo/other/terragrunt.hcl"];
    let mut setup = Setup::new("/repo/live");
    setup.repo_root = Some("/repo".into());
    let mut engine = Engine::new(MemoryVfs::from_iter(files.map(|file| (file, ""))), setup);
    serde_json::from_str(&engine.call(&request.to_string()).unwrap()).unwrap()
}

fn diff(names: &[String]) -> Value {
    ask(&json!({"operation": "diff", "before_files": Value::from_iter(names.iter().map(|name| (name.clone(), "")))}))
}

#[test]
fn old_files_are_found_from_the_folder_the_repository_or_the_top() {
    for start in ["", "./", "live/", "repo/live/", "/repo/live/"] {
        assert_eq!(diff(&[format!("{start}a/terragrunt.hcl")])["affected"], json!(["b"]), "{start}");
        assert_eq!(diff(&[format!("{start}gone/terragrunt.hcl")])["units"]["gone"]["change"], "removed", "{start}");
    }
}

#[test]
fn an_old_version_without_the_folder_is_refused() {
    for names in [vec![], vec!["other/terragrunt.hcl".into()], vec!["/live/a/terragrunt.hcl".into()]] {
        let answer = diff(&names);
        assert_eq!(answer["diagnostics"][0]["message"], "the old version has no file in the folder /repo/live");
        assert_eq!(answer["units"], json!({}));
    }
}

#[test]
fn unusable_files_are_refused() {
    for (operation, field) in [("edit", "write"), ("diff", "before_files")] {
        for (suffix, files, cause) in [
            ("", json!({"a/": ""}), "cannot name a file"),
            ("", json!({"x": "", "x/y": ""}), "which is a file"),
            ("_base64", json!({"x": "?"}), "is not Base64"),
        ] {
            let answer = ask(&json!({"operation": operation, format!("{field}{suffix}"): files}));
            assert!(answer["diagnostics"][0]["message"].as_str().unwrap().contains(cause), "{answer}");
        }
    }
}
