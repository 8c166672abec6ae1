//! `atlantis`: a project for each unit, planned whenever something that the unit reads changes.

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::engine::Engine;
use crate::fleet::{self, Graph, Inventory, StackReads};
use crate::terragrunt::Mocks;
use crate::value::Masking;
use crate::vfs::path;
use crate::world::par_map;

/// Asks for the projects of an `atlantis.yaml`.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AtlantisRequest {
    /// The workflow that every Terragrunt unit is given.
    pub workflow: Option<String>,
}

/// The projects of an `atlantis.yaml`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct AtlantisAnswer {
    /// In path order.
    pub projects: Vec<AtlantisProject>,
    /// The whole file.
    pub yaml: String,
    /// Cycles, and what is wrong outside any unit.
    pub diagnostics: Vec<Diagnostic>,
}

/// One unit as Atlantis sees it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct AtlantisProject {
    /// Its folder, from the top of the repository.
    pub dir: String,
    /// Its workflow, unless that is the default.
    pub workflow: Option<String>,
    /// Its group in the run order.
    pub execution_order_group: u32,
    /// Patterns from `dir` for the files that it reads, looks for, or would see if they were added.
    pub when_modified: Vec<String>,
    /// What is wrong with the unit. After an error, patterns may be missing.
    pub diagnostics: Vec<Diagnostic>,
}

impl Engine {
    /// Writes the configuration with which Atlantis plans the units that a pull request touches.
    pub fn atlantis(&mut self, request: &AtlantisRequest) -> AtlantisAnswer {
        let masking = Masking::SensitiveAndEnvironment;
        self.with_tree(Mocks::Unknown, |session, tree| {
            let world = session.world;
            let top = world.top();
            let stacks = StackReads::gather(session);
            let projects = par_map(&Graph::of(world, tree).0, |node| {
                let unit = &node.entry.unit;
                let found = Inventory::take(session, &stacks, unit, masking);
                AtlantisProject {
                    dir: path::relative(top, &unit.dir),
                    workflow: unit.config().and(request.workflow.clone()),
                    execution_order_group: node.group.unwrap_or(0) as u32,
                    when_modified: fleet::when_modified(world, top, unit, &found.reads),
                    diagnostics: world.diagnostics(node.entry.faults().chain(&found.faults), masking),
                }
            });
            let yaml = fleet::atlantis_yaml(projects.iter().map(|project| {
                (&*project.dir, project.workflow.as_deref(), project.execution_order_group, &*project.when_modified)
            }));
            let cycles = tree.ordering_cycles(world);
            let faults = tree.loose_faults().chain(cycles.iter().map(|(fault, _)| fault));
            AtlantisAnswer { projects, yaml, diagnostics: world.diagnostics(faults, masking) }
        })
    }
}
