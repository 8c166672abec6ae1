//! `host-answers DIR` writes what Rust answers to `tests/cases/hosts`, for the other hosts' tests.

use std::path::PathBuf;

fn main() -> std::io::Result<()> {
    let out = PathBuf::from(std::env::args_os().nth(1).expect("a folder to write to"));
    for case in gruntle_tests::host_cases() {
        let mut lines = vec![case.dir, serde_json::to_string(&case.setup)?];
        for (request, answer) in case.requests.iter().zip(case.answers) {
            lines.extend([request.get().replace(['\r', '\n'], ""), answer]);
        }
        std::fs::write(out.join(format!("{}.txt", case.name)), lines.join("\n") + "\n")?;
    }
    Ok(())
}
