//! Decides which hits `ignore_changes` can keep, and gathers the entries for each module's override file.

mod spell;
mod text;

use std::collections::BTreeMap;

use spell::{is_aligned, spellings};
pub(crate) use text::{OVERRIDE_FILE, Written, not_ours, read_override};

use super::answer::{OnApply, OverrideFile, PlanAction, RuleSource};
use super::changes::{Hit, Screen, members, same};
use super::rules::{Matcher, Target};
use super::schema::is_computed;
use super::sources::{Declared, Sources};
use super::verdict::{Verdict, key_of};
use crate::value::{ExactPath, Key, Value};
use crate::vfs::path;
use crate::world::{HashMap, HashSet, World};

/// What apply does to a hit, and why.
pub(super) type Fate = (OnApply, Option<&'static str>);

const REPLACED: &str = "the resource is replaced, and the new object starts from the configuration alone";
const COMPUTED: &str = "the provider computes this attribute, so `ignore_changes` has no hold on it";
const ENTANGLED: &str = "`ignore_changes` can name only the whole collection, which would hide a real change too";
const SHARED: &str = "`ignore_changes` covers every instance of a block, and would hide a real change in another";
const UNHEEDED: &str = "the plan changes it in spite of the provider's rule";
pub(super) const STALE: &str = "by a new plan; this one was made without the rule";
const ONE_RUN: &str = "for this run only";

/// Entries of `ignore_changes`, each with whether it is good for one run only.
pub(crate) type Entries = BTreeMap<ExactPath, bool>;

pub(super) struct Outcome<'s> {
    /// For each verdict, the fate of each hit.
    pub fates: Vec<Vec<Fate>>,
    /// By folder and resource.
    entries: BTreeMap<(&'s str, &'s str), (&'s Declared, Entries)>,
}

/// `screens` holds one screen for each verdict.
pub(super) fn decide<'s>(
    matcher: &Matcher,
    sources: &'s Sources,
    verdicts: &[Verdict<'s>],
    screens: &[Screen],
) -> Outcome<'s> {
    let mut entries = carried_over(matcher, sources);
    // One override covers all instances of a block, in every call of its module.
    let mut blocks = BTreeMap::<(&str, &str), Vec<usize>>::new();
    for (index, verdict) in verdicts.iter().enumerate().filter(|(_, verdict)| verdict.resource.deposed.is_none()) {
        blocks.entry(verdict.declared.map_or(("", &verdict.block), Declared::place)).or_default().push(index);
    }
    let mut fates = vec![Vec::new(); verdicts.len()];
    for instances in blocks.into_values() {
        let instances = || instances.iter().map(|index| (*index, &verdicts[*index]));
        let earlier = instances().find_map(|(_, it)| it.declared).and_then(|it| entries.remove(&it.place()));
        if earlier.is_none() && instances().all(|(_, verdict)| verdict.hits.is_empty()) {
            continue;
        }
        let mut block = Block::new(instances().map(|(_, verdict)| verdict));
        block
            .entries
            .extend(earlier.into_iter().flat_map(|(_, entries)| entries).filter(|it| block.harmful.allows(&it.0)));
        for (index, verdict) in instances() {
            fates[index] = block.fates(matcher, sources, verdict, &screens[index]);
        }
        if let Some(declared) = instances().find_map(|(_, it)| it.declared).filter(|_| !block.entries.is_empty()) {
            entries.insert(declared.place(), (declared, block.entries));
        }
    }
    Outcome { fates, entries }
}

/// The entries of earlier overrides that some rule still calls for. A plan made with them in force does not show the
/// changes they prevent, so dropping them would bring those back.
fn carried_over<'s>(matcher: &Matcher, sources: &'s Sources) -> BTreeMap<(&'s str, &'s str), (&'s Declared, Entries)> {
    let mut carried = BTreeMap::new();
    for (block, declared) in sources.declared.iter().filter(|(_, declared)| !declared.earlier.is_empty()) {
        let rules =
            matcher.rules.iter().filter(|it| matches!(&it.target, Target::Address(to) if to.block.matches(block)));
        let patterns: Vec<_> = rules.filter_map(|rule| rule.pattern()).collect();
        let is_wanted = |path: &ExactPath, one_run: bool| {
            patterns.iter().any(|pattern| {
                (one_run || pattern.len() <= path.0.len())
                    && pattern.iter().zip(&path.0).all(|(segment, step)| segment.may_lead_to(step))
            })
        };
        for (path, one_run) in declared.earlier.iter().filter(|(path, one_run)| is_wanted(path, **one_run)) {
            carried.entry(declared.place()).or_insert((declared, Entries::new())).1.insert(path.clone(), *one_run);
        }
    }
    carried
}

/// The places where restoring the old value would do more than the rules ask.
#[derive(Default)]
struct Harmful(HashSet<Vec<Key>>);

impl Harmful {
    fn allows(&self, path: &ExactPath) -> bool {
        !self.0.contains(&path.0.iter().map(key_of).collect::<Vec<_>>())
    }

    fn add(&mut self, verdict: &Verdict) {
        self.visit(&mut Vec::new(), [verdict.before(), &verdict.configured, &verdict.restored].map(Some), true);
    }

    /// Goes by position, as the real tools do. `aligned` says that every index so far means one element throughout.
    fn visit(&mut self, path: &mut Vec<Key>, [before, after, restored]: [Option<&Value>; 3], aligned: bool) {
        if same(before, after) {
            return;
        }
        if !aligned || !same(before, restored) {
            self.0.insert(path.clone());
        }
        let mut descend = |key: Key, old, new, still_aligned| {
            let restored = restored.and_then(|restored| restored.member(&key));
            path.push(key);
            self.visit(path, [old, new, restored], aligned && still_aligned);
            path.pop();
        };
        if let Some((old, new)) = before.and_then(Value::as_slice).zip(after.and_then(Value::as_slice)) {
            let is_aligned = is_aligned(old, new);
            for index in 0..old.len().max(new.len()) {
                descend(Key::Index(index), old.get(index), new.get(index), is_aligned.get(index) == Some(&true));
            }
        } else if !after.is_some_and(Value::is_unknown) {
            members(before, after).for_each(|(name, old, new)| descend(Key::Name(name.clone()), old, new, true));
        }
    }
}

/// The instances that share one `lifecycle` block.
struct Block {
    harmful: Harmful,
    instances: usize,
    /// How many instances each rule applies to.
    reach: HashMap<usize, usize>,
    entries: Entries,
}

impl Block {
    fn new<'v>(verdicts: impl Iterator<Item = &'v Verdict<'v>>) -> Self {
        let mut block =
            Self { harmful: Harmful::default(), instances: 0, reach: HashMap::default(), entries: Entries::new() };
        for verdict in verdicts {
            block.instances += 1;
            verdict.rules.iter().for_each(|rule| *block.reach.entry(*rule).or_default() += 1);
            if verdict.is_change() {
                block.harmful.add(verdict);
            }
        }
        block
    }

    fn fates(&mut self, matcher: &Matcher, sources: &Sources, verdict: &Verdict, screen: &Screen) -> Vec<Fate> {
        let replaced = vec![(OnApply::Reverted, Some(REPLACED)); verdict.hits.len()];
        if verdict.action == PlanAction::Replace {
            return replaced;
        }
        let mut own_harm = None;
        let fate = |hit: &Hit| {
            let rule = &matcher.rules[hit.rule];
            let obstacle = match rule.source {
                RuleSource::Provider if rule.in_plan || hit.change.after.is_some() => Some(UNHEEDED),
                RuleSource::Provider | RuleSource::Lifecycle => return (OnApply::Kept, Some(STALE)),
                _ if hit.change.root().is_some_and(|root| is_computed(&verdict.resource.kind, root)) => Some(COMPUTED),
                _ => sources.obstacle(verdict.declared),
            };
            if obstacle.is_some() {
                return (OnApply::Reverted, obstacle);
            }
            let spellings = spellings(verdict, screen, hit, rule.pattern().unwrap_or_default());
            let Some((path, one_run)) = spellings.iter().find(|(path, _)| self.harmful.allows(path)) else {
                let own_harm = own_harm.get_or_insert_with(|| Block::new([verdict].into_iter()).harmful);
                let is_own = !spellings.iter().any(|(path, _)| own_harm.allows(path));
                return (OnApply::Reverted, Some(if is_own { ENTANGLED } else { SHARED }));
            };
            let one_run = *one_run || self.reach.get(&hit.rule) != Some(&self.instances);
            let one_run = *self.entries.entry(path.clone()).and_modify(|it| *it &= one_run).or_insert(one_run);
            (OnApply::KeptWithOverride, one_run.then_some(ONE_RUN))
        };
        let fates: Vec<Fate> = verdict.hits.iter().map(fate).collect();
        // One forcing change that cannot be kept brings the replacement back, and with it goes everything else.
        let forces = |(hit, fate): (&Hit, &Fate)| {
            fate.0 == OnApply::Reverted && !verdict.forcing.overlapping(&hit.change).is_empty()
        };
        if verdict.hits.iter().zip(&fates).any(forces) { replaced } else { fates }
    }
}

impl Outcome<'_> {
    /// A file for each folder that needs one, and a removal for each that has one and needs none.
    pub fn files(&self, world: &World, sources: &Sources) -> Vec<OverrideFile> {
        let mut folders: BTreeMap<&str, Vec<_>> =
            sources.overridden.iter().map(|dir| (dir.as_str(), Vec::new())).collect();
        for ((dir, _), (declared, entries)) in &self.entries {
            folders.entry(dir).or_default().push((*declared, entries));
        }
        let file = |(dir, blocks): (&str, Vec<(&Declared, &Entries)>)| OverrideFile {
            file: world.display(&path::child(dir, OVERRIDE_FILE)),
            text: (!blocks.is_empty()).then(|| text::write(&blocks)),
            one_run: blocks.iter().any(|(_, entries)| entries.values().any(|one_run| *one_run)),
        };
        folders.into_iter().map(file).collect()
    }
}
