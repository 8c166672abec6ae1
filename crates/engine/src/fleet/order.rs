//! The dependency graph by name, and the order in which its units can run.

use crate::eval::evaluation_order;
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
    pub fn of(world: &World, tree: &'a Tree) -> Self {
        let needs = tree.needs(world);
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
