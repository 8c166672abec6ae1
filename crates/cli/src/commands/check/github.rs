//! Findings as workflow commands for GitHub Actions.

use std::io;
use std::path::Path;

use gruntle::api::CheckAnswer;

use super::{checked, level, lines, tally};
use crate::output::{Output, visible};
use crate::place;

pub fn print(out: &mut Output, base: &Path, answer: &CheckAnswer) -> io::Result<()> {
    for diagnostic in &answer.diagnostics {
        let mut properties = vec![format!("title={}", diagnostic.code)];
        if let Some(at) = &diagnostic.location {
            let file = data(&visible(&place::from_outside(base, &at.file))).replace(':', "%3A").replace(',', "%2C");
            properties.push(format!("file={file},line={},endLine={}", at.line, at.end_line));
            // Columns are refused on a stretch of several lines.
            properties
                .extend((at.line == at.end_line).then(|| format!("col={},endColumn={}", at.column, at.end_column)));
        }
        let message = data(&lines(diagnostic).join("\n"));
        out.workflow_command(&format!("{} {}::{message}", level(diagnostic), properties.join(",")))?;
    }
    writeln!(out, "{}: {}.", checked(answer), tally(answer))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}
