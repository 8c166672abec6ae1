//! The files of a tree, and those that differ between two versions of it, whether or not a unit reads them.

use std::collections::BTreeMap;
use std::io;

use super::World;
use crate::files::is_plain_name;
use crate::threads::par_map;
use crate::value::Str;
use crate::vfs::{FileKind, Vfs, path};

/// What the tools keep for themselves.
const TOOL_FOLDERS: [&str; 3] = [".git", ".terraform", ".terragrunt-cache"];
const LONGEST_PATH: usize = 4096;

/// The absolute paths of what differs between two worlds at one path, in order: files, links, and folders such as
/// submodules that cannot be compared. Links and the copies of stacks are not followed.
pub(crate) fn changed_files(old: &World, new: &World) -> Vec<Str> {
    walk(top(new), [Some(old), Some(new)])
}

/// Every file and link of a tree, and every folder that cannot be listed, in order.
pub(crate) fn all_files(world: &World) -> Vec<Str> {
    walk(top(world), [None, Some(world)])
}

/// The repository, as far as it may be read.
fn top(world: &World) -> &str {
    let (dir, root) = (&world.setup.dir, world.files.root.as_str());
    match world.setup.repo_root.as_deref().filter(|repo_root| path::is_within(dir, repo_root)) {
        Some(repo_root) if path::is_within(repo_root, root) => repo_root,
        _ => root,
    }
}

/// A folder, with the versions that have it.
struct Folder<'w> {
    path: String,
    sides: [Option<&'w World>; 2],
}

/// One version's entry in a folder.
#[derive(Clone, Copy)]
struct Entry<'w> {
    world: &'w World,
    kind: FileKind,
    origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Repository,
    Ignored,
    /// A pattern matches, and nothing says whether the file was added by force.
    ProbablyIgnored,
}

#[derive(Default)]
struct Found<'w> {
    files: Vec<Str>,
    folders: Vec<Folder<'w>>,
}

fn walk(top: &str, sides: [Option<&World>; 2]) -> Vec<Str> {
    let (mut files, mut level) = (Vec::new(), vec![Folder { path: top.to_owned(), sides }]);
    while !level.is_empty() && !sides.iter().flatten().any(|world| world.is_cancelled()) {
        for found in par_map(&std::mem::take(&mut level), Folder::compare) {
            files.extend(found.files);
            level.extend(found.folders);
        }
    }
    files.sort_unstable();
    files.dedup();
    files
}

impl<'w> Folder<'w> {
    fn compare(&self) -> Found<'w> {
        let mut found = Found::default();
        let listings = self.sides.map(|side| side.map_or(Ok(Vec::new()), |world| entries(world, &self.path)));
        let [Ok(old), Ok(new)] = listings else {
            let [old, new] = listings.map(Result::err);
            found.files.extend((old != new).then(|| self.path.as_str().into()));
            return found;
        };
        let mut pairs: BTreeMap<String, [Option<Entry>; 2]> = BTreeMap::new();
        for (side, entries) in [old, new].into_iter().enumerate() {
            entries.into_iter().for_each(|(path, entry)| pairs.entry(path).or_default()[side] = Some(entry));
        }
        pairs.into_iter().for_each(|(path, pair)| found.add(path, pair));
        found
    }
}

/// The entries of `dir` by their absolute paths, or why they cannot be had.
fn entries<'w>(world: &'w World, dir: &str) -> Result<Vec<(String, Entry<'w>)>, String> {
    let listed = match world.files.vfs.list(dir) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        listed => listed.map_err(|error| error.to_string())?,
    };
    let rules = world.ignore_rules(dir);
    let wanted = listed.iter().filter(|entry| {
        is_plain_name(&entry.name) && !TOOL_FOLDERS.contains(&entry.name.as_str()) && dir.len() < LONGEST_PATH
    });
    let entries = wanted.map(|entry| {
        let path = path::child(dir, &entry.name);
        let matches = rules.matches(&path, entry.kind == FileKind::Dir);
        let origin = match world.files.vfs.is_git_ignored(&path, matches) {
            Some(true) => Origin::Ignored,
            None if matches => Origin::ProbablyIgnored,
            _ => Origin::Repository,
        };
        (path, Entry { world, kind: entry.kind, origin })
    });
    Ok(entries.collect())
}

impl<'w> Found<'w> {
    fn add(&mut self, path: String, pair: [Option<Entry<'w>>; 2]) {
        // Many repositories ignore `*.tfvars` and commit some. Without git to ask, one that both versions hold counts.
        let in_both = pair.iter().all(|entry| entry.is_some_and(|entry| entry.origin != Origin::Ignored));
        let pair = pair.map(|entry| entry.filter(|entry| in_both || entry.origin == Origin::Repository));
        if let [Some(old), Some(new)] = pair
            && old.vfs().content_id(&path).is_some_and(|id| Some(id) == new.vfs().content_id(&path))
        {
            return;
        }
        let differs = match pair.map(|entry| entry.filter(|it| matches!(it.kind, FileKind::File | FileKind::Symlink))) {
            [None, None] => false,
            [Some(old), Some(new)] if old.kind == new.kind && old.digest(&path) == new.digest(&path) => {
                let modes = old.vfs().is_executable(&path).zip(new.vfs().is_executable(&path));
                old.kind == FileKind::File && modes.is_some_and(|(old, new)| old != new)
            }
            _ => true,
        };
        self.files.extend(differs.then(|| path.as_str().into()));
        let sides = pair.map(|entry| entry.filter(|entry| entry.kind == FileKind::Dir).map(|entry| entry.world));
        if sides.iter().any(Option::is_some) {
            self.folders.push(Folder { path, sides });
        }
    }
}

impl<'w> Entry<'w> {
    fn vfs(self) -> &'w dyn Vfs {
        &self.world.files.vfs
    }

    /// A digest of the content or of the link's target, or the error that stands for it.
    fn digest(self, path: &str) -> Result<blake3::Hash, String> {
        let mut hasher = blake3::Hasher::new();
        let read = match self.kind {
            FileKind::Symlink => self.vfs().read_link(path).map(|target| _ = hasher.update(target.as_bytes())),
            _ => self.vfs().read_chunks(path, u64::MAX, &mut |chunk| _ = hasher.update(chunk)),
        };
        read.map(|()| hasher.finalize()).map_err(|error| error.to_string())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::host::Setup;
    use crate::vfs::MemoryVfs;

    fn world(files: &[(&str, &str)]) -> World {
        World::open(Arc::new(MemoryVfs::from_iter(files.iter().copied())), Arc::new(()), Setup::new("/live"))
    }

    #[test]
    fn finds_every_difference_but_litter() {
        let shared = [(".gitignore", "*.tfvars\nnode_modules/"), ("live/same", "")];
        let old = [("edited", "1"), ("gone/file", ""), ("live/prod.tfvars", "1"), ("swapped", "")];
        let new = [("edited", "2"), ("live/added", ""), ("live/prod.tfvars", "2"), ("swapped/file", "")];
        let litter = [("live/.terraform/x", ""), ("live/mine.tfvars", ""), ("node_modules/a/b", "")];
        let (old, new) = (world(&[&shared[..], &old].concat()), world(&[&shared[..], &new, &litter].concat()));

        let changed: Vec<Str> = changed_files(&old, &new);
        assert_eq!(changed, ["/edited", "/gone/file", "/live/added", "/live/prod.tfvars", "/swapped", "/swapped/file"]);
        assert_eq!(all_files(&new), ["/.gitignore", "/edited", "/live/added", "/live/same", "/swapped/file"]);
    }
}
