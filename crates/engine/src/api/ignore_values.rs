//! `ignore_values`: what rules leave of the difference between any two values.

use serde::{Deserialize, Serialize};

use super::ignore::{GivenRules, IgnoreRule, IgnoredChange, ValueChange};
use crate::diagnostic::Diagnostic;
use crate::engine::Engine;
use crate::ignore::{RuleSet, ValueReview, review_values, with_marks, with_unknowns};
use crate::value::Value;

/// Asks what ignore rules leave of one change. The `ignore` blocks of the project file always apply.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct IgnoreValuesRequest {
    /// The old value. Without one this is a create, which no rule hides.
    pub before: Option<Value>,
    /// The new value. Without one this is a delete, which no rule hides.
    pub after: Option<Value>,
    /// As in a plan: the shape of `after`, with `true` where it is unknown.
    pub after_unknown: Option<Value>,
    /// As in a plan: the shape of `before`, with `true` where it is sensitive.
    pub before_sensitive: Option<Value>,
    /// As in a plan: the shape of `after`, with `true` where it is sensitive.
    pub after_sensitive: Option<Value>,
    /// The address of the resource. Without one, every rule applies.
    pub address: Option<String>,
    /// More `ignore` blocks, as HCL.
    pub rules: Option<String>,
    /// A file that holds more `ignore` blocks. With `rules`, only the name under which that text is reported.
    pub rules_file: Option<String>,
    /// The path that a rule's `units` are matched against. By default, that of the evaluated folder.
    pub unit: Option<String>,
}

/// One change with its ignored parts set apart.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct IgnoreValuesAnswer {
    /// The changes that rules caught.
    pub ignored: Vec<IgnoredChange>,
    /// The changes that no rule caught.
    pub remaining: Vec<ValueChange>,
    /// `after` with the ignored changes undone, masked as the changes are.
    pub restored: Value,
    /// Every rule that was read.
    pub rules: Vec<IgnoreRule>,
    /// What is wrong with the rules.
    pub diagnostics: Vec<Diagnostic>,
}

impl Engine {
    /// Applies ignore rules to a pair of values.
    pub fn ignore_values(&self, request: &IgnoreValuesRequest) -> IgnoreValuesAnswer {
        self.with_session(|session| {
            let given = GivenRules { text: request.rules.as_deref(), file: request.rules_file.as_deref() };
            let (rules, faults) = given.read(session, &session.world.setup.dir, request.unit.as_deref());
            let or_null = |value: &Option<Value>| value.clone().unwrap_or(Value::NULL);
            let before = with_marks(&or_null(&request.before), &or_null(&request.before_sensitive));
            let after = with_unknowns(&or_null(&request.after), &or_null(&request.after_unknown));
            let after = with_marks(&after, &or_null(&request.after_sensitive));
            let ValueReview { ignored, remaining, restored, rules, diagnostics } =
                review_values(session.world, &RuleSet::new(rules), request.address.as_deref(), [&before, &after]);
            IgnoreValuesAnswer { ignored, remaining, restored, rules, diagnostics: [faults, diagnostics].concat() }
        })
    }
}
