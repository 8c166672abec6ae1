//! Which units take something from which others: through a dependency, or by reading their state.

use crate::hashing::HashSet;
use crate::reach::Reach;
use crate::state::{Address, Owners};
use crate::tree::Unit;
use crate::value::Str;
use crate::vfs::path;
use crate::world::{Run, World};

/// One unit's ends of its ties.
#[derive(Clone, Default)]
pub(crate) struct Links {
    pub dir: Str,
    pub environment: Option<Str>,
    /// The absolute folders of its dependencies.
    pub dependencies: Vec<Str>,
    pub(super) unknown_dependencies: Vec<Reach>,
    pub state: Option<Address>,
    /// What its `terraform_remote_state` data sources read.
    remote_states: Vec<Address>,
    /// The same two when nothing is assumed.
    open_state: Option<Address>,
    open_remote_states: Vec<Address>,
}

impl Links {
    pub(super) fn new(world: &World, unit: &Unit) -> Self {
        let mut links =
            Self { dir: unit.dir.clone(), environment: unit.environment_name().cloned(), ..Self::default() };
        links.add_possible(world, unit);
        links
    }

    pub(super) fn in_environment_of(self, unit: &Unit) -> Self {
        Self { environment: unit.environment_name().cloned(), ..self }
    }

    /// Of a unit whose module has not been evaluated.
    pub fn of_state(dir: Str, state: Option<Address>) -> Self {
        Self { dir, state, ..Self::default() }
    }

    pub(super) fn add_possible(&mut self, world: &World, unit: &Unit) {
        self.add_dependencies(world, unit.needs.iter().map(|id| world.files.path(*id)));
    }

    pub(super) fn add_dependencies<'a>(&mut self, world: &'a World, dirs: impl Iterator<Item = &'a Str>) {
        for dir in dirs {
            // A stack's copy is a unit in its own right, where a link only leads to one.
            let real = Run::new(world).follow(dir).ok().flatten().filter(|_| !world.files.mounts().leads_to_one(dir));
            self.dependencies.push(real.map_or(dir, |(real, _)| world.files.path(real)).clone());
        }
    }

    pub(super) fn add_states(&mut self, own: Option<Address>, read: impl Iterator<Item = Address>, is_open: bool) {
        match is_open {
            true => (self.open_state, self.open_remote_states) = (own, read.collect()),
            false => (self.state, self.remote_states) = (own, read.collect()),
        }
    }
}

/// For each of some units, by position, those that it takes from.
pub(crate) struct Ties {
    /// The units whose state it reads.
    pub states: Vec<Vec<usize>>,
    /// Those, its dependencies, and all that an unknown may stand for.
    pub possible: Vec<Vec<usize>>,
    /// Whether it may take from a unit that is not among these.
    pub is_loose: Vec<bool>,
}

impl Ties {
    pub fn between(units: &[&Links]) -> Self {
        let mut by_dir: Vec<usize> = (0..units.len()).collect();
        by_dir.sort_by_key(|index| &units[*index].dir);
        let starting = |prefix: String| {
            let start = by_dir.partition_point(|index| units[*index].dir.as_str() < prefix.as_str());
            by_dir[start..].iter().copied().take_while(move |index| units[*index].dir.starts_with(&prefix))
        };
        let has_readers =
            units.iter().any(|unit| !unit.remote_states.is_empty() || !unit.open_remote_states.is_empty());
        let owners = |state: fn(&Links) -> Option<&Address>| {
            let states = units.iter().enumerate().filter_map(|(index, unit)| Some((index, state(unit)?)));
            Owners::new(states.filter(|_| has_readers))
        };
        let written = owners(|unit| unit.state.as_ref());
        let open = owners(|unit| unit.open_state.as_ref().or(unit.state.as_ref()));

        let mut ties = Self { states: Vec::new(), possible: Vec::new(), is_loose: Vec::new() };
        for (own, unit) in units.iter().enumerate() {
            let (mut states, mut possible, mut is_loose) = (Vec::new(), Vec::new(), false);
            for dir in &unit.dependencies {
                // A folder that is no unit may be a stack, which stands for all its units.
                let mut found: Vec<usize> = starting(dir.to_string()).take_while(|it| units[*it].dir == *dir).collect();
                if found.is_empty() {
                    found.extend(starting(path::child(dir, "")));
                }
                // Of a folder with several environments, the unit's own is meant if it is among them.
                let is_alike = |index: &usize| units[*index].environment == unit.environment;
                let matched: HashSet<&Str> = found.iter().filter(|it| is_alike(it)).map(|it| &units[*it].dir).collect();
                found.retain(|index| is_alike(index) || !matched.contains(&units[*index].dir));
                let is_ambiguous = found.windows(2).any(|pair| units[pair[0]].dir == units[pair[1]].dir);
                is_loose |= found.is_empty() || is_ambiguous;
                possible.extend(found);
            }
            for reach in &unit.unknown_dependencies {
                let matches = reach.matcher();
                possible.extend(starting(reach.prefix().to_owned()).filter(|index| matches(&units[*index].dir)));
                is_loose = true;
            }
            for address in &unit.remote_states {
                let found = written.of(address);
                if found.is_empty() {
                    possible.extend(written.possibly_of(address));
                    is_loose = true;
                }
                states.extend(found);
            }
            for address in &unit.open_remote_states {
                let found = open.of(address);
                possible.extend(if found.is_empty() && address.varies() { open.possibly_of(address) } else { found });
            }
            possible.extend(&states);
            for list in [&mut states, &mut possible] {
                list.retain(|index| *index != own);
                list.sort_unstable();
                list.dedup();
            }
            ties.states.push(states);
            ties.possible.push(possible);
            ties.is_loose.push(is_loose);
        }
        ties
    }

    /// `start`, and all that can be reached from there through `edges`.
    pub fn closure(edges: &[Vec<usize>], start: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let (mut is_reached, mut open) = (vec![false; edges.len()], Vec::from_iter(start));
        while let Some(index) = open.pop() {
            if !std::mem::replace(&mut is_reached[index], true) {
                open.extend(&edges[index]);
            }
        }
        is_reached
    }

    /// The same from one unit, as positions.
    pub fn reached(edges: &[Vec<usize>], start: usize) -> HashSet<usize> {
        let (mut reached, mut open) = (HashSet::default(), vec![start]);
        while let Some(index) = open.pop() {
            open.extend(edges[index].iter().filter(|_| !reached.contains(&index)));
            reached.insert(index);
        }
        reached
    }

    pub fn reversed(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
        let mut reversed = vec![Vec::new(); edges.len()];
        for (from, targets) in edges.iter().enumerate() {
            targets.iter().for_each(|to| reversed[*to].push(from));
        }
        reversed
    }
}
