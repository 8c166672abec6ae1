//! Unary and binary operators.

use std::cmp::Ordering;

use super::{Evaluator, Mode, cost};
use crate::diagnostic::{At, Fault, Result};
use crate::syntax::{BinaryOp, Expr, ExprKind, UnaryOp};
use crate::value::{Marks, Number, OriginKind, Type, Unknown, Value};
use crate::versions::Behaviour;

/// The unknown result of an operator, which is never null.
fn undecided<const N: usize>(operator: &str, ty: Type, operands: [&Value; N]) -> Value {
    let marks = operands.iter().fold(Marks::NONE, |marks, operand| marks | operand.deep_marks());
    Value::from(Unknown::derived(operator, ty, operands).not_null()).with_marks(marks)
}

/// Whether the tools fail on an infinity depends on where it came from.
fn remainder(a: &Number, b: &Number) -> Value {
    a.remainder(b).map(Value::from).unwrap_or_else(|| {
        let operands = [a, b].map(|number| Value::from(number.clone()));
        Unknown::source(OriginKind::Unsupported, "`%` of an infinity", Type::Number, &operands).into()
    })
}

fn symbol(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Or => "||",
        BinaryOp::And => "&&",
        BinaryOp::Equal => "==",
        BinaryOp::NotEqual => "!=",
        BinaryOp::Less => "<",
        BinaryOp::LessOrEqual => "<=",
        BinaryOp::Greater => ">",
        BinaryOp::GreaterOrEqual => ">=",
        BinaryOp::Add => "+",
        BinaryOp::Subtract => "-",
        BinaryOp::Multiply => "*",
        BinaryOp::Divide => "/",
        BinaryOp::Modulo => "%",
    }
}

impl Evaluator<'_, '_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: &Expr) -> Result<Value> {
        let (name, ty) = if op == UnaryOp::Not { ("!", Type::Bool) } else { ("negate", Type::Number) };
        let value = self.typed(operand, &ty, "the operand")?;
        let known =
            value.as_bool().map(|value| Value::from(!value)).or(value.as_number().map(|number| number.negate().into()));
        Ok(known.map_or_else(|| undecided(name, ty, [&value]), |result| result.with_marks(value.marks())))
    }

    pub(super) fn binary(&mut self, op: BinaryOp, [left, right]: &[Expr; 2]) -> Result<Value> {
        let order = |wanted: Ordering, or_equal: bool| {
            move |a: &Number, b: &Number| Ok(Value::from(a.compare(b) == wanted || (or_equal && a.equals(b))))
        };
        let operands = [left, right];
        match op {
            BinaryOp::Or | BinaryOp::And => self.logical(op, operands),
            BinaryOp::Equal | BinaryOp::NotEqual => self.equality(op, operands),
            BinaryOp::Less => self.numeric(op, Type::Bool, operands, &order(Ordering::Less, false)),
            BinaryOp::LessOrEqual => self.numeric(op, Type::Bool, operands, &order(Ordering::Less, true)),
            BinaryOp::Greater => self.numeric(op, Type::Bool, operands, &order(Ordering::Greater, false)),
            BinaryOp::GreaterOrEqual => self.numeric(op, Type::Bool, operands, &order(Ordering::Greater, true)),
            BinaryOp::Add => self.numeric(op, Type::Number, operands, &|a, b| a.add(b).map(Value::from)),
            BinaryOp::Subtract => self.numeric(op, Type::Number, operands, &|a, b| a.subtract(b).map(Value::from)),
            BinaryOp::Multiply => self.numeric(op, Type::Number, operands, &|a, b| a.multiply(b).map(Value::from)),
            BinaryOp::Divide => self.numeric(op, Type::Number, operands, &|a, b| a.divide(b).map(Value::from)),
            BinaryOp::Modulo => self.numeric(op, Type::Number, operands, &|a, b| Ok(remainder(a, b))),
        }
    }

    fn numeric(
        &mut self,
        op: BinaryOp,
        ty: Type,
        [left, right]: [&Expr; 2],
        apply: &dyn Fn(&Number, &Number) -> Result<Value>,
    ) -> Result<Value> {
        let left = self.typed(left, &Type::Number, "the left operand")?;
        let right = self.typed(right, &Type::Number, "the right operand")?;
        let Some((a, b)) = left.as_number().zip(right.as_number()) else {
            return Ok(undecided(symbol(op), ty, [&left, &right]));
        };
        let fractions = u64::from(a.is_short_fraction()) + u64::from(b.is_short_fraction());
        self.run.count(if ty == Type::Number { cost::FRACTION * fractions } else { 0 });
        let result = apply(a, b)?;
        result.check_limits(self.run.limits())?;
        Ok(result.with_marks(left.marks() | right.marks()))
    }

    fn equality(&mut self, op: BinaryOp, [left, right]: [&Expr; 2]) -> Result<Value> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        // Known values are compared until the smaller ends, and others by their whole types.
        let is_quick = (left.is_wholly_known() && right.is_wholly_known()) || left.is_null() || right.is_null();
        self.spend_on(if (left.size() < right.size()) == is_quick { &left } else { &right })?;
        Ok(match left.equals(&right) {
            Some(equal) => {
                let (own, mut marks) = (left.marks() | right.marks(), left.deep_marks() | right.deep_marks());
                if marks != own
                    && (left.is_null() || right.is_null())
                    && self.scope.dialect() == crate::functions::Dialect::Tofu
                    && self.run.may_have(Behaviour::PlainNullComparison)
                {
                    marks = own;
                }
                Value::from(equal == (op == BinaryOp::Equal)).with_marks(marks)
            }
            None => undecided(symbol(op), Type::Bool, [&left, &right]),
        })
    }

    /// Both sides are evaluated, and an error on one is dropped when the other decides.
    fn logical(&mut self, op: BinaryOp, [left_expr, right_expr]: [&Expr; 2]) -> Result<Value> {
        let decisive = op == BinaryOp::Or;
        let (left, left_fault) = self.logical_operand(left_expr)?;
        let (right, right_fault) = self.logical_operand(right_expr)?;
        if let (Some(a), Some(b)) = (left.as_bool(), right.as_bool()) {
            return Ok(Value::from(if decisive { a || b } else { a && b }).with_marks(left.marks() | right.marks()));
        }
        if let Some(fault) = left_fault.as_ref().or(right_fault.as_ref())
            && self.scope.dialect() == crate::functions::Dialect::Tofu
            && !self.run.may_have(Behaviour::ShortCircuit)
        {
            return Err(fault.clone().note("this version of the tool evaluates both operands of `&&` and `||`"));
        }
        let marks = left.marks() | right.marks();
        // The tools take a null for false here, as long as something else settles the result.
        let truth = |value: &Value| (!value.is_unknown()).then(|| value.as_bool() == Some(true));
        if truth(&left) == Some(decisive) || truth(&right) == Some(decisive) {
            let failed = left_fault.and(Some(left_expr)).or(right_fault.and(Some(right_expr)));
            return Ok(Value::from(decisive).with_marks(marks | self.marks_despite_error(failed)?));
        }
        if let Some(fault) = left_fault.or(right_fault.filter(|_| !left.is_unknown())) {
            return Err(fault);
        }
        if left.is_unknown() || right.is_unknown() {
            return Ok(undecided(symbol(op), Type::Bool, [&left, &right]));
        }
        self.require(&left, &Type::Bool, "the left operand").at(self.span(left_expr.range))?;
        self.require(&right, &Type::Bool, "the right operand").at(self.span(right_expr.range))?;
        Ok(Value::from(!decisive).with_marks(marks))
    }

    /// The marks that the tools leave on an operand that fails, as they do on an untaken branch.
    fn marks_despite_error(&mut self, operand: Option<&Expr>) -> Result<Marks> {
        // A reference or a call that fails has none.
        match operand.filter(|it| !matches!(it.kind, ExprKind::Reference(..) | ExprKind::Call(_))) {
            Some(operand) => self.tentatively(|this| this.value(operand)).map(|value| value.marks()),
            None => Ok(Marks::NONE),
        }
    }

    /// A bool, a null or an unknown, the last with the error that it stands for.
    fn logical_operand(&mut self, expr: &Expr) -> Result<(Value, Option<Fault>)> {
        let mode = if self.mode == Mode::Lenient { Mode::Attempt } else { self.mode };
        match self.in_mode(mode, |this| this.value(expr)) {
            Ok(value) if value.is_null() || value.as_bool().is_some() => Ok((value, None)),
            Ok(value) => Ok((self.require(&value, &Type::Bool, "this operand").at(self.span(expr.range))?, None)),
            Err(fault) if fault.is_recoverable() => {
                self.run.spend(fault.cost()).map(|()| (Value::failed(), Some(fault)))
            }
            Err(fault) => Err(fault),
        }
    }
}
