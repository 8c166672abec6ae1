//! Evaluates a root module and the modules that it calls, each declaration after those that it names.

use std::cell::RefCell;
use std::sync::Arc;

use super::conversions::Conversions;
use super::declaration::{Item, Name, Space};
use super::expand::Each;
use super::scope::{Frame, KeptScope, Slot};
use super::{Caches, Feed, FeedId, Feeds, Instance, KeySpelling, Module, NamedFiles, Output, Resolver, SettingKey};
use crate::diagnostic::{Anchor, Fault, Result, codes, fault};
use crate::limits::cost;
use crate::syntax::{Expr, ExprKind};
use crate::value::{Marks, OriginKind, Str, Value};
use crate::workdir::Folder;
use crate::world::Run;

/// How much an evaluation gathers besides the instances. Each level includes the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    Values,
    Feeds,
    /// All that it takes to add the settings later.
    Scopes,
    Settings,
    /// The files that providers and commands may open.
    Reach,
}

pub(crate) struct Request<'a> {
    pub caches: &'a Caches,
    pub folder: &'a Folder,
    pub module: &'a Module,
    /// An object with a value for each variable of the module.
    pub variables: &'a Value,
    pub workspace: &'a dyn Fn(&mut Run) -> Value,
    pub keys: KeySpelling,
    pub detail: Detail,
}

/// An instance of a module that cannot be read.
#[derive(Clone, Debug)]
pub(crate) struct Unread {
    pub address: Str,
    /// That of its block.
    pub(super) name: Str,
    /// Its arguments, with `source` and `version`.
    pub arguments: Value,
    pub feeds: Vec<(Str, FeedId)>,
    pub named_files: Option<NamedFiles>,
}

/// A module whose call has no instance.
#[derive(Clone, Debug)]
pub(crate) struct IdleModule {
    /// What its addresses would start with.
    pub prefix: Str,
    pub module: Module,
    /// Its `path.module`.
    pub path: Str,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Evaluation {
    /// Each after those that it refers to.
    pub instances: Vec<Instance>,
    pub unread: Vec<Unread>,
    /// Each module instance after its caller, with what its addresses start with.
    pub modules: Vec<(Str, Module)>,
    /// Empty below [`Detail::Scopes`].
    pub idle_modules: Vec<IdleModule>,
    /// What a plan would refuse, though it has a value here.
    pub refusals: Vec<Fault>,
    /// Those of the root module, in name order.
    pub locals: Vec<(Str, Value)>,
    pub outputs: Vec<(Str, Value)>,
    /// What feeds each of `outputs`.
    pub output_feeds: Vec<FeedId>,
    /// Some module could be read only in part, so it may have instances that are not here.
    pub is_partial: bool,
    /// All else that has a meaning, such as providers and lifecycles, by a name that may repeat.
    pub settings: Vec<(SettingKey, Value)>,
    /// The module instances that are read from a folder which stands for any version of their source.
    pub unversioned: Vec<Str>,
    pub feeds: Feeds,
    /// Some instance key is spelt otherwise under another masking.
    pub has_marked_keys: bool,
    pub(super) scopes: Vec<Arc<KeptScope>>,
}

impl Evaluation {
    /// Roughly the bytes that it holds.
    pub fn size(&self) -> usize {
        const OF_A_VALUE: usize = 256;
        let arguments = self.instances.iter().map(|it| &it.arguments).chain(self.unread.iter().map(|it| &it.arguments));
        let values = arguments.map(|arguments| 2 * OF_A_VALUE + arguments.size() as usize);
        let slots = self.scopes.iter().flat_map(|scope| scope.slots.iter().flatten());
        values.chain(slots.map(|slot| OF_A_VALUE + slot.value.size() as usize / 4)).fold(0, usize::saturating_add)
    }

    /// Whether some argument differs in every run.
    pub fn is_volatile(&self) -> bool {
        let modules = self.unread.iter().map(|module| &module.arguments);
        self.instances.iter().map(|it| &it.arguments).chain(modules).any(|it| it.comes_from(OriginKind::Volatile))
    }
}

pub(crate) fn evaluate(run: &mut Run, request: &Request, resolver: &mut dyn Resolver) -> Evaluation {
    #[cfg(test)]
    request.caches.evaluations.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
    let feeds = RefCell::default();
    let mut frame = root_frame(request, Some(&feeds).filter(|_| request.detail >= Detail::Feeds));
    let mut evaluator = ModuleEvaluator {
        resolver,
        found: Evaluation::default(),
        module_instances: 0,
        conversions: Conversions::default(),
    };
    let start = run.record.faults.capture();
    evaluator.module(run, &mut frame);
    // What a limit cuts off may hold any instance.
    evaluator.found.is_partial |= run.record.faults.since(start).iter().any(|it| it.is_error() && !it.is_recoverable());
    let (locals, outputs) = (frame.values_of(Space::Local), frame.values_of(Space::Output));
    let output_feeds = frame.slots_of(Space::Output).map(|(_, slot)| slot.feed).collect();
    evaluator.keep(frame);
    let has_marked_keys = request.keys.has_met_marks.get();
    let mut evaluation =
        Evaluation { locals, outputs, output_feeds, feeds: feeds.take(), has_marked_keys, ..evaluator.found };
    if request.detail >= Detail::Settings {
        evaluation.add_settings(run, request, evaluator.resolver);
    }
    evaluation
}

/// The value of an expression that the tool needs before it plans, and so with variables and locals alone.
pub(crate) fn evaluate_early(run: &mut Run, request: &Request, anchor: Anchor, expr: &Expr) -> Result<Value> {
    let (graph, only) = (&request.module.graph, Each::ONLY);
    let mut frame = Frame { is_strict: true, ..root_frame(request, None) };
    let (mut wanted, mut open) = (vec![false; graph.nodes.len()], Vec::new());
    expr.references(&mut |used| open.extend(Name::referred_to(used.root, used.steps).and_then(|it| graph.find(it.0))));
    while let Some(node) = open.pop() {
        if !std::mem::replace(&mut wanted[node], true) {
            open.extend(&graph.needs[node]);
        }
    }
    for &node in graph.order.iter().filter(|node| wanted[**node]) {
        if let Item::Local(written) = &graph.nodes[node].item {
            let value = frame.names(&only).written(run, written);
            frame.slots.to_mut()[node] = Some(Slot::new(
                run.bind(value, graph.nodes[node].span).named(&graph.nodes[node].name.name),
                FeedId::NOTHING,
            ));
        }
    }
    crate::eval::evaluate(run, &frame.names(&only), anchor, expr)
}

fn root_frame<'a>(request: &'a Request<'a>, feeds: Option<&'a RefCell<Feeds>>) -> Frame<'a> {
    let (module, prefix, path) = (request.module, Str::new(), ".".into());
    let slots = Vec::with_capacity(module.graph.nodes.len()).into();
    let mut frame = Frame {
        request,
        module,
        prefix,
        key: Str::new(),
        path,
        slots,
        precedents: None,
        is_speculative: false,
        is_deferred: false,
        feeds,
        is_strict: false,
    };
    let mut in_order = request.variables.entries();
    for variable in module.variables() {
        let next = in_order.next().filter(|(name, _)| *name == variable.name).map(|(_, value)| value);
        let value = next.or_else(|| request.variables.get(&variable.name)).cloned().unwrap_or_else(Value::failed);
        let feed = frame.feed(|| Feed::Variable(variable.name.clone()), FeedId::NOTHING);
        frame.slots.to_mut().push(Some(Slot::new(value, feed)));
    }
    frame.slots.to_mut().resize(module.graph.nodes.len(), None);
    frame
}

impl Frame<'_> {
    pub fn slots_of(&self, space: Space) -> impl Iterator<Item = (&Str, &Slot)> {
        let within = self.module.graph.nodes_in(space, space);
        let nodes = self.module.graph.nodes[within.clone()].iter().zip(&self.slots[within]);
        nodes.filter_map(|(node, slot)| Some((&node.name.name, slot.as_ref()?)))
    }

    pub fn values_of(&self, space: Space) -> Vec<(Str, Value)> {
        self.slots_of(space).map(|(name, slot)| (name.clone(), slot.value.clone())).collect()
    }
}

pub(super) struct ModuleEvaluator<'r> {
    pub resolver: &'r mut dyn Resolver,
    pub found: Evaluation,
    pub module_instances: usize,
    pub conversions: Conversions,
}

impl ModuleEvaluator<'_> {
    /// How often values are passed round between modules that use each other's outputs. What is left stays unknown.
    const ROUNDS_OF_A_CYCLE: usize = 3;

    /// How many more instances the unit may have.
    pub fn room(&self, run: &Run) -> usize {
        (run.limits().instances as usize).saturating_sub(self.found.instances.len() + self.module_instances)
    }

    pub fn with_secrets_marked(&self, name: &str, value: Value) -> Value {
        match self.resolver.secrets() {
            Some(secrets) => secrets.marked(name, &value),
            None => value,
        }
    }

    /// Fills a frame whose variables are set.
    pub fn module(&mut self, run: &mut Run, frame: &mut Frame) {
        let (module, only) = (frame.module, Each::ONLY);
        module.graph.reference_faults.iter().for_each(|fault| run.report(fault.clone()));
        module.files().for_each(|file| run.require_all(&file.needs));
        self.found.modules.push((frame.prefix.clone(), module.clone()));
        self.found.is_partial |= !module.is_complete();
        self.resolver.enter(run, &frame.prefix, module);
        if let Some(secrets) = self.resolver.secrets() {
            for (node, slot) in module.graph.nodes.iter().zip(frame.slots.to_mut()) {
                slot.iter_mut().for_each(|slot| slot.value = secrets.marked(&node.name.name, &slot.value));
            }
        }
        frame.precedents = Some(module.graph.precedents.lend());
        if module.graph.has_call_cycle {
            self.rehearse(run, frame);
        }
        self.declarations(run, frame);
        for variable in module.variables().filter(|variable| !variable.validations.is_empty()) {
            let subject = || format!("the value of `{}var.{}` is not valid", frame.prefix, variable.name);
            for mut fault in frame.names(&only).enforce(run, &variable.validations, subject) {
                let node = module.graph.find(Name { space: Space::Variable, kind: "", name: &variable.name });
                let given_at = node.and_then(|node| frame.slots[node].as_ref()?.value.site());
                fault.span = given_at.filter(|_| run.trace.is_none()).or(fault.span);
                run.report(fault);
            }
        }
        frame.precedents.take().into_iter().for_each(|precedents| module.graph.precedents.take_back(precedents));
    }

    /// Keeps a frame that is filled, if its settings may be asked for.
    pub fn keep(&mut self, frame: Frame) {
        self.found.scopes.extend((frame.request.detail >= Detail::Scopes).then(|| Arc::new(frame.into())));
    }

    fn rehearse(&mut self, run: &mut Run, frame: &mut Frame) {
        let (found, instances, faults) =
            (std::mem::take(&mut self.found), self.module_instances, run.record.faults.capture());
        for _ in 0..Self::ROUNDS_OF_A_CYCLE {
            self.declarations(run, frame);
            (self.found, self.module_instances) = Default::default();
        }
        (self.found, self.module_instances) = (found, instances);
        run.record.faults.take(faults);
    }

    fn declarations(&mut self, run: &mut Run, frame: &mut Frame) {
        let (graph, only) = (&frame.module.graph, Each::ONLY);
        let variables = frame.module.variable_count();
        for &node in graph.order.iter().filter(|node| **node >= variables) {
            let declaration = &graph.nodes[node];
            if let Err(fault) = run.spend(cost::DECLARATION) {
                return run.report(fault.at(declaration.span));
            }
            let slot = match &declaration.item {
                Item::Local(written) => {
                    let names = frame.names(&only);
                    let (value, feed) = names.tracked(run, |run| names.declared(run, node, written));
                    let value = self.with_secrets_marked(&declaration.name.name, value);
                    Slot::new(run.bind(value, declaration.span).named(&declaration.name.name), feed)
                }
                Item::Output(declared) => {
                    let slot = output(run, frame, node, declared);
                    self.found.refusals.extend(exposure(frame, declared, &slot.value));
                    slot
                }
                Item::Resource(resource) => self.resource(run, frame, node, resource),
                Item::Call(call) => self.call(run, frame, call),
                Item::Variable(_) | Item::Fragment => continue,
            };
            frame.slots.to_mut()[node] = Some(slot);
        }
    }
}

fn output(run: &mut Run, frame: &Frame, node: usize, output: &Output) -> Slot {
    let only = Each::ONLY;
    let names = frame.names(&only);
    let subject = || format!("a precondition of the output `{}{}` fails", frame.prefix, output.name);
    names.enforce(run, &output.preconditions, subject).into_iter().for_each(|fault| run.report(fault));
    let (value, feed) =
        names.tracked(run, |run| output.value.as_ref().map_or_else(Value::failed, |it| names.declared(run, node, it)));
    let value = match &output.constraint {
        Some((ty, defaults)) => {
            let typed = defaults.apply(&value).convert(ty, run.limits()).map_err(|mut fault| {
                fault.message = format!("the output `{}` does not fit its type: {}", output.name, fault.message);
                value.deep_marks().guard(fault).at(output.span)
            });
            run.recover(typed).unwrap_or_else(Value::failed)
        }
        None => value,
    };
    let value = value.with_marks(if output.sensitive { Marks::SENSITIVE } else { Marks::NONE });
    run.record.has_secret |= value.holds_known_secret();
    Slot::new(run.bind(value, output.span).named(&output.name), feed)
}

/// The error for an output of the root module that would show a sensitive value.
fn exposure(frame: &Frame, output: &Output, value: &Value) -> Option<Fault> {
    // An unknown has the marks of all that it may be made from, which is more than the tool ends up with.
    fn is_exposed(value: &Value, is_plain: bool) -> bool {
        let is_input = || value.origins().iter().all(|origin| origin.kind == OriginKind::Input);
        match value.marks().has(Marks::SENSITIVE) {
            true => value.is_wholly_known() || (is_plain && is_input()),
            false => value.deep_marks().has(Marks::SENSITIVE) && value.members().any(|it| is_exposed(it, false)),
        }
    }
    let may_expose = frame.prefix.is_empty() && !output.sensitive && value.deep_marks().has(Marks::SENSITIVE);
    let written = output.value.as_ref().filter(|_| may_expose)?;
    let mut is_plain = matches!(written.expr.kind, ExprKind::Reference(..) | ExprKind::Template(_));
    written.expr.references(&mut |used| is_plain &= used.root == "var");
    written.expr.calls(&mut |_| is_plain = false);
    is_exposed(value, is_plain).then(|| {
        fault!(codes::SENSITIVE_OUTPUT, "the output `{}` is made from a sensitive value", output.name)
            .help("set `sensitive = true` on it".to_owned())
            .at(output.span)
    })
}
