//! One expression whose values are gathered while a unit is evaluated, as an editor asks for them.

use crate::diagnostic::Span;
use crate::syntax::Expr;
use crate::value::Value;

pub(crate) struct Watch {
    pub span: Span,
    /// What to evaluate there in its place, such as the first steps of a reference.
    pub instead: Option<Expr>,
    /// The key or attribute that the expression is the value of, if the question is about that.
    pub name: Option<Span>,
    /// Each once. A loop or a block with several instances may give many.
    pub values: Vec<Value>,
}

impl Watch {
    pub fn is_full(&self) -> bool {
        const MOST_VALUES: usize = 20;
        self.values.len() >= MOST_VALUES
    }
}
