//! Rules, wherever they were written, and the index that finds those of a resource.

mod address;
mod flat;
mod language;
mod provider;

use std::fmt::Write;

pub(crate) use address::AddressPattern;
pub(crate) use language::{read_block, read_project};
pub(crate) use provider::{PROVIDER_ARGUMENTS, read_provider};

use super::answer::RuleSource;
use crate::diagnostic::Location;
use crate::value::{ExactPath, ExactStep, Str, Value, quote_hcl};
use crate::wildcard::Glob;
use crate::world::HashMap;

/// One step of a rule's path.
#[derive(Clone, Debug)]
pub(crate) enum Segment {
    /// `.name`
    Attribute(Str),
    /// `["key*"]`
    Key(Glob),
    /// The keys in which a regular expression finds a match, as the Kubernetes provider has it.
    Search(regex_lite::Regex),
    /// `[0]`
    Index(usize),
    /// `[*]`
    Each,
    /// `[name == "X*"]`
    Select(Selector),
}

#[derive(Clone, Debug)]
pub(crate) struct Selector {
    pub attribute: Str,
    pub value: Glob,
}

impl Selector {
    /// A number or bool is compared as text, since providers differ in which they use.
    pub fn admits(&self, value: &Value) -> bool {
        match value.as_text() {
            Some(text) => self.value.matches(text),
            None => {
                (value.as_number().is_some() || value.as_bool().is_some()) && self.value.matches(&value.to_string())
            }
        }
    }

    /// The selecting attribute of `element`, if it matches.
    pub fn picks<'v>(&self, element: &'v Value) -> Option<&'v Value> {
        element.get(&self.attribute).filter(|value| self.admits(value))
    }
}

impl Segment {
    /// Whether this leads to the member `name` of a map or object.
    pub fn admits(&self, name: &str) -> bool {
        match self {
            Self::Attribute(attribute) => attribute == name,
            Self::Key(glob) => glob.matches(name),
            Self::Search(regex) => regex.is_match(name),
            Self::Each => true,
            Self::Index(_) | Self::Select(_) => false,
        }
    }

    /// Whether this leads where `step` does, or could for the right value.
    pub fn may_lead_to(&self, step: &ExactStep) -> bool {
        match (self, step) {
            (_, ExactStep::Attribute(name) | ExactStep::Key(name)) => self.admits(name),
            (Self::Index(index), ExactStep::Index(other)) => index == other,
            (_, ExactStep::Index(_)) => matches!(self, Self::Each | Self::Select(_)),
        }
    }
}

/// Whether `path` leads to anything in `value`.
pub(crate) fn reaches(path: &[Segment], value: &Value) -> bool {
    let [segment, rest @ ..] = path else { return true };
    if let Segment::Attribute(name) = segment {
        return value.get(name).is_some_and(|member| reaches(rest, member));
    }
    let mut items = value.as_slice().unwrap_or_default().iter().enumerate();
    value.entries().any(|(name, member)| segment.admits(name) && reaches(rest, member))
        || items.any(|(position, item)| match segment {
            Segment::Index(index) => *index == position && reaches(rest, item),
            Segment::Each => reaches(rest, item),
            Segment::Select(selector) => selector.picks(item).is_some() && reaches(rest, item),
            _ => false,
        })
}

fn spell(path: &[Segment]) -> String {
    let mut text = String::new();
    for segment in path {
        let _ = match segment {
            Segment::Attribute(name) => write!(text, "{}{name}", if text.is_empty() { "" } else { "." }),
            Segment::Key(glob) => write!(text, "[{}]", quote_hcl(&glob.pattern())),
            Segment::Search(regex) => write!(text, "[regex({})]", quote_hcl(regex.as_str())),
            Segment::Index(index) => write!(text, "[{index}]"),
            Segment::Each => text.write_str("[*]"),
            Segment::Select(it) => write!(text, "[{} == {}]", it.attribute, quote_hcl(&it.value.pattern())),
        };
    }
    if text.is_empty() { "all".to_owned() } else { text }
}

#[derive(Clone, Debug)]
pub(crate) enum Target {
    Address(AddressPattern),
    /// The resources of the provider configuration that plans call by this key, such as `aws.east`.
    Provider(String),
}

#[derive(Clone, Debug)]
pub(crate) enum Meaning {
    /// The empty path is `all`.
    Pattern(Vec<Segment>),
    /// What the real tools make of it, traps included.
    Exact(ExactPath),
}

/// One path for one set of resources.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub target: Target,
    pub meaning: Meaning,
    /// The path, for people.
    pub text: String,
    pub source: RuleSource,
    pub location: Option<Location>,
    /// Whether the plan shows that it was made with this rule in force.
    pub in_plan: bool,
}

impl Rule {
    fn new(target: Target, mut path: Vec<Segment>, source: RuleSource, location: Option<Location>) -> Self {
        let text = spell(&path);
        // Every element is the whole list, those that come and go included.
        while matches!(path.last(), Some(Segment::Each)) {
            path.pop();
        }
        Self { target, meaning: Meaning::Pattern(path), text, source, location, in_plan: false }
    }

    pub fn lifecycle(block: &str, path: ExactPath, location: Option<Location>) -> Self {
        let text = if path.0.is_empty() { "all".to_owned() } else { path.to_string() };
        let target = Target::Address(AddressPattern::parse(block));
        Self { target, meaning: Meaning::Exact(path), text, source: RuleSource::Lifecycle, location, in_plan: false }
    }

    pub fn pattern(&self) -> Option<&[Segment]> {
        if let Meaning::Pattern(path) = &self.meaning { Some(path) } else { None }
    }

    pub fn resource(&self) -> &str {
        match &self.target {
            Target::Address(address) => &address.text,
            Target::Provider(key) => key,
        }
    }
}

/// Rules, arranged so that a resource is tried only against those that can apply to it.
#[derive(Default)]
pub(crate) struct Matcher {
    pub rules: Vec<Rule>,
    /// For each rule, its turn when several catch one change. It does not depend on the order they were written in.
    rank: Vec<usize>,
    by_block: HashMap<String, Vec<usize>>,
    others: Vec<usize>,
}

impl Matcher {
    pub fn new(rules: Vec<Rule>) -> Self {
        let mut order: Vec<usize> = (0..rules.len()).collect();
        order.sort_by_key(|id| (rules[*id].source, &rules[*id].text, rules[*id].resource()));
        let mut matcher = Self { rank: vec![0; rules.len()], ..Self::default() };
        for (rank, id) in order.into_iter().enumerate() {
            matcher.rank[id] = rank;
            let block =
                if let Target::Address(address) = &rules[id].target { address.block.as_literal() } else { None };
            block.map_or(&mut matcher.others, |block| matcher.by_block.entry(block.to_owned()).or_default()).push(id);
        }
        Self { rules, ..matcher }
    }

    /// The rules for one instance, in the order of their turns. `block` is `address` without its keys.
    pub fn applying(&self, address: &str, block: &str, provider: &str) -> Vec<usize> {
        let candidates = self.by_block.get(block).into_iter().flatten().chain(&self.others).copied();
        self.ranked(candidates.filter(|id| match &self.rules[*id].target {
            Target::Address(pattern) => pattern.matches(address, block),
            Target::Provider(key) => key == provider,
        }))
    }

    pub fn ranked(&self, ids: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut ids: Vec<usize> = ids.collect();
        ids.sort_unstable_by_key(|id| self.rank[*id]);
        ids
    }
}
