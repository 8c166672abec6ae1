//! Reading tokens: names, numbers, and the space and comments between them.

use crate::diagnostic::{Fault, Range, Result};
use crate::syntax::rejection::describe;
use crate::syntax::source::Source;

#[derive(Clone, Copy)]
pub(in crate::syntax) struct Cursor<'a> {
    pub source: Source<'a>,
    pub at: usize,
}

/// The ASCII bytes that a name may hold.
static IN_NAMES: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
        byte += 1;
    }
    table
};

pub(in crate::syntax) fn starts_name(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_' || !byte.is_ascii()
}

impl<'a> Cursor<'a> {
    pub fn new(source: Source<'a>) -> Self {
        Self { source, at: source.start }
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
        // It is asked before every token, and mostly there is nothing to skip.
        if matches!(self.peek(), Some(b' ' | b'\t' | b'\r' | b'#' | b'/')) { self.skip_trivia() } else { Ok(()) }
    }

    fn skip_trivia(&mut self) -> Result<()> {
        loop {
            self.at += self.rest().iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
            let rest = self.rest();
            self.at += match rest {
                [b'\r', b'\n', ..] => 1,
                [b'#', ..] | [b'/', b'/', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                [b'/', b'*', inside @ ..] => match memchr::memmem::find(inside, b"*/") {
                    Some(length) => length + "/**/".len(),
                    None => return Err(self.source.error(self.clone().take(2), "this comment is never closed")),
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
        fault.help(found.help.map(String::from))
    }

    /// Takes the bracket that closes the one at `open`.
    pub fn close(&mut self, open: Range, closer: u8) -> Result<Range> {
        self.eat(closer).ok_or_else(|| match self.peek() {
            None => self.source.error(open, format!("this `{}` is never closed", open.of(self.source.text))),
            Some(_) => self.expected(&format!("`{}`", char::from(closer))),
        })
    }
}
