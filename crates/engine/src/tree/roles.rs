//! Which of the folders that look like units are really deployed.

use std::sync::Arc;

use super::walk::Form;
use super::{Entry, Session, StackEntry, Survey, Unit, UnitKind};
use crate::diagnostic::{Fault, FileId};
use crate::hashing::HashSet;
use crate::sources::{Caller, Source};
use crate::terraform;
use crate::threads::par_map;
use crate::vfs::path;
use crate::world::{Run, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Deployment,
    /// Its file is there to be included by other units.
    Parent,
    /// It is there to be copied by a stack, or filled in by `scaffold`.
    Template,
    /// It is a unit in its own right, and something keeps it from running.
    Excluded,
    /// It runs, but not in the environment that was asked for.
    Unchosen,
}

pub(super) fn assign(
    run: &mut Run,
    session: &Session,
    survey: &Survey,
    mut units: Vec<Arc<Unit>>,
) -> (Vec<Entry>, Vec<StackEntry>) {
    if units.iter().any(|unit| unit.found.form == Form::Root) {
        let sources = module_sources(run, session, survey, &units);
        let is_module = |unit: &Unit| sources.contains(unit.dir.as_str()) && !session.project.names_unit(&unit.dir);
        units.retain(|unit| unit.found.form != Form::Root || !is_module(unit));
    }
    let mounts = session.world.files.mounts();
    let lacks_values = |dir: &str, faults: &[Fault]| faults.iter().any(|fault| fault.lacks_values) && !mounts.has(dir);
    let mut templates: HashSet<&str> = mounts.iter().map(|(_, mount)| mount.source.as_str()).collect();
    // A catalog's entries are templates even where no stack in this folder uses them.
    templates
        .extend(survey.stacks.iter().filter(|(dir, faults)| lacks_values(dir, faults)).map(|(dir, _)| dir.as_str()));
    // Terragrunt generates every stack file below the one that it is started at. Outer folders come first.
    let mut deployed_stacks: HashSet<&str> = HashSet::default();
    for dir in survey.stacks.iter().map(|(dir, _)| dir.as_str()) {
        if is_in_catalog(session.world, dir) {
            templates.insert(dir);
        } else if path::ancestors(dir).skip(1).any(|above| deployed_stacks.contains(above)) {
            templates.remove(dir);
        }
        if !path::ancestors(dir).any(|above| templates.contains(above)) {
            deployed_stacks.insert(dir);
        }
    }
    let is_template = |dir: &str| {
        is_scaffold(dir) || (!templates.is_empty() && path::ancestors(dir).any(|above| templates.contains(above)))
    };

    let included: HashSet<FileId> =
        units.iter().filter_map(|unit| unit.config()).flat_map(|config| &config.includes).copied().collect();
    let modules: HashSet<&str> = survey.modules.iter().map(String::as_str).collect();
    let mut role = |unit: &Unit| match unit.file {
        _ if is_template(&unit.dir) || lacks_values(&unit.dir, &unit.record.faults) => Role::Template,
        Some(file) if included.contains(&file) => {
            let has_files = modules.contains(unit.dir.as_str());
            if is_applied_itself(run, session, unit, has_files, &units) { Role::Deployment } else { Role::Parent }
        }
        _ => Role::Deployment,
    };
    let entries = units.iter().map(|unit| Entry { role: role(unit), unit: unit.clone(), inherited: None }).collect();
    let stacks = survey.stacks.iter().map(|(dir, faults)| StackEntry {
        path: session.world.display(dir),
        role: if is_template(dir) { Role::Template } else { Role::Deployment },
        faults: faults.clone(),
    });
    (entries, stacks.collect())
}

/// Whether a stack is under `catalog/stacks`, and is not itself what was asked about.
fn is_in_catalog(world: &World, dir: &str) -> bool {
    let is_catalog = |above: &str| above.ends_with("/catalog/stacks") && path::is_within(above, world.top());
    path::ancestors(dir).skip(1).any(is_catalog) && !path::is_within(&world.setup.dir, dir)
}

/// Whether a folder holds the Go templates of `terragrunt scaffold`.
fn is_scaffold(dir: &str) -> bool {
    dir.as_bytes().split(|byte| *byte == b'/').any(|name| name == b".boilerplate")
}

/// Whether an included file is a unit too. If it `has_files` of Terraform beside it, those must be there to be applied,
/// and not to be handed on to the units below it.
fn is_applied_itself(run: &mut Run, session: &Session, parent: &Unit, has_files: bool, units: &[Arc<Unit>]) -> bool {
    // By custom, a folder whose name starts with `_` holds what is only included.
    let stands_alone = parent.config().is_some_and(|config| config.source.is_some())
        && !parent.record.has_errors()
        && !path::relative(session.world.top(), &parent.dir).split('/').any(|name| name.starts_with('_'));
    if !has_files && !stands_alone {
        return false;
    }
    let includes_it =
        |unit: &&Arc<Unit>| unit.config().zip(parent.file).is_some_and(|(it, id)| it.includes.contains(&id));
    let Some(child) = units.iter().filter(includes_it).find(|unit| path::is_within(&unit.dir, &parent.dir)) else {
        return true;
    };
    let module = session.caches.terraform.module(run, &parent.dir);
    let resources = module.resources().filter(|it| it.mode == terraform::Mode::Managed).map(|it| it.span);
    let mut blocks = resources.chain(module.calls().map(|call| call.span)).flatten();
    blocks.any(|block| !child.record.files().any(|file| file == block.file))
}

/// The folders that some unit or module uses as its source. An excluded one, such as an example, does not count.
fn module_sources(run: &mut Run, session: &Session, survey: &Survey, units: &[Arc<Unit>]) -> HashSet<String> {
    let world = session.world;
    let mut finder = Run::new(world);
    let of_unit = |unit: &Arc<Unit>| match &unit.kind {
        UnitKind::Terragrunt(config) => {
            let source = Source::parse(config.source.as_ref()?.as_text()?);
            // A remote source is often this same repository.
            let own_repository = || world.setup.repo_root.clone().filter(|_| !source.subdir.is_empty());
            let package = finder.package(&source, Caller::Unit { dir: &unit.dir }).map(|package| package.dir);
            Some(path::join(&[&package.or_else(own_repository)?, source.subdir]))
        }
        UnitKind::Layered(layered) => layered.source.clone(),
        UnitKind::Root => None,
    };
    let mut sources: HashSet<String> =
        units.iter().filter(|unit| !session.project.excludes(&unit.dir)).filter_map(of_unit).collect();
    run.record.reads.append(&mut finder.record.reads);
    let callers: Vec<&String> = survey.modules.iter().filter(|dir| !session.project.excludes(dir)).collect();
    let called = par_map(&callers, |dir| {
        let mut own = Run::new(world);
        (terraform::local_sources(&mut own, &session.caches.terraform, dir), own.record.reads)
    });
    for (dir, (called, mut reads)) in callers.into_iter().zip(called) {
        sources.extend(called.into_iter().filter(|source| source != dir));
        run.record.reads.append(&mut reads);
    }
    sources
}
