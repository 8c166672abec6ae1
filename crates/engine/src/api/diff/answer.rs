//! The answer to a `diff`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::DiffRequest;
use crate::api::by_name;
use crate::diagnostic::Diagnostic;
use crate::diff::{ChangedVariable, Difference, Explained, Held, Outcome};
use crate::tree::Tree;
use crate::triggers::{self, Reason};
use crate::value::{Marks, Masking, Value};
use crate::world::World;

/// How two versions of a tree differ.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct DiffAnswer {
    /// By path: those that are added, removed or changed, and with `all` the others too.
    pub units: BTreeMap<String, UnitDiff>,
    /// The units to plan: those that are added or changed, and all that depend on them.
    pub affected: Vec<String>,
    /// How many units are unchanged.
    pub unchanged_count: u32,
    /// What is wrong outside any unit.
    pub diagnostics: Vec<Diagnostic>,
}

/// What became of a unit or a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Change {
    /// Only the new version has it.
    Added,
    /// Only the old version has it.
    Removed,
    /// It evaluates to something else.
    Changed,
    /// It evaluates to the same, if its unknowns are the same.
    Unchanged,
}

/// How one unit differs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct UnitDiff {
    /// What became of it.
    pub change: Change,
    /// For an added unit, the removed one that it continues.
    pub moved_from: Option<String>,
    /// Whether its module could be read. Otherwise `resources` says nothing about what is in the module.
    pub analysed: bool,
    /// The variables whose values differ, by name.
    pub variables: BTreeMap<String, VariableDiff>,
    /// What else differs, as in `source`, `provider.aws` or `output.url`.
    pub settings: Vec<String>,
    /// By the address of the instance. A child module that is not analysed has one entry.
    pub resources: BTreeMap<String, ResourceDiff>,
    /// The address of its state in the new version.
    pub state: Option<String>,
    /// The address in the old version, where that is another.
    pub state_before: Option<String>,
    /// The units that depend on it directly.
    pub dependents: Vec<String>,
    /// The unknowns that are taken to be as they were, as in `get_aws_account_id()`.
    pub assumes: Vec<String>,
    /// What would fail the plan or do damage, and warnings.
    pub diagnostics: Vec<Diagnostic>,
}

/// How one variable differs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct VariableDiff {
    /// What became of it.
    pub change: Change,
    /// Absent if it is new, or if the old version is a snapshot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Value>,
    /// Absent if it is gone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Value>,
}

/// What an apply of the new version would do to an instance, after one of the old.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ResourceAction {
    /// Nothing.
    NoOp,
    /// Create it.
    Create,
    /// Destroy it.
    Delete,
    /// Drop it from the state and leave it in place.
    Forget,
    /// Update it in place.
    Update,
    /// Destroy it and create it anew.
    Replace,
    /// Its arguments differ, and only the provider knows whether that replaces it.
    Change,
    /// The files do not tell.
    Unknown,
}

/// What happens to one resource instance.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ResourceDiff {
    /// What is done to it.
    pub action: ResourceAction,
    /// Its old address, if it has moved.
    pub moved_from: Option<String>,
    /// Its direct causes. One that names another resource goes on in that resource's entry.
    pub because: Vec<Cause>,
    /// A sentence that follows the first cause to its root.
    pub explanation: String,
}

/// What sort of thing a cause is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum CauseKind {
    /// A target of its `replace_triggered_by`.
    Trigger,
    /// A resource that an argument reads.
    Resource,
    /// A file or folder that an argument reads or names.
    File,
    /// A variable of the root module.
    Variable,
    /// A function that gives something else in every run.
    Volatile,
    /// An argument that differs though no file, variable or resource behind it does.
    Argument,
    /// A provider whose settings differ.
    Provider,
    /// The instance is new.
    Added,
    /// The instance is no longer configured.
    Removed,
    /// One version's instances cannot be listed, because of an unknown key, an import or an error.
    Unlisted,
    /// It is moved from another resource type.
    Retyped,
}

/// One reason for an action.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Cause {
    /// What sort of thing it is.
    pub kind: CauseKind,
    /// Its address, path or name.
    pub name: String,
    /// The argument through which it works.
    pub argument: Option<String>,
}

fn strings<T: ToString>(items: impl IntoIterator<Item = T>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

impl DiffAnswer {
    pub(super) fn of_nothing(diagnostics: Vec<Diagnostic>) -> Self {
        Self { units: BTreeMap::new(), affected: Vec::new(), unchanged_count: 0, diagnostics }
    }

    pub(super) fn of(
        world: &World,
        tree: &Tree,
        outcome: Outcome,
        diagnostics: Vec<Diagnostic>,
        request: &DiffRequest,
    ) -> Self {
        let (mut answer, path) = (Self::of_nothing(diagnostics), |index: usize| &tree.entries[index].unit.path);
        for (index, difference) in outcome.units.into_iter().enumerate() {
            let Some(difference) = difference else { continue };
            answer.affected.extend(outcome.is_affected[index].then(|| path(index).clone()));
            answer.unchanged_count += u32::from(!difference.is_changed);
            if difference.is_changed || request.all {
                let dependents = strings(outcome.dependents[index].iter().map(|index| path(*index)));
                let unit = UnitDiff { dependents, ..UnitDiff::of(world, path(index), difference, request.masking()) };
                answer.units.insert(path(index).clone(), unit);
            }
        }
        for side in outcome.removed {
            let old_state = side.state.as_ref().map(|state| state.text.clone());
            let unit =
                UnitDiff::of(world, &side.path, Difference { old_state, ..Difference::default() }, request.masking());
            answer.units.insert(side.path.clone(), UnitDiff { change: Change::Removed, ..unit });
        }
        answer
    }
}

impl UnitDiff {
    fn of(world: &World, path: &str, difference: Difference, masking: Masking) -> Self {
        let variables =
            by_name(difference.variables.iter().map(|it| (it.name.to_string(), VariableDiff::of(it, masking))));
        let resources =
            by_name(difference.resources.into_iter().map(|it| (it.address.to_string(), ResourceDiff::of(it))));
        Self {
            change: match difference.old_path.as_deref() == Some(path) {
                false => Change::Added,
                true if difference.is_changed => Change::Changed,
                true => Change::Unchanged,
            },
            moved_from: difference.old_path.filter(|old| old != path),
            analysed: difference.is_analysed,
            variables,
            settings: strings(&difference.settings),
            resources,
            state: difference.state,
            state_before: difference.old_state,
            dependents: Vec::new(),
            assumes: strings(&difference.assumed),
            diagnostics: world.diagnostics(&difference.faults, masking),
        }
    }
}

impl VariableDiff {
    fn of(ChangedVariable { before, after, .. }: &ChangedVariable, masking: Masking) -> Self {
        let change = match (before, after) {
            (None, _) => Change::Added,
            (_, None) => Change::Removed,
            _ => Change::Changed,
        };
        let (before, after) = (before.as_ref().and_then(Held::value), after.as_ref());
        // A change that drops `sensitive = true` must not be the way to print the value.
        let is_secret = before.iter().chain(&after).any(|value| value.marks().has(Marks::CONFIDENTIAL));
        // Any number of variables may share one large value.
        const LARGEST_SHOWN: u64 = 256 << 10;
        let show = |value: &Value| {
            if value.size() > LARGEST_SHOWN {
                return Value::string("(too large to show)");
            }
            value.clone().with_marks(if is_secret { Marks::SECRET } else { Marks::NONE }).masked(masking)
        };
        Self { change, before: before.map(show), after: after.map(show) }
    }
}

impl ResourceDiff {
    fn of(Explained { action, moved_from, causes, explanation, .. }: Explained) -> Self {
        let action = match action {
            triggers::Action::NoOp => ResourceAction::NoOp,
            triggers::Action::Create => ResourceAction::Create,
            triggers::Action::Delete => ResourceAction::Delete,
            triggers::Action::Forget => ResourceAction::Forget,
            triggers::Action::Update => ResourceAction::Update,
            triggers::Action::Replace => ResourceAction::Replace,
            triggers::Action::Change => ResourceAction::Change,
            triggers::Action::Unknown => ResourceAction::Unknown,
        };
        Self {
            action,
            moved_from: moved_from.map(String::from),
            because: causes.iter().map(Cause::of).collect(),
            explanation,
        }
    }
}

impl Cause {
    fn of(cause: &triggers::Cause) -> Self {
        let kind = match cause.reason {
            Reason::Trigger => CauseKind::Trigger,
            Reason::Resource => CauseKind::Resource,
            Reason::File => CauseKind::File,
            Reason::Variable => CauseKind::Variable,
            Reason::Volatile => CauseKind::Volatile,
            Reason::Argument => CauseKind::Argument,
            Reason::Provider => CauseKind::Provider,
            Reason::Added => CauseKind::Added,
            Reason::Removed => CauseKind::Removed,
            Reason::Unlisted => CauseKind::Unlisted,
            Reason::Retyped => CauseKind::Retyped,
        };
        Self { kind, name: cause.name.to_string(), argument: cause.argument.as_ref().map(ToString::to_string) }
    }
}
