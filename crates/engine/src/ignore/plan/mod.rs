//! The output of `tofu show -json PLAN`. Most of it is never built: `planned_values` and `prior_state` are skipped,
//! and a resource stays a slice of the text until something asks for its values.

mod configuration;
mod mistaken;

use std::borrow::Cow;

pub(crate) use configuration::Configuration;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::answer::PlanAction;
use super::changes::members;
use super::schema::COPIES;
use crate::diagnostic::{Result, bail, codes, fault};
use crate::limits::Limits;
use crate::value::{Marks, OriginKind, Type, Unknown, Value};

type Raw<'a> = Option<&'a RawValue>;

pub(crate) struct Plan<'a> {
    changes: Vec<Resource<'a>>,
    pub drift: Vec<Resource<'a>>,
    /// The outputs that change.
    pub outputs: Vec<(String, PlanAction)>,
    pub configuration: Configuration,
    /// The values of the root module's sensitive variables, marked.
    pub sensitive_variables: Vec<Value>,
    pub errored: bool,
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
    pub change: Sides<'a>,
}

#[derive(Deserialize)]
pub(crate) struct Sides<'a> {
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

impl<'a> Plan<'a> {
    pub fn read(text: &'a str, limits: &Limits) -> Result<Self> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        if !text.trim_start().starts_with('{') {
            return Err(mistaken::not_json(text));
        }
        let plan: Document = serde_json::from_str(text).map_err(|error| mistaken::bad_json(text, &error))?;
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
            (action != PlanAction::NoOp).then(|| (name.to_owned(), action))
        });
        Ok(Self {
            changes: plan.resource_changes.unwrap_or_default(),
            drift: plan.resource_drift.unwrap_or_default(),
            outputs: outputs.collect(),
            sensitive_variables: sensitive.map(|(_, variable)| variable.clone().with_marks(Marks::SENSITIVE)).collect(),
            configuration,
            errored: plan.errored,
        })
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

impl Sides<'_> {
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

fn unknown() -> Value {
    Unknown::source(OriginKind::Provider, "apply", Type::Any, &[]).into()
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

/// Marks `value` where `mask`, which has its shape, holds `true`.
pub(crate) fn with_marks(value: &Value, mask: &Value) -> Value {
    overlay(Some(value), mask, &|value| value.map(|value| value.clone().with_marks(Marks::SENSITIVE)))
        .unwrap_or(Value::NULL)
}

/// Makes `value` unknown where `mask`, which has its shape, holds `true`.
pub(crate) fn with_unknowns(value: &Value, mask: &Value) -> Value {
    if mask.is_null() {
        return value.clone();
    }
    let unknown = unknown();
    overlay(Some(value), mask, &|_| Some(unknown.clone())).unwrap_or(Value::NULL)
}

fn overlay(value: Option<&Value>, mask: &Value, change: &dyn Fn(Option<&Value>) -> Option<Value>) -> Option<Value> {
    if mask.as_bool() == Some(true) {
        return change(value);
    }
    let value = value?;
    Some(match (value.as_slice(), mask.as_slice()) {
        _ if mask.members().next().is_none() => value.clone(),
        (Some(items), Some(masks)) => {
            let item = |index| overlay(items.get(index), masks.get(index).unwrap_or(&Value::NULL), change);
            Value::tuple((0..items.len().max(masks.len())).filter_map(item).collect()).standing_for(value)
        }
        _ if value.as_map().is_some() && mask.as_map().is_some() => {
            let entries = members(Some(value), Some(mask)).filter_map(|(name, member, mask)| {
                Some((name.clone(), overlay(member, mask.unwrap_or(&Value::NULL), change)?))
            });
            Value::object(entries.collect()).standing_for(value)
        }
        _ => value.clone(),
    })
}
