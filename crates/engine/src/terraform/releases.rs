//! The parts of a module's file that only some releases accept.

use crate::diagnostic::{Anchor, Range, Span};
use crate::syntax::{Block, Body, Expr};
use crate::versions::Behaviour;

/// The blocks that a file may hold, the path to an argument or block inside, and what that needs.
const GATED: &[(&[&str], &[&str], Behaviour)] = &[
    (&["action"], &[], Behaviour::ActionBlock),
    (&["ephemeral"], &[], Behaviour::Ephemeral),
    (&["import"], &["for_each"], Behaviour::ImportForEach),
    (&["language"], &[], Behaviour::LanguageBlock),
    (&["output"], &["type"], Behaviour::OutputType),
    (&["output", "variable"], &["deprecated"], Behaviour::Deprecated),
    (&["output", "variable"], &["ephemeral"], Behaviour::Ephemeral),
    (&["provider"], &["for_each"], Behaviour::ProviderForEach),
    (&["removed"], &[], Behaviour::RemovedBlock),
    (&["removed"], &["lifecycle"], Behaviour::RemovedLifecycle),
    (&["resource"], &["lifecycle", "destroy"], Behaviour::KeptOnDestroy),
    (&["resource", "data", "ephemeral", "module"], &["lifecycle", "enabled"], Behaviour::Enabled),
    (&["terraform"], &["encryption"], Behaviour::Encryption),
    (&["variable"], &["const"], Behaviour::Constant),
];

/// What a top-level block needs of the tool, and where.
pub(super) fn needs(block: &Block, anchor: Anchor) -> Vec<(Behaviour, Option<Span>)> {
    let (kind, body, label) = (block.kind.as_str(), &block.body, block.labels.first());
    let rows = GATED.iter().filter(|(kinds, ..)| kinds.contains(&kind));
    let mut found: Vec<(Behaviour, Range)> =
        rows.filter_map(|(_, names, behaviour)| Some((*behaviour, block.range_at(names)?))).collect();
    let mut computed = |behaviour, body: &Body, name: &str, own: Option<&str>| {
        let reference = body.attribute(name).and_then(|attribute| first_reference(&attribute.value, own));
        found.extend(reference.map(|range| (behaviour, range)));
    };
    match kind {
        "module" => {
            ["source", "version"].into_iter().for_each(|it| computed(Behaviour::ComputedSource, body, it, None))
        }
        "variable" => body.blocks_of("validation").for_each(|validation| {
            computed(Behaviour::WideValidation, &validation.body, "condition", label.map(|name| name.as_str()));
        }),
        "resource" => body.blocks_of("lifecycle").for_each(|lifecycle| {
            computed(Behaviour::ComputedPreventDestroy, &lifecycle.body, "prevent_destroy", None);
        }),
        _ => {}
    }
    if kind == "resource" && label.is_some_and(|label| label == "terraform_data") {
        found.extend(block.range_at(&["store"]).map(|range| (Behaviour::DataStore, range)));
    }
    found.into_iter().map(|(behaviour, range)| (behaviour, anchor.span(range))).collect()
}

/// Where `expr` first refers to anything but the variable `own`.
fn first_reference(expr: &Expr, own: Option<&str>) -> Option<Range> {
    let mut first = None;
    expr.references(&mut |used| {
        let name = used.steps.first().and_then(|step| step.as_name()).map(|name| name.as_str());
        if used.root != "var" || name != own {
            first = first.or(Some(used.range));
        }
    });
    first
}
