//! Reduces a text to a skeleton that hcl-rs parses correctly and quickly.
//!
//! Left to itself, hcl-rs rounds numbers, misreads several kinds of heredoc, refuses repeated object keys and some
//! line breaks, accepts others that it should not, and takes quadratic time over an object. In the skeleton:
//! - space, comments and the line breaks that mean nothing are gone;
//! - each name, number and plain string in an expression is `null`, the one term that it parses without allocating;
//! - an object is a tuple of its keys and values;
//! - a template is a tuple of its expressions, and the rest of it goes into a list of [`Segment`]s.
//!
//! So `a = { b = "x${f(1)}" }` becomes `a=[null,[null(null),],]`. Each byte remembers the token it stands for.

mod cursor;
mod text;

pub(super) use cursor::{Cursor, starts_name};
pub(super) use text::{Segment, Sequence, Style};

use super::rejection::unexpected;
use super::source::Source;
use crate::diagnostic::{Range, Result};

const TERM: &str = "null";

pub(super) struct Skeleton<'a> {
    pub source: Source<'a>,
    pub text: String,
    /// For each byte of `text`, the token of the source that it stands for.
    pub origins: Vec<Range>,
    /// The pieces of all templates, in source order.
    pub segments: Vec<Segment>,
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
    terms: u64,
    /// The tools refuse a file that ends at a heredoc's marker. An expression given alone may end there.
    is_file: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(source: Source<'a>) -> Self {
        let room = (source.text.len().saturating_sub(source.start) / 2).clamp(32, 512);
        let (text, origins) = (String::with_capacity(room), Vec::with_capacity(room));
        Self {
            cursor: Cursor::new(source),
            out: Skeleton { source, text, origins, segments: Vec::new() },
            depth: 0,
            terms: 0,
            is_file: false,
        }
    }

    pub fn file(mut self) -> Result<Skeleton<'a>> {
        self.is_file = true;
        self.body()?;
        self.finish("an argument or a block")
    }

    pub fn lone_expression(mut self) -> Result<Skeleton<'a>> {
        self.expression(Until::Bracket)?;
        self.finish("the end of the expression")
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

    fn finish(self, expected: &str) -> Result<Skeleton<'a>> {
        if self.cursor.peek().is_some() { Err(self.cursor.expected(expected)) } else { Ok(self.out) }
    }

    #[inline]
    fn emit(&mut self, token: &str, origin: Range) {
        self.out.text.push_str(token);
        self.out.origins.extend(std::iter::repeat_n(origin, token.len()));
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

    fn count_term(&mut self) -> Result<()> {
        self.terms += 1;
        if self.terms > self.out.source.limits.terms() {
            Err(self.out.source.too_dense(self.cursor.here()))
        } else {
            Ok(())
        }
    }

    fn nested<T>(&mut self, open: Range, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.count_term()?;
        self.depth += 1;
        self.out.source.check_depth(self.depth, open)?;
        let result = inside(self);
        self.depth -= 1;
        result
    }

    fn body(&mut self) -> Result<()> {
        loop {
            self.line_breaks()?;
            if matches!(self.cursor.peek(), None | Some(b'}')) {
                return Ok(());
            }
            let name = self.cursor.name().ok_or_else(|| self.cursor.expected("the name of an argument or block"))?;
            self.copy(name);
            self.cursor.skip_space()?;
            match self.cursor.eat(b'=') {
                Some(equals) => {
                    self.emit("=", equals);
                    self.expression(Until::LineEnd)?;
                }
                None => self.block()?,
            }
            if !matches!(self.cursor.peek(), None | Some(b'\n' | b'}')) {
                return Err(self.cursor.expected("the end of the line"));
            }
        }
    }

    fn line_breaks(&mut self) -> Result<()> {
        self.cursor.skip_space()?;
        if let Some(line_feed) = self.cursor.eat(b'\n') {
            self.emit("\n", line_feed);
        }
        self.cursor.skip_lines()
    }

    fn block(&mut self) -> Result<()> {
        let mut expected = "`=` or `{`";
        while let Some(label) = self.label()? {
            self.count_term()?;
            self.emit(" _", label);
            self.cursor.skip_space()?;
            expected = "`{` after the labels of the block";
        }
        let open = self.cursor.eat(b'{').ok_or_else(|| self.cursor.expected(expected))?;
        self.emit("{", open);
        self.nested(open, Self::body)?;
        let close = self.cursor.close(open, b'}')?;
        self.emit("}", close);
        self.cursor.skip_space()
    }

    fn label(&mut self) -> Result<Option<Range>> {
        if self.cursor.peek() != Some(b'"') {
            return Ok(self.cursor.name());
        }
        if let Some(label) = self.plain_string() {
            return Ok(Some(label));
        }
        let start = self.cursor.here();
        self.quoted()?;
        Err(self.out.source.error(start.to(self.cursor.here()), "a label cannot be a template"))
    }

    /// Scans up to the token that ends the expression, and leaves that.
    fn expression(&mut self, until: Until) -> Result<()> {
        let (start, mut open_conditions) = (self.out.text.len(), 0_usize);
        let mut after_term = false;
        loop {
            if until == Until::Bracket { self.cursor.skip_lines() } else { self.cursor.skip_space() }?;
            let before = self.cursor.here();
            if after_term && self.would_read_as_index() {
                return Err(unexpected(self.out.source, before));
            }
            if self.cursor.peek().is_some_and(may_start_term) && self.term()? {
                self.count_term()?;
                let term = before.to(self.cursor.here());
                if until != Until::Bracket
                    && self.out.text.ends_with("[*]")
                    && term.of(self.out.source.text).contains('\n')
                {
                    return Err(self.out.source.error(term, "`[*]` must be written on one line"));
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
                let word = name.of(self.out.source.text);
                if matches!(word, "in" | "if") { self.emit_apart(word, name) } else { self.emit_apart(TERM, name) }
            }
        }
        Ok(true)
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
        let mut keys = 0;
        while !matches!(self.cursor.peek(), None | Some(b')' | b']' | b'}')) {
            keys += 1;
            self.out.source.check_keys(keys, open)?;
            self.expression(Until::Colon)?;
            let separator = self.cursor.eat(b'=').or_else(|| self.cursor.eat(b':'));
            let separator = separator.ok_or_else(|| self.cursor.expected("`=` after the key"))?;
            self.emit(",", separator);
            self.expression(Until::LineEnd)?;
            self.emit(",", self.cursor.here());
            if self.cursor.eat(b',').is_none() && !matches!(self.cursor.peek(), None | Some(b'\n' | b')' | b']' | b'}'))
            {
                return Err(self.cursor.expected("a comma or a line break between the items of an object"));
            }
            self.cursor.skip_lines()?;
        }
        let close = self.cursor.close(open, b'}')?;
        self.emit("]", close);
        Ok(())
    }
}
