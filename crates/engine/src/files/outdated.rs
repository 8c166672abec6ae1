//! Changes that nobody has reported, found by looking at everything again.

use super::cache::Node;
use super::{Content, Files, Listing, Refusal};
use crate::diagnostic::FileId;
use crate::threads::par_map;
use crate::value::Str;
use crate::vfs::{FileKind, Shareable, path};

impl Files {
    /// The paths of which this cache knows something that `fresh`, a new one over the same files, finds to be otherwise.
    /// `is_other` is asked about each file that is the same in both.
    pub fn outdated(&self, fresh: &Self, is_other: impl Fn(FileId, FileId) -> bool + Shareable) -> Vec<String> {
        let known: Vec<(usize, &Node)> = self.nodes.iter().filter(|(_, node)| node.target.get().is_some()).collect();
        let outdated = par_map(&known, |&(index, node)| {
            let (own, id) = (FileId(index as u32), fresh.id(&node.path));
            let place = |files: &Self, id| files.target(id).map(|it| (files.path(it.real).clone(), it.kind));
            let is_copy = path::ancestors(&node.path).any(|above| self.mounts.has(above));
            if is_copy || (self.mounts.leads_to_one(&node.path) && fresh.target(id).is_err()) {
                return Vec::new();
            }
            let is_rewritten = node.content.get().is_some_and(|content| {
                let bytes = content.as_ref().map(|it| it.bytes()).map_err(Refusal::clone);
                bytes != fresh.content(id).map(Content::bytes) || is_other(own, id)
            });
            if is_rewritten || self.streamed.has(own) || place(self, own) != place(fresh, id) {
                return vec![node.path.to_string()];
            }
            let Some(Ok(before)) = node.listing.get().filter(|_| node.indirect.get().is_none()) else {
                return Vec::new();
            };
            let after = fresh.listing(id).unwrap_or_default();
            let lacks = |entries: &Listing, entry: &(Str, FileKind)| {
                entries.binary_search_by(|it| it.0.cmp(&entry.0)).ok().is_none_or(|at| entries[at].1 != entry.1)
            };
            let odd = before.iter().filter(|it| lacks(after, it)).chain(after.iter().filter(|it| lacks(before, it)));
            odd.map(|(name, _)| path::child(&node.path, name)).filter(|at| !self.mounts.leads_to_one(at)).collect()
        });
        outdated.concat()
    }
}
