//! Partly known strings as plain text, so that the rules of a backend need not know about unknowns.
//!
//! Each unknown stretch is spelt as one private-use character, and is put back when the address is complete.

use std::ops::Deref;
use std::sync::Arc;

use crate::diagnostic::Span;
use crate::value::{Data, Marks, Piece, Str, TextBuilder, Type, Unknown, Value};
use crate::vfs::path;

const FIRST_HOLE: u32 = 0x10_0000;
/// A string in more pieces than this counts as one hole, so that the characters cannot run out.
const MOST_PIECES: usize = 256;

pub(crate) fn is_hole(character: char) -> bool {
    u32::from(character) >= FIRST_HOLE
}

pub(super) fn has_holes(text: &str) -> bool {
    !text.is_ascii() && text.contains(is_hole)
}

/// The text of a setting, with its holes spelt.
#[derive(Clone, Default)]
pub(crate) struct Text {
    text: Str,
    pub marks: Marks,
    pub site: Option<Span>,
}

impl Text {
    pub fn is_known(&self) -> bool {
        !has_holes(self)
    }

    /// Other text that was made from this.
    pub fn with(&self, text: impl Into<Str>) -> Self {
        Self { text: text.into(), marks: self.marks, site: self.site }
    }

    /// Other text that was made from `parts`.
    pub fn from_parts(parts: &[&Self], text: impl Into<Str>) -> Self {
        let marks = parts.iter().fold(Marks::NONE, |marks, part| marks | part.marks);
        Self { text: text.into(), marks, site: None }
    }

    pub fn concat(parts: &[&Self]) -> Self {
        Self::from_parts(parts, parts.iter().map(|part| &*part.text).collect::<String>())
    }

    /// The parts as one cleaned path.
    pub fn join(parts: &[&Self]) -> Self {
        Self::from_parts(parts, path::join(&parts.iter().map(|part| &*part.text).collect::<Vec<_>>()))
    }

    /// This path made absolute against the folder `base`, unless its unknown start may make it so.
    pub fn resolved(&self, base: impl FnOnce() -> Self) -> Self {
        if self.starts_with('/') || self.starts_with(is_hole) {
            Self::join(&[self])
        } else {
            Self::join(&[&base(), self])
        }
    }

    /// The text with a letter for each hole. A rule about characters that this breaks is broken whatever they hold.
    pub fn sample(&self) -> String {
        self.replace(is_hole, "x")
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// What the hole characters of one unit's settings stand for.
#[derive(Default)]
pub(crate) struct Holes(Vec<Piece>);

impl Holes {
    /// The text of a primitive or an unknown; none for any other value.
    pub fn spell(&mut self, value: &Value) -> Option<Text> {
        let text = match value.data() {
            Data::String(text) => self.known(text),
            Data::Bool(_) | Data::Number(_) => value.to_string().into(),
            Data::Unknown(unknown) if (1..=MOST_PIECES).contains(&unknown.pieces().len()) => {
                unknown.pieces().iter().fold(Str::new(), |mut text, piece| {
                    text.push_str(&match piece {
                        Piece::Text(known) => self.known(known),
                        Piece::Hole(_) => self.add(piece.clone()),
                    });
                    text
                })
            }
            // Without its pieces, since they may spell a password that no rule would then see.
            Data::Unknown(unknown) if !unknown.pieces().is_empty() => {
                self.add(Piece::Hole(Arc::new(Unknown::derived("text", Type::String, [value]))))
            }
            Data::Unknown(unknown) => self.add(Piece::Hole(unknown.clone())),
            Data::Null(_) | Data::Seq(_) | Data::Map(_) => return None,
        };
        Some(Text { text, marks: value.marks(), site: value.site() })
    }

    /// Text that holds our characters itself is set aside whole.
    fn known(&mut self, text: &Str) -> Str {
        if has_holes(text) { self.add(Piece::Text(text.clone())) } else { text.clone() }
    }

    fn add(&mut self, piece: Piece) -> Str {
        let character = char::from_u32(FIRST_HOLE + self.0.len() as u32).unwrap_or(char::MAX);
        self.0.push(piece);
        character.into()
    }

    pub fn restore(&self, text: &Text) -> Value {
        if text.is_known() {
            return Value::string(text.text.clone()).with_marks(text.marks);
        }
        let mut built = TextBuilder::with_capacity(text.len());
        built.mark(text.marks);
        for character in text.chars() {
            match u32::from(character).checked_sub(FIRST_HOLE).and_then(|index| self.0.get(index as usize)) {
                Some(Piece::Hole(unknown)) => built.push_unknown(unknown),
                Some(Piece::Text(known)) => built.push_str(known),
                None => built.push_str(character.encode_utf8(&mut [0; 4])),
            }
        }
        built.finish()
    }
}

/// The string `value` with its text changed, holes and all.
pub(super) fn rewrite(value: &Value, change: impl FnOnce(&str) -> String) -> Value {
    let mut holes = Holes::default();
    holes.spell(value).map_or_else(|| value.clone(), |text| holes.restore(&text.with(change(&text))))
}
