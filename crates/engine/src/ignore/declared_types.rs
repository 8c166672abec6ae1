//! The types that a module gives to dynamic attributes.

use crate::diagnostic::Result;
use crate::eval::{Scope, evaluate};
use crate::functions::Dialect;
use crate::syntax::Step;
use crate::terraform::Resource;
use crate::tree::{LoadedModule, quietly};
use crate::value::{OriginKind, Str, Type, Unknown, Value};
use crate::world::Run;

/// The type of an argument, as far as it is the same whatever the variables are.
pub(crate) fn declared_type(run: &mut Run, loaded: &LoadedModule, resource: &Resource, argument: &str) -> Option<Type> {
    let written = resource.arguments.get(argument)?;
    Some(quietly(run, |run| evaluate(run, &Types(loaded), written.anchor, &written.expr))?.ty())
}

struct Types<'a>(&'a LoadedModule);

impl Scope for Types<'_> {
    fn dialect(&self) -> Dialect {
        Dialect::Tofu
    }

    fn base_dir(&self) -> &str {
        &self.0.dir
    }

    fn resolve(&self, run: &mut Run, root: &Str, steps: &[Step]) -> Result<(Value, usize)> {
        let (module, name) = (&self.0.module, steps.first().and_then(Step::as_name).map_or("", Str::as_str));
        if let Some(local) = module.local(name).filter(|_| root == "local") {
            return Ok((run.nested(None, |run| evaluate(run, self, local.anchor, &local.expr))?, 1));
        }
        let ty = module.variable(name).filter(|_| root == "var").and_then(|variable| variable.ty.clone());
        let unknown = Unknown::source(OriginKind::Input, name, ty.unwrap_or(Type::Any), &[]);
        Ok((unknown.into(), steps.len().min(1)))
    }
}
