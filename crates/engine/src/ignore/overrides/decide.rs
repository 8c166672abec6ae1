//! From the verdicts on a whole plan to the override files.

use std::collections::BTreeMap;

use super::block::Block;
use super::reach::Reach;
use crate::diagnostic::Fault;
use crate::ignore::answer::OverrideFile;
use crate::ignore::changes::Masker;
use crate::ignore::declarations::{BlockId, Declarations, Declared};
use crate::ignore::folders::real_dir;
use crate::ignore::other_units::OtherUnits;
use crate::ignore::outcome::Outcome;
use crate::ignore::override_file::{self, Entries, Lifetime, OVERRIDE_FILE, OverrideBlock, has_one_run};
use crate::ignore::plan::PlanJson;
use crate::ignore::rules::RuleSet;
use crate::ignore::verdict::Verdict;
use crate::vfs::path;
use crate::world::{Run, World};

pub(crate) struct Decision {
    /// For each verdict, the outcome of each match.
    pub(in crate::ignore) outcomes: Vec<Vec<Outcome>>,
    pub files: Vec<OverrideFile>,
    /// Why the files would not be enough, or would do harm.
    pub refusals: Vec<Fault>,
    /// Whether an existing override hides more than the rules ask.
    pub hides_too_much: bool,
}

/// The instances of one block that the plan has, by their positions among the verdicts.
#[derive(Default)]
struct Instances<'a> {
    declared: Option<&'a Declared>,
    positions: Vec<usize>,
}

/// `maskers` holds one masker for each verdict.
pub(in crate::ignore) fn decide<'a>(
    world: &'a World,
    plan: &'a PlanJson<'a>,
    rule_set: &'a RuleSet,
    declarations: &'a Declarations,
    others: &'a OtherUnits<'a>,
    verdicts: &'a [Verdict<'a>],
    maskers: &[Masker],
) -> Decision {
    let mut reach = Reach::new(world, plan, rule_set, declarations, others);
    let (mut outcomes, mut hides_too_much) = (vec![Vec::new(); verdicts.len()], !declarations.left_behind.is_empty());
    let mut overridden: Vec<(&Declared, Entries)> = Vec::new();
    for Instances { declared, positions } in by_block(declarations, verdicts).into_values() {
        let instances = || positions.iter().map(|position| &verdicts[*position]);
        // A plan made with an override in force does not show the changes that it prevents. So its entries stay for as
        // long as rules ask for them, or those changes would come back.
        let earlier = declared.into_iter().flat_map(|it| it.earlier.iter().filter(|(path, _)| !it.own.contains(path)));
        let (wanted, unwanted): (Vec<_>, Vec<_>) = earlier.partition(|(path, lifetime)| {
            **lifetime == Lifetime::Lasting && declared.is_some_and(|declared| reach.is_wanted(declared.id(), path))
        });
        hides_too_much |= !unwanted.is_empty();
        let mut entries = Entries::new();
        if !wanted.is_empty() || instances().any(|verdict| !verdict.matches.is_empty()) {
            let mut block = Block::new(declared.map(Declared::id), instances(), &mut reach);
            wanted.iter().for_each(|(path, _)| block.carry_over(path));
            for &position in &positions {
                outcomes[position] = block.keep(rule_set, declarations, &verdicts[position], &maskers[position]);
            }
            entries = block.entries;
        }
        let Some(declared) = declared else { continue };
        for (path, _) in wanted.iter().chain(&unwanted).filter(|(path, _)| !entries.contains_key(path)) {
            reach.check_dropped(declared.id(), path);
        }
        overridden.extend((!entries.is_empty()).then_some((declared, entries)));
    }
    let files = files(world, declarations, &reach, &overridden);
    Decision { outcomes, files, refusals: reach.refusals.into_values().collect(), hides_too_much }
}

/// The blocks that the plan has, and those that an existing override names.
fn by_block<'a>(declarations: &'a Declarations, verdicts: &'a [Verdict]) -> BTreeMap<BlockId<'a>, Instances<'a>> {
    let mut blocks = BTreeMap::<BlockId, Instances>::new();
    for declared in declarations.declared.values().filter(|declared| !declared.earlier.is_empty()) {
        blocks.entry(declared.id()).or_default().declared = Some(declared);
    }
    for (position, verdict) in verdicts.iter().enumerate().filter(|(_, it)| it.resource.deposed.is_none()) {
        let id = verdict.declared.map_or(BlockId { dir: "", address: &verdict.block }, Declared::id);
        let instances = blocks.entry(id).or_default();
        instances.declared = verdict.declared;
        instances.positions.push(position);
    }
    blocks
}

/// A file for each folder that needs one, and a removal for each that has one and needs none.
fn files(
    world: &World,
    declarations: &Declarations,
    reach: &Reach,
    overridden: &[(&Declared, Entries)],
) -> Vec<OverrideFile> {
    let mut folders: BTreeMap<&str, Vec<_>> =
        declarations.overridden.iter().map(|dir| (dir.as_str(), Vec::new())).collect();
    for (Declared { dir, address, own, .. }, entries) in overridden {
        folders.entry(dir).or_default().push(OverrideBlock { address, own, entries });
    }
    folders.retain(|dir, _| !reach.refusals.contains_key(dir));
    let file = |(dir, blocks): (&str, Vec<OverrideBlock>)| {
        let one_run = blocks.iter().any(|block| has_one_run(block.entries));
        let text = || {
            let unit = path::relative(&real_dir(&mut Run::new(world), dir), &declarations.unit_dir);
            // A file that several units share reads the same whichever of them wrote it.
            let is_for_one_unit = unit != "." && (one_run || !reach.is_shared(dir));
            override_file::write(&blocks, is_for_one_unit.then_some(&unit))
        };
        let file = world.display(&path::child(dir, OVERRIDE_FILE));
        OverrideFile { file, text: (!blocks.is_empty()).then(text), one_run }
    };
    folders.into_iter().map(file).collect()
}
