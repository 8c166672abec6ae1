//! The workflows and the action, as far as they can be checked away from GitHub.

use anyhow::{Result, ensure};
use xtask::process::Finish;
use xtask::tools::Toolset;
use xtask::{files, hosts};

const COMMENTS: &str = r#"{"comments": [
  {"viewerDidAuthor": false, "body": "<!-- a -->", "url": "planted"},
  {"viewerDidAuthor": true, "body": "<!-- b --> <!-- a -->", "url": "for another folder"},
  {"viewerDidAuthor": true, "body": "<!-- a --> text", "url": "ours"}
]}"#;

pub fn run() -> Result<()> {
    let tools = Toolset::provide("workflows", &["actionlint", "jq", "shellcheck"])?;
    tools.command("actionlint").run()?;
    let scripts = ["install", "report", "comment"].map(|name| format!(".github/action/{name}.sh"));
    tools.command("shellcheck").args(scripts).run()?;

    let comments = hosts::scratch("action")?.join("comments.json");
    files::write(&comments, COMMENTS)?;
    for (marker, expected) in [("<!-- a -->", "ours"), ("<!-- c -->", "")] {
        let mut jq = tools.command("jq");
        jq.args(["--raw-output", "--from-file", ".github/action/own-comment.jq"]).arg(&comments).env("MARKER", marker);
        let chosen = jq.read()?;
        ensure!(chosen.trim() == expected, "for {marker} the action would replace the comment `{}`", chosen.trim());
    }
    Ok(())
}
