//! What the types of SDKv2 declare of their arguments and the protocol leaves out, read from the running provider.
//!
//! A probe shows only that the values it tried differ. The declaration says whether the provider has a function that
//! may take two other values for one.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use crate::conditions::Conditions;
use crate::go_memory::Memory;
use crate::go_program::{Program, Target};
use crate::tree::{NodeId, ROOT, Tree};

/// Where the SDK's `schema.Schema` keeps its fields.
const FLAGS: u64 = 16;
const DIFF_SUPPRESS_FUNC: u64 = 24;
const STATE_FUNC: u64 = 96;
const ELEM_POINTER: u64 = 112;
const SET_FUNC: u64 = 136;
/// The SDK adds these to a type itself.
const ADDED: [&str; 2] = ["id", "timeouts"];

/// By type, then by dotted path.
pub type Declarations = BTreeMap<String, BTreeMap<String, Declared>>;

#[derive(Default, Serialize, Deserialize)]
pub struct Declared {
    /// It has both values if types that look alike differ in it.
    pub forces_new: BTreeSet<bool>,
    /// The names of the functions that suppress a difference in it, or normalise it.
    pub functions: BTreeSet<String>,
    /// The other arguments that they read.
    pub reads: BTreeSet<String>,
    /// Found by [`crate::conditions::probe`].
    pub conditions: Option<Conditions>,
}

/// What a function does, with those of the provider that it calls.
#[derive(Default)]
struct Behaviour<'a> {
    name: &'a str,
    reads_resource: bool,
    texts: BTreeSet<&'a str>,
}

struct Reader<'a> {
    memory: &'a Memory,
    program: &'a Program<'a>,
    behaviours: HashMap<usize, Behaviour<'a>>,
}

/// A type's declaration is the map in the heap that has its arguments. Many are built on demand and then dropped, so
/// the provider must have given its schemas with the collector off.
pub fn read(memory: &Memory, program: &Program, types: &BTreeMap<&str, Tree>) -> Declarations {
    let mut by_names: HashMap<Vec<&str>, Vec<&str>> = HashMap::new();
    for (name, tree) in types {
        let names = tree[ROOT].children.iter().map(|&id| tree[id].name.as_str());
        by_names.entry(names.filter(|it| !ADDED.contains(it)).collect()).or_default().push(name);
    }
    let (mut reader, mut all) = (Reader { memory, program, behaviours: HashMap::new() }, Declarations::new());
    for entries in memory.possible_maps().into_iter().filter_map(|header| memory.map(header)) {
        let names: Vec<&str> = entries.iter().map(|(name, _)| *name).filter(|it| !ADDED.contains(it)).collect();
        for &name in by_names.get(&names).into_iter().flatten().filter(|_| !names.is_empty()) {
            let tree = &types[name];
            let agrees = |&(key, schema): &(&str, u64)| {
                let node = tree.find(key).map(|id| &tree[id]).filter(|it| !it.is_block && !ADDED.contains(&key));
                Flags::at(memory, schema).is_some_and(|flags| {
                    node.is_none_or(|it| {
                        (it.required || it.optional, it.computed) == (flags.is_argument, flags.is_computed)
                    })
                })
            };
            if entries.iter().all(agrees) {
                reader.block(tree, ROOT, &entries, all.entry(name.to_owned()).or_default());
            }
        }
    }
    all
}

struct Flags {
    is_argument: bool,
    is_computed: bool,
    forces_new: bool,
}

impl Flags {
    /// None unless there is a `schema.Schema`, whose first field is one of seven types.
    fn at(memory: &Memory, schema: u64) -> Option<Self> {
        memory.word(schema).filter(|ty| (1..=7).contains(ty))?;
        let bytes = memory.bytes(schema + FLAGS, 6).filter(|bytes| bytes.iter().all(|byte| *byte < 2))?;
        // Version 2.37 put two flags before the last two. Only identities set them, and before that there was padding.
        let is_set = |places: [usize; 2]| places.iter().any(|&place| bytes[place] == 1);
        Some(Self { is_argument: is_set([0, 1]), is_computed: is_set([2, 4]), forces_new: is_set([3, 5]) })
    }
}

impl Reader<'_> {
    fn block(&mut self, tree: &Tree, parent: NodeId, entries: &[(&str, u64)], found: &mut BTreeMap<String, Declared>) {
        for &(name, schema) in entries {
            let Some(id) = tree.child(parent, name) else { continue };
            let declared = found.entry(tree[id].path.clone()).or_default();
            declared.forces_new.extend(Flags::at(self.memory, schema).map(|flags| flags.forces_new));
            let element = self.memory.word(schema + ELEM_POINTER).filter(|it| *it != 0);
            let is_leaf = tree[id].nesting.is_none();
            for holder in [Some(schema), element.filter(|_| is_leaf)].into_iter().flatten() {
                // The hash of a set of blocks only tells which are compared with each other.
                for field in [DIFF_SUPPRESS_FUNC, STATE_FUNC].into_iter().chain(is_leaf.then_some(SET_FUNC)) {
                    self.note(tree, id, holder + field, declared);
                }
            }
            // The first field of a `schema.Resource` is its map.
            if let Some(inner) = element.filter(|_| !is_leaf).and_then(|it| self.memory.map(self.memory.word(it)?)) {
                self.block(tree, id, &inner, found);
            }
        }
    }

    /// Notes the function in a field, if there is one.
    fn note(&mut self, tree: &Tree, id: NodeId, field: u64, declared: &mut Declared) {
        let code = self.memory.word(field).and_then(|value| self.memory.word(value));
        let Some(function) = code.and_then(|code| self.program.function_at(code.checked_sub(self.memory.base)?)) else {
            return;
        };
        let behaviour = self.behaviours.entry(function).or_insert_with(|| behaviour(self.program, function));
        // The SDK's own hashes tell all values apart.
        if behaviour.name.split('.').any(|it| matches!(it, "HashInt" | "HashResource" | "HashSchema" | "HashString")) {
            return;
        }
        declared.functions.insert(behaviour.name.rsplit('/').next().unwrap_or_default().to_owned());
        for text in behaviour.texts.iter().filter(|_| behaviour.reads_resource) {
            let path = crate::own_code::path_of(text);
            let within = |above: NodeId| path.split('.').try_fold(above, |id, name| tree.child(id, name));
            let named = tree.lineage(id).chain([ROOT]).filter_map(within);
            let others = named.filter(|&it| tree.is_argument(it) && !tree.lineage(id).any(|own| own == it));
            declared.reads.extend(others.map(|it| tree[it].path.clone()));
        }
    }
}

fn behaviour<'a>(program: &'a Program<'a>, function: usize) -> Behaviour<'a> {
    let mut behaviour = Behaviour { name: program.functions[function].name, ..Behaviour::default() };
    let (mut pending, mut seen) = (vec![function], BTreeSet::from([function]));
    while let Some(function) = pending.pop() {
        for reference in program.references(&program.functions[function]) {
            match reference.target {
                Target::Text(text) => drop(behaviour.texts.insert(text)),
                Target::Call(other) | Target::FunctionValue(other) => {
                    behaviour.reads_resource |= program.functions[other].name.contains("schema.(*ResourceData).");
                    if program.functions[other].is_own() && seen.insert(other) {
                        pending.push(other);
                    }
                }
            }
        }
    }
    behaviour
}
