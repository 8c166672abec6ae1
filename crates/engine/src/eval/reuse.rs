//! Spares a loop the work that it would do to one large value in every round.
//!
//! Each place in the source keeps its last result. Work that is not done takes no steps.

use super::{Evaluator, cost};
use crate::diagnostic::{Range, Result};
use crate::functions;
use crate::value::{Number, Str, Value, are_worth_keeping};
use crate::world::Operation;

impl Evaluator<'_, '_> {
    /// What `name` gave at this place the last time, if that was for the same inputs.
    pub(super) fn recalled(&mut self, name: &str, range: Range, inputs: &[Value]) -> Option<Value> {
        are_worth_keeping(inputs).then(|| self.run.recent.get(&self.operation(name, range), inputs))?
    }

    pub(super) fn remembered(&mut self, name: &str, range: Range, inputs: &[Value], mut result: Value) -> Value {
        if are_worth_keeping(inputs) {
            // Once it has a second owner, nobody can take this.
            self.run.count(result.take_debt());
            self.run.recent.insert(self.operation(name, range), inputs, result.clone());
        }
        result
    }

    fn operation(&self, name: &str, range: Range) -> Operation {
        Operation { name: name.into(), dialect: self.scope.dialect(), offset: range.start }
    }

    /// The result of a call, if an earlier one has left enough to tell it.
    pub(super) fn recalled_call(&mut self, name: &str, range: Range, args: &[Value]) -> Result<Option<Value>> {
        match (name, args) {
            _ if !are_worth_keeping(args) => Ok(None),
            ("contains" | "index", [list, wanted]) => self.search(name == "index", range, list, wanted),
            _ => Ok(self.recalled(name, range, args)),
        }
    }

    /// Pays for the result of a call that was made, and keeps it.
    pub(super) fn finished_call(&mut self, name: &str, range: Range, args: &[Value], result: Value) -> Result<Value> {
        let steps = cost::of_result(name, args, &result);
        self.run.spend(steps)?;
        if matches!(name, "jsondecode" | "yamldecode") {
            // A document is decoded once for all units.
            self.run.meter.note_shared(cost::of_arguments(name, args) + steps);
        }
        let is_kept = are_worth_keeping(args) && functions::is_pure(name, self.scope.dialect());
        Ok(if is_kept { self.remembered(name, range, args, result) } else { result })
    }

    /// Looks a string up in a list that is searched again and again. All else is left to the function itself.
    fn search(&mut self, wants_position: bool, range: Range, list: &Value, wanted: &Value) -> Result<Option<Value>> {
        const POSITIONS: &str = "(positions)";
        let (Some(seq), Some(text), true) = (list.as_seq(), wanted.as_text(), list.is_wholly_known()) else {
            return Ok(None);
        };
        let inputs = std::slice::from_ref(list);
        let positions = match self.recalled(POSITIONS, range, inputs) {
            Some(positions) if !positions.is_null() => positions,
            Some(_) => {
                self.run.spend(cost::copying(list.size()) + cost::SORTED_MEMBER * seq.items().len() as u64)?;
                self.remembered(POSITIONS, range, inputs, first_positions(seq.items()))
            }
            // The first search only notes the list, since most are searched once.
            None => {
                self.remembered(POSITIONS, range, inputs, Value::NULL);
                return Ok(None);
            }
        };
        self.run.spend(cost::handling(wanted.size()))?;
        let found = positions.get(text).cloned();
        let result = if wants_position { found.filter(|_| !seq.is_set()) } else { Some(found.is_some().into()) };
        Ok(result.map(|result| result.with_marks(list.deep_marks() | wanted.marks())))
    }
}

/// An object with the first position of each string.
fn first_positions(items: &[Value]) -> Value {
    let entry = |(position, item): (usize, &Value)| -> Option<(Str, Value)> {
        Some((item.as_str()?.clone(), Number::count(position as i64).into()))
    };
    Value::object(items.iter().enumerate().rev().filter_map(entry).collect())
}
