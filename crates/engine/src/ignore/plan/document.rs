//! The output of `tofu show -json PLAN`. Most of it is never built: `planned_values` is skipped, and `prior_state`
//! and each resource stay slices of the text until something asks for them.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::configuration::Configuration;
use super::masks::{with_marks, with_unknowns};
use super::mistaken;
use crate::diagnostic::{Result, bail, codes, fault};
use crate::hashing::HashSet;
use crate::ignore::answer::PlanAction;
use crate::ignore::schema::COPIES;
use crate::limits::Limits;
use crate::value::{Marks, Value};

type Raw<'a> = Option<&'a RawValue>;

pub(crate) struct PlanJson<'a> {
    changes: Vec<Resource<'a>>,
    pub drift: Vec<Resource<'a>>,
    /// The outputs that change.
    pub outputs: Vec<OutputChange>,
    /// The addresses of the actions that apply invokes.
    pub invocations: Vec<String>,
    /// The addresses of the resources and actions that are put off until a later plan.
    pub deferred: Vec<String>,
    prior_state: Raw<'a>,
    pub configuration: Configuration,
    /// The values of the root module's sensitive variables, marked.
    pub sensitive_variables: Vec<Value>,
    pub errored: bool,
}

pub(crate) struct OutputChange {
    pub name: String,
    pub action: PlanAction,
    pub before: Value,
    pub after: Value,
}

#[derive(Deserialize)]
struct Addressed {
    #[serde(default)]
    address: String,
}

#[derive(Deserialize)]
struct Deferred {
    #[serde(alias = "action_invocation")]
    resource_change: Option<Addressed>,
}

#[derive(Deserialize)]
struct State {
    values: Option<StateValues>,
}

#[derive(Deserialize)]
struct StateValues {
    root_module: Option<StateModule>,
}

#[derive(Deserialize)]
struct StateModule {
    resources: Option<Vec<Addressed>>,
    child_modules: Option<Vec<StateModule>>,
}

#[derive(Deserialize)]
struct Document<'a> {
    format_version: Option<String>,
    #[serde(borrow)]
    resource_changes: Option<Vec<Resource<'a>>>,
    #[serde(borrow)]
    resource_drift: Option<Vec<Resource<'a>>>,
    #[serde(borrow)]
    output_changes: Raw<'a>,
    #[serde(borrow)]
    configuration: Raw<'a>,
    #[serde(borrow)]
    variables: Raw<'a>,
    #[serde(borrow)]
    prior_state: Raw<'a>,
    action_invocations: Option<Vec<Addressed>>,
    deferred_changes: Option<Vec<Deferred>>,
    deferred_action_invocations: Option<Vec<Deferred>>,
    #[serde(default)]
    errored: bool,
    planned_values: Option<IgnoredAny>,
    /// Only a state file has this.
    lineage: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub(crate) struct Resource<'a> {
    #[serde(borrow)]
    pub address: Cow<'a, str>,
    #[serde(borrow, default)]
    pub mode: Cow<'a, str>,
    #[serde(borrow, default, rename = "type")]
    pub kind: Cow<'a, str>,
    pub deposed: Option<String>,
    pub previous_address: Option<String>,
    pub action_reason: Option<String>,
    #[serde(borrow)]
    pub change: RawChange<'a>,
}

#[derive(Deserialize)]
pub(crate) struct RawChange<'a> {
    actions: Vec<String>,
    #[serde(borrow)]
    before: Raw<'a>,
    #[serde(borrow)]
    after: Raw<'a>,
    #[serde(borrow)]
    after_unknown: Raw<'a>,
    #[serde(borrow)]
    before_sensitive: Raw<'a>,
    #[serde(borrow)]
    after_sensitive: Raw<'a>,
    #[serde(borrow)]
    replace_paths: Raw<'a>,
    pub importing: Option<IgnoredAny>,
}

impl<'a> PlanJson<'a> {
    pub fn read(text: &'a str, limits: &Limits) -> Result<Self> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        if !text.trim_start().starts_with('{') {
            return Err(mistaken::not_json(text));
        }
        let mut reader = serde_json::Deserializer::from_str(text);
        let plan = Document::deserialize(&mut reader).map_err(|error| mistaken::bad_json(text, &error))?;
        reader.end().map_err(|error| mistaken::more_text(text, &error))?;
        if plan.resource_changes.is_none() && plan.resource_drift.is_none() && plan.planned_values.is_none() {
            return Err(mistaken::other_json(text, plan.lineage.is_some(), plan.format_version.is_some()));
        }
        if plan.format_version.is_some_and(|version| !matches!(version.split('.').next(), Some("0" | "1"))) {
            bail!(codes::INVALID_PLAN, "this plan has a `format_version` past 1.x, which gruntle cannot read");
        }
        let configuration = Configuration(build(plan.configuration, limits)?);
        let (variables, outputs) = (build(plan.variables, limits)?, build(plan.output_changes, limits)?);
        let sensitive = variables.entries().filter(|(name, _)| configuration.is_sensitive(name));
        let outputs = outputs.entries().filter_map(|(name, change)| {
            let action = action(change.get("actions")?.members().filter_map(Value::as_text))?;
            let part = |name| change.get(name).cloned().unwrap_or(Value::NULL);
            (action != PlanAction::NoOp).then(|| OutputChange {
                name: name.to_owned(),
                action,
                before: part("before"),
                after: with_unknowns(&part("after"), &part("after_unknown")),
            })
        });
        let deferred = plan.deferred_changes.into_iter().chain(plan.deferred_action_invocations).flatten();
        Ok(Self {
            changes: plan.resource_changes.unwrap_or_default(),
            drift: plan.resource_drift.unwrap_or_default(),
            outputs: outputs.collect(),
            invocations: plan.action_invocations.into_iter().flatten().map(|action| action.address).collect(),
            deferred: deferred.map(|it| it.resource_change.map(|it| it.address).unwrap_or_default()).collect(),
            prior_state: plan.prior_state,
            sensitive_variables: sensitive.map(|(_, variable)| variable.clone().with_marks(Marks::SENSITIVE)).collect(),
            configuration,
            errored: plan.errored,
        })
    }

    /// The instances in the state of which the plan says nothing, as after `-target` or `-exclude`.
    pub fn unplanned(&self) -> Result<Vec<String>> {
        let state = self.prior_state.map(|state| serde_json::from_str::<State>(state.get())).transpose();
        let state = state.map_err(|_| fault!(codes::INVALID_PLAN, "the plan's `prior_state` is not a state"))?;
        let planned: HashSet<&str> = self.changes.iter().map(|resource| &*resource.address).collect();
        let (mut modules, mut addresses) = (Vec::from_iter(state.and_then(|it| it.values?.root_module)), Vec::new());
        while let Some(StateModule { resources, child_modules }) = modules.pop() {
            addresses.extend(resources.into_iter().flatten().map(|resource| resource.address));
            modules.extend(child_modules.into_iter().flatten());
        }
        addresses.retain(|address| !planned.contains(address.as_str()));
        Ok(addresses)
    }

    /// Ephemeral resources are left out, since they are opened in every run and change nothing.
    pub fn changes(&self) -> impl Iterator<Item = &Resource<'a>> {
        self.changes.iter().filter(|resource| resource.mode != "ephemeral")
    }
}

fn action<'v>(verbs: impl Iterator<Item = &'v str>) -> Option<PlanAction> {
    Some(match verbs.collect::<Vec<_>>().as_slice() {
        ["no-op"] => PlanAction::NoOp,
        ["create"] => PlanAction::Create,
        ["read"] => PlanAction::Read,
        ["update"] => PlanAction::Update,
        ["delete"] => PlanAction::Delete,
        ["forget"] => PlanAction::Forget,
        ["create", "delete" | "forget"] | ["delete" | "forget", "create"] => PlanAction::Replace,
        _ => return None,
    })
}

impl Resource<'_> {
    /// The address, told apart from that of the current object if this one awaits destruction.
    pub fn key(&self) -> String {
        self.deposed.as_ref().map_or_else(|| self.address.to_string(), |id| format!("{} (deposed {id})", self.address))
    }

    pub fn action(&self) -> Result<PlanAction> {
        let unknown = || fault!(codes::INVALID_PLAN, "the plan has an action that gruntle does not know");
        action(self.change.actions.iter().map(String::as_str))
            .ok_or_else(|| unknown().note(format!("it is that of {}", self.address.escape_debug())))
    }
}

impl RawChange<'_> {
    pub fn has_secrets(&self) -> bool {
        has_true(self.before_sensitive) || has_true(self.after_sensitive)
    }

    pub fn before(&self, limits: &Limits) -> Result<Value> {
        Ok(mark(&build(self.before, limits)?, &mask(self.before_sensitive, limits)?))
    }

    /// The values before and after, with their unknowns and marks folded in.
    pub fn values(&self, limits: &Limits) -> Result<[Value; 2]> {
        let after = with_unknowns(&build(self.after, limits)?, &mask(self.after_unknown, limits)?);
        Ok([self.before(limits)?, mark(&after, &mask(self.after_sensitive, limits)?)])
    }

    /// Each is a list of names and indices.
    pub fn replace_paths(&self, limits: &Limits) -> Result<Value> {
        build(self.replace_paths, limits)
    }
}

fn has_true(mask: Raw) -> bool {
    mask.is_some_and(|mask| mask.get().contains("true"))
}

fn mask(raw: Raw, limits: &Limits) -> Result<Value> {
    build(raw.filter(|_| has_true(raw)), limits)
}

fn build(raw: Raw, limits: &Limits) -> Result<Value> {
    raw.map_or(Ok(Value::NULL), |raw| Value::from_json(raw.get(), limits))
}

/// Marks the parts of a resource where `mask` holds `true`, and the same parts of the attributes that copy them.
fn mark(resource: &Value, mask: &Value) -> Value {
    let copies =
        COPIES.iter().filter_map(|(original, copy)| Some(Value::record([(*copy, mask.get(original)?.clone())])));
    copies.fold(with_marks(resource, mask), |marked, mask| with_marks(&marked, &mask))
}
