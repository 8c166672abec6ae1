//! `sources`: the remote packages that a tree needs, and which of them are still missing.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::engine::Engine;
use crate::footprint::Footprint;
use crate::sources::Lookup;
pub use crate::sources::{Getter, PackageAddress, PackageOrigin};
use crate::threads::par_map;
use crate::value::Masking;
use crate::vfs::path;
use crate::world::Run;

/// Asks which remote packages the units, stacks and modules need.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SourcesRequest {
    /// Lists only the packages that are not at hand.
    pub missing: bool,
    /// Shows sensitive values and the credentials in sources instead of masking them.
    pub show_sensitive: bool,
}

/// The packages. One that is missing may need others, which show once it is supplied to a new engine.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SourcesAnswer {
    /// In the order of their sources.
    pub packages: Vec<NeededPackage>,
    /// What is wrong outside any unit.
    pub diagnostics: Vec<Diagnostic>,
}

/// One remote package at one version.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct NeededPackage {
    /// As the host is asked for it, and as `source_map` takes it: with its version, and without the `//` subfolder.
    pub source: String,
    /// Its parts.
    pub address: PackageAddress,
    /// Whether it is made from a sensitive value.
    pub sensitive: bool,
    /// Where it was found; null if it is missing.
    pub found: Option<PackageOrigin>,
    /// Whether what was found may be another version: a plain folder that is offered for all, or one match of a range.
    pub approximate: bool,
    /// Why a folder that was offered for it does not serve.
    pub problem: Option<String>,
    /// The units and stacks that need it.
    pub needed_by: Vec<String>,
}

impl Engine {
    /// Lists the remote packages, with where each was found.
    pub fn sources(&self, request: &SourcesRequest) -> SourcesAnswer {
        self.with_surroundings(|around| {
            let (session, tree, world) = (around.session, around.tree, around.session.world);
            let units: Vec<_> = tree.deployed().map(|entry| &entry.unit).collect();
            let of_units = par_map(&units, |unit| (unit.path.clone(), Footprint::of(around, unit).packages));
            let of_stacks = tree.deployed_stacks().map(|stack| {
                let (mut run, dir) = (Run::new(world), path::resolve(&world.setup.dir, &stack.path));
                session.generate(&mut run, &dir);
                (stack.path.clone(), run.finish().packages)
            });
            let mut users: BTreeMap<Arc<Lookup>, Vec<String>> = BTreeMap::new();
            for (user, lookups) in of_stacks.chain(of_units) {
                lookups.into_iter().for_each(|lookup| users.entry(lookup).or_default().push(user.clone()));
            }
            users.retain(|lookup, _| !request.missing || lookup.found.is_none());
            SourcesAnswer {
                packages: users.into_iter().map(|(lookup, users)| needed(&lookup, users, request)).collect(),
                diagnostics: world.diagnostics(tree.loose_faults(), Masking::Sensitive),
            }
        })
    }
}

fn needed(lookup: &Lookup, mut needed_by: Vec<String>, request: &SourcesRequest) -> NeededPackage {
    let shown = |text: &str| match (request.show_sensitive, lookup.is_sensitive) {
        (true, _) => text.to_owned(),
        (false, true) => "(sensitive)".to_owned(),
        (false, false) => crate::sources::without_credentials(text),
    };
    let mut address = lookup.address.clone();
    (address.url, address.version) = (shown(&address.url), address.version.as_deref().map(shown));
    needed_by.sort_unstable();
    needed_by.dedup();
    NeededPackage {
        source: shown(&lookup.source),
        address,
        sensitive: lookup.is_sensitive,
        found: lookup.found.as_ref().map(|(origin, _)| *origin),
        approximate: lookup.found.as_ref().is_some_and(|(_, package)| package.is_unversioned),
        problem: lookup.problem.clone(),
        needed_by,
    }
}
