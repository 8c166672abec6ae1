//! Where values came from. Outside `explain` a value only carries the place where it was last named.

use super::Run;
use crate::diagnostic::{FileId, Range, Span};
use crate::value::Value;

/// The site of a traced value is an index into the [`Trace`], under an id that no file has.
const TRACED: FileId = FileId((1 << 24) - 2);

/// One step in the history of a value.
#[derive(Clone, Debug)]
pub(crate) enum Binding {
    /// It was given a name at `site`.
    Named { site: Option<Span>, before: Value },
    /// It took the place of `loser`.
    Overrode { loser: Value, before: Value },
}

#[derive(Debug, Default)]
pub(crate) struct Trace(Vec<Binding>);

impl Trace {
    fn push(&mut self, value: Value, binding: Binding) -> Value {
        let range = Range::new(self.0.len(), self.0.len());
        self.0.push(binding);
        value.with_site(Some(Span { file: TRACED, range }))
    }

    /// What happened to `value`, latest first.
    pub fn history<'a>(&'a self, value: &Value) -> impl Iterator<Item = &'a Binding> + use<'a> {
        std::iter::successors(self.latest(value), |binding| match binding {
            Binding::Named { before, .. } | Binding::Overrode { before, .. } => self.latest(before),
        })
    }

    fn latest(&self, value: &Value) -> Option<&Binding> {
        self.0.get(value.site().filter(|site| site.file == TRACED)?.range.start as usize)
    }
}

impl Run<'_> {
    /// `value`, given a name at `site`.
    #[inline]
    pub fn bind(&mut self, value: Value, site: Option<Span>) -> Value {
        match &mut self.trace {
            None => value.with_site(site),
            Some(trace) => trace.push(value.clone(), Binding::Named { site, before: value }),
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
}
