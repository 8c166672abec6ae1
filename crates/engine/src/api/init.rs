//! `init`: the text of a first project file.

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::engine::Engine;
use crate::inventory::Starter;
use crate::project::PROJECT_FILE;
use crate::value::Masking;
use crate::vfs::path;

/// Asks for a first `gruntle.hcl`.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct InitRequest {}

/// A first `gruntle.hcl`. Nothing is written.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct InitAnswer {
    /// Where the text belongs: in the project file that is in use, or else in a new one in the evaluated folder.
    pub file: String,
    /// Blocks for the units that have no environment yet. What cannot be guessed is a comment to fill in.
    pub text: String,
    /// The names of the environments that were guessed.
    pub environments: Vec<String>,
    /// What is wrong outside any unit, and is not mended by the text.
    pub diagnostics: Vec<Diagnostic>,
}

impl Engine {
    /// Reads what each unit leaves to its command line and its surroundings, and describes how it is probably run.
    pub fn init(&self, _request: &InitRequest) -> InitAnswer {
        self.with_surroundings(|around| {
            let (world, Starter { text, environments }) = (around.session.world, Starter::write(around));
            let faults = around.tree.faults.iter().filter(|fault| fault.suggestion.is_none());
            InitAnswer {
                file: world.display(&path::child(&around.session.project.dir, PROJECT_FILE)),
                text,
                environments: environments.into_iter().collect(),
                diagnostics: world.diagnostics(faults, Masking::Sensitive),
            }
        })
    }
}
