//! The state that applying the old configuration leaves, and the `moved` blocks that rearrange it.

use std::collections::BTreeMap;
use std::ops::Bound;

use super::{ArgumentDigest, KeyedHasher};
use crate::address::{ANY_KEY, Address};
use crate::hashing::HashSet;
use crate::limits::cost;
use crate::terraform::{Evaluation, Family, Mode, Module, NamedFiles, Refactoring, settled};
use crate::value::{Str, Value};
use crate::world::Run;

/// The type under which a module that is not analysed stands among the resources.
pub(super) const UNREAD: &str = "module";

/// The old value of an argument.
#[derive(Clone, Debug)]
pub(crate) enum Old {
    Value(Value),
    Digest(ArgumentDigest),
    /// A snapshot has left it out.
    Withheld,
}

impl Old {
    pub fn value(&self) -> Option<&Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Stored {
    /// Where it was before any move.
    pub address: Str,
    /// The resource type.
    pub kind: Str,
    /// In name order, without those that are not set.
    pub arguments: Vec<(Str, Old)>,
    /// The digests of the files that they name.
    pub named_files: Option<Old>,
}

impl Stored {
    pub fn family(&self) -> Family {
        Family::of_type(&self.kind)
    }

    pub fn get(&self, name: &str) -> Option<&Old> {
        let index = self.arguments.binary_search_by(|(known, _)| known.as_str().cmp(name)).ok()?;
        Some(&self.arguments[index].1)
    }

    pub fn digest(&self, hasher: &KeyedHasher, name: &str, old: &Old) -> Option<ArgumentDigest> {
        match old {
            Old::Value(value) => Some(hasher.argument(self.family(), name, value)),
            Old::Digest(digest) => Some(digest.clone()),
            Old::Withheld => None,
        }
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.named_files.iter().chain(self.arguments.iter().map(|(_, old)| old)).filter_map(Old::value)
    }

    /// Whether the files that it names may be other than `new`.
    pub(super) fn names_other_files(&self, new: Option<&NamedFiles>, hasher: &KeyedHasher) -> bool {
        match (&self.named_files, new) {
            (Some(Old::Value(old)), Some(new)) => !old.is_identical(&new.digests),
            (Some(Old::Digest(old)), Some(new)) => *old != hasher.argument(self.family(), "", &new.digests),
            (old, new) => old.is_some() || new.is_some(),
        }
    }

    /// Whether the two are known to differ.
    fn differs(&self, other: &Self, hasher: &KeyedHasher) -> bool {
        let differs = |((name, old), (other_name, new)): (&(Str, Old), &(Str, Old))| match (old, new) {
            _ if name != other_name => true,
            (Old::Value(old), Old::Value(new))
                if old.is_identical(new) && (old.deep_marks() | new.deep_marks()).is_empty() =>
            {
                false
            }
            _ => self.digest(hasher, name, old).zip(other.digest(hasher, name, new)).is_some_and(|(a, b)| a != b),
        };
        let files = [self, other].map(|it| it.named_files.as_ref().map(|files| it.digest(hasher, "", files)));
        self.kind != other.kind
            || match files {
                [Some(old), Some(new)] => old.zip(new).is_some_and(|(old, new)| old != new),
                [old, new] => old.is_some() != new.is_some(),
            }
            || self.arguments.len() != other.arguments.len()
            || self.arguments.iter().zip(&other.arguments).any(differs)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Prior {
    /// By present address.
    pub objects: BTreeMap<Str, Stored>,
    /// It may hold objects that are not listed.
    pub is_partial: bool,
}

impl Prior {
    /// The state after an apply of what was evaluated.
    pub fn of(evaluation: &Evaluation) -> Self {
        Self::renamed(evaluation, &|address| address.into())
    }

    /// The same with each object at the address that `rename` gives, unless another is there.
    pub fn renamed(evaluation: &Evaluation, rename: &dyn Fn(&str) -> Str) -> Self {
        let mut prior = Self { objects: BTreeMap::new(), is_partial: evaluation.is_partial };
        let managed = evaluation.instances.iter().filter(|instance| instance.resource.mode == Mode::Managed);
        let resources = managed.map(|it| (&it.address, it.resource.kind.clone(), &it.arguments, &it.named_files));
        let modules = evaluation.unread.iter().map(|it| (&it.address, UNREAD.into(), &it.arguments, &it.named_files));
        for (address, kind, arguments, files) in resources.chain(modules) {
            let mut address = rename(address);
            if prior.objects.contains_key(&address) {
                address.push_str(ANY_KEY);
            }
            let (family, arguments) = (Family::of_type(&kind), settled(arguments, &address));
            let set = arguments
                .entries()
                .filter(|(name, value)| !value.is_null() || super::compare::form(family, name, value).is_some());
            let arguments = set.map(|(name, value)| (name.into(), Old::Value(value.clone()))).collect();
            let named_files = files.as_ref().map(|files| Old::Value(files.digests.clone()));
            prior.objects.insert(address.clone(), Stored { address, kind, arguments, named_files });
        }
        prior
    }

    /// The addresses of the objects that only one has, or that have different arguments.
    pub fn differing<'a>(&'a self, new: &'a Self, hasher: &'a KeyedHasher) -> impl Iterator<Item = &'a Str> {
        let is_new =
            |(address, new): &(&Str, &Stored)| self.objects.get(*address).is_none_or(|old| old.differs(new, hasher));
        let gone = self.objects.keys().filter(|address| !new.objects.contains_key(*address));
        new.objects.iter().filter(is_new).map(|(address, _)| address).chain(gone)
    }

    /// The blocks whose number of instances is not known.
    pub fn uncounted(&self) -> Unlisted {
        let mut unlisted = Unlisted::default();
        self.objects.keys().for_each(|address| unlisted.add(address, false));
        unlisted
    }

    /// Whether there may be an object at `address` that is not listed, because it is inside a module that is not read.
    pub fn may_hide(&self, address: &str) -> bool {
        let bare = Address(address).without_keys();
        let mut unread =
            self.objects.values().filter(|object| object.kind == UNREAD).map(|it| Address(&it.address).without_keys());
        self.is_partial || unread.any(|module| module != bare && Address(&bare).is_within(&module))
    }

    fn starting_with(&self, start: String) -> impl Iterator<Item = &Str> {
        let keys = self.objects.range::<str, _>((Bound::Included(start.as_str()), Bound::Unbounded));
        keys.map(|(key, _)| key).take_while(move |key| key.starts_with(&start))
    }

    /// The addresses of one instance: its own, or those of what a module holds.
    fn inside<'a>(&'a self, instance: &str) -> impl Iterator<Item = &'a Str> + use<'a> {
        let itself = self.objects.get_key_value(instance).map(|(key, _)| key);
        itself.into_iter().chain(self.starting_with(format!("{instance}.")))
    }

    /// The addresses of one instance, or of all instances of a block.
    pub fn within<'a>(&'a self, address: &str) -> impl Iterator<Item = &'a Str> + use<'a> {
        self.inside(address).chain(self.starting_with(format!("{address}[")))
    }

    /// Applies the `moved` blocks of the module instance whose addresses start with `prefix`.
    pub(super) fn apply_moves(&mut self, run: &mut Run, prefix: &str, module: &Module) {
        let moves: Vec<(String, String)> = (module.refactorings())
            .filter_map(|refactoring| match refactoring {
                Refactoring::Moved { from, to } => Some(([prefix, from].concat(), [prefix, to].concat())),
                _ => None,
            })
            .collect();
        // A move into a module's own inside, or a cycle of moves, must not take the same object twice.
        let mut taken = HashSet::default();
        let mut has_moved = !moves.is_empty();
        while std::mem::take(&mut has_moved) {
            for (index, (from, to)) in moves.iter().enumerate() {
                let sources: Vec<Str> = self.within(from).cloned().collect();
                if let Err(fault) = run.spend(cost::MEMBER * (1 + sources.len() as u64)) {
                    return run.report(fault);
                }
                for source in sources {
                    let target = Address(&source).moved(from, to).map(Str::from);
                    let Some(target) = target.filter(|it| !self.objects.contains_key(it)) else { continue };
                    let is_new = self.objects.get(&source).is_some_and(|it| taken.insert((index, it.address.clone())));
                    has_moved |= is_new && self.shift(&source, target);
                }
            }
        }
    }

    /// Adding `count` keeps what was there as the first instance, and removing `count` keeps that one. `address` is
    /// that of a resource or module instance.
    pub(super) fn move_implicitly(&mut self, address: &str) {
        let last = Address(address).last();
        let old = match last.key {
            "[0]" => last.block().to_owned(),
            "" if !self.objects.contains_key(address) => format!("{address}[0]"),
            _ => return,
        };
        let sources: Vec<Str> = self.inside(&old).cloned().collect();
        if self.inside(address).next().is_none() {
            for source in sources {
                self.shift(&source, [address, &source[old.len()..]].concat().into());
            }
        }
    }

    fn shift(&mut self, from: &str, to: Str) -> bool {
        self.objects.remove(from).map(|object| self.objects.insert(to, object)).is_some()
    }
}

/// The blocks whose instances one side cannot list, so that what only the other side has may still be on both.
#[derive(Default)]
pub(crate) struct Unlisted(HashSet<String>);

impl Unlisted {
    pub fn add(&mut self, address: &str, is_unread_module: bool) {
        if let Some(block) = Address(address).uncounted_block() {
            self.0.insert(block.without_keys());
        } else if is_unread_module {
            self.0.insert(Address(address).without_keys());
        }
    }

    pub fn add_block(&mut self, address: &str) {
        self.0.insert(Address(address).without_keys());
    }

    pub fn covers(&self, address: &str) -> bool {
        let bare = if self.0.is_empty() { return false } else { Address(address).without_keys() };
        Address(&bare).steps().any(|step| self.0.contains(step.address))
    }
}
