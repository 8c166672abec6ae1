//! The one way from a source address and its version to a folder, for units, stacks and `module` blocks.

use super::{Run, Source};
use crate::vfs::path;

/// What names a source. Each `dir` is absolute.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Caller<'a> {
    /// The `terraform` block of the unit in `dir`.
    Unit { dir: &'a str },
    /// A `unit` or `stack` block of the stack in `dir`.
    Stack { dir: &'a str },
    /// The `module` block called `name`, at any depth below the unit in `dir`. Its source is not a path.
    #[expect(dead_code, reason = "only a copy in `.terraform/modules` is found by these")]
    Module { dir: &'a str, name: &'a str },
}

/// A package that is at hand.
#[derive(Clone, Debug)]
pub(crate) struct Package {
    /// The absolute folder of its top, without the source's `//` subfolder.
    pub dir: String,
    /// The folder is offered for any version, so it cannot show what a new version changes.
    pub is_unversioned: bool,
}

impl Run<'_> {
    /// The package that `source` names, if it can be had here.
    pub fn package(&mut self, source: &Source, caller: Caller) -> Option<Package> {
        if let (Caller::Unit { dir } | Caller::Stack { dir }, Some(local)) = (caller, source.local_path()) {
            return Some(Package { dir: path::resolve(dir, local), is_unversioned: false });
        }
        Some(Package { dir: self.world.mapped_package(source)?, is_unversioned: true })
    }
}
