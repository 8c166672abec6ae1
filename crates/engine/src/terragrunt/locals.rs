//! The `locals` block. Locals are all evaluated, in an order that their syntax alone decides.

use super::scope::{FileScope, LocalValues};
use crate::diagnostic::{Anchor, Fault, codes, did_you_mean, fault};
use crate::eval::{evaluate_attribute, evaluation_order};
use crate::syntax::{Attribute, Reference};
use crate::value::Value;
use crate::world::Run;

pub(super) struct Locals {
    /// In name order.
    attributes: Vec<Attribute>,
    /// The locals that can be evaluated, each after those it uses.
    order: Vec<usize>,
    faults: Vec<Fault>,
}

impl Locals {
    pub fn new(mut attributes: Vec<Attribute>, anchor: Anchor) -> Self {
        attributes.sort_by(|a, b| a.name.cmp(&b.name));
        let mut locals = Self { attributes, order: Vec::new(), faults: Vec::new() };
        let mut broken = vec![false; locals.attributes.len()];
        let mut needs = vec![Vec::new(); broken.len()];
        let mut faults = Vec::new();
        for (index, attribute) in locals.attributes.iter().enumerate() {
            attribute.value.references(&mut |reference| match locals.target(reference, faults.len()) {
                Ok(needed) => needs[index].extend(needed),
                Err(fault) => {
                    broken[index] = true;
                    faults.push(fault.at(anchor.span(reference.range)));
                }
            });
        }
        let order = evaluation_order(&needs);
        for cycle in &order.cycles {
            cycle.iter().for_each(|index| broken[*index] = true);
            let members = || cycle.iter().map(|index| &locals.attributes[*index]);
            let names: Vec<&str> = members().chain(members().take(1)).map(|local| local.name.as_str()).collect();
            let fault =
                fault!(codes::CYCLE, "these locals use each other in a cycle: {}", crate::diagnostic::chain(&names));
            faults.push(fault.at(members().next().and_then(|first| anchor.span(first.range))));
        }
        locals.order = order.nodes.into_iter().filter(|index| !broken[*index]).collect();
        locals.faults = faults;
        locals
    }

    /// The local that a reference needs, if it is one that a local may hold.
    fn target(&self, reference: Reference, faults_so_far: usize) -> Result<Option<usize>, Fault> {
        const MOST_HINTS: usize = 20;
        match (reference.root.as_str(), reference.steps.first().and_then(|step| step.as_attribute())) {
            ("local", Some(name)) => self.index_of(name).map(Some).ok_or_else(|| {
                let names = self.attributes.iter().map(|local| local.name.as_str());
                let hint = (faults_so_far < MOST_HINTS).then(|| did_you_mean(name, names)).flatten();
                fault!(codes::UNDEFINED_NAME, "this file has no local called `{name}`").help(hint)
            }),
            ("local", None) => {
                Err(fault!(codes::UNDEFINED_NAME, "inside `locals`, a local must be written as `local.NAME`"))
            }
            ("feature" | "include" | "values", _) => Ok(None),
            ("dependency", _) => {
                Err(fault!(codes::UNDEFINED_NAME, "locals cannot use `dependency`, since they are evaluated first")
                    .help("use the output in `inputs`, or read it through `read_terragrunt_config`".to_owned()))
            }
            (name, _) => Err(fault!(codes::UNDEFINED_NAME, "there is no variable called `{name}`")
                .help(did_you_mean(name, ["local", "feature", "include", "values"]))),
        }
    }

    pub fn use_features(&self) -> bool {
        let mut used = false;
        self.attributes
            .iter()
            .for_each(|local| local.value.references(&mut |reference| used |= reference.root == "feature"));
        used
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.attributes.binary_search_by(|local| local.name.as_str().cmp(name)).ok()
    }

    /// An object of all locals; none if there are none.
    pub fn evaluate(&self, run: &mut Run, scope: &FileScope, anchor: Anchor) -> Option<Value> {
        if self.attributes.is_empty() {
            return None;
        }
        self.faults.iter().for_each(|fault| run.report(fault.clone()));
        let mut values: Vec<Option<Value>> = vec![None; self.attributes.len()];
        for &index in &self.order {
            let scope = FileScope { local: LocalValues::Growing(self, &values), ..*scope };
            values[index] = Some(evaluate_attribute(run, &scope, anchor, &self.attributes[index]));
        }
        let named = self.attributes.iter().zip(values);
        let object = Value::object(
            named.map(|(local, value)| (local.name.clone(), value.unwrap_or_else(Value::failed))).collect(),
        );
        let within_limits =
            object.check_limits(run.limits()).map_err(|fault| fault.at(anchor.span(self.attributes[0].range)));
        Some(run.recover(within_limits).map_or_else(Value::failed, |()| object))
    }
}
