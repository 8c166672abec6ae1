//! Which files to remove so that a unit is rid of gruntle's overrides.

use std::collections::BTreeSet;

use super::folders::{checkout, folders_below, real_dir};
use super::other_units::OtherUnits;
use super::override_file::{ExistingOverride, OVERRIDE_FILE, is_temporary_file, not_ours, read_override};
use crate::diagnostic::Fault;
use crate::hashing::HashSet;
use crate::tree::{Deployment, LoadedModule, Session, Unit, installed_dirs, load_modules};
use crate::vfs::path;
use crate::world::Run;

/// Paths are absolute.
#[derive(Default)]
pub(crate) struct Removable {
    pub files: Vec<String>,
    /// Overrides that stay, since other units rely on them.
    pub shared: Vec<String>,
    pub faults: Vec<Fault>,
}

pub(crate) fn find_removable(session: &Session, unit: &Unit) -> Removable {
    let (run, mut seen) = (&mut Run::new(session.world), HashSet::from_iter([unit.dir.to_string()]));
    let mut removable = Removable { faults: Vec::from_iter(run.list(&unit.dir).err()), ..Removable::default() };
    let deployment = Deployment::load(run, unit);
    let modules =
        load_modules(run, &session.caches.terraform, &deployment, true, &mut |_, dir| seen.insert(dir.into()));
    let mut dirs: Vec<String> = modules.iter().map(|module| module.dir.clone()).collect();
    dirs.push(unit.dir.to_string());
    dirs.extend(installed_dirs(run, &deployment));
    // The unit may no longer parse, or no longer call the module, so files that name it are sought everywhere.
    let own = real_dir(run, &unit.dir);
    let mut named = folders_below(run, checkout(session, dirs.iter().map(String::as_str)));
    named.retain(|dir| read_override(run, dir).is_for(&path::relative(dir, &own)));
    dirs.extend(named);
    // Terragrunt also copies an override from the unit's source, where one for a single run does the same harm.
    dirs.extend(deployment.module_dir().filter(|it| read_override(run, it).first_mark().is_some()).map(str::to_owned));

    let (others, mut visited) = (OtherUnits::new(session, unit, &modules), BTreeSet::new());
    for dir in &dirs {
        if !visited.insert(real_dir(run, dir)) {
            continue;
        }
        let (existing, file) = (read_override(run, dir), path::child(dir, OVERRIDE_FILE));
        let module = modules.iter().find(|module| module.dir == *dir && *dir != unit.dir.as_str());
        match existing {
            ExistingOverride::Nothing => {}
            ExistingOverride::ByOthers => removable.faults.push(not_ours(&session.world.display(&file))),
            _ if module.is_some_and(|it| is_relied_on(run, &existing, it, &others)) => removable.shared.push(file),
            ExistingOverride::ByGruntle(..) => removable.files.push(file),
        }
        let names = run.list(dir).into_iter().flatten().map(|(name, _)| name);
        removable.files.extend(names.filter(|name| is_temporary_file(name)).map(|name| path::child(dir, name)));
    }
    removable
}

/// Whether other units load the override, and their rules ask for all of it. One of them may be about to plan with it.
fn is_relied_on(run: &mut Run, existing: &ExistingOverride, loaded: &LoadedModule, others: &OtherUnits) -> bool {
    if existing.first_mark().is_some() || others.loading(&loaded.dir).next().is_none() {
        return false;
    }
    let plain = loaded.module.without_file(run, OVERRIDE_FILE);
    // An override declares no resource of its own, so both modules list the same ones.
    loaded.module.resources().zip(plain.resources()).all(|(resource, own)| {
        existing.entries(resource).keys().all(|path| {
            own.lifecycle.ignore_changes.iter().any(|entry| entry.path == *path)
                || others.loading(&loaded.dir).all(|caller| caller.wants(&resource.address, path))
        })
    })
}
