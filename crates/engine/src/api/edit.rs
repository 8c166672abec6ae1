//! `edit`: tells the engine which files have changed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::files::GivenFiles;
use crate::diagnostic::Diagnostic;
use crate::engine::Engine;
use crate::value::Masking;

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
    /// The same for any bytes, in Base64.
    pub write_base64: BTreeMap<String, String>,
}

/// Confirms an edit.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct EditAnswer {
    /// An error if the files to write are unusable, and then nothing was changed. Nothing is evaluated yet.
    pub diagnostics: Vec<Diagnostic>,
}

impl Engine {
    /// Notes changed files, so that the next answer evaluates only the units that they touch.
    pub fn edit(&mut self, request: &EditRequest) -> EditAnswer {
        let world = self.fresh_world();
        let files = GivenFiles::new(Some(&request.write), &request.write_base64);
        let files = match files.and_then(|files| files.starting_at(&world.setup.dir).map(|_| files)) {
            Ok(files) => files,
            Err(fault) => return EditAnswer { diagnostics: vec![world.diagnostic(&fault, Masking::Sensitive)] },
        };
        request.reload.iter().for_each(|path| self.reload(path));
        request.remove.iter().for_each(|path| self.remove_file(path));
        files.0.into_iter().for_each(|(path, content)| self.set_file(path, content));
        EditAnswer { diagnostics: Vec::new() }
    }
}
