//! `condition ? a : b`, whose result has a type that suits both branches.

use super::{Evaluator, Mode};
use crate::diagnostic::{Result, bail, codes, fault};
use crate::limits::cost;
use crate::syntax::Expr;
use crate::value::{Data, OriginKind, Type, Unknown, Value};

impl Evaluator<'_, '_> {
    pub(super) fn conditional(&mut self, [condition, then, otherwise]: &[Expr; 3]) -> Result<Value> {
        const MOST_PARTS_COPIED_FREELY: u64 = 16;
        let place = condition.range;
        let condition = match self.typed(condition, &Type::Bool, "the condition") {
            Err(fault) if self.drops(&fault) => self.dropped(&fault, Type::Bool),
            condition => condition?,
        };
        let taken = condition.as_bool();
        let then = self.branch(then, taken)?;
        let otherwise = self.branch(otherwise, taken.map(|taken| !taken))?;
        let marks = condition.marks() | then.marks() | otherwise.marks();
        if let (Some(taken), true) = (taken, are_of_one_primitive_type(&then, &otherwise)) {
            return Ok(if taken { then } else { otherwise }.with_marks(marks));
        }
        let (side, branches) = (if taken == Some(true) { "?" } else { ":" }, [then, otherwise]);
        if let Some(result) = taken.and_then(|_| self.recalled(side, place, &branches)) {
            return Ok(result.with_marks(marks));
        }
        let [then, otherwise] = &branches;
        let ty = self.common_type(then, otherwise)?;
        let Some(taken) = taken else {
            let never_null = |value: &Value| value.as_unknown().map_or(!value.is_null(), |unknown| unknown.never_null);
            let mut unknown = Unknown::derived("?:", ty, [&condition, then, otherwise]).among(&branches);
            unknown.never_null = never_null(then) && never_null(otherwise);
            // The tools pass on only the outer marks. The members must stay masked all the same.
            let inner = (then.deep_marks() | otherwise.deep_marks()).without(marks);
            let is_dropped = self.has_dropped && condition.comes_from(OriginKind::Error);
            return Ok(Value::from(unknown).with_marks(marks | if is_dropped { inner.unseen() } else { inner }));
        };
        let (chosen, other) = if taken { (then, otherwise) } else { (otherwise, then) };
        if chosen.parts() > MOST_PARTS_COPIED_FREELY && chosen.ty() != ty {
            self.run.spend(chosen.parts())?;
        }
        match self.converted(chosen, other, &ty) {
            Ok(result) => Ok(self.remembered(side, place, &branches, result).with_marks(marks)),
            Err(fault) if self.drops(&fault) => Ok(self.dropped(&fault, ty)),
            Err(fault) if fault.is_recoverable() => {
                Err(marks.guard(fault!(codes::INVALID_VALUE, "the two results have no common type: {}", fault.message)))
            }
            Err(fault) => Err(fault),
        }
    }

    fn converted(&self, chosen: &Value, other: &Value, ty: &Type) -> Result<Value> {
        // Beside a collection without a member type, such as `tolist([])`, the tools convert no member.
        let is_open = |ty: &Type| matches!(ty, Type::List(element) | Type::Map(element) if **element == Type::Any);
        if is_open(ty) && !other.is_unknown() && is_open(&other.ty()) {
            chosen.member_type()?;
        }
        chosen.convert(ty, self.run.limits())
    }

    /// A branch that is not known to be taken has a value and a type, but no errors or warnings. One that is known not
    /// to be has no blind spots and uses no outputs either.
    fn branch(&mut self, expr: &Expr, is_taken: Option<bool>) -> Result<Value> {
        if is_taken == Some(true) {
            return self.value(expr);
        }
        let (spots, outputs) = (self.run.record.blind_spots.len(), self.run.record.outputs.len());
        let value = self.tentatively(|this| this.value(expr));
        if is_taken == Some(false) {
            self.run.record.blind_spots.truncate(spots);
            self.run.record.outputs.truncate(outputs);
        }
        value
    }

    pub(super) fn tentatively<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let reported = self.run.record.faults.capture();
        let result = self.muted(true, |this| this.in_mode(Mode::Lenient, work));
        self.run.record.faults.take(reported);
        result
    }

    fn common_type(&mut self, then: &Value, otherwise: &Value) -> Result<Type> {
        self.run.spend(cost::unifying(then.parts() + otherwise.parts()))?;
        match [then.ty(), otherwise.ty()] {
            [Type::Any, ty] if then.is_null() => Ok(ty),
            [ty, Type::Any] if otherwise.is_null() => Ok(ty),
            [Type::Any, _] | [_, Type::Any] => Ok(Type::Any),
            [a, b] if a == b => Ok(a),
            types => match Type::unify(&types) {
                Some(ty) => Ok(ty),
                None => bail!(
                    codes::INVALID_VALUE,
                    "the two results have no common type: {} and {}",
                    then.describe(),
                    otherwise.describe()
                ),
            },
        }
    }
}

fn are_of_one_primitive_type(a: &Value, b: &Value) -> bool {
    matches!(
        (a.data(), b.data()),
        (Data::Bool(_), Data::Bool(_)) | (Data::Number(_), Data::Number(_)) | (Data::String(_), Data::String(_))
    )
}
