//! The search for units and stacks.

use super::Session;
use crate::diagnostic::{FileId, Result, Severity, bail, codes};
use crate::limits::cost;
use crate::terraform;
use crate::terragrunt::{LEGACY_FILE, STACK_FILE, STACK_FOLDER, UNIT_FILES, config_name, is_legacy_unit};
use crate::threads::par_map;
use crate::value::Str;
use crate::vfs::{FileKind, path};
use crate::world::{Record, Run, Setting, World};

const NEVER_ENTERED: [&str; 3] = [".git", ".terraform", ".terragrunt-cache"];

/// What makes a folder a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// A file of this name.
    Terragrunt(&'static str),
    /// A file of the name that `TG_CONFIG` gives.
    Renamed,
    Layered,
    /// A backend block, unless something uses the folder as a module; or an environment that names it.
    Root,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Found {
    pub id: FileId,
    pub form: Form,
    /// The position of its block among the project's environments.
    pub environment: Option<usize>,
}

/// What tells one unit from another: its folder, and the position of its environment.
pub(crate) type UnitKey = (FileId, Option<usize>);

impl Found {
    pub fn new(world: &World, dir: &str, form: Form) -> Self {
        Self { id: world.files.id(dir), form, environment: None }
    }

    pub fn key(&self) -> UnitKey {
        (self.id, self.environment)
    }
}

/// What some folders hold.
#[derive(Default)]
pub(super) struct UnitSearch {
    pub units: Vec<Found>,
    pub stacks: Vec<String>,
    /// Folders with Terraform files.
    pub modules: Vec<String>,
    /// For each variable file, its name and whether its folder has subfolders.
    pub variable_files: Vec<(Str, bool)>,
    /// The folders that cannot be listed.
    pub unreadable: Vec<String>,
    pub record: Record,
    unvisited: Vec<String>,
    /// Folders that are units if their module has a backend, each with its variable files.
    undecided: Vec<(String, Vec<(Str, bool)>)>,
}

/// Visits the folder `start` and all below it, a level at a time. Like Terragrunt, it enters no linked folder.
pub(super) fn walk(session: &Session, start: &str) -> UnitSearch {
    const FOLDERS_PER_TASK: usize = 16;
    let mut all = UnitSearch { unvisited: vec![start.to_owned()], ..UnitSearch::default() };
    while !all.unvisited.is_empty() {
        let level = std::mem::take(&mut all.unvisited);
        let tasks: Vec<&[String]> = level.chunks(FOLDERS_PER_TASK).collect();
        for mut part in par_map(&tasks, |folders| {
            let (mut run, mut part) = (Run::new(session.world), UnitSearch::default());
            folders.iter().for_each(|folder| part.visit(&mut run, session, folder));
            UnitSearch { record: run.record, ..part }
        }) {
            all.units.append(&mut part.units);
            all.stacks.append(&mut part.stacks);
            all.modules.append(&mut part.modules);
            all.variable_files.append(&mut part.variable_files);
            all.unreadable.append(&mut part.unreadable);
            all.unvisited.append(&mut part.unvisited);
            all.undecided.append(&mut part.undecided);
            all.record.extend(&part.record);
        }
    }
    // This parses the modules, which differ so much in size that each must be free for any thread to take.
    let undecided = std::mem::take(&mut all.undecided);
    let verdicts = par_map(&undecided, |(dir, _)| {
        let mut run = Run::new(session.world);
        (terraform::has_backend(&mut run, &session.caches.terraform, dir), run.record)
    });
    for ((dir, variable_files), (is_unit, record)) in undecided.into_iter().zip(verdicts) {
        all.record.extend(&record);
        match is_unit {
            true => all.units.push(Found::new(session.world, &dir, Form::Root)),
            false => all.variable_files.extend(variable_files),
        }
    }
    all.units.sort_by_key(|found| session.world.files.path(found.id));
    all
}

impl UnitSearch {
    fn visit(&mut self, run: &mut Run, session: &Session, dir: &str) {
        let world = session.world;
        let entries = match run.spend(cost::VISIT).and_then(|()| entries_of(run, dir)) {
            Ok(entries) => entries,
            Err(fault) if dir == world.setup.dir || fault.is(&codes::CANCELLED) => {
                self.unreadable.extend(fault.is(&codes::UNAVAILABLE).then(|| dir.to_owned()));
                return run.report(fault);
            }
            Err(fault) => {
                self.unreadable.push(dir.to_owned());
                return run.report(fault.with_severity(Severity::Warning).note("any units in it are not seen"));
            }
        };
        let files = || entries.iter().filter(|(_, kind)| *kind != FileKind::Dir).map(|(name, _)| name);
        let has = |wanted: &str| files().any(|name| name == wanted);
        let has_module = files().any(|name| terraform::is_config_file(name, world.setup.tool));
        let layers = session.project.layers.as_ref();

        let (renamed, environments) = (config_name(run), session.project.environments_of(dir));
        let of_blocks =
            environments.iter().filter_map(|index| session.project.environments[*index].config_name.as_ref());
        let form = match UNIT_FILES.into_iter().find(|name| has(name)) {
            _ if of_blocks.chain(&renamed).any(|name| has(name)) => Some(Form::Renamed),
            Some(name) => renamed.is_none().then_some(Form::Terragrunt(name)),
            None if has(LEGACY_FILE) && is_legacy_unit(run, dir) => Some(Form::Terragrunt(LEGACY_FILE)),
            None if layers.is_some_and(|layers| has(&layers.unit_file)) => Some(Form::Layered),
            None => (has_module && session.project.names_unit(dir)).then_some(Form::Root),
        };
        self.units.extend(form.map(|form| Found::new(world, dir, form)));
        self.stacks.extend(has(STACK_FILE).then(|| dir.to_owned()));
        self.modules.extend(has_module.then(|| dir.to_owned()));

        let queued = self.unvisited.len();
        let downloads = run.setting(Setting::DownloadDir);
        let downloads = downloads.as_ref().and_then(|it| Some(path::resolve(&world.setup.dir, it.as_text()?)));
        // What an earlier `stack generate` left on disk may be stale, so there only the stack's own copies count.
        let regenerated = path::name(dir) == STACK_FOLDER
            && run.kind(&path::child(path::dir(dir), STACK_FILE)).is_ok_and(|kind| kind.is_some());
        for (name, _) in
            entries.iter().filter(|(name, kind)| *kind == FileKind::Dir && !NEVER_ENTERED.contains(&name.as_str()))
        {
            let folder = path::child(dir, name);
            if Some(&folder) == downloads.as_ref() {
                continue;
            }
            if !(regenerated || is_between_copies(world, dir)) || world.files.mounts().leads_to_one(&folder) {
                self.unvisited.push(folder);
            }
        }
        if form.is_none() {
            let variable_files = files().filter(|name| name.ends_with(".tfvars") || name.ends_with(".tfvars.json"));
            let variable_files = variable_files.map(|name| (name.clone(), self.unvisited.len() > queued));
            match has_module {
                true => self.undecided.push((dir.to_owned(), variable_files.collect())),
                false => self.variable_files.extend(variable_files),
            }
        }
    }
}

/// A submodule that is not checked out looks like an empty folder.
fn entries_of<'w>(run: &mut Run<'w>, dir: &str) -> Result<&'w [(Str, FileKind)]> {
    let entries = run.list(dir)?;
    if entries.is_empty() && super::submodules(run).iter().any(|it| it == dir) {
        let name = run.world.display(dir);
        bail!(codes::UNAVAILABLE, "the submodule {name} is not checked out");
    }
    Ok(entries)
}

/// Whether `dir` only groups a stack's copies, as `.terragrunt-stack/prod` does for `path = "prod/app"`.
fn is_between_copies(world: &World, dir: &str) -> bool {
    let mounts = world.files.mounts();
    !mounts.is_empty()
        && world.files.mounts().leads_to_one(dir)
        && path::ancestors(dir).take_while(|above| !mounts.has(above)).any(|above| path::name(above) == STACK_FOLDER)
}
