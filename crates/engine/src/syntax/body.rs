//! Attributes and blocks. hcl-rs is given one value at a time, so an error costs only the item that it is in.
//!
//! A value that cannot be parsed stays in the tree as a failed literal. An item without a name is left out.

use std::collections::HashSet;

use foldhash::fast::FixedState;

use super::ast::{Attribute, Block, Body, Expr};
use super::beginnings::Beginning;
use super::cursor::Cursor;
use super::extent::Extents;
use super::lower;
use super::skeleton::{Recovery, Scanner};
use super::source::Source;
use crate::diagnostic::{Anchor, Fault, FileId, Range, Result, codes};
use crate::limits::Limits;
use crate::value::Str;

/// A file, as far as it makes sense.
pub(crate) struct Parsed {
    pub body: Body,
    /// In source order. If there is any, `body` may lack anything.
    pub errors: Vec<Fault>,
}

impl From<Body> for Parsed {
    fn from(body: Body) -> Self {
        Self { body, errors: Vec::new() }
    }
}

/// Parses a file of attributes and blocks, going on after each error. Only a limit makes it fail.
pub(crate) fn parse_file(text: &str, anchor: Anchor, limits: &Limits) -> Result<Parsed> {
    // Recovery goes by where an error is in the text, which not every anchor keeps.
    let source = Source::new(text, Anchor::File(FileId(0)), limits);
    let anchored = |mut fault: Fault| {
        fault.span = fault.span.and_then(|span| anchor.span(span.range));
        fault
    };
    let mut parser = Parser {
        cursor: Cursor::new(source),
        scanner: Scanner::for_file(source),
        extents: Extents::new(text),
        errors: Vec::new(),
        depth: 0,
        has_unclosed_block: false,
        follows_indentation: false,
        has_given_up: false,
    };
    let body = parser.body(None).map_err(anchored)?;
    parser.errors.sort_by_key(offset_of);
    parser.errors.dedup_by_key(|fault| offset_of(fault));
    Ok(Parsed { body, errors: parser.errors.into_iter().map(anchored).collect() })
}

/// As [`parse_file`], for a text that is of no use unless it is whole.
pub(crate) fn parse_body(text: &str, anchor: Anchor, limits: &Limits) -> Result<Body> {
    let Parsed { body, errors } = parse_file(text, anchor, limits)?;
    errors.into_iter().next().map_or(Ok(body), Err)
}

fn offset_of(fault: &Fault) -> usize {
    fault.span.map_or(0, |span| span.range.start as usize)
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    scanner: Scanner<'a>,
    extents: Extents,
    errors: Vec<Fault>,
    /// How many blocks are open.
    depth: u32,
    has_unclosed_block: bool,
    /// A `}` is missing somewhere in this top-level block, and only indentation can tell where.
    follows_indentation: bool,
    has_given_up: bool,
}

/// The attributes and blocks of a body so far.
#[derive(Default)]
struct Items {
    body: Body,
    /// Kept only for a body too long to search.
    names: HashSet<Str, FixedState>,
    /// Lines that hold only a name, each taken for an attribute whose value is still to come.
    unfinished: Vec<Attribute>,
}

impl Items {
    /// False if the name is taken.
    fn add(&mut self, attribute: Attribute) -> bool {
        const MOST_SEARCHED: usize = 32;
        let attributes = &mut self.body.attributes;
        let is_new = !attributes.iter().take(MOST_SEARCHED).any(|other| other.name == attribute.name)
            && (attributes.len() < MOST_SEARCHED || self.names.insert(attribute.name.clone()));
        if is_new {
            attributes.push(attribute);
        }
        is_new
    }
}

impl<'a> Parser<'a> {
    /// Keeps a syntax error. Any other fault ends the parse.
    fn note(&mut self, fault: Fault) -> Result<()> {
        const MOST_ERRORS: usize = 100;
        if !fault.is(&codes::SYNTAX) {
            return Err(fault);
        }
        // A comment that is never closed takes the rest of the file.
        let is_last = self.cursor.source.text.get(offset_of(&fault)..).is_some_and(|rest| rest.starts_with("/*"));
        if !self.has_given_up {
            self.errors.push(fault);
        }
        if is_last || self.errors.len() >= MOST_ERRORS {
            self.give_up();
        }
        Ok(())
    }

    fn give_up(&mut self) {
        (self.has_given_up, self.cursor.at) = (true, self.cursor.source.text.len());
    }

    /// Moves past the item that starts at `start`.
    fn skip(&mut self, start: Cursor) {
        match self.extents.end(start).filter(|_| !self.has_given_up) {
            Some(end) => self.cursor.at = end,
            None => self.give_up(),
        }
    }

    /// The items of the file, or of the block that starts at `header`.
    fn body(&mut self, header: Option<Cursor>) -> Result<Body> {
        let (mut items, mut is_all_known) = (Items::default(), header.is_none());
        loop {
            self.cursor.skip_lines().or_else(|fault| self.note(fault))?;
            if self.cursor.peek().is_none() || header.is_some_and(|header| self.ends_block(header)) {
                for attribute in std::mem::take(&mut items.unfinished) {
                    items.add(attribute);
                }
                return Ok(items.body);
            }
            let start = self.cursor;
            let beginning = std::mem::take(&mut is_all_known).then(|| Beginning::through_block_at(start)).flatten();
            if let Some((beginning, (block, terms))) = beginning.and_then(|it| Some((it, it.recall()?))) {
                items.body.blocks.push(block);
                (self.cursor.at, self.scanner.terms, is_all_known) = (beginning.text.len(), terms, true);
            } else if let Err(fault) = self.item(&mut items) {
                self.note(fault)?;
                self.skip(start);
            } else if !matches!(self.cursor.peek(), None | Some(b'\n')) {
                let is_closer = self.cursor.peek() == Some(b'}');
                self.note(self.cursor.expected(if is_closer { "a line break" } else { "the end of the line" }))?;
                if !is_closer {
                    self.skip(self.cursor);
                }
            } else if let (Some(beginning), Some(block)) = (beginning, items.body.blocks.last())
                && beginning.text.len() == self.cursor.at
                && block.range.start as usize == start.at
                && self.errors.is_empty()
            {
                beginning.remember(block, self.scanner.terms);
            }
        }
    }

    fn ends_block(&self, header: Cursor) -> bool {
        // Where nothing is indented, a line that is level with a nested block is still inside it.
        let is_outside = || {
            let own = header.indentation();
            self.cursor.indentation() <= own && (own > 0 || self.depth == 1)
        };
        self.cursor.peek() == Some(b'}') || (self.follows_indentation && is_outside())
    }

    fn item(&mut self, items: &mut Items) -> Result<()> {
        let (start, source) = (self.cursor, self.cursor.source);
        let range = self.cursor.name().ok_or_else(|| start.expected("the name of an argument or block"))?;
        let name = lower::name(&source, range)?;
        self.cursor.skip_space()?;
        if self.cursor.eat(b'=').is_some() {
            let value = self.value(start)?;
            if !items.add(Attribute { name, range, value }) {
                self.note(source.set_twice(range.of(source.text), range))?;
            }
            return Ok(());
        }
        if matches!(self.cursor.peek(), None | Some(b'\n')) {
            let value = Expr::broken(Range { start: range.end, end: range.end });
            items.unfinished.push(Attribute { name: name.clone(), range, value });
        }
        let (labels, range) = self.labels(range)?;
        let expected = if labels.is_empty() { "`=` or `{`" } else { "`{` after the labels of the block" };
        let open = self.cursor.eat(b'{').ok_or_else(|| self.cursor.expected(expected))?;
        let body = if self.depth == 0 { self.top_block(start, open) } else { self.block(start, open) }?;
        items.body.blocks.push(Block { kind: name, labels, range, body });
        self.cursor.skip_space()
    }

    /// The labels, and `header` widened to them.
    fn labels(&mut self, mut header: Range) -> Result<(Vec<Str>, Range)> {
        let (source, mut labels) = (self.cursor.source, Vec::new());
        while let Some(label) = self.scanner.label(&mut self.cursor)? {
            let is_quoted = source.first_byte(label) == Some(b'"');
            labels.push(if is_quoted { lower::string(&source, label) } else { lower::name(&source, label) }?);
            header = header.to(label);
            self.cursor.skip_space()?;
        }
        Ok((labels, header))
    }

    /// A block that lacks a `}` takes in the rest of the file, so it is then read again by its indentation.
    fn top_block(&mut self, header: Cursor<'a>, open: Range) -> Result<Body> {
        let (inside, errors, terms) = (self.cursor, self.errors.len(), self.scanner.terms);
        let body = self.block(header, open)?;
        if !std::mem::take(&mut self.has_unclosed_block) || self.has_given_up {
            return Ok(body);
        }
        if self.extents.spend(self.cursor.at - inside.at).is_none() {
            return Ok(body);
        }
        self.errors.truncate(errors);
        (self.cursor, self.scanner.terms, self.follows_indentation) = (inside, terms, true);
        let body = self.block(header, open);
        (self.follows_indentation, self.has_unclosed_block) = (false, false);
        body
    }

    fn block(&mut self, header: Cursor<'a>, open: Range) -> Result<Body> {
        self.scanner.count_term(open)?;
        self.cursor.source.check_depth(self.depth + 1, open)?;
        self.cursor.skip_space()?;
        self.depth += 1;
        let body = match self.cursor.peek() {
            None | Some(b'\n') => self.lines_of_block(header, open),
            _ => self.line_of_block(header, open),
        };
        self.depth -= 1;
        body
    }

    fn lines_of_block(&mut self, header: Cursor, open: Range) -> Result<Body> {
        let body = self.body(Some(header))?;
        let is_of_outer_block = self.follows_indentation && self.cursor.indentation() < header.indentation();
        if is_of_outer_block || self.cursor.eat(b'}').is_none() {
            self.has_unclosed_block = true;
            self.note(self.cursor.never_closed(open))?;
            self.cursor.back_to_line_break();
        }
        Ok(body)
    }

    /// `{}` or `{ name = value }`.
    fn line_of_block(&mut self, header: Cursor<'a>, open: Range) -> Result<Body> {
        const HELP: &str = "a block on one line holds at most one argument; otherwise break the line after `{`";
        let (mut body, source) = (Body::default(), self.cursor.source);
        if let Some(range) = self.cursor.name() {
            self.cursor.skip_space()?;
            self.cursor.eat(b'=').ok_or_else(|| self.cursor.expected("`=`").help(HELP.to_owned()))?;
            let (name, errors) = (lower::name(&source, range)?, self.errors.len());
            body.attributes.push(Attribute { name, range, value: self.value(header)? });
            if self.errors.len() > errors {
                self.skip(header);
                return Ok(body);
            }
        }
        if self.cursor.eat(b'}').is_none() {
            let is_at_end = self.cursor.peek().is_none();
            let expected = || self.cursor.expected("`}`").help(HELP.to_owned());
            self.note(if is_at_end { self.cursor.never_closed(open) } else { expected() })?;
            self.skip(header);
        }
        Ok(body)
    }

    /// The value of the attribute that starts at `start`.
    fn value(&mut self, start: Cursor<'a>) -> Result<Expr> {
        let (begin, terms) = (self.cursor, self.scanner.terms);
        // An open bracket in the value may have taken the `}` that the block is missing.
        let fault = match self.expression(begin) {
            Ok(value) if !self.follows_indentation || self.cursor.indentation() >= start.indentation() => {
                return Ok(value);
            }
            Err(fault) if !fault.is(&codes::SYNTAX) => return Err(fault),
            other => other.err(),
        };
        self.scanner.terms = terms;
        let (errors, end) = (self.errors.len(), self.extents.end(start));
        let value = end.map(|end| self.recovered(begin.up_to(end))).transpose()?.flatten();
        if let Some(fault) = fault.filter(|_| self.errors.len() == errors) {
            self.note(fault)?;
        }
        match end.filter(|_| !self.has_given_up) {
            Some(end) if value.is_none() => self.cursor.at = end,
            Some(_) => {}
            None => self.give_up(),
        }
        Ok(value.unwrap_or_else(|| Expr::broken(Range::new(begin.at, self.cursor.at))))
    }

    /// Reads a value again and again, each time without the item of an object in which it last failed.
    fn recovered(&mut self, begin: Cursor<'a>) -> Result<Option<Expr>> {
        let (terms, mut skipped) = (self.scanner.terms, 0);
        self.scanner.recovery = Some(Recovery::new(std::mem::take(&mut self.extents)));
        let value = loop {
            let fault = match self.expression(begin) {
                Ok(value) => break Some(value),
                Err(fault) => fault,
            };
            let (offset, length) = (offset_of(&fault), begin.rest().len());
            self.scanner.terms = terms;
            // A bracket before the item that was passed over may have lost its partner with it.
            if offset >= skipped || !fault.is_unclosed {
                self.note(fault)?;
            }
            skipped = offset;
            let recovery = self.scanner.recovery.as_mut().filter(|_| !self.has_given_up);
            if recovery.and_then(|recovery| recovery.skip_item_at(offset, length)).is_none() {
                break None;
            }
        };
        if let Some(recovery) = self.scanner.recovery.take() {
            self.extents = recovery.extents;
            recovery.errors.into_iter().try_for_each(|fault| self.note(fault))?;
        }
        Ok(value)
    }

    fn expression(&mut self, begin: Cursor<'a>) -> Result<Expr> {
        let skeleton = self.scanner.attribute_value(begin, self.depth)?;
        self.cursor.at = skeleton.end;
        self.cursor.skip_space()?;
        lower::expression(skeleton)
    }
}
