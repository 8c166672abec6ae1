//! The cache over the [`Vfs`]. Links and confinement are settled here, so they hold for every host.

use std::hash::BuildHasher;
use std::io;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use foldhash::fast::FixedState;

use super::streams::Streamed;
use super::{Content, Mounts};
use crate::diagnostic::FileId;
use crate::sources::{Shelf, package_around};
use crate::threads::Sharded;
use crate::value::{Str, key_order};
use crate::vfs::{FileKind, Overlay, Vfs, path};

/// As on Linux, a longer chain of links is taken for a cycle.
const MOST_LINKS: u32 = 40;
const RECENT_IDS: usize = 1 << 12;

/// Why a path gives nothing.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Refusal {
    Missing,
    OutsideRoot,
    GitFolder,
    LinkCycle,
    WrongKind(FileKind),
    TooLarge,
    System(Arc<String>),
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::Missing,
            io::ErrorKind::FileTooLarge => Self::TooLarge,
            _ => Self::System(Arc::new(error.to_string())),
        }
    }
}

/// What a path leads to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Target {
    pub real: FileId,
    pub kind: FileKind,
}

/// Names in order. A link's kind is `Symlink`.
pub(crate) type Listing = [(Str, FileKind)];

#[derive(Clone, Default)]
pub(crate) struct Node {
    pub path: Str,
    pub target: OnceLock<Result<Target, Refusal>>,
    pub listing: OnceLock<Result<Arc<Listing>, Refusal>>,
    pub content: OnceLock<Result<Arc<Content>, Refusal>>,
    /// Set when the target depends on more than this path and its parents: on a link or a mount.
    pub indirect: OnceLock<()>,
    /// What git has been found to make of a real path.
    pub is_ignored: OnceLock<bool>,
}

pub(crate) struct Files {
    pub vfs: Overlay,
    pub(crate) shelf: Arc<Shelf>,
    pub(crate) root: Str,
    pub(crate) nodes: boxcar::Vec<Node>,
    pub(crate) ids: Sharded<Str, FileId>,
    pub(crate) mounts: Mounts,
    /// The nodes that are indirect.
    pub(crate) indirect: boxcar::Vec<FileId>,
    /// The last id asked for, by the hash of its path. Finding one here writes to no memory that threads share.
    recent: Box<[AtomicU32]>,
    pub(crate) streamed: Streamed,
    pub(crate) size_limit: u64,
}

impl Files {
    pub(crate) fn new(vfs: Arc<dyn Vfs>, shelf: Arc<Shelf>, root: &str, size_limit: u64) -> Self {
        Self {
            vfs: Overlay::new(vfs),
            shelf,
            root: root.into(),
            nodes: boxcar::Vec::new(),
            ids: Sharded::default(),
            mounts: Mounts::default(),
            indirect: boxcar::Vec::new(),
            recent: (0..RECENT_IDS).map(|_| AtomicU32::default()).collect(),
            streamed: Streamed::default(),
            size_limit: size_limit.min(u32::MAX.into()),
        }
    }

    /// The id of a clean absolute path, whether or not anything is there.
    pub fn id(&self, path: &str) -> FileId {
        let recent = &self.recent[FixedState::default().hash_one(path) as usize % RECENT_IDS];
        let mut id = recent.load(Ordering::Relaxed);
        if self.nodes.get(id as usize).is_none_or(|node| node.path != path) {
            id = self.intern(path).0;
            recent.store(id, Ordering::Relaxed);
        }
        FileId(id)
    }

    fn intern(&self, path: &str) -> FileId {
        if let Some(id) = self.ids.read(path).get(path) {
            return *id;
        }
        *self
            .ids
            .write(path)
            .entry(path.into())
            .or_insert_with_key(|path| FileId(self.nodes.push(Node { path: path.clone(), ..Node::default() }) as u32))
    }

    pub fn path(&self, id: FileId) -> &Str {
        &self.node(id).path
    }

    pub fn mounts(&self) -> &Mounts {
        &self.mounts
    }

    pub(crate) fn node(&self, id: FileId) -> &Node {
        &self.nodes[id.0 as usize]
    }

    /// The folder that may be read around a path, and who has its files: a package, the root or a mapped folder.
    fn home_of<'a>(&'a self, path: &'a str) -> Option<(&'a str, &'a dyn Vfs)> {
        match package_around(path) {
            Some(package) => Some((package, &self.shelf.attached)),
            None if path::is_within(path, &self.root) => Some((&self.root, &self.vfs)),
            None => Some((self.shelf.mapped_around(path)?, &*self.shelf.vfs)),
        }
    }

    pub(crate) fn vfs_at<'a>(&'a self, path: &'a str) -> &'a dyn Vfs {
        self.home_of(path).map_or(&self.vfs, |(_, vfs)| vfs)
    }

    pub(crate) fn target(&self, id: FileId) -> Result<Target, Refusal> {
        self.follow(id, 0)
    }

    fn follow(&self, id: FileId, links: u32) -> Result<Target, Refusal> {
        let node = self.node(id);
        if let Some(known) = node.target.get() {
            return known.clone();
        }
        // Not inside the lock: following a link may come back to this node.
        let target = self.resolve(id, links);
        if links == 0 || target != Err(Refusal::LinkCycle) {
            node.target.get_or_init(|| target.clone());
        }
        target
    }

    /// Settles the folders of a long path from the top down. From the bottom, each would take a frame of the stack.
    fn follow_from_above(&self, id: FileId, links: u32) -> Result<Target, Refusal> {
        const MOST_FRAMES: usize = 16;
        if self.node(id).target.get().is_none() {
            let landings: Vec<&str> = path::ancestors(self.path(id)).step_by(MOST_FRAMES).skip(1).collect();
            let unsettled = |above: &&str| self.node(self.id(above)).target.get().is_none();
            let open = landings.iter().copied().take_while(unsettled).count();
            if landings[..open].iter().rev().any(|above| self.follow(self.id(above), links) == Err(Refusal::LinkCycle))
            {
                self.note_indirect(id);
                return Err(Refusal::LinkCycle);
            }
        }
        self.follow(id, links)
    }

    fn resolve(&self, id: FileId, links: u32) -> Result<Target, Refusal> {
        const LONGEST_PATH: usize = 4096;
        let here = self.path(id).as_str();
        let folder = Target { real: id, kind: FileKind::Dir };
        let elsewhere = |path: &str| {
            self.note_indirect(id);
            if links < MOST_LINKS { self.follow(self.id(path), links + 1) } else { Err(Refusal::LinkCycle) }
        };
        match self.home_of(here).and_then(|(top, _)| path::strip(here, top)) {
            None => return Err(Refusal::OutsideRoot),
            Some("") => return self.vfs_at(here).kind(here).map(|_| folder).map_err(Refusal::from),
            Some(_) if here.len() > LONGEST_PATH || here.contains('\0') => return Err(Refusal::Missing),
            Some(_) => {}
        }
        let name = path::name(here);
        if name.eq_ignore_ascii_case(".git") {
            return Err(Refusal::GitFolder);
        }
        if let Some(mount) = self.mounts.get(here) {
            return elsewhere(&mount.source);
        }
        let parent_id = self.id(path::dir(here));
        let parent = self.follow_from_above(parent_id, links);
        if self.node(parent_id).indirect.get().is_some() {
            self.note_indirect(id);
        }
        let found = parent.and_then(|parent| match parent {
            Target { kind: FileKind::Dir, real } if real != parent_id => elsewhere(&path::child(self.path(real), name)),
            Target { kind: FileKind::Dir, .. } => match self.own_kind(here, parent_id)? {
                FileKind::Symlink => elsewhere(&path::resolve(path::dir(here), &self.vfs_at(here).read_link(here)?)),
                kind => Ok(Target { real: id, kind }),
            },
            _ => Err(Refusal::Missing),
        });
        if found == Err(Refusal::Missing) && self.mounts.leads_to_one(here) { Ok(folder) } else { found }
    }

    fn note_indirect(&self, id: FileId) {
        self.node(id).indirect.get_or_init(|| _ = self.indirect.push(id));
    }

    /// A folder that has been listed answers for its entries, which saves a system call each.
    fn own_kind(&self, here: &str, parent: FileId) -> Result<FileKind, Refusal> {
        let Some(Ok(listing)) = self.node(parent).listing.get() else { return Ok(self.vfs_at(here).kind(here)?) };
        let wanted = path::name(here);
        let found = listing.binary_search_by(|(name, _)| key_order(name, wanted));
        found.map(|index| listing[index].1).map_err(|_| Refusal::Missing)
    }

    /// The entries of a folder as the file system has them, if they are at hand.
    pub fn known_entries(&self, dir: &str) -> Option<&Listing> {
        let node = self.node(*self.ids.read(dir).get(dir)?);
        node.listing.get().filter(|_| node.indirect.get().is_none() && !self.mounts.leads_to_one(dir))?.as_deref().ok()
    }

    /// The entries of a folder, if it has been listed.
    pub fn listed(&self, id: FileId) -> Option<&Listing> {
        self.node(id).listing.get()?.as_deref().ok()
    }

    pub(crate) fn listing(&self, id: FileId) -> Result<&Listing, Refusal> {
        let Target { real, kind } = self.target(id)?;
        let listing = self.node(id).listing.get_or_init(|| {
            let mut entries: Vec<(Str, FileKind)> =
                self.mounts.below(self.path(id)).iter().map(|name| (name.clone(), FileKind::Dir)).collect();
            match kind {
                FileKind::Dir if real != id => entries.extend(self.listing(real)?.iter().cloned()),
                FileKind::Dir => match self.vfs_at(self.path(id)).list(self.path(id)).map_err(Refusal::from) {
                    Err(Refusal::Missing) if !entries.is_empty() => {}
                    listed => {
                        let named = listed?.into_iter().filter(|entry| is_plain_name(&entry.name));
                        entries.extend(named.map(|entry| (entry.name.as_str().into(), entry.kind)));
                    }
                },
                other => return Err(Refusal::WrongKind(other)),
            }
            entries.sort_by(|a, b| a.0.cmp(&b.0));
            entries.dedup_by(|a, b| a.0 == b.0);
            Ok(entries.into())
        });
        listing.as_deref().map_err(Refusal::clone)
    }

    pub(crate) fn content(&self, id: FileId) -> Result<&Content, Refusal> {
        let Target { real, kind } = self.target(id)?;
        if kind != FileKind::File {
            return Err(Refusal::WrongKind(kind));
        }
        let content = self.node(real).content.get_or_init(|| {
            match self.vfs_at(self.path(real)).read(self.path(real), self.size_limit)? {
                bytes if bytes.len() as u64 > self.size_limit => Err(Refusal::TooLarge),
                bytes => Ok(Arc::new(Content::new(real, bytes))),
            }
        });
        content.as_deref().map_err(Refusal::clone)
    }
}

/// A host's listing must not lead the walk back into the folder or out of it.
pub(crate) fn is_plain_name(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains('/')
}
