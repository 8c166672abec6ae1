//! `atlantis`: a project for each unit, planned whenever something that the unit reads changes.

use serde::{Deserialize, Serialize};

use super::Coverage;
use crate::diagnostic::{Diagnostic, Span, codes, fault};
use crate::engine::Engine;
use crate::footprint::{self, Footprint, Gaps, Links, Surroundings, Ties};
use crate::hashing::HashSet;
use crate::inventory::{self, AtlantisEntry, AtlantisLocals, Graph, Watched};
use crate::threads::par_map;
use crate::tree::Unit;
use crate::value::Masking;
use crate::vfs::path;
use crate::world::World;

/// Asks for the projects of an `atlantis.yaml`.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AtlantisRequest {
    /// The workflow that a Terragrunt unit is given, unless it or its environment names another.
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
    /// Its name, which it needs if its folder is run in several environments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The workspace that its environment names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workspace: Option<String>,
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
    pub fn atlantis(&self, request: &AtlantisRequest) -> AtlantisAnswer {
        self.with_surroundings(|around| self.projects(around, request))
    }

    fn projects(&self, around: &Surroundings, request: &AtlantisRequest) -> AtlantisAnswer {
        let ((found, diagnostics), excluded) = (Found::all(around, request), around.tree.excluded().count());
        let inside: Vec<&Links> = found.iter().map(|unit| &unit.links).collect();
        let outside = self.outside(around.session.world, &inside, |around, entry| {
            let footprint = Footprint::of(around, &entry.unit);
            (Watched::of(around.session.world, &footprint, Some(&entry.unit)), footprint.links)
        });
        let links: Vec<&Links> = inside.into_iter().chain(outside.iter().map(|(_, links)| links)).collect();
        let own: Vec<&Watched> =
            found.iter().map(|unit| &unit.watched).chain(outside.iter().map(|(it, _)| it)).collect();
        let needs = Ties::between(&links).possible;
        let mut folders: Vec<&str> = links.iter().map(|links| links.dir.as_str()).collect();
        folders.sort_unstable();
        let patterns = par_map(&Vec::from_iter(0..found.len()), |&index| {
            let mut watched = Watched::default();
            Ties::reached(&needs, index).into_iter().for_each(|needed| watched.extend(own[needed]));
            watched.when_modified(&links[index].dir, &folders)
        });

        let coverage = Coverage::of(found.iter().map(|unit| unit.gaps.clone())).excluding(excluded);
        let projects = found.into_iter().zip(patterns);
        let projects =
            projects.filter_map(|(unit, when_modified)| Some(AtlantisProject { when_modified, ..unit.project? }));
        let projects: Vec<AtlantisProject> = projects.collect();
        let yaml = inventory::atlantis_yaml(projects.iter().map(|project| AtlantisEntry {
            dir: &project.dir,
            name: project.name.as_deref(),
            workspace: project.workspace.as_deref(),
            workflow: project.workflow.as_deref(),
            group: project.execution_order_group,
            patterns: &project.when_modified,
        }));
        AtlantisAnswer { projects, yaml, coverage, diagnostics }
    }
}

impl AtlantisProject {
    /// Without its group, patterns and diagnostics.
    fn of(world: &World, unit: &Unit, request: &AtlantisRequest) -> Self {
        let (dir, environment) = (path::relative(world.top(), &unit.dir), unit.environment.as_deref());
        let has_siblings = unit.path != world.display(&unit.dir);
        // Atlantis refuses a name that a URL would escape, slashes aside.
        let plain = dir.replace(|each: char| !each.is_ascii_alphanumeric() && !"-_./".contains(each), "-");
        let workflow = environment.and_then(|it| it.atlantis_workflow.as_deref());
        let workflow =
            workflow.or(AtlantisLocals::of(unit).workflow()).or(unit.config().and(request.workflow.as_deref()));
        Self {
            name: environment.filter(|_| has_siblings).map(|it| match dir.as_str() {
                "." => it.name.to_string(),
                _ => format!("{plain}_{}", it.name),
            }),
            workspace: environment.and_then(|it| it.workspace()).map(str::to_owned),
            workflow: workflow.map(str::to_owned),
            dir,
            execution_order_group: 0,
            when_modified: Vec::new(),
            diagnostics: Vec::new(),
        }
    }
}

/// A unit before the patterns of its dependencies are added.
struct Found {
    /// None for what is skipped or what a stack cannot generate, on which others may yet depend.
    project: Option<AtlantisProject>,
    watched: Watched,
    links: Links,
    gaps: Gaps,
}

impl Found {
    fn all(around: &Surroundings, request: &AtlantisRequest) -> (Vec<Self>, Vec<Diagnostic>) {
        let (world, tree, masking) = (around.session.world, around.tree, Masking::SensitiveAndEnvironment);
        let of = |project, footprint: Footprint, unit: Option<&Unit>| Self {
            project,
            watched: Watched::of(world, &footprint, unit),
            links: footprint.links,
            gaps: footprint.gaps,
        };
        let mut found = par_map(&Vec::from_iter(tree.deployed()), |entry| {
            let footprint = Footprint::of(around, &entry.unit);
            let project = AtlantisProject {
                diagnostics: world.diagnostics(entry.faults().chain(&footprint.faults), masking),
                ..AtlantisProject::of(world, &entry.unit, request)
            };
            of(Some(project), footprint, Some(&entry.unit))
        });
        let graph = Graph::of(world, tree, &Vec::from_iter(found.iter().map(|unit| &unit.links)));
        let (mut refused, mut names) = (Vec::new(), HashSet::default());
        for (Self { project: slot, .. }, node) in found.iter_mut().zip(graph.0) {
            let unit = &node.entry.unit;
            let Some(project) = slot.take().filter(|_| !AtlantisLocals::of(unit).is_skipped()) else { continue };
            if project.dir.contains("..") || project.dir.contains(['*', '?', '[']) {
                let fault =
                    fault!(codes::ATLANTIS_FOLDER, "Atlantis cannot take the folder {} as a project", project.dir);
                refused.push(fault.at(unit.file.map(|file| Span { file, range: Default::default() })));
            } else {
                // Atlantis refuses two projects of one name.
                let name = project.name.as_ref().and_then(|name| {
                    let numbered = (2..).map(|number| format!("{name}-{number}"));
                    std::iter::once(name.clone()).chain(numbered).find(|name| names.insert(name.clone()))
                });
                *slot =
                    Some(AtlantisProject { name, execution_order_group: node.group.unwrap_or(0) as u32, ..project });
            }
        }
        found.extend(footprint::unlisted(around).into_iter().map(|unlisted| of(None, unlisted.footprint, None)));
        let cycles = tree.ordering_cycles(world);
        (
            found,
            world
                .diagnostics(tree.loose_faults().chain(cycles.iter().map(|(fault, _)| fault)).chain(&refused), masking),
        )
    }
}
