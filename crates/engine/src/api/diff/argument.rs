//! What a `diff` says of a resource's arguments, and of the providers that it asked.

use serde::Serialize;

use super::answer::{Names, shown};
use crate::api::UnknownPart;
use crate::diff::UsedPack;
use crate::plan::{ArgumentChange, Verdict};
use crate::schema;
use crate::value::{Marks, Masking, Value};

/// What changing an argument does to its resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ArgumentEffect {
    /// It is updated in place.
    Updates,
    /// Only the provider can tell.
    MayReplace,
    /// It forces a replacement.
    Replaces,
}

/// A part of an argument that changes or may change.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ArgumentDiff {
    /// As in `tags.Name`, `ingress[0].to_port` or, inside a JSON text, `policy.Statement[0].Action`.
    pub path: String,
    /// False if the two values may turn out to be the same.
    pub certain: bool,
    /// What the change does.
    pub effect: ArgumentEffect,
    /// Absent if it was not set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Value>,
    /// Absent if it is no longer set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Value>,
    /// The parts of `before` that are null because they are unknown.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub before_unknowns: Vec<UnknownPart>,
    /// The same for `after`. Those of the kind `volatile` are known only after the apply.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after_unknowns: Vec<UnknownPart>,
}

/// The pack that answered for a provider.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ProviderPack {
    /// The version of the provider that the pack was made from.
    pub version: String,
    /// The version in the unit's lock file.
    pub locked: Option<String>,
}

impl ArgumentDiff {
    pub(super) fn of(change: &ArgumentChange, names: &Names, masking: Masking, is_masked: bool) -> Self {
        let marks = if is_masked { Marks::SECRET } else { Marks::NONE };
        let [before, after] = [&change.before, &change.after].map(|value| value.clone().with_marks(marks));
        let set = |value| Some(value).filter(|value: &&Value| !value.is_null());
        let [before, after] = shown([set(&before), set(&after)], masking);
        Self {
            path: names.show(&change.path),
            certain: change.verdict == Verdict::Yes,
            effect: match change.effect {
                schema::Effect::Updates => ArgumentEffect::Updates,
                schema::Effect::MayReplace => ArgumentEffect::MayReplace,
                schema::Effect::Replaces => ArgumentEffect::Replaces,
            },
            before_unknowns: names.unknowns(&before),
            after_unknowns: names.unknowns(&after),
            before,
            after,
        }
    }
}

impl ProviderPack {
    pub(super) fn of(pack: &UsedPack) -> Self {
        Self { version: pack.version.to_string(), locked: pack.locked.as_ref().map(ToString::to_string) }
    }
}
