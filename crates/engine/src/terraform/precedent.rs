//! An expression of a module is not evaluated again for values that it has lately had.
//!
//! The units and calls that run one module leave most of its variables at their defaults, the instances of a block differ in
//! few arguments, and the two sides of a change differ in fewer. So each expression keeps its last few results, each with the
//! values that it looked up. A result is only ever what the evaluation would give, with the same steps and feeds.

use std::cell::RefCell;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use super::lookup::Lookup;
use super::scope::Names;
use crate::diagnostic::{Anchor, Result};
use crate::eval;
use crate::functions::Dialect;
use crate::hashing::HashMap;
use crate::syntax::{Expr, ExprKind};
use crate::value::{Sites, Value, are_worth_keeping};
use crate::world::{Effects, Run};

/// The precedents of one module. Each evaluation in progress has a set to itself.
#[derive(Default)]
pub(super) struct Archive(Mutex<Vec<Precedents>>);

#[derive(Default)]
pub(super) struct Precedents {
    /// By the address of the expression, which lives as long as its module.
    by_expression: RefCell<HashMap<usize, History>>,
    /// Most modules of a tree are evaluated once, and then only the instances of a block can gain.
    has_served: bool,
}

struct History {
    results: Vec<Precedent>,
    /// The result that is to make room next.
    oldest: usize,
    is_pure: bool,
    /// The evaluations since a result was last used again.
    misses: u32,
}

struct Precedent {
    inputs: Inputs,
    /// Those of the inputs count unless the value has no site and no members. Whoever names it then gives it one.
    sites: Sites,
    value: Value,
    effects: Effects,
}

/// What an expression has looked up, in order, and what it found.
pub(super) type Inputs = Vec<(Lookup, Value)>;

const MOST_RESULTS: usize = 6;
const MOST_INPUTS: usize = 32;

impl fmt::Debug for Archive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Archive")
    }
}

impl Archive {
    pub fn lend(&self) -> Precedents {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default()
    }

    pub fn take_back(&self, precedents: Precedents) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(Precedents { has_served: true, ..precedents });
    }
}

impl Names<'_> {
    /// The value of one of the module's own expressions: that of a precedent, or else what `evaluate` gives.
    #[inline]
    pub fn by_precedent(
        &self,
        run: &mut Run,
        anchor: Anchor,
        expr: &Expr,
        evaluate: impl Fn(&mut Run) -> Result<Value>,
    ) -> Result<Value> {
        #[cfg(test)]
        if self.frame.request.caches.forgoes_precedents.load(std::sync::atomic::Ordering::Relaxed) {
            return evaluate(run);
        }
        let takes_work = !matches!(expr.kind, ExprKind::Literal(_) | ExprKind::Reference(..));
        match &self.frame.precedents {
            Some(precedents) if takes_work && (precedents.has_served || !self.each.key.is_null()) => {
                precedents.value(self, run, (anchor, expr), &evaluate)
            }
            _ => evaluate(run),
        }
    }

    /// Notes what the expression at hand has found. No `lookup` means that it cannot be asked again.
    pub fn note_input(&self, lookup: Option<&Lookup>, value: &Value) {
        let mut noted = self.inputs.borrow_mut();
        let Some(inputs) = noted.as_mut() else { return };
        match lookup {
            // Each use of a resource is a feed of its own.
            Some(it) if !matches!(it, Lookup::Resource { .. }) && inputs.iter().any(|(known, _)| known == it) => {}
            Some(lookup) if inputs.len() < MOST_INPUTS && is_small(value) && !value.has_members() => {
                inputs.push((lookup.clone(), value.clone()));
            }
            _ => *noted = None,
        }
    }
}

/// A large value is slow to compare, and is not to be kept alive.
fn is_small(value: &Value) -> bool {
    !are_worth_keeping(std::slice::from_ref(value))
}

impl Precedents {
    fn value(
        &self,
        names: &Names,
        run: &mut Run,
        (anchor, expr): (Anchor, &Expr),
        evaluate: &dyn Fn(&mut Run) -> Result<Value>,
    ) -> Result<Value> {
        // An object gives its members the marks of its file, which git may come to ignore.
        let is_marked = anchor.span(expr.range).is_some_and(|span| !run.marks_of(span.file).is_empty());
        if is_marked || run.trace.is_some() || run.watch.is_some() || run.depth > 0 {
            return evaluate(run);
        }
        let mut histories = self.by_expression.borrow_mut();
        let history = histories.entry(std::ptr::from_ref(expr).addr()).or_insert_with(|| History {
            results: Vec::new(),
            oldest: 0,
            is_pure: eval::is_pure(expr, Dialect::Tofu),
            misses: 0,
        });
        let holds =
            |it: &&Precedent| it.inputs.iter().all(|(lookup, then)| names.finds_again(run, lookup, then, it.sites));
        if let Some(precedent) = history.results.iter().find(holds)
            && run.repeat(&precedent.effects)
        {
            precedent.inputs.iter().for_each(|(lookup, _)| names.uses_lookup(lookup));
            history.misses = 0;
            #[cfg(test)]
            names.frame.request.caches.precedents_used.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
            return Ok(precedent.value.clone());
        }
        history.misses = history.misses.wrapping_add(1);
        if !history.is_worth_keeping() {
            history.results.clear();
            return evaluate(run);
        }
        names.inputs.replace(Some(Vec::new()));
        let (result, effects) = run.observe(evaluate);
        if let (Ok(value), Some(inputs), Some(effects)) = (&result, names.inputs.take(), effects)
            && is_small(value)
        {
            let is_computed = value.site().is_none() && value.members().next().is_none();
            let sites = if is_computed { Sites::Ignored } else { Sites::Count };
            history.keep(Precedent { inputs, sites, value: value.clone(), effects });
        }
        result
    }
}

impl History {
    /// An expression that does not repeat is tried again only now and then, so that it costs next to nothing.
    fn is_worth_keeping(&self) -> bool {
        const TRIED: u32 = 16;
        const OUT_OF: u32 = 128;
        self.is_pure && self.misses % OUT_OF < TRIED
    }

    fn keep(&mut self, precedent: Precedent) {
        if self.results.len() < MOST_RESULTS {
            return self.results.push(precedent);
        }
        self.results[self.oldest] = precedent;
        self.oldest = (self.oldest + 1) % MOST_RESULTS;
    }
}
