//! What the evaluated folder holds once its stacks are expanded.

use std::collections::BTreeMap;

use super::walk::{Found, walk};
use super::{Caches, Session};
use crate::diagnostic::Fault;
use crate::project::Project;
use crate::terragrunt::{Invocation, Mocks, STACK_FILE};
use crate::value::{Str, quote_hcl};
use crate::vfs::path;
use crate::world::{Changes, Mount, Record, Run, World, par_map};

pub(crate) struct Survey {
    pub(super) units: Vec<Found>,
    /// Each stack's folder and faults.
    pub(super) stacks: Vec<(String, Vec<Fault>)>,
    pub(super) modules: Vec<String>,
    /// Whether the evaluated folder itself holds Terraform files.
    pub(super) own_module: bool,
    variable_files: Vec<(Str, bool)>,
    pub record: Record,
}

impl Survey {
    /// Walks and expands stacks until that finds no new copies. `remounted` hears what each round changes.
    pub fn take(
        world: &mut World,
        caches: &mut Caches,
        project: &Project,
        remounted: &mut dyn FnMut(&Changes),
    ) -> Self {
        let mut rounds = 0;
        loop {
            let (mut survey, mounts) = Self::round(&Session { world, caches, project });
            let limits = &world.setup.limits;
            rounds += 1;
            let excess = if mounts.len() > limits.instances as usize {
                Some(Fault::limit("stacks generate too many units", "instances", limits.instances))
            } else {
                (rounds > 2 * limits.load_depth)
                    .then(|| Fault::limit("stacks never settle", "load_depth", limits.load_depth))
            };
            if let Some(fault) = excess {
                survey.record.faults.push(fault);
                return survey;
            }
            let changes = world.files.remount(mounts);
            if changes.is_empty() {
                return survey;
            }
            caches.forget(&changes);
            remounted(&changes);
        }
    }

    fn round(session: &Session) -> (Self, BTreeMap<String, Mount>) {
        let world = session.world;
        let mut found = walk(session);
        found.stacks.sort();
        // Running inside a stack's folder still needs the stack, for the values and neighbours of its units.
        let mut run = Run::new(world);
        let inside_stack = world.setup.dir.contains(crate::terragrunt::STACK_FOLDER);
        let above = path::ancestors(&world.setup.dir).skip(1).filter(|_| inside_stack);
        let above: Vec<String> = above
            .filter(|dir| run.kind(&path::child(dir, STACK_FILE)).is_ok_and(|kind| kind.is_some()))
            .map(str::to_owned)
            .collect();
        found.record.reads.append(&mut run.record.reads);

        let dirs = [&found.stacks[..], &above].concat();
        let generated = par_map(&dirs, |dir| {
            let mut run = Run::new(world);
            let depth = path::ancestors(dir).filter(|above| world.files.mounts().contains_key(*above)).count();
            let limit = world.setup.limits.load_depth;
            if depth >= limit as usize {
                let place = world.files.id(&path::child(dir, STACK_FILE));
                run.report(
                    Fault::limit("stacks are nested too deeply", "load_depth", limit)
                        .at(crate::diagnostic::Anchor::File(place).span(Default::default())),
                );
                return (Vec::new(), run.finish());
            }
            (Invocation::new(&session.caches.terragrunt, Mocks::Unknown, dir).generate(&mut run, dir), run.finish())
        });
        let (mut mounts, mut faults) = (BTreeMap::new(), Vec::new());
        for (copies, mut record) in generated {
            mounts.extend(copies);
            found.record.reads.append(&mut record.reads);
            faults.push(record.faults);
        }
        let survey = Self {
            units: found.units,
            stacks: found.stacks.into_iter().zip(faults).collect(),
            own_module: found.modules.contains(&world.setup.dir),
            modules: found.modules,
            variable_files: found.variable_files,
            record: found.record,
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
