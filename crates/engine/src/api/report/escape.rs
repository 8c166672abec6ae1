//! The filter that all output passes, so that text from a tree can steer neither a terminal nor a CI runner.
//!
//! A dangerous character becomes `\uXXXX`. JSON, YAML and HCL all read that back inside a quoted string, which is the
//! only place where they hold a tree's text, so those formats stay valid and lose nothing.

use std::io::{self, Write};

/// Whether a character can start a line, move the cursor or reorder what the reader sees.
pub fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// How much of a workflow command the current line has spelt so far.
///
/// GitHub's runner obeys `::` at the start of a line and `##[` anywhere in it. Azure Pipelines has `##vso[`, and
/// TeamCity `##teamcity[`.
#[derive(Clone, Copy, PartialEq)]
enum Seen {
    /// Nothing but white space.
    LineStart,
    /// One colon at the start of the line.
    Colon,
    Hash,
    /// `##`, and any letters after it.
    Hashes,
    Text,
}

/// A writer that escapes control characters, other than the line feed, and the starts of workflow commands. Each
/// write must hold whole characters.
pub struct Escaper<W> {
    inner: W,
    seen: Seen,
}

impl<W: Write> Escaper<W> {
    /// Starts at the start of a line.
    pub fn new(inner: W) -> Self {
        Self { inner, seen: Seen::LineStart }
    }

    /// Writes text for people. Our own styles pass if `colored`, and are dropped otherwise.
    pub fn write_styled(&mut self, mut text: &str, colored: bool) -> io::Result<()> {
        while let Some(start) = text.find('\u{1b}') {
            let length = style_length(&text[start..]);
            let (plain, rest) = text.split_at(start + usize::from(length == 0));
            self.write_text(plain)?;
            if colored {
                self.inner.write_all(&rest.as_bytes()[..length])?;
            }
            text = &rest[length..];
        }
        self.write_text(text)
    }

    /// The writer below, for whole lines that have been escaped already.
    pub fn get_mut(&mut self) -> &mut W {
        &mut self.inner
    }

    pub(super) fn into_inner(self) -> W {
        self.inner
    }

    /// Starts a workflow command of our own, at the start of a line.
    pub(super) fn start_workflow_command(&mut self) -> io::Result<()> {
        self.seen = Seen::Text;
        self.inner.write_all(b"::")
    }

    /// Writes text that has no styles.
    pub fn write_text(&mut self, text: &str) -> io::Result<()> {
        let (mut written, mut position) = (0, 0);
        loop {
            if self.seen == Seen::Text {
                position += plain_length(&text.as_bytes()[position..]);
            }
            let Some(character) = text[position..].chars().next() else { break };
            let next = position + character.len_utf8();
            if self.must_escape(character) {
                self.inner.write_all(&text.as_bytes()[written..position])?;
                write!(self.inner, "\\u{:04x}", u32::from(character))?;
                written = next;
            }
            position = next;
        }
        self.inner.write_all(&text.as_bytes()[written..])
    }

    /// Takes the next character of the line.
    fn must_escape(&mut self, character: char) -> bool {
        let completes_command = matches!((self.seen, character), (Seen::Colon, ':') | (Seen::Hashes, '['));
        let escape = completes_command || character != '\n' && is_control(character);
        self.seen = match (self.seen, character) {
            _ if escape => Seen::Text,
            (_, '\n') => Seen::LineStart,
            (Seen::LineStart, ':') => Seen::Colon,
            (Seen::LineStart, _) if character.is_whitespace() || character == '\u{feff}' => Seen::LineStart,
            (Seen::Hash | Seen::Hashes, '#') | (Seen::Hashes, 'a'..='z' | 'A'..='Z') => Seen::Hashes,
            (_, '#') => Seen::Hash,
            _ => Seen::Text,
        };
        escape
    }
}

impl<W: Write> Write for Escaper<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_text(str::from_utf8(bytes).map_err(io::Error::other)?)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

/// How many bytes at the start are printable ASCII other than `#`.
fn plain_length(bytes: &[u8]) -> usize {
    const BLOCK: usize = 32;
    let is_plain = |byte: &u8| matches!(byte, b' '..=b'~') & (*byte != b'#');
    // A block is tested without a branch, which lets the compiler use vector instructions.
    let is_plain_block = |block: &&[u8; BLOCK]| block.iter().fold(true, |all, byte| all & is_plain(byte));
    let in_blocks = BLOCK * bytes.as_chunks().0.iter().take_while(is_plain_block).count();
    in_blocks + bytes[in_blocks..].iter().take_while(|byte| is_plain(byte)).count()
}

/// The length of the style that `text` starts with, or 0. Only resets, weights, underlines and text colours count.
fn style_length(text: &str) -> usize {
    match text.as_bytes() {
        [0x1b, b'[', b'0' | b'1' | b'2' | b'4', b'm', ..] => 4,
        [0x1b, b'[', b'3' | b'9', b'1'..=b'7', b'm', ..] => 5,
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn escaped(pieces: &[&str], colored: bool) -> String {
        let mut escaper = Escaper::new(Vec::new());
        pieces.iter().for_each(|piece| escaper.write_styled(piece, colored).unwrap());
        String::from_utf8(escaper.inner).unwrap()
    }

    #[test]
    fn a_command_is_found_however_it_is_split_or_styled() {
        assert_eq!(escaped(&["a\n \u{a0}:", "\u{1b}[1m", ":error::x"], false), "a\n \u{a0}:\\u003aerror::x");
        assert_eq!(escaped(&["a ##", "#\u{1b}[0m[x] ##vso", "[y]"], true), "a ###\u{1b}[0m\\u005bx] ##vso\\u005by]");
    }

    #[test]
    fn only_our_styles_and_the_line_feed_pass() {
        let text = "\u{1b}[8m\u{1b}]0;t\u{7}\r\u{85}\u{202e}\u{1b}[31mé\n";
        assert_eq!(escaped(&[text], true), "\\u001b[8m\\u001b]0;t\\u0007\\u000d\\u0085\\u202e\u{1b}[31mé\n");
    }

    #[test]
    fn ordinary_text_is_left_as_it_is() {
        let text = "### Title [a]\ngit::https://example.com/m.git # [0] → arn:aws:iam::1:root\n: one\n";
        assert_eq!(escaped(&[text], false), text);
    }
}
