//! Many files of a tree start with the same blocks, such as their `include`s, which are parsed once for each thread.
//!
//! A block is known by all the text up to its end, so its ranges hold in every file that has it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::ast::Block;
use super::cursor::Cursor;
use crate::limits::Limits;

const LONGEST_KEPT: usize = 1 << 10;
const MOST_BYTES_KEPT: usize = 32 << 10;
const MOST_SEEN: usize = 256;

/// The text of a file up to the line break after a block.
#[derive(Clone, Copy)]
pub(super) struct Beginning<'a> {
    pub text: &'a str,
    limits: &'a Limits,
}

#[derive(Default)]
struct Known {
    /// Each with the number of terms up to its end.
    blocks: HashMap<String, (Block, u64), FixedState>,
    bytes: usize,
    /// Those under which the blocks were accepted.
    limits: Limits,
    /// The hashes of beginnings that were met once, as most are.
    seen: Vec<u64>,
}

thread_local! {
    static KNOWN: RefCell<Known> = RefCell::default();
}

impl<'a> Beginning<'a> {
    /// Up to where the block at `cursor` seems to end.
    pub fn through_block_at(cursor: Cursor<'a>) -> Option<Self> {
        let (text, limits) = (cursor.source.text, cursor.source.limits);
        let near = text.as_bytes().get(cursor.at..text.len().min(LONGEST_KEPT))?;
        let brace = memchr::memchr_iter(b'}', near).find(|at| near[..*at].ends_with(b"\n"))?;
        let end = cursor.at + brace + 1;
        (text.as_bytes().get(end) == Some(&b'\n')).then(|| Self { text: &text[..end], limits })
    }

    pub fn recall(self) -> Option<(Block, u64)> {
        KNOWN.with_borrow(|known| known.blocks.get(self.text).filter(|_| known.limits == *self.limits).cloned())
    }

    /// `block` ends this text, which has no error.
    pub fn remember(self, block: &Block, terms: u64) {
        let hash = FixedState::default().hash_one(self.text);
        KNOWN.with_borrow_mut(|known| {
            if known.bytes > MOST_BYTES_KEPT || known.limits != *self.limits {
                *known = Known { limits: self.limits.clone(), ..Known::default() };
            }
            known.seen.resize(MOST_SEEN, 0);
            if std::mem::replace(&mut known.seen[hash as usize % MOST_SEEN], hash) == hash {
                known.bytes += self.text.len();
                known.blocks.insert(self.text.to_owned(), (block.clone(), terms));
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::{Anchor, FileId};
    use crate::syntax::parse_file;

    #[test]
    fn a_known_beginning_changes_no_tree_and_no_error() {
        let start = "# A note\ninclude \"a\" {\n  path = f([[1]])\n}\n\nb {\n  c = <<E\n}\nE\n}\n";
        let texts = ["", "d = 1\n", "e {\n", "}\n", "f = [\n"].map(|rest| [start, rest].concat());
        let parsed = |text: &str, limits: &Limits| {
            format!("{:?}", parse_file(text, Anchor::File(FileId(0)), limits).map(|it| (it.body, it.errors)))
        };
        for limits in [Limits::default(), Limits { nesting: 2, ..Limits::default() }] {
            for text in &texts {
                KNOWN.take();
                let fresh = parsed(text, &limits);
                texts.iter().for_each(|other| drop(parsed(other, &Limits::default())));
                assert_eq!(KNOWN.with_borrow(|known| known.blocks.len()), 1);
                assert_eq!(parsed(text, &limits), fresh);
            }
        }
    }
}
