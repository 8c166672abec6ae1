//! The path of a rule, which may hold patterns and selectors.

use std::fmt::Write;

use crate::value::{ExactStep, Str, Value, quote_hcl};
use crate::wildcard::Glob;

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

/// How a rule named a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SegmentKind {
    Attribute,
    /// A key or an index, written out.
    Literal,
    Wildcard,
    Selector,
}

impl Segment {
    pub fn kind(&self) -> SegmentKind {
        match self {
            Self::Attribute(_) => SegmentKind::Attribute,
            Self::Index(_) => SegmentKind::Literal,
            Self::Key(glob) if glob.as_literal().is_some() => SegmentKind::Literal,
            Self::Key(_) | Self::Search(_) | Self::Each => SegmentKind::Wildcard,
            Self::Select(_) => SegmentKind::Selector,
        }
    }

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

impl PartialEq for Segment {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Attribute(a), Self::Attribute(b)) => a == b,
            (Self::Key(a), Self::Key(b)) => a == b,
            (Self::Search(a), Self::Search(b)) => a.as_str() == b.as_str(),
            (Self::Index(a), Self::Index(b)) => a == b,
            (Self::Select(a), Self::Select(b)) => a.attribute == b.attribute && a.value == b.value,
            (a, b) => matches!((a, b), (Self::Each, Self::Each)),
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

pub(super) fn spell(path: &[Segment]) -> String {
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
