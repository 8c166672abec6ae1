//! The events of a YAML 1.2 parser, corrected where the tools' older reader sees a text otherwise.

use std::ops::Range;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle, ScanError, StrInput};

use crate::diagnostic::{Fault, Result};
use crate::functions::call::unsupported;
use crate::functions::signature::{reject, rejection};

pub(super) struct Events<'a> {
    text: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    /// One place in characters, as the parser counts, and in bytes.
    cursor: (usize, usize),
    /// How many collections are open since the outermost `[` or `{`.
    flow_depth: usize,
    /// The start of the text that has not been searched for tabs.
    unchecked: usize,
    nesting: u32,
}

impl<'a> Events<'a> {
    pub fn new(text: &'a str, nesting: u32) -> Result<Self> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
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
        Ok(Self { text, parser: Parser::new_from_str(text), cursor: (0, 0), flow_depth: 0, unchecked: 0, nesting })
    }

    pub fn next(&mut self) -> Result<Event<'a>> {
        let Some(next) = self.parser.next_event() else { return Ok(Event::StreamEnd) };
        let (mut event, span) = next.map_err(|error| self.syntax_fault(&error))?;
        let range = self.offset(span.start)..self.offset(span.end);
        let source = self.text.get(range.clone()).unwrap_or_default();
        match &mut event {
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                let mut tokens = source.split_whitespace().filter(|token| !token.starts_with(['&', '!']));
                if self.flow_depth > 0 || tokens.next().is_some_and(|token| token.starts_with(['[', '{'])) {
                    self.allow_tabs(range)?;
                    self.flow_depth += 1;
                }
            }
            Event::SequenceEnd | Event::MappingEnd if self.flow_depth > 0 => {
                self.allow_tabs(range)?;
                self.flow_depth -= 1;
            }
            Event::StreamEnd => self.allow_tabs(range)?,
            Event::Scalar(text, ScalarStyle::Plain, ..) if self.flow_depth > 0 => {
                let mut after = self.text[range.end..].bytes();
                let ends_in_colon =
                    after.next() == Some(b':') && after.next().is_some_and(|next| b",[]{}".contains(&next));
                if text.starts_with('?') || ends_in_colon {
                    return Err(unsupported("with a `?` or `:` that YAML versions read differently"));
                }
                if text.contains('?') || text.starts_with(':') {
                    reject!("in YAML's `[]` and `{{}}`, {text:?} must be quoted");
                }
            }
            Event::Scalar(_, style @ (ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted), ..) => {
                self.allow_tabs(range)?;
                if *style == ScalarStyle::DoubleQuoted && source.split("\\\\").any(|part| part.contains("\\/")) {
                    reject!("`\\/` is not an escape sequence in YAML 1.1");
                }
            }
            // A block that ends the text gets no line break that the text lacks.
            Event::Scalar(text, ScalarStyle::Literal | ScalarStyle::Folded, ..)
                if range.end == self.text.len() && !source.ends_with(['\n', '\r']) =>
            {
                let ends_blank = |text: &str| text.trim_end_matches(' ').ends_with(['\n', '\r']);
                if text.strip_suffix('\n').is_some_and(|rest| !ends_blank(source) || ends_blank(rest)) {
                    text.to_mut().pop();
                }
            }
            _ => {}
        }
        Ok(event)
    }

    /// Places come nearly in order, so walking from the last one is linear over the text.
    fn offset(&mut self, marker: Marker) -> usize {
        let (characters, bytes) = self.cursor;
        let (before, after) = self.text.split_at(bytes);
        let bytes = match marker.index().checked_sub(characters) {
            Some(ahead) => bytes + after.chars().take(ahead).map(char::len_utf8).sum::<usize>(),
            None => bytes - before.chars().rev().take(characters - marker.index()).map(char::len_utf8).sum::<usize>(),
        };
        self.cursor = (marker.index(), bytes);
        bytes
    }

    /// Outside quotes and brackets a tab may neither start a line, even a blank one, nor follow a leading `-`.
    fn allow_tabs(&mut self, allowed: Range<usize>) -> Result<()> {
        let block_text = self.text.get(self.unchecked..allowed.start).filter(|_| self.flow_depth == 0);
        let is_refused = |line: &str| line.starts_with('\t') || line.starts_with("-\t");
        if block_text.is_some_and(|text| text.split('\n').skip((self.unchecked > 0).into()).any(is_refused)) {
            reject!("a line of the YAML is indented with a tab");
        }
        self.unchecked = self.unchecked.max(allowed.end);
        Ok(())
    }

    fn syntax_fault(&self, error: &ScanError) -> Fault {
        if error.info() == "recursion limit exceeded" {
            return Fault::limit("this YAML is nested too deeply", "nesting", self.nesting.min(u8::MAX.into()));
        }
        const ONLY_IN_1_2: [&str; 4] =
            ["invalid indentation", "comments must be", "plain scalar cannot start", "a byte order mark"];
        let why = error.info();
        let in_brackets = || {
            let count =
                |set: &str| self.text.chars().take(error.marker().index()).filter(|it| set.contains(*it)).count();
            count("[{") > count("]}")
        };
        if ONLY_IN_1_2.iter().any(|start| why.starts_with(start))
            || (why.starts_with("tabs disallowed") && in_brackets())
            || (why.ends_with("unknown escape character") && self.text.contains("\\'"))
        {
            return unsupported("of text that YAML 1.1 may allow and YAML 1.2 does not");
        }
        rejection!("invalid YAML at line {}, column {}: {why}", error.marker().line(), error.marker().col() + 1)
    }
}
