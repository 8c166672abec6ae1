//! One resource type in a running provider: states for it without a cloud, and plans against them.

use std::collections::HashMap;
use std::rc::Rc;

use serde_json::{Value, json};

use crate::protocol::Diagnostic;
use crate::samples::{Samples, Variant};
use crate::session::{Plan, Refusal, Session};
use crate::tree::{Nesting, NodeId, ROOT, Tree};
use crate::values::UNKNOWN;

/// A restart costs as much as this many plans.
const CRASH_COST: usize = 100;

pub struct Resource<'a> {
    session: &'a mut Session,
    name: &'a str,
    tree: &'a Tree,
    pub samples: Samples<'a>,
    settled: HashMap<String, Result<Rc<Settled>, Refusal>>,
    /// How many more plans may be asked for. It is a count and not a time, so that every run gives the same pack.
    pub allowance: usize,
    pub plans: usize,
}

pub struct Settled {
    /// The plan that would create the resource.
    pub creation: Plan,
    /// A state against which the same configuration forces nothing, or why there is none.
    pub state: Result<Value, Refusal>,
}

impl<'a> Resource<'a> {
    pub fn new(session: &'a mut Session, name: &'a str, tree: &'a Tree, samples: Samples<'a>) -> Self {
        // A plan takes time in proportion to the size of the type.
        let allowance = (100_000 / tree.paths.max(1)).clamp(9, 300);
        Self { session, name, tree, samples, settled: HashMap::new(), allowance, plans: 0 }
    }

    /// Improves the samples by what the validators say of `config`.
    pub fn validate(&mut self, config: &Value) {
        let complaints = self.session.validate(self.name, self.tree, config);
        self.samples.learn(&complaints);
    }

    pub fn plan(&mut self, prior: &Value, config: &Value) -> Result<Plan, Refusal> {
        if self.allowance == 0 {
            return Err(vec![Diagnostic::error("the type has had its share of plans".to_owned())]);
        }
        let crashes = self.session.crashes;
        let plan = self.session.plan(self.name, self.tree, prior, config);
        self.allowance = self.allowance.saturating_sub(if self.session.crashes > crashes { CRASH_COST } else { 1 });
        self.plans += 1;
        plan
    }

    /// What applying `config` might leave in the state.
    pub fn settle(&mut self, config: &Value) -> Result<Rc<Settled>, Refusal> {
        let key = config.to_string();
        if !self.settled.contains_key(&key) {
            let settled = self.plan(&Value::Null, config).map(|creation| {
                let state = self.steady_state(&creation.state, config);
                Rc::new(Settled { creation, state })
            });
            self.settled.insert(key.clone(), settled);
        }
        self.settled[&key].clone()
    }

    /// Plans a state back into itself. Without this control, a null where a real state holds `[]` invents replacements.
    fn steady_state(&mut self, created: &Value, config: &Value) -> Result<Value, Refusal> {
        let mut state = self.applied(ROOT, created);
        if state.get("id").is_some_and(Value::is_null) {
            state["id"] = "id".into();
        }
        for _ in 0..8 {
            match self.plan(&state, config) {
                Ok(plan) => match self.applied(ROOT, &plan.state) {
                    next if plan.forced.is_empty() => return Ok(next),
                    next if next == state => break,
                    next => state = next,
                },
                Err(refusal) if self.samples.learn(&refusal) => state = self.applied(ROOT, created),
                Err(refusal) => return Err(refusal),
            }
        }
        Err(vec![Diagnostic::error("it is replaced with no change".to_owned())])
    }

    /// A planned value with something in place of each unknown.
    fn applied(&self, id: NodeId, planned: &Value) -> Value {
        let node = &self.tree[id];
        match node.nesting {
            None if planned == UNKNOWN => self.samples.of(id, Variant::Computed),
            Some(Nesting::List | Nesting::Set) if planned == UNKNOWN => json!([]),
            Some(_) if planned == UNKNOWN => json!({}),
            _ => node.map_objects(planned, |_, object| {
                let member = |&child: &NodeId| {
                    let name = &self.tree[child].name;
                    (name.clone(), self.applied(child, &object[name]))
                };
                self.tree[node.twin.unwrap_or(id)].children.iter().map(member).collect()
            }),
        }
    }
}
