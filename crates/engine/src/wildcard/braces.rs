//! `{a,b}`, which every dialect that has it writes out into several patterns before any is matched.

/// A pattern, split round its first pair of braces.
pub(crate) struct Braces<'a> {
    before: &'a str,
    /// They may hold further braces.
    pub choices: Vec<&'a str>,
    after: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnbalancedBrace {
    Opening,
    Closing,
}

impl<'a> Braces<'a> {
    /// None if there are no braces outside classes and escapes. Unless `is_strict`, a stray `}` is plain text.
    pub fn first(pattern: &'a str, is_strict: bool) -> Result<Option<Self>, UnbalancedBrace> {
        let (mut cuts, mut depth, mut in_class) = (Vec::new(), 0, false);
        let mut bytes = pattern.bytes().enumerate();
        while let Some((offset, byte)) = bytes.next() {
            match byte {
                b'\\' => drop(bytes.next()),
                b'[' | b']' => in_class = byte == b'[',
                _ if in_class => {}
                b'}' if depth == 0 && is_strict => return Err(UnbalancedBrace::Closing),
                b'{' if depth > 0 => depth += 1,
                b'}' if depth > 1 => depth -= 1,
                b'{' => (cuts, depth) = (vec![offset], 1),
                b',' if depth == 1 => cuts.push(offset),
                b'}' if depth == 1 => {
                    cuts.push(offset);
                    let choices = cuts.windows(2).map(|cut| &pattern[cut[0] + 1..cut[1]]).collect();
                    return Ok(Some(Self { before: &pattern[..cuts[0]], choices, after: &pattern[offset + 1..] }));
                }
                _ => {}
            }
        }
        if depth > 0 { Err(UnbalancedBrace::Opening) } else { Ok(None) }
    }

    /// One pattern for each choice.
    pub fn patterns(&self) -> impl Iterator<Item = String> {
        self.choices.iter().map(|choice| [self.before, choice, self.after].concat())
    }
}
