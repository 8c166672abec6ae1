//! Reduces an expression to a skeleton that hcl-rs parses correctly and quickly.
//!
//! Left to itself, hcl-rs rounds numbers, misreads several kinds of heredoc, refuses repeated object keys and some
//! line breaks, accepts others that it should not, and takes quadratic time over an object. In the skeleton:
//! - space, comments and the line breaks that mean nothing are gone;
//! - each name, number and plain string in an expression is `x`;
//! - an object is a tuple of its keys and values;
//! - a template is a tuple of its expressions, and the rest of it goes into a list of [`Segment`]s.
//!
//! So `{ b = "x${f(1)}" }` becomes `[x,[x(x),],]`. Each byte remembers the token it stands for.

mod recovery;
mod text;

use recovery::Item;
pub(super) use recovery::Recovery;
pub(super) use text::{Segment, Sequence, Style};

use super::cursor::{Cursor, starts_name};
use super::source::Source;
use crate::diagnostic::{Range, Result};

pub(super) const TERM: &str = "x";
/// Stands for a value that was passed over. No other bool is in a skeleton.
const BROKEN: &str = "false";

pub(super) struct Skeleton<'a> {
    pub source: Source<'a>,
    pub text: String,
    /// For each byte of `text`, the token of the source that it stands for.
    pub origins: Vec<Range>,
    /// The pieces of all templates, in source order.
    pub segments: Vec<Segment>,
    /// The offset in the source at which the expression ends.
    pub end: usize,
}

fn may_start_term(byte: u8) -> bool {
    starts_name(byte) || matches!(byte, b'"' | b'<' | b'0'..=b'9' | b'(' | b'[' | b'{')
}

/// What ends an expression, besides a comma, `=` or a closing bracket.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Until {
    Bracket,
    LineEnd,
    /// The end of the line, or a `:` that belongs to no `?`.
    Colon,
}

pub(super) struct Scanner<'a> {
    cursor: Cursor<'a>,
    out: Skeleton<'a>,
    depth: u32,
    /// Of all the expressions so far.
    pub terms: u64,
    /// Present while a value that has failed is read again.
    pub recovery: Option<Recovery>,
    /// The tools refuse a file that ends at a heredoc's marker. An expression given alone may end there.
    is_file: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(source: Source<'a>) -> Self {
        let room = (source.text.len().saturating_sub(source.start) / 2).clamp(32, 512);
        let (text, origins) = (String::with_capacity(room), Vec::with_capacity(room));
        Self {
            cursor: Cursor::new(source),
            out: Skeleton { source, text, origins, segments: Vec::new(), end: source.text.len() },
            depth: 0,
            terms: 0,
            recovery: None,
            is_file: false,
        }
    }

    /// A scanner for the values and labels of a file, which share its buffers and its count of terms.
    pub fn for_file(source: Source<'a>) -> Self {
        Self { is_file: true, ..Self::new(source) }
    }

    fn start_at(&mut self, cursor: Cursor<'a>, depth: u32) {
        (self.cursor, self.depth) = (cursor, depth);
        self.out.text.clear();
        self.out.origins.clear();
        self.out.segments.clear();
    }

    /// The value that is next at `cursor`, inside `depth` blocks.
    pub fn attribute_value(&mut self, cursor: Cursor<'a>, depth: u32) -> Result<&Skeleton<'a>> {
        self.start_at(cursor, depth);
        self.expression(Until::LineEnd)?;
        if !matches!(self.cursor.peek(), None | Some(b'\n' | b'}')) {
            return Err(self.cursor.expected("the end of the line"));
        }
        self.out.end = self.cursor.at;
        Ok(&self.out)
    }

    /// Takes the label of a block, if one is next at `cursor`.
    pub fn label(&mut self, cursor: &mut Cursor<'a>) -> Result<Option<Range>> {
        self.start_at(*cursor, 0);
        let Some(label) = self.simple_key() else {
            if cursor.peek() != Some(b'"') {
                return Ok(None);
            }
            // Only its own line may be blamed.
            self.cursor = cursor.up_to(cursor.at + memchr::memchr(b'\n', cursor.rest()).unwrap_or(cursor.rest().len()));
            self.quoted()?;
            return Err(self.out.source.error(cursor.here().to(self.cursor.here()), "a label cannot be a template"));
        };
        *cursor = self.cursor;
        self.count_term(label).map(|()| Some(label))
    }

    /// Takes a name, or a string without sequences.
    fn simple_key(&mut self) -> Option<Range> {
        if self.cursor.peek() == Some(b'"') { self.plain_string() } else { self.cursor.name() }
    }

    pub fn lone_expression(mut self) -> Result<Skeleton<'a>> {
        self.expression(Until::Bracket)?;
        if self.cursor.peek().is_some() { Err(self.cursor.expected("the end of the expression")) } else { Ok(self.out) }
    }

    /// One string, heredoc, number, name or call, and the offset just past it.
    pub fn lone_term(mut self) -> Result<(Skeleton<'a>, usize)> {
        let is_name = self.cursor.peek().is_some_and(starts_name);
        if !self.term()? {
            return Err(self.cursor.expected("a value"));
        }
        if is_name && self.cursor.peek() == Some(b'(') {
            self.term()?;
        }
        Ok((self.out, self.cursor.at))
    }

    #[inline]
    fn emit(&mut self, token: &str, origin: Range) {
        // Nearly all tokens are one byte, and all are ASCII.
        for byte in token.bytes() {
            self.out.text.push(char::from(byte & 0x7f));
            self.out.origins.push(origin);
        }
    }

    /// Emits a token that must not run into a word before it.
    #[inline]
    fn emit_apart(&mut self, token: &str, origin: Range) {
        if self.out.text.as_bytes().last().is_some_and(|last| last.is_ascii_alphabetic()) {
            self.emit(" ", origin);
        }
        self.emit(token, origin);
    }

    fn copy(&mut self, range: Range) {
        self.emit(range.of(self.out.source.text), range);
    }

    pub fn count_term(&mut self, place: Range) -> Result<()> {
        self.terms += 1;
        if self.terms > self.out.source.limits.terms() { Err(self.out.source.too_dense(place)) } else { Ok(()) }
    }

    fn nested<T>(&mut self, open: Range, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.count_term(open)?;
        self.depth += 1;
        self.out.source.check_depth(self.depth, open)?;
        let result = inside(self);
        self.depth -= 1;
        result
    }

    /// Scans up to the token that ends the expression, and leaves that.
    fn expression(&mut self, until: Until) -> Result<()> {
        let (start, mut open_conditions) = (self.out.text.len(), 0_usize);
        let mut after_term = false;
        loop {
            if until == Until::Bracket { self.cursor.skip_lines() } else { self.cursor.skip_space() }?;
            let before = self.cursor.here();
            if !after_term && self.lacks_name_after_dot() {
                self.pass_nameless_dot()?;
                after_term = true;
            }
            if after_term && self.would_read_as_index() {
                return Err(self.cursor.unexpected(self.out.origins.last().copied()));
            }
            if self.cursor.peek().is_some_and(may_start_term) && self.term()? {
                self.count_term(before)?;
                let term = before.to(self.cursor.here());
                if until != Until::Bracket
                    && self.out.text.ends_with("[*]")
                    && term.of(self.out.source.text).contains('\n')
                {
                    return Err(self.out.source.error(term, "`[*]` must be written on one line"));
                }
                self.attributes()?;
                // Most expressions end here, and then need no other round.
                match self.cursor.rest() {
                    [b',' | b')' | b']' | b'}', ..] => return Ok(()),
                    [b'\n', ..] if until != Until::Bracket => return Ok(()),
                    [b':', b'"', ..] if until == Until::Colon && open_conditions == 0 => return Ok(()),
                    _ => {}
                }
                after_term = true;
                continue;
            }
            let length = match self.cursor.rest() {
                [b'.', b'.', b'.', ..] => 3,
                [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'=', b'>', ..] | [b':', b':', ..] => 2,
                [b'&', b'&', ..] | [b'|', b'|', ..] => 2,
                [b':', ..] if until == Until::Colon && open_conditions == 0 => break,
                [b'?' | b':' | b'.' | b'+' | b'-' | b'*' | b'/' | b'%' | b'!' | b'<' | b'>', ..] => 1,
                _ => break,
            };
            let range = self.cursor.take(length);
            let operator = range.of(self.out.source.text);
            match operator {
                "?" => open_conditions += 1,
                ":" => open_conditions = open_conditions.saturating_sub(1),
                _ => {}
            }
            let is_splat = operator == "*" && self.out.text.ends_with(['.', '[']);
            let follows_operator = !after_term && !is_splat && self.out.text.len() > start;
            // hcl-rs takes no space at the start of an expression.
            let is_minus = operator == "-" && !self.out.text.is_empty();
            if follows_operator || is_minus || self.out.text.ends_with('=') {
                self.emit(" ", range);
            }
            self.emit(operator, range);
            after_term = is_splat || operator == "...";
        }
        if after_term { Ok(()) } else { Err(self.cursor.expected("an expression")) }
    }

    fn lacks_name_after_dot(&self) -> bool {
        let may_follow = |byte: u8| starts_name(byte) || byte.is_ascii_digit() || byte == b'*';
        self.out.text.ends_with('.') && !self.out.text.ends_with("...") && !self.cursor.peek().is_some_and(may_follow)
    }

    /// While recovering, an empty name stands for the one that is missing.
    #[cold]
    fn pass_nameless_dot(&mut self) -> Result<()> {
        let dot = self.out.origins.last().copied().unwrap_or_default();
        let fault = self.out.source.error(dot, "expected a name after `.`");
        let may_end_here = matches!(self.cursor.peek(), None | Some(b'\n' | b',' | b')' | b']' | b'}' | b':' | b'?'));
        let Some(recovery) = self.recovery.as_mut().filter(|_| may_end_here) else { return Err(fault) };
        recovery.errors.push(fault);
        self.emit(TERM, Range { start: dot.end, end: dot.end });
        Ok(())
    }

    /// Whether a template or object is next that, spelt as a tuple, would index the term before it.
    fn would_read_as_index(&self) -> bool {
        matches!(self.cursor.rest(), [b'"' | b'{', ..] | [b'<', b'<', ..])
            && !["in", "if"].iter().any(|keyword| self.out.text.ends_with(keyword))
    }

    /// Scans a literal, a name or a pair of brackets, if one is next.
    fn term(&mut self) -> Result<bool> {
        match self.cursor.rest() {
            [b'"', ..] => self.quoted()?,
            [b'<', b'<', ..] => self.heredoc()?,
            [b'0'..=b'9', ..] => {
                let number = self.cursor.number();
                self.emit_apart(TERM, number);
            }
            [b'(', ..] => self.bracketed(b')')?,
            [b'[', ..] => self.bracketed(b']')?,
            [b'{', ..] => self.bracketed(b'}')?,
            _ => {
                let Some(name) = self.cursor.name() else { return Ok(false) };
                self.emit_name(name);
            }
        }
        Ok(true)
    }

    #[inline]
    fn emit_name(&mut self, name: Range) {
        match self.out.source.text.as_bytes().get(name.start as usize..name.end as usize) {
            Some(b"in") => self.emit_apart("in", name),
            Some(b"if") => self.emit_apart("if", name),
            _ => self.emit_apart(TERM, name),
        }
    }

    /// Scans each `.name` that is next. Most of a configuration is such chains, and they need none of the checks between
    /// other tokens.
    fn attributes(&mut self) -> Result<()> {
        while matches!(self.cursor.rest(), [b'.', b'a'..=b'z' | b'A'..=b'Z' | b'_', ..]) {
            let dot = self.cursor.take(1);
            self.emit(".", dot);
            let before = self.cursor.here();
            self.cursor.name().into_iter().for_each(|name| self.emit_name(name));
            self.count_term(before)?;
        }
        Ok(())
    }

    fn bracketed(&mut self, closer: u8) -> Result<()> {
        let open = self.cursor.take(1);
        self.cursor.skip_lines()?;
        let keyword = if closer == b')' { None } else { self.cursor.keyword("for") };
        if closer == b'}' && keyword.is_none() {
            return self.nested(open, |scanner| scanner.object(open));
        }
        self.copy(open);
        if let Some(keyword) = keyword {
            self.emit("for", keyword);
            self.emit(" ", keyword);
            self.cursor.skip_lines()?;
            if closer == b'}' && !self.cursor.peek().is_some_and(starts_name) {
                let help = "to use `for` as the first key of an object, put it in quotes";
                return Err(self.cursor.expected("a name after `for`").help(help.to_owned()));
            }
        }
        self.nested(open, Self::items)?;
        let close = self.cursor.close(open, closer)?;
        self.copy(close);
        Ok(())
    }

    fn items(&mut self) -> Result<()> {
        while !matches!(self.cursor.peek(), None | Some(b')' | b']' | b'}')) {
            self.expression(Until::Bracket)?;
            let Some(comma) = self.cursor.eat(b',') else { break };
            self.emit(",", comma);
            self.cursor.skip_lines()?;
        }
        Ok(())
    }

    fn object(&mut self, open: Range) -> Result<()> {
        self.emit("[", open);
        let (mut keys, is_spread) = (0, self.recovery.is_some() && self.cursor.starts_line());
        while !matches!(self.cursor.peek(), None | Some(b')' | b']' | b'}')) {
            keys += 1;
            self.out.source.check_keys(keys, open)?;
            let whole = self.cursor.source;
            match self.recovery.as_mut().and_then(|recovery| recovery.enter(self.cursor)) {
                None => self.item()?,
                Some(Item::Confined(end)) => {
                    self.cursor = self.cursor.up_to(end);
                    self.item()?;
                    self.cursor.source = whole;
                }
                Some(Item::Broken(end)) => self.broken_item(end),
            }
            self.cursor.skip_lines()?;
        }
        // An object of several lines that has lost only its `}` keeps its items.
        let is_whole = keys > 0 && self.cursor.peek().is_none() && is_spread;
        let close = match self.recovery.as_mut().filter(|_| is_whole) {
            Some(recovery) => {
                recovery.note_unclosed(self.cursor.never_closed(open));
                self.cursor.here()
            }
            None => self.cursor.close(open, b'}')?,
        };
        self.emit("]", close);
        Ok(())
    }

    fn separator(&mut self) -> Option<Range> {
        self.cursor.eat(b'=').or_else(|| self.cursor.eat(b':'))
    }

    fn item(&mut self) -> Result<()> {
        self.expression(Until::Colon)?;
        let separator = self.separator().ok_or_else(|| self.cursor.expected("`=` after the key"))?;
        self.emit(",", separator);
        self.expression(Until::LineEnd)?;
        self.emit(",", self.cursor.here());
        if self.cursor.eat(b',').is_none() && !matches!(self.cursor.peek(), None | Some(b'\n' | b')' | b']' | b'}')) {
            return Err(self.cursor.expected("a comma or a line break between the items of an object"));
        }
        Ok(())
    }

    /// Passes over an item, and keeps its key if that is whole.
    fn broken_item(&mut self, end: usize) {
        let key = self.simple_key().filter(|key| !key.of(self.out.source.text).contains('\\'));
        let is_alone = self.cursor.skip_space().is_ok() && self.cursor.at >= end;
        let separator = if is_alone { Some(Range::new(end, end)) } else { self.separator() };
        if let Some((key, separator)) = key.zip(separator) {
            let value = Range::new(self.cursor.at.min(end), end);
            for (token, origin) in [(TERM, key), (",", separator), (BROKEN, value), (",", value)] {
                self.emit(token, origin);
            }
        }
        self.cursor.at = end;
    }
}
