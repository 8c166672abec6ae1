//! What git makes of a path: whether it is ignored, and whether it is tracked.

use std::sync::{Arc, OnceLock};

use super::World;
use crate::diagnostic::FileId;
use crate::files::{Changes, Listing, Read};
use crate::threads::Sharded;
use crate::vfs::{FileKind, GitIgnore, Overlay, Vfs, path};

const IGNORE_FILE: &str = ".gitignore";

#[derive(Default)]
pub(super) struct Git {
    /// The unedited files, with what git knows of them.
    vfs: OnceLock<Arc<dyn Vfs>>,
    /// The rules that come from outside the work tree.
    excludes: OnceLock<GitIgnore>,
    folders: Sharded<FileId, GitIgnore>,
}

impl World {
    /// Whether git ignores what a path leads to and does not track it, so that it is not from the repository. The
    /// path need not exist.
    pub fn is_ignored(&self, id: FileId) -> bool {
        let real = self.real_path(id);
        let known = &self.files.node(real).is_ignored;
        if let Some(known) = known.get() {
            return *known;
        }
        let path = self.files.path(real);
        let is_folder = self.files.target(real).is_ok_and(|target| target.kind == FileKind::Dir);
        let is_inside = path::strip(path, self.work_tree()).is_some_and(|inside| !inside.is_empty());
        let answer = is_inside && crate::sources::package_around(path).is_none() && {
            let matches = self.ignore_rules(path::dir(path)).matches(path, is_folder);
            self.git_vfs().is_git_ignored(path, matches).unwrap_or(matches)
        };
        *known.get_or_init(|| answer)
    }

    /// Whether git is at hand, tracks the evaluated folder, and does not track the file that a path leads to.
    pub(super) fn is_untracked(&self, id: FileId) -> bool {
        let file = self.files.target(id).ok().filter(|target| target.kind == FileKind::File);
        let lacks = |path: &str| path != self.work_tree() && self.git_vfs().is_git_ignored(path, true) == Some(true);
        file.is_some_and(|file| lacks(self.files.path(file.real)) && !lacks(&self.setup.dir))
    }

    /// Where a path leads through links and the copies of stacks, as far as it exists.
    fn real_path(&self, id: FileId) -> FileId {
        if let Ok(target) = self.files.target(id) {
            return target.real;
        }
        let path = self.files.path(id);
        let real = path::ancestors(path).find_map(|above| {
            let folder = self.files.target(self.files.id(above)).ok()?.real;
            Some(path::resolve(self.files.path(folder), path::strip(path, above)?))
        });
        real.map_or(id, |real| self.files.id(&real))
    }

    fn work_tree(&self) -> &str {
        self.setup.repo_root.as_deref().unwrap_or(&self.files.root)
    }

    fn git_vfs(&self) -> &dyn Vfs {
        let base = self.files.vfs.base();
        &**self.git.vfs.get_or_init(|| base.with_git(self.work_tree()).unwrap_or_else(|| base.clone()))
    }

    /// The patterns for the entries of `dir`.
    pub(super) fn ignore_rules(&self, dir: &str) -> GitIgnore {
        let top = self.work_tree();
        let (mut unsettled, mut known) = (Vec::new(), None);
        for folder in path::ancestors(dir).take_while(|folder| path::is_within(folder, top)) {
            let id = self.files.id(folder);
            known = self.git.folders.read(&id).get(&id).cloned();
            if known.is_some() {
                break;
            }
            unsettled.push((id, folder));
        }
        let excludes = || self.git.excludes.get_or_init(|| self.git_vfs().git_excludes(top)).clone();
        let mut rules = known.unwrap_or_else(excludes);
        for (id, folder) in unsettled.into_iter().rev() {
            if folder != top {
                rules = rules.enter(folder);
            }
            let may_have_file = self.files.listed(id).is_none_or(has_ignore_file);
            let file = may_have_file.then(|| self.files.id(&path::child(folder, IGNORE_FILE)));
            if let Some(content) = file.and_then(|file| self.files.content(file).ok()) {
                rules = rules.with_patterns(folder, content.bytes());
            }
            self.git.folders.write(&id).insert(id, rules.clone());
        }
        rules
    }

    /// Goes on with a newer view of the same files.
    pub fn replace_vfs(&mut self, vfs: Overlay) {
        self.files.vfs = vfs;
        self.git.vfs.take();
    }

    /// Adds to `changes` the files that are ignored now and were not before `paths` changed, or the reverse.
    pub(super) fn refresh_git(&mut self, paths: &[String], changes: &mut Changes) {
        self.git.vfs.take();
        let is_ignore_file = |read: &Read| path::name(self.files.path(read.id())) == IGNORE_FILE;
        // Nobody has asked for the file of a folder that was known to lack one.
        let brings_one = |read: &Read| {
            let file = || self.files.id(&path::child(self.files.path(read.id()), IGNORE_FILE));
            *read == Read::listing(read.id())
                && self.files.listed(read.id()).is_some_and(has_ignore_file)
                && self.files.node(file()).target.get().is_none()
        };
        let git_folder = path::child(self.work_tree(), ".git");
        let touches_git = |at: &String| path::is_within(at, &git_folder) || path::is_within(&git_folder, at);
        let has_new_rules = changes.reads().iter().any(|read| is_ignore_file(read) || brings_one(read))
            || paths.iter().any(touches_git);
        let nodes = &mut self.files.nodes;
        if !has_new_rules {
            for read in changes.reads() {
                nodes.get_mut(read.id().0 as usize).map(|node| node.is_ignored.take());
            }
            return;
        }
        let count = nodes.count();
        let taken = |index: usize| Some((FileId(index as u32), nodes.get_mut(index)?.is_ignored.take()?));
        let answers: Vec<(FileId, bool)> = (0..count).filter_map(taken).collect();
        self.git = Git::default();
        let flipped = answers.into_iter().filter(|(id, was)| self.is_ignored(*id) != *was);
        let flipped: Vec<FileId> = flipped.map(|(id, _)| id).collect();
        // A missing file may have been looked for through a link.
        let indirect = self.files.indirect.iter().map(|(_, id)| *id).filter(|_| !flipped.is_empty());
        for id in indirect.chain(flipped.iter().copied()) {
            [Read::probe, Read::content].into_iter().for_each(|read| changes.insert(read(id)));
        }
    }
}

fn has_ignore_file(listing: &Listing) -> bool {
    listing.iter().any(|(name, _)| name == IGNORE_FILE)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::Setup;
    use crate::vfs::MemoryVfs;

    fn world(files: &[(&str, &str)]) -> World {
        World::open(Arc::new(MemoryVfs::from_iter(files.iter().copied())), Arc::new(()), Setup::new("/live"))
    }

    #[test]
    fn the_nearest_file_decides_unless_a_folder_is_ignored() {
        let world = world(&[
            (".gitignore", "*.yaml\nbuild/"),
            ("live/.gitignore", "!public.yaml"),
            ("live/build/.gitignore", "!kept"),
        ]);
        for (path, ignored) in [
            ("/live/secrets.yaml", true),
            ("/live/a/public.yaml", false),
            ("/public.yaml", true),
            ("/live/build/kept", true),
            ("/absent/build/x", true),
            ("/live/main.tf", false),
            ("/", false),
        ] {
            assert_eq!(world.is_ignored(world.files.id(path)), ignored, "{path}");
        }
    }

    #[test]
    fn a_folder_that_was_listed_without_an_ignore_file_may_gain_one() {
        for reported in ["/live/.gitignore", "/live"] {
            let mut world = world(&[("live/secrets.yaml", "")]);
            let secrets = world.files.id("/live/secrets.yaml");
            assert!(world.files.listing(world.files.id("/live")).is_ok() && !world.is_ignored(secrets));

            world.files.vfs.write("/live/.gitignore", b"secrets.*".into());
            assert!(world.refresh(&[reported.to_owned()]).reads().contains(&Read::content(secrets)));
            assert!(world.is_ignored(secrets), "{reported}");
        }
    }

    #[test]
    fn a_new_ignore_file_makes_earlier_reads_stale() {
        let mut world = world(&[("live/secrets.yaml", ""), ("live/main.tf", "")]);
        let [secrets, main] = ["/live/secrets.yaml", "/live/main.tf"].map(|path| world.files.id(path));
        assert!(!world.is_ignored(secrets) && !world.is_ignored(main));

        world.files.vfs.write("/.gitignore", b"secrets.*".into());
        let changes = world.refresh(&["/.gitignore".to_owned()]);
        assert!(world.is_ignored(secrets));
        assert!(changes.reads().contains(&Read::content(secrets)) && !changes.reads().contains(&Read::content(main)));
    }
}
