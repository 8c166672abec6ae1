//! A git repository from which modules are read at their versions.

use std::io;
use std::sync::Arc;

use super::{Shareable, Vfs};

/// What [`Vfs::git_clone`] gives.
pub trait GitClone: Shareable {
    /// The URLs of its remotes.
    fn remotes(&self) -> Vec<String>;

    /// The names of its tags.
    fn tags(&self) -> Vec<String>;

    /// Whether `name` is the branch that is checked out or the default one, which the work tree is meant to become.
    fn is_working_branch(&self, name: &str) -> bool;

    /// Whether all its objects are its own. Anyone who can write a `.git` can make it lead to another repository.
    fn is_self_contained(&self) -> bool;

    /// The id of the commit that a tag, a branch, a commit or `HEAD` names.
    fn commit(&self, reference: &str) -> Option<String>;

    /// The files of a commit, with its top at `/`.
    fn files(&self, commit: &str) -> io::Result<Arc<dyn Vfs>>;
}

/// Whether a `ref` has the form of a commit's id, whole or shortened.
pub fn is_commit_id(reference: &str) -> bool {
    const SHORTEST: usize = 7;
    reference.len() >= SHORTEST && reference.bytes().all(|byte| byte.is_ascii_hexdigit())
}
