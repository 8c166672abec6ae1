//! The text being parsed, and the faults that point into it.

use crate::diagnostic::{Anchor, Fault, Range, Result, codes};
use crate::limits::Limits;

/// The deepest nesting that hcl-rs reads.
pub(super) const MAX_DEPTH: u32 = 64;

#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub text: &'a str,
    /// Where reading starts.
    pub start: usize,
    pub limits: &'a Limits,
    /// Whether `%{` opens a directive. In HCL 1 it is text.
    pub directives: bool,
    /// The text stops at the end of a line that is not the file's last.
    pub is_cut: bool,
    /// All of it is ASCII, so that no name needs to be normalized.
    pub is_ascii: bool,
    anchor: Anchor,
    /// For text that was decoded from a string, whose offsets mean nothing in the file: the range of that string.
    pin: Option<Range>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str, anchor: Anchor, limits: &'a Limits) -> Self {
        let start = text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len();
        Self { text, start, limits, directives: true, is_cut: false, is_ascii: text.is_ascii(), anchor, pin: None }
    }

    pub fn pinned(self, range: Range) -> Self {
        Self { pin: Some(range), ..self }
    }

    /// The same source, to be read only within `range`.
    pub fn part(self, range: Range) -> Self {
        Self { text: self.text.get(..range.end as usize).unwrap_or(self.text), start: range.start as usize, ..self }
    }

    pub fn cut_at(self, end: usize) -> Self {
        let text = self.text.get(..end).unwrap_or(self.text);
        let text = if text.len() < self.text.len() { text.strip_suffix('\r').unwrap_or(text) } else { text };
        Self { text, is_cut: self.is_cut || text.len() < self.text.len(), ..self }
    }

    pub fn without_directives(self) -> Self {
        Self { directives: false, ..self }
    }

    /// `range` of the text as a range of the file.
    pub fn place(&self, range: Range) -> Range {
        self.pin.unwrap_or(range)
    }

    pub fn first_byte(&self, range: Range) -> Option<u8> {
        self.text.as_bytes().get(range.start as usize).copied()
    }

    pub fn locate(&self, fault: Fault, range: Range) -> Fault {
        fault.at(self.anchor.span(self.place(range)))
    }

    #[cold]
    pub fn error(&self, range: Range, message: impl Into<String>) -> Fault {
        self.locate(Fault::new(&codes::SYNTAX, message), range)
    }

    #[cold]
    pub fn set_twice(&self, name: &str, range: Range) -> Fault {
        self.error(range, format!("the argument `{name}` is set twice"))
    }

    /// Refuses the bracket at `range` if it opens level `depth` and that is one too many.
    pub fn check_depth(&self, depth: u32, range: Range) -> Result<()> {
        if depth > self.limits.nesting {
            return Err(self.locate(Fault::limit("this is nested too deeply", "nesting", self.limits.nesting), range));
        }
        if depth > MAX_DEPTH { Err(self.too_deep(range)) } else { Ok(()) }
    }

    pub fn too_deep(&self, range: Range) -> Fault {
        let message = format!("this is nested too deeply (the limit `nesting` is at most {MAX_DEPTH} for syntax)");
        self.locate(Fault::new(&codes::LIMIT_EXCEEDED, message), range)
    }

    #[cold]
    pub fn too_dense(&self, range: Range) -> Fault {
        self.locate(Fault::limit("this text has too many terms", "value_size", self.limits.value_size), range)
    }

    /// Refuses the object that opens at `range` if `keys` are too many.
    pub fn check_keys(&self, keys: usize, range: Range) -> Result<()> {
        let limit = self.limits.object_keys;
        if keys > limit as usize {
            return Err(self.locate(Fault::limit("this object has too many keys", "object_keys", limit), range));
        }
        Ok(())
    }
}
