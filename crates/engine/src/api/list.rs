//! `list`: the inventory of units, and of the components that they are instances of.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Coverage, UnitKind, masking};
use crate::api::by_name;
use crate::diagnostic::Diagnostic;
use crate::engine::Engine;
use crate::inventory::{ChildModule, Graph, Inventory};
use crate::threads::par_map;
use crate::vfs::path;
use crate::world::Run;

/// Asks for the inventory.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ListRequest {
    /// Only the units that read or may read one of these paths, which start at the evaluated folder. A folder stands for all that
    /// is in it. A path that does not exist selects the units that would see it if it did.
    pub reading: Vec<String>,
    /// Shows sensitive values and the credentials in sources instead of masking them.
    pub show_sensitive: bool,
}

/// The inventory.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ListAnswer {
    /// By path.
    pub units: BTreeMap<String, ListedUnit>,
    /// By name.
    pub components: BTreeMap<String, ListedComponent>,
    /// How much of the tree was read.
    pub coverage: Coverage,
    /// What is wrong outside any unit.
    pub diagnostics: Vec<Diagnostic>,
}

/// One unit in the inventory.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ListedUnit {
    /// What makes it a unit.
    pub kind: UnitKind,
    /// The `environment` block that it is run with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub environment: Option<String>,
    /// What it is an instance of: its source without protocol and version. Without a source it is the layer called
    /// `component`, or else the name of its folder.
    pub component: String,
    /// The address of its module, or its folder if that is local. An unknown part is written as `${origin}`.
    pub source: Option<String>,
    /// The `ref` or `version` in the source.
    pub version: Option<String>,
    /// The module's `required_version` and Terragrunt's `terraform_version_constraint`.
    pub tool_constraints: Vec<String>,
    /// What the nearest `.opentofu-version` or `.terraform-version` says.
    pub tool_version: Option<String>,
    /// Its `terragrunt_version_constraint`.
    pub terragrunt_constraint: Option<String>,
    /// The type of its backend, unless it would take a remote module to tell.
    pub backend: Option<String>,
    /// The `module` blocks of its module and of the local modules below that, by address.
    pub modules: BTreeMap<String, ListedModule>,
    /// The units that it needs, and those whose state it reads.
    pub dependencies: Vec<String>,
    /// The files that it and its modules read.
    pub reads: Vec<String>,
    /// Every error that fails the unit, and its warnings. The findings that only `check` makes are not among them.
    pub diagnostics: Vec<Diagnostic>,
}

/// One `module` block.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ListedModule {
    /// As it is written. Null if it is computed inside a child module.
    pub source: Option<String>,
    /// The `ref` in the source, or the block's `version`.
    pub version: Option<String>,
    /// A remote source without protocol and version.
    pub component: Option<String>,
}

/// The instances of one component.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ListedComponent {
    /// Their paths.
    pub units: Vec<String>,
    /// How many have each version of the source. The empty key counts those with none.
    pub versions: BTreeMap<String, u32>,
    /// How many ask for each version of the tool: by their version file, or else their constraints. The empty key
    /// counts those with neither.
    pub tool_versions: BTreeMap<String, u32>,
}

impl Engine {
    /// Lists each unit with its source, versions, backend, dependencies and files.
    pub fn list(&self, request: &ListRequest) -> ListAnswer {
        let masking = masking(request.show_sensitive);
        self.with_surroundings(|around| {
            let (world, tree) = (around.session.world, around.tree);
            let wanted = request.reading.iter().map(|file| path::resolve(&world.setup.dir, file));
            let wanted: Vec<_> = wanted.map(|file| (Run::new(world).kind(&file).ok().flatten(), file)).collect();
            let mut taken = par_map(&Vec::from_iter(tree.deployed()), |entry| {
                let mut found = Inventory::take(around, &entry.unit, masking);
                let (gaps, links) =
                    (std::mem::take(&mut found.footprint.gaps), std::mem::take(&mut found.footprint.links));
                if !wanted.is_empty()
                    && !wanted.iter().any(|(kind, file)| found.footprint.includes(around, file, *kind))
                {
                    return (None, gaps, links);
                }
                let mut reads: Vec<String> =
                    found.footprint.reads.files.iter().map(|file| world.display(file)).collect();
                reads.sort();
                let listed = ListedUnit {
                    kind: UnitKind::of(&entry.unit),
                    environment: entry.unit.environment_name().map(ToString::to_string),
                    component: found.component,
                    source: found.source,
                    version: found.version,
                    tool_constraints: found.tool_constraints,
                    tool_version: found.tool_version,
                    terragrunt_constraint: found.terragrunt_constraint,
                    backend: found.backend,
                    modules: by_name(found.modules.into_iter().map(
                        |ChildModule { address, source, version, component }| {
                            (address, ListedModule { source, version, component })
                        },
                    )),
                    dependencies: Vec::new(),
                    reads,
                    diagnostics: world.diagnostics(entry.faults().chain(&found.faults), masking),
                };
                (Some(listed), gaps, links)
            });
            let graph = Graph::of(world, tree, &Vec::from_iter(taken.iter().map(|(_, _, links)| links)));
            let units = by_name(graph.0.into_iter().zip(&mut taken).filter_map(|(node, (listed, ..))| {
                Some((node.entry.unit.path.clone(), ListedUnit { dependencies: node.dependencies, ..listed.take()? }))
            }));
            ListAnswer {
                coverage: Coverage::of_tree(tree, taken.into_iter().map(|(_, gaps, _)| gaps)),
                components: components(&units),
                units,
                diagnostics: world.diagnostics(tree.loose_faults(), masking),
            }
        })
    }
}

fn components(units: &BTreeMap<String, ListedUnit>) -> BTreeMap<String, ListedComponent> {
    let mut components: BTreeMap<String, ListedComponent> = BTreeMap::new();
    for (path, unit) in units {
        let component = components.entry(unit.component.clone()).or_default();
        component.units.push(path.clone());
        *component.versions.entry(unit.version.clone().unwrap_or_default()).or_default() += 1;
        let tool = unit.tool_version.clone().unwrap_or_else(|| unit.tool_constraints.join(", "));
        *component.tool_versions.entry(tool).or_default() += 1;
    }
    components
}
