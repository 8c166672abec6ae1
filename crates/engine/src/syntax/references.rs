//! The names that an expression uses, found without evaluating it.

use super::ast::{Body, Call, Expr, ExprKind, Loop, Part, Step, StepKind};
use crate::diagnostic::Range;
use crate::value::Str;

/// A use of a name that no enclosing `for` binds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reference<'a> {
    pub root: &'a Str,
    pub steps: &'a [Step],
    pub range: Range,
    /// It is inside `try` or `can`, so its author expects that it may fail.
    pub attempted: bool,
}

impl Expr {
    /// Calls `visit` for each reference, in source order and in dead branches too.
    pub fn references<'a>(&'a self, visit: &mut dyn FnMut(Reference<'a>)) {
        ReferenceFinder { bound: Vec::new(), attempted: false, visit, visit_call: &mut |_| () }.expr(self);
    }

    /// Calls `visit_call` for each call, in source order and in dead branches too.
    pub fn calls<'a>(&'a self, visit_call: &mut dyn FnMut(&'a Call)) {
        ReferenceFinder { bound: Vec::new(), attempted: false, visit: &mut |_| (), visit_call }.expr(self);
    }
}

impl Body {
    /// Calls `visit` for each reference in the attributes of this body and of all blocks inside it.
    pub fn references<'a>(&'a self, visit: &mut dyn FnMut(Reference<'a>)) {
        self.attributes.iter().for_each(|attribute| attribute.value.references(visit));
        self.blocks.iter().for_each(|block| block.body.references(visit));
    }
}

struct ReferenceFinder<'a, 'v> {
    bound: Vec<&'a Str>,
    attempted: bool,
    visit: &'v mut dyn FnMut(Reference<'a>),
    visit_call: &'v mut dyn FnMut(&'a Call),
}

impl<'a> ReferenceFinder<'a, '_> {
    fn expr(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Literal(_) => {}
            // `local.` names nothing yet.
            ExprKind::Unfinished(inner) if matches!(&inner.kind, ExprKind::Reference(_, steps) if steps.is_empty()) => {
            }
            ExprKind::Template(parts) => self.parts(parts),
            ExprKind::Wrapped(inner) | ExprKind::Unfinished(inner) | ExprKind::Unary(_, inner) => self.expr(inner),
            ExprKind::Tuple(items) => self.all(items.iter()),
            ExprKind::Object(items) => self.all(items.iter().flat_map(|(key, value)| [key, value])),
            ExprKind::Reference(root, steps) => {
                if !self.bound.contains(&root) {
                    (self.visit)(Reference { root, steps, range: expr.range, attempted: self.attempted });
                }
                self.steps(steps);
            }
            ExprKind::Traversal(source, steps) => {
                self.expr(source);
                self.steps(steps);
            }
            ExprKind::Call(call) => {
                (self.visit_call)(call);
                let outer = self.attempted;
                self.attempted |= matches!(call.name.as_str(), "try" | "can");
                // The second argument of `convert` is a type, whose words name nothing.
                let is_convert = matches!(call.name.as_str(), "convert" | "core::convert");
                self.all(call.args.iter().take(if is_convert { 1 } else { usize::MAX }));
                self.attempted = outer;
            }
            ExprKind::Binary(_, operands) => self.all(operands.iter()),
            ExprKind::Conditional(operands) => self.all(operands.iter()),
            ExprKind::For(each) => {
                self.within(&each.head, |walk| walk.all(each.key.iter().chain([&each.value]).chain(&each.filter)));
            }
        }
    }

    fn all(&mut self, exprs: impl Iterator<Item = &'a Expr>) {
        exprs.for_each(|expr| self.expr(expr));
    }

    fn steps(&mut self, steps: &'a [Step]) {
        for step in steps {
            match &step.kind {
                StepKind::Attribute(_) => {}
                StepKind::Index(key) => self.expr(key),
                StepKind::Splat(each) => self.steps(each),
            }
        }
    }

    fn parts(&mut self, parts: &'a [Part]) {
        for part in parts {
            match part {
                Part::Text(_) => {}
                Part::Interpolation(expr) => self.expr(expr),
                Part::If { condition, then, otherwise } => {
                    self.expr(condition);
                    self.parts(then);
                    self.parts(otherwise);
                }
                Part::For { head, body } => self.within(head, |walk| walk.parts(body)),
            }
        }
    }

    fn within(&mut self, head: &'a Loop, body: impl FnOnce(&mut Self)) {
        self.expr(&head.collection);
        let outer = self.bound.len();
        self.bound.extend(head.key.iter().chain([&head.value]));
        body(self);
        self.bound.truncate(outer);
    }
}
