//! `resources`: the instances that each unit declares.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Coverage, UnknownPart, by_name, chosen_units, masking};
use crate::address::Address;
use crate::diagnostic::{Diagnostic, Location};
use crate::engine::Engine;
use crate::footprint::Gaps;
use crate::plan::{self, Knowledge};
use crate::schema::{Catalog, Schemas};
use crate::terraform::{Detail, Instance, Mode};
use crate::terragrunt::Mocks;
use crate::threads::par_map;
use crate::tree::{Entry, Session, Tree};
use crate::value::{Marks, Masking, Value};
use crate::wildcard::Glob;
use crate::world::Run;

/// Asks for resource instances.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ResourcesRequest {
    /// Only the unit at this path.
    pub unit: Option<String>,
    /// Only resources of this type. `*` matches any run of characters.
    pub resource_type: Option<String>,
    /// Only resources at this address, with or without its keys. `*` matches any run of characters.
    pub address: Option<String>,
    /// Shows sensitive values instead of masking them.
    pub show_sensitive: bool,
}

/// Resource instances.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ResourcesAnswer {
    /// By path.
    pub units: BTreeMap<String, UnitResources>,
    /// In a browser, the provider packs that have not been loaded. All arguments of a unit that needs one are masked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing_packs: Vec<String>,
    /// How much of the tree was read.
    pub coverage: Coverage,
    /// What is wrong outside any unit.
    pub diagnostics: Vec<Diagnostic>,
}

/// The resources of one unit.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct UnitResources {
    /// By address. The key `[*]` stands for instances that cannot be listed.
    pub resources: BTreeMap<String, ResourceInstance>,
    /// Whether the unit's module could be read.
    pub analysed: bool,
    /// The addresses of the child modules that could not.
    pub not_analysed: Vec<String>,
    /// Every error that fails the unit, and its warnings.
    pub diagnostics: Vec<Diagnostic>,
}

/// One instance of a `resource` block.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ResourceInstance {
    /// As in `aws_vpc`.
    pub resource_type: String,
    /// An object of the arguments that are set, with each kind of nested block as a list.
    pub arguments: Value,
    /// The parts of `arguments` that are null because they are unknown.
    pub unknowns: Vec<UnknownPart>,
    /// Where it is declared.
    pub location: Option<Location>,
}

impl Engine {
    /// Lists the managed resources of each unit's module and of the modules that it calls.
    pub fn resources(&self, request: &ResourcesRequest) -> ResourcesAnswer {
        let masking = masking(request.show_sensitive);
        let [kind, address] =
            [&request.resource_type, &request.address].map(|pattern| Glob::of_stars(pattern.as_deref().unwrap_or("*")));
        let is_wanted = |it: &Instance| {
            let is_at = address.matches(&it.address) || address.matches(&Address(&it.address).without_keys());
            it.resource.mode == Mode::Managed && kind.matches(&it.resource.kind) && is_at
        };
        self.with_tree(Mocks::Unknown, |session, tree| {
            let (entries, missing) = chosen_units(session, tree, request.unit.as_deref(), tree.deployed());
            let mut run = Run::new(session.world);
            let catalog = Catalog::load(&mut run, &session.project.dir, &session.project.provider_packs);
            let (mut units, mut gaps, mut missing_packs) = (BTreeMap::new(), Vec::new(), Vec::new());
            let listed = par_map(&entries, |entry| list(session, tree, &catalog, entry, &is_wanted, masking));
            for (entry, listed) in entries.iter().zip(listed) {
                units.insert(entry.unit.path.clone(), listed.unit);
                gaps.push(listed.gaps);
                missing_packs.extend(listed.missing_packs);
            }
            missing_packs.sort_unstable();
            missing_packs.dedup();
            let faults = tree.loose_faults().chain(&missing).chain(&run.record.faults);
            let diagnostics = session.world.diagnostics(faults, masking);
            ResourcesAnswer {
                units,
                missing_packs,
                coverage: Coverage::of_chosen(tree, &request.unit, gaps),
                diagnostics,
            }
        })
    }
}

struct Listed {
    unit: UnitResources,
    gaps: Gaps,
    missing_packs: Vec<String>,
}

fn list(
    session: &Session,
    tree: &Tree,
    catalog: &Catalog,
    entry: &Entry,
    is_wanted: &dyn Fn(&Instance) -> bool,
    masking: Masking,
) -> Listed {
    let (world, caches) = (session.world, &session.caches.terraform);
    let mut run = Run::new(world);
    let deployment = tree.deployment(&mut run, &entry.unit);
    let schemas = Schemas::new(catalog, &*world.host, plan::requirements(&mut run, caches, &deployment));
    let knowledge = Knowledge { schemas: Some(&schemas), unit: Some(&entry.unit.path), ..Knowledge::default() };
    let evaluation = knowledge.search(&mut run, caches, &deployment, (Detail::Scopes, masking)).evaluation;
    let missing_packs: Vec<String> =
        schemas.chosen().iter().filter_map(|(_, it)| it.missing()).map(String::from).collect();
    let marks = if missing_packs.is_empty() { Marks::NONE } else { Marks::SECRET };
    let resources = by_name(evaluation.instances.iter().filter(|it| is_wanted(it)).map(|instance| {
        let arguments = knowledge.stated(&run, instance).map_members(|value| value.clone().with_marks(marks));
        let arguments = run.printable(plan::with_documents_masked(&arguments, masking, run.limits())).masked(masking);
        let resource = ResourceInstance {
            resource_type: instance.resource.kind.to_string(),
            unknowns: UnknownPart::all_in(&arguments),
            arguments,
            location: instance.resource.span.and_then(|span| world.locate(span)),
        };
        (instance.address.to_string(), resource)
    }));
    let gaps = Gaps::of_deployment(&mut run, session, &deployment);
    let unit = UnitResources {
        resources,
        analysed: deployment.module_dir().is_some() && !evaluation.is_partial,
        not_analysed: evaluation.unread.iter().map(|module| module.address.to_string()).collect(),
        diagnostics: world.diagnostics(entry.faults().chain(&run.finish().faults), masking),
    };
    Listed { unit, gaps, missing_packs }
}
