//! What went wrong, and where.
//!
//! An operation returns a [`Fault`] and its caller attaches the place with [`At::at`]. Faults are turned into
//! [`Diagnostic`]s, with file names and line numbers, only when an answer is built.

pub(crate) mod codes;
mod fault;
mod obstacle;
mod sink;
mod span;

pub(crate) use codes::Code;
pub(crate) use fault::{At, Fault, Result, bail, chain, did_you_mean, fault};
pub(crate) use obstacle::Obstacle;
use serde::{Deserialize, Serialize};
pub(crate) use sink::{Capture, Sink};
pub(crate) use span::{Anchor, FileId, Range, Span};

/// How bad a finding is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The real tool would fail, or would do damage.
    Error,
    /// Worth a look, or not provable from the files.
    Warning,
}

/// A stretch of a file. Lines and columns count from 1, and the end is exclusive.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Location {
    /// The file, relative to the evaluated folder.
    pub file: String,
    /// The first line.
    pub line: u32,
    /// The column in the first line.
    pub column: u32,
    /// The last line.
    pub end_line: u32,
    /// The column just past the end.
    pub end_column: u32,
}

/// An error or a warning.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Diagnostic {
    /// How bad it is.
    pub severity: Severity,
    /// A stable name for this kind of finding, such as `state-collision`.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
    /// Where, if the finding has a place.
    #[serde(flatten)]
    pub location: Option<Location>,
    /// What follows from it, and other context.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// What to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// HCL to paste, where the help proposes some.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<String>,
    /// The units that it concerns, in answers that report it once for all of them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub units: Vec<String>,
}
