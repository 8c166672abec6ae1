//! What an evaluation can learn from a path.

use crate::diagnostic::FileId;

/// One look at a path: at its content, at its entries, or only at whether it is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Read(u32);

impl Read {
    pub fn content(id: FileId) -> Self {
        Self(id.0 * 3)
    }

    pub fn listing(id: FileId) -> Self {
        Self(id.0 * 3 + 1)
    }

    pub fn probe(id: FileId) -> Self {
        Self(id.0 * 3 + 2)
    }

    pub fn id(self) -> FileId {
        FileId(self.0 / 3)
    }

    /// Its two places in a filter of 512 bits, each a word and a mask.
    pub fn bits(self) -> [(usize, u64); 2] {
        let mixed = self.0.wrapping_mul(0x9e37_79b1);
        [mixed >> 23, (mixed >> 14) & 511].map(|bit| (bit as usize / 64, 1 << (bit % 64)))
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}
