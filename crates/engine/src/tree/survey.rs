//! What the evaluated folder holds once its stacks are expanded.

use std::collections::BTreeMap;

use super::walk::{Found, walk};
use super::{Caches, Session};
use crate::diagnostic::{Anchor, Fault};
use crate::files::{Changes, Mounts};
use crate::hashing::{HashMap, HashSet};
use crate::project::Project;
use crate::terragrunt::STACK_FILE;
use crate::threads::par_map;
use crate::value::{Str, quote_hcl};
use crate::vfs::path;
use crate::world::{Record, Run, World};

pub(crate) struct Survey {
    pub(super) units: Vec<Found>,
    /// Each stack's folder and faults.
    pub(super) stacks: Vec<(String, Vec<Fault>)>,
    pub(super) modules: Vec<String>,
    pub(super) unreadable: Vec<String>,
    /// Whether the evaluated folder itself holds Terraform files.
    pub(super) own_module: bool,
    variable_files: Vec<(Str, bool)>,
    pub record: Record,
    /// No cancellation came before its end.
    pub is_finished: bool,
}

impl Survey {
    /// How many folders there are to evaluate.
    pub fn size(&self) -> usize {
        self.units.len() + self.modules.len()
    }

    /// Walks from the folder `start` and expands stacks until that finds no new copies. `remounted` hears what each
    /// round changes.
    pub fn take(
        world: &mut World,
        caches: &mut Caches,
        project: &Project,
        start: &str,
        remounted: &mut dyn FnMut(&Changes),
    ) -> Self {
        let (mut rounds, mut refused) = (0, HashSet::default());
        loop {
            let (mut survey, mounts) = Self::round(&Session { world, caches, project }, start, &mut refused);
            let limit = world.setup.limits.load_depth;
            rounds += 1;
            if rounds > limit.saturating_mul(2) {
                survey.record.faults.push(Fault::limit("stacks never settle", "load_depth", limit));
                return survey;
            }
            let Some(mounts) = mounts else { continue };
            let changes = world.files.remount(mounts);
            if changes.is_empty() {
                return survey;
            }
            caches.forget(&changes);
            remounted(&changes);
        }
    }

    /// There are no copies if the round added to the `refused` stacks, and must be made again without them.
    fn round(session: &Session, start: &str, refused: &mut HashSet<String>) -> (Self, Option<Mounts>) {
        let world = session.world;
        let mut found = walk(session, start);
        found.stacks.sort();
        // Running inside a stack's folder still needs the stack, for the values and neighbours of its units.
        let mut run = Run::new(world);
        let inside_stack = start.contains(crate::terragrunt::STACK_FOLDER);
        let above = path::ancestors(start).skip(1).filter(|_| inside_stack);
        let above: Vec<String> = above
            .filter(|dir| run.kind(&path::child(dir, STACK_FILE)).is_ok_and(|kind| kind.is_some()))
            .map(str::to_owned)
            .collect();
        found.record.reads.append(&mut run.record.reads);

        let dirs = [&found.stacks[..], &above].concat();
        let (mounts, faults) = expand(session, &dirs, refused, &mut found.record);
        let survey = Self {
            units: found.units,
            stacks: found.stacks.into_iter().zip(faults).collect(),
            own_module: found.modules.contains(&world.setup.dir),
            modules: found.modules,
            unreadable: found.unreadable,
            variable_files: found.variable_files,
            record: found.record,
            is_finished: !world.is_halted(),
        };
        (survey, mounts)
    }

    /// A `layers` block that fits the variable files that were seen, and whether they surely are layers: the unit
    /// file is in several folders, and another name is repeated above them.
    pub(super) fn layers_guess(&self) -> Option<(String, bool)> {
        let mut counts: BTreeMap<&str, (usize, bool)> = BTreeMap::new();
        for (name, has_subfolders) in &self.variable_files {
            let (in_leaves, above_leaves) = counts.entry(name).or_default();
            *in_leaves += usize::from(!has_subfolders);
            *above_leaves |= has_subfolders;
        }
        let (unit_file, (leaves, _)) =
            counts.iter().max_by_key(|(_, (in_leaves, above_leaves))| (!above_leaves, *in_leaves))?;
        let shared = counts.iter().filter(|(name, (_, above_leaves))| *above_leaves && name != &unit_file);
        let each_level: Vec<String> = shared.map(|(name, _)| quote_hcl(name)).collect();
        let above = self.variable_files.iter().filter(|(name, has_subfolders)| *has_subfolders && name != unit_file);
        let is_layered = *leaves > 1 && above.count() > each_level.len();
        let block = format!(
            "layers {{\n  unit_file  = {}\n  each_level = [{}]\n}}",
            quote_hcl(unit_file),
            each_level.join(", ")
        );
        Some((block, is_layered))
    }
}

/// The copies that the stacks in `dirs` make, and the faults of each stack.
///
/// Once there are too many it stops, and refuses the outermost stacks that have made the most.
fn expand(
    session: &Session,
    dirs: &[String],
    refused: &mut HashSet<String>,
    record: &mut Record,
) -> (Option<Mounts>, Vec<Vec<Fault>>) {
    const STACKS_AT_ONCE: usize = 8;
    let (world, limits) = (session.world, &session.world.setup.limits);
    let stacks: HashSet<&str> = dirs.iter().map(String::as_str).collect();
    let is_copy = |dir: &str| path::ancestors(dir).any(|above| world.files.mounts().has(above));
    let (mut mounts, mut faults, mut counts) = (Mounts::default(), Vec::new(), HashMap::<&str, usize>::default());
    let mut total = 0;
    for dirs in dirs.chunks(STACKS_AT_ONCE) {
        let generated = par_map(dirs, |dir| {
            let mut run = Run::new(world);
            let outermost = path::ancestors(dir).find(|above| stacks.contains(above) && !is_copy(above)).unwrap_or(dir);
            let depth = path::ancestors(dir).filter(|above| world.files.mounts().has(above)).count();
            let excess = if refused.contains(outermost) {
                Fault::limit("this stack generates too many units", "instances", limits.instances)
            } else if depth >= limits.load_depth as usize {
                Fault::limit("stacks are nested too deeply", "load_depth", limits.load_depth)
            } else {
                let copies = session.generate(&mut run, dir);
                return (outermost.len(), copies, run.finish());
            };
            let place = world.files.id(&path::child(dir, STACK_FILE));
            run.report(excess.at(Anchor::File(place).span(Default::default())));
            (outermost.len(), Vec::new(), run.finish())
        });
        for (dir, (outermost, copies, mut own)) in dirs.iter().zip(generated) {
            // A block that fails takes as long as one that does not.
            let blocks = if refused.contains(&dir[..outermost]) { 0 } else { copies.len() + own.faults.len() };
            *counts.entry(&dir[..outermost]).or_default() += blocks;
            total += blocks;
            copies.into_iter().for_each(|(at, mount)| mounts.insert(&at, mount));
            record.reads.append(&mut own.reads);
            record.asks_outside |= own.asks_outside;
            faults.push(own.faults.into_vec());
        }
        if total > limits.instances as usize {
            let most = counts.values().copied().max().unwrap_or_default();
            refused.extend(counts.into_iter().filter(|(_, count)| 2 * count > most).map(|(dir, _)| dir.to_owned()));
            return (None, faults);
        }
    }
    (Some(mounts), faults)
}
