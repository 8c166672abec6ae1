//! Finds the arguments by which a type can force a replacement from its own code, which no probe can rule out.
//!
//! Each place that forces one is followed up through its callers to the files that define types. The argument is the
//! constant passed there, or else any that the function names.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::go_program::{Program, Reference, Target};
use crate::tree::{NodeId, ROOT, Tree};

/// A constant that is passed to a function is loaded within so many bytes of the reference to it.
const ARGUMENT_DISTANCE: usize = 64;
/// Attributes that shared code adds to a type, so that its own file need not name them.
const ADDED: [&str; 7] = ["id", "region", "tags", "tags_all", "timeouts", "location", "resource_group_name"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Doubt {
    /// Code that forces replacements names it.
    Mentioned,
    /// Code forces a replacement by it.
    Forced,
}

/// By type, then by dotted path.
pub type Doubts = BTreeMap<String, BTreeMap<String, Doubt>>;

/// A place that forces a replacement, as seen from a function that leads to it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Site<'a> {
    function: usize,
    /// The candidates for the constant that says by which argument.
    keys: Vec<&'a str>,
    /// The strings around it, for when there is no such constant.
    mentions: Vec<&'a str>,
    /// Whether it may force nothing at all.
    is_possible: bool,
}

struct Scan<'a> {
    program: &'a Program<'a>,
    /// For the provider's own functions.
    references: BTreeMap<usize, Vec<Reference<'a>>>,
    /// The functions that refer to each, and where.
    referrers: HashMap<usize, Vec<(usize, usize)>>,
    texts_of_file: HashMap<&'a str, HashSet<&'a str>>,
}

pub fn doubts(program: &Program, types: &BTreeMap<&str, Tree>) -> Doubts {
    let scan = Scan::new(program);
    let (mut doubts, mut owners) = (Doubts::new(), HashMap::new());
    for site in scan.sites() {
        let mut is_placed = false;
        for step in scan.upwards(&site) {
            let file = program.functions[step.function].file;
            for &name in owners.entry(file).or_insert_with(|| scan.types_of(file, types)).iter() {
                let found = arguments(&types[name], &step);
                is_placed |= !found.is_empty();
                note(&mut doubts, name, &types[name], found);
            }
        }
        // Code that belongs to no type that we can tell may belong to any.
        for (name, tree) in types.iter().filter(|_| !is_placed && !site.is_possible) {
            let named = site.keys.iter().filter_map(|key| tree.find(&path_of(key)));
            note(&mut doubts, name, tree, named.map(|id| (id, Doubt::Mentioned)).collect());
        }
    }
    share_among_alike(&mut doubts, types);
    doubts
}

/// Types with the same arguments may be one piece of code under two names, as ingress and egress rules are.
fn share_among_alike(doubts: &mut Doubts, types: &BTreeMap<&str, Tree>) {
    let paths = |tree: &Tree| tree.ids().map(|id| tree[id].path.clone()).collect::<Vec<_>>();
    let mut by_paths: HashMap<Vec<String>, BTreeMap<String, Doubt>> = HashMap::new();
    for (name, found) in doubts.iter() {
        by_paths.entry(paths(&types[name.as_str()])).or_default().extend(found.clone());
    }
    for (name, tree) in types {
        if let Some(shared) = by_paths.get(&paths(tree)) {
            doubts.insert((*name).to_owned(), shared.clone());
        }
    }
}

fn note(doubts: &mut Doubts, name: &str, tree: &Tree, found: Vec<(NodeId, Doubt)>) {
    for (id, doubt) in found.into_iter().filter(|(id, _)| tree.is_argument(*id)) {
        let noted = doubts.entry(name.to_owned()).or_default().entry(tree[id].path.clone()).or_insert(doubt);
        *noted = doubt.max(*noted);
    }
}

/// The arguments of a type that a site puts in doubt.
fn arguments(tree: &Tree, site: &Site) -> Vec<(NodeId, Doubt)> {
    let keyed = site.keys.iter().filter_map(|key| tree.find(&path_of(key))).max_by_key(|&id| tree[id].path.len());
    if let Some(id) = keyed {
        return vec![(id, Doubt::Forced)];
    }
    let paths: HashSet<String> = site.mentions.iter().map(|text| path_of(text)).collect();
    let is_mentioned = |id: NodeId| {
        let is_ending = |path: &String| tree[id].path.strip_suffix(path).is_some_and(|it| it.ends_with('.'));
        paths.contains(&tree[id].path) || paths.iter().any(is_ending)
    };
    // The framework replaces for any change below the path that it is given.
    let is_in_doubt =
        |&id: &NodeId| if site.is_possible { tree.lineage(id).any(is_mentioned) } else { is_mentioned(id) };
    tree.ids().filter(is_in_doubt).map(|id| (id, Doubt::Mentioned)).collect()
}

/// A key of SDKv2, such as `rule.0.name` or `rule.%d.name`, without its indices.
pub fn path_of(key: &str) -> String {
    key.split('.').filter(|step| step.starts_with(char::is_alphabetic)).collect::<Vec<_>>().join(".")
}

impl<'a> Scan<'a> {
    fn new(program: &'a Program<'a>) -> Self {
        let own = program.functions.iter().enumerate().filter(|(_, function)| function.is_own());
        let references = own.map(|(index, function)| (index, program.references(function))).collect();
        let mut scan = Self { program, references, referrers: HashMap::new(), texts_of_file: HashMap::new() };
        for (&index, references) in &scan.references {
            let texts = scan.texts_of_file.entry(program.functions[index].file).or_default();
            for reference in references {
                match reference.target {
                    Target::Text(text) => drop(texts.insert(text)),
                    Target::Call(other) | Target::FunctionValue(other) => {
                        scan.referrers.entry(other).or_default().push((index, reference.offset));
                    }
                }
            }
        }
        scan
    }

    fn sites(&self) -> Vec<Site<'a>> {
        let mut sites = Vec::new();
        for (&function, references) in &self.references {
            let name = self.program.functions[function].name;
            let possible = |mentions| Site { function, keys: Vec::new(), mentions, is_possible: true };
            if name.ends_with(".ModifyPlan") {
                sites.push(possible(self.mentions(function)));
            }
            // A call through an interface cannot be followed, but such a function is named for what it does.
            let is_direct =
                references.iter().any(|it| matches!(it.target, Target::Call(callee) if self.forces(callee)));
            if !is_direct && name.rsplit('/').next().is_some_and(|it| it.to_lowercase().contains("forcenew")) {
                let mentions = self.mentions(function);
                sites.push(Site { function, keys: Vec::new(), mentions, is_possible: false });
            }
            for (place, reference) in references.iter().enumerate() {
                let next_name = || {
                    let next = references[place..].iter().find(|it| matches!(it.target, Target::Text(_)));
                    next.map(|next| self.texts(function, next.offset..next.offset + 1)).unwrap_or_default()
                };
                match reference.target {
                    Target::Call(callee) if self.forces(callee) => {
                        let keys = self.key_before(function, reference.offset);
                        sites.push(Site { function, keys, mentions: self.mentions(function), is_possible: false });
                    }
                    // A function in a schema of the framework is the condition of a `RequiresReplaceIf`.
                    // The name of its attribute is loaded after it.
                    Target::FunctionValue(value) if name.ends_with(".Schema") && self.is_condition(value) => {
                        sites.push(possible(next_name()));
                    }
                    _ => {}
                }
            }
        }
        sites
    }

    fn forces(&self, function: usize) -> bool {
        let endings = ["schema.(*ResourceDiff).ForceNew", "customdiff.ForceNewIf", "customdiff.ForceNewIfChange"];
        endings.iter().any(|ending| self.program.functions[function].name.ends_with(ending))
    }

    fn is_condition(&self, function: usize) -> bool {
        self.references.contains_key(&function) && !self.program.functions[function].name.contains(".RequiresReplace.")
    }

    fn texts(&self, function: usize, within: std::ops::Range<usize>) -> Vec<&'a str> {
        let references = self.references.get(&function).into_iter().flatten().filter(|it| within.contains(&it.offset));
        references.filter_map(|it| if let Target::Text(text) = it.target { Some(text) } else { None }).collect()
    }

    /// The strings that are loaded between the previous call and the one at `offset`.
    fn key_before(&self, function: usize, offset: usize) -> Vec<&'a str> {
        let earlier = self.references[&function].iter().take_while(|it| it.offset < offset);
        let previous = earlier.filter(|it| matches!(it.target, Target::Call(_))).last().map_or(0, |it| it.offset);
        self.texts(function, previous.max(offset.saturating_sub(ARGUMENT_DISTANCE))..offset)
    }

    /// The strings of a function, and of those in its file that it calls.
    fn mentions(&self, function: usize) -> Vec<&'a str> {
        let file = self.program.functions[function].file;
        let callees = self.references[&function].iter().filter_map(|it| match it.target {
            Target::Call(callee) if self.program.functions[callee].file == file => Some(callee),
            _ => None,
        });
        let texts: BTreeSet<_> = callees.chain([function]).flat_map(|it| self.texts(it, 0..usize::MAX)).collect();
        texts.into_iter().collect()
    }

    /// The site as each function that leads to it sees it. One that has no key may be given one on the way.
    fn upwards(&self, site: &Site<'a>) -> Vec<Site<'a>> {
        let (mut steps, mut seen, mut next) = (vec![site.clone()], HashSet::new(), 0);
        while let Some(step) = steps.get(next).cloned() {
            next += 1;
            for &(function, offset) in self.referrers.get(&step.function).into_iter().flatten() {
                let mut above = Site { function, ..step.clone() };
                if step.keys.is_empty() && !step.is_possible {
                    above.keys = self.key_before(function, offset);
                    if above.keys.is_empty() && self.program.functions[step.function].name.contains(".func") {
                        // A closure is given what it captures after its code.
                        above.keys = self.texts(function, offset..offset + ARGUMENT_DISTANCE);
                    }
                }
                if seen.insert((function, above.keys.clone())) {
                    steps.push(above);
                }
            }
        }
        steps
    }

    /// The types that a file defines: those named after it, and the largest of those whose attributes it names.
    fn types_of<'t>(&self, file: &str, types: &BTreeMap<&'t str, Tree>) -> Vec<&'t str> {
        let texts = &self.texts_of_file[file];
        let stem = file.rsplit('/').next().unwrap_or(file).trim_end_matches(".go");
        let stem = stem.trim_start_matches("resource_").trim_end_matches("_resource").trim_end_matches('_');
        let score = |name: &str, tree: &Tree| {
            let names = tree[ROOT].children.iter().map(|&id| tree[id].name.as_str()).filter(|it| !ADDED.contains(it));
            let (named, unnamed): (Vec<_>, Vec<_>) = names.partition(|it| texts.contains(it));
            let is_alike = name.rsplit('_').next() == stem.rsplit('_').next();
            let is_defined = named.len() >= 3 * unnamed.len() && named.len() >= if is_alike { 1 } else { 5 };
            is_defined.then(|| named.len() - unnamed.len())
        };
        let scores: Vec<_> = types.iter().map(|(name, tree)| (*name, score(name, tree))).collect();
        let best = scores.iter().filter_map(|(_, score)| *score).max();
        let is_namesake = |name: &str| {
            let name = name.trim_end_matches("_v1");
            let stem = stem.trim_end_matches("_v1");
            name == stem || name.split_once('_').is_some_and(|(_, rest)| rest == stem)
        };
        let owners =
            scores.into_iter().filter(|(name, score)| (score.is_some() && *score == best) || is_namesake(name));
        owners.map(|(name, _)| name).collect()
    }
}
