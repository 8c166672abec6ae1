//! `graph`: what depends on what, and the order in which units can run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Coverage;
use crate::diagnostic::Diagnostic;
use crate::engine::Engine;
use crate::footprint::Footprint;
use crate::inventory::{self, Graph};
use crate::threads::par_map;
use crate::value::Masking;

/// Asks for the dependency graph.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct GraphRequest {
    /// Adds the graph as text in this language.
    pub format: Option<GraphFormat>,
}

/// A language for drawing graphs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum GraphFormat {
    /// For Graphviz.
    Dot,
    /// For Mermaid, which GitHub and GitLab draw in Markdown.
    Mermaid,
}

/// The dependency graph.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct GraphAnswer {
    /// By path.
    pub units: BTreeMap<String, GraphUnit>,
    /// The run order. A unit needs only those of earlier groups, so each group can run in parallel. A unit that is in
    /// a cycle, or waits for one, is in none.
    pub groups: Vec<Vec<String>>,
    /// The graph in the format that was asked for, with an arrow from each unit to those that it needs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drawing: Option<String>,
    /// How much of the tree was read.
    pub coverage: Coverage,
    /// Cycles that fail no single unit, and what is wrong outside any unit.
    pub diagnostics: Vec<Diagnostic>,
}

/// One unit's place in the graph.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct GraphUnit {
    /// The units that it needs. One outside the evaluated folder is named here, but is not among the answer's units.
    pub dependencies: Vec<String>,
    /// The units that need it.
    pub dependents: Vec<String>,
    /// What is wrong with its configuration. After an error, dependencies may be missing.
    pub diagnostics: Vec<Diagnostic>,
}

impl Engine {
    /// Orders the units by their `dependency` and `dependencies` blocks, and by the states that they read.
    pub fn graph(&self, request: &GraphRequest) -> GraphAnswer {
        self.with_surroundings(|around| {
            let (world, tree) = (around.session.world, around.tree);
            let found = par_map(&Vec::from_iter(tree.deployed()), |entry| {
                let Footprint { gaps, links, .. } = Footprint::of(around, &entry.unit);
                (gaps, links)
            });
            let (gaps, links): (Vec<_>, Vec<_>) = found.into_iter().unzip();
            let graph = Graph::of(world, tree, &Vec::from_iter(&links));
            let mut units = BTreeMap::new();
            for node in &graph.0 {
                let diagnostics = world.diagnostics(node.entry.faults(), Masking::Sensitive);
                let unit = GraphUnit { dependencies: node.dependencies.clone(), dependents: Vec::new(), diagnostics };
                units.insert(node.entry.unit.path.clone(), unit);
            }
            for (node, needed) in graph.0.iter().flat_map(|node| node.dependencies.iter().map(move |it| (node, it))) {
                units.get_mut(needed).into_iter().for_each(|unit| unit.dependents.push(node.entry.unit.path.clone()));
            }
            let drawing = request.format.map(|format| match format {
                GraphFormat::Dot => inventory::dot(&graph),
                GraphFormat::Mermaid => inventory::mermaid(&graph),
            });
            let cycles = tree.ordering_cycles(world);
            let faults = tree.loose_faults().chain(cycles.iter().map(|(fault, _)| fault));
            GraphAnswer {
                units,
                groups: graph.groups(),
                drawing,
                coverage: Coverage::of_tree(tree, gaps),
                diagnostics: world.diagnostics(faults, Masking::Sensitive),
            }
        })
    }
}
