//! Finds a folder's place in [`DiskVfs`](crate::DiskVfs).

use std::path::Path;
use std::{fs, io};

use gruntle::Setup;

use crate::native;

/// The default setup for `dir`, which may be relative to the current folder. Its `repo_root` is the git work tree around
/// it, if there is one, and reading is confined to that. Outside git the engine chooses a root: see [`Setup::root`].
pub fn locate(dir: &Path) -> io::Result<Setup> {
    let dir = fs::canonicalize(dir)?;
    if !dir.is_dir() {
        return Err(io::ErrorKind::NotADirectory.into());
    }
    // In a linked work tree or a submodule, `.git` is a file.
    let repo_root = dir.ancestors().find(|above| above.join(".git").exists());
    let mut setup = Setup::new(native::to_vfs(&dir)?);
    setup.repo_root = repo_root.map(native::to_vfs).transpose()?;
    Ok(setup)
}

/// The path under which [`DiskVfs`](crate::DiskVfs) knows an existing file or folder.
pub fn vfs_path(path: &Path) -> io::Result<String> {
    native::to_vfs(&fs::canonicalize(path)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_nearest_work_tree() {
        let top = tempfile::tempdir().unwrap();
        fs::create_dir(top.path().join(".git")).unwrap();
        fs::create_dir_all(top.path().join("module/unit")).unwrap();
        fs::write(top.path().join("module/.git"), "gitdir: ../.git/modules/module").unwrap();
        let root = vfs_path(top.path()).unwrap();

        let found = locate(&top.path().join("module/../module/unit")).unwrap();
        assert_eq!((found.dir, found.repo_root), (format!("{root}/module/unit"), Some(format!("{root}/module"))));
        assert_eq!(locate(top.path()).unwrap().repo_root, Some(root));
        assert_eq!(locate(&top.path().join("module/.git")).unwrap_err().kind(), io::ErrorKind::NotADirectory);
        assert_eq!(locate(&top.path().join("absent")).unwrap_err().kind(), io::ErrorKind::NotFound);
    }
}
