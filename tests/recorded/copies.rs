//! A module lists, finds and loads the files that Terragrunt copied to its cache, and no others.

use gruntle_tests::CopyCase;
use libtest_mimic::Trial;
use serde_json::json;

pub fn all() -> Vec<Trial> {
    let lines = CopyCase::all().into_iter().zip(1..);
    lines.map(|(case, line)| super::trial(format!("copies::line-{line}"), move || compare(&case))).collect()
}

fn each(name: &str, keys: &str) -> String {
    format!("resource \"terraform_data\" \"{name}\" {{\n  for_each = toset({keys})\n  triggers_replace = 1\n}}\n")
}

fn compare(case: &CopyCase) {
    let probes = format!("[for file in split(\" \", \"{}\") : file if fileexists(file)]", CopyCase::FILES);
    let (tree, source) = case.tree(&(each("listed", "fileset(path.module, \"**\")") + &each("probed", &probes)));
    let map = source.strip_suffix("//package/m").map(|package| format!("--source-map={package}=."));
    let unit = &tree.gruntle(&["triggers", "--json"]).args(map.as_slice()).run().json()["units"]["unit"];
    let addresses = unit["triggers"].as_object().unwrap();
    for name in ["listed", "probed"] {
        let start = format!("terraform_data.{name}[\"");
        let keys = addresses.keys().filter_map(|address| address.strip_prefix(&start)?.strip_suffix("\"]"));
        assert_eq!(CopyCase::among(keys), case.copied, "{name}: {case:?}");
    }
    let has_file = case.copied.split(' ').any(|file| file == "a.tf");
    assert_eq!(addresses.contains_key("terraform_data.a"), has_file, "{case:?}");
    assert_eq!(unit["diagnostics"], json!([]), "{case:?}");
}
