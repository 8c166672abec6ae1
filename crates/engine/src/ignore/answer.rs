//! What ignore rules make of a plan, as hosts see it. Nothing here holds a sensitive value.

use serde::Serialize;

use crate::diagnostic::Location;
use crate::value::Value;

/// What a plan does to a resource or an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PlanAction {
    /// Nothing.
    NoOp,
    /// It is created.
    Create,
    /// A data source is read during apply.
    Read,
    /// It is changed in place.
    Update,
    /// A new object takes its place.
    Replace,
    /// It is destroyed.
    Delete,
    /// It leaves the state and is not destroyed.
    Forget,
}

/// One resource instance of a plan, before and after the rules.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct PlannedResource {
    /// What is left after the rules.
    pub action: PlanAction,
    /// What the plan says.
    pub planned: PlanAction,
    /// The changes that rules caught.
    pub ignored: Vec<IgnoredChange>,
    /// The changes that no rule caught.
    pub remaining: Vec<ValueChange>,
    /// The plan's own reason for its action, such as `replace_because_tainted`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The address that the plan moves it from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_from: Option<String>,
    /// Whether the plan imports it.
    pub importing: bool,
    /// Whether only a new plan can prove `action`, as when rules cancel a replacement.
    pub estimated: bool,
}

/// A reason why a plan does not come to nothing, in spite of the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Remainder {
    /// It still does something to a resource.
    Resources,
    /// It only refreshes, and finds drift that no rule catches.
    Drift,
    /// It leaves the resources alone, but changes an output in a way that no ignored change explains.
    Outputs,
    /// It invokes actions.
    Invocations,
    /// It defers changes to a later plan.
    Deferred,
    /// It reverts an ignored value that no override can keep.
    Reverted,
    /// Only a new plan can prove what is left for some resource.
    Estimated,
    /// The module has an override that hides more than the rules ask, so the plan may lack changes.
    Override,
}

/// How the two sides of a change relate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ValueChangeKind {
    /// There was no value.
    Add,
    /// There will be no value.
    Remove,
    /// One value takes the place of another.
    Change,
    /// The values are equal, and only their position in a list, their type or their sensitivity differs.
    Form,
}

/// A difference at one place. In both values, `"(sensitive)"` stands for each part that must not be shown and
/// `"(known after apply)"` for each unknown part.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ValueChange {
    /// The place, such as `tags["Name"]` or `env[name == "TOKEN"]`. It is empty for the whole value.
    pub path: String,
    /// How the sides relate.
    pub kind: ValueChangeKind,
    /// The old value, or null.
    pub before: Value,
    /// The new value, or null.
    pub after: Value,
    /// Whether some part of either value is masked.
    pub sensitive: bool,
    /// Whether some part of the new value is unknown.
    pub unknown: bool,
    /// Whether this change is one that makes the provider replace the resource.
    pub forces_replacement: bool,
}

/// What applying a plan does to a value that a rule wants left alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum OnApply {
    /// The configuration already keeps it.
    Kept,
    /// It is kept by a plan made after the override is written.
    KeptWithOverride,
    /// It is still reverted.
    Reverted,
}

/// A change that a rule caught.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct IgnoredChange {
    /// The change.
    #[serde(flatten)]
    pub change: ValueChange,
    /// The position of the rule in the answer's `rules`.
    pub rule: usize,
    /// What apply does to it. Absent when two bare values are compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub apply: Option<OnApply>,
    /// Why it is reverted, or on what condition it is kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<&'static str>,
}

/// Where a rule was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RuleSource {
    /// In a resource's `lifecycle.ignore_changes`.
    Lifecycle,
    /// In a `provider` block.
    Provider,
    /// In an `ignore` block.
    Rules,
}

/// One path of one rule, and what it caught.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct IgnoreRule {
    /// The addresses that it applies to; for a provider's rule, the provider.
    pub resource: String,
    /// The path, in the spelling of `ignore` blocks.
    pub path: String,
    /// Where it was written.
    pub source: RuleSource,
    /// Its place in a file, if it has one.
    #[serde(flatten)]
    pub location: Option<Location>,
    /// How many planned changes it caught.
    pub ignored: usize,
    /// How many changes it caught among those made outside the tool.
    pub drift: usize,
}

/// An override file that makes the real tools leave ignored values alone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct OverrideFile {
    /// Where it goes, relative to the evaluated folder. Either nothing is there, or a file that gruntle wrote.
    pub file: String,
    /// Its content; null when the file that is there is to be removed.
    pub text: Option<String>,
    /// Whether it would hide later edits, and so must be removed after the next apply.
    pub one_run: bool,
}

/// An edit to the configuration that keeps values better than an override can.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct IgnoreAdvice {
    /// What the edit does and where it goes.
    pub message: String,
    /// HCL to paste.
    pub suggestion: String,
}
