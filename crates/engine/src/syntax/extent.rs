//! Where an attribute, a block or an item of an object ends, when it cannot be parsed.
//!
//! Brackets alone do not tell, since one may be what is missing. Indentation alone does not either, since it is free.
//! So an item takes the lines that are indented below it, and goes further only if its brackets close there.

use super::cursor::Cursor;

/// Finds the ends of items in one text, until reading it again and again has cost too much.
#[derive(Default)]
pub(super) struct Extents {
    bytes_left: usize,
}

impl Extents {
    pub fn new(text: &str) -> Self {
        const MOST_READINGS: usize = 256;
        const MOST_BYTES: usize = 4 << 20;
        Self { bytes_left: text.len().saturating_mul(MOST_READINGS).min(MOST_BYTES) }
    }

    /// Counts bytes that are read again. None once they are too many.
    pub fn spend(&mut self, bytes: usize) -> Option<()> {
        self.bytes_left = self.bytes_left.saturating_sub(bytes);
        (self.bytes_left > 0).then_some(())
    }

    /// The end of the last line of the item that starts at `start`, before the line break.
    pub fn end(&mut self, start: Cursor) -> Option<usize> {
        self.spend(1)?;
        let mut lines = Lines { cursor: start, open: Vec::new(), is_mismatched: false, searched: 0 };
        let end = lines.item_end(start.indentation());
        self.spend(lines.cursor.at - start.at + lines.searched).map(|()| end)
    }
}

struct Lines<'a> {
    cursor: Cursor<'a>,
    /// What would close each bracket and string that is open.
    open: Vec<u8>,
    /// A closing bracket has been met that is not the one due.
    is_mismatched: bool,
    /// Bytes in which the end of a heredoc was sought in vain.
    searched: usize,
}

impl Lines<'_> {
    fn item_end(&mut self, own: usize) -> usize {
        let (mut end, mut has_inner_lines) = (self.line(), false);
        while let Some((indentation, first)) = self.next_line() {
            let is_closer =
                matches!(first, b')' | b']' | b'}') && (has_inner_lines || self.open.last() == Some(&first));
            if indentation < own || (indentation == own && !is_closer) {
                return self.closed_later(own).unwrap_or(end);
            }
            (end, has_inner_lines) = (self.line(), indentation > own);
            if indentation == own && self.open.is_empty() {
                break;
            }
        }
        end
    }

    /// The end of the line on which the open brackets close, if they do so in order and not left of the item.
    fn closed_later(&mut self, own: usize) -> Option<usize> {
        while !self.open.is_empty() && !self.is_mismatched {
            let (indentation, first) = self.next_line()?;
            let end = self.line();
            if self.open.is_empty() && !self.is_mismatched {
                return (indentation >= own || first != b'}').then_some(end);
            }
        }
        None
    }

    /// Moves to the next token, and gives the indentation of its line and its first byte.
    fn next_line(&mut self) -> Option<(usize, u8)> {
        self.cursor.skip_lines().ok()?;
        Some((self.cursor.indentation(), self.cursor.peek()?))
    }

    /// Reads to the end of the line, or of the heredoc that it opens.
    fn line(&mut self) -> usize {
        let outside_strings = |open: &[u8]| open.iter().position(|due| *due == b'"').unwrap_or(open.len());
        let mut has_string = false;
        loop {
            let is_in_string = self.open.last() == Some(&b'"');
            if !is_in_string && self.cursor.skip_space().is_err() {
                self.cursor.at = self.cursor.source.text.len();
            }
            let length = match (is_in_string, self.cursor.rest()) {
                (_, [] | [b'\n', ..]) => break,
                (true, [b'\\', b'"' | b'\\', ..] | [b'$', b'$', ..] | [b'%', b'%', ..]) => 2,
                (true, [b'$' | b'%', b'{', ..]) => self.opened(b'}') + 1,
                (true, [b'"', ..]) => self.closed(b'"'),
                (true, _) => 1,
                (false, [b'"', ..]) => {
                    has_string = true;
                    self.opened(b'"')
                }
                (false, [b'(', ..]) => self.opened(b')'),
                (false, [b'[', ..]) => self.opened(b']'),
                (false, [b'{', ..]) => self.opened(b'}'),
                (false, [closer @ (b')' | b']' | b'}'), ..]) => self.closed(*closer),
                (false, [b'<', b'<', ..]) => self.heredoc_length(),
                (false, _) => 1,
            };
            self.cursor.at += length;
        }
        // No string goes on past its line.
        if has_string {
            self.open.truncate(outside_strings(&self.open));
        }
        self.cursor.at
    }

    fn opened(&mut self, closer: u8) -> usize {
        // Anything deeper is refused, and must not cost time.
        const DEEPEST: usize = 256;
        if self.open.len() < DEEPEST {
            self.open.push(closer);
        }
        1
    }

    fn closed(&mut self, closer: u8) -> usize {
        self.is_mismatched |= self.open.pop() != Some(closer);
        1
    }

    /// The bytes up to the end of the closing marker, or just the `<<` if there is none.
    fn heredoc_length(&mut self) -> usize {
        const ARROWS: usize = "<<".len();
        let (text, mut ahead) = (self.cursor.source.text, self.cursor);
        ahead.take(ARROWS);
        ahead.eat(b'-');
        let Some(marker) = ahead.name().filter(|_| self.searched == 0) else { return ARROWS };
        let mut end = ahead.at;
        for (index, line) in text.get(end..).unwrap_or_default().split('\n').enumerate() {
            end += line.len() + usize::from(index > 0);
            if index > 0 && line.trim() == marker.of(text) {
                return end - self.cursor.at;
            }
        }
        self.searched = end - self.cursor.at;
        ARROWS
    }
}
