//! Parses text that was computed, such as the `contents` of a `generate` block, and may be only partly known.
//!
//! Each hole is spelt as a name that occurs nowhere in the text, and is put back once the text is parsed.

use std::fmt::Write;
use std::sync::Arc;

use super::ast::{Body, Expr, ExprKind, Loop, Part, Step, StepKind};
use super::body::parse_body;
use super::json::{Shape, parse_json_body};
use crate::diagnostic::{Anchor, Fault, Range, Result, codes, fault};
use crate::limits::Limits;
use crate::value::{Data, Fingerprinter, Marks, Piece, Str, TextBuilder, Type, Unknown, Value};

/// Parses `text` as HCL, or as JSON of the given shape. Holes come back as unknown literals.
pub(crate) fn parse_computed(text: &Value, json: Option<&Shape>, anchor: Anchor, limits: &Limits) -> Result<Body> {
    let parse = |text: &str| match json {
        Some(shape) => parse_json_body(text, shape, anchor, limits),
        None => parse_body(text, anchor, limits),
    };
    let mut holes = Holes { prefix: String::new(), unknowns: Vec::new(), marks: text.marks() };
    let body = match text.data() {
        Data::String(known) if holes.marks.is_empty() => return parse(known),
        Data::String(known) => parse(known).and_then(|body| holes.filled(body)),
        Data::Unknown(unknown) if unknown.pieces().is_empty() => {
            Err(fault!(codes::UNSUPPORTED, "nothing of the generated text is known"))
        }
        Data::Unknown(unknown) => parse(&holes.spell(unknown.pieces()))
            .and_then(|body| holes.filled(body))
            .map_err(|fault| if fault.is(&codes::SYNTAX) { misplaced_hole() } else { fault }),
        _ => Err(fault!(codes::SYNTAX, "the generated text is not a string")),
    };
    body.map_err(|fault| holes.marks.guard(fault).at(anchor.span(Range::default())))
}

fn misplaced_hole() -> Fault {
    fault!(codes::UNSUPPORTED, "the generated text cannot be parsed while parts of it are unknown")
}

struct Holes {
    /// The hole `n` is spelt as this, then `n`, then `_`.
    prefix: String,
    unknowns: Vec<Arc<Unknown>>,
    marks: Marks,
}

impl Holes {
    fn spell(&mut self, pieces: &[Piece]) -> String {
        // A text cannot hold its own digest, not even behind escapes.
        let mut digest = Fingerprinter::new("gruntle hole v1");
        for piece in pieces {
            if let Piece::Text(text) = piece {
                digest.text(text);
            }
        }
        self.prefix = format!("hole_{}_", digest.finish());
        let mut text = String::new();
        for piece in pieces {
            match piece {
                Piece::Text(known) => text.push_str(known),
                Piece::Hole(unknown) => {
                    _ = write!(text, "{}{}_", self.prefix, self.unknowns.len());
                    self.unknowns.push(unknown.clone());
                }
            }
        }
        text
    }

    /// The text before the first hole in `text`, that hole, and the text after it.
    fn split<'t>(&self, text: &'t str) -> Option<(&'t str, &Arc<Unknown>, &'t str)> {
        let (before, rest) = text.split_once(&self.prefix).filter(|_| !self.unknowns.is_empty())?;
        let (index, after) = rest.split_once('_')?;
        Some((before, self.unknowns.get(index.parse::<usize>().ok()?)?, after))
    }

    fn text(&self, mut text: &str) -> Value {
        let mut builder = TextBuilder::default();
        while let Some((before, hole, after)) = self.split(text) {
            builder.push_str(before);
            builder.push_unknown(hole);
            text = after;
        }
        builder.push_str(text);
        builder.mark(self.marks);
        builder.finish()
    }

    /// A hole outside quotes is source text: a number or a bool spells itself, and a string could spell anything.
    fn bare(&self, hole: &Unknown) -> Value {
        let value = Value::from(hole.clone());
        let value = match hole.ty {
            Type::Number | Type::Bool => value,
            _ => Value::derived("parse", Type::Any, [&value]),
        };
        value.with_marks(self.marks)
    }

    fn name(&self, name: &Str) -> Result<()> {
        self.split(name).map_or(Ok(()), |_| Err(misplaced_hole()))
    }

    fn filled(&self, mut body: Body) -> Result<Body> {
        self.body(&mut body).map(|()| body)
    }

    fn body(&self, body: &mut Body) -> Result<()> {
        for attribute in &mut body.attributes {
            self.name(&attribute.name)?;
            self.expr(&mut attribute.value)?;
        }
        for block in &mut body.blocks {
            block.labels.iter().chain([&block.kind]).try_for_each(|name| self.name(name))?;
            self.body(&mut block.body)?;
        }
        Ok(())
    }

    fn expr(&self, expr: &mut Expr) -> Result<()> {
        match &mut expr.kind {
            ExprKind::Literal(value) => {
                *value = value.as_text().map_or_else(|| value.clone().with_marks(self.marks), |text| self.text(text));
                Ok(())
            }
            ExprKind::Template(parts) => self.parts(parts, expr.range),
            ExprKind::Wrapped(inner) | ExprKind::Unfinished(inner) | ExprKind::Unary(_, inner) => self.expr(inner),
            ExprKind::Tuple(items) => self.all(items),
            ExprKind::Object(items) => {
                items.iter_mut().try_for_each(|(key, value)| self.expr(key).and(self.expr(value)))
            }
            ExprKind::Reference(root, steps) => match self.split(root) {
                Some(("", hole, "")) if steps.is_empty() => {
                    expr.kind = ExprKind::Literal(self.bare(hole));
                    Ok(())
                }
                Some(_) => Err(misplaced_hole()),
                None => self.steps(steps),
            },
            ExprKind::Traversal(source, steps) => self.expr(source).and(self.steps(steps)),
            ExprKind::Call(call) => self.name(&call.name).and(self.all(&mut call.args)),
            ExprKind::Binary(_, operands) => self.all(operands.as_mut_slice()),
            ExprKind::Conditional(operands) => self.all(operands.as_mut_slice()),
            ExprKind::For(each) => {
                self.head(&mut each.head)?;
                each.key
                    .iter_mut()
                    .chain([&mut each.value])
                    .chain(&mut each.filter)
                    .try_for_each(|expr| self.expr(expr))
            }
        }
    }

    fn all(&self, exprs: &mut [Expr]) -> Result<()> {
        exprs.iter_mut().try_for_each(|expr| self.expr(expr))
    }

    fn steps(&self, steps: &mut [Step]) -> Result<()> {
        steps.iter_mut().try_for_each(|step| match &mut step.kind {
            StepKind::Attribute(name) => self.name(name),
            StepKind::Index(key) => self.expr(key),
            StepKind::Splat(each) => self.steps(each),
        })
    }

    fn head(&self, head: &mut Loop) -> Result<()> {
        head.key.iter().chain([&head.value]).try_for_each(|name| self.name(name))?;
        self.expr(&mut head.collection)
    }

    fn parts(&self, parts: &mut [Part], range: Range) -> Result<()> {
        parts.iter_mut().try_for_each(|part| match part {
            Part::Text(text) => {
                *part = Part::Interpolation(Expr { kind: ExprKind::Literal(self.text(text)), range });
                Ok(())
            }
            Part::Interpolation(expr) => self.expr(expr),
            Part::If { condition, then, otherwise } => {
                self.expr(condition).and(self.parts(then, range)).and(self.parts(otherwise, range))
            }
            Part::For { head, body } => self.head(head).and(self.parts(body, range)),
        })
    }
}
