//! Reading tokens: names, numbers, and the space and comments between them.
//!
//! The words for a token that is out of place never quote a string, which could be a secret.

use super::source::Source;
use crate::diagnostic::{Fault, Range, Result};
use crate::value::IN_NAMES;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub source: Source<'a>,
    pub at: usize,
}

pub(super) fn starts_name(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_' || !byte.is_ascii()
}

impl<'a> Cursor<'a> {
    pub fn new(source: Source<'a>) -> Self {
        Self { source, at: source.start }
    }

    /// The same place in a text that ends at `end`, which is the end of a line.
    pub fn up_to(self, end: usize) -> Self {
        Self { source: self.source.cut_at(end), ..self }
    }

    /// The current line up to here.
    fn line_so_far(&self) -> &'a [u8] {
        let before = self.source.text.as_bytes().get(self.source.start..self.at).unwrap_or_default();
        memchr::memrchr(b'\n', before).map_or(before, |line_feed| &before[line_feed + 1..])
    }

    /// How many spaces and tabs the current line starts with.
    pub fn indentation(&self) -> usize {
        self.line_so_far().iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
    }

    /// Whether nothing but indentation comes before this place on its line.
    pub fn starts_line(&self) -> bool {
        let before = self.source.text.get(self.source.start..self.at).unwrap_or_default();
        before.trim_end_matches([' ', '\t']).ends_with('\n')
    }

    /// Goes back to the line break before the current line, unless the text has ended.
    pub fn back_to_line_break(&mut self) {
        if self.peek().is_some() && self.starts_line() {
            self.at -= self.indentation() + 1;
        }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.source.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    pub fn peek(&self) -> Option<u8> {
        self.source.text.as_bytes().get(self.at).copied()
    }

    pub fn take(&mut self, bytes: usize) -> Range {
        self.at += bytes;
        Range::new(self.at - bytes, self.at)
    }

    pub fn eat(&mut self, byte: u8) -> Option<Range> {
        (self.peek() == Some(byte)).then(|| self.take(1))
    }

    /// The empty range where the next token starts.
    pub fn here(&self) -> Range {
        Range::new(self.at, self.at)
    }

    /// Skips spaces and comments, up to the next token or line feed.
    #[inline]
    pub fn skip_space(&mut self) -> Result<()> {
        // It is asked before every token, and mostly there is nothing to skip but spaces.
        let (bytes, mut at) = (self.source.text.as_bytes(), self.at);
        while bytes.get(at) == Some(&b' ') {
            at += 1;
        }
        self.at = at;
        if matches!(bytes.get(at), Some(b'\t' | b'\r' | b'#' | b'/')) { self.skip_trivia() } else { Ok(()) }
    }

    #[inline(never)]
    fn skip_trivia(&mut self) -> Result<()> {
        loop {
            self.at += self.rest().iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
            let rest = self.rest();
            self.at += match rest {
                [b'\r', b'\n', ..] => 1,
                [b'#', ..] | [b'/', b'/', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                [b'/', b'*', inside @ ..] => match memchr::memmem::find(inside, b"*/") {
                    Some(length) => length + "/**/".len(),
                    None => {
                        return Err(self.source.error(self.clone().take(2), "this comment is never closed").unclosed());
                    }
                },
                _ => return Ok(()),
            };
        }
    }

    /// Skips spaces, comments and line breaks.
    #[inline]
    pub fn skip_lines(&mut self) -> Result<()> {
        self.skip_space()?;
        while self.eat(b'\n').is_some() {
            self.skip_space()?;
        }
        Ok(())
    }

    pub fn name(&mut self) -> Option<Range> {
        if !self.peek().is_some_and(starts_name) {
            return None;
        }
        let rest = self.rest();
        let ascii = rest.iter().position(|byte| !IN_NAMES[usize::from(*byte)]).unwrap_or(rest.len());
        let length = if rest.get(ascii).is_none_or(u8::is_ascii) { ascii } else { self.unicode_name_length() };
        (length > 0).then(|| self.take(length))
    }

    #[cold]
    fn unicode_name_length(&self) -> usize {
        let rest = self.source.text.get(self.at..).unwrap_or_default();
        let fits = |offset, letter| {
            hcl::edit::Ident::try_new(if offset == 0 { format!("{letter}") } else { format!("_{letter}") })
        };
        rest.char_indices().find(|&(offset, letter)| fits(offset, letter).is_err()).map_or(rest.len(), |(end, _)| end)
    }

    /// Takes the name `word` if it is next.
    pub fn keyword(&mut self, word: &str) -> Option<Range> {
        if !self.rest().starts_with(word.as_bytes()) {
            return None;
        }
        let mut ahead = *self;
        ahead.name().filter(|name| name.of(self.source.text) == word).inspect(|_| *self = ahead)
    }

    /// Takes the longest run of digits, points and exponents that does not end in a point. It may be no number.
    pub fn number(&mut self) -> Range {
        let (rest, mut seen, mut length) = (self.rest(), 0, 0);
        loop {
            match rest.get(seen..).unwrap_or_default() {
                [b'.', ..] => {
                    seen += 1;
                    continue;
                }
                [b'0'..=b'9', ..] => seen += 1,
                [b'e' | b'E', b'0'..=b'9', ..] => seen += 2,
                [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => seen += 3,
                _ => return self.take(length),
            }
            length = seen;
        }
    }

    /// The fault for finding the next token where `what` belongs.
    #[cold]
    pub fn expected(&self, what: &str) -> Fault {
        let found = describe(*self);
        let fault = self.source.error(found.range, format!("expected {what}, found {}", found.words));
        // Only an expression could go on over the next line.
        let applies = matches!(what, "an expression" | "`:`") || !matches!(self.peek(), Some(b'\n' | b'\r'));
        fault.help(found.help.filter(|_| applies).map(String::from))
    }

    #[cold]
    pub fn never_closed(&self, open: Range) -> Fault {
        self.source.error(open, format!("this `{}` is never closed", open.of(self.source.text))).unclosed()
    }

    /// The fault for a next token that cannot follow the one at `previous`.
    #[cold]
    pub fn unexpected(&self, previous: Option<Range>) -> Fault {
        let found = describe(*self);
        let is_term = self.peek().is_some_and(|byte| !byte.is_ascii_punctuation() || b"\"{_".contains(&byte));
        if let Some(previous) = previous.filter(|_| is_term && self.starts_line()) {
            return self.source.error(previous, "expected a comma or an operator after this");
        }
        let missing = is_term.then_some("a comma, an operator or a line break may be missing before it");
        let words = found.words.trim_start_matches("a ").trim_start_matches("the ");
        self.source.error(found.range, format!("unexpected {words}")).help(found.help.or(missing).map(String::from))
    }

    /// Takes the bracket that closes the one at `open`.
    pub fn close(&mut self, open: Range, closer: u8) -> Result<Range> {
        self.eat(closer).ok_or_else(|| match self.peek() {
            None => self.never_closed(open),
            Some(_) => self.expected(&format!("`{}`", char::from(closer))),
        })
    }
}

/// A token that does not belong where it is.
struct Found {
    range: Range,
    words: String,
    help: Option<&'static str>,
}

fn describe(mut cursor: Cursor) -> Found {
    let text = cursor.source.text;
    if let Some(name) = cursor.name() {
        return Found { range: name, words: format!("`{:.40}`", name.of(text)), help: None };
    }
    let Some(first) = text.get(cursor.at..).and_then(|rest| rest.chars().next()) else {
        let words = if cursor.source.is_cut { "the end of the line" } else { "the end of the text" };
        return Found { range: cursor.here(), words: words.to_owned(), help: None };
    };
    let first = if cursor.rest().starts_with(b"\r\n") { '\n' } else { first };
    let words = match first {
        '\n' => "the end of the line".to_owned(),
        '"' => "a string".to_owned(),
        '0'..='9' => "a number".to_owned(),
        '`' => "a backtick".to_owned(),
        ' ' => "a space".to_owned(),
        _ if first.is_ascii_graphic() => format!("`{first}`"),
        _ => format!("the character U+{:04X}", u32::from(first)),
    };
    let help = match (first, cursor.rest()) {
        (_, [b'<', b'<', b'<', ..]) => Some("this looks like the marker of a merge conflict"),
        (_, [b'$', b'{', ..]) => Some("`${ }` belongs inside a string; elsewhere, write the expression alone"),
        ('\'' | '`' | '“' | '”' | '‘' | '’', _) => Some("strings are written in straight double quotes"),
        (';', _) => Some("put each argument on a line of its own"),
        ('&' | '|', _) => Some("the logical operators are `&&` and `||`"),
        ('\n' | '?', _) => Some("an expression that goes on over several lines needs parentheses around it"),
        _ => None,
    };
    Found { range: cursor.take(if first == '\n' { 0 } else { first.len_utf8() }), words, help }
}
