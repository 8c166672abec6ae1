//! The answer to a `diff`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{ArgumentDiff, BlindSpot, DiffRequest, ProviderPack};
use crate::address::Address;
use crate::api::{Coverage, Report, UnknownPart, by_name};
use crate::diagnostic::{Diagnostic, Location};
use crate::diff::Assumption;
use crate::diff::{ChangedVariable, Compared, Difference, Explained, Held, Outcome, Spread, Status};
use crate::footprint::hide;
use crate::hashing::HashSet;
use crate::limits::Limits;
use crate::plan::{self, Reason};
use crate::sources::without_credentials;
use crate::value::Subject;
use crate::value::{Key, Marks, Masking, Str, Value};
use crate::world::World;

/// How two versions of a tree differ.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct DiffAnswer {
    /// By path: those that are added, removed, changed or unknown, and with `all` the others too.
    pub units: BTreeMap<String, UnitDiff>,
    /// The units to plan: those that are added, changed or unknown, and all that depend on them.
    pub affected: Vec<String>,
    /// In a browser, the provider packs that would make verdicts exact and have not been loaded.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing_packs: Vec<String>,
    /// The environment of each affected unit that has one.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub environments: BTreeMap<String, String>,
    /// How many units are unchanged.
    pub unchanged_count: u32,
    /// The units outside the evaluated folder that changed, or may have, and on which some inside it depend.
    pub changed_outside: Vec<String>,
    /// The changed files that no unit reads or may read. Empty against a snapshot, which does not tell.
    pub unread_files: Vec<String>,
    /// How much of the new version was read.
    pub coverage: Coverage,
    /// What is wrong outside any unit.
    pub diagnostics: Vec<Diagnostic>,
    /// The answer as text, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<Report>,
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
    /// A unit could not be compared: it may read something that has changed.
    Unknown,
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
    /// The remote sources among those, as in `source` or `module.vpc.source`, each with its old and new address.
    pub sources: BTreeMap<String, VariableDiff>,
    /// By the address of the instance. A child module that is not analysed has one entry.
    pub resources: BTreeMap<String, ResourceDiff>,
    /// The packs behind those verdicts, by the provider's source, as in `hashicorp/aws`.
    pub providers: BTreeMap<String, ProviderPack>,
    /// The address of its state in the new version.
    pub state: Option<String>,
    /// The address in the old version, where that is another.
    pub state_before: Option<String>,
    /// The units that depend on it directly.
    pub dependents: Vec<String>,
    /// The unknowns that are taken to be as they were, as in `get_aws_account_id()`.
    pub assumes: Vec<String>,
    /// Why it is unknown, or why more may have changed than is listed.
    pub blind_spots: Vec<BlindSpot>,
    /// What would fail the plan or do damage, and warnings. An error that the old version has too is a warning.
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
    /// The parts of `before` that are null because they are unknown.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub before_unknowns: Vec<UnknownPart>,
    /// The same for `after`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after_unknowns: Vec<UnknownPart>,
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
    /// The parts of its arguments that change, in the order of their names. Empty if it is created or deleted.
    pub arguments: Vec<ArgumentDiff>,
    /// Its direct causes. One that names another resource goes on in that resource's entry.
    pub because: Vec<Cause>,
    /// A sentence that follows the first cause to its root.
    pub explanation: String,
    /// The edited line of the new version at which that sentence ends, if it can be told. It may be of another unit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edited_at: Option<Location>,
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
    /// An output of another unit.
    Output,
    /// A function that gives something else in every run.
    Volatile,
    /// An argument whose code is edited, or that differs though no file, variable or resource behind it does.
    Argument,
    /// A provider whose settings differ.
    Provider,
    /// The instance is new.
    Added,
    /// The instance is no longer configured.
    Removed,
    /// One version's instances cannot be listed, because of an unknown key or an error.
    Unlisted,
    /// It is moved from another resource type.
    Retyped,
    /// An `import` block takes over an object that the files do not describe.
    Imported,
    /// Something behind one of the unit's blind spots, or a version of a module that is not at hand.
    BlindSpot,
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
    /// For an output, the unit that has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
}

impl DiffAnswer {
    pub(super) fn of_nothing(diagnostics: Vec<Diagnostic>) -> Self {
        let (units, affected, changed_outside, unread_files, missing_packs, environments) = Default::default();
        let coverage = Coverage::of([]);
        Self {
            units,
            affected,
            missing_packs,
            environments,
            unchanged_count: 0,
            changed_outside,
            unread_files,
            coverage,
            diagnostics,
            report: None,
        }
    }

    pub(super) fn of(world: &World, mut outcome: Outcome, spread: Spread, request: &DiffRequest) -> Self {
        let mut answer = Self::of_nothing(outcome.faults.shown(world, request.masking()));
        answer.coverage =
            Coverage::of(outcome.units.iter_mut().filter_map(|unit| unit.gaps.take()).chain(outcome.unsearched))
                .excluding(outcome.excluded);
        answer.changed_outside = spread.changed_outside;
        let paths: Vec<String> = outcome.units.iter().map(|unit| unit.path.clone()).collect();
        for (index, Compared { path, difference, links, .. }) in outcome.units.into_iter().enumerate() {
            let is_affected = if request.narrow { spread.may_change[index] } else { spread.is_affected[index] };
            answer.affected.extend(is_affected.then(|| path.clone()));
            answer
                .environments
                .extend(links.environment.filter(|_| is_affected).map(|it| (path.clone(), it.to_string())));
            answer.missing_packs.extend(difference.packs.iter().filter_map(|pack| pack.missing).map(String::from));
            answer.unchanged_count += u32::from(difference.status == Status::Unchanged);
            if difference.status != Status::Unchanged || request.all {
                let dependents = spread.dependents[index].iter().map(|index| paths[*index].clone()).collect();
                answer
                    .units
                    .insert(path, UnitDiff { dependents, ..UnitDiff::of(world, difference, request.masking()) });
            }
        }
        answer.affected.sort_unstable();
        answer.missing_packs.sort_unstable();
        answer.missing_packs.dedup();
        answer
    }
}

/// Hides the words in names that come from the environment or from an ignored file.
pub(super) struct Names(Vec<Str>);

impl Names {
    pub(super) fn show(&self, text: impl ToString) -> String {
        hide(&self.0, text)
    }

    pub(super) fn unknowns(&self, value: &Option<Value>) -> Vec<UnknownPart> {
        let shown = |part: UnknownPart| UnknownPart {
            origin: self.show(&part.origin),
            text: part.text.as_ref().map(|it| self.show(it)),
            ..part
        };
        value.iter().flat_map(UnknownPart::all_in).map(shown).collect()
    }

    fn assumptions(&self, assumed: &HashSet<Assumption>) -> Vec<String> {
        let label = |it: &Assumption| match &it.origin.subject {
            Subject::QuotedCall(function) if it.is_hidden => format!("{function}(…)"),
            _ => it.origin.label.to_string(),
        };
        let mut labels: Vec<String> = assumed.iter().map(label).collect();
        labels.sort_unstable();
        labels.dedup();
        labels.iter().map(|label| self.show(label)).collect()
    }

    fn diagnostic(&self, diagnostic: Diagnostic) -> Diagnostic {
        let notes = diagnostic.notes.iter().map(|note| self.show(note)).collect();
        let help = diagnostic.help.as_ref().map(|help| self.show(help));
        Diagnostic { message: self.show(&diagnostic.message), notes, help, ..diagnostic }
    }
}

impl UnitDiff {
    fn of(world: &World, difference: Difference, masking: Masking) -> Self {
        let names = Names(if masking == Masking::Nothing { Vec::new() } else { difference.masked_words });
        let mut settings: Vec<String> = difference.settings.iter().map(|key| names.show(key)).collect();
        settings.sort_unstable();
        settings.dedup();
        let blind_spot = |hit| {
            let spot = BlindSpot::of(world, hit);
            BlindSpot { message: names.show(&spot.message), ..spot }
        };
        let diagnostics = difference.faults.shown(world, masking);
        let source = |it: &ChangedVariable| {
            let hide = |value: &Value| shown_source(value, masking);
            let before = it.before.as_ref().map(|held| held.value().map_or(held.clone(), |it| Held::Value(hide(it))));
            let hidden = ChangedVariable { name: it.name.clone(), before, after: it.after.as_ref().map(hide) };
            (names.show(&it.name), VariableDiff::of(&hidden, masking, &names))
        };
        // Only the pack can tell which values are sensitive.
        let is_masked = difference.packs.iter().any(|pack| pack.missing.is_some());
        Self {
            change: match difference.status {
                Status::Added => Change::Added,
                Status::Removed => Change::Removed,
                Status::Changed => Change::Changed,
                Status::Unknown => Change::Unknown,
                Status::Unchanged => Change::Unchanged,
            },
            moved_from: difference.moved_from,
            analysed: difference.is_analysed,
            variables: by_name(
                difference.variables.iter().map(|it| (names.show(&it.name), VariableDiff::of(it, masking, &names))),
            ),
            settings,
            sources: by_name(difference.sources.iter().map(source)),
            resources: by_name(
                difference
                    .resources
                    .iter()
                    .map(|it| (names.show(&it.address), ResourceDiff::of(world, it, &names, masking, is_masked))),
            ),
            providers: by_name(
                (difference.packs.iter().filter(|pack| pack.missing.is_none()))
                    .map(|pack| (pack.source.to_string(), ProviderPack::of(pack))),
            ),
            state: difference.state,
            state_before: difference.old_state,
            dependents: Vec::new(),
            assumes: names.assumptions(&difference.assumed),
            blind_spots: difference.hits.into_iter().map(blind_spot).collect(),
            diagnostics: diagnostics.into_iter().map(|diagnostic| names.diagnostic(diagnostic)).collect(),
        }
    }
}

/// An old and a new value as an answer may show them.
pub(super) fn shown(values: [Option<&Value>; 2], masking: Masking) -> [Option<Value>; 2] {
    // Any number of variables may share one large value.
    const LARGEST_SHOWN: u64 = 256 << 10;
    // A change that drops `sensitive = true` must not be the way to print the value.
    let is_secret = values.iter().flatten().any(|value| value.marks().has(Marks::CONFIDENTIAL));
    let show = |value: &Value| match value.size() > LARGEST_SHOWN {
        true => Value::string("(too large to show)"),
        false => plan::with_documents_masked(value, masking, &Limits::default())
            .with_marks(if is_secret { Marks::SECRET } else { Marks::NONE })
            .masked(masking),
    };
    values.map(|value| value.map(show))
}

/// The address of a module, or an object of that and its version, without credentials.
fn shown_source(source: &Value, masking: Masking) -> Value {
    let spelt = source.as_unknown().map(ToString::to_string);
    match source.as_text() {
        _ if masking == Masking::Nothing => source.clone(),
        Some(text) => Value::from(without_credentials(text)).standing_for(source),
        None if spelt.is_some_and(|it| without_credentials(&it) != it) => source.clone().with_marks(Marks::SECRET),
        None => source.map_members(|member| shown_source(member, masking)),
    }
}

impl VariableDiff {
    fn of(ChangedVariable { before, after, .. }: &ChangedVariable, masking: Masking, names: &Names) -> Self {
        let change = match (before, after) {
            (None, _) => Change::Added,
            (_, None) => Change::Removed,
            _ => Change::Changed,
        };
        let [before, after] = shown([before.as_ref().and_then(Held::value), after.as_ref()], masking);
        Self { change, before_unknowns: names.unknowns(&before), after_unknowns: names.unknowns(&after), before, after }
    }
}

impl ResourceDiff {
    fn of(
        world: &World,
        Explained { address, action, moved_from, arguments, causes, explanation, edit }: &Explained,
        names: &Names,
        masking: Masking,
        is_masked: bool,
    ) -> Self {
        let action = match action {
            plan::Action::NoOp => ResourceAction::NoOp,
            plan::Action::Create => ResourceAction::Create,
            plan::Action::Delete => ResourceAction::Delete,
            plan::Action::Forget => ResourceAction::Forget,
            plan::Action::Update => ResourceAction::Update,
            plan::Action::Replace => ResourceAction::Replace,
            plan::Action::Change => ResourceAction::Change,
            plan::Action::Unknown => ResourceAction::Unknown,
        };
        let is_module = Address(address).modules().last().is_some_and(|module| module.address == address.as_str());
        let argument = |change: &plan::ArgumentChange| {
            let mut change = change.clone();
            if is_module && change.path.0 == [Key::Name("source".into())] {
                [change.before, change.after] = [&change.before, &change.after].map(|it| shown_source(it, masking));
            }
            ArgumentDiff::of(&change, names, masking, is_masked)
        };
        Self {
            action,
            moved_from: moved_from.as_ref().map(|address| names.show(address)),
            arguments: arguments.iter().map(argument).collect(),
            because: causes.iter().map(|cause| Cause::of(cause, names)).collect(),
            explanation: names.show(explanation),
            edited_at: edit.filter(|edit| !world.is_private(edit.file)).and_then(|edit| world.locate(edit)),
        }
    }
}

impl Cause {
    fn of(cause: &plan::Cause, names: &Names) -> Self {
        let kind = match cause.reason {
            Reason::Trigger => CauseKind::Trigger,
            Reason::Resource => CauseKind::Resource,
            Reason::File => CauseKind::File,
            Reason::Variable => CauseKind::Variable,
            Reason::Output => CauseKind::Output,
            Reason::Volatile => CauseKind::Volatile,
            Reason::Argument | Reason::NamedFiles => CauseKind::Argument,
            Reason::Provider => CauseKind::Provider,
            Reason::Added => CauseKind::Added,
            Reason::Removed => CauseKind::Removed,
            Reason::Unlisted => CauseKind::Unlisted,
            Reason::Retyped => CauseKind::Retyped,
            Reason::Imported => CauseKind::Imported,
            Reason::Unseen => CauseKind::BlindSpot,
        };
        Self {
            kind,
            unit: cause.upstream.as_ref().map(|upstream| upstream.unit.to_string()),
            name: if cause.reason == Reason::NamedFiles { "(named files)".to_owned() } else { names.show(&cause.name) },
            argument: cause.argument.as_ref().map(|name| names.show(name)),
        }
    }
}
