//! What is known of providers' schemas. A plan holds none: a map looks like an object there, and a set like a list.

use crate::value::{ExactStep, Type, Value};

/// Whether an attribute of this name is a map by the convention of the common providers.
pub(crate) fn is_map_name(name: &str) -> bool {
    matches!(name, "tags" | "tags_all" | "labels" | "annotations" | "match_labels" | "triggers" | "keepers")
}

/// Whether the attribute takes the type of whatever is assigned to it.
pub(crate) fn is_dynamic(resource_type: &str, attribute: &str) -> bool {
    match resource_type {
        "terraform_data" => matches!(attribute, "input" | "triggers_replace"),
        "kubernetes_manifest" => attribute == "manifest",
        _ => resource_type.starts_with("azapi_") && attribute == "body",
    }
}

/// Whether the provider alone decides the attribute, so that `ignore_changes` cannot hold it.
pub(super) fn is_computed(resource_type: &str, attribute: &str) -> bool {
    attribute == "tags_all" || (resource_type, attribute) == ("kubernetes_manifest", "object")
}

/// Whether the attribute only reports on the others.
pub(super) fn is_echo(resource_type: &str, attribute: &str) -> bool {
    matches!((resource_type, attribute), ("terraform_data", "output") | ("helm_release", "metadata"))
}

/// Attributes, each with another that repeats its values without repeating their sensitivity.
pub(super) const COPIES: [(&str, &str); 2] = [("input", "output"), ("tags", "tags_all")];

/// Whether the blocks called `name` are known to be a list. The tools refuse an index into a set.
pub(super) fn is_list(resource_type: &str, name: &str) -> bool {
    resource_type.starts_with("kubernetes_")
        && matches!(name, "metadata" | "spec" | "template" | "job_template" | "container" | "init_container" | "env")
}

/// The type at `steps` inside a value of type `root`, as far as it is declared.
pub(crate) fn type_at<'t>(root: &'t Type, steps: &[ExactStep]) -> Option<&'t Type> {
    steps.iter().try_fold(root, |ty, step| match (ty, step) {
        (Type::Tuple(elements), ExactStep::Index(index)) => elements.get(*index),
        (Type::Object(_), ExactStep::Attribute(name) | ExactStep::Key(name)) => ty.attribute(name),
        _ => ty.element(),
    })
}

/// Whether the value at `path`, which is `before` and `after` in the plan, is a map or an object; none if nothing
/// tells. `declared` is the type given to a dynamic attribute.
pub(super) fn is_map(
    resource_type: &str,
    path: &[ExactStep],
    declared: Option<&Type>,
    [before, after]: [&Value; 2],
) -> Option<bool> {
    let in_schema = |key: &str| key.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    let [old, new] = [before, after].map(|side| side.entries().map(|(key, _)| key));
    match path {
        [] => Some(false),
        [ExactStep::Attribute(root), rest @ ..] if is_dynamic(resource_type, root) => match type_at(declared?, rest)? {
            Type::Map(_) => Some(true),
            Type::Object(_) => Some(false),
            _ => None,
        },
        [ExactStep::Attribute(name)] if name == "timeouts" => Some(false),
        [.., ExactStep::Attribute(name)] if is_map_name(name) => Some(true),
        _ if before.is_null() || after.is_null() => old.chain(new).any(|key| !in_schema(key)).then_some(true),
        // The attributes of an object in a schema are always all there, and have plain names.
        _ if !old.eq(new) || before.entries().any(|(key, _)| !in_schema(key)) => Some(true),
        [.., ExactStep::Index(_)] => Some(false),
        // The members of a map all have one type.
        _ if [before, after].into_iter().any(has_mixed_members) => Some(false),
        _ if has_blocks_for_objects(resource_type) && before.members().all(|it| it.as_text().is_some()) => Some(true),
        _ => None,
    }
}

fn has_mixed_members(value: &Value) -> bool {
    let known = value.members().filter(|member| !member.is_null() && !member.is_unknown());
    let mut kinds = known.map(|member| std::mem::discriminant(member.data()));
    kinds.next().is_some_and(|first| kinds.any(|kind| kind != first))
}

/// Whether the provider nests its settings in blocks, which a plan shows as lists. Named strings are then a map.
fn has_blocks_for_objects(resource_type: &str) -> bool {
    matches!(resource_type.split('_').next(), Some("aws" | "azurerm" | "google" | "kubernetes"))
}
