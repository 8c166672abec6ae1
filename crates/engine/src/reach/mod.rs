//! Blind spots: the places where evaluation cannot follow, each with the files that it might have read there.
//!
//! A unit is only called unchanged if no changed file is within the reach of one of its blind spots.

mod calls;
mod kind;
mod pattern;

pub(crate) use calls::{of_call, reads_content};
pub(crate) use kind::{Kind, is_code, is_module_file, is_unit_file, is_variable_file};
pub(crate) use pattern::{Reach, of_glob, of_source, possible_texts};
use serde::{Deserialize, Serialize};

use crate::diagnostic::Span;
use crate::value::Str;

/// Why gruntle cannot follow what the real tools would read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum BlindSpotCause {
    /// The configuration has an error.
    Error,
    /// The evaluation went past a limit.
    Limit,
    /// A file or folder cannot be read from here.
    Unavailable,
    /// A module or a stack's unit is remote, and no copy is at hand.
    RemoteModule,
    /// A `source` is not known.
    UnknownSource,
    /// The path of an `include` is not known.
    UnknownInclude,
    /// The path given to a function that reads files is not known.
    UnknownPath,
    /// The path of a dependency is not known.
    UnknownDependency,
    /// An environment variable is not set.
    Environment,
    /// The module reads the name of the workspace, and none is selected.
    Workspace,
    /// The files do not choose which variable files or backend files are passed to the tool.
    VariableFiles,
    /// The result of `run_cmd` is not known.
    Command,
    /// A variable of a root module may be set on the command line.
    Variables,
    /// A `feature` flag, or the command that Terragrunt runs, may be another in a real run.
    Flags,
    /// An expression cannot be evaluated in a branch or an instance that may not exist.
    Speculative,
    /// A provider, provisioner or hook may open files itself.
    OpenedFiles,
    /// `mark_as_read` or `mark_glob_as_read` names files.
    MarkedFiles,
    /// Something lies outside the root, where it is not read.
    OutsideRoot,
    /// A module that no unit uses looks like a root module, and has no `backend` block to make it a unit.
    NoBackend,
    /// One version cannot list its units here, because a folder or a stack cannot be read.
    UnlistedUnits,
    /// The unit has a sensitive value, which a snapshot without a key does not record.
    SnapshotKey,
    /// The snapshot is of format 1, which has no record of the files within reach.
    SnapshotFormat,
}

impl BlindSpotCause {
    /// Whether part of the unit went unread. The other causes only widen what a change can touch.
    pub(crate) fn is_gap(self) -> bool {
        !matches!(self, Self::Variables | Self::Flags | Self::Speculative | Self::OpenedFiles | Self::MarkedFiles)
    }

    /// Whether evaluation goes on with a default that a real run may not have.
    pub(crate) fn is_assumption(self) -> bool {
        matches!(self, Self::Environment | Self::Workspace | Self::VariableFiles | Self::Variables | Self::Flags)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BlindSpot {
    pub cause: BlindSpotCause,
    /// The function, variable or address that it is about; empty for the unit as a whole. It quotes no marked value.
    pub subject: Str,
    pub span: Option<Span>,
    pub reach: Vec<Reach>,
}

impl BlindSpot {
    pub fn new(cause: BlindSpotCause, subject: impl Into<Str>) -> Self {
        Self { cause, subject: subject.into(), span: None, reach: Vec::new() }
    }

    pub fn at(self, span: Option<Span>) -> Self {
        Self { span, ..self }
    }

    pub fn reaching(mut self, reach: impl IntoIterator<Item = Reach>) -> Self {
        self.reach.extend(reach);
        self
    }
}
