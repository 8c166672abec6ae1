//! From YAML events to a value.

use saphyr_parser::{Event, Parser, ScanError, StrInput, Tag};

use super::scalar;
use crate::diagnostic::{Fault, Result};
use crate::functions::call::{check_size, unsupported};
use crate::functions::signature::{reject, rejection};
use crate::limits::Limits;
use crate::value::{Type, Value};

pub(super) fn document(text: &str, limits: &Limits) -> Result<Value> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    check_characters(text)?;
    let mut decoder = Decoder { events: Parser::new_from_str(text), limits, anchors: Vec::new(), size: 0 };
    let (Event::StreamStart, Event::DocumentStart(_)) = (decoder.next()?, decoder.next()?) else {
        reject!("the YAML is empty");
    };
    let root = decoder.next()?;
    let value = decoder.node(root, 0)?;
    let (Event::DocumentEnd, Event::StreamEnd) = (decoder.next()?, decoder.next()?) else {
        reject!("the YAML has more than one document");
    };
    Ok(value)
}

/// What the tools' YAML 1.1 reader treats otherwise than a 1.2 parser, before any structure.
fn check_characters(text: &str) -> Result<()> {
    for character in text.chars() {
        match character {
            '\t' | '\n' | '\r' | ' '..='~' => {}
            '\u{85}' | '\u{2028}' | '\u{2029}' => return Err(unsupported("with a Unicode line separator")),
            '\0'..='\u{9f}' | '\u{fffe}' | '\u{ffff}' => reject!("the YAML has a control character"),
            _ => {}
        }
    }
    let mut preamble = text.lines().take_while(|line| line.is_empty() || line.starts_with(['%', '#']));
    if preamble.any(|line| line.starts_with("%YAML") && line.split_whitespace().nth(1) != Some("1.1")) {
        reject!("only `%YAML 1.1` is accepted");
    }
    Ok(())
}

fn syntax_fault(error: &ScanError) -> Fault {
    let (line, column) = (error.marker().line(), error.marker().col() + 1);
    rejection!("invalid YAML at line {line}, column {column}: {}", error.info())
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
    events: Parser<'a, StrInput<'a>>,
    limits: &'a Limits,
    /// By the parser's number. An anchor has no value until its node ends.
    anchors: Vec<Option<Value>>,
    /// Of everything so far, with aliases expanded.
    size: u64,
}

impl<'a> Decoder<'a> {
    fn next(&mut self) -> Result<Event<'a>> {
        self.events.next_event().map_or(Ok(Event::StreamEnd), |next| match next {
            Ok((event, _)) => Ok(event),
            Err(error) => Err(syntax_fault(&error)),
        })
    }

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
            match self.next()? {
                Event::SequenceEnd => return Ok(Value::tuple(items)),
                event => items.push(self.node(event, depth)?),
            }
        }
    }

    fn mapping(&mut self, depth: u32) -> Result<Value> {
        let mut entries = Vec::new();
        loop {
            let key = match self.next()? {
                Event::MappingEnd => return Ok(Value::object(entries)),
                event => self.node(event, depth)?,
            };
            let name = key.convert(&Type::String, self.limits).ok().and_then(|name| name.as_str().cloned());
            let name = name.ok_or_else(|| rejection!("a YAML key cannot be {}", key.describe()))?;
            let value = self.next().and_then(|event| self.node(event, depth))?;
            match value.as_map() {
                _ if name != "<<" => entries.push((name, value)),
                // A merge applies where it stands, so it overwrites the keys above it.
                Some(merged) => entries.extend_from_slice(merged.entries()),
                None => reject!("`<<` takes one mapping, not {}", value.describe()),
            }
        }
    }
}
