//! Builds our tree from what hcl-rs makes of a skeleton.
//!
//! Everything is visited in source order, which is the order of the skeleton's segments. The recursion is bounded
//! by the limits of hcl-rs on nesting and on chains of operators.

mod pieces;
mod rejection;
mod shapes;
mod steps;

use std::borrow::Cow;
use std::slice;

use hcl::edit::Span;
use hcl::edit::expr::{self as parsed, Expression};

use super::ast::{BinaryOp, Call, Expr, ExprKind, For, Loop, UnaryOp};
use super::cursor::{Cursor, starts_name};
use super::skeleton::{Segment, Sequence, Skeleton, Style};
use super::source::Source;
use super::template::{self, Token};
use crate::diagnostic::{Fault, Range, Result};
use crate::value::{Number, Str, Value, copy_text, normalize};

pub(super) fn expression(skeleton: &Skeleton) -> Result<Expr> {
    // Which error is the first, and how it is worded, only the whole can tell.
    Lower::new(skeleton).piece(0..skeleton.text.len(), 0).or_else(|_| {
        let expression = shapes::parse(&skeleton.text).map_err(|error| rejection::restate(skeleton, &error))?;
        Lower::new(skeleton).expr(&expression)
    })
}

/// The skeleton spells literals and names alike, so hcl-rs lets a literal pass where a name belongs.
pub(super) fn name(source: &Source, range: Range) -> Result<Str> {
    if !source.first_byte(range).is_some_and(starts_name) {
        return Err(Cursor { source: *source, at: range.start as usize }.expected("a name"));
    }
    let name = copy_text(range.of(source.text));
    Ok(if source.is_ascii { name } else { normalize(name) })
}

pub(super) fn string(source: &Source, quoted: Range) -> Result<Str> {
    let inside = Range { start: quoted.start.saturating_add(1), end: quoted.end.saturating_sub(1) };
    Ok(match template::unescape(source, inside)? {
        Cow::Borrowed(text) if source.is_ascii => copy_text(text),
        text => normalize(copy_text(&text)),
    })
}

pub(super) fn number(source: &Source, range: Range) -> Result<Value> {
    let number = Number::parse(range.of(source.text), source.limits).map_err(|fault| source.locate(fault, range))?;
    number.map(Value::from).ok_or_else(|| source.error(range, "this is not a valid number"))
}

/// A part of the skeleton.
type Piece = std::ops::Range<usize>;

/// What stands between two commas.
enum Item<'e> {
    Parsed(&'e Expression),
    /// With the number of brackets around it.
    Unparsed(Piece, u32),
}

type Items<'e, 'i> = dyn Iterator<Item = Item<'e>> + 'i;

struct Lower<'a> {
    source: Source<'a>,
    text: &'a str,
    origins: &'a [Range],
    /// Where the piece of `text` starts that hcl-rs has parsed.
    base: usize,
    segments: slice::Iter<'a, Segment>,
    /// How many `[*]` enclose the step being lowered.
    splats: u32,
}

impl<'a> Lower<'a> {
    fn new(skeleton: &'a Skeleton) -> Self {
        let Skeleton { source, text, origins, segments, .. } = skeleton;
        Self { source: *source, text, origins, base: 0, segments: segments.iter(), splats: 0 }
    }

    /// The part of the source that `node` was made from.
    fn range(&self, node: &impl Span) -> Range {
        node.span().map_or_else(Range::default, |span| self.origin(self.base + span.start..self.base + span.end))
    }

    /// The part of the source that a part of the skeleton stands for.
    fn origin(&self, part: Piece) -> Range {
        match self.origins.get(part) {
            Some([first, .., last]) => first.to(*last),
            Some([only]) => *only,
            _ => Range::default(),
        }
    }

    fn name(&self, range: Range) -> Result<Str> {
        name(&self.source, range)
    }

    fn unexpected(&self, range: Range) -> Fault {
        Cursor { source: self.source, at: range.start as usize }.unexpected(None)
    }

    fn expr(&mut self, expression: &Expression) -> Result<Expr> {
        let range = self.range(expression);
        let kind = match expression {
            Expression::Array(array) => {
                let start = array.span().map(|span| self.base + span.start);
                self.bracketed(start, &mut array.iter().map(Item::Parsed), array.len(), range)
            }
            Expression::Parenthesis(inner) => self.expr(inner.inner()).map(|inner| ExprKind::Wrapped(Box::new(inner))),
            Expression::Traversal(traversal) => self.traversal(traversal),
            Expression::FuncCall(call) => self.call(call),
            Expression::UnaryOp(operation) => self.unary(operation),
            Expression::BinaryOp(operation) => return self.binary(operation),
            Expression::Conditional(conditional) => self.conditional(conditional),
            Expression::ForExpr(each) => self.for_expr(each),
            Expression::Bool(_) => return Ok(Expr::broken(range)),
            _ => self.term(range),
        };
        Ok(Expr { kind: kind?, range: self.source.place(range) })
    }

    fn item(&mut self, item: Item) -> Result<Expr> {
        match item {
            Item::Parsed(expression) => self.expr(expression),
            Item::Unparsed(piece, depth) => self.piece(piece, depth),
        }
    }

    fn all(&mut self, items: &mut Items, count: usize) -> Result<Box<[Expr]>> {
        let mut all = Vec::with_capacity(count);
        for item in items {
            all.push(self.item(item)?);
        }
        Ok(all.into())
    }

    fn term(&self, range: Range) -> Result<ExprKind> {
        Ok(ExprKind::Literal(match (self.source.first_byte(range), range.of(self.source.text)) {
            (Some(b'"'), _) => Value::normal_string(string(&self.source, range)?),
            (Some(b'0'..=b'9'), _) => number(&self.source, range)?,
            (_, "true") => true.into(),
            (_, "false") => false.into(),
            (_, "null") => Value::NULL,
            _ => return Ok(ExprKind::Reference(self.name(range)?, Box::default())),
        }))
    }

    /// A tuple, or the template or object that the skeleton spells as one.
    fn bracketed(&mut self, start: Option<usize>, items: &mut Items, count: usize, range: Range) -> Result<ExprKind> {
        if let Some(&Segment::Start(offset, style)) = self.segments.as_slice().first()
            && start == Some(offset)
        {
            self.segments.next();
            return Ok(template::assemble(self.tokens(items, count, range, style)?, style));
        }
        if self.source.first_byte(range) == Some(b'[') {
            return self.all(items, count).map(ExprKind::Tuple);
        }
        let mut pairs = Vec::with_capacity(count / 2);
        while let (Some(key), Some(value)) = (items.next(), items.next()) {
            pairs.push((self.key(key)?, self.item(value)?));
        }
        Ok(ExprKind::Object(pairs.into()))
    }

    fn key(&mut self, key: Item) -> Result<Expr> {
        let word = match &key {
            Item::Parsed(word @ Expression::Variable(_)) => Some(self.range(*word)),
            Item::Parsed(_) => None,
            Item::Unparsed(piece, _) => self.is_word(piece).then(|| self.origin(piece.clone())),
        };
        let Some(range) = word.filter(|word| self.source.first_byte(*word).is_some_and(starts_name)) else {
            return self.item(key);
        };
        Ok(Expr { kind: ExprKind::Literal(Value::normal_string(self.name(range)?)), range: self.source.place(range) })
    }

    fn tokens(&mut self, items: &mut Items, count: usize, whole: Range, style: Style) -> Result<Vec<Token<'a>>> {
        let mut tokens = Vec::with_capacity(2 * count + 1);
        loop {
            match self.segments.next() {
                Some(&Segment::Text { range, strip_start, strip_end }) => {
                    let first = tokens.len();
                    if style == Style::Quoted {
                        tokens.push(Token::Text(template::unescape(&self.source, range)?));
                    } else {
                        let lines = range.of(self.source.text).split_inclusive('\n');
                        tokens.extend(lines.map(|line| Token::Text(template::undouble(line))));
                    }
                    if let (true, Some(Token::Text(text))) = (strip_start, tokens.get_mut(first)) {
                        template::narrow(text, str::trim_start);
                    }
                    if let (true, Some(Token::Text(text))) = (strip_end, tokens.last_mut()) {
                        template::narrow(
                            text,
                            if style == Style::Quoted { str::trim_end } else { template::trim_line_end },
                        );
                    }
                }
                Some(Segment::Sequence(Sequence::Else)) => tokens.push(Token::Close { is_else: true }),
                Some(Segment::Sequence(Sequence::EndIf | Sequence::EndFor)) => {
                    tokens.push(Token::Close { is_else: false })
                }
                Some(&Segment::Sequence(sequence)) => {
                    let item = items.next().ok_or_else(|| self.unexpected(whole))?;
                    tokens.push(match sequence {
                        Sequence::If => Token::If(self.item(item)?),
                        Sequence::For { key, value } => Token::For(Box::new(self.head(key, value, item)?)),
                        _ => Token::Interpolation(self.item(item)?),
                    });
                }
                _ => return Ok(tokens),
            }
        }
    }

    fn call(&mut self, call: &parsed::FuncCall) -> Result<ExprKind> {
        let mut name = Str::new();
        for part in &call.name.namespace {
            name.push_str(&self.name(self.range(part))?);
            name.push_str("::");
        }
        let last = self.name(self.range(&call.name.name))?;
        let name = if name.is_empty() { last } else { name + last };
        let args = self.all(&mut call.args.iter().map(Item::Parsed), call.args.len())?;
        Ok(ExprKind::Call(Box::new(Call { name, args, expand_last: call.args.expand_final() })))
    }

    fn unary(&mut self, operation: &parsed::UnaryOp) -> Result<ExprKind> {
        let operand = self.expr(&operation.expr)?;
        if *operation.operator.value() == parsed::UnaryOperator::Not {
            return Ok(ExprKind::Unary(UnaryOp::Not, Box::new(operand)));
        }
        if let ExprKind::Literal(value) = &operand.kind
            && let Some(number) = value.as_number()
        {
            return Ok(ExprKind::Literal(number.negate().into()));
        }
        Ok(ExprKind::Unary(UnaryOp::Negate, Box::new(operand)))
    }

    fn binary(&mut self, operation: &parsed::BinaryOp) -> Result<Expr> {
        use parsed::BinaryOperator as Parsed;
        let operator = match operation.operator.value() {
            Parsed::Or => BinaryOp::Or,
            Parsed::And => BinaryOp::And,
            Parsed::Eq => BinaryOp::Equal,
            Parsed::NotEq => BinaryOp::NotEqual,
            Parsed::Less => BinaryOp::Less,
            Parsed::LessEq => BinaryOp::LessOrEqual,
            Parsed::Greater => BinaryOp::Greater,
            Parsed::GreaterEq => BinaryOp::GreaterOrEqual,
            Parsed::Plus => BinaryOp::Add,
            Parsed::Minus => BinaryOp::Subtract,
            Parsed::Mul => BinaryOp::Multiply,
            Parsed::Div => BinaryOp::Divide,
            Parsed::Mod => BinaryOp::Modulo,
        };
        let (left, right) = (self.expr(&operation.lhs_expr)?, self.expr(&operation.rhs_expr)?);
        Ok(Expr { range: left.range.to(right.range), kind: ExprKind::Binary(operator, Box::new([left, right])) })
    }

    fn conditional(&mut self, conditional: &parsed::Conditional) -> Result<ExprKind> {
        let parsed::Conditional { cond_expr, true_expr, false_expr, .. } = conditional;
        Ok(ExprKind::Conditional(Box::new([self.expr(cond_expr)?, self.expr(true_expr)?, self.expr(false_expr)?])))
    }

    fn head(&mut self, key: Option<Range>, value: Range, collection: Item) -> Result<Loop> {
        let key = key.map(|key| self.name(key)).transpose()?;
        Ok(Loop { key, value: self.name(value)?, collection: self.item(collection)? })
    }

    fn for_expr(&mut self, each: &parsed::ForExpr) -> Result<ExprKind> {
        let parsed::ForIntro { key_var, value_var, collection_expr, .. } = &each.intro;
        Ok(ExprKind::For(Box::new(For {
            head: self.head(
                key_var.as_ref().map(|key| self.range(key)),
                self.range(value_var),
                Item::Parsed(collection_expr),
            )?,
            key: each.key_expr.as_ref().map(|key| self.expr(key)).transpose()?,
            value: self.expr(&each.value_expr)?,
            grouped: each.grouping,
            filter: each.cond.as_ref().map(|filter| self.expr(&filter.expr)).transpose()?,
        })))
    }
}
