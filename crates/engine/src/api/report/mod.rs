//! Answers as text, the same in every host: for a terminal, a comment, or another program.
//!
//! Besides the request and answer types, which `api` exports, what is public here serves the command line of the same
//! release and is no promise.

mod check;
mod diff;
mod escape;
mod excerpt;
mod findings;
mod ignore;
mod markdown;
mod state;
mod triggers;
mod words;
mod writer;

use serde::{Deserialize, Serialize};

pub use diff::diff_outcome;
pub use escape::{Escaper, is_control};
pub use findings::fold;
pub(super) use ignore::IgnoreReport;
pub use words::{BOLD, DIM, GREEN, RED, YELLOW, count, name_units, visible};
use writer::Writer;

use crate::diagnostic::{Diagnostic, Severity, codes, fault};
use crate::engine::Engine;
use crate::value::Masking;
use crate::vfs::path;

/// Who reads a report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ReportFormat {
    /// People, at a terminal.
    #[default]
    Text,
    /// People, in a comment or a job summary. For `check`, `diff` and `ignore`.
    Markdown,
    /// GitHub Actions, which annotates the lines. For `check`.
    Github,
    /// Code scanning tools. For `check`.
    Sarif,
    /// GitHub Actions, which runs a job for each affected unit. For `diff`.
    Matrix,
}

/// Asks for an answer as text too, as the command line prints it.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ReportOptions {
    /// By default `text`.
    pub format: ReportFormat,
    /// Styles `text` for a terminal.
    pub color: bool,
    /// The evaluated folder as the reader names it, with `/`. Paths in the report start with it, except those that a
    /// format needs from the top of the repository.
    pub dir: String,
    /// Whether `dir` passes through a symbolic link, after which `..` does not lead back the way it came.
    #[doc(hidden)]
    #[serde(skip)]
    pub dir_has_link: bool,
}

impl ReportOptions {
    /// A report in this format, without colour.
    pub fn new(format: ReportFormat) -> Self {
        Self { format, ..Self::default() }
    }

    /// `file`, which an answer gives from the evaluated folder, as a path that the reader can open.
    fn path_to(&self, file: &str) -> String {
        match self.dir_has_link && file.starts_with("..") {
            true => path::child(self.dir.trim_end_matches('/'), file),
            false => path::onto(&self.dir, file),
        }
    }
}

/// An answer as text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Report {
    /// Whole lines, in which nothing from the tree can steer a terminal or a CI runner.
    pub text: String,
    /// What the command line's exit status says of it.
    pub status: ReportStatus,
}

/// The gist of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ReportStatus {
    /// No error and no change; there may be warnings.
    Ok,
    /// At least one error. The command exits with 1.
    Errors,
    /// Changes, and no error. With `--exit-code` the command exits with 3.
    Changes,
}

impl ReportStatus {
    fn of<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>, has_changes: bool) -> Self {
        match diagnostics.into_iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
            true => Self::Errors,
            false if has_changes => Self::Changes,
            false => Self::Ok,
        }
    }
}

/// An answer that has a report.
pub(super) trait Reported: Sync {
    /// Nothing if the answer has no report in the writer's format.
    fn write(&self, out: &mut Writer) -> Option<ReportStatus>;
}

impl Reported for Vec<Diagnostic> {
    fn write(&self, out: &mut Writer) -> Option<ReportStatus> {
        out.findings(self);
        Some(ReportStatus::of(self, false))
    }
}

impl Engine {
    /// Diagnostics for a terminal, with the lines of this engine's files that they point at.
    #[doc(hidden)]
    pub fn report_findings(&self, diagnostics: Vec<Diagnostic>, options: &ReportOptions) -> Option<Report> {
        self.report(Some(options), &diagnostics)
    }

    /// The report that `options` ask for, if any.
    pub(super) fn report(&self, options: Option<&ReportOptions>, answer: &dyn Reported) -> Option<Report> {
        let options = options?;
        // Values are printed by recursion, which needs the engine's stack.
        Some(self.with_world(|world| {
            let mut out = Writer::new(world, options);
            let status = answer.write(&mut out).unwrap_or_else(|| {
                let fault = fault!(codes::INVALID_REQUEST, "this operation has no report in that format");
                out.findings(&[out.world.diagnostic(&fault, Masking::Sensitive)]);
                ReportStatus::Errors
            });
            Report { text: out.finish(), status }
        }))
    }
}
