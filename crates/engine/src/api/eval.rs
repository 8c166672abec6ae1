//! `eval`: the value of an expression, as a unit or its module would see it.

use serde::{Deserialize, Serialize};

use super::{UnknownPart, find_unit, masking};
use crate::diagnostic::{Anchor, Diagnostic, Result};
use crate::engine::Engine;
use crate::eval::{Nameless, evaluate, evaluate_with};
use crate::explain::concealed;
use crate::syntax::{self, Expr};
use crate::terragrunt::{File, Invocation, Mocks};
use crate::tree::{Deployment, Session, Unit, is_unit_folder};
use crate::value::{Masking, OriginKind, Value};
use crate::world::Run;

/// Asks for the value of an expression.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct EvalRequest {
    /// HCL.
    pub expression: String,
    /// The unit whose names it sees. The default is the evaluated folder if that is a unit, and otherwise none.
    pub unit: Option<String>,
    /// Evaluates in a Terragrunt unit's module rather than in its `terragrunt.hcl`. An expression that uses `var` or
    /// `path` needs no such request.
    pub in_module: bool,
    /// Shows sensitive values and credentials instead of masking them.
    pub show_sensitive: bool,
}

/// The value of an expression.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct EvalAnswer {
    /// Null after an error.
    pub value: Value,
    /// The parts of `value` that are null because they are unknown.
    pub unknowns: Vec<UnknownPart>,
    /// What is wrong with the expression, and with the unit if that spoils the value.
    pub diagnostics: Vec<Diagnostic>,
}

impl Engine {
    /// Evaluates an expression. In a Terragrunt unit it sees what `inputs` does, and the merged `inputs` too. In a
    /// module it sees `var`, `local`, `path` and `terraform`.
    pub fn eval(&self, request: &EvalRequest) -> EvalAnswer {
        let masking = masking(request.show_sensitive);
        let here = |session: &Session| is_unit_folder(session, &session.world.setup.dir).then(|| ".".to_owned());
        let Some(unit) = request.unit.clone().or_else(|| self.with_session(here)) else {
            return self.with_session(|session| {
                let scope = Nameless { dir: &session.world.setup.dir, place: "outside a unit" };
                answer(session, request, |run, expr| evaluate(run, &scope, Anchor::Nowhere, expr))
            });
        };
        self.with_tree(Mocks::Shown, |session, tree| {
            answer(session, request, |run, expr| {
                let entry = find_unit(session, tree, &unit)?;
                let mut own = Run::new(session.world);
                let value = in_unit(&mut own, session, &entry.unit, expr, request.in_module);
                // A variable file that cannot be read leaves unknowns of its own kind.
                let is_spoilt =
                    |value: &Value| value.comes_from(OriginKind::Error) || value.comes_from(OriginKind::Unavailable);
                if value.as_ref().ok().is_none_or(is_spoilt) || entry.unit.record.has_gap() || own.record.has_gap() {
                    let errors = entry.faults().chain(&own.record.faults).filter(|fault| fault.is_error());
                    errors.for_each(|fault| run.report(fault.clone()));
                }
                let config = entry.unit.config().filter(|_| masking != Masking::Nothing);
                value.map(|value| config.map_or(value.clone(), |config| concealed(&config.to_value(), &value)))
            })
        })
    }
}

fn answer(
    session: &Session,
    request: &EvalRequest,
    evaluate: impl FnOnce(&mut Run, &Expr) -> Result<Value>,
) -> EvalAnswer {
    let (mut run, masking) = (Run::new(session.world), masking(request.show_sensitive));
    let expr = syntax::parse_expression(&request.expression, Anchor::Nowhere, run.limits());
    let value = expr.and_then(|expr| evaluate(&mut run, &expr));
    let value = run.recover(value).unwrap_or(Value::NULL);
    let value = run.printable(value).masked(masking);
    let diagnostics = session.world.diagnostics(&run.finish().faults, masking);
    EvalAnswer { unknowns: UnknownPart::all_in(&value), value, diagnostics }
}

fn in_unit(run: &mut Run, session: &Session, unit: &Unit, expr: &Expr, mut in_module: bool) -> Result<Value> {
    unit.enter(run);
    expr.references(&mut |reference| in_module |= matches!(reference.root.as_str(), "var" | "path" | "terraform"));
    let Some((config, file)) = unit.config().zip(unit.file).filter(|_| !in_module) else {
        let caches = &session.caches.terraform;
        return Deployment::load(run, unit).evaluate_early(run, caches, Anchor::Nowhere, expr);
    };
    let names = [("inputs".into(), config.inputs.clone().unwrap_or_else(|| Value::object(Vec::new())))];
    // It stays failed if the unit's file cannot be read.
    let mut value = Ok(Value::failed());
    let parsed = File::load_for_one(run, &session.caches.terragrunt, file);
    run.adopt(unit.versions);
    Invocation::new(&session.caches.terragrunt, Mocks::Shown, &unit.dir)
        .unit(run, file, parsed, &mut |run, scope| value = evaluate_with(run, scope, Anchor::Nowhere, &names, expr));
    value
}
