//! Gathers the values of the expression that a run watches.

use super::Evaluator;
use crate::diagnostic::{Anchor, Result};
use crate::syntax::Expr;
use crate::value::Value;

impl Evaluator<'_, '_> {
    #[cold]
    pub(super) fn watch(&mut self, expr: &Expr, result: &Result<Value>) {
        let span = self.span(expr.range).filter(|_| matches!(self.anchor, Anchor::File(_)));
        let Some(mut watch) = self.run.watch.take_if(|watch| Some(watch.span) == span && !watch.is_full()) else {
            return;
        };
        if let Ok(value) = watch.instead.as_ref().map_or_else(|| result.clone(), |instead| self.compute(instead)) {
            let value = if watch.name.is_some() { self.run.bind(value, watch.name) } else { value };
            self.run.count(super::cost::scanning(value.size()) * watch.values.len() as u64);
            if !watch.values.iter().any(|other| other.is_identical(&value)) {
                watch.values.push(value);
            }
        }
        self.run.watch = Some(watch);
    }
}
