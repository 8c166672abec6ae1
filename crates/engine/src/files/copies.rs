//! A cache that starts from another, with the same id for each path. What was worked out from one can then serve both.

use super::cache::Node;
use super::{Files, Read, Refusal};
use crate::diagnostic::FileId;

impl Files {
    /// Takes over all that `other` knows. This cache must be empty, and then hear of each path at which the two differ.
    pub fn copy_from(&mut self, other: &Self) {
        self.add_nodes(other, |node| Node { is_ignored: Default::default(), ..node.clone() });
        (self.mounts, self.streamed) = (other.mounts.clone(), other.streamed.clone());
    }

    /// Takes over the ids and the stacks' copies of the same tree at another place. This cache must be empty.
    pub fn number_like(&mut self, other: &Self, shown: &dyn Fn(&str) -> String) {
        self.add_nodes(other, |node| Node { path: shown(&node.path).into(), ..Node::default() });
        self.mounts = other.mounts.moved(shown);
    }

    fn add_nodes(&mut self, other: &Self, copy: impl Fn(&Node) -> Node) {
        for (index, node) in other.nodes.iter() {
            // Another thread may be about to fill a place before this one.
            while self.nodes.count() < index {
                self.nodes.push(Node::default());
            }
            let (id, node) = (FileId(index as u32), copy(node));
            self.ids.write(&node.path).insert(node.path.clone(), id);
            if node.indirect.get().is_some() {
                self.indirect.push(id);
            }
            self.nodes.push(node);
        }
    }

    /// Whether a read is seen to give the same in a cache that is numbered like this one.
    pub fn agrees_with(&self, other: &Self, read: Read) -> bool {
        let id = read.id();
        match (self.target(id), other.target(id)) {
            (Err(Refusal::Missing), Err(Refusal::Missing)) => true,
            (Ok(own), Ok(others)) if own == others => match () {
                _ if read == Read::listing(id) => self.listing(id) == other.listing(id),
                _ if read == Read::content(id) => {
                    self.content(id).is_ok_and(|own| other.content(id).is_ok_and(|it| it.bytes() == own.bytes()))
                }
                _ => true,
            },
            _ => false,
        }
    }
}
