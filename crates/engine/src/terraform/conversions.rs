//! A large value that many instances of a module are given is converted to its variable's type once.

use super::Variable;
use crate::value::{Recent, Str, Value, are_worth_keeping};
use crate::world::Run;

#[derive(Default)]
pub(super) struct Conversions(Recent<Place>);

#[derive(PartialEq, Eq, Hash)]
struct Place {
    /// Its `path.module`.
    module: Str,
    variable: Str,
}

impl Conversions {
    /// As [`Variable::settle`].
    pub fn settle(&mut self, run: &mut Run, module: &Str, variable: &Variable, given: Option<&Value>) -> Option<Value> {
        let Some(inputs) = given.map(std::slice::from_ref).filter(|inputs| are_worth_keeping(inputs)) else {
            return variable.settle(run, given.cloned());
        };
        let place = Place { module: module.clone(), variable: variable.name.clone() };
        self.0.get(&place, inputs).or_else(|| {
            let settled = variable.settle(run, given.cloned())?;
            // A value that is refused is unknown, and its fault must be reported each time.
            if !settled.is_unknown() {
                self.0.insert(place, inputs, settled.clone());
            }
            Some(settled)
        })
    }
}
