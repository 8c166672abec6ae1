//! The units under the evaluated folder, and how they relate.

mod alone;
mod children;
mod deployment;
mod environments;
mod exclusion;
mod filters;
mod graph;
mod model;
mod policy;
mod roles;
mod stacks;
mod submodules;
mod survey;
mod unit;
mod versions;
mod walk;

use std::sync::{Arc, OnceLock};

pub(crate) use alone::is_unit_folder;
pub(crate) use children::{LoadedModule, installed_dirs, load_modules, quietly};
pub(crate) use deployment::{Deployment, Place, is_backend_file};
pub(crate) use model::Models;
pub(crate) use roles::Role;
pub(crate) use submodules::submodules;
pub(crate) use survey::Survey;
pub(crate) use unit::{Unit, UnitKind};
pub(crate) use versions::is_version_file;
pub(crate) use walk::UnitKey;
use walk::{Form, Found};

use crate::diagnostic::{Fault, FileId, Severity, codes, fault};
use crate::files::Changes;
use crate::hashing::HashMap;
use crate::project::Project;
use crate::sources::AmbiguousPackages;
use crate::terragrunt::Mocks;
use crate::threads::par_batches;
use crate::vfs::{FileKind, path};
use crate::world::{Memo, Record, Run, World};
use crate::{terraform, terragrunt};

#[derive(Clone, Default)]
pub(crate) struct Caches {
    pub terragrunt: terragrunt::Caches,
    pub terraform: terraform::Caches,
    pub models: Models,
    pins: Memo<FileId, versions::Pins>,
}

impl Caches {
    pub fn forget(&mut self, changes: &Changes) {
        self.terragrunt.forget(changes);
        self.terraform.forget(changes);
        self.models.forget(changes);
        self.pins.forget(changes);
    }

    /// Those entries that mean the same wherever the tree is, and whose record `holds` there.
    pub fn portable(&self, holds: &dyn Fn(&Record) -> bool) -> Self {
        let mut terraform = self.terraform.clone();
        terraform.retain(holds);
        Self { terraform, models: self.models.portable(holds), ..Self::default() }
    }

    /// Forgets everything.
    pub fn clear(&mut self) {
        *self = self.portable(&|_| false);
    }
}

/// All that is shared by the units of one tree.
#[derive(Clone, Copy)]
pub(crate) struct Session<'a> {
    pub world: &'a World,
    pub caches: &'a Caches,
    pub project: &'a Project,
}

/// A unit with what only the whole tree can tell about it.
#[derive(Clone)]
pub(crate) struct Entry {
    pub unit: Arc<Unit>,
    pub role: Role,
    /// A dependency cycle, or the error in a dependency that fails this unit too.
    inherited: Option<Fault>,
}

impl Entry {
    pub fn is_deployed(&self) -> bool {
        self.role == Role::Deployment
    }

    /// Everything wrong with the unit's configuration, short of loading its module.
    pub fn faults(&self) -> impl Iterator<Item = &Fault> {
        self.unit
            .record
            .faults
            .iter()
            .chain(self.inherited.iter().filter(|fault| !self.unit.record.faults.contains(fault)))
    }
}

#[derive(Clone)]
pub(crate) struct StackEntry {
    pub path: String,
    pub role: Role,
    pub faults: Vec<Fault>,
}

#[derive(Clone, Default)]
pub(crate) struct Tree {
    /// In the order of their folders, and then of their environments.
    pub entries: Vec<Entry>,
    pub stacks: Vec<StackEntry>,
    /// What is wrong outside any unit or stack.
    pub faults: Vec<Fault>,
    /// The absolute folders that cannot be listed, and so may hold units.
    pub unreadable: Vec<String>,
    /// The first entry of each folder.
    by_folder: HashMap<FileId, usize>,
    /// Every unit evaluated so far that still holds, dependencies outside the evaluated folder included.
    evaluated: HashMap<UnitKey, Arc<Unit>>,
    /// What deciding the roles read.
    record: Record,
    ordering_cycles: OnceLock<Vec<Vec<usize>>>,
    ambiguous: OnceLock<Option<AmbiguousPackages>>,
    /// The units dropped since the last update.
    forgotten: Vec<Found>,
    /// Whether the same units are still there, in the same roles, provided that the forgotten ones keep their ties.
    keeps_shape: bool,
}

impl Tree {
    /// The units that would be applied.
    pub fn deployed(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.is_deployed())
    }

    /// The units that something keeps from running, or that are of another environment than the chosen one.
    pub fn excluded(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| matches!(entry.role, Role::Excluded | Role::Unchosen))
    }

    /// As [`Deployment::load`], but with no module from a folder that the units take for several versions.
    pub fn deployment<'u>(&self, run: &mut Run, unit: &'u Unit) -> Deployment<'u> {
        let deployment = Deployment::load(run, unit);
        if !deployment.is_unversioned {
            return deployment;
        }
        let of_all = || {
            let all = &mut Run::new(run.world);
            self.deployed().for_each(|entry| drop(Deployment::load(all, &entry.unit)));
            AmbiguousPackages::among(&all.record.packages)
        };
        // An answer that is cut short has not seen all sources.
        let known = self.ambiguous.get().cloned().unwrap_or_else(of_all);
        run.ambiguous = if run.world.is_halted() { known } else { self.ambiguous.get_or_init(|| known).clone() };
        if run.ambiguous.is_some() { Deployment::load(run, unit) } else { deployment }
    }

    /// The units in an absolute folder, one for each of its environments.
    pub fn entries_in(&self, dir: &str) -> &[Entry] {
        let rest = &self.entries[self.entries.partition_point(|entry| entry.unit.dir.as_str() < dir)..];
        &rest[..rest.iter().take_while(|entry| entry.unit.dir == dir).count()]
    }

    /// A unit in an absolute folder, and a deployed one if there is any.
    pub fn entry(&self, dir: &str) -> Option<&Entry> {
        self.entries_in(dir).iter().min_by_key(|entry| !entry.is_deployed())
    }

    /// The faults of the tree itself and of the stacks that are deployed.
    pub fn loose_faults(&self) -> impl Iterator<Item = &Fault> {
        self.faults.iter().chain(self.deployed_stacks().flat_map(|stack| &stack.faults))
    }

    pub fn deployed_stacks(&self) -> impl Iterator<Item = &StackEntry> {
        self.stacks.iter().filter(|stack| stack.role == Role::Deployment)
    }

    /// Drops the units that read something that has changed.
    pub fn forget(&mut self, changes: &Changes, resurveyed: bool) {
        self.forgotten
            .extend(self.evaluated.extract_if(|_, unit| changes.affect(&unit.record)).map(|(_, unit)| unit.found));
        self.keeps_shape &= !resurveyed && !changes.affect(&self.record);
    }

    /// Whether [`Self::update`] has nothing to do.
    pub fn is_current(&self) -> bool {
        self.keeps_shape && self.forgotten.is_empty()
    }

    /// Drops what a cancellation has cut short.
    pub fn forget_unfinished(&mut self) {
        self.evaluated.retain(|_, unit| unit.is_finished);
        self.keeps_shape = false;
    }

    /// Evaluates the units that are new or forgotten.
    pub fn update(&mut self, session: &Session, survey: &Survey, mocks: Mocks) {
        let forgotten = std::mem::take(&mut self.forgotten);
        if !(self.keeps_shape && self.replace(session, &forgotten, mocks)) {
            self.rebuild(session, survey, mocks);
        }
    }

    /// Puts new results in the places of the forgotten ones, which is all that the usual edit needs. False if that
    /// could change a role or the graph.
    fn replace(&mut self, session: &Session, forgotten: &[Found], mocks: Mocks) -> bool {
        let place = |found: &Found| {
            let first = *self.by_folder.get(&found.id)?;
            let mut siblings = self.entries[first..].iter().take_while(|entry| entry.unit.id == found.id);
            Some(first + siblings.position(|entry| entry.unit.found == *found)?)
        };
        let Some(places) = forgotten.iter().map(place).collect::<Option<Vec<_>>>() else { return false };
        places.into_iter().zip(self.evaluate(session, forgotten, mocks)).all(|(place, unit)| {
            let entry = &mut self.entries[place];
            let old = std::mem::replace(&mut entry.unit, unit);
            entry.inherited.is_none() && old.has_ties_of(&entry.unit)
        })
    }

    fn rebuild(&mut self, session: &Session, survey: &Survey, mocks: Mocks) {
        let units = self.evaluate(session, &environments::expand(session, &survey.units), mocks);
        let mut run = Run::new(session.world);
        (self.entries, self.stacks) = roles::assign(&mut run, session, survey, units);
        if self.entries.is_empty() && survey.own_module {
            let own = Found::new(session.world, &session.world.setup.dir, Form::Root);
            let entry = |unit| Entry { unit, role: Role::Deployment, inherited: None };
            self.entries =
                self.evaluate(session, &environments::expand(session, &[own]), mocks).into_iter().map(entry).collect();
        }
        self.exclude(&mut run, session, survey);
        self.by_folder = self.entries.iter().enumerate().rev().map(|(index, entry)| (entry.unit.id, index)).collect();
        self.inherit_faults(session, mocks);
        self.unreadable.clone_from(&survey.unreadable);
        let mut unused = self.unused_settings(&mut run, session);
        unused.extend(stray_outputs(&mut run));
        unused.extend(std::mem::take(&mut run.record.faults));
        self.record = run.finish();
        self.faults = [&session.project.record.faults[..], &survey.record.faults, &unused].concat();
        if self.entries.is_empty() && self.stacks.is_empty() && !self.faults.iter().any(Fault::is_error) {
            self.faults.push(no_units(survey));
        } else if session.project.layers.is_none()
            && self.entries.iter().all(|entry| entry.unit.found.form == Form::Root)
        {
            self.faults.extend(undeclared_layers(survey));
        }
        (self.ordering_cycles, self.ambiguous, self.keeps_shape) = (OnceLock::new(), OnceLock::new(), true);
    }

    fn evaluate(&mut self, session: &Session, found: &[Found], mocks: Mocks) -> Vec<Arc<Unit>> {
        let is_new = |found: &&Found| self.evaluated.get(&found.key()).is_none_or(|unit| unit.found != **found);
        let new: Vec<&Found> = found.iter().filter(is_new).collect();
        let units = par_batches(&new, |found| Unit::evaluate_all(session, found, mocks));
        self.evaluated.extend(units.into_iter().map(|unit| (unit.found.key(), unit)));
        found.iter().filter_map(|found| self.evaluated.get(&found.key()).cloned()).collect()
    }
}

/// A warning if outputs are given for paths that are no folder, which would otherwise go unused without a word.
fn stray_outputs(run: &mut Run) -> Option<Fault> {
    let setup = &run.world.setup;
    let is_absent = |unit: &&String| {
        let mut folders = [unit.as_str()].into_iter().chain(unit.rsplit_once('@').map(|(folder, _)| folder));
        folders.all(|it| matches!(run.kind(&path::resolve(&setup.dir, it)), Ok(None | Some(FileKind::File))))
    };
    let mut absent = setup.outputs.keys().filter(is_absent);
    let fault = fault!(codes::INVALID_REQUEST, "outputs are given for {}, which is not a folder", absent.next()?);
    let fault = match absent.count() {
        0 => fault,
        others => fault.note(format!("the same goes for {others} more")),
    };
    let help = "key each unit's outputs by its path from the evaluated folder";
    Some(fault.with_severity(Severity::Warning).help(help.to_owned()))
}

fn no_units(survey: &Survey) -> Fault {
    let fault = fault!(
        codes::NO_UNITS,
        "no units found: there is no terragrunt.hcl, stack or root module in this folder or below"
    );
    let Some((guess, _)) = survey.layers_guess() else { return fault };
    fault.help(format!("for a tree of variable files, {WRITE_LAYERS}")).suggest(guess)
}

const WRITE_LAYERS: &str =
    "write this to gruntle.hcl; with a `source` and a `backend` in it, modules and state are checked too";

/// The modules of a layered tree look like root modules, which would hide that its real units are not seen.
fn undeclared_layers(survey: &Survey) -> Option<Fault> {
    let (guess, _) = survey.layers_guess().filter(|(_, is_layered)| *is_layered)?;
    let fault =
        fault!(codes::NO_UNITS, "only root modules are evaluated, and not the layers of variable files beside them");
    Some(fault.with_severity(Severity::Warning).help(WRITE_LAYERS.to_owned()).suggest(guess))
}
