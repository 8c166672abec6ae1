//! `cargo xtask fuzz`: seeds the targets of `fuzz/` and runs each under cargo-fuzz.

use anyhow::Result;
use xtask::cargo::cargo;
use xtask::process::{self, Finish};
use xtask::{files, repository, seeds};

const CARGO_FUZZ: &str = "cargo-fuzz@0.13.2";
const BOUNDS: [&str; 4] = ["-max_total_time=300", "-max_len=8192", "-timeout=20", "-rss_limit_mb=1024"];

pub fn run(targets: &[&str]) -> Result<()> {
    let root =
        files::cached("tools/fuzz", CARGO_FUZZ, |root| cargo(&["install", CARGO_FUZZ, "--root"]).arg(root).run())?;
    for target in if targets.is_empty() { &seeds::TARGETS[..] } else { targets } {
        let corpus = repository().join("fuzz/corpus").join(target);
        for (number, seed) in seeds::of(target)?.iter().enumerate() {
            files::write(&corpus.join(format!("seed-{number}")), seed)?;
        }
        // The engine forbids unsafe code, and without a sanitizer a stable compiler will do.
        let mut fuzz = process::command(root.join("bin/cargo-fuzz"));
        fuzz.args(["run", "--sanitizer", "none", "--codegen-units", "16", target, "--"]);
        fuzz.args(BOUNDS).args(["-verbosity=0", "-print_final_stats=1"]).run()?;
    }
    Ok(())
}
