//! Temporary folders of files.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::run::{Run, gruntle, real_tool};

/// A temporary folder, removed when it is dropped.
pub struct Tree {
    path: PathBuf,
    _remover: TempDir,
}

impl Tree {
    /// A folder that holds `files`, given as relative path and content.
    pub fn new<P: AsRef<Path>, C: AsRef<[u8]>>(files: impl IntoIterator<Item = (P, C)>) -> Self {
        let tree = Self::empty();
        files.into_iter().for_each(|(path, content)| tree.write(path, content));
        tree
    }

    /// A folder that holds nothing.
    pub fn empty() -> Self {
        let dir = TempDir::with_prefix("gruntle-").expect("a temporary folder");
        Self { path: dir.path().canonicalize().expect("the new folder exists"), _remover: dir }
    }

    /// A copy of one of the repository's folders, such as `examples/live`.
    pub fn copy_of(dir: impl AsRef<Path>) -> Self {
        let tree = Self::empty();
        xtask::files::copy_tree(&crate::repository().join(dir), &tree.path).expect("the folder can be copied");
        tree
    }

    /// The folder, absolute and free of links.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Adds or replaces a file, with the folders above it.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        xtask::files::write(&self.path.join(path), content).expect("the file can be written");
    }

    /// The text of a file.
    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path.join(path)).expect("the file can be read")
    }

    /// Removes a file, or a folder with all that it holds.
    #[track_caller]
    pub fn remove(&self, path: impl AsRef<Path>) {
        let path = self.path.join(path);
        fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).expect("the path can be removed");
    }

    /// The `gruntle` binary, to be started in this folder.
    pub fn gruntle(&self, args: &[&str]) -> Run {
        gruntle(args).dir(&self.path)
    }

    /// `terragrunt plan`, with a script in place of OpenTofu. `arms` are those of a shell `case` on its command.
    #[cfg(unix)]
    pub fn plan_with_stand_in(&self, arms: &str) -> Run {
        let script = self.path().join("tofu");
        self.write(&script, format!("#!/bin/sh\ncase $1 in\n*version) echo OpenTofu v1.11.5;;\n{arms}\nesac\n"));
        let mode = std::os::unix::fs::PermissionsExt::from_mode(0o755);
        std::fs::set_permissions(&script, mode).expect("the script was just written");
        self.real_tool("terragrunt", &["plan", "--tf-path", &script.to_string_lossy()])
    }

    /// `tofu`, `terraform` or `terragrunt`, to be started in this folder. See [`real_tool`].
    pub fn real_tool(&self, name: &str, args: &[&str]) -> Run {
        real_tool(name, args).dir(&self.path)
    }

    /// Runs git here, untouched by the user's settings, and gives its trimmed output.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let git = Run::program("git", &["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(args);
        let git = git.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        git.dir(&self.path).run().exits(0).stdout.trim().to_owned()
    }

    /// Commits everything, making the folder a repository first, and gives the commit's id.
    #[track_caller]
    pub fn commit(&self) -> String {
        self.git(&["init", "--quiet", "--initial-branch=main"]);
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message=change"]);
        self.git(&["rev-parse", "HEAD"])
    }
}
