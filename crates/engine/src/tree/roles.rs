//! Which of the folders that look like units are really deployed.

use std::sync::Arc;

use super::walk::Form;
use super::{Entry, Session, StackEntry, Survey, Unit, UnitKind};
use crate::diagnostic::{Fault, FileId};
use crate::terraform;
use crate::terragrunt::is_missing_values;
use crate::vfs::path;
use crate::world::{Caller, HashSet, Run, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Deployment,
    /// Its file is there to be included by other units.
    Parent,
    /// It is there to be copied by a stack.
    Template,
}

pub(super) fn assign(
    run: &mut Run,
    session: &Session,
    survey: &Survey,
    mut units: Vec<Arc<Unit>>,
) -> (Vec<Entry>, Vec<StackEntry>) {
    if units.iter().any(|unit| unit.form == Form::Root) {
        let sources = module_sources(run, session, survey, &units);
        units.retain(|unit| unit.form != Form::Root || !sources.contains(unit.dir.as_str()));
    }
    let mounts = session.world.files.mounts();
    let lacks_values = |dir: &str, faults: &[Fault]| faults.iter().any(is_missing_values) && !mounts.has(dir);
    let mut templates: HashSet<&str> = mounts.iter().map(|(_, mount)| mount.source.as_str()).collect();
    // A catalog's entries are templates even where no stack in this folder uses them.
    templates
        .extend(survey.stacks.iter().filter(|(dir, faults)| lacks_values(dir, faults)).map(|(dir, _)| dir.as_str()));
    let is_template = |dir: &str| !templates.is_empty() && path::ancestors(dir).any(|above| templates.contains(above));

    let included: HashSet<FileId> =
        units.iter().filter_map(|unit| unit.config()).flat_map(|config| &config.includes).copied().collect();
    let modules: HashSet<&str> = survey.modules.iter().map(String::as_str).collect();
    let role = |unit: &Unit| match unit.file {
        _ if is_template(&unit.dir) || lacks_values(&unit.dir, &unit.record.faults) => Role::Template,
        Some(file) if included.contains(&file) && !modules.contains(unit.dir.as_str()) => Role::Parent,
        _ => Role::Deployment,
    };
    let entries = units.into_iter().map(|unit| Entry { role: role(&unit), unit, inherited: None }).collect();
    let stacks = survey.stacks.iter().map(|(dir, faults)| StackEntry {
        path: session.world.display(dir),
        role: if is_template(dir) { Role::Template } else { Role::Deployment },
        faults: faults.clone(),
    });
    (entries, stacks.collect())
}

/// The folders that some unit or module uses as its source.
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
    let mut sources: HashSet<String> = units.iter().filter_map(of_unit).collect();
    run.record.reads.append(&mut finder.record.reads);
    for dir in &survey.modules {
        let mut own = Run::new(world);
        sources.extend(
            terraform::local_sources(&mut own, &session.caches.terraform, dir)
                .into_iter()
                .filter(|source| source != dir),
        );
        run.record.reads.append(&mut own.record.reads);
    }
    sources
}
