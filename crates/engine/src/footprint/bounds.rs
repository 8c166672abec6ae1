//! Footprints that only have to show that a change misses a unit. They may be too large, and are then cheaper to find.

use std::sync::Arc;

use super::{Footprint, Surroundings};
use crate::files::Changes;
use crate::hashing::HashSet;
use crate::reach::{BlindSpot, BlindSpotCause, Kind, Reach};
use crate::terraform::{Caches, Detail, keeps_seal};
use crate::threads::Sharded;
use crate::tree::{Deployment, Unit, UnitKey, load_modules};
use crate::value::Masking;
use crate::vfs::{FileKind, path};
use crate::workdir::depth;
use crate::world::Run;

pub(crate) struct Bound {
    unit: Arc<Unit>,
    trusts_seal: bool,
    pub footprint: Footprint,
}

/// The bounds that still hold. Beyond their records, they rest on which files there are and on the variable files.
#[derive(Clone, Default)]
pub(crate) struct Bounds(Sharded<UnitKey, Arc<Bound>>);

impl Bounds {
    pub fn get(&self, unit: &Arc<Unit>, trusts_seal: bool) -> Option<Arc<Bound>> {
        let fits = |bound: &&Arc<Bound>| Arc::ptr_eq(&bound.unit, unit) && bound.trusts_seal == trusts_seal;
        self.0.read(&unit.key()).get(&unit.key()).filter(fits).cloned()
    }

    pub fn forget(&mut self, changes: &Changes) {
        self.0.shards().for_each(|shard| shard.retain(|_, bound| !changes.affect(&bound.footprint.record)));
    }
}

impl Surroundings<'_> {
    /// It holds all that the unit's footprint does. If it `trusts_seal`, a sealed module is not evaluated, and reaches all
    /// of its folders.
    pub fn bound(&self, unit: &Arc<Unit>, trusts_seal: bool) -> Arc<Bound> {
        self.bounds.get(unit, trusts_seal).unwrap_or_else(|| {
            let footprint = Footprint::with(self, unit, &mut |run, deployment, _| {
                let sealed = trusts_seal.then(|| sealed_folders(run, &self.session.caches.terraform, deployment));
                let Some(folders) = sealed.flatten() else {
                    return Some(deployment.model(run, self.session, Detail::Reach, Masking::SensitiveAndEnvironment));
                };
                let reach = folders.into_iter().map(|dir| Reach::new(dir, Kind::Named));
                run.blind_spot(BlindSpot::new(BlindSpotCause::OpenedFiles, "").reaching(reach));
                None
            });
            let bound = Arc::new(Bound { unit: unit.clone(), trusts_seal, footprint });
            if !self.session.world.is_halted() && !bound.footprint.has_guesses {
                self.bounds.0.write(&unit.key()).insert(unit.key(), bound.clone());
            }
            bound
        })
    }
}

/// The absolute folders of a unit and its modules, if those are sealed with what they are given.
fn sealed_folders(run: &mut Run, caches: &Caches, deployment: &Deployment) -> Option<Vec<String>> {
    // A plain root module may be given anything.
    deployment.unit.config()?;
    let (root, folder) = (deployment.module(run, caches)?, deployment.folder());
    let is_sealed = root.is_sealed(true)
        && deployment.unknown_inputs(run, caches).is_empty()
        && deployment.given(run, caches).iter().all(|given| keeps_seal(&given.value));
    let mut folders: Vec<String> = is_sealed.then(|| folder.real_folders().into_iter().map(String::from).collect())?;
    if root.calls().next().is_some() {
        // The files of a child are only those of its own folder if nothing is laid over them or left behind.
        let has_folders = run
            .list(&deployment.unit.dir)
            .ok()?
            .iter()
            .any(|(name, kind)| *kind != FileKind::File && !is_of_tools(name));
        if (has_folders && folders.len() > 1) || folder.generated.iter().any(|file| file.path.contains('/')) {
            return None;
        }
        // From the copy, a path that climbs out of it leads elsewhere than from the source.
        let copy = folder.copied.as_ref().and_then(|it| path::ancestors(folder.base()).nth(depth(&it.subdir)));
        let mut seen = HashSet::default();
        for child in &load_modules(run, caches, deployment, false, &mut |_, dir| seen.insert(dir.to_owned()))[1..] {
            let is_copied = copy.is_none_or(|top| path::is_within(&child.dir, top));
            folders.push((is_copied && child.module.is_sealed(false)).then(|| child.dir.clone())?);
        }
    }
    folders.iter().all(|dir| has_no_link(run, dir)).then_some(folders)
}

/// False also for a folder that is too large to search.
fn has_no_link(run: &mut Run, top: &str) -> bool {
    const MOST_FOLDERS: usize = 64;
    let mut open = vec![top.to_owned()];
    for _ in 0..MOST_FOLDERS {
        let Some(dir) = open.pop() else { return true };
        let Ok(entries) = run.list(&dir) else { return false };
        for (name, kind) in entries.iter().filter(|(name, _)| !is_of_tools(name)) {
            match kind {
                FileKind::Symlink => return false,
                FileKind::Dir => open.push(path::child(&dir, name)),
                _ => {}
            }
        }
    }
    false
}

fn is_of_tools(name: &str) -> bool {
    matches!(name, ".git" | ".terraform" | ".terragrunt-cache")
}
