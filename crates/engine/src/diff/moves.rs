//! Gives each object the address that it has in the older version, so that a pure rename compares as equal.

use std::collections::BTreeSet;

use super::meaning::Meaning;
use crate::address::Address;
use crate::limits::cost;
use crate::terraform::{Attributes, Instance, Module, Refactoring, Resolver, SettingKey, SettingKind};
use crate::value::Str;
use crate::world::Run;

pub(super) struct Moves<'a> {
    /// The older version, and the refactorings that it has already applied.
    earlier: Option<(&'a Meaning, &'a BTreeSet<Refactoring>)>,
    /// The `moved` blocks that the older version lacks, outermost first.
    new: Vec<Move>,
    /// Those of every module instance, with whole addresses.
    pub refactorings: BTreeSet<Refactoring>,
}

struct Move {
    from: Str,
    to: Str,
}

impl Move {
    fn undo(&self, address: &str) -> Option<Str> {
        Address(address).moved(&self.to, &self.from).map(Str::from)
    }
}

impl<'a> Moves<'a> {
    pub fn new(earlier: Option<(&'a Meaning, &'a BTreeSet<Refactoring>)>) -> Self {
        Self { earlier, new: Vec::new(), refactorings: BTreeSet::new() }
    }

    pub fn renames_anything(&self) -> bool {
        !self.new.is_empty()
    }

    fn was_there(&self, address: &str) -> bool {
        self.earlier.is_some_and(|(earlier, _)| {
            let first = SettingKey::new(SettingKind::Provider, "").owned_by(address);
            let owner = earlier.settings.range(first..).next().map(|(key, _)| &key.owner);
            earlier.prior.within(address).next().is_some()
                || owner.is_some_and(|owner| Address(owner).is_within(address))
        })
    }
}

impl Resolver for Moves<'_> {
    fn enter(&mut self, _: &mut Run, prefix: &str, module: &Module) {
        let mut refactorings = module.refactorings().peekable();
        let Some(_) = refactorings.peek() else { return };
        let earlier_prefix = prefix.strip_suffix('.').map(|module| self.origin(module) + ".").unwrap_or_default();
        for refactoring in refactorings {
            let known = refactoring.under(&earlier_prefix);
            let is_new = self.earlier.is_some_and(|(_, applied)| !applied.contains(&known));
            if let (true, Refactoring::Moved { from, to }) = (is_new, refactoring.under(prefix)) {
                self.new.push(Move { from, to });
            }
            self.refactorings.insert(known);
        }
    }

    fn resolve(&mut self, run: &mut Run, instance: &Instance) -> Attributes {
        run.count(cost::visiting(self.new.len() as u64));
        instance.after_apply(&self.origin(&instance.address))
    }

    fn origin(&self, address: &str) -> Str {
        /// No real chain of renames is longer, and a cycle of them must end.
        const LONGEST_CHAIN: usize = 16;
        let undo = |address: &Str| self.new.iter().rev().find_map(|it| it.undo(address));
        let chain = std::iter::successors(Some(Str::from(address)).filter(|_| !self.new.is_empty()), undo);
        chain.take(LONGEST_CHAIN).find(|earlier| self.was_there(earlier)).unwrap_or_else(|| address.into())
    }
}
