//! Findings as workflow commands for GitHub Actions.

use super::{checked, level, lines, tally};
use crate::api::CheckAnswer;
use crate::api::report::{Writer, visible};
use crate::vfs::path;

pub(super) fn write(out: &mut Writer, base: &str, answer: &CheckAnswer) {
    for diagnostic in &answer.diagnostics {
        let mut properties = vec![format!("title={}", diagnostic.code)];
        if let Some(at) = &diagnostic.location {
            let file = data(&visible(&path::onto(base, &at.file))).replace(':', "%3A").replace(',', "%2C");
            properties.push(format!("file={file},line={},endLine={}", at.line, at.end_line));
            // Columns are refused on a stretch of several lines.
            properties
                .extend((at.line == at.end_line).then(|| format!("col={},endColumn={}", at.column, at.end_column)));
        }
        let message = data(&lines(diagnostic).join("\n"));
        out.workflow_command(&format!("{} {}::{message}", level(diagnostic), properties.join(",")));
    }
    writeln!(out, "{}: {}.", checked(answer), tally(answer));
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}
