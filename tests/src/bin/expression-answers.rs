//! `expression-answers DIR TREE` makes each expression case a unit in TREE, and writes what Rust renders there to DIR
//! as one more of the answers that `host-answers` writes. WebAssembly has its own integer widths and mathematics.

use std::path::PathBuf;
use std::{env, fs};

use gruntle::Engine;
use gruntle_fs::DiskVfs;
use gruntle_tests::expressions::{Case, Tool, tree_of};
use gruntle_tests::repository;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [out, trees] = &args[..] else { return Err("usage: expression-answers DIR TREE".into()) };
    let mut cases = Vec::new();
    for entry in fs::read_dir(repository().join("tests/cases/expressions"))? {
        let name = entry?.file_name();
        cases.extend(name.to_string_lossy().strip_suffix(".jsonl").map(Case::load).unwrap_or_default());
    }
    for tool in Tool::ALL {
        let asked = cases.iter().filter(|case| case.outcome(tool).is_some());
        let tree = tree_of(tool, &asked.map(|case| case.expr.as_str()).collect::<Vec<_>>());
        // The tree is temporary, and only `cp` keeps its links.
        let kept = trees.join(tool.name());
        xtask::process::Finish::run(std::process::Command::new("cp").arg("-RP").arg(tree.path()).arg(&kept))?;

        let dir = gruntle_fs::vfs_path(&kept)?;
        let setup = serde_json::json!({ "dir": dir, "root": dir, "repo_root": dir }).to_string();
        let request = r#"{"operation":"render","show_sensitive":true}"#;
        let answer = Engine::new(DiskVfs, serde_json::from_str(&setup)?).call(request)?;
        fs::write(
            out.join(format!("expressions-{}.txt", tool.name())),
            format!("{dir}\n{setup}\n{request}\n{answer}\n"),
        )?;
    }
    Ok(())
}
