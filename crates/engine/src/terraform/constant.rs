//! Expressions that may use no names and no functions: defaults, and the values of variable files.

use crate::diagnostic::{Anchor, Result, bail, codes, fault};
use crate::eval::{self, Scope, ScopeCall};
use crate::functions::Dialect;
use crate::syntax::{Expr, Step};
use crate::value::{Str, Value};
use crate::world::Run;

pub(crate) fn evaluate(run: &mut Run, anchor: Anchor, expr: &Expr) -> Result<Value> {
    eval::evaluate(run, &Nothing, anchor, expr)
}

struct Nothing;

impl Scope for Nothing {
    fn dialect(&self) -> Dialect {
        Dialect::Tofu
    }

    fn base_dir(&self) -> &str {
        "/"
    }

    fn resolve(&self, _: &mut Run, root: &Str, _: &[Step]) -> Result<(Value, usize)> {
        bail!(codes::UNDEFINED_NAME, "`{root}` cannot be used here, where only constants are allowed")
    }

    fn call(&self, _: &mut Run, call: &ScopeCall) -> Option<Result<Value>> {
        let name = call.name;
        Some(Err(fault!(codes::UNDEFINED_NAME, "`{name}` cannot be called here, where only constants are allowed")))
    }
}
