//! The dependency graph by name, and the order in which its units can run.

use crate::eval::evaluation_order;
use crate::footprint::{Links, Ties};
use crate::tree::{Entry, Tree};
use crate::vfs::path;
use crate::world::World;

pub(crate) struct Node<'a> {
    pub entry: &'a Entry,
    /// Sorted paths, those that lead out of the evaluated folder included.
    pub dependencies: Vec<String>,
    /// How many groups must run before it; none if it is in a cycle or waits for one.
    pub group: Option<usize>,
}

/// The deployed units in path order.
pub(crate) struct Graph<'a>(pub Vec<Node<'a>>);

impl<'a> Graph<'a> {
    /// `links` has one for each deployed unit.
    pub fn of(world: &World, tree: &'a Tree, links: &[&Links]) -> Self {
        let needs = with_read_states(tree, tree.needs(world), links);
        let mut groups: Vec<Option<usize>> = vec![None; needs.len()];
        for index in evaluation_order(&needs).nodes {
            groups[index] = needs[index].iter().try_fold(0, |group, needed| Some(group.max(groups[*needed]? + 1)));
        }
        let node = |((entry, needs), group): ((&'a Entry, Vec<usize>), _)| {
            let folders = entry.unit.needs.iter().map(|folder| world.files.path(*folder));
            let outside = folders.filter(|dir| !path::is_within(dir, &world.setup.dir)).map(|dir| world.display(dir));
            let mut dependencies: Vec<String> =
                needs.iter().map(|needed| tree.entries[*needed].unit.path.clone()).chain(outside).collect();
            dependencies.sort();
            dependencies.dedup();
            (entry.is_deployed()).then_some(Node { entry, dependencies, group })
        };
        Self(tree.entries.iter().zip(needs).zip(groups).filter_map(node).collect())
    }

    /// The paths of the units that can run together, first group first.
    pub fn groups(&self) -> Vec<Vec<String>> {
        let mut groups: Vec<Vec<String>> = Vec::new();
        for (node, group) in self.0.iter().filter_map(|node| Some((node, node.group?))) {
            groups.resize(groups.len().max(group + 1), Vec::new());
            groups[group].push(node.entry.unit.path.clone());
        }
        groups
    }
}

/// Adds the units whose state is read. Two units may well read each other's, and then neither read is an order.
fn with_read_states(tree: &Tree, declared: Vec<Vec<usize>>, links: &[&Links]) -> Vec<Vec<usize>> {
    let deployed: Vec<usize> = (0..tree.entries.len()).filter(|index| tree.entries[*index].is_deployed()).collect();
    let mut needs = declared.clone();
    for (reader, owners) in deployed.iter().zip(Ties::between(links).states) {
        needs[*reader].extend(owners.iter().map(|owner| deployed[*owner]).filter(|it| !declared[*reader].contains(it)));
    }
    loop {
        let edges = needs.iter().map(Vec::len).sum::<usize>();
        for cycle in evaluation_order(&needs).cycles {
            for (from, to) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
                needs[*from].retain(|needed| needed != to || declared[*from].contains(to));
            }
        }
        if needs.iter().map(Vec::len).sum::<usize>() == edges {
            return needs;
        }
    }
}
