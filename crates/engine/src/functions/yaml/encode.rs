//! From a value to YAML, byte for byte as the tools write it.

use crate::diagnostic::Result;
use crate::functions::call::check_size;
use crate::limits::Limits;
use crate::value::{Data, Value};

const STEP: usize = 2;
const FOLD_AFTER_COLUMN: usize = 80;
const LONGEST_SIMPLE_KEY: usize = 128;

pub(crate) fn document(value: &Value, limits: &Limits) -> Result<String> {
    let mut writer = Writer { out: String::new(), column: 0, limits };
    writer.node(value, Place::Root, 0)?;
    writer.start_line(0)?;
    if matches!(value.data(), Data::Null(_) | Data::Bool(_) | Data::Number(_)) {
        writer.write("...\n");
    }
    Ok(writer.out)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Root,
    /// After `-`, or the `:` of a long key, where a collection starts on the same line.
    AfterIndicator,
    AfterKey,
}

fn is_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_printable(character: char) -> bool {
    matches!(character, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && character != '\u{feff}'
}

/// Whether `|` can hold the text. Spaces at the end of a line rule it out.
fn suits_block(text: &str) -> bool {
    text.contains('\n') && text.chars().all(is_printable) && !text.split(is_break).any(|line| line.ends_with(' '))
}

struct Writer<'a> {
    out: String,
    column: usize,
    limits: &'a Limits,
}

impl Writer<'_> {
    fn put(&mut self, character: char) {
        self.out.push(character);
        self.column = if is_break(character) { 0 } else { self.column + 1 };
    }

    fn write(&mut self, text: &str) {
        text.chars().for_each(|character| self.put(character));
    }

    fn start_line(&mut self, indent: usize) -> Result<()> {
        if self.column > 0 {
            self.put('\n');
        }
        self.pad(indent);
        check_size(self.out.len() as u64, self.limits)
    }

    fn pad(&mut self, indent: usize) {
        (self.column..indent).for_each(|_| self.put(' '));
    }

    /// `outer` is the indent of the collection that holds the value.
    fn node(&mut self, value: &Value, place: Place, outer: usize) -> Result<()> {
        let indent = match (place, value.data()) {
            (Place::Root, _) | (Place::AfterKey, Data::Seq(_)) => outer,
            _ => outer + STEP,
        };
        let start_member = |writer: &mut Self, position: usize| {
            if position == 0 && place == Place::AfterIndicator {
                writer.pad(indent);
                return Ok(());
            }
            writer.start_line(indent)
        };
        if value.members().next().is_none() && place != Place::Root {
            self.put(' ');
        }
        match value.data() {
            Data::String(text) => self.string(text, outer + STEP)?,
            Data::Seq(seq) if !seq.items().is_empty() => {
                for (position, item) in seq.items().iter().enumerate() {
                    start_member(self, position)?;
                    self.put('-');
                    self.node(item, Place::AfterIndicator, indent)?;
                }
            }
            Data::Map(map) if !map.entries().is_empty() => {
                for (position, (key, item)) in map.entries().iter().enumerate() {
                    start_member(self, position)?;
                    let place = self.key(key, indent)?;
                    self.node(item, place, indent)?;
                }
            }
            _ => self.write(&value.to_string()),
        }
        Ok(())
    }

    fn key(&mut self, key: &str, indent: usize) -> Result<Place> {
        let is_simple = key.len() <= LONGEST_SIMPLE_KEY && !key.contains(is_break);
        if is_simple {
            self.quoted(key, None)?;
        } else {
            self.write("? ");
            self.string(key, indent + STEP)?;
            self.start_line(indent)?;
        }
        self.put(':');
        Ok(if is_simple { Place::AfterKey } else { Place::AfterIndicator })
    }

    fn string(&mut self, text: &str, indent: usize) -> Result<()> {
        if suits_block(text) { self.block(text, indent) } else { self.quoted(text, Some(indent)) }
    }

    fn block(&mut self, text: &str, indent: usize) -> Result<()> {
        self.write(if text.starts_with(|first| first == ' ' || is_break(first)) { "|2" } else { "|" });
        self.write(match text.strip_suffix(is_break) {
            None => "-\n",
            Some(rest) if rest.is_empty() || rest.ends_with(is_break) => "+\n",
            Some(_) => "\n",
        });
        for character in text.chars() {
            if self.column == 0 && !is_break(character) {
                self.start_line(indent)?;
            }
            self.put(character);
        }
        Ok(())
    }

    /// Long text is folded at a space onto a line with `fold_indent`.
    fn quoted(&mut self, text: &str, fold_indent: Option<usize>) -> Result<()> {
        // The tools look for a byte order mark at the start of the text where they mean the present character.
        let escapes_all = text.starts_with('\u{feff}');
        self.put('"');
        for (offset, character) in text.char_indices() {
            if escapes_all || !is_printable(character) || is_break(character) || matches!(character, '"' | '\\') {
                self.escape(character);
                continue;
            }
            let is_first_inner_space =
                character == ' ' && offset > 0 && offset + 1 < text.len() && !text[..offset].ends_with(' ');
            match fold_indent {
                Some(indent) if is_first_inner_space && self.column > FOLD_AFTER_COLUMN => {
                    self.start_line(indent)?;
                    self.write(if text[offset + 1..].starts_with(' ') { "\\" } else { "" });
                }
                _ => self.put(character),
            }
        }
        self.put('"');
        Ok(())
    }

    fn escape(&mut self, character: char) {
        const CHARACTERS: &str = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{a0}\u{2028}\u{2029}";
        const LETTERS: &str = "0abtnvfre\"\\N_LP";
        let named = CHARACTERS.chars().zip(LETTERS.chars()).find(|(plain, _)| *plain == character);
        self.write(&match (named, u32::from(character)) {
            (Some((_, letter)), _) => format!("\\{letter}"),
            (None, code @ ..=0xff) => format!("\\x{code:02X}"),
            (None, code @ ..=0xffff) => format!("\\u{code:04X}"),
            (None, code) => format!("\\U{code:08X}"),
        });
    }
}
