//! From a reference to the declaration that it names. Each reference is looked up once, and then remembers its node.

use std::sync::atomic::{AtomicU64, Ordering};

use super::declaration::{Name, Space};
use super::module::Graph;
use super::scope::is_reserved;
use crate::syntax::Step;
use crate::value::key_order;

/// Tells one graph from all others, since files and their references may be part of several.
#[derive(Debug)]
pub(super) struct GraphId(u64);

impl Default for GraphId {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// What a reference starts with.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub node: usize,
    /// How many steps of the reference say so: one or two.
    pub taken: usize,
    pub is_resource: bool,
}

impl Target {
    /// A note holds a target in this many bits, and its graph in the others.
    const BITS: u32 = 22;

    fn packed(self) -> Option<u64> {
        let bits = (self.node as u64) << 2 | (self.taken as u64 - 1) << 1 | u64::from(self.is_resource);
        (bits >> Self::BITS == 0).then_some(bits)
    }

    fn unpacked(note: u64) -> Self {
        let bits = (note & ((1 << Self::BITS) - 1)) as usize;
        Self { node: bits >> 2, taken: 1 + (bits >> 1 & 1), is_resource: bits & 1 == 1 }
    }
}

impl Graph {
    pub fn find(&self, name: Name<&str>) -> Option<usize> {
        let order = |it: &Name| {
            (it.space.cmp(&name.space))
                .then_with(|| key_order(&it.kind, name.kind))
                .then_with(|| key_order(&it.name, name.name))
        };
        self.nodes.binary_search_by(|node| order(&node.name)).ok()
    }

    /// None if the reference names no declaration.
    #[inline]
    pub fn target(&self, root: &str, steps: &[Step]) -> Option<Target> {
        let note = steps.first()?.resolution.get();
        if note >> Target::BITS == self.id.0 { Some(Target::unpacked(note)) } else { self.look_up_target(root, steps) }
    }

    fn look_up_target(&self, root: &str, steps: &[Step]) -> Option<Target> {
        let (name, taken) = Name::referred_to(root, steps).filter(|_| !is_reserved(root))?;
        let is_resource = matches!(name.space, Space::Resource | Space::Data | Space::Ephemeral);
        let target = Target { node: self.find(name)?, taken, is_resource };
        if let Some(bits) = target.packed() {
            steps.first()?.resolution.set(self.id.0 << Target::BITS | bits);
        }
        Some(target)
    }

    /// The nodes of some spaces, which lie together.
    pub fn nodes_in(&self, from: Space, to: Space) -> std::ops::Range<usize> {
        let start = self.nodes.partition_point(|node| node.name.space < from);
        start..self.nodes.partition_point(|node| node.name.space <= to)
    }
}
