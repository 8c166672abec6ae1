//! The names that the expressions of one module instance can see.

use std::borrow::Cow;
use std::cell::RefCell;

use super::declaration::{Name, Space};
use super::evaluate::Request;
use super::expand::Each;
use super::index::Target;
use super::lookup::Lookup;
use super::precedent::{Inputs, Precedents};
use super::{Feed, FeedId, Feeds, Module, Written};
use crate::diagnostic::{Anchor, Obstacle, Result, bail, codes, fault};
use crate::eval::{self, Located, Scope};
use crate::files::Read;
use crate::functions::Dialect;
use crate::reach;
use crate::syntax::{Expr, ExprKind, Step};
use crate::value::{OriginKind, Str, Type, Unknown, Value};
use crate::vfs::FileKind;
use crate::world::Run;

pub(super) fn is_reserved(root: &str) -> bool {
    matches!(root, "path" | "terraform" | "tofu" | "count" | "each" | "self")
}

/// What a declaration evaluated to.
#[derive(Clone, Debug)]
pub(super) struct Slot {
    pub value: Value,
    /// For a resource, its attributes that are known by name, in a collection by key if it has several instances.
    pub named: Value,
    pub is_keyed: bool,
    pub feed: FeedId,
    /// For a module call, what feeds each output.
    pub output_feeds: Vec<(Str, FeedId)>,
    /// The plan certainly does something to the resource, or to one in the module.
    pub changes: bool,
}

impl Slot {
    pub fn new(value: Value, feed: FeedId) -> Self {
        Self { value, named: Value::NULL, is_keyed: false, feed, output_feeds: Vec::new(), changes: false }
    }
}

/// One instance of a module.
pub(super) struct Frame<'a> {
    pub request: &'a Request<'a>,
    pub module: &'a Module,
    /// What the addresses inside it start with, as in `module.app[0].`.
    pub prefix: Str,
    /// The names of the calls that lead to it, as in `app.database.`.
    pub key: Str,
    /// `path.module`.
    pub path: Str,
    /// By node; none until it is evaluated.
    pub slots: Cow<'a, [Option<Slot>]>,
    /// Present while the module's own declarations are evaluated.
    pub precedents: Option<Precedents>,
    pub is_speculative: bool,
    /// It waits for changes elsewhere, and so do its data sources.
    pub is_deferred: bool,
    /// Present if they are to be tracked.
    pub feeds: Option<&'a RefCell<Feeds>>,
    /// Whether an undeclared name is an error. Otherwise it has been reported along with the module's others.
    pub is_strict: bool,
}

/// What is left of a frame once its module has been evaluated.
#[derive(Debug)]
pub(super) struct KeptScope {
    pub module: Module,
    pub prefix: Str,
    key: Str,
    path: Str,
    pub slots: Vec<Option<Slot>>,
    is_speculative: bool,
}

impl From<Frame<'_>> for KeptScope {
    fn from(Frame { module, prefix, key, path, slots, is_speculative, .. }: Frame) -> Self {
        Self { module: module.clone(), prefix, key, path, slots: slots.into_owned(), is_speculative }
    }
}

impl KeptScope {
    pub fn frame<'a>(&'a self, request: &'a Request<'a>, feeds: &'a RefCell<Feeds>) -> Frame<'a> {
        let Self { module, prefix, key, path, slots, is_speculative } = self;
        let (prefix, key, path, slots) = (prefix.clone(), key.clone(), path.clone(), Cow::from(slots));
        let (is_speculative, is_deferred, is_strict) = (*is_speculative, false, false);
        let (precedents, feeds) = (None, Some(feeds));
        Frame { request, module, prefix, key, path, slots, precedents, is_speculative, is_deferred, feeds, is_strict }
    }
}

impl<'a> Frame<'a> {
    pub fn names<'b>(&'b self, each: &'b Each) -> Names<'b> {
        Names { frame: self, each, used: RefCell::default(), inputs: RefCell::default() }
    }

    pub fn join(&self, parts: impl Iterator<Item = FeedId>) -> FeedId {
        self.feeds.map_or(FeedId::NOTHING, |feeds| feeds.borrow_mut().join(parts.collect()))
    }

    pub fn feed(&self, feed: impl FnOnce() -> Feed, behind: FeedId) -> FeedId {
        self.feeds.map_or(FeedId::NOTHING, |feeds| feeds.borrow_mut().add(feed(), behind))
    }

    /// Whether the plan certainly changes something that one of these references names.
    pub fn any_changes(&self, references: &[Written]) -> bool {
        references.iter().any(|reference| {
            let ExprKind::Reference(root, steps) = &reference.expr.kind else { return false };
            let node = Name::referred_to(root, steps).and_then(|(name, _)| self.module.graph.find(name));
            node.and_then(|node| self.slots[node].as_ref()).is_some_and(|slot| slot.changes)
        })
    }
}

/// A frame as one instance of a block sees it.
pub(super) struct Names<'a> {
    pub frame: &'a Frame<'a>,
    pub each: &'a Each,
    used: RefCell<Vec<FeedId>>,
    /// Present while an expression is evaluated whose result may become a precedent.
    pub inputs: RefCell<Option<Inputs>>,
}

impl Names<'_> {
    /// The value of `expr`. A fault is reported, and the value is then unknown.
    pub fn value(&self, run: &mut Run, anchor: Anchor, bound: &[(Str, Value)], expr: &Expr) -> Value {
        let evaluate = |run: &mut Run| eval::evaluate_with(run, self, anchor, bound, expr);
        let result = if bound.is_empty() { self.by_precedent(run, anchor, expr, evaluate) } else { evaluate(run) };
        run.recover(result).unwrap_or_else(Value::failed)
    }

    pub fn written(&self, run: &mut Run, written: &Written) -> Value {
        self.value(run, written.anchor, &[], &written.expr)
    }

    /// The result of `work`, and what fed the expressions that it evaluated.
    pub fn tracked<'w, T>(&self, run: &mut Run<'w>, work: impl FnOnce(&mut Run<'w>) -> T) -> (T, FeedId) {
        let Some(feeds) = self.frame.feeds else { return (work(run), FeedId::NOTHING) };
        self.used.borrow_mut().clear();
        let start = run.record.reads.len();
        let result = work(run);
        let (mut used, mut feeds) = (self.used.borrow_mut(), feeds.borrow_mut());
        let reads = run.record.reads[start..].chunk_by(|a, b| a == b).map(|same| same[0]);
        for read in reads.filter(|read| *read == Read::content(read.id())) {
            used.push(feeds.add(Feed::File(read.id()), FeedId::NOTHING));
        }
        let feed = match used[..] {
            [] => FeedId::NOTHING,
            [only] => only,
            _ => feeds.join(used.clone()),
        };
        used.clear();
        (result, feed)
    }

    pub fn uses(&self, feed: impl FnOnce() -> FeedId) {
        if self.frame.feeds.is_some() {
            let feed = Some(feed()).filter(|feed| *feed != FeedId::NOTHING);
            self.used.borrow_mut().extend(feed);
        }
    }

    pub fn uses_listings(&self, reads: &[Read]) {
        for read in reads.iter().filter(|read| **read == Read::listing(read.id())) {
            self.uses(|| self.frame.feed(|| Feed::Folder(read.id()), FeedId::NOTHING));
        }
    }

    fn reserved(&self, run: &mut Run, root: &str, steps: &[Step]) -> Result<(Value, usize)> {
        let Frame { request, path, .. } = self.frame;
        let unknown = |label: &str| Value::from(Unknown::source(OriginKind::Provider, label, Type::Any, &[]));
        let name = steps.first().and_then(Step::as_name).map_or("", Str::as_str);
        let own = match (root, name) {
            _ if self.each.key.is_null() => None,
            ("count", "index") | ("each", "key") => Some((Lookup::Key, &self.each.key)),
            ("each", "value") => Some((Lookup::EachValue, &self.each.value)),
            _ => None,
        };
        if let Some((lookup, value)) = own {
            return Ok((self.found(&lookup, value.clone()), 1));
        }
        self.note_input(None, &Value::NULL);
        let value = match (root, name) {
            ("self", _) => return Ok((unknown("self"), 0)),
            ("path", "module") => Value::string(path.clone()),
            ("path", "root") => ".".into(),
            ("path", "cwd") => request.folder.working_dir().clone(),
            ("terraform" | "tofu", "workspace" | "env") => (request.workspace)(run),
            ("terraform" | "tofu", "applying") => unknown("terraform.applying"),
            _ if self.frame.is_strict => bail!(codes::UNDEFINED_NAME, "`{root}` has no such attribute here"),
            _ => return Ok((Value::failed(), steps.len())),
        };
        Ok((value, 1))
    }

    #[cold]
    fn undeclared(&self, root: &str, steps: &[Step]) -> Result<(Value, usize)> {
        let named = Name::referred_to(root, steps);
        self.note_input(None, &Value::NULL);
        if self.frame.is_strict && self.frame.module.is_complete() {
            return Err(self.frame.module.graph.undeclared(root, named.map(|(name, _)| name), true));
        }
        let (label, taken) = named.map_or((root.to_string(), 0), |(name, taken)| (name.to_string(), taken));
        Ok((Unknown::source(OriginKind::Unavailable, label, Type::Any, &[]).into(), taken))
    }
}

impl Scope for Names<'_> {
    fn dialect(&self) -> Dialect {
        Dialect::Tofu
    }

    fn base_dir(&self) -> &str {
        self.frame.request.folder.base()
    }

    fn resolve(&self, run: &mut Run, root: &Str, steps: &[Step]) -> Result<(Value, usize)> {
        let graph = &self.frame.module.graph;
        let Some(Target { node, taken, is_resource }) = graph.target(root, steps) else {
            return if is_reserved(root) { self.reserved(run, root, steps) } else { self.undeclared(root, steps) };
        };
        let Some(slot) = &self.frame.slots[node] else {
            self.note_input(None, &Value::NULL);
            let label = format!("{}{}, which is not evaluated yet", self.frame.prefix, graph.nodes[node].name);
            return Ok((Unknown::source(OriginKind::Unsupported, label, Type::Any, &[]).into(), taken));
        };
        let rest = &steps[taken..];
        if is_resource {
            let (value, further) = self.resource(run, node, slot, rest);
            return Ok((value, taken + further));
        }
        let is_call = graph.nodes[node].name.space == Space::Call;
        let output = rest.get(usize::from(slot.is_keyed)).filter(|_| is_call).and_then(Step::as_attribute).cloned();
        Ok((self.found(&Lookup::Declared { node, output, is_keyed: slot.is_keyed }, slot.value.clone()), taken))
    }

    /// Refuses a function of a provider that the module does not require, and leaves all others to the evaluator.
    fn call(&self, run: &mut Run, call: &eval::ScopeCall) -> Option<Result<Value>> {
        let folder = self.frame.request.folder;
        if let Some(spot) = reach::of_call(call.name, call.args, &|pattern, kind| folder.reach(pattern, kind)) {
            run.blind_spot(spot);
        }
        let (provider, _) = call.name.strip_prefix("provider::")?.split_once("::")?;
        let module = self.frame.module;
        let is_missing = module.is_complete() && !module.requires_provider(provider);
        let message = || format!("`{provider}` must be in `required_providers` for its functions to be called");
        is_missing.then(|| Err(crate::diagnostic::Fault::new(&codes::UNDEFINED_NAME, message())))
    }

    fn convert(&self, run: &mut Run, value: &Value, anchor: Anchor, ty: &Expr) -> Result<Value> {
        let (ty, defaults) = super::constraint::parse(run, anchor, ty)?;
        run.spend(value.parts())?;
        defaults.apply(value).convert(&ty, run.limits()).map_err(|fault| value.deep_marks().guard(fault))
    }

    fn working_dir(&self, _: &mut Run) -> Value {
        self.frame.request.folder.working_dir().clone()
    }

    fn locate(&self, run: &mut Run, path: &str) -> Result<Located> {
        let folder = self.frame.request.folder;
        let located = folder.locate(run, path).map_err(|fault| match fault.unread.as_deref() {
            Some((file, Obstacle::NotCopied)) if folder.has_hooks => {
                fault!(codes::UNAVAILABLE, "{}, unless a hook does", fault.message)
                    .about(file, Obstacle::NotCopiedUnlessHooked)
            }
            _ => fault,
        })?;
        if let (true, Located::Path(real)) = (folder.has_hooks, &located)
            && run.kind(real)?.is_none()
        {
            let file = run.world.display(real);
            let fault = fault!(codes::UNAVAILABLE, "{file} does not exist, unless a hook creates it");
            return Err(fault.about(&file, Obstacle::MissingUnlessHooked));
        }
        Ok(located)
    }

    fn list(&self, run: &mut Run, path: &str) -> Result<Vec<(Str, FileKind)>> {
        let start = run.record.reads.len();
        let entries = self.frame.request.folder.list(run, path);
        self.uses_listings(&run.record.reads[start..]);
        entries
    }
}

/// Runs `work`, dropping the faults that the real tool might never meet.
pub(super) fn quietly<'w, T>(run: &mut Run<'w>, is_quiet: bool, work: impl FnOnce(&mut Run<'w>) -> T) -> T {
    let start = run.record.faults.capture();
    let result = work(run);
    if is_quiet {
        run.record.faults.settle(start, |fault| (!(fault.is_recoverable() && fault.is_error())).then_some(fault));
    }
    result
}
