//! What each value of a module is computed from, as a graph that shares what values have in common.

use crate::diagnostic::FileId;
use crate::hashing::HashSet;
use crate::limits::cost;
use crate::value::Str;
use crate::world::Run;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Feed {
    File(FileId),
    /// The names in a folder.
    Folder(FileId),
    /// A variable of the root module.
    Variable(Str),
    /// A resource, a data source or a module that is not analysed: one instance, or all if the address has no last key.
    Resource {
        address: Str,
        attribute: Option<Str>,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FeedId(u32);

impl FeedId {
    pub const NOTHING: Self = Self(0);
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Feeds {
    /// Each has a feed of its own or none, and what lies behind it. The id of one is its index plus one.
    nodes: Vec<(Option<Feed>, Vec<FeedId>)>,
}

impl Feeds {
    fn push(&mut self, feed: Option<Feed>, behind: Vec<FeedId>) -> FeedId {
        self.nodes.push((feed, behind));
        FeedId(self.nodes.len() as u32)
    }

    pub(super) fn add(&mut self, feed: Feed, behind: FeedId) -> FeedId {
        self.push(Some(feed), Vec::from_iter(Some(behind).filter(|behind| *behind != FeedId::NOTHING)))
    }

    pub(super) fn join(&mut self, mut parts: Vec<FeedId>) -> FeedId {
        parts.retain(|part| *part != FeedId::NOTHING);
        parts.sort_unstable();
        parts.dedup();
        match parts[..] {
            [] => FeedId::NOTHING,
            [only] => only,
            _ => self.push(None, parts),
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Feed> {
        self.nodes.iter().filter_map(|(feed, _)| feed.as_ref())
    }

    /// The feeds of a value, some perhaps twice. It looks behind a resource if `through` accepts its address.
    pub fn of(&self, run: &mut Run, start: FeedId, through: &dyn Fn(&str) -> bool) -> Vec<&Feed> {
        let (mut found, mut seen, mut open) = (Vec::new(), HashSet::default(), vec![start]);
        while let Some(id) = open.pop() {
            let node = (id.0 as usize).checked_sub(1).and_then(|index| self.nodes.get(index));
            let Some((feed, behind)) = node.filter(|_| seen.insert(id)) else { continue };
            if let Err(fault) = run.spend(cost::MEMBER * (1 + behind.len() as u64)) {
                run.report(fault);
                break;
            }
            found.extend(feed);
            if !matches!(feed, Some(Feed::Resource { address, .. }) if !through(address)) {
                open.extend(behind.iter().rev());
            }
        }
        found
    }
}
