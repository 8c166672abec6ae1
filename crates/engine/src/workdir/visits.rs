//! What the evaluation of a module has asked of its working folder, so that its result can serve another time.

use crate::value::Value;

/// A remote package where `init` would put it. Its files are then called the same wherever our copy is.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Download {
    /// From the working folder.
    pub path: String,
    pub real: String,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Visits {
    /// The remote modules that have been found.
    pub(super) downloads: Vec<Download>,
    /// The absolute path of the folder, if that was asked for.
    pub(super) working_dir: Option<Value>,
    pub(super) has_absolute_path: bool,
}

impl Visits {
    /// Whether they would be the same with the tree at another place.
    pub fn is_portable(&self) -> bool {
        self.working_dir.is_none() && !self.has_absolute_path
    }
}
