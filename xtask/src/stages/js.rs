//! The npm package in Node and in Chromium, and the playground on top of it. Both use one build of the module.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use xtask::process::{self, Finish};
use xtask::{cargo, hosts, repository, trees};

use crate::npm;

pub fn package() -> Result<()> {
    npm::build()?;
    lint("bindings/js")?;
    npm::tool("tsc", &["--project", "bindings/js/tests"])?.run()?;

    let answers = hosts::answers()?;
    let mut expressions = process::command(cargo::build_program("expression-answers")?);
    expressions.arg(&answers).arg(hosts::scratch("expressions")?).run()?;
    let tarball = npm::pack(&hosts::scratch("npm-tarball")?)?;
    let mut node = tests("bindings/js/tests", "chromium")?;
    node.env(hosts::ANSWERS, answers).env("GRUNTLE_TARBALL", tarball);
    node.env("GRUNTLE_NATIVE", cargo::build_program("gruntle")?).run()?;

    npm::node()?.arg("bindings/js/tests/released/client.mjs").run()?;
    for page in ["docs/javascript.md", "bindings/js/README.md"] {
        hosts::run_snippets(page, "js", "mjs", |source| {
            // Read from the root of the checkout, `gruntle` names the package itself.
            let mut snippet = npm::node()?;
            snippet.arg("--input-type=module").stdin(fs::File::open(source)?);
            Ok(snippet)
        })?;
    }
    Ok(())
}

pub fn playground() -> Result<()> {
    npm::build()?;
    lint("bindings/playground")?;
    npm::tool("tsc", &["--project", "bindings/playground"])?.run()?;
    npm::build_playground()?;
    tests("bindings/playground/tests", "chromium")?.env("GRUNTLE_LARGE_TREE", trees::standard(1000)?).run()
}

/// `cargo xtask firefox`: the tests that the stages above run in Chromium.
pub fn firefox() -> Result<()> {
    npm::build()?;
    npm::build_playground()?;
    let mut node = tests("bindings/playground/tests", "firefox")?;
    node.arg("bindings/js/tests/browser.test.js");
    node.env(hosts::ANSWERS, hosts::answers()?).env("GRUNTLE_LARGE_TREE", trees::standard(1000)?).run()
}

fn lint(dir: &str) -> Result<()> {
    npm::tool("prettier", &["--check", dir])?.run()?;
    npm::tool("eslint", &["--max-warnings", "0", dir])?.run()
}

/// Node's test runner on the `*.test.js` files of a folder.
fn tests(dir: &str, browser: &str) -> Result<Command> {
    let entries = fs::read_dir(repository().join(dir))?.map(|entry| Ok(Path::new(dir).join(entry?.file_name())));
    let mut files = entries.collect::<Result<Vec<PathBuf>>>()?;
    files.retain(|file| file.to_string_lossy().ends_with(".test.js"));
    let mut node = npm::node()?;
    node.args(["--test", "--test-reporter=spec"]).args(files);
    node.env("GRUNTLE_BROWSER", process::require(browser, browser)?);
    Ok(node)
}
