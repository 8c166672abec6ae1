//! A folder is one unit for each environment that it is run in.

use super::walk::{Form, Found};
use super::{Session, StackEntry, Tree, Unit};
use crate::diagnostic::{Fault, Severity, codes, did_you_mean, fault};
use crate::vfs::path;
use crate::world::Run;

pub(super) fn expand(session: &Session, folders: &[Found]) -> Vec<Found> {
    let mut found = Vec::with_capacity(folders.len());
    for folder in folders {
        let dir = session.world.files.path(folder.id);
        let blocks = session.project.environments_of(dir);
        found.extend(blocks.is_empty().then_some(*folder));
        // Where a block calls the files of units otherwise, a folder without such a file is not one of its units.
        let has_file = |index: &usize| {
            let name = session.project.environments[*index].config_name.as_ref();
            let listing = || Run::new(session.world).list(dir).map_or(&[][..], |entries| entries);
            folder.form == Form::Root || name.is_none_or(|name| listing().iter().any(|(entry, _)| entry == name))
        };
        found.extend(blocks.into_iter().filter(has_file).map(|index| Found { environment: Some(index), ..*folder }));
    }
    found
}

impl Unit {
    /// The absolute path of a variable file that the setup names, if this unit is given it.
    pub(super) fn find_var_file(&self, run: &mut Run, written: &str) -> Option<String> {
        let mut places = [&self.dir, run.world.setup.dir.as_str()].map(|dir| path::resolve(dir, written)).into_iter();
        // One that may not be read is found, so that reading it says why.
        places.find(|file| !matches!(run.kind(file), Ok(None)))
    }
}

impl Tree {
    /// The entries of the folder whose first is at `first`, as `dependent` means them: the one in its own environment,
    /// or else all.
    pub(super) fn deployments_for(&self, dependent: &Unit, first: usize) -> std::ops::Range<usize> {
        let siblings = self.entries[first..].iter().take_while(|it| it.unit.id == self.entries[first].unit.id);
        match siblings.clone().position(|it| it.unit.environment_name() == dependent.environment_name()) {
            Some(own) => first + own..first + own + 1,
            None => first..first + siblings.count(),
        }
    }

    /// The environments and variable files that are named and that apply to nothing.
    pub(super) fn unused_settings(&self, run: &mut Run, session: &Session) -> Vec<Fault> {
        let (setup, project, mut faults) = (&session.world.setup, session.project, Vec::new());
        let names = || project.environments.iter().map(|block| block.name.as_str());
        if let Some(chosen) = setup.environment.as_deref().filter(|chosen| !names().any(|name| name == *chosen)) {
            let fault = fault!(codes::INVALID_REQUEST, "gruntle.hcl has no environment called `{chosen}`");
            faults.push(fault.help(did_you_mean(chosen, names())));
        }
        for file in &setup.var_files {
            if !self.entries.iter().any(|entry| entry.unit.find_var_file(run, file).is_some()) {
                let shown = session.world.display(&path::resolve(&setup.dir, file));
                faults.push(fault!(codes::INVALID_REQUEST, "no unit has the variable file {shown}"));
            }
        }
        // From a folder further down, a block may well be for units that are not seen.
        for (index, block) in project.environments.iter().enumerate().filter(|_| project.dir == setup.dir) {
            let is_of_stack = |stack: &StackEntry| {
                project.environments_of_stack(&path::resolve(&setup.dir, &stack.path)).contains(&index)
            };
            if !self.entries.iter().any(|entry| entry.unit.found.environment == Some(index))
                && !self.deployed_stacks().any(is_of_stack)
            {
                let fault = fault!(codes::INVALID_VALUE, "the environment `{}` applies to no unit here", block.name);
                faults.push(fault.with_severity(Severity::Warning).at(block.span));
            }
        }
        faults
    }
}
