//! The tree of one commit, loaded a folder at a time. Paths are relative to the work tree, which is `""`.

use std::collections::{BTreeMap, HashMap};
use std::io;

use git2::{Config, ErrorClass, ErrorCode, Oid, Repository, RevparseMode};
use gruntle::{DirEntry, FileKind};

use super::checkout::Checkout;
use super::entry::{Entry, Mode};
use super::{split, unreadable};
use crate::native;

pub(super) const ATTRIBUTES: &str = ".gitattributes";

pub(super) struct Revision {
    pub repository: Repository,
    checkout: Checkout,
    top: Oid,
    folders: HashMap<String, Folder>,
}

type Folder = BTreeMap<String, Entry>;

/// Where a path of the revision is kept.
pub(super) enum Found<'a> {
    Here(Entry),
    /// The path is the submodule at `path`, or lies below it.
    InSubmodule {
        path: &'a str,
        commit: Oid,
    },
    Absent,
}

impl Revision {
    pub fn named(repository: Repository, name: &str) -> io::Result<Self> {
        let top = tree_of(&repository, name).map_err(|error| {
            let hint =
                if repository.is_shallow() { "; the clone is shallow, so fetch more of its history" } else { "" };
            // For an unknown name, libgit2 only says the same again.
            let why = if (error.class(), error.code()) == (ErrorClass::Reference, ErrorCode::NotFound) {
                String::new()
            } else {
                format!(" ({})", error.message())
            };
            io::Error::new(io::ErrorKind::NotFound, format!("no git revision `{name}`{why}{hint}"))
        })?;
        Self::of_tree(repository, top)
    }

    fn of_tree(repository: Repository, top: Oid) -> io::Result<Self> {
        let checkout = Checkout::new(&repository).map_err(unreadable)?;
        Ok(Self { repository, checkout, top, folders: HashMap::new() })
    }

    /// Files that no tree holds, such as some of the index's. Their folders have no ids.
    pub fn of_files<'a>(repository: Repository, files: impl Iterator<Item = (&'a str, Entry)>) -> io::Result<Self> {
        let mut revision = Self::of_tree(repository, Oid::ZERO_SHA1)?;
        revision.folders.insert(String::new(), Folder::new());
        for (mut path, mut entry) in files {
            while !path.is_empty() {
                let (dir, name) = split(path);
                revision.folders.entry(dir.to_owned()).or_default().insert(name.to_owned(), entry);
                (path, entry) = (dir, Entry { mode: Mode::Folder, id: Oid::ZERO_SHA1 });
            }
        }
        Ok(revision)
    }

    pub fn find<'a>(&mut self, path: &'a str) -> io::Result<Found<'a>> {
        let mut entry = Entry { mode: Mode::Folder, id: self.top };
        let (dir, _) = split(path);
        // The folder has mostly been loaded, which spares a walk from the top.
        let mut above = if self.folders.contains_key(dir) { dir } else { "" };
        let start = above.len();
        for end in path.match_indices('/').map(|(slash, _)| slash).chain([path.len()]).filter(|&end| end > start) {
            if entry.mode != Mode::Folder {
                return Ok(Found::Absent);
            }
            entry = match self.folder(above, entry.id)?.get(split(&path[..end]).1) {
                Some(&Entry { mode: Mode::Submodule, id }) => {
                    return Ok(Found::InSubmodule { path: &path[..end], commit: id });
                }
                Some(entry) => *entry,
                None => return Ok(Found::Absent),
            };
            above = &path[..end];
        }
        Ok(Found::Here(entry))
    }

    /// The entries of the tree `id`, which is at `dir`, in order.
    pub fn list(&mut self, dir: &str, id: Oid) -> io::Result<Vec<DirEntry>> {
        Ok(self.folder(dir, id)?.iter().map(|(name, entry)| DirEntry::new(name, entry.kind())).collect())
    }

    fn folder(&mut self, dir: &str, id: Oid) -> io::Result<&Folder> {
        if !self.folders.contains_key(dir) {
            let tree = self.repository.find_tree(id).map_err(|error| unavailable(id, error))?;
            let named = tree.iter().map(|entry| {
                (native::to_text(entry.name_bytes()).into_owned(), Entry::new(entry.filemode() as u32, entry.id()))
            });
            // Git refuses to check out such names, but a tree can be made to hold them.
            let folder: Folder =
                named.filter(|(name, _)| !(matches!(&**name, "." | ".." | ".git") || name.contains('/'))).collect();
            drop(tree);
            if let Some(attributes) = folder.get(ATTRIBUTES).filter(|entry| entry.kind() == FileKind::File) {
                self.add_attributes(dir, attributes.id)?;
            }
            self.folders.insert(dir.to_owned(), folder);
        }
        Ok(&self.folders[dir])
    }

    pub fn add_attributes(&mut self, dir: &str, id: Oid) -> io::Result<()> {
        self.checkout.add_attributes(&self.repository, dir, id).map_err(unreadable)
    }

    pub fn blob(&self, id: Oid, limit: u64) -> io::Result<Vec<u8>> {
        let objects = self.repository.odb().map_err(unreadable)?;
        let (size, _) = objects.read_header(id).map_err(|error| unavailable(id, error))?;
        if size as u64 > limit {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        Ok(objects.read(id).map_err(unreadable)?.data().to_vec())
    }

    /// The blob `id` as a checkout would write it at `path`.
    pub fn convert(&self, path: &str, id: Oid, blob: Vec<u8>) -> io::Result<Vec<u8>> {
        self.checkout.convert(&self.repository, path, id, blob)
    }

    pub fn normalises(&self, path: &str) -> bool {
        self.checkout.normalises(&self.repository, path)
    }

    /// The name under which git keeps the objects of the submodule at `path`, if `.gitmodules` gives a safe one.
    pub fn submodule_name(&mut self, path: &str) -> Option<String> {
        const LARGEST: u64 = 1 << 20;
        let Found::Here(file) = self.find(".gitmodules").ok()? else { return None };
        let config = Config::create_from_str(str::from_utf8(&self.blob(file.id, LARGEST).ok()?).ok()?).ok()?;
        let mut name = None;
        let note = |entry: &git2::ConfigEntry| {
            if entry.has_value() && entry.value_bytes() == path.as_bytes() {
                let key = native::to_text(entry.name_bytes());
                name = key.strip_prefix("submodule.").and_then(|rest| rest.strip_suffix(".path")).map(str::to_owned);
            }
        };
        config.entries(Some(r"^submodule\..*\.path$")).ok()?.for_each(note).ok()?;
        name.filter(|name| name.split(['/', '\\']).all(|part| !matches!(part, "" | "..")))
    }
}

/// An object that a partial clone lacks is no absent file, and its id stands for its content.
fn unavailable(id: Oid, error: git2::Error) -> io::Error {
    match error.code() {
        ErrorCode::NotFound => {
            io::Error::new(io::ErrorKind::Unsupported, format!("git object {id} has not been fetched into this clone"))
        }
        _ => unreadable(error),
    }
}

fn tree_of(repository: &Repository, name: &str) -> Result<Oid, git2::Error> {
    let spec = repository.revparse(name)?;
    let commit = match (spec.from(), spec.to()) {
        (Some(one), None) => one.peel_to_commit()?,
        (Some(one), Some(other)) if spec.mode().contains(RevparseMode::MERGE_BASE) => {
            repository.find_commit(repository.merge_base(one.peel_to_commit()?.id(), other.peel_to_commit()?.id())?)?
        }
        _ => return Err(git2::Error::from_str("it is a range")),
    };
    Ok(commit.tree_id())
}
