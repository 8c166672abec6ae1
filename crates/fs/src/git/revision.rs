//! The tree of one commit, loaded a folder at a time. Paths are relative to the work tree, which is `""`.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::Path;

use git2::{ErrorClass, ErrorCode, FileMode, ObjectType, Oid, Repository, RevparseMode};
use gruntle::{DirEntry, FileKind};

use super::checkout::Checkout;
use super::unreadable;

const LONGEST_LINK: u64 = 4096;

pub(super) struct Revision {
    repository: Repository,
    checkout: Checkout,
    top: Oid,
    folders: HashMap<String, Folder>,
}

type Folder = BTreeMap<String, Entry>;

#[derive(Clone, Copy)]
enum Entry {
    File(Oid),
    Link(Oid),
    Folder(Oid),
    Submodule(Oid),
}

impl Entry {
    fn of(entry: &git2::TreeEntry<'_>) -> Self {
        match entry.kind() {
            Some(ObjectType::Tree) => Self::Folder(entry.id()),
            Some(ObjectType::Commit) => Self::Submodule(entry.id()),
            _ if entry.filemode() == i32::from(FileMode::Link) => Self::Link(entry.id()),
            _ => Self::File(entry.id()),
        }
    }

    fn kind(self) -> FileKind {
        match self {
            Self::File(_) => FileKind::File,
            Self::Link(_) => FileKind::Symlink,
            Self::Folder(_) | Self::Submodule(_) => FileKind::Dir,
        }
    }
}

impl Revision {
    pub fn open(work_tree: &Path, name: &str) -> io::Result<Self> {
        let repository = Repository::open(work_tree).map_err(unreadable)?;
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
        let checkout = Checkout::new(&repository).map_err(unreadable)?;
        Ok(Self { repository, checkout, top, folders: HashMap::new() })
    }

    pub fn read(&mut self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        match self.entry(path)? {
            Entry::File(id) => self.checkout.convert(&self.repository, path, id, self.blob(id, limit)?),
            _ => Err(io::Error::new(io::ErrorKind::InvalidInput, "not a regular file")),
        }
    }

    pub fn list(&mut self, path: &str) -> io::Result<Vec<DirEntry>> {
        Ok(self.folder(path)?.iter().map(|(name, entry)| DirEntry::new(name, entry.kind())).collect())
    }

    pub fn kind(&mut self, path: &str) -> io::Result<FileKind> {
        Ok(self.entry(path)?.kind())
    }

    pub fn read_link(&mut self, path: &str) -> io::Result<String> {
        match self.entry(path)? {
            Entry::Link(id) => String::from_utf8(self.blob(id, LONGEST_LINK)?).map_err(io::Error::other),
            _ => Err(io::Error::new(io::ErrorKind::InvalidInput, "not a link")),
        }
    }

    fn entry(&mut self, path: &str) -> io::Result<Entry> {
        if path.is_empty() {
            return Ok(Entry::Folder(self.top));
        }
        let (dir, name) = path.rsplit_once('/').unwrap_or(("", path));
        self.load(dir, path)?;
        self.folders[dir].get(name).copied().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn folder(&mut self, dir: &str) -> io::Result<&Folder> {
        self.load(dir, dir)?;
        Ok(&self.folders[dir])
    }

    /// Loads `dir` and the folders above it, on the way to `wanted`.
    fn load(&mut self, dir: &str, wanted: &str) -> io::Result<()> {
        if self.folders.contains_key(dir) {
            return Ok(());
        }
        self.load_one("", self.top)?;
        let mut above = "";
        for end in dir.match_indices('/').map(|(slash, _)| slash).chain([dir.len()]).filter(|&end| end > 0) {
            let path = &dir[..end];
            match self.folders[above].get(path[above.len()..].trim_start_matches('/')).copied() {
                Some(Entry::Folder(id)) => self.load_one(path, id)?,
                Some(Entry::Submodule(commit)) => {
                    let what = format!("{wanted} is in a git submodule at commit {commit}");
                    return Err(io::Error::new(io::ErrorKind::Unsupported, what));
                }
                _ => return Err(io::ErrorKind::NotFound.into()),
            }
            above = path;
        }
        Ok(())
    }

    fn load_one(&mut self, dir: &str, id: Oid) -> io::Result<()> {
        if self.folders.contains_key(dir) {
            return Ok(());
        }
        let tree = self.repository.find_tree(id).map_err(unreadable)?;
        let named =
            tree.iter().map(|entry| (String::from_utf8_lossy(entry.name_bytes()).into_owned(), Entry::of(&entry)));
        // Git refuses to check out such names, but a tree can be made to hold them.
        let folder: Folder =
            named.filter(|(name, _)| !(matches!(&**name, "." | ".." | ".git") || name.contains('/'))).collect();
        if let Some(&Entry::File(attributes)) = folder.get(".gitattributes") {
            self.checkout.add_attributes(&self.repository, dir, attributes).map_err(unreadable)?;
        }
        self.folders.insert(dir.to_owned(), folder);
        Ok(())
    }

    fn blob(&self, id: Oid, limit: u64) -> io::Result<Vec<u8>> {
        let objects = self.repository.odb().map_err(unreadable)?;
        let (size, _) = objects.read_header(id).map_err(unreadable)?;
        if size as u64 > limit {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        Ok(objects.read(id).map_err(unreadable)?.data().to_vec())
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
