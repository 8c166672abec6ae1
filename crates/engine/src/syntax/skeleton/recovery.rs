//! Which items of objects are passed over, so that one broken line of `inputs` does not cost the others.

use crate::diagnostic::{Fault, Range};
use crate::syntax::cursor::Cursor;
use crate::syntax::extent::Extents;

pub(in crate::syntax) struct Recovery {
    pub extents: Extents,
    /// Those that the last attempt could read past.
    pub errors: Vec<Fault>,
    /// The items with a line of their own that the last attempt entered, in source order.
    entered: Vec<Range>,
    broken: Vec<Range>,
}

/// What to do with an item.
pub(super) enum Item {
    /// Read it no further than this offset.
    Confined(usize),
    /// Go on at this offset.
    Broken(usize),
}

impl Recovery {
    pub fn new(extents: Extents) -> Self {
        Self { extents, errors: Vec::new(), entered: Vec::new(), broken: Vec::new() }
    }

    /// None for an item that shares its line with what comes before it.
    pub(super) fn enter(&mut self, start: Cursor) -> Option<Item> {
        if let Some(item) = self.broken.iter().find(|item| item.start as usize == start.at) {
            return Some(Item::Broken(item.end as usize));
        }
        let end = self.extents.end(Some(start).filter(Cursor::starts_line)?)?;
        self.entered.push(Range::new(start.at, end));
        Some(Item::Confined(end))
    }

    /// An item that was passed over may have taken the bracket with it, and has an error of its own.
    pub(super) fn note_unclosed(&mut self, fault: Fault) {
        self.errors.extend(self.broken.is_empty().then_some(fault));
    }

    /// Has the next attempt, which reads `length` bytes, pass over the innermost item at `offset`. None if there is
    /// no such item, or no time for the attempt.
    pub fn skip_item_at(&mut self, offset: usize, length: usize) -> Option<()> {
        let item = self.entered.drain(..).rfind(|item| (item.start as usize..=item.end as usize).contains(&offset))?;
        self.broken.push(item);
        self.extents.spend(length).map(|()| self.errors.clear())
    }
}
