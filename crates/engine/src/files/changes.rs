//! Which earlier reads no longer hold once some paths have changed.

use super::cache::{Files, Refusal, Target};
use super::{Mounts, Read};
use crate::diagnostic::FileId;
use crate::hashing::HashSet;
use crate::vfs::{FileKind, path};

/// The reads that would now give something else.
#[derive(Debug, Default)]
pub(crate) struct Changes {
    /// A flag for each possible read, since every record of the tree is tested against it.
    stale: Vec<bool>,
    /// The same reads as a list.
    listed: Vec<Read>,
    /// The host may answer an impure call otherwise.
    pub is_host_other: bool,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.stale.is_empty() && !self.is_host_other
    }

    pub fn contains(&self, read: Read) -> bool {
        self.stale.get(read.index()).is_some_and(|stale| *stale)
    }

    pub(crate) fn reads(&self) -> &[Read] {
        &self.listed
    }

    pub(crate) fn insert(&mut self, read: Read) {
        self.stale.resize(self.stale.len().max(read.index() + 1), false);
        self.stale[read.index()] = true;
        self.listed.push(read);
    }
}

impl Files {
    /// Replaces the stacks' copies.
    pub fn remount(&mut self, mounts: Mounts) -> Changes {
        let paths = std::mem::replace(&mut self.mounts, mounts).differences(&self.mounts);
        let mut changes = self.refresh(&paths);
        paths.iter().for_each(|at| changes.insert(Read::listing(self.id(at))));
        changes
    }

    /// Looks again at everything that these paths could have changed, and compares it with what was known.
    pub(crate) fn refresh(&mut self, paths: &[String]) -> Changes {
        let mut changes = Changes::default();
        if paths.is_empty() {
            return changes;
        }
        // A file that is still a file has nothing below it, and changes no folder above it.
        let moved: HashSet<&str> = paths.iter().map(String::as_str).filter(|at| !self.stays_a_file(at)).collect();
        let mut suspects: Vec<FileId> = paths.iter().filter_map(|changed| self.known(changed)).collect();
        suspects.extend(self.within(&moved));
        for &id in &suspects {
            let was_read = self.nodes.get_mut(id.0 as usize).and_then(|node| node.content.take()).is_some();
            if self.streamed.forget(id) || was_read {
                changes.insert(Read::content(id));
            }
        }
        suspects
            .extend(moved.iter().flat_map(|changed| path::ancestors(changed)).filter_map(|above| self.known(above)));
        suspects.extend(self.indirect.iter().map(|(_, id)| *id));

        suspects.sort_unstable();
        suspects.dedup();
        let before: Vec<_> = (suspects.into_iter())
            .filter_map(|id| {
                self.nodes.get_mut(id.0 as usize).map(|node| (id, node.target.take(), node.listing.take()))
            })
            .collect();
        for (id, target, listing) in before {
            let Some(target) = target else { continue };
            if target != self.target(id) {
                [Read::probe, Read::listing, Read::content].into_iter().for_each(|read| changes.insert(read(id)));
            }
            if target.is_ok_and(|target| changes.contains(Read::content(target.real))) {
                changes.insert(Read::content(id));
            }
            if listing.is_some_and(|listing| listing.as_deref().map_err(Refusal::clone) != self.listing(id)) {
                changes.insert(Read::listing(id));
            }
        }
        changes
    }

    fn known(&self, path: &str) -> Option<FileId> {
        self.ids.read(path).get(path).copied()
    }

    fn stays_a_file(&self, changed: &str) -> bool {
        let was = self.known(changed).map(|id| (id, self.node(id).target.get()));
        matches!(was, Some((id, Some(Ok(Target { real, kind: FileKind::File })))) if id == *real)
            && crate::vfs::Vfs::kind(&self.vfs, changed).is_ok_and(|kind| kind == FileKind::File)
    }

    fn within(&self, folders: &HashSet<&str>) -> impl Iterator<Item = FileId> {
        let nodes = self.nodes.iter().take_while(|_| !folders.is_empty());
        let below = nodes.filter(|(_, node)| path::ancestors(&node.path).any(|at| folders.contains(at)));
        below.map(|(index, _)| FileId(index as u32))
    }
}
