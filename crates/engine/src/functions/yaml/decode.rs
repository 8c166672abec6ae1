//! From YAML events to a value.

use saphyr_parser::{Event, Tag};

use super::events::Events;
use super::{brackets, scalar};
use crate::diagnostic::{Fault, Result, codes};
use crate::functions::call::check_size;
use crate::functions::signature::{reject, rejection};
use crate::limits::Limits;
use crate::value::{Type, Value};

/// Without `merges_lists`, a list after `<<` is a `version-mismatch`.
pub(crate) fn document(text: &str, limits: &Limits, merges_lists: bool) -> Result<Value> {
    // The scanner holds all the tokens of a line.
    if limits.is_too_dense(text) {
        return Err(Fault::limit("this YAML has too many items", "value_size", limits.value_size));
    }
    match decode(text, limits, merges_lists) {
        Err(fault) if fault.is(&codes::UNSUPPORTED) => {
            decode(&brackets::indent_closing(text).ok_or(fault)?, limits, merges_lists)
        }
        result => result,
    }
}

fn decode(text: &str, limits: &Limits, merges_lists: bool) -> Result<Value> {
    let mut decoder =
        Decoder { events: Events::new(text, limits.nesting)?, limits, merges_lists, anchors: Vec::new(), size: 0 };
    let (Event::StreamStart, Event::DocumentStart(_)) = (decoder.events.next()?, decoder.events.next()?) else {
        reject!("the YAML is empty");
    };
    let root = decoder.events.next()?;
    let value = decoder.node(root, 0)?;
    let (Event::DocumentEnd, Event::StreamEnd) = (decoder.events.next()?, decoder.events.next()?) else {
        reject!("the YAML has more than one document");
    };
    Ok(value)
}

/// The name of a standard tag, such as `str`.
fn standard(tag: Option<&Tag>) -> Result<Option<&str>> {
    match tag {
        None => Ok(None),
        Some(tag) if tag.is_yaml_core_schema() => Ok(Some(&tag.suffix)),
        Some(tag) => match tag.suffix.strip_prefix("tag:yaml.org,2002:") {
            None => reject!("the tag `{tag}` is not supported"),
            name => Ok(name),
        },
    }
}

struct Decoder<'a> {
    events: Events<'a>,
    limits: &'a Limits,
    merges_lists: bool,
    /// By the parser's number. An anchor has no value until its node ends.
    anchors: Vec<Option<Value>>,
    /// Of everything so far, with aliases expanded.
    size: u64,
}

impl Decoder<'_> {
    fn grow(&mut self, bytes: u64) -> Result<()> {
        self.size = self.size.saturating_add(bytes);
        check_size(self.size, self.limits)
    }

    fn node(&mut self, event: Event, depth: u32) -> Result<Value> {
        self.grow(Value::NULL.size())?;
        let (value, anchor) = match event {
            Event::Alias(anchor) => {
                let value = self.anchors.get(anchor).cloned().flatten();
                let value = value.ok_or_else(|| rejection!("a YAML alias stands inside its own anchor"))?;
                self.grow(value.size())?;
                (value, 0)
            }
            Event::Scalar(text, style, anchor, tag) => {
                (scalar::resolve(&text, style, standard(tag.as_deref())?, self.limits)?, anchor)
            }
            _ if depth >= self.limits.nesting => {
                return Err(Fault::limit("this YAML is nested too deeply", "nesting", self.limits.nesting));
            }
            Event::SequenceStart(anchor, tag) if matches!(standard(tag.as_deref())?, None | Some("seq")) => {
                (self.sequence(depth + 1)?, anchor)
            }
            Event::MappingStart(anchor, tag) if matches!(standard(tag.as_deref())?, None | Some("map")) => {
                (self.mapping(depth + 1)?, anchor)
            }
            _ => reject!("a YAML collection has a tag that is not supported"),
        };
        if anchor != 0 {
            // Aliases can stack depth that the text does not show.
            value.check_limits(self.limits)?;
            self.anchors.resize(self.anchors.len().max(anchor + 1), None);
            self.anchors[anchor] = Some(value.clone());
        }
        Ok(value)
    }

    fn sequence(&mut self, depth: u32) -> Result<Value> {
        let mut items = Vec::new();
        loop {
            match self.events.next()? {
                Event::SequenceEnd => return Ok(Value::tuple(items)),
                event => items.push(self.node(event, depth)?),
            }
        }
    }

    fn mapping(&mut self, depth: u32) -> Result<Value> {
        let mut entries = Vec::new();
        loop {
            let key = match self.events.next()? {
                Event::MappingEnd => return Ok(Value::object(entries)),
                event => self.node(event, depth)?,
            };
            let name = key.convert(&Type::String, self.limits).ok().and_then(|name| name.as_str().cloned());
            let name = name.ok_or_else(|| rejection!("a YAML key cannot be {}", key.describe()))?;
            let value = self.events.next().and_then(|event| self.node(event, depth))?;
            match value.as_map() {
                _ if name != "<<" => entries.push((name, value)),
                // A merge applies where it stands, so it overwrites the keys above it.
                Some(merged) => entries.extend_from_slice(merged.entries()),
                None if value.as_slice().is_some_and(|items| items.iter().all(|item| item.as_map().is_some())) => {
                    if !self.merges_lists {
                        return Err(Fault::new(&codes::VERSION_MISMATCH, "`<<` takes one mapping, not a list"));
                    }
                    // The later mapping wins, though the YAML specification says otherwise.
                    let merged = value.as_slice().into_iter().flatten().filter_map(Value::as_map);
                    merged.for_each(|merged| entries.extend_from_slice(merged.entries()));
                }
                None => reject!("`<<` takes one mapping, not {}", value.describe()),
            }
        }
    }
}
