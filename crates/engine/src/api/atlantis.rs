//! `atlantis`: a project for each unit, planned whenever something that the unit reads changes.

use serde::{Deserialize, Serialize};

use super::Coverage;
use crate::diagnostic::Diagnostic;
use crate::engine::Engine;
use crate::fleet::{self, Graph, Watched};
use crate::footprint::{self, Footprint, Gaps, Links, Surroundings, Ties};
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
    /// How much of the tree was read.
    pub coverage: Coverage,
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
    /// Patterns from `dir` for all that would make `diff` list it: the files that it and its dependencies read, may
    /// read, or would see if they were added.
    pub when_modified: Vec<String>,
    /// What is wrong with the unit.
    pub diagnostics: Vec<Diagnostic>,
}

impl Engine {
    /// Writes the configuration with which Atlantis plans the units that a pull request touches.
    pub fn atlantis(&mut self, request: &AtlantisRequest) -> AtlantisAnswer {
        self.run(|engine| engine.projects(request))
    }

    fn projects(&mut self, request: &AtlantisRequest) -> AtlantisAnswer {
        let (found, diagnostics) = self.with_surroundings(|around| Found::all(around, request));
        let inside: Vec<&Links> = found.iter().map(|unit| &unit.links).collect();
        let outside = self.outside(&inside, |around, entry| {
            let footprint = Footprint::of(around, &entry.unit);
            (Watched::of(around.session.world, &footprint), footprint.links)
        });
        let links: Vec<&Links> = inside.into_iter().chain(outside.iter().map(|(_, links)| links)).collect();
        let own: Vec<&Watched> =
            found.iter().map(|unit| &unit.watched).chain(outside.iter().map(|(it, _)| it)).collect();
        let needs = Ties::between(&links).possible;
        let patterns = par_map(&Vec::from_iter(0..found.len()), |&index| {
            let mut watched = Watched::default();
            Ties::reached(&needs, index).into_iter().for_each(|needed| watched.extend(own[needed]));
            watched.when_modified(&links[index].dir)
        });

        let coverage = Coverage::of(found.iter().map(|unit| unit.gaps.clone()));
        let projects = found.into_iter().zip(patterns);
        let projects =
            projects.filter_map(|(unit, when_modified)| Some(AtlantisProject { when_modified, ..unit.project? }));
        let projects: Vec<AtlantisProject> = projects.collect();
        let yaml = fleet::atlantis_yaml(projects.iter().map(|project| {
            (&*project.dir, project.workflow.as_deref(), project.execution_order_group, &*project.when_modified)
        }));
        AtlantisAnswer { projects, yaml, coverage, diagnostics }
    }
}

/// A unit before the patterns of its dependencies are added.
struct Found {
    /// None for what a stack cannot generate, on which others may yet depend.
    project: Option<AtlantisProject>,
    watched: Watched,
    links: Links,
    gaps: Gaps,
}

impl Found {
    fn all(around: &Surroundings, request: &AtlantisRequest) -> (Vec<Self>, Vec<Diagnostic>) {
        let (world, tree, masking) = (around.session.world, around.tree, Masking::SensitiveAndEnvironment);
        let of = |project, footprint: Footprint| Self {
            project,
            watched: Watched::of(world, &footprint),
            links: footprint.links,
            gaps: footprint.gaps,
        };
        let mut found = par_map(&Vec::from_iter(tree.deployed()), |entry| {
            let footprint = Footprint::of(around, &entry.unit);
            let project = AtlantisProject {
                dir: path::relative(world.top(), &entry.unit.dir),
                workflow: entry.unit.config().and(request.workflow.clone()),
                execution_order_group: 0,
                when_modified: Vec::new(),
                diagnostics: world.diagnostics(entry.faults().chain(&footprint.faults), masking),
            };
            of(Some(project), footprint)
        });
        let graph = Graph::of(world, tree, &Vec::from_iter(found.iter().map(|unit| &unit.links)));
        for (project, node) in found.iter_mut().filter_map(|unit| unit.project.as_mut()).zip(graph.0) {
            project.execution_order_group = node.group.unwrap_or(0) as u32;
        }
        found.extend(footprint::unlisted(around).into_iter().map(|unlisted| of(None, unlisted.footprint)));
        let cycles = tree.ordering_cycles(world);
        (found, world.diagnostics(tree.loose_faults().chain(cycles.iter().map(|(fault, _)| fault)), masking))
    }
}
