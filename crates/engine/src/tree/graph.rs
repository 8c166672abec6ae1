//! Dependencies between units.

use std::sync::Arc;

use super::walk::{Form, Found};
use super::{Session, Tree, Unit};
use crate::diagnostic::{Fault, FileId, Span, chain, codes, fault};
use crate::eval::evaluation_order;
use crate::hashing::HashMap;
use crate::terragrunt::{Mocks, UNIT_FILES};
use crate::value::Value;
use crate::vfs::path;
use crate::world::World;

/// The units that `unit`'s `dependency` blocks lead to.
fn targets<'a>(world: &'a World, unit: &'a Unit) -> impl Iterator<Item = Found> + 'a {
    unit.config().into_iter().flat_map(|config| &config.dependency).filter_map(|dependency| {
        let file = dependency.target.as_ref()?;
        let usual = UNIT_FILES.into_iter().find(|name| *name == path::name(file)).map(Form::Terragrunt);
        let is_like_own = unit.file.is_some_and(|own| path::name(world.files.path(own)) == path::name(file));
        let form = usual.or((is_like_own && unit.found.form == Form::Renamed).then_some(Form::Renamed))?;
        Some(Found::new(world, path::dir(file), form))
    })
}

/// Where `unit` names the folder `needed`.
fn edge_site(unit: &Unit, needed: &str) -> Option<Span> {
    let config = unit.config()?;
    let block = config.dependency.iter().find(|each| each.target.as_deref().map(path::dir) == Some(needed));
    let listed = || {
        config
            .dependencies
            .iter()
            .flatten()
            .find(|written| written.as_text().is_some_and(|text| path::resolve(&unit.dir, text) == needed))
    };
    block.and_then(|each| each.block.span).or_else(|| listed().and_then(Value::site))
}

fn cycle_fault(units: &[&Unit]) -> Fault {
    let names: Vec<&str> = units.iter().chain(units.first()).map(|unit| unit.path.as_str()).collect();
    let site = units.first().and_then(|first| edge_site(first, &units[1 % units.len()].dir));
    fault!(codes::CYCLE, "these units depend on each other in a cycle: {}", chain(&names)).at(site)
}

impl Tree {
    /// Terragrunt follows `dependency` blocks to the end and evaluates the top of each file on the way, so a cycle
    /// or an early error fails every unit that leads to it. The way may leave the evaluated folder.
    pub(super) fn inherit_faults(&mut self, session: &Session, mocks: Mocks) {
        if !self.entries.iter().any(|entry| entry.unit.config().is_some_and(|config| !config.dependency.is_empty())) {
            return;
        }
        let mut units: Vec<Arc<Unit>> = self.entries.iter().map(|entry| entry.unit.clone()).collect();
        let mut places: HashMap<(FileId, Option<usize>), usize> = HashMap::default();
        let mut needs: Vec<Vec<usize>> = Vec::with_capacity(units.len());
        while needs.len() < units.len() {
            let mut outside = Vec::new();
            for unit in &units[needs.len()..] {
                let place = |mut found: Found| {
                    if let Some(first) = self.by_folder.get(&found.id) {
                        return self.deployments_for(unit, *first).start;
                    }
                    // One outside the evaluated folder is run as its dependent is.
                    let blocks = session.project.environments_of(session.world.files.path(found.id));
                    let is_same = |it: &usize| Some(&session.project.environments[*it].name) == unit.environment_name();
                    found.environment = blocks.iter().copied().find(is_same).or(blocks.first().copied());
                    *places.entry(found.key()).or_insert_with(|| {
                        outside.push(found);
                        units.len() + outside.len() - 1
                    })
                };
                needs.push(targets(session.world, unit).map(place).collect());
            }
            units.extend(self.evaluate(session, &outside, mocks));
        }

        let order = evaluation_order(&needs);
        let mut inherited: Vec<Option<Fault>> = vec![None; units.len()];
        for cycle in &order.cycles {
            let fault = cycle_fault(&cycle.iter().map(|index| &*units[*index]).collect::<Vec<_>>());
            cycle.iter().for_each(|index| inherited[*index] = Some(fault.clone()));
        }
        for &index in &order.nodes {
            let of = |needed: &usize| {
                units[*needed].config().and_then(|config| config.early_fault.clone()).or(inherited[*needed].clone())
            };
            inherited[index] = inherited[index].clone().or_else(|| needs[index].iter().find_map(of));
        }
        self.entries.iter_mut().zip(inherited).for_each(|(entry, fault)| entry.inherited = fault);
    }

    /// For each entry, the deployed entries that must be applied before it. A stack stands for all its units.
    pub fn needs(&self, world: &World) -> Vec<Vec<usize>> {
        let of = |unit: &Unit| {
            let mut needs = Vec::new();
            for folder in &unit.needs {
                let behind_link = || Some(crate::world::Run::new(world).follow(world.files.path(*folder)).ok()??.0);
                match self.by_folder.get(folder).or_else(|| self.by_folder.get(&behind_link()?)) {
                    Some(first) => needs.extend(self.deployments_for(unit, *first)),
                    None => {
                        let members = self.stack_members(world, world.files.path(*folder));
                        let firsts = members.filter(|it| self.by_folder.get(&self.entries[*it].unit.id) == Some(it));
                        needs.extend(firsts.flat_map(|first| self.deployments_for(unit, first)));
                    }
                }
            }
            needs.retain(|index| self.entries[*index].is_deployed());
            needs.sort_unstable();
            needs.dedup();
            needs
        };
        self.entries.iter().map(|entry| if entry.is_deployed() { of(&entry.unit) } else { Vec::new() }).collect()
    }

    fn stack_members(&self, world: &World, dir: &str) -> std::ops::Range<usize> {
        let prefix = path::child(dir, "");
        let start = self.entries.partition_point(|entry| entry.unit.dir.as_str() < prefix.as_str());
        let inside = self.entries[start..].partition_point(|entry| entry.unit.dir.starts_with(&prefix));
        start..start + if world.files.mounts().leads_to_one(dir) { inside } else { 0 }
    }

    /// The cycles that only show once `dependencies` paths count too. They fail `run --all`, not the single unit.
    pub fn ordering_cycles(&self, world: &World) -> Vec<(Fault, Vec<&Unit>)> {
        let cycles = self.ordering_cycles.get_or_init(|| evaluation_order(&self.needs(world)).cycles);
        let unreported =
            cycles.iter().filter(|cycle| !cycle.iter().all(|index| self.entries[*index].inherited.is_some()));
        let with_fault = unreported.map(|cycle| {
            let units: Vec<&Unit> = cycle.iter().map(|index| &*self.entries[*index].unit).collect();
            (cycle_fault(&units), units)
        });
        with_fault.collect()
    }
}
