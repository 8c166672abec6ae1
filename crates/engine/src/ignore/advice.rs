//! Edits to the configuration for what an override cannot keep, or keeps only until the next foreign value appears.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::answer::{IgnoreAdvice, PlanAction, RuleSource};
use super::changes::{Masker, Match, Place, is_empty};
use super::outcome::Outcome;
use super::rules::{RuleSet, Segment};
use super::schema::is_dynamic;
use super::verdict::Verdict;
use crate::value::{Marks, Str, Value, is_identifier};

/// The provider's own way to ignore the tags that prefix rules caught.
pub(super) fn ignore_tags(rule_set: &RuleSet, verdicts: &[Verdict]) -> Option<IgnoreAdvice> {
    let matches = verdicts.iter().filter(|it| it.resource.kind.starts_with("aws_")).flat_map(|it| &it.matches);
    let rules = matches.filter(|matched| matched.change.after.is_none()).map(|matched| &rule_set.rules[matched.rule]);
    let prefixes = rules.filter(|rule| rule.source == RuleSource::Rules).filter_map(|rule| match rule.pattern()? {
        [Segment::Attribute(tags), Segment::Key(glob)] if tags == "tags" => {
            glob.as_prefix().filter(|it| !it.is_empty())
        }
        _ => None,
    });
    let prefixes: BTreeSet<&str> = prefixes.collect();
    prefixes.first()?;
    Some(IgnoreAdvice {
        message:
            "the AWS provider can ignore these tags itself, on all its resources and with no override; add this to \
                  its `provider` block"
                .to_owned(),
        suggestion: format!("ignore_tags {{\n  key_prefixes = {}\n}}", Value::string_list(prefixes)),
    })
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct List<'a> {
    /// As it is shown.
    path: String,
    name: &'a Str,
    /// Whether it is written as a value rather than as blocks.
    is_value: bool,
}

/// For each list in which apply drops selected elements, the configuration that holds them too.
pub(super) fn dynamic_blocks(verdict: &Verdict, outcomes: &[Outcome], masker: &Masker) -> Vec<IgnoreAdvice> {
    let mut lists = BTreeMap::<List, Vec<Value>>::new();
    let reverted = verdict.matches.iter().zip(outcomes).filter(|(_, outcome)| outcome.is_reverted());
    for (Match { change, .. }, _) in reverted.filter(|_| verdict.action != PlanAction::Replace) {
        if let ([.., list, element], Some(live), None) = (change.path.as_slice(), &change.before, &change.after)
            && let (Place::Name(name), Place::Element { .. }) = (&list.place, &element.place)
            && is_identifier(name)
            && !change.path.iter().any(|step| masker.hides(step))
        {
            let path = masker.path(&change.path[..change.path.len() - 1]);
            let is_value = change.root().is_some_and(|root| is_dynamic(&verdict.resource.kind, root));
            lists.entry(List { path, name, is_value }).or_default().push(masker.marked(&pruned(live)));
        }
    }
    let advice = |(List { path, name, is_value }, elements): (List, Vec<Value>)| {
        let (variable, live) = (format!("foreign_{name}"), Value::tuple(elements));
        let default = match live.deep_marks().has(Marks::CONFIDENTIAL) {
            true => "  # Some live values are sensitive: give them in a variables file.".to_owned(),
            false => format!("  default = {}", format!("{live:#}").replace('\n', "\n  ")),
        };
        let mut suggestion = format!("variable \"{variable}\" {{\n{default}\n}}\n\n");
        if is_value {
            let _ = writeln!(suggestion, "{name} = concat([/* your own elements */], var.{variable})");
        } else {
            write_dynamic(&mut suggestion, name, &format!("var.{variable}"), &live.members().collect::<Vec<_>>(), 0);
        }
        let message = format!(
            "no override can keep the foreign elements of {path} in {}; declare them after its own, and keep the \
             variable equal to the live values",
            verdict.block
        );
        IgnoreAdvice { message, suggestion: suggestion.trim_end().to_owned() }
    };
    lists.into_iter().map(advice).collect()
}

/// Without the attributes that a provider reports as empty when they are not set.
fn pruned(value: &Value) -> Value {
    let Some(map) = value.as_map() else { return value.map_members(pruned) };
    let set = map.entries().iter().filter(|(_, member)| !is_empty(member) && member.as_text() != Some(""));
    let entry = |(name, member): &(Str, Value)| {
        (name.clone(), if member.as_seq().is_some() { pruned(member) } else { member.clone() })
    };
    Value::object(set.map(entry).collect()).standing_for(value)
}

fn write_dynamic(text: &mut String, name: &str, collection: &str, elements: &[&Value], indent: usize) {
    let mut attributes = BTreeMap::<&str, Vec<&Value>>::new();
    let visible = elements.iter().filter(|element| !element.marks().has(Marks::CONFIDENTIAL));
    for (attribute, value) in visible.flat_map(|element| element.entries()).filter(|(it, _)| is_identifier(it)) {
        let blocks = value.as_slice().unwrap_or_default().iter().filter(|item| item.as_map().is_some());
        attributes.entry(attribute).or_default().extend(blocks);
    }
    let pad = " ".repeat(indent);
    let _ = writeln!(text, "{pad}dynamic \"{name}\" {{\n{pad}  for_each = {collection}\n{pad}  content {{");
    for (attribute, blocks) in attributes {
        if blocks.is_empty() {
            let _ = writeln!(text, "{pad}    {attribute} = try({name}.value.{attribute}, null)");
        } else {
            write_dynamic(text, attribute, &format!("try({name}.value.{attribute}, [])"), &blocks, indent + 4);
        }
    }
    let _ = writeln!(text, "{pad}  }}\n{pad}}}");
}
