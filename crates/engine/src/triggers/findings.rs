//! What is wrong with a module's triggers.

use crate::address::{ANY_KEY, is_hidden_key};
use crate::diagnostic::{Fault, codes, fault};
use crate::hashing::HashMap;
use crate::plan::{Prior, follow};
use crate::terraform::{Evaluation, Family, Instance, Mode, Reference};
use crate::value::{ExactStep, MapKind, Value, quote_hcl};
use crate::world::Run;

/// The first instance of each block and each instance by its own address; empty if nothing refers to any.
fn targets(evaluation: &Evaluation) -> HashMap<&str, &Instance> {
    let mut targets = HashMap::default();
    if evaluation.instances.iter().any(|instance| !instance.references.is_empty()) {
        for instance in &evaluation.instances {
            targets.insert(instance.address.as_str(), instance);
            targets.entry(instance.block()).or_insert(instance);
        }
    }
    targets
}

fn references(evaluation: &Evaluation) -> impl Iterator<Item = (&Instance, &Reference)> {
    evaluation.instances.iter().flat_map(|instance| instance.references.iter().map(move |it| (instance, it)))
}

/// Reports each entry of `replace_triggered_by` that names an instance which neither exists nor is in `prior`.
pub(crate) fn report_missing_targets(run: &mut Run, evaluation: &Evaluation, prior: &Prior) {
    let targets = targets(evaluation);
    if run.record.has_errors() || evaluation.is_partial {
        return;
    }
    for (instance, reference) in references(evaluation).filter(|(instance, _)| !instance.is_speculative) {
        let address = reference.address();
        // A key that must not be shown is spelt differently from the same key written out.
        let is_open = |first: &&Instance| {
            first.key() == ANY_KEY || [first.key(), &reference.key].iter().any(|key| is_hidden_key(key))
        };
        if !targets.contains_key(address.as_str())
            && !targets.get(reference.block.as_str()).is_some_and(is_open)
            && prior.within(&address).next().is_none()
        {
            let fault = fault!(
                codes::INVALID_TRIGGER,
                "{} is to be replaced with {address}, which has no instance",
                instance.address
            );
            run.report(fault.note("the plan fails with \"no change found\"").at(reference.span));
        }
    }
}

/// Reports the entries of `replace_triggered_by` that can have no effect.
pub(crate) fn report_flaws(run: &mut Run, evaluation: &Evaluation) {
    for resource in evaluation.instances.iter().map(|instance| &instance.resource) {
        for span in &resource.lifecycle.dropped_references {
            let fault = fault!(codes::TRIGGER_IN_OVERRIDE, "`replace_triggered_by` in an override file is ignored");
            run.report(fault.help(format!("move it to the block that declares {}", resource.address)).at(*span));
        }
    }
    let targets = targets(evaluation);
    for (_, reference) in references(evaluation) {
        let target = targets.get(reference.address().as_str());
        if let Some(fault) = target.and_then(|target| never_fires(target, &reference.path.0)) {
            run.report(fault.at(reference.span));
        }
    }
}

fn never_fires(target: &Instance, path: &[ExactStep]) -> Option<Fault> {
    let (family, lifecycle, name) = (target.family(), &target.resource.lifecycle, &target.resource.address);
    if target.resource.mode != Mode::Managed || !target.references.is_empty() {
        return None;
    }
    let dead = |why: String| fault!(codes::TRIGGER_NEVER_FIRES, "this trigger can never fire: {why}");
    let is_ignored = |argument: &str| {
        let is_whole = |path: &[ExactStep]| matches!(path, [ExactStep::Attribute(only)] if only == argument);
        lifecycle.ignore_all || lifecycle.ignore_changes.iter().any(|ignored| is_whole(&ignored.path.0))
    };
    let mut arguments = target.arguments.entries().map(|(argument, _)| argument).peekable();
    if matches!(family, Family::TerraformData | Family::Null) && arguments.peek().is_some() && arguments.all(is_ignored)
    {
        return Some(dead(format!("{name} ignores every change to its arguments")));
    }
    let [ExactStep::Attribute(attribute), rest @ ..] = path else { return None };
    let (is_data, has) = (family == Family::TerraformData, |argument| target.arguments.get(argument).is_some());
    let argument = match attribute.as_str() {
        "id" | "triggers_replace" if is_data && has("input") && !has("triggers_replace") => {
            let fault = dead(format!("{name} has only `input`, whose change leaves `{attribute}` as it is"));
            return Some(fault.help(format!("name the whole resource: `{name}`")));
        }
        "input" if is_data && has("triggers_replace") && !has("input") => {
            return Some(dead(format!("{name} has no `input`")));
        }
        "output" if is_data => "input",
        known if family.knows_type_of(known) => known,
        _ => return None,
    };
    let mut value: Value = target.arguments.get(argument)?.clone();
    for step in rest {
        let is_object = value.as_map().map(|map| *map.kind() == MapKind::Object);
        let (kind, right) = match (step, is_object) {
            (ExactStep::Key(key), Some(true)) => ("an object", format!(".{key}")),
            (ExactStep::Attribute(key), Some(false)) => ("a map", format!("[{}]", quote_hcl(key))),
            _ => {
                value = follow(&value, step, true)?;
                continue;
            }
        };
        let fault = dead(format!("the value is {kind}, and here `.key` and `[\"key\"]` are not interchangeable"));
        return Some(fault.help(format!("write `{right}`")));
    }
    None
}
