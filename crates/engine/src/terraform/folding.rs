//! Locals and outputs that depend on nothing are evaluated once, however many units and calls run their module.

use std::fmt;
use std::sync::Arc;

use super::Written;
use super::declaration::{Item, Space};
use super::module::Graph;
use super::scope::Names;
use crate::eval;
use crate::functions::Dialect;
use crate::syntax::ExprKind;
use crate::value::Value;
use crate::world::{Memo, Run};

/// The constants of one module, each by its node.
pub(super) struct Constants {
    is_constant: Vec<bool>,
    values: Memo<usize, Arc<Folded>>,
}

struct Folded {
    /// The constants that it names. They may yet differ with the tool's version, or be marked as secrets.
    needed: Vec<Value>,
    value: Value,
}

impl fmt::Debug for Constants {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.is_constant.fmt(f)
    }
}

impl Constants {
    /// None if the module has no constant that takes any work.
    pub fn of(graph: &Graph) -> Option<Self> {
        let (mut is_constant, mut takes_work) = (vec![false; graph.nodes.len()], false);
        for &node in &graph.order {
            let (declaration, needs) = (&graph.nodes[node], &graph.needs[node]);
            let written = match &declaration.item {
                Item::Local(written) => Some(written),
                Item::Output(output) => output.value.as_ref(),
                _ => None,
            };
            let Some(written) = written else { continue };
            // A name such as `path.module` is a use without a node.
            is_constant[node] = needs.len() == declaration.uses.len()
                && needs.iter().all(|needed| is_constant[*needed] && graph.nodes[*needed].name.space == Space::Local)
                && eval::is_pure(&written.expr, Dialect::Tofu);
            takes_work |= is_constant[node] && !is_trivial(written);
        }
        takes_work.then(|| Self { is_constant, values: Memo::default() })
    }
}

fn is_trivial(written: &Written) -> bool {
    matches!(written.expr.kind, ExprKind::Literal(_) | ExprKind::Reference(..))
}

impl Names<'_> {
    /// The value of the local or output at `node`, which is `written`.
    pub fn declared(&self, run: &mut Run, node: usize, written: &Written) -> Value {
        let graph = &self.frame.module.graph;
        let is_folded = |it: &&Constants| it.is_constant[node] && !is_trivial(written) && run.watch.is_none();
        let Some(Constants { values, .. }) = graph.constants.as_ref().filter(is_folded) else {
            return self.written(run, written);
        };
        let needed = || graph.needs[node].iter().flat_map(|node| &self.frame.slots[*node]).map(|slot| &slot.value);
        let serves =
            |folded: &Arc<Folded>| needed().zip(&folded.needed).all(|(now, then)| now.is_interchangeable(then));
        let fold =
            |run: &mut Run| Arc::new(Folded { needed: needed().cloned().collect(), value: self.written(run, written) });
        run.recall(values, &node, serves).unwrap_or_else(|| run.remember(values, node, serves, fold)).value.clone()
    }
}
