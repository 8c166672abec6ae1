//! The values that an expression takes as the unit is evaluated.

use super::caret::{Caret, Language};
use crate::diagnostic::{Anchor, Range, Span};
use crate::syntax::{Expr, ExprKind, Step};
use crate::terragrunt::Mocks;
use crate::tree::Deployment;
use crate::value::{Marks, Str, Value};
use crate::world::{Trace, Watch};

/// An expression whose values are wanted.
pub(crate) struct Question<'a> {
    expr: &'a Expr,
    /// What to evaluate in the place of `expr`, such as a part of it.
    instead: Option<Expr>,
    /// The key that `expr` is the value of, if the caret is on that.
    key: Option<Range>,
}

/// The name under the caret.
pub(crate) struct Named<'a> {
    pub span: Span,
    pub text: &'a str,
    pub question: Question<'a>,
}

impl<'a> Question<'a> {
    pub(super) fn whole(expr: &'a Expr) -> Self {
        Self { expr, instead: None, key: None }
    }

    /// About another expression, evaluated where `expr` is.
    pub(super) fn instead(expr: &'a Expr, kind: ExprKind) -> Self {
        Self { expr, instead: Some(Expr { kind, range: expr.range }), key: None }
    }

    /// About the first `count` steps of a reference.
    pub(super) fn prefix(expr: &'a Expr, root: &Str, steps: &[Step], count: usize) -> Self {
        let steps = &steps[..count.min(steps.len())];
        let end = steps.last().map_or(expr.range.start + root.len() as u32, |step| step.range.end);
        let kind = ExprKind::Reference(root.clone(), steps.into());
        Self { expr, instead: Some(Expr { kind, range: Range { start: expr.range.start, end } }), key: None }
    }

    /// What is evaluated.
    pub(super) fn asked(&self) -> &Expr {
        self.instead.as_ref().unwrap_or(self.expr)
    }
}

impl Caret<'_> {
    /// The reference up to the step under the caret, the name of a function, or a key.
    pub fn named(&self) -> Option<Named<'_>> {
        let position = self.position();
        let of_key = |range, expr| (range, Question { expr, instead: None, key: Some(range) });
        let (range, question) = match position.exprs[..] {
            [] => {
                position.attribute.filter(|it| it.range.touches(self.offset)).map(|it| of_key(it.range, &it.value))?
            }
            [.., Expr { kind: ExprKind::Object(items), .. }, key @ Expr { kind: ExprKind::Literal(_), .. }] => {
                of_key(key.range, &items.iter().find(|(other, _)| other.range == key.range)?.1)
            }
            [.., call @ Expr { kind: ExprKind::Call(called), range }] => {
                let name = Range { start: range.start, end: range.start + called.name.len() as u32 };
                (Some(name).filter(|name| name.touches(self.offset))?, Question::whole(call))
            }
            [
                ..,
                outer @ Expr { kind: ExprKind::Unfinished(_), .. },
                Expr { kind: ExprKind::Reference(root, steps), .. },
            ]
            | [.., outer @ Expr { kind: ExprKind::Reference(root, steps), .. }] => {
                // `local` or `data.aws_region` alone is not a value.
                let least = if matches!(root.as_str(), "data" | "ephemeral") { 2 } else { 1 };
                let reached = steps.iter().take_while(|step| step.range.start < self.offset).count();
                let question = Question::prefix(outer, root, steps, reached.max(least));
                (question.asked().range, question)
            }
            _ => return None,
        };
        Some(Named { span: self.span(range), text: range.of(self.text), question })
    }

    /// Each value once, with the trace that tells its story. A literal has none, since it is there to be read.
    pub fn values(&self, question: &Question) -> (Vec<Value>, Trace) {
        // A variable file holds only constants, and does not say which are sensitive.
        let Some(unit) = self.unit.filter(|_| self.language != Language::Variables) else { return Default::default() };
        let (span, name) = (self.span(question.expr.range), question.key.map(|key| self.span(key)));
        let (mut run, caches) = (self.run(), &self.session.caches.terraform);
        run.trace = Some(Trace::default());
        run.watch = Some(Box::new(Watch { span, instead: question.instead.clone(), name, values: Vec::new() }));
        let unit = unit.reevaluate(&mut run, self.session, Mocks::Shown);
        if self.language != Language::Terragrunt {
            let deployment = Deployment::load(&mut run, &unit);
            deployment.render(&mut run, caches);
            // That passes over providers, backends and blocks without instances.
            if run.watch.as_ref().is_some_and(|watch| watch.values.is_empty()) && self.is_in_root_module() {
                _ = deployment.evaluate_early(&mut run, caches, Anchor::File(self.file), question.expr);
            }
        }
        let hides = |expr: &&Expr| matches!(&expr.kind, ExprKind::Call(call) if call.name == "sensitive");
        let marks = if self.position().exprs.iter().any(hides) { Marks::SECRET } else { Marks::NONE };
        let values = run.watch.take().map(|watch| watch.values).unwrap_or_default();
        (values.into_iter().map(|value| value.with_marks(marks)).collect(), run.trace.take().unwrap_or_default())
    }
}
