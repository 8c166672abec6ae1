//! What rules leave of the change to one resource instance.

use std::collections::BTreeMap;

use super::answer::PlanAction;
use super::changes::{Change, Match, Place, Step, differences, is_empty, restore, same};
use super::declarations::Declared;
use super::noise::Noise;
use super::plan::Resource;
use super::rules::{Meaning, RuleSet, Segment};
use super::schema::{is_dynamic, is_map};
use crate::diagnostic::Result;
use crate::limits::Limits;
use crate::value::{ExactPath, ExactStep, Key, Str, Typing, Value};

pub(super) struct Verdict<'p> {
    pub resource: &'p Resource<'p>,
    /// The address without instance keys.
    pub block: String,
    pub declared: Option<&'p Declared>,
    /// The rules that apply, in order of precedence.
    pub rules: Vec<usize>,
    pub planned: PlanAction,
    pub action: PlanAction,
    pub estimated: bool,
    /// Before and after as the plan has them; both null for a resource that it leaves alone.
    pub values: [Value; 2],
    /// The new value without noise and with the resource's own `ignore_changes` applied, which an override acts on.
    pub configured: Value,
    /// The same with every match undone.
    pub restored: Value,
    pub matches: Vec<Match>,
    pub remaining: Vec<Change>,
    /// Where a change forces replacement.
    pub forcing: ByAttribute<()>,
}

/// A map from attribute paths, without their list indices.
#[derive(Default)]
pub(super) struct ByAttribute<T>(pub BTreeMap<Vec<Str>, T>);

impl<T> ByAttribute<T> {
    /// What is at the place of `change`, around it or inside it.
    pub fn overlapping(&self, change: &Change) -> Vec<&T> {
        let names = change.names();
        let around = (0..names.len()).filter_map(|length| self.0.get(&names[..length]));
        let inside = self.0.range(names.clone()..).take_while(|(place, _)| place.starts_with(&names));
        around.chain(inside.map(|(_, thing)| thing)).collect()
    }
}

impl<'p> Verdict<'p> {
    /// Starts from the plan's own action, with no value loaded.
    pub fn new(resource: &'p Resource<'p>, block: String, rules: Vec<usize>) -> Result<Self> {
        let planned = resource.action()?;
        Ok(Self {
            resource,
            block,
            declared: None,
            rules,
            planned,
            action: planned,
            estimated: false,
            values: [Value::NULL; 2],
            configured: Value::NULL,
            restored: Value::NULL,
            matches: Vec::new(),
            remaining: Vec::new(),
            forcing: ByAttribute::default(),
        })
    }

    pub fn before(&self) -> &Value {
        &self.values[0]
    }

    /// Whether rules can have any effect on it.
    pub fn is_change(&self) -> bool {
        matches!(self.planned, PlanAction::Update | PlanAction::Replace)
    }

    /// Loads the values, and settles every action that no rule can hide.
    pub fn load(&mut self, limits: &Limits) -> Result<()> {
        if matches!(self.planned, PlanAction::NoOp | PlanAction::Forget) {
            return Ok(());
        }
        self.values = self.resource.change.values(limits)?;
        if !self.is_change() {
            let nothing = Value::object(Vec::new());
            let [before, after] = self.values.each_ref().map(|side| if side.is_null() { &nothing } else { side });
            self.remaining = differences(&[], Some(before), Some(after));
            self.remaining.retain(has_a_value);
        }
        Ok(())
    }

    /// For a change made outside the tool, which has no configuration behind it.
    pub fn review_drift(&mut self, rule_set: &RuleSet) {
        let noise = Noise { resource_type: &self.resource.kind, replaced: false, forcing: &Value::NULL };
        self.apply_rules(rule_set, noise.removed(self.before(), &self.values[1], None));
        // A refresh turns nulls into empty collections, which the tools do not show either.
        self.remaining.retain(has_a_value);
        if self.remaining.is_empty() && !self.matches.is_empty() {
            self.action = PlanAction::NoOp;
        }
    }

    /// `arguments` are those that the configuration sets, if the plan tells.
    pub fn review_change(&mut self, rule_set: &RuleSet, arguments: Option<&Value>, limits: &Limits) -> Result<()> {
        let (replaced, forcing) = (self.planned == PlanAction::Replace, self.resource.change.replace_paths(limits)?);
        let names = |path: &Value| path.members().filter_map(Value::as_str).cloned().collect();
        self.forcing = ByAttribute(forcing.members().map(|path| (names(path), ())).collect());
        let noise = Noise { resource_type: &self.resource.kind, replaced, forcing: &forcing };
        let settled = noise.removed(self.before(), &self.values[1], arguments);
        let emptied = self.apply_rules(rule_set, settled);
        // To the AWS provider no tags are no tags, but others plan an update from null to empty.
        self.remaining.extend(emptied.into_iter().filter(|change| change.root() != Some("tags")));
        if self.matches.is_empty() && self.remaining.is_empty() {
            self.matches = Vec::from_iter(self.change_of_type(rule_set, arguments));
        }

        let by_provider = self.resource.action_reason.as_deref().is_none_or(|it| it == "replace_because_cannot_update");
        let is_cancelled = |path: &Value| {
            let path = path.as_slice().unwrap_or_default();
            let was_invisible =
                || self.matches.iter().any(|matched| matched.change.root() == path.first().and_then(Value::as_text));
            !differs_at(self.before(), &self.restored, path)
                && (differs_at(self.before(), &self.values[1], path) || was_invisible())
        };
        let stays_replaced = replaced && !(by_provider && !is_empty(&forcing) && forcing.members().all(is_cancelled));
        if !self.matches.is_empty() && !stays_replaced {
            self.action = if self.remaining.is_empty() { PlanAction::NoOp } else { PlanAction::Update };
            self.estimated |= replaced;
        }
        if self.matches.is_empty() && self.remaining.is_empty() {
            self.remaining = differences(&[], Some(self.before()), Some(&self.values[1]));
        }
        Ok(())
    }

    /// Returns the collections that ignoring leaves empty where they were null.
    fn apply_rules(&mut self, rule_set: &RuleSet, after: Value) -> Vec<Change> {
        self.configured = after;
        for &rule in &self.rules {
            let Meaning::Exact(path) = &rule_set.rules[rule].meaning else { continue };
            let next = self.configured.restored(&self.values[0], std::slice::from_ref(path), Typing::Assumed);
            if !same(Some(&next), Some(&self.configured)) && self.fits(path) {
                let after = Some(std::mem::replace(&mut self.configured, next.clone()));
                self.matches.push(Match { rule, change: Change { path: Vec::new(), before: Some(next), after } });
            }
        }
        let caught = restore(rule_set, &self.rules, self.before(), &self.configured);
        self.remaining = differences(&[], Some(self.before()), Some(&caught.restored));
        self.restored = caught.restored;
        self.matches.extend(caught.matches);
        caught.emptied
    }

    /// Whether the value at `path` is a map rather than an object, if that can be told.
    pub fn is_map_at(&self, path: &[ExactStep]) -> Option<bool> {
        let keys: Vec<Key> = path.iter().map(key_of).collect();
        let [before, after] = [self.before(), &self.configured].map(|side| side.at_path(&keys).unwrap_or(Value::NULL));
        let declared = self.declared.zip(keys.first()).and_then(|(declared, root)| declared.type_of(root));
        is_map(&self.resource.kind, path, declared, [&before, &after])
    }

    /// Whether an entry of `ignore_changes` has any effect: `.name` has none on a map.
    fn fits(&self, path: &ExactPath) -> bool {
        let mut steps = path.0.iter().enumerate();
        !steps.any(|(depth, step)| {
            matches!(step, ExactStep::Attribute(_)) && self.is_map_at(&path.0[..depth]) == Some(true)
        })
    }

    /// A plan that shows no difference may be changing the type of an attribute that takes any.
    fn change_of_type(&mut self, rule_set: &RuleSet, arguments: Option<&Value>) -> Option<Match> {
        let mut dynamic =
            arguments?.entries().map(|(name, _)| name).filter(|name| is_dynamic(&self.resource.kind, name));
        let naming = |name: &str| {
            self.rules.iter().copied().find(|rule| match rule_set.rules[*rule].pattern() {
                Some([Segment::Attribute(whole)]) => whole == name,
                other => other.is_some_and(<[_]>::is_empty),
            })
        };
        let name = dynamic.next()?;
        let rule = naming(name).filter(|_| dynamic.all(|other| naming(other).is_some()))?;
        let (path, value) =
            (vec![Step { place: Place::Name(name.into()), secret: false }], self.before().get(name).cloned());
        self.estimated = true;
        Some(Match { rule, change: Change { path, before: value.clone(), after: value } })
    }
}

pub(super) fn key_of(step: &ExactStep) -> Key {
    match step {
        ExactStep::Attribute(name) | ExactStep::Key(name) => Key::Name(name.clone()),
        ExactStep::Index(index) => Key::Index(*index),
    }
}

fn has_a_value(change: &Change) -> bool {
    !change.before.iter().chain(&change.after).all(is_empty)
}

/// Whether the values differ at one of the plan's `replace_paths`. An index stands for any, since lists may have
/// shifted.
fn differs_at(before: &Value, after: &Value, path: &[Value]) -> bool {
    let [step, rest @ ..] = path else { return before != after && !(is_empty(before) && is_empty(after)) };
    match (step.as_text(), before.as_slice().zip(after.as_slice())) {
        _ if before == after => false,
        (Some(name), None) if !after.is_unknown() => {
            let [before, after] = [before, after].map(|side| side.get(name).cloned().unwrap_or(Value::NULL));
            differs_at(&before, &after, rest)
        }
        (None, Some((old, new))) if old.len() == new.len() => old.iter().zip(new).any(|(a, b)| differs_at(a, b, rest)),
        _ => true,
    }
}
