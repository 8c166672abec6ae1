//! The copies that stacks would generate, each a link from its destination to its source.

use crate::hashing::HashMap;
use crate::value::{Str, Value};
use crate::vfs::path;

/// The copy that a stack would generate at some path.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Mount {
    pub source: Str,
    /// What Terragrunt would write to `terragrunt.values.hcl` in the copy.
    pub values: Option<Value>,
    /// The folder of the stack.
    pub stack: Str,
    pub has_autoinclude: bool,
}

impl Mount {
    /// Values that are equal may still differ in their marks and places.
    fn is_same(&self, other: &Self) -> bool {
        self == other && self.values.iter().zip(&other.values).all(|(a, b)| a.is_interchangeable(b))
    }
}

/// A path that is a copy, or that leads to one.
#[derive(Clone, Default)]
struct Stop {
    mount: Option<Mount>,
    /// The entries that lead on.
    ways: Vec<Str>,
}

#[derive(Clone, Default)]
pub(crate) struct Mounts(HashMap<Str, Stop>);

impl Mounts {
    pub fn insert(&mut self, at: &str, mount: Mount) {
        let mut is_new = !self.leads_to_one(at);
        self.0.entry(at.into()).or_default().mount = Some(mount);
        for (below, above) in path::ancestors(at).zip(path::ancestors(at).skip(1)) {
            if !std::mem::replace(&mut is_new, !self.leads_to_one(above)) {
                break;
            }
            self.0.entry(above.into()).or_default().ways.push(path::name(below).into());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, at: &str) -> Option<&Mount> {
        self.0.get(at)?.mount.as_ref()
    }

    pub fn has(&self, at: &str) -> bool {
        self.get(at).is_some()
    }

    /// Whether a copy is at `dir` or below it.
    pub fn leads_to_one(&self, dir: &str) -> bool {
        self.0.contains_key(dir)
    }

    /// The entries of `dir` that are copies or lead to one.
    pub(crate) fn below(&self, dir: &str) -> &[Str] {
        self.0.get(dir).map_or(&[], |stop| &stop.ways)
    }

    /// The same copies in a tree whose paths are as `shown` gives them.
    pub fn moved(&self, shown: &dyn Fn(&str) -> String) -> Self {
        let mut moved = Self::default();
        for (at, mount) in self.iter() {
            let stack = shown(&mount.stack).into();
            moved.insert(&shown(at), Mount { source: shown(&mount.source).into(), stack, ..mount.clone() });
        }
        moved
    }

    /// In no order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Mount)> {
        self.0.iter().filter_map(|(at, stop)| Some((at.as_str(), stop.mount.as_ref()?)))
    }

    /// The paths at which `other` has another copy, or none, or the only one.
    pub(crate) fn differences(&self, other: &Self) -> Vec<String> {
        let changed = self.iter().filter(|(at, mount)| other.get(at).is_none_or(|other| !mount.is_same(other)));
        changed.chain(other.iter().filter(|(at, _)| !self.has(at))).map(|(at, _)| at.to_owned()).collect()
    }
}
