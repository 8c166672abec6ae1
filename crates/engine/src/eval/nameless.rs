//! The scope of expressions that belong to no unit.

use super::Scope;
use crate::diagnostic::{Result, bail, codes};
use crate::functions::Dialect;
use crate::syntax::Step;
use crate::value::{Str, Value};
use crate::world::Run;

/// OpenTofu's functions, and no names.
pub(crate) struct Nameless<'a> {
    pub dir: &'a str,
    /// For messages, as in `outside a unit`.
    pub place: &'static str,
}

impl Scope for Nameless<'_> {
    fn dialect(&self) -> Dialect {
        Dialect::Tofu
    }

    fn base_dir(&self) -> &str {
        self.dir
    }

    fn resolve(&self, _: &mut Run, root: &Str, _: &[Step]) -> Result<(Value, usize)> {
        bail!(codes::UNDEFINED_NAME, "there is no variable called `{root}` {}", self.place)
    }
}
