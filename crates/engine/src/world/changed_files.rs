//! The files of a tree, and those that differ between two versions of it, whether or not a unit reads them.

use std::collections::BTreeMap;
use std::io;

use super::World;
use crate::files::is_plain_name;
use crate::threads::par_map;
use crate::value::Str;
use crate::vfs::{DirEntry, FileKind, Vfs, path};

/// What the tools keep for themselves.
const TOOL_FOLDERS: [&str; 2] = [".terraform", ".terragrunt-cache"];
const LONGEST_PATH: usize = 4096;

/// What differs between two worlds at one path. Paths are absolute and in order. Links and the copies of stacks are
/// not followed.
#[derive(Clone, Default)]
pub(crate) struct Differences {
    /// Files, links, and folders such as submodules that cannot be compared.
    pub files: Vec<Str>,
    /// All else that a read might find to differ: folders that one side lacks, and what is not from the repository.
    others: Vec<Str>,
}

impl Differences {
    pub fn between(old: &World, new: &World) -> Self {
        walk(top(new), [Some(old), Some(new)], &|_| true)
    }

    /// Brings them up to date once the paths `edited` have changed in the new version.
    pub fn after(mut self, old: &World, new: &World, edited: &[String]) -> Self {
        const MOST_EDITS: usize = 64;
        if edited.len() > MOST_EDITS || edited.iter().any(|file| rules_others(file)) {
            return Self::between(old, new);
        }
        let is_near = |at: &str| edited.iter().any(|file| path::is_within(at, file) || path::is_within(file, at));
        let found = if edited.is_empty() { return self } else { walk(top(new), [Some(old), Some(new)], &is_near) };
        for (known, found) in [(&mut self.files, found.files), (&mut self.others, found.others)] {
            known.retain(|at| !is_near(at));
            known.extend(found);
            known.sort_unstable();
        }
        self
    }

    /// Whether something differs, or may, that is neither from the repository nor kept by the tools for themselves.
    pub fn has_ignored(&self, new: &World) -> bool {
        let is_ignored = |at: &&Str| new.is_ignored(new.files.id(at));
        self.others.iter().filter(is_ignored).any(|at| !TOOL_FOLDERS.contains(&path::name(at)))
    }

    /// The paths outside which every read of `new` gives the same in the old version. None if that cannot be told.
    pub fn all(&self, new: &World) -> Option<Vec<String>> {
        let all: Vec<String> = self.files.iter().chain(&self.others).map(Str::to_string).collect();
        let is_whole = top(new) == new.files.root && !new.is_halted();
        (is_whole && !all.iter().any(|file| rules_others(file))).then_some(all)
    }
}

/// Whether a file says which others are from the repository, or how they are checked out.
fn rules_others(file: &str) -> bool {
    matches!(path::name(file), ".gitattributes" | ".gitignore")
}

/// Every file and link of a tree, and every folder that cannot be listed, in order.
pub(crate) fn all_files(world: &World) -> Vec<Str> {
    walk(top(world), [None, Some(world)], &|_| true).files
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
    others: Vec<Str>,
    folders: Vec<Folder<'w>>,
}

type Filter<'a> = &'a (dyn Fn(&str) -> bool + Sync);

/// Looks only at the entries that are `wanted`.
fn walk(top: &str, sides: [Option<&World>; 2], wanted: Filter) -> Differences {
    let (mut all, mut level) = (Differences::default(), vec![Folder { path: top.to_owned(), sides }]);
    while !level.is_empty() && !sides.iter().flatten().any(|world| world.is_cancelled()) {
        let folders = std::mem::take(&mut level);
        // One tree is listed on behalf of a unit, while others wait for the list. A thread that waited for a part of
        // this walk could be given one of those units.
        let found = match sides {
            [Some(_), Some(_)] => par_map(&folders, |folder| folder.compare(wanted)),
            _ => folders.iter().map(|folder| folder.compare(wanted)).collect(),
        };
        for found in found {
            all.files.extend(found.files);
            all.others.extend(found.others);
            level.extend(found.folders);
        }
    }
    all.files.sort_unstable();
    all.files.dedup();
    all
}

impl<'w> Folder<'w> {
    fn compare(&self, wanted: Filter) -> Found<'w> {
        let mut found = Found::default();
        let listings = self.sides.map(|side| side.map_or(Ok(Vec::new()), |world| entries(world, &self.path, wanted)));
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
fn entries<'w>(world: &'w World, dir: &str, wanted: Filter) -> Result<Vec<(String, Entry<'w>)>, String> {
    let listed = match world.files.known_entries(dir) {
        Some(known) => known.iter().map(|(name, kind)| DirEntry::new(name.as_str(), *kind)).collect(),
        None => match world.files.vfs.list(dir) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            listed => listed.map_err(|error| error.to_string())?,
        },
    };
    let named = listed.iter().filter(|it| is_plain_name(&it.name) && it.name != ".git" && dir.len() < LONGEST_PATH);
    let entries = named.map(|entry| (path::child(dir, &entry.name), Entry { world, kind: entry.kind }));
    Ok(entries.filter(|(path, _)| wanted(path)).collect())
}

impl<'w> Found<'w> {
    fn add(&mut self, path: String, pair: [Option<Entry<'w>>; 2]) {
        if let [Some(old), Some(new)] = pair
            && old.vfs().content_id(&path).is_some_and(|id| Some(id) == new.vfs().content_id(&path))
        {
            return;
        }
        // Many repositories ignore `*.tfvars` and commit some. Without git to ask, one that both versions hold counts.
        let origins = pair.map(|entry| entry.map(|entry| entry.origin(&path)));
        let in_both = origins.iter().all(|origin| origin.is_some_and(|origin| origin != Origin::Ignored));
        let pair = [0, 1].map(|side| pair[side].filter(|_| in_both || origins[side] == Some(Origin::Repository)));
        let is_compared = matches!(pair, [Some(old), Some(new)] if old.kind == new.kind);
        self.others.extend((!is_compared).then(|| path.as_str().into()));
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

    fn origin(self, path: &str) -> Origin {
        if TOOL_FOLDERS.contains(&path::name(path)) {
            return Origin::Ignored;
        }
        let matches = self.world.ignore_rules(path::dir(path)).matches(path, self.kind == FileKind::Dir);
        match self.vfs().is_git_ignored(path, matches) {
            Some(true) => Origin::Ignored,
            None if matches => Origin::ProbablyIgnored,
            _ => Origin::Repository,
        }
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

        let changed: Vec<Str> = Differences::between(&old, &new).files;
        assert_eq!(changed, ["/edited", "/gone/file", "/live/added", "/live/prod.tfvars", "/swapped", "/swapped/file"]);
        assert_eq!(all_files(&new), ["/.gitignore", "/edited", "/live/added", "/live/same", "/swapped/file"]);
    }
}
