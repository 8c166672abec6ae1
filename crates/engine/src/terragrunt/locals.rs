//! The `locals` block. Locals are all evaluated, in an order that their syntax alone decides.

use std::sync::OnceLock;

use super::functions;
use super::scope::{FileScope, LocalValues};
use crate::diagnostic::{Anchor, Fault, codes, did_you_mean, fault};
use crate::eval::{evaluate_attribute, evaluation_order};
use crate::syntax::{Attribute, Reference, Step};
use crate::value::{Value, key_order};
use crate::vfs::path;
use crate::world::Run;

/// The value of each local in name order, once it is evaluated.
pub(super) type Slots = Vec<Option<Value>>;

pub(super) struct Locals {
    /// In name order.
    attributes: Vec<Attribute>,
    /// The locals that can be evaluated, each after those it uses.
    order: Vec<usize>,
    /// `order` in two parts: the locals that are alike for all units of one folder, and the others.
    split_order: OnceLock<(Vec<usize>, Vec<usize>)>,
    faults: Vec<Fault>,
}

impl Locals {
    pub fn new(mut attributes: Vec<Attribute>, anchor: Anchor) -> Self {
        attributes.sort_by(|a, b| a.name.cmp(&b.name));
        let mut locals = Self { attributes, order: Vec::new(), split_order: OnceLock::new(), faults: Vec::new() };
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
        self.attributes.binary_search_by(|local| key_order(&local.name, name)).ok()
    }

    fn split(&self) -> (Vec<usize>, Vec<usize>) {
        let mut is_shared = vec![false; self.attributes.len()];
        self.order.iter().partition(|&&index| {
            let (expr, mut is_alike) = (&self.attributes[index].value, true);
            expr.calls(&mut |call| is_alike &= functions::is_alike_for_siblings(call));
            expr.references(&mut |used| {
                let local = used.steps.first().and_then(Step::as_attribute).filter(|_| used.root == "local");
                is_alike &= local.and_then(|name| self.index_of(name)).is_some_and(|used| is_shared[used]);
            });
            is_shared[index] = is_alike;
            is_alike
        })
    }

    /// An object of all locals; none if there are none.
    pub fn evaluate(&self, run: &mut Run, scope: &FileScope, anchor: Anchor) -> Option<Value> {
        if self.attributes.is_empty() {
            return None;
        }
        self.faults.iter().for_each(|fault| run.report(fault.clone()));
        let fill = |run: &mut Run, order: &[usize], mut values: Slots| {
            for &index in order {
                let scope = FileScope { local: LocalValues::Growing(self, &values), ..*scope };
                values[index] = Some(evaluate_attribute(run, &scope, anchor, &self.attributes[index]));
            }
            values
        };
        let unset = || vec![None; self.attributes.len()];
        let is_included = !scope.legacy && scope.file_path != scope.config_path;
        let values = match is_included.then(|| self.split_order.get_or_init(|| self.split())) {
            Some((shared, own)) if !shared.is_empty() => {
                let (files, invocation) = (&run.world.files, scope.invocation);
                let key = (
                    files.id(scope.file_path),
                    path::parent(scope.config_dir).map(|dir| files.id(dir)),
                    invocation.mocks,
                );
                let values = run.memo(&invocation.caches.locals, key, |run| {
                    // So that an edit to the file drops them.
                    _ = run.read(scope.file_path);
                    fill(run, shared, unset())
                });
                fill(run, own, values)
            }
            _ => fill(run, &self.order, unset()),
        };
        let named = self.attributes.iter().zip(values);
        let object = Value::object(
            named.map(|(local, value)| (local.name.clone(), value.unwrap_or_else(Value::failed))).collect(),
        );
        let within_limits =
            object.check_limits(run.limits()).map_err(|fault| fault.at(anchor.span(self.attributes[0].range)));
        Some(run.recover(within_limits).map_or_else(Value::failed, |()| object))
    }
}
