//! The `include` variable. Nearly every use of it reads locals or inputs, so the whole is built only on demand.

use std::cell::OnceCell;

use super::config::{Config, Dependency};
use super::include::Include;
use crate::syntax::Step;
use crate::value::Value;

pub(super) struct Exposed<'a> {
    shown: Vec<(&'a Include, &'a Config)>,
    /// A lone include without a label is the variable itself.
    is_bare: bool,
    /// The unit's dependencies, once the includes' own blocks are to show their outputs.
    resolved: Option<&'a [Dependency]>,
    whole: OnceCell<Value>,
}

impl<'a> Exposed<'a> {
    /// `configs` has one for each include that is exposed. If some include failed, nothing is known of any.
    pub fn new(
        includes: &'a [Include],
        is_complete: bool,
        configs: impl Iterator<Item = Option<&'a Config>>,
        resolved: Option<&'a [Dependency]>,
    ) -> Option<Self> {
        if !is_complete {
            return Some(Self { shown: Vec::new(), is_bare: false, resolved, whole: Value::failed().into() });
        }
        let shown = includes.iter().zip(configs).filter_map(|(it, config)| Some((it, config.filter(|_| it.expose)?)));
        let is_bare = matches!(includes, [only] if only.label.is_empty() && only.expose);
        (!includes.is_empty()).then(|| Self { shown: shown.collect(), is_bare, resolved, whole: OnceCell::new() })
    }

    /// The value that `steps` start to lead to, and how many of them that took.
    pub fn resolve(&self, steps: &[Step]) -> (Value, usize) {
        self.part(steps).unwrap_or_else(|| (self.whole.get_or_init(|| self.build()).clone(), 0))
    }

    fn part(&self, steps: &[Step]) -> Option<(Value, usize)> {
        let mut names = steps.iter().map_while(Step::as_attribute);
        let label = if self.is_bare { "" } else { names.next()? };
        let (_, config) = self.shown.iter().rfind(|(include, _)| include.label == label)?;
        let part = match names.next()?.as_str() {
            "locals" => &config.locals,
            "inputs" => &config.inputs,
            _ => return None,
        };
        Some((part.clone()?, if self.is_bare { 1 } else { 2 }))
    }

    fn build(&self) -> Value {
        let shaped = |config: &Config| match self.resolved {
            Some(resolved) => with_outputs(config, resolved).to_value_with_outputs(),
            None => config.to_value(),
        };
        match self.shown[..] {
            [(_, only)] if self.is_bare => shaped(only),
            _ => Value::object(self.shown.iter().map(|(it, config)| (it.label.clone(), shaped(config))).collect()),
        }
    }
}

/// `config` with the outputs of the unit's dependencies of the same names.
fn with_outputs(config: &Config, resolved: &[Dependency]) -> Config {
    let mut config = config.clone();
    let outputs = resolved.iter().rev().filter_map(|each| Some((each.block.name.clone(), each.outputs.clone()?)));
    let outputs = Value::object(outputs.collect());
    config.dependency.iter_mut().for_each(|own| own.outputs = outputs.get(&own.block.name).cloned());
    config
}
