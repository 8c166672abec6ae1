//! `edit`: tells the engine which files have changed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::engine::Engine;

/// Changes to files, by their paths from the evaluated folder, applied in the order of these fields.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct EditRequest {
    /// Files and folders that changed in the file system. Earlier edits to them are dropped.
    pub reload: Vec<String>,
    /// Files and folders to treat as absent.
    pub remove: Vec<String>,
    /// Text that stands in for these files. Nothing is written to the file system.
    pub write: BTreeMap<String, String>,
}

/// Confirms an edit.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct EditAnswer {
    /// Always empty, since nothing is evaluated until the next question.
    pub diagnostics: Vec<Diagnostic>,
}

impl Engine {
    /// Notes changed files, so that the next answer evaluates only the units that they touch.
    pub fn edit(&mut self, request: &EditRequest) -> EditAnswer {
        request.reload.iter().for_each(|path| self.reload(path));
        request.remove.iter().for_each(|path| self.remove_file(path));
        request.write.iter().for_each(|(path, text)| self.set_file(path, text.as_str()));
        EditAnswer { diagnostics: Vec::new() }
    }
}
