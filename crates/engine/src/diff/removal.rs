//! The plan of a unit that the new version lacks, which deletes all that the unit made.

use super::flow::Fleet;
use super::resources::UsedPack;
use super::{Difference, MASKING};
use crate::plan::{Knowledge, Plan, PlanJson, Prior, Providers, Searched};
use crate::terraform::Detail;
use crate::value::{Masking, Value};
use crate::world::Run;

impl Difference {
    /// Adds the plan JSON of the unit at `path` in the `old` version.
    pub(super) fn plan_removal(&mut self, old: &Fleet, path: &str, masking: Masking) {
        let (Some(entry), caches) = (old.entry(path), &old.session.caches.terraform) else { return };
        // Only the outputs of other units can make this fail, and it is given none.
        _ = old.load(entry, false, |run, deployment, knowledge| {
            let (knowledge, detail) = (Knowledge { unit: Some(path), ..knowledge }, (Detail::Settings, MASKING));
            let Searched { evaluation, secrets, sources, .. } = knowledge.search(run, caches, deployment, detail);
            let knowledge = Knowledge { secrets: Some(&secrets), ..knowledge };
            let (prior, providers) = (&Prior::of(&evaluation), &Providers::of(&evaluation.settings));
            let writer = PlanJson {
                plan: &Plan::deleting(prior),
                prior,
                variables: &Value::object(Vec::new()),
                secret_sources: &sources,
                knowledge,
                providers: [providers; 2],
                masking,
                has_errors: false,
            };
            self.json = Some(writer.write(&mut Run::new(run.world)));
            self.is_analysed = deployment.module_dir().is_some() && !evaluation.is_partial;
            self.unread = evaluation.unread.iter().map(|module| module.address.clone()).collect();
            self.packs = UsedPack::all(&knowledge);
        });
    }
}
