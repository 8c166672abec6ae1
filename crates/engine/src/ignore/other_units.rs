//! The other units of the checkout that load a module folder, and so would load an override written into it.

use std::cell::OnceCell;
use std::sync::Arc;

use super::folders::{TOOL_FOLDERS, checkout, folders_below, real_dir};
use super::rules::{Rule, read_rules_file};
use crate::hashing::{HashMap, HashSet};
use crate::host::Host;
use crate::project::{PROJECT_FILE, Project};
use crate::terraform::{self, has_backend, is_config_file};
use crate::terragrunt::{Mocks, STACK_FOLDER};
use crate::threads::par_map;
use crate::tree::{Caches, Deployment, LoadedModule, Place, Session, Survey, Tree, Unit, UnitKind, load_modules};
use crate::value::ExactPath;
use crate::vfs::path;
use crate::world::{Run, World};

/// One place at which a unit loads a module folder.
pub(super) struct Caller {
    /// The unit's absolute folder.
    pub unit: String,
    /// The module folder, as the unit under review knows it.
    dir: String,
    /// What starts the addresses of that folder's resources in the calling unit.
    prefix: String,
    /// The rules of its project file. Which `--rules` its own runs are given cannot be known.
    rules: Arc<Vec<Rule>>,
}

impl Caller {
    /// Whether its rules ask for the entry `path` on the resource at `address` in the module.
    pub fn wants(&self, address: &str, path: &ExactPath) -> bool {
        let block = format!("{}{address}", self.prefix);
        self.rules.iter().any(|rule| rule.covers(&block, path))
    }
}

/// The checkout is evaluated only when first asked about a folder that others could load.
pub(crate) struct OtherUnits<'a> {
    session: &'a Session<'a>,
    unit: &'a Unit,
    modules: &'a [LoadedModule],
    /// Whether the caller has promised that no other unit runs in this checkout for now.
    pub(super) are_idle: bool,
    /// Whether to take the folder of a deployed unit for nobody's module, which spares most reviews the search.
    trusts_own_folder: bool,
    callers: OnceCell<Vec<Caller>>,
}

impl<'a> OtherUnits<'a> {
    /// The units other than `unit` that load one of its `modules`.
    pub fn new(session: &'a Session<'a>, unit: &'a Unit, modules: &'a [LoadedModule]) -> Self {
        Self { session, unit, modules, are_idle: false, trusts_own_folder: false, callers: OnceCell::new() }
    }

    pub fn idle(self, are_idle: bool) -> Self {
        Self { are_idle, ..self }
    }

    /// For a review that is not meant to write anything.
    pub fn trusting_own_folder(self, trusts: bool) -> Self {
        Self { trusts_own_folder: trusts && self.is_deployed(), ..self }
    }

    fn is_deployed(&self) -> bool {
        !matches!(self.unit.kind, UnitKind::Root)
            || has_backend(&mut Run::new(self.session.world), &self.session.caches.terraform, &self.unit.dir)
    }

    pub(super) fn loading<'s>(&'s self, dir: &'s str) -> impl Iterator<Item = &'s Caller> {
        let is_copy = dir.split('/').any(|name| TOOL_FOLDERS.contains(&name) || name == STACK_FOLDER);
        let is_private = is_copy || self.trusts_own_folder && dir == self.unit.dir;
        let callers = if is_private { &[][..] } else { self.callers.get_or_init(|| self.search()) };
        callers.iter().filter(move |caller| caller.dir == dir)
    }

    fn search(&self) -> Vec<Caller> {
        let world = self.session.world;
        let mut callers = Vec::new();
        let mut tops = vec![checkout(self.session, self.modules.iter().map(|it| it.dir.as_str())).to_owned()];
        // Layered units are only found from the project file that declares them.
        let run = &mut Run::new(world);
        tops.extend(folders_below(run, &tops[0]).into_iter().skip(1).filter(|dir| declares_layers(run, dir)));
        tops.iter().for_each(|top| callers.extend(self.search_in(top)));

        // Given the folder of a module, the plan is that of the evaluated folder, or else of the module's only caller.
        let is_of_plan = |caller: &Caller| {
            caller.dir == self.unit.dir
                && self.modules.iter().any(|it| it.dir == caller.dir && it.prefix == caller.prefix)
        };
        let fitting: HashSet<&String> = callers.iter().filter(|it| is_of_plan(it)).map(|it| &it.unit).collect();
        let only = fitting.iter().next().filter(|_| fitting.len() == 1);
        let planned = fitting.get(&world.setup.dir).or(only).map(|unit| unit.to_string());
        callers.retain(|caller| Some(&caller.unit) != planned.as_ref());
        callers
    }

    fn search_in(&self, top: &str) -> Vec<Caller> {
        let (mut world, mut caches) = (world_at(self.session.world, top), Caches::default());
        let project = Project::load(&world);
        let survey = Survey::take(&mut world, &mut caches, &project, top, &mut |_| {});
        let (session, mut tree) = (Session { world: &world, caches: &caches, project: &project }, Tree::default());
        tree.update(&session, &survey, Mocks::Unknown);

        let run = &mut Run::new(&world);
        let mut units: Vec<Arc<Unit>> =
            tree.deployed().chain(tree.excluded()).map(|entry| entry.unit.clone()).collect();
        // Where one root module does without a `backend` block, its neighbours may too.
        if !self.is_deployed() {
            units.extend(roots_without_backend(run, &session, &tree).iter().map(|dir| Unit::alone(&session, dir)));
        }
        let own = if self.unit.dir.contains(STACK_FOLDER) {
            self.unit.dir.to_string()
        } else {
            real_dir(run, &self.unit.dir)
        };
        units.retain(|unit| unit.dir != own.as_str() && unit.dir != self.unit.dir);
        let ours: Vec<(String, &LoadedModule)> = self.modules.iter().map(|it| (real_dir(run, &it.dir), it)).collect();
        let own = self.unit.dir.as_str();
        par_map(&units, |unit| calls_from(&session, unit, &ours, own)).into_iter().flatten().collect()
    }
}

/// Where `unit` loads one of `ours`, which are the modules of the unit in `own`, each with its real folder.
fn calls_from(session: &Session, unit: &Unit, ours: &[(String, &LoadedModule)], own: &str) -> Vec<Caller> {
    // Modules that call each other in a circle would never end.
    const MOST_CALLS_OF_A_FOLDER: usize = 256;
    let (run, mut calls) = (&mut Run::new(session.world), HashMap::<String, usize>::default());
    let deployment = Deployment::load(run, unit);
    let modules = load_modules(run, &session.caches.terraform, &deployment, false, &mut |_, dir| {
        let count = calls.entry(dir.to_owned()).or_default();
        *count += 1;
        *count <= MOST_CALLS_OF_A_FOLDER
    });
    let loaded = modules.iter().map(|module| (module.dir.as_str(), module.prefix.as_str()));
    let mut found = Vec::new();
    for (dir, prefix) in loaded.chain(deployment.module_dir().map(|source| (source, ""))) {
        let real = real_dir(run, dir);
        found.extend(ours.iter().filter(|(ours, _)| *ours == real).map(|(_, module)| (module.dir.as_str(), prefix)));
    }
    // A source that is only known at run time may be the same as ours.
    if deployment.place == Place::Unknown && !unit.record.has_errors() {
        found.extend(ours.iter().filter(|(_, it)| it.dir != own).map(|(_, it)| (it.dir.as_str(), it.prefix.as_str())));
    }
    found.sort_unstable();
    found.dedup();
    let rules = Arc::new(if found.is_empty() { Vec::new() } else { project_rules(run, &unit.dir) });
    let caller = |(dir, prefix): (&str, &str)| Caller {
        unit: unit.dir.to_string(),
        dir: dir.to_owned(),
        prefix: prefix.to_owned(),
        rules: rules.clone(),
    };
    found.into_iter().map(caller).collect()
}

fn declares_layers(run: &mut Run, dir: &str) -> bool {
    run.list(dir).into_iter().flatten().any(|(name, _)| name == PROJECT_FILE)
        && Project::load(&world_at(run.world, dir)).layers.is_some()
}

/// The rules that a run in the folder `unit` reads from the nearest project file.
fn project_rules(run: &mut Run, unit: &str) -> Vec<Rule> {
    let mut files = path::ancestors(unit).map(|dir| path::child(dir, PROJECT_FILE));
    let Some(file) = files.find(|file| run.kind(file).is_ok_and(|kind| kind.is_some())) else { return Vec::new() };
    read_rules_file(run, &file, &path::relative(path::dir(&file), unit)).unwrap_or_default()
}

/// The folders with configuration files that are no unit, and that nothing uses as a module.
fn roots_without_backend(run: &mut Run, session: &Session, tree: &Tree) -> Vec<String> {
    let setup = &session.world.setup;
    let mut folders = folders_below(run, &setup.dir);
    folders.retain(|dir| run.list(dir).into_iter().flatten().any(|(name, _)| is_config_file(name, setup.tool)));
    let mut used = HashSet::default();
    for dir in &folders {
        used.extend(terraform::local_sources(run, &session.caches.terraform, dir));
    }
    for entry in &tree.entries {
        used.extend(Deployment::load(run, &entry.unit).module_dir().map(str::to_owned));
    }
    folders.retain(|dir| !used.contains(dir) && tree.entry(dir).is_none());
    folders
}

/// The same files and settings, evaluated from `top`.
fn world_at(world: &World, top: &str) -> World {
    let mut setup = world.setup.clone();
    setup.outputs.clear();
    top.clone_into(&mut setup.dir);
    world.view(Arc::new(world.files.vfs.clone()), Arc::new(LookupsOnly(world.host.clone())), setup)
}

/// A host that is not asked to run anything for units that its user did not ask about.
struct LookupsOnly(Arc<dyn Host>);

impl Host for LookupsOnly {
    fn env(&self, name: &str) -> Option<String> {
        self.0.env(name)
    }

    fn source(&self, source: &str) -> Option<String> {
        self.0.source(source)
    }

    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}
