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
use crate::vfs::FileKind;
use crate::world::Run;

pub(crate) struct Bound {
    unit: Arc<Unit>,
    pub footprint: Footprint,
}

/// The bounds that still hold. Beyond their records, they rest on which files there are and on the variable files.
#[derive(Clone, Default)]
pub(crate) struct Bounds(Sharded<UnitKey, Arc<Bound>>);

impl Bounds {
    pub fn get(&self, unit: &Arc<Unit>) -> Option<Arc<Bound>> {
        self.0.read(&unit.key()).get(&unit.key()).filter(|bound| Arc::ptr_eq(&bound.unit, unit)).cloned()
    }

    pub fn forget(&mut self, changes: &Changes) {
        self.0.shards().for_each(|shard| shard.retain(|_, bound| !changes.affect(&bound.footprint.record)));
    }
}

impl Surroundings<'_> {
    /// It holds all that the unit's footprint does. A sealed module is not evaluated, and reaches all of its folders.
    pub fn bound(&self, unit: &Arc<Unit>) -> Arc<Bound> {
        self.bounds.get(unit).unwrap_or_else(|| {
            let footprint = Footprint::with(self, unit, &mut |run, deployment, _| {
                let Some(folders) = sealed_folders(run, &self.session.caches.terraform, deployment) else {
                    return Some(deployment.model(
                        run,
                        self.session,
                        Detail::Settings,
                        Masking::SensitiveAndEnvironment,
                    ));
                };
                let reach = folders.into_iter().map(|dir| Reach::new(dir, Kind::Named));
                run.blind_spot(BlindSpot::new(BlindSpotCause::OpenedFiles, "").reaching(reach));
                None
            });
            let bound = Arc::new(Bound { unit: unit.clone(), footprint });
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
        let has_folders = run.list(&deployment.unit.dir).ok()?.iter().any(|(name, kind)| {
            *kind != FileKind::File && !matches!(name.as_str(), ".terraform" | ".terragrunt-cache")
        });
        if (has_folders && folders.len() > 1) || folder.generated.iter().any(|file| file.path.contains('/')) {
            return None;
        }
        let mut seen = HashSet::default();
        for child in &load_modules(run, caches, deployment, false, &mut |_, dir| seen.insert(dir.to_owned()))[1..] {
            folders.push(child.module.is_sealed(false).then(|| child.dir.clone())?);
        }
    }
    Some(folders)
}
