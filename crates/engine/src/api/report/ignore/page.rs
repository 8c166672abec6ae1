//! The answer as lines, drawn like a plan, for the terminal and Markdown alike.

use std::collections::BTreeMap;

use crate::api::report::{ReportOptions, count, visible};
use crate::api::{
    IgnoreAnswer, IgnoreRule, IgnoredChange, OnApply, OverrideFile, PlanAction, PlannedResource, Remainder, RuleSource,
    ValueChange, ValueChangeKind,
};
use crate::value::Value;

pub struct Page<'a> {
    pub answer: &'a IgnoreAnswer,
    pub options: &'a ReportOptions,
    /// Whether to show the drift that no rule catches.
    pub drift: bool,
    /// Whether the host writes the overrides before it shows the page.
    pub is_for_writing: bool,
    pub has_errors: bool,
}

/// A line that starts with `+`, `-`, `~` or a space. Its text is free of control characters.
pub struct Line {
    pub sign: char,
    pub depth: usize,
    pub text: String,
}

fn line(sign: char, depth: usize, text: &str) -> Line {
    Line { sign, depth, text: visible(text).into_owned() }
}

/// The changes that one rule caught, with their resources.
pub struct Catch<'a> {
    pub rule: &'a IgnoreRule,
    pub changes: Vec<(&'a str, &'a IgnoredChange)>,
}

impl Catch<'_> {
    pub fn title(&self) -> String {
        let source = match self.rule.source {
            RuleSource::Lifecycle => " (ignore_changes)",
            RuleSource::Provider => " (provider)",
            _ => "",
        };
        visible(&format!("{}: {}{source}", self.rule.resource, self.rule.path)).into_owned()
    }

    pub fn tally(&self) -> String {
        if self.changes.is_empty() { "matched nothing".to_owned() } else { count(self.changes.len(), "change") }
    }
}

impl Page<'_> {
    /// Whether there was a plan to judge.
    pub fn has_plan(&self) -> bool {
        !self.answer.resources.is_empty() || !self.has_errors
    }

    /// The changes that remain, in paragraphs.
    pub fn remaining(&self) -> Vec<Vec<Line>> {
        let acts = |it: &PlannedResource| it.action != PlanAction::NoOp || it.importing || it.moved_from.is_some();
        let planned = self.answer.resources.iter().filter(|(_, it)| acts(it));
        let drifted = self.answer.drift.iter().filter(|(_, it)| self.drift && it.action != PlanAction::NoOp);
        let drifted = drifted.map(|(address, it)| {
            let verb = if it.action == PlanAction::Delete { "was deleted" } else { "has changed" };
            paragraph(&format!("{address} {verb} outside the tool"), it)
        });
        let planned = planned.map(|(address, it)| paragraph(&format!("{address} {}", headline(it)), it));
        let outputs =
            self.answer.outputs.iter().map(|(name, action)| line(sign(*action), 0, &format!("output.{name}")));
        let invoked = self.answer.invocations.iter().map(|address| line('~', 0, &format!("{address} will be invoked")));
        let deferred = self.answer.deferred.iter().map(|it| line('~', 0, &format!("{it} is deferred to a later plan")));
        drifted
            .chain(planned)
            .chain([invoked.collect(), deferred.collect(), outputs.collect()])
            .filter(|lines: &Vec<Line>| !lines.is_empty())
            .collect()
    }

    /// Each rule of an `ignore` block, and each other rule that caught something. Drift that the plan undoes is
    /// among the planned changes already, so only drift that it keeps is added.
    pub fn catches(&self) -> Vec<Catch<'_>> {
        let mut catches: Vec<Catch> =
            self.answer.rules.iter().map(|rule| Catch { rule, changes: Vec::new() }).collect();
        for (resources, only_kept) in [(&self.answer.resources, false), (&self.answer.drift, true)] {
            for (address, resource) in resources {
                for change in resource.ignored.iter().filter(|it| !only_kept || it.apply == Some(OnApply::Kept)) {
                    catches[change.rule].changes.push((address, change));
                }
            }
        }
        catches.retain(|catch| catch.rule.source == RuleSource::Rules || !catch.changes.is_empty());
        catches
    }

    /// The closing sentences.
    pub fn summary(&self, catches: &[Catch]) -> Vec<String> {
        let mut sentences: Vec<String> = self.answer.changed_by.iter().filter_map(|it| self.remainder(*it)).collect();
        sentences.extend((!self.answer.changed).then(|| "No changes remain.".to_owned()));
        let mut outcomes = BTreeMap::<_, usize>::new();
        catches.iter().flat_map(|catch| &catch.changes).for_each(|(_, it)| *outcomes.entry(it.apply).or_default() += 1);
        if !outcomes.is_empty() {
            let parts: Vec<String> =
                outcomes.iter().map(|(apply, count)| format!("{count} {}", on_apply(*apply))).collect();
            sentences.push(format!("Ignored: {}.", parts.join(", ")));
        }
        for (address, _) in self.answer.resources.iter().filter(|(_, resource)| resource.estimated) {
            sentences.push(format!("Only a new plan can prove what is left for {}.", visible(address)));
        }
        if self.is_for_writing && !self.has_errors {
            sentences.extend(self.writes());
        } else if self.is_for_writing {
            sentences.push("No override was written: do not apply this plan.".to_owned());
        } else if outcomes.contains_key(&Some(OnApply::KeptWithOverride)) {
            sentences
                .push("Applying this plan reverts ignored values: use --write-override, then plan again.".to_owned());
        }
        sentences
    }

    fn remainder(&self, remainder: Remainder) -> Option<String> {
        let having =
            |actions: [PlanAction; 2]| self.answer.resources.values().filter(|it| actions.contains(&it.action)).count();
        Some(match remainder {
            Remainder::Resources => format!(
                "Remaining: {} to add, {} to change, {} to destroy.",
                having([PlanAction::Create, PlanAction::Replace]),
                having([PlanAction::Update; 2]),
                having([PlanAction::Delete, PlanAction::Replace])
            ),
            Remainder::Drift => "Changes made outside the tool remain.".to_owned(),
            Remainder::Outputs => "Changes to outputs remain.".to_owned(),
            Remainder::Invocations => format!("Apply invokes {}.", count(self.answer.invocations.len(), "action")),
            Remainder::Deferred => {
                format!("A later plan has {}.", count(self.answer.deferred.len(), "deferred change"))
            }
            Remainder::Reverted => "Apply reverts ignored values that no override can keep.".to_owned(),
            Remainder::Override => {
                "The plan may lack changes, since an override hides more than the rules ask.".to_owned()
            }
            // Each estimated resource gets a sentence of its own.
            _ => return None,
        })
    }

    fn writes(&self) -> Vec<String> {
        let sentence = |file: &OverrideFile| {
            let name = visible(&self.options.path_to(&file.file)).into_owned();
            match (&file.text, file.one_run) {
                (None, _) => format!("Removed {name}, which no rule needs."),
                (_, true) => format!("Wrote {name}, for this run only: plan again, then use --remove-override."),
                _ => format!("Wrote {name}: plan again before you apply."),
            }
        };
        let sentences: Vec<String> = self.answer.overrides.iter().map(sentence).collect();
        if sentences.is_empty() {
            vec!["No override was written, since none would help.".to_owned()]
        } else {
            sentences
        }
    }
}

fn on_apply(apply: Option<OnApply>) -> &'static str {
    match apply {
        Some(OnApply::Kept) => "kept already",
        Some(OnApply::KeptWithOverride) => "kept once the override is written",
        _ => "still reverted",
    }
}

/// What apply does to an ignored change, and why.
pub fn outcome(ignored: &IgnoredChange) -> String {
    let joint = if ignored.apply == Some(OnApply::Reverted) { ":" } else { "," };
    ignored
        .note
        .map_or_else(|| on_apply(ignored.apply).to_owned(), |note| format!("{}{joint} {note}", on_apply(ignored.apply)))
}

fn sign(action: PlanAction) -> char {
    match action {
        PlanAction::Create => '+',
        PlanAction::Delete | PlanAction::Replace => '-',
        _ => '~',
    }
}

fn headline(resource: &PlannedResource) -> String {
    let action = match (resource.action, resource.reason.as_deref()) {
        (PlanAction::Create, _) => "will be created",
        (PlanAction::Read, _) => "will be read during apply",
        (PlanAction::Update, _) => "will be updated in place",
        (PlanAction::Replace, Some("replace_because_tainted")) => "is tainted, so it must be replaced",
        (PlanAction::Replace, Some("replace_by_request")) => "will be replaced, as requested",
        (PlanAction::Replace, Some("replace_by_triggers")) => "will be replaced because of replace_triggered_by",
        (PlanAction::Replace, _) => "must be replaced",
        (PlanAction::Delete, _) => "will be destroyed",
        (PlanAction::Forget, _) => "will be removed from the state",
        _ => "",
    };
    let moved = resource.moved_from.as_ref().map(|from| format!("has moved from {from}")).unwrap_or_default();
    let parts = [moved.as_str(), if resource.importing { "will be imported" } else { "" }, action];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" and ")
}

fn paragraph(title: &str, resource: &PlannedResource) -> Vec<Line> {
    let mut lines = vec![line(sign(resource.action), 0, title)];
    for change in &resource.remaining {
        let (sign, text) = describe(change, &|value| format!("{value:#}"));
        // A provider reports every attribute that is not set, which says nothing of an element that comes or goes.
        let is_unset =
            |text: &&str| sign != '~' && [" = null", " = []", " = {}", " = \"\""].iter().any(|it| text.ends_with(it));
        let mut texts = text.lines();
        lines.extend(texts.next().map(|text| line(sign, 1, text)));
        lines.extend(texts.filter(|text| !is_unset(text)).map(|text| line(' ', 1, text)));
    }
    lines
}

/// A change on one line, with collections left out.
pub fn brief(address: &str, change: &ValueChange) -> Line {
    let (sign, text) = describe(change, &|value| match (value.as_slice(), value.entries().next()) {
        (Some([_, ..]), _) => "[...]".to_owned(),
        (_, Some(_)) => "{...}".to_owned(),
        _ => value.to_string(),
    });
    line(sign, 1, &format!("{address}.{text}"))
}

fn describe(change: &ValueChange, spell: &dyn Fn(&Value) -> String) -> (char, String) {
    let placeholders = [(change.sensitive, "(sensitive)"), (change.unknown, "(known after apply)")];
    let [before, after] = [&change.before, &change.after].map(|value| {
        let used = placeholders.iter().filter(|(is_used, _)| *is_used);
        used.fold(spell(value), |text, (_, placeholder)| text.replace(&format!("\"{placeholder}\""), placeholder))
    });
    let (sign, values) = match change.kind {
        ValueChangeKind::Add => ('+', after),
        ValueChangeKind::Remove => ('-', before),
        ValueChangeKind::Form => ('~', format!("{after} # only its position, type or sensitivity changes")),
        _ => ('~', format!("{before} -> {after}")),
    };
    (
        sign,
        format!("{} = {values}{}", change.path, if change.forces_replacement { " # forces replacement" } else { "" }),
    )
}
