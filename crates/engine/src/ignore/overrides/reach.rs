//! An entry of `ignore_changes` reaches every instance of its block, in every unit that loads the module. This says
//! whether it is safe for those that the plan does not show.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use crate::address::Address;
use crate::diagnostic::{Fault, Result, codes, fault};
use crate::ignore::declarations::{BlockId, Declarations};
use crate::ignore::other_units::{Caller, OtherUnits};
use crate::ignore::outcome::Obstacle;
use crate::ignore::override_file::{Lifetime, OVERRIDE_FILE};
use crate::ignore::plan::PlanJson;
use crate::ignore::rules::RuleSet;
use crate::value::ExactPath;
use crate::vfs::path;
use crate::world::World;

pub(super) struct Reach<'a> {
    world: &'a World,
    plan: &'a PlanJson<'a>,
    rule_set: &'a RuleSet,
    declarations: &'a Declarations,
    others: &'a OtherUnits<'a>,
    /// The address of each block in each call of its module.
    calls: BTreeMap<BlockId<'a>, Vec<&'a str>>,
    /// For each block, an instance that the plan leaves out.
    unplanned: OnceCell<Result<BTreeMap<BlockId<'a>, String>>>,
    /// For each folder, the first reason why its override must not be written.
    pub refusals: BTreeMap<&'a str, Fault>,
}

impl<'a> Reach<'a> {
    pub fn new(
        world: &'a World,
        plan: &'a PlanJson<'a>,
        rule_set: &'a RuleSet,
        declarations: &'a Declarations,
        others: &'a OtherUnits<'a>,
    ) -> Self {
        let mut calls = BTreeMap::<_, Vec<_>>::new();
        for (block, declared) in &declarations.declared {
            calls.entry(declared.id()).or_default().push(block.as_str());
        }
        Self {
            world,
            plan,
            rule_set,
            declarations,
            others,
            calls,
            unplanned: OnceCell::new(),
            refusals: BTreeMap::new(),
        }
    }

    /// Whether this unit's rules ask for the entry on every instance that it reaches here.
    pub fn is_wanted(&self, id: BlockId<'a>, path: &ExactPath) -> bool {
        let mut calls = self.calls.get(&id).into_iter().flatten();
        calls.all(|block| self.rule_set.rules.iter().any(|rule| rule.covers(block, path)))
    }

    /// How long an entry may stay that is safe for the plan's own instances for `lifetime`.
    pub fn admit(
        &mut self,
        id: BlockId<'a>,
        path: &ExactPath,
        lifetime: Lifetime,
    ) -> std::result::Result<Lifetime, Obstacle> {
        let is_lasting = lifetime == Lifetime::Lasting && self.is_wanted(id, path);
        if !is_lasting && let Some(fault) = self.hides_unplanned(id, path) {
            self.refusals.entry(id.dir).or_insert(fault);
            return Err(Obstacle::InstanceNotPlanned);
        }
        let others = self.others;
        let exposed: Vec<_> = others.loading(id.dir).filter(|it| !is_lasting || !it.wants(id.address, path)).collect();
        if exposed.is_empty() || others.are_idle {
            return Ok(if is_lasting && exposed.is_empty() { Lifetime::Lasting } else { Lifetime::OneRun });
        }
        let (file, units) = (self.file(id), self.names(exposed));
        let fault = fault!(codes::OVERRIDE_BLOCKED, "`{path}` in {file} would also hide changes of {units}");
        let help = match is_lasting {
            true => "give every unit that loads this module the rule in gruntle.hcl, or",
            false => "the entry hides more than the rules ask, so it is safe for this plan alone:",
        };
        let help = format!("{help} pass `--own-checkout` if no other unit runs in this checkout");
        self.refusals.entry(id.dir).or_insert(fault.help(help));
        Err(Obstacle::SharedModule)
    }

    /// Refuses the loss of an existing entry that another unit's rules ask for.
    pub fn check_dropped(&mut self, id: BlockId<'a>, path: &ExactPath) {
        let relying: Vec<_> = self.others.loading(id.dir).filter(|caller| caller.wants(id.address, path)).collect();
        if relying.is_empty() || self.others.are_idle {
            return;
        }
        let (file, units) = (self.file(id), self.names(relying));
        let fault = fault!(codes::OVERRIDE_BLOCKED, "`{path}` in {file} is there for {units}, and hides changes here");
        let help = "give this unit the rule too, or run `gruntle ignore --remove-override` on the module's folder";
        self.refusals.entry(id.dir).or_insert(fault.help(help.to_owned()));
    }

    pub fn is_shared(&self, dir: &str) -> bool {
        self.others.loading(dir).next().is_some()
    }

    fn hides_unplanned(&self, id: BlockId<'a>, path: &ExactPath) -> Option<Fault> {
        let by_block =
            |address: String| Some((self.declarations.declared.get(&Address(&address).without_keys())?.id(), address));
        let read = || Ok(self.plan.unplanned()?.into_iter().filter_map(by_block).collect());
        let instance = match self.unplanned.get_or_init(read) {
            Ok(unplanned) => unplanned.get(&id)?,
            Err(fault) => return Some(fault.clone()),
        };
        let fault = fault!(
            codes::OVERRIDE_BLOCKED,
            "`{path}` would also hide changes of {instance}, which the plan leaves out"
        );
        Some(fault.help("write the override from a plan made without `-target` or `-exclude`".to_owned()))
    }

    fn file(&self, id: BlockId) -> String {
        self.world.display(&path::child(id.dir, OVERRIDE_FILE))
    }

    fn names(&self, callers: Vec<&Caller>) -> String {
        const MOST_NAMED: usize = 3;
        let units: BTreeSet<&str> = callers.iter().map(|caller| caller.unit.as_str()).collect();
        let named: Vec<String> = units.iter().take(MOST_NAMED).map(|unit| self.world.display(unit)).collect();
        match units.len() - named.len() {
            0 => named.join(", "),
            more => format!("{} and {more} more", named.join(", ")),
        }
    }
}
