//! `state`: where each unit keeps its state, and which units share it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Coverage, masking};
use crate::api::{Report, ReportOptions, by_name};
use crate::check::collision_findings;
use crate::diagnostic::Diagnostic;
use crate::engine::Engine;
use crate::footprint::Gaps;
use crate::state::{self, Address, Holder, OlderCollisions};
use crate::terragrunt::Mocks;
use crate::threads::par_map;
use crate::tree::{Deployment, Entry, Session};
use crate::value::Masking;
use crate::world::Run;

/// Asks for the state addresses of all deployments.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct StateRequest {
    /// Shows the parts of addresses that come from sensitive values.
    pub show_sensitive: bool,
    /// Asks for the answer as text too.
    pub report: Option<ReportOptions>,
}

/// State addresses, and the units that share one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct StateAnswer {
    /// By path.
    pub units: BTreeMap<String, UnitState>,
    /// Every collision, also one that the project allows.
    pub collisions: Vec<StateCollision>,
    /// How much of the tree was read.
    pub coverage: Coverage,
    /// What is wrong outside any unit, and the findings for the collisions that are not allowed.
    pub diagnostics: Vec<Diagnostic>,
    /// The answer as text, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<Report>,
}

/// Where one unit keeps its state.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct UnitState {
    /// The type of its backend, or `cloud`. Null when the files that are here do not tell.
    pub backend: Option<String>,
    /// The name inside the store. Null when part of it is unknown.
    pub object: Option<String>,
    /// The store and the object for people, with each unknown part as `${origin}` and without credentials.
    pub address: Option<String>,
    /// A BLAKE3 digest that is equal for one physical object. Null when part of the address is unknown.
    pub id: Option<String>,
    /// Every error that fails the unit, and its warnings.
    pub diagnostics: Vec<Diagnostic>,
}

/// Units whose state is, or may be, one object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct StateCollision {
    /// Their paths.
    pub units: Vec<String>,
    /// Whether the files prove it.
    pub certainty: Certainty,
}

/// Whether the files prove a collision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Certainty {
    /// The addresses are known and equal.
    Certain,
    /// The objects have one name, in stores that are partly unknown or differently reached.
    Possible,
}

impl Engine {
    /// Works out where each deployment keeps its state, and groups those that share an object.
    pub fn state(&self, request: &StateRequest) -> StateAnswer {
        let masking = masking(request.show_sensitive);
        let answer = self.with_tree(Mocks::Unknown, |session, tree| {
            let entries: Vec<&Entry> = tree.deployed().collect();
            let (units, addresses, gaps): (Vec<_>, Vec<_>, Vec<_>) =
                par_map(&entries, |entry| locate(session, entry, masking)).into_iter().collect();
            let (mut holders, mut in_place) = (Vec::new(), Vec::new());
            for (entry, [address, older]) in entries.iter().zip(&addresses) {
                let Some(address) = address else { continue };
                in_place.extend(older.as_ref().map(|older| (holders.len(), older)));
                holders.push(Holder { unit: &entry.unit, address });
            }
            let (found, older) = (state::collisions(&holders), OlderCollisions::of(&holders, &in_place));
            let certainties =
                found.iter().map(|it| (it, it.certain)).chain(older.collisions.iter().map(|it| (it, false)));
            let collisions = certainties.map(|(collision, is_certain)| StateCollision {
                units: collision.members.iter().map(|member| holders[*member].unit.path.clone()).collect(),
                certainty: if is_certain { Certainty::Certain } else { Certainty::Possible },
            });
            let mut diagnostics = session.world.diagnostics(tree.loose_faults(), masking);
            diagnostics.extend(collision_findings(session, &holders, &found, &older).iter().map(|finding| {
                Diagnostic {
                    units: finding.units.iter().map(|unit| unit.path.clone()).collect(),
                    ..session.world.diagnostic(&finding.fault, masking)
                }
            }));
            let paths = entries.iter().map(|entry| entry.unit.path.clone());
            StateAnswer {
                units: by_name(paths.zip(units)),
                collisions: collisions.collect(),
                coverage: Coverage::of_tree(tree, gaps),
                diagnostics,
                report: None,
            }
        });
        StateAnswer { report: self.report(request.report.as_ref(), &answer), ..answer }
    }
}

/// The second address is that under older versions of Terragrunt.
fn locate(session: &Session, entry: &Entry, masking: Masking) -> (UnitState, [Option<Address>; 2], Gaps) {
    let (world, caches) = (session.world, &session.caches.terraform);
    let mut run = Run::new(world);
    let deployment = Deployment::load(&mut run, &entry.unit);
    let state::State { backend, address } = state::claim(&mut run, caches, &deployment);
    let in_place = state::in_place(&run, caches, &deployment);
    let gaps = Gaps::of_deployment(&mut run, session, &deployment);
    let unit = UnitState {
        backend: backend.map(String::from),
        object: address.as_ref().and_then(|address| address.object(masking)),
        address: address.as_ref().map(|address| address.text(world, masking)),
        id: address.as_ref().and_then(Address::id).map(|id| id.to_string()),
        diagnostics: world.diagnostics(entry.faults().chain(&run.finish().faults), masking),
    };
    (unit, [address, in_place], gaps)
}
