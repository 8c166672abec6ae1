//! Why a unit could not be compared, in words.

use serde::Serialize;

use crate::api::BlindSpotCause;
use crate::diagnostic::Location;
use crate::diff::Hit;
use crate::world::World;

/// Something that gruntle cannot see through, and behind which the two versions differ or may.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct BlindSpot {
    /// What keeps gruntle from seeing.
    pub cause: BlindSpotCause,
    /// The same for people, with what has changed behind it.
    pub message: String,
    /// What would let gruntle see.
    pub remedy: String,
    /// The changed files that the unit may read there. There are none if the difference is in what it is seen to read.
    pub files: Vec<String>,
    /// Where it is in the new version.
    pub location: Option<Location>,
}

/// The first few of `names`, and how many more there are.
fn some_of(names: &[impl AsRef<str>]) -> String {
    const MOST_NAMES: usize = 3;
    let shown: Vec<&str> = names.iter().take(MOST_NAMES).map(AsRef::as_ref).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

impl BlindSpot {
    pub(super) fn of(world: &World, hit: Hit) -> Self {
        let subjects = some_of(&hit.subjects);
        let (reason, remedy) = words(hit.cause, &subjects);
        let message = match (hit.files.is_empty(), hit.cause.is_assumption()) {
            (false, _) => format!("{} changed, and {reason}", some_of(&hit.files)),
            (true, true) => format!("the change only shows with other values, and {reason}"),
            (true, false) => reason,
        };
        let location = hit.span.filter(|span| !world.is_private(span.file)).and_then(|span| world.locate(span));
        Self { cause: hit.cause, message, remedy: remedy.to_owned(), files: hit.files, location }
    }
}

/// What is the matter, and what to do about it.
fn words(cause: BlindSpotCause, subjects: &str) -> (String, &'static str) {
    let or = |otherwise: &'static str| if subjects.is_empty() { otherwise } else { subjects };
    let give_inputs = "set the environment variables and the values that it is made from";
    match cause {
        BlindSpotCause::Error => ("an error keeps part of the unit from being read".into(), "correct the error"),
        BlindSpotCause::Limit => ("a limit keeps part of the unit from being read".into(), "raise it with `--limit`"),
        BlindSpotCause::Unavailable => (
            "one version lacks a file or folder that the unit needs".into(),
            "check out submodules and Git LFS files, and clone without `--filter`",
        ),
        BlindSpotCause::RemoteModule => {
            (format!("{} is remote", or("its source")), "run `gruntle fetch`, or pass `--source-map`")
        }
        BlindSpotCause::UnknownSource => (format!("the source of {} is not known", or("the unit")), give_inputs),
        BlindSpotCause::UnknownInclude => ("the path of an include is not known".into(), give_inputs),
        BlindSpotCause::UnknownPath => (format!("the path for {} is not known", or("a file")), give_inputs),
        BlindSpotCause::UnknownDependency => ("the path of a dependency is not known".into(), give_inputs),
        BlindSpotCause::Environment => (
            format!("the environment lacks {}", or("a variable")),
            "set it for gruntle, or in `env` of an `environment` block",
        ),
        BlindSpotCause::Workspace => {
            ("no workspace is chosen".into(), "pass `--workspace`, or name the workspaces in `environment` blocks")
        }
        BlindSpotCause::VariableFiles | BlindSpotCause::Variables => (
            "the files do not say which variables and backend settings the command line gives".into(),
            "pass `--var-file`, or let `gruntle init` write an `environment` block for each set of files",
        ),
        BlindSpotCause::Command => (
            "the command of `run_cmd` may read any file".into(),
            "plan the unit, or give its output in an `environment` block",
        ),
        BlindSpotCause::Flags => {
            (format!("{} may be another in a real run", or("a flag")), "pass `--feature` or `--command`")
        }
        BlindSpotCause::OutsideRoot => {
            ("the unit reads outside the root, where nothing is compared".into(), "widen it with `--root`")
        }
        BlindSpotCause::NoBackend => {
            ("the folder is no unit, since it has no `backend` block".into(), "add one, even an empty one")
        }
        BlindSpotCause::Speculative => {
            ("an expression fails in a branch or instance that may not exist".into(), "plan the unit")
        }
        BlindSpotCause::OpenedFiles => (format!("{} may open files there", or("a provider")), "plan the unit"),
        BlindSpotCause::MarkedFiles => ("the unit marks that as read".into(), "plan the unit"),
        BlindSpotCause::UnlistedUnits => (
            "one version cannot list its units here, excludes this one, or does not name its environment".into(),
            "check out submodules, clone without `--filter`, correct the stack or `gruntle.hcl`, or plan the unit",
        ),
        BlindSpotCause::SnapshotKey => (
            "the snapshot has no key, so it leaves out what is sensitive or not from the repository".into(),
            "pass `--key-file` to both `snapshot` and `diff`",
        ),
        BlindSpotCause::SnapshotFormat => {
            ("the snapshot is of format 1, which lacks files that the unit may read".into(), "make a new snapshot")
        }
    }
}
