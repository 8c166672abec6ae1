//! HCL that is not UTF-8. The tools never decode a comment, so one that was saved in Latin-1 does no harm.

/// The text of an HCL file with `?` for each byte that is not UTF-8, which keeps every offset. If one of those bytes is
/// outside a comment, its offset.
pub(crate) fn mend_comments(bytes: &[u8]) -> Result<String, usize> {
    let (mut text, mut comments) = (String::with_capacity(bytes.len()), Comments { bytes, at: 0, open: Vec::new() });
    let mut comment = 0..0;
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for _ in chunk.invalid() {
            let offset = text.len();
            while comment.end <= offset {
                comment = comments.next().ok_or(offset)?;
            }
            if offset < comment.start {
                return Err(offset);
            }
            text.push('?');
        }
    }
    Ok(text)
}

/// Finds the comments of HCL 1 or 2. Unlike the scanner it checks no grammar, so that a syntax error elsewhere in the
/// file is still reported as one.
struct Comments<'a> {
    bytes: &'a [u8],
    at: usize,
    /// What encloses `at`, innermost last.
    open: Vec<Open<'a>>,
}

#[derive(Clone, Copy)]
enum Open<'a> {
    /// `{`, `${` or `%{`.
    Brace,
    Quote,
    Heredoc {
        marker: &'a [u8],
    },
}

impl Iterator for Comments<'_> {
    type Item = std::ops::Range<usize>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (start, rest) = (self.at, self.bytes.get(self.at..).filter(|rest| !rest.is_empty())?);
            let is_text = matches!(self.open.last(), Some(Open::Quote | Open::Heredoc { .. }));
            let length = match rest {
                _ if is_text => None,
                [b'#', ..] | [b'/', b'/', ..] => Some(first_line(rest).len()),
                [b'/', b'*', inside @ ..] => {
                    Some(memchr::memmem::find(inside, b"*/").map_or(rest.len(), |end| end + 4))
                }
                _ => None,
            };
            self.at += length.unwrap_or_else(|| if is_text { self.text_token() } else { self.code_token() });
            if length.is_some() {
                return Some(start..self.at);
            }
        }
    }
}

impl Comments<'_> {
    /// Notes what the next token outside strings opens or closes, and gives its length.
    fn code_token(&mut self) -> usize {
        match &self.bytes[self.at..] {
            [b'"', ..] => self.open.push(Open::Quote),
            [b'{', ..] => self.open.push(Open::Brace),
            [b'}', ..] => drop(self.open.pop()),
            [b'<', b'<', rest @ ..] => {
                let line = first_line(rest);
                self.open.push(Open::Heredoc { marker: line.strip_prefix(b"-").unwrap_or(line).trim_ascii() });
                return "<<".len() + line.len();
            }
            _ => {}
        }
        1
    }

    /// The same inside a string or a heredoc.
    fn text_token(&mut self) -> usize {
        match (&self.bytes[self.at..], self.open.last()) {
            ([b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..], _) => 3,
            ([b'$' | b'%', b'{', ..], _) => {
                self.open.push(Open::Brace);
                2
            }
            ([b'\\', ..], Some(Open::Quote)) => 2,
            ([b'"' | b'\n', ..], Some(Open::Quote)) => {
                self.open.pop();
                1
            }
            ([b'\n', rest @ ..], Some(Open::Heredoc { marker })) if first_line(rest).trim_ascii() == *marker => {
                self.open.pop();
                1
            }
            _ => 1,
        }
    }
}

fn first_line(bytes: &[u8]) -> &[u8] {
    &bytes[..memchr::memchr(b'\n', bytes).unwrap_or(bytes.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn latin1(text: &str) -> Vec<u8> {
        text.chars().map(|character| character as u8).collect()
    }

    #[test]
    fn a_comment_may_hold_any_byte() {
        for text in [
            "# é",
            "a = 1 // éé\r\n# Ã",
            "/* \"é\n é */ a = \"\\\"\" # é",
            "a = \"${ { b = 1 }.b /* é */ }\" # é",
            "a = \"$${\" # é",
            "a = <<-E\r\n\"\r\n  E\r\n# é",
            "a = <<E\nE\n# é",
            "a = <<E\n${\n1 # é\n}\nE\n",
            "a = \"not closed\n# é",
        ] {
            assert_eq!(mend_comments(&latin1(text)), Ok(text.replace(['é', 'Ã'], "?")), "{text}");
        }
    }

    #[test]
    fn nothing_else_may() {
        for text in [
            "é = 1",
            "a = \"# é\"",
            "a = \"\\\" // é\"",
            "a = \"${ {} } /* é */\"",
            "a = \"${f(\"# é\")}\"",
            "a = <<E\nE2\n# é\nE\n",
            "# è\n/**/é # è",
        ] {
            let bytes = latin1(text);
            assert_eq!(mend_comments(&bytes).err(), bytes.iter().position(|byte| *byte == 0xe9), "{text}");
        }
    }
}
