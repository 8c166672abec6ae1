//! String templates.

use super::{Evaluator, cost};
use crate::diagnostic::{Fault, Result, codes, fault};
use crate::syntax::{Expr, Loop, Part};
use crate::value::{TextBuilder, Type, Value};

impl Evaluator<'_, '_> {
    pub(super) fn template(&mut self, parts: &[Part]) -> Result<Value> {
        const TYPICAL_INTERPOLATION: usize = 32;
        let estimate = |part: &Part| if let Part::Text(text) = part { text.len() } else { TYPICAL_INTERPOLATION };
        let mut text = TextBuilder::with_capacity(parts.iter().map(estimate).sum());
        self.write(parts, &mut text).inspect_err(|_| self.run.count(cost::copying(text.size())))?;
        self.built(text.finish())
    }

    fn write(&mut self, parts: &[Part], text: &mut TextBuilder) -> Result<()> {
        for part in parts {
            match part {
                Part::Text(literal) => text.push_str(literal),
                Part::Interpolation(expr) => {
                    let value = self.value(expr)?;
                    if value.as_number().is_some() {
                        self.run.count(cost::copying(value.size()));
                    }
                    if !text.push(&value) {
                        let fault = fault!(codes::INVALID_VALUE, "{} cannot be part of a string", value.describe());
                        return Err(fault.at(self.span(expr.range)));
                    }
                }
                Part::If { condition, then, otherwise } => self.write_if(condition, then, otherwise, text)?,
                Part::For { head, body } => self.write_for(head, body, text)?,
            }
            let limit = self.run.limits().value_size;
            if text.size() > limit {
                return Err(Fault::limit("this string is too long", "value_size", limit));
            }
        }
        Ok(())
    }

    fn write_if(&mut self, condition: &Expr, then: &[Part], otherwise: &[Part], text: &mut TextBuilder) -> Result<()> {
        let condition = self.typed(condition, &Type::Bool, "the condition")?;
        text.mark(condition.marks());
        if let Some(taken) = condition.as_bool() {
            return self.write(if taken { then } else { otherwise }, text);
        }
        let (then, otherwise) = (self.possible_text(then)?, self.possible_text(otherwise)?);
        text.push(&Value::derived("?:", Type::String, [&condition, &then, &otherwise]));
        Ok(())
    }

    fn write_for(&mut self, head: &Loop, body: &[Part], text: &mut TextBuilder) -> Result<()> {
        let (collection, countable) = self.collection(head)?;
        text.mark(collection.marks());
        self.each(head, &collection, countable, &mut |this| {
            if countable {
                return this.write(body, text);
            }
            let round = this.possible_text(body)?;
            text.push(&Value::derived("for", Type::String, [&collection, &round]));
            Ok(())
        })
    }

    /// The text of parts that may never be rendered, so that their errors do not count.
    fn possible_text(&mut self, parts: &[Part]) -> Result<Value> {
        match self.tentatively(|this| this.template(parts)) {
            Err(fault) if fault.is_recoverable() => Ok(Value::failed()),
            result => result,
        }
    }
}
