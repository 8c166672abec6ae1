//! What is written at one place in a file.

use super::ast::{Attribute, Block, Body, Expr, ExprKind, Part, Step, StepKind};
use crate::diagnostic::Range;

/// The nodes round an offset, which may also be the one just past a node.
#[derive(Default)]
pub(crate) struct Position<'a> {
    /// Outermost first.
    pub blocks: Vec<&'a Block>,
    /// None on the header of the last of `blocks`, and between items.
    pub attribute: Option<&'a Attribute>,
    /// Outermost first. Empty on the name of the attribute.
    pub exprs: Vec<&'a Expr>,
}

impl Range {
    pub fn touches(self, offset: u32) -> bool {
        (self.start..=self.end).contains(&offset)
    }
}

impl Body {
    pub fn position(&self, offset: u32) -> Position<'_> {
        if let Some(attribute) = self.attributes.iter().find(|it| it.range.to(it.value.range).touches(offset)) {
            let outermost =
                Some(&attribute.value).filter(|value| value.range.touches(offset) && !attribute.range.touches(offset));
            let exprs = std::iter::successors(outermost, |expr| {
                expr.children().into_iter().find(|child| child.range.touches(offset))
            });
            return Position { blocks: Vec::new(), attribute: Some(attribute), exprs: exprs.collect() };
        }
        let Some(block) = self.block_before(offset) else { return Position::default() };
        let mut position = block.body.position(offset);
        if position.attribute.is_some() || !position.blocks.is_empty() || block.range.touches(offset) {
            position.blocks.insert(0, block);
        }
        position
    }

    /// The last block that starts at or before `offset`, which it need not reach.
    pub fn block_before(&self, offset: u32) -> Option<&Block> {
        self.blocks.iter().rfind(|block| block.range.start <= offset)
    }
}

impl Expr {
    fn children(&self) -> Vec<&Self> {
        let mut found = Vec::new();
        match &self.kind {
            ExprKind::Literal(_) => {}
            ExprKind::Template(parts) => in_parts(parts, &mut found),
            ExprKind::Wrapped(inner) | ExprKind::Unfinished(inner) | ExprKind::Unary(_, inner) => found.push(inner),
            ExprKind::Tuple(items) => found.extend(items),
            ExprKind::Object(items) => found.extend(items.iter().flat_map(|(key, value)| [key, value])),
            ExprKind::Reference(_, steps) => in_steps(steps, &mut found),
            ExprKind::Traversal(source, steps) => {
                found.push(source);
                in_steps(steps, &mut found);
            }
            ExprKind::Call(call) => found.extend(&call.args),
            ExprKind::Binary(_, operands) => found.extend(operands.iter()),
            ExprKind::Conditional(operands) => found.extend(operands.iter()),
            ExprKind::For(each) => {
                found.extend([&each.head.collection, &each.value].into_iter().chain(&each.key).chain(&each.filter));
            }
        }
        found
    }
}

/// A literal index is a part of its step, like a name.
fn in_steps<'a>(steps: &'a [Step], found: &mut Vec<&'a Expr>) {
    for step in steps {
        match &step.kind {
            StepKind::Index(key) if !matches!(key.kind, ExprKind::Literal(_)) => found.push(key),
            StepKind::Splat(each) => in_steps(each, found),
            _ => {}
        }
    }
}

fn in_parts<'a>(parts: &'a [Part], found: &mut Vec<&'a Expr>) {
    for part in parts {
        match part {
            Part::Text(_) => {}
            Part::Interpolation(expr) => found.push(expr),
            Part::If { condition, then, otherwise } => {
                found.push(condition);
                [then, otherwise].into_iter().for_each(|parts| in_parts(parts, found));
            }
            Part::For { head, body } => {
                found.push(&head.collection);
                in_parts(body, found);
            }
        }
    }
}
