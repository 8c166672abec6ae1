//! Where values came from. Outside `explain` a value only carries the place where it was last named.

use std::sync::Arc;

use super::Run;
use crate::diagnostic::{Anchor, FileId, Range, Span};
use crate::value::{Marks, Value};

/// The site of a traced value is an index into the [`Trace`], under an id that no file has.
const TRACED: FileId = FileId((1 << 24) - 2);
/// Past these sizes a trace stops following members and uses, which no step limit counts.
const MOST_BINDINGS: usize = 1 << 20;
const MOST_PENDING_USES: usize = 1 << 12;

/// A reference, or a call of one of the scope's own functions, and what it gave.
#[derive(Clone, Debug)]
pub(crate) struct Use {
    pub span: Span,
    pub value: Value,
}

/// One step in the history of a value.
#[derive(Clone, Debug)]
pub(crate) enum Binding {
    /// It was given a name at `site`, by an expression with these uses.
    Named { site: Option<Span>, before: Value, uses: Arc<[Use]> },
    /// It took the place of `loser`.
    Overrode { loser: Value, before: Value },
}

#[derive(Debug, Default)]
pub(crate) struct Trace {
    /// Modules come from the cache, so their variables' defaults have a place but no history.
    pub shares_modules: bool,
    bindings: Vec<Binding>,
    /// The uses in expressions whose values have no name yet.
    pending: Vec<Use>,
}

impl Trace {
    fn push(&mut self, value: Value, binding: Binding) -> Value {
        let range = Range::new(self.bindings.len(), self.bindings.len());
        self.bindings.push(binding);
        value.with_site(Some(Span { file: TRACED, range }))
    }

    pub(super) fn is_full(&self) -> bool {
        self.bindings.len() >= MOST_BINDINGS
    }

    /// Members that have no place of their own get this one, so that they keep it through a later `merge`.
    pub(super) fn name(&mut self, mut value: Value, site: Option<Span>, uses: &Arc<[Use]>) -> Value {
        if !self.is_full() && value.members().any(|member| member.site().is_none()) {
            value = value.map_members(|member| match member.site() {
                None => self.name(member.clone(), site, uses),
                Some(_) => member.clone(),
            });
        }
        self.push(value.clone(), Binding::Named { site, before: value, uses: uses.clone() })
    }

    /// What happened to `value`, latest first, each step with a number that grows with time.
    pub fn history<'a>(&'a self, value: &Value) -> impl Iterator<Item = (u32, &'a Binding)> + use<'a> {
        std::iter::successors(self.latest(value.site()), |(_, binding)| match binding {
            Binding::Named { before, .. } | Binding::Overrode { before, .. } => self.latest(before.site()),
        })
    }

    /// The place in a file where a value with this site was last named.
    pub fn in_file(&self, mut site: Option<Span>) -> Option<Span> {
        while let Some((_, binding)) = self.latest(site) {
            site = match binding {
                Binding::Named { site: Some(site), .. } => Some(*site),
                Binding::Named { before, .. } | Binding::Overrode { before, .. } => before.site(),
            };
        }
        site
    }

    fn latest(&self, site: Option<Span>) -> Option<(u32, &Binding)> {
        let time = site.filter(|site| site.file == TRACED)?.range.start;
        Some((time, self.bindings.get(time as usize)?))
    }

    #[cold]
    fn bind(&mut self, value: Value, site: Option<Span>) -> Value {
        let follows = |used: &&Use| {
            site.is_some_and(|site| used.span.file == site.file && used.span.range.start >= site.range.start)
        };
        let earlier = self.pending.len() - self.pending.iter().rev().take_while(follows).count();
        let uses = self.pending.drain(earlier..).collect();
        self.name(value, site, &uses)
    }
}

impl Run<'_> {
    /// Loads a module or a file of one, outside the trace if that allows it.
    pub fn loading_module<T>(&mut self, load: impl FnOnce(&mut Self) -> T) -> T {
        let Some(trace) = self.trace.take_if(|trace| trace.shares_modules) else { return load(self) };
        let loaded = load(self);
        self.trace = Some(trace);
        loaded
    }

    /// `value`, given a name at `site`.
    #[inline]
    pub fn bind(&mut self, value: Value, site: Option<Span>) -> Value {
        let value = value.with_marks(site.map_or(Marks::NONE, |site| self.marks_of(site.file)));
        match &mut self.trace {
            None => value.with_site(site),
            Some(trace) => trace.bind(value, site),
        }
    }

    /// `winner`, having taken the place of `loser`.
    #[inline]
    pub fn overriding(&mut self, winner: Value, loser: &Value) -> Value {
        match &mut self.trace {
            None => winner,
            Some(trace) => trace.push(winner.clone(), Binding::Overrode { loser: loser.clone(), before: winner }),
        }
    }

    /// Notes that the expression at `range` gave `value`.
    #[inline]
    pub fn using(&mut self, anchor: Anchor, range: Range, value: &Value) {
        if let (Some(trace), Anchor::File(file)) = (&mut self.trace, anchor)
            && trace.pending.len() < MOST_PENDING_USES
        {
            trace.pending.push(Use { span: Span { file, range }, value: value.clone() });
        }
    }
}
