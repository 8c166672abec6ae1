//! Places in source text.

/// A path that the engine has met. Ids depend on the order of evaluation, so they never reach an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FileId(pub u32);

/// Byte offsets into a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Range {
    pub start: u32,
    pub end: u32,
}

impl Range {
    pub fn new(start: usize, end: usize) -> Self {
        let narrow = |offset| u32::try_from(offset).unwrap_or(u32::MAX);
        Self { start: narrow(start), end: narrow(end) }
    }

    /// From the start of this range to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    /// The part of `text` that this range covers.
    pub fn of(self, text: &str) -> &str {
        text.get(self.start as usize..self.end as usize).unwrap_or_default()
    }
}

/// A range of a file. An empty range stands for the word that starts there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub file: FileId,
    pub range: Range,
}

/// Turns the ranges of one syntax tree into spans that a user can look up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Anchor {
    /// The text is this file.
    File(FileId),
    /// The text was computed, by a `generate` block say, so every range is reported at what computed it.
    Computed(Span),
    /// The text came with a request.
    Nowhere,
}

impl Anchor {
    pub fn span(self, range: Range) -> Option<Span> {
        match self {
            Self::File(file) => Some(Span { file, range }),
            Self::Computed(span) => Some(span),
            Self::Nowhere => None,
        }
    }
}
