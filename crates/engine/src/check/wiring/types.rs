//! Outputs that do not fit the variables of the units which take them as inputs.

use crate::check::verdict::{Link, Output, Passed, Verdict};
use crate::diagnostic::{Fault, codes, fault};
use crate::syntax::{Expr, ExprKind, StepKind};
use crate::terraform::{Channel, Evaluation, Given, Module, Repetition};
use crate::terragrunt::unknown_outputs;
use crate::tree::Session;
use crate::value::{OriginKind, Str, Type, Unknown, Value};
use crate::world::Run;

/// The outputs of the root module of which something is known.
pub(in crate::check) fn known_outputs(evaluation: &Evaluation) -> Vec<(Str, Output)> {
    let is_constant = |name: &str| {
        let written = evaluation.modules.first().and_then(|(_, root)| root.output(name)?.value.as_ref());
        let mut is_constant = written.is_some();
        written.iter().for_each(|it| it.expr.references(&mut |_| is_constant = false));
        is_constant
    };
    let known = |(name, value): &(Str, Value)| match value.is_unknown() {
        true => is_identifier(evaluation, "", name).then(|| (name.clone(), Output::Identifier)),
        // A state holds no output that is null.
        false => (!value.is_null())
            .then(|| (name.clone(), Output::Value(if is_constant(name) { value.clone() } else { shape(value) }))),
    };
    evaluation.outputs.iter().filter_map(known).collect()
}

/// The collections of a value and the types of the rest. A real run may be given other variables than the files show.
fn shape(value: &Value) -> Value {
    match value.members().next() {
        Some(_) => value.map_members(shape),
        None => {
            let ty = Some(value.ty()).filter(|ty| ty.is_primitive() && !value.is_null()).unwrap_or(Type::Any);
            Unknown::source(OriginKind::Output, "an output", ty, &[]).into()
        }
    }
}

/// Whether an output of the module whose addresses start with `prefix` is the `id` or `arn` of one resource.
fn is_identifier(evaluation: &Evaluation, prefix: &str, output: &str) -> bool {
    let module = evaluation.modules.iter().find(|(own, _)| own == prefix);
    let written = module.and_then(|(_, module)| module.output(output)?.value.as_ref());
    let Some(Expr { kind: ExprKind::Reference(root, steps), .. }) = written.map(|it| &it.expr) else { return false };
    let name = |at: usize| steps.get(at).and_then(|step| step.as_attribute()).map_or("", Str::as_str);
    match (root.as_str(), &steps[..]) {
        ("module", [_, _]) => is_identifier(evaluation, &format!("{prefix}module.{}.", name(0)), name(1)),
        ("var" | "local" | "module" | "data" | "ephemeral", _) => false,
        (_, [_, _]) => {
            let mut resources = module.into_iter().flat_map(|(_, module)| module.resources());
            let address = format!("{root}.{}", name(0));
            matches!(name(1), "id" | "arn")
                && resources.any(|it| it.address == address && matches!(it.repetition, Repetition::Once))
        }
        (_, [_, key, _]) => matches!(key.kind, StepKind::Index(_)) && matches!(name(2), "id" | "arn"),
        _ => false,
    }
}

/// The inputs that take an output of `link` as it is, to a variable that does not take just any text.
pub(super) fn passed(run: &Run, link: &Link, module: &Module, given: &[Given]) -> Vec<Passed> {
    let is_typed =
        |it: &Given| module.variable(&it.name).is_some_and(|it| it.ty.as_ref().is_some_and(|ty| *ty != Type::String));
    let is_taken = |it: &&Given| {
        it.from == Channel::Input && it.value.is_unknown() && it.value.comes_from(OriginKind::Output) && is_typed(it)
    };
    let is_strongest =
        |it: &&Given| given.iter().rfind(|rival| rival.name == it.name).is_some_and(|last| std::ptr::eq(last, *it));
    let taken: Vec<&Given> = given.iter().filter(is_taken).filter(is_strongest).collect();
    if taken.is_empty() {
        return Vec::new();
    }
    let (outputs, mut passed) =
        (unknown_outputs(&Value::string(run.world.files.path(link.target).clone())).into(), Vec::new());
    for output in &link.used {
        let Ok(symbol) = crate::eval::attribute(&outputs, output) else { continue };
        let takers = taken.iter().filter(|it| it.value == symbol);
        passed.extend(takers.map(|it| Passed {
            output: output.clone(),
            variable: it.name.clone(),
            site: it.value.site(),
        }));
    }
    passed
}

/// `source` is the unit that the link of `reader` leads to.
pub(super) fn mismatches(session: &Session, reader: &Verdict, link: &Link, source: &Verdict) -> Vec<Fault> {
    let mismatch = |Passed { output, variable, site }: &Passed| {
        let (variable, outputs) = (reader.wiring.module.as_ref()?.variable(variable)?, &source.evaluated.outputs);
        let mut fault = match &outputs[outputs.binary_search_by(|(name, _)| name.cmp(output)).ok()?].1 {
            Output::Value(value) => {
                let mut run = Run::new(session.world);
                run.versions = reader.unit.versions;
                variable.refusal_of_input(&mut run, value)?
            }
            Output::Identifier => {
                variable.ty.as_ref().filter(|ty| !ty.is_primitive() && **ty != Type::Any)?;
                let name = &variable.name;
                fault!(codes::VARIABLE_TYPE, "the variable `{name}` cannot take this value: it is a single id or ARN")
            }
        };
        fault.span = site.or(link.block.span);
        Some(fault.note(format!("it is the output `{output}` of the dependency `{}`", link.block.name)))
    };
    link.passed.iter().filter_map(mismatch).collect()
}
