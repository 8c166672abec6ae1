//! Attributes, indexes and splats, which hcl-rs gives as one flat list.

use std::iter::Peekable;
use std::slice;

use hcl::edit::Decorated;
use hcl::edit::expr::{Traversal, TraversalOperator};

use super::{Lower, number};
use crate::diagnostic::{Range, Result};
use crate::syntax::ast::{Expr, ExprKind, Step, StepKind};

type Operators<'a> = Peekable<slice::Iter<'a, Decorated<TraversalOperator>>>;

impl Lower<'_> {
    pub(super) fn traversal(&mut self, traversal: &Traversal) -> Result<ExprKind> {
        let source = self.expr(&traversal.expr)?;
        let is_nameless = |operator: &Decorated<TraversalOperator>| match operator.value() {
            TraversalOperator::GetAttr(name) => self.range(name).of(self.source.text).is_empty(),
            _ => false,
        };
        if let Some((last, before)) = traversal.operators.split_last()
            && is_nameless(last)
        {
            let range = Range { start: source.range.start, end: self.range(last).start };
            let kind = self.with_steps(source, before)?;
            return Ok(ExprKind::Unfinished(Box::new(Expr { kind, range })));
        }
        self.with_steps(source, &traversal.operators)
    }

    fn with_steps(&mut self, source: Expr, operators: &[Decorated<TraversalOperator>]) -> Result<ExprKind> {
        let steps = self.steps(&mut operators.iter().peekable())?;
        Ok(match source.kind {
            ExprKind::Reference(root, _) => ExprKind::Reference(root, steps),
            _ => ExprKind::Traversal(Box::new(source), steps),
        })
    }

    fn steps(&mut self, operators: &mut Operators) -> Result<Box<[Step]>> {
        let mut steps = Vec::with_capacity(operators.len());
        while let Some(operator) = operators.next() {
            let range = self.range(operator);
            let kind = match operator.value() {
                TraversalOperator::GetAttr(name) => self.dotted(self.range(name))?,
                TraversalOperator::AttrSplat(_) => StepKind::Splat(self.dotted_steps(operators)?),
                // A template or an object right after a variable named `in` or `if`.
                _ if self.source.first_byte(range) != Some(b'[') => return Err(self.unexpected(range)),
                TraversalOperator::Index(key) => StepKind::Index(self.expr(key)?),
                _ => {
                    self.splats += 1;
                    self.source.check_depth(self.splats, range)?;
                    let each = self.steps(operators)?;
                    self.splats -= 1;
                    StepKind::Splat(each)
                }
            };
            steps.push(Step::new(kind, self.source.place(range)));
        }
        Ok(steps.into())
    }

    /// The steps that `.*` applies to each element: those written with a dot.
    fn dotted_steps(&self, operators: &mut Operators) -> Result<Box<[Step]>> {
        let mut steps = Vec::new();
        while let Some(operator) = operators.peek() {
            let range = self.range(*operator);
            match operator.value() {
                TraversalOperator::GetAttr(name) => {
                    steps.push(Step::new(self.dotted(self.range(name))?, self.source.place(range)));
                }
                TraversalOperator::AttrSplat(_) => {
                    let fault = self.source.error(range, "one `.*` cannot stand inside another");
                    return Err(fault.help("write `[*]` instead".to_owned()));
                }
                _ => break,
            }
            operators.next();
        }
        Ok(steps.into())
    }

    /// The name or number after a dot.
    fn dotted(&self, range: Range) -> Result<StepKind> {
        if !self.source.first_byte(range).is_some_and(|byte| byte.is_ascii_digit()) {
            return self.name(range).map(StepKind::Attribute);
        }
        if range.of(self.source.text).contains('.') {
            let fault = self.source.error(range, "two indexes in a row cannot both be written with a dot");
            return Err(fault.help("write them in brackets, as in `[0][1]`".to_owned()));
        }
        let kind = ExprKind::Literal(number(&self.source, range)?);
        Ok(StepKind::Index(Expr { kind, range: self.source.place(range) }))
    }
}
