//! The places of the values in a YAML or JSON file, for a trace.

use std::sync::Arc;

use saphyr_parser::{Event, Parser};

use super::{Run, Trace};
use crate::diagnostic::{FileId, Range, Span};
use crate::hashing::HashMap;
use crate::value::{Key, Value};

/// The members of every collection in a document, each by the number of its parent and its key.
type Outline = HashMap<(usize, Key), Member>;

#[derive(Clone, Copy)]
struct Member {
    number: usize,
    offset: usize,
}

impl Run<'_> {
    /// The result of a call. In a trace, what was decoded from a file has each member placed at its line there.
    #[inline]
    pub fn placed(&mut self, function: &str, args: &[Value], result: Value) -> Value {
        if self.trace.is_some() && matches!(function, "yamldecode" | "jsondecode") {
            return self.place_in_file(args, &result).unwrap_or(result);
        }
        result
    }

    #[cold]
    fn place_in_file(&mut self, args: &[Value], decoded: &Value) -> Option<Value> {
        const RECENT_READS: usize = 64;
        let (text, files) = (args.first()?.as_text()?, &self.world.files);
        let recent = self.record.reads.iter().rev().take(RECENT_READS);
        let contents = recent.filter(|read| **read == crate::files::Read::content(read.id()));
        let content = contents
            .filter_map(|read| files.content(read.id()).ok())
            .find(|content| content.bytes() == text.as_bytes())?;
        let trace = self.trace.as_mut().filter(|trace| !trace.is_full())?;
        Some(place(trace, content.file, &outline(text), 0, decoded))
    }
}

fn place(trace: &mut Trace, file: FileId, outline: &Outline, number: usize, value: &Value) -> Value {
    let mut keys = value.entries().map(|(name, _)| Key::Name(name.into())).chain((0..).map(Key::Index));
    value.map_members(|member| match keys.next().and_then(|key| outline.get(&(number, key))) {
        Some(&Member { number, offset }) => {
            let member = place(trace, file, outline, number, member);
            trace.name(member, Some(Span { file, range: Range::new(offset, offset) }), &Arc::default())
        }
        None => member.clone(),
    })
}

/// JSON is read as the YAML that it is. The document itself has the number 0.
fn outline(text: &str) -> Outline {
    enum Open {
        Sequence { length: usize },
        Mapping { key: Option<(Key, usize)> },
    }
    let body = text.strip_prefix('\u{feff}').unwrap_or(text);
    // The parser counts characters.
    let offsets: Vec<usize> = body.char_indices().map(|(offset, _)| offset + text.len() - body.len()).collect();
    let (mut parser, mut outline, mut open) = (Parser::new_from_str(body), Outline::default(), Vec::new());
    let mut number = 0;
    while let Some(Ok((event, span))) = parser.next_event() {
        let offset = offsets.get(span.start.index()).copied().unwrap_or(text.len());
        let (name, opened) = match &event {
            Event::Scalar(text, ..) => (&**text, None),
            Event::Alias(_) => ("", None),
            Event::SequenceStart(..) => ("", Some(Open::Sequence { length: 0 })),
            Event::MappingStart(..) => ("", Some(Open::Mapping { key: None })),
            Event::SequenceEnd | Event::MappingEnd => {
                open.pop();
                continue;
            }
            _ => continue,
        };
        match open.last_mut() {
            Some((parent, Open::Sequence { length })) => {
                outline.insert((*parent, Key::Index(*length)), Member { number, offset });
                *length += 1;
            }
            Some((parent, Open::Mapping { key })) => match key.take() {
                Some((key, offset)) => drop(outline.insert((*parent, key), Member { number, offset })),
                None => *key = Some((Key::Name(name.into()), offset)),
            },
            None => {}
        }
        open.extend(opened.map(|opened| (number, opened)));
        number += 1;
    }
    outline
}
