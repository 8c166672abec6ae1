//! Values to JSON, byte for byte as `jsonencode` writes them.

use std::fmt::Write;

use super::{Data, Fact, Piece, TextBuilder, Type, Unknown, Value};
use crate::diagnostic::{Result, bail, codes};

impl Value {
    /// What `jsonencode` gives. An unknown or an infinity is an error. Nothing is masked.
    pub(crate) fn to_json(&self) -> Result<String> {
        if !self.is_wholly_known() {
            bail!(codes::INVALID_VALUE, "an unknown value cannot be written as JSON");
        }
        let mut writer = Writer::default();
        writer.value(self)?;
        Ok(writer.tail)
    }

    /// The JSON as a string value without marks, with a hole for each unknown.
    pub(crate) fn to_json_with_holes(&self) -> Result<Value> {
        let mut writer = Writer { tail: String::with_capacity(self.size().min(1 << 16) as usize), ..Writer::default() };
        writer.value(self)?;
        if self.is_wholly_known() {
            return Ok(writer.tail.into());
        }
        writer.head.push_str(&writer.tail);
        Ok(writer.head.finish())
    }
}

#[derive(Default)]
struct Writer {
    /// Everything up to the last hole.
    head: TextBuilder,
    tail: String,
}

impl Writer {
    fn value(&mut self, value: &Value) -> Result<()> {
        match value.data() {
            Data::Null(_) => self.tail.push_str("null"),
            Data::Bool(value) => self.tail.push_str(if *value { "true" } else { "false" }),
            Data::Number(number) if number.is_infinite() => {
                bail!(codes::INVALID_VALUE, "infinity cannot be written as JSON")
            }
            Data::Number(number) => match number.as_small() {
                Some(small) => self.tail.push_str(itoa::Buffer::new().format(small)),
                None => drop(write!(self.tail, "{number}")),
            },
            Data::String(text) => self.string(text),
            Data::Unknown(unknown) if !unknown.pieces().is_empty() => {
                self.tail.push('"');
                for piece in unknown.pieces() {
                    match piece {
                        Piece::Text(text) => self.escape(text),
                        Piece::Hole(hole) => self.hole("JSON escaping", &Unknown::clone(hole).into()),
                    }
                }
                self.tail.push('"');
            }
            Data::Unknown(_) => self.hole("jsonencode", value),
            // An unknown member could sort anywhere.
            Data::Seq(seq) if seq.is_set() && !value.is_wholly_known() => self.hole("jsonencode", value),
            Data::Seq(seq) => {
                self.tail.push('[');
                for (position, item) in seq.items().iter().enumerate() {
                    self.tail.push_str(if position == 0 { "" } else { "," });
                    self.value(item)?;
                }
                self.tail.push(']');
            }
            Data::Map(map) => {
                self.tail.push('{');
                for (position, (key, item)) in map.entries().iter().enumerate() {
                    self.tail.push_str(if position == 0 { "" } else { "," });
                    self.string(key);
                    self.tail.push(':');
                    self.value(item)?;
                }
                self.tail.push('}');
            }
        }
        Ok(())
    }

    fn hole(&mut self, operation: &str, input: &Value) {
        self.head.push_str(&std::mem::take(&mut self.tail));
        let (hole, object) =
            (Unknown::derived(operation, Type::String, [input]), input.as_unknown().and_then(|it| it.identified()));
        self.head.push_unknown(&object.into_iter().map(Fact::Identifies).fold(hole, Unknown::with_fact).into());
    }

    fn string(&mut self, text: &str) {
        self.tail.push('"');
        self.escape(text);
        self.tail.push('"');
    }

    fn escape(&mut self, text: &str) {
        const MAY_BE_ESCAPED: [bool; 256] = {
            let (mut table, mut byte) = ([false; 256], 0);
            while byte < table.len() {
                // U+2028 and U+2029 start with the last of these bytes.
                table[byte] = matches!(byte as u8, 0..=0x1f | b'"' | b'\\' | b'<' | b'>' | b'&' | 0xe2);
                byte += 1;
            }
            table
        };
        if !text.bytes().any(|byte| MAY_BE_ESCAPED[usize::from(byte)]) {
            return self.tail.push_str(text);
        }
        let mut written = 0;
        for (offset, character) in text.char_indices() {
            if !matches!(character, '\0'..='\x1f' | '"' | '\\' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}') {
                continue;
            }
            self.tail.push_str(&text[written..offset]);
            written = offset + character.len_utf8();
            match character {
                '"' => self.tail.push_str("\\\""),
                '\\' => self.tail.push_str("\\\\"),
                '\x08' => self.tail.push_str("\\b"),
                '\x0c' => self.tail.push_str("\\f"),
                '\n' => self.tail.push_str("\\n"),
                '\r' => self.tail.push_str("\\r"),
                '\t' => self.tail.push_str("\\t"),
                _ => drop(write!(self.tail, "\\u{:04x}", u32::from(character))),
            }
        }
        self.tail.push_str(&text[written..]);
    }
}
