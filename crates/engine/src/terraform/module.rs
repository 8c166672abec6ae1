//! A module: its files merged, its names indexed, and the order in which they are evaluated.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use super::config::{Backend, Call, Output, Provider, Refactoring, Repetition, Resource, Variable};
use super::declaration::{Declaration, Item, Name, Space, Use};
use super::file::{File, hidden_by};
use super::folding::Constants;
use super::index::GraphId;
use super::precedent::Archive;
use super::requirements::RequiredVersion;
use super::scope::is_reserved;
use crate::diagnostic::{Fault, chain, codes, did_you_mean, fault};
use crate::eval::evaluation_order;
use crate::hashing::HashSet;
use crate::value::{Str, key_order};
use crate::workdir::Folder;
use crate::world::Run;

/// The part of a module that is costly to work out, and that units share.
#[derive(Debug, Default)]
pub(super) struct Graph {
    pub id: GraphId,
    /// In name order, with those that a `.tofu` file hides.
    listed: Vec<Arc<File>>,
    files: Vec<Arc<File>>,
    /// In name order.
    pub nodes: Vec<Arc<Declaration>>,
    pub needs: Vec<Vec<usize>>,
    pub order: Vec<usize>,
    pub constants: Option<Constants>,
    pub precedents: Archive,
    /// Module calls refer to each other, which is allowed as long as no single output depends on itself.
    pub has_call_cycle: bool,
    is_partial: bool,
    /// What keeps the tool from loading the module.
    load_faults: Vec<Fault>,
    /// What it only finds when it plans.
    pub reference_faults: Vec<Fault>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Module {
    pub(super) graph: Arc<Graph>,
    /// A unit's files that declare no name, such as a generated `provider.tf`.
    extra: Vec<Arc<File>>,
}

impl Module {
    /// `files` are in name order.
    pub(super) fn new(run: &mut Run, files: Vec<Arc<File>>) -> Self {
        Self { graph: Arc::new(Graph::new(run, files)), extra: Vec::new() }
    }

    /// A module of which nothing can be read.
    pub(super) fn unread(run: &mut Run) -> Self {
        Self::new(run, vec![Arc::new(File { is_partial: true, ..File::default() })])
    }

    /// This module with more files, each taking the place of any of its name.
    pub(super) fn with_files(&self, run: &mut Run, over: Vec<Arc<File>>) -> Self {
        let listed = &self.graph.listed;
        let is_inert = |file: &Arc<File>| {
            file.declares_nothing()
                && hidden_by(&file.name).is_none()
                && listed.binary_search_by(|other| other.name.cmp(&file.name)).is_err()
        };
        let any_hides = listed.len() != self.graph.files.len() || listed.iter().any(|it| hidden_by(&it.name).is_some());
        if over.is_empty() || (!any_hides && over.iter().all(is_inert)) {
            return Self { graph: self.graph.clone(), extra: over };
        }
        let by_name: BTreeMap<&Str, &Arc<File>> = listed.iter().chain(&over).map(|file| (&file.name, file)).collect();
        Self::new(run, by_name.into_values().cloned().collect())
    }

    /// This module as it would be if the file called `name` were not there.
    pub fn without_file(&self, run: &mut Run, name: &str) -> Self {
        let mut files: Vec<_> = self.graph.listed.clone();
        files.retain(|file| file.name != name);
        Self { extra: self.extra.clone(), ..Self::new(run, files) }
    }

    pub(super) fn report_load_faults(&self, run: &mut Run) {
        let faults = self.graph.load_faults.iter().chain(self.extra.iter().flat_map(|file| &file.faults));
        faults.for_each(|fault| run.report(fault.clone()));
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &File> {
        self.graph.files.iter().chain(&self.extra).map(|file| &**file)
    }

    /// Whether both are made of the same files, given that `folder` generates the same text for both.
    pub fn has_files_of(&self, other: &Self, folder: &Folder) -> bool {
        let is_made_up = |file: &File| file.name.is_empty() || folder.generated.iter().any(|it| it.path == file.name);
        let is_same = |(a, b): (&File, &File)| std::ptr::eq(a, b) || (a.name == b.name && is_made_up(a));
        self.files().count() == other.files().count() && self.files().zip(other.files()).all(is_same)
    }

    /// Whether all that the module declares could be read. Otherwise nothing can be called absent from it.
    pub fn is_complete(&self) -> bool {
        !self.graph.is_partial
    }

    /// Whether a syntax error may have cost the variable its `sensitive`, or its whole declaration.
    pub fn is_damaged(&self, variable: &str) -> bool {
        let faults = self.graph.load_faults.iter().filter(|fault| self.graph.is_partial && fault.leaves_gap);
        let mut errors = faults.filter_map(|fault| fault.span);
        let Some(own) = self.variable(variable).and_then(|variable| variable.span) else {
            return errors.next().is_some();
        };
        let is_after = |span: &crate::diagnostic::Span| span.file == own.file && span.range.start > own.range.start;
        errors.filter(is_after).map(|error| error.range.start).min().is_some_and(|error| {
            self.graph.nodes.iter().filter_map(|node| node.span).filter(is_after).all(|next| next.range.start > error)
        })
    }

    pub fn is_empty(&self) -> bool {
        self.files().next().is_none()
    }

    fn items(&self, from: Space, to: Space) -> impl Iterator<Item = &Item> {
        self.graph.nodes[self.graph.nodes_in(from, to)].iter().map(|node| &node.item)
    }

    /// In name order.
    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        let items = self.items(Space::Variable, Space::Variable);
        items.filter_map(|item| if let Item::Variable(variable) = item { Some(variable) } else { None })
    }

    pub fn variable_count(&self) -> usize {
        self.graph.nodes_in(Space::Variable, Space::Variable).len()
    }

    pub fn variable(&self, name: &str) -> Option<&Variable> {
        // Variables come first, and have no type of resource to tell them apart.
        let order = |node: &Arc<Declaration>| match node.name.space {
            Space::Variable => key_order(&node.name.name, name),
            _ => std::cmp::Ordering::Greater,
        };
        let index = self.graph.nodes.binary_search_by(order).ok()?;
        if let Item::Variable(variable) = &self.graph.nodes[index].item { Some(variable) } else { None }
    }

    pub fn local(&self, name: &str) -> Option<&super::Written> {
        let index = self.graph.find(Name { space: Space::Local, kind: "", name })?;
        if let Item::Local(written) = &self.graph.nodes[index].item { Some(written) } else { None }
    }

    pub fn outputs(&self) -> impl Iterator<Item = &Output> {
        let items = self.items(Space::Output, Space::Output);
        items.filter_map(|item| if let Item::Output(output) = item { Some(output) } else { None })
    }

    pub fn output(&self, name: &str) -> Option<&Output> {
        let index = self.graph.find(Name { space: Space::Output, kind: "", name })?;
        if let Item::Output(output) = &self.graph.nodes[index].item { Some(output) } else { None }
    }

    /// The module without a unit's files that declare no name, which makes it cheap to keep.
    pub fn declarations(&self) -> Self {
        Self { graph: self.graph.clone(), extra: Vec::new() }
    }

    /// The same for all that share their declarations, for as long as one of them is kept.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.graph).addr()
    }

    /// Resources of every mode.
    pub fn resources(&self) -> impl Iterator<Item = &Resource> {
        let items = self.items(Space::Data, Space::Resource);
        items.filter_map(|item| if let Item::Resource(resource) = item { Some(&**resource) } else { None })
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        let items = self.items(Space::Call, Space::Call);
        items.filter_map(|item| if let Item::Call(call) = item { Some(call) } else { None })
    }

    pub fn providers(&self) -> impl Iterator<Item = &Provider> {
        self.files().flat_map(|file| &file.providers)
    }

    pub fn refactorings(&self) -> impl Iterator<Item = &Refactoring> {
        self.files().flat_map(|file| &file.refactorings)
    }

    pub fn bare_removals(&self) -> impl Iterator<Item = &Str> {
        self.files().flat_map(|file| &file.bare_removals)
    }

    pub fn has_opentofu_file(&self) -> bool {
        self.files().any(|file| super::is_opentofu_file(&file.name))
    }

    /// Every `backend` and `cloud` block, in the order in which the tool loads them: override files last.
    pub fn backends(&self) -> Vec<&Backend> {
        let mut backends: Vec<&Backend> = self.files().flat_map(|file| &file.backends).collect();
        backends.sort_by_key(|backend| (backend.overrides, &backend.file));
        backends
    }

    pub fn requires_provider(&self, name: &str) -> bool {
        self.required_providers().any(|(required, _)| required == name)
    }

    pub fn required_providers(&self) -> impl Iterator<Item = &(Str, crate::syntax::Expr)> {
        self.files().flat_map(|file| &file.required_providers)
    }

    pub fn required_versions(&self) -> Vec<&RequiredVersion> {
        let stating = || self.files().filter(|file| !file.required_versions.is_empty());
        match stating().filter(|file| file.overrides).max_by_key(|file| &file.name) {
            Some(last_override) => last_override.required_versions.iter().collect(),
            None => stating().flat_map(|file| &file.required_versions).collect(),
        }
    }
}

impl Graph {
    fn new(run: &mut Run, listed: Vec<Arc<File>>) -> Self {
        let hidden: HashSet<String> = listed.iter().filter_map(|file| hidden_by(&file.name)).collect();
        let files: Vec<_> = listed.iter().filter(|file| !hidden.contains(file.name.as_str())).cloned().collect();
        let is_partial = files.iter().any(|file| file.is_partial);
        let start = run.record.faults.capture();
        let nodes = merge(run, &files, is_partial);
        let own_faults = files.iter().flat_map(|file| file.faults.iter().cloned());
        let load_faults = own_faults.chain(run.record.faults.take(start)).collect();
        let mut graph = Self { listed, files, nodes, is_partial, load_faults, ..Self::default() };
        graph.link();
        graph.constants = if is_partial { None } else { Constants::of(&graph) };
        graph
    }

    fn link(&mut self) {
        let mut faults = Vec::new();
        let mut needs_of = |node: &Arc<Declaration>| {
            let mut needs = Vec::new();
            for used in &node.uses {
                match self.look_up(node, used, faults.len()) {
                    Ok(needed) => needs.extend(needed.filter(|_| used.orders)),
                    Err(fault) => faults.push(fault.at(used.span)),
                }
            }
            needs
        };
        self.needs = self.nodes.iter().map(&mut needs_of).collect();
        let order = evaluation_order(&self.needs);
        for cycle in &order.cycles {
            let nodes = || cycle.iter().chain(cycle.first()).map(|index| &self.nodes[*index]);
            if nodes().any(|node| node.name.space == Space::Call) {
                self.has_call_cycle = true;
                continue;
            }
            let names: Vec<String> = nodes().map(|node| node.name.to_string()).collect();
            let fault = fault!(codes::CYCLE, "these refer to each other in a cycle: {}", chain(&names));
            faults.push(fault.at(nodes().next().and_then(|node| node.span)));
        }
        (self.order, self.reference_faults) = (order.nodes, faults);
    }

    /// The node that `used` names, if it names one.
    fn look_up(&self, user: &Declaration, used: &Use, faults_so_far: usize) -> Result<Option<usize>, Fault> {
        if is_reserved(&used.root) {
            return check_reserved(user, used).map(|()| None);
        }
        let name = used.name.as_ref().map(Name::borrowed);
        let found = name.and_then(|name| self.find(name));
        // JSON hides nested `dynamic` blocks among plain objects, so a strange name there may be an iterator.
        let may_be_iterator = user.is_json && name.is_none_or(|name| name.space == Space::Resource);
        if found.is_some() || self.is_partial || may_be_iterator {
            return Ok(found);
        }
        const MOST_HINTS: usize = 32;
        Err(self.undeclared(&used.root, name, faults_so_far < MOST_HINTS))
    }

    #[cold]
    pub fn undeclared(&self, root: &str, name: Option<Name<&str>>, with_hint: bool) -> Fault {
        let Some(name) = name else {
            return fault!(codes::UNDEFINED_NAME, "`{root}` must be followed by a name, as in `{root}.example`");
        };
        let alike = self.nodes.iter().filter(|node| node.name.space == name.space && node.name.kind == name.kind);
        let hint = with_hint.then(|| did_you_mean(name.name, alike.map(|node| node.name.name.as_str())));
        fault!(codes::UNDEFINED_NAME, "`{name}` is not declared in this module").help(hint.flatten())
    }
}

fn check_reserved(user: &Declaration, used: &Use) -> Result<(), Fault> {
    let repetition = match &user.item {
        Item::Resource(resource) => &resource.repetition,
        Item::Call(call) => &call.repetition,
        _ => &Repetition::Once,
    };
    let (root, step) = (used.root.as_str(), used.name.as_ref().map_or("", |it| it.name.as_str()));
    let needed = match (root, step, repetition) {
        ("path", "module" | "root" | "cwd", _)
        | ("terraform" | "tofu", "workspace" | "env" | "applying", _)
        | ("count", "index", Repetition::Count(_))
        | ("each", "key" | "value", Repetition::ForEach(_)) => return Ok(()),
        ("count", "index", _) => "a block that has `count`",
        ("each", "key" | "value", _) => "a block that has `for_each`",
        ("self", ..) => "a provisioner or a postcondition",
        (_, "", _) => return Err(fault!(codes::UNDEFINED_NAME, "`{root}` must be followed by an attribute")),
        _ => return Err(fault!(codes::UNDEFINED_NAME, "`{root}` has no attribute `{step}`")),
    };
    Err(fault!(codes::UNDEFINED_NAME, "`{root}` can only be used in {needed}"))
}

/// The declarations of all files in name order, with the overrides applied.
fn merge(run: &mut Run, files: &[Arc<File>], is_partial: bool) -> Vec<Arc<Declaration>> {
    let mut by_name: BTreeMap<Name<&str>, Arc<Declaration>> = BTreeMap::new();
    let (overrides, plain): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.overrides);
    for declaration in plain.iter().flat_map(|file| &file.declarations) {
        match by_name.entry(declaration.name.borrowed()) {
            Entry::Vacant(place) => drop(place.insert(declaration.clone())),
            Entry::Occupied(first) => {
                let first = first.get().span.and_then(|span| run.world.locate(span));
                let mut fault = fault!(codes::INVALID_BLOCK, "`{}` is declared twice", declaration.name);
                fault.notes.extend(first.map(|first| format!("the first is at {}:{}", first.file, first.line)));
                run.report(fault.at(declaration.span));
            }
        }
    }
    for over in overrides.iter().flat_map(|file| &file.declarations) {
        match by_name.get_mut(&over.name.borrowed()) {
            Some(base) => *base = Arc::new(base.overridden(run, over)),
            None if is_partial => {}
            None => run.report(fault!(codes::INVALID_BLOCK, "there is no `{}` to override", over.name).at(over.span)),
        }
    }
    by_name.into_values().collect()
}
