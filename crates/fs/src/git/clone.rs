//! A repository that modules are read from at their versions.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fs, io};

use git2::Repository;
use gruntle::{GitClone, Vfs, is_commit_id};

use super::revision::Revision;
use super::{GitVfs, lock, repository};
use crate::native;

const PUBLIC_REFS: [&str; 3] = ["refs/tags/", "refs/remotes/origin/", "refs/heads/"];

pub(crate) struct ModuleClone {
    top: String,
    dir: PathBuf,
    repository: Mutex<Repository>,
}

impl ModuleClone {
    /// The repository whose work tree is `top`, or which is `top`. No link may lead there.
    pub fn open(top: &str) -> Option<Self> {
        let dir = fs::canonicalize(native::from_vfs(top).ok()?).ok()?;
        let is_repository = dir.join(".git").exists() || (dir.join("HEAD").is_file() && dir.join("objects").is_dir());
        let repository = (is_repository && native::to_vfs(&dir).ok()? == top).then(|| repository::open(top))?.ok()?;
        Some(Self { top: top.to_owned(), dir, repository: Mutex::new(repository) })
    }

    /// A linked work tree and a submodule keep their repository elsewhere, and that names them in turn.
    fn is_named_by(&self, repository: &Repository) -> bool {
        let leads_to =
            |path: &str, place: &Path| fs::canonicalize(repository.path().join(path)).is_ok_and(|it| it == place);
        let work_tree = repository.config().and_then(|config| config.get_string("core.worktree"));
        fs::read_to_string(repository.path().join("gitdir")).is_ok_and(|it| leads_to(it.trim(), &self.dir.join(".git")))
            || work_tree.is_ok_and(|it| leads_to(&it, &self.dir))
    }
}

impl GitClone for ModuleClone {
    fn remotes(&self) -> Vec<String> {
        let mut urls = Vec::new();
        let note = |entry: &git2::ConfigEntry| {
            urls.extend(entry.has_value().then(|| native::to_text(entry.value_bytes()).into_owned()));
        };
        // The remote's own accessor would apply `insteadOf`, and sources are written without that.
        _ = lock(&self.repository).config().and_then(|it| it.entries(Some(r"^remote\..*\.url$"))?.for_each(note));
        urls
    }

    fn tags(&self) -> Vec<String> {
        let Ok(names) = lock(&self.repository).tag_names(None) else { return Vec::new() };
        names.iter_bytes().map(|name| native::to_text(name).into_owned()).collect()
    }

    fn is_working_branch(&self, name: &str) -> bool {
        let repository = lock(&self.repository);
        let branch = |reference: &str, prefix: &str| {
            let reference = repository.find_reference(reference).ok()?;
            Some(reference.symbolic_target_bytes()?.strip_prefix(prefix.as_bytes())? == name.as_bytes())
        };
        // A checkout in CI does not record which branch is the default.
        branch("HEAD", "refs/heads/") == Some(true)
            || branch("refs/remotes/origin/HEAD", "refs/remotes/origin/").unwrap_or(matches!(name, "main" | "master"))
    }

    fn is_self_contained(&self) -> bool {
        let repository = lock(&self.repository);
        let real = |path: &Path| fs::canonicalize(path).unwrap_or_default();
        let (own, common) = (real(repository.path()), real(repository.commondir()));
        let is_own = match own.starts_with(&self.dir) {
            true => own == self.dir.join(".git") && common == own,
            false => own.starts_with(&common) && self.is_named_by(&repository),
        };
        let has_link = |dir: PathBuf| {
            dir.is_symlink() || fs::read_dir(dir).into_iter().flatten().flatten().any(|entry| entry.path().is_symlink())
        };
        is_own
            && !common.join("objects/info/alternates").exists()
            && !["objects", "objects/pack"].into_iter().any(|dir| has_link(common.join(dir)))
    }

    fn commit(&self, reference: &str) -> Option<String> {
        let repository = lock(&self.repository);
        // A stash and the like are no part of the remote, and a local branch may be behind it.
        let is_public = reference == "HEAD" || PUBLIC_REFS.iter().any(|prefix| reference.starts_with(prefix));
        let by_name = PUBLIC_REFS.into_iter().chain([""]).find_map(|prefix| {
            let is_tried = if prefix.is_empty() { is_public } else { reference != "HEAD" };
            let name = is_tried.then(|| format!("{prefix}{reference}"))?;
            repository.find_reference(&name).ok()?.peel_to_commit().ok()
        });
        let is_id = is_commit_id(reference);
        let commit =
            by_name.or_else(|| is_id.then(|| repository.revparse_single(reference).ok()?.peel_to_commit().ok())?);
        commit.map(|commit| commit.id().to_string())
    }

    fn files(&self, commit: &str) -> io::Result<Arc<dyn Vfs>> {
        Ok(Arc::new(GitVfs::new("/", Revision::named(repository::open(&self.top)?, commit)?, None)))
    }
}
