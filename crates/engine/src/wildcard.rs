//! Patterns for keys, names and units.

/// Text in which `*` matches any run of characters, anchored at both ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Glob {
    /// The literal text around the wildcards, so one more than there are wildcards.
    pieces: Vec<String>,
}

impl Glob {
    /// A `%` at the end is a wildcard too. A backslash makes `*`, `%` or another backslash literal.
    pub fn parse(pattern: &str) -> Self {
        let (mut pieces, mut piece) = (Vec::new(), String::new());
        let mut characters = pattern.chars().peekable();
        while let Some(character) = characters.next() {
            match character {
                '\\' => piece.push(characters.next_if(|next| matches!(next, '*' | '%' | '\\')).unwrap_or('\\')),
                '*' => pieces.push(std::mem::take(&mut piece)),
                '%' if characters.peek().is_none() => pieces.push(std::mem::take(&mut piece)),
                _ => piece.push(character),
            }
        }
        pieces.push(piece);
        Self { pieces }
    }

    /// With no other wildcard than `*`, and no escapes.
    pub fn of_stars(pattern: &str) -> Self {
        Self { pieces: pattern.split('*').map(str::to_owned).collect() }
    }

    pub fn literal(text: &str) -> Self {
        Self { pieces: vec![text.to_owned()] }
    }

    pub fn starting_with(prefix: &str) -> Self {
        Self { pieces: vec![prefix.to_owned(), String::new()] }
    }

    pub fn as_literal(&self) -> Option<&str> {
        if let [only] = self.pieces.as_slice() { Some(only) } else { None }
    }

    /// The text before the wildcard, if there is only one and it comes last.
    pub fn as_prefix(&self) -> Option<&str> {
        match self.pieces.as_slice() {
            [prefix, end] if end.is_empty() => Some(prefix),
            _ => None,
        }
    }

    pub fn matches(&self, text: &str) -> bool {
        let [first, middle @ .., last] = self.pieces.as_slice() else { return self.as_literal() == Some(text) };
        let inner = text.strip_prefix(first.as_str()).and_then(|rest| rest.strip_suffix(last.as_str()));
        inner.is_some_and(|inner| {
            middle.iter().try_fold(inner, |rest, piece| Some(rest.split_once(piece.as_str())?.1)).is_some()
        })
    }

    /// The text that [`Glob::parse`] reads back as this pattern.
    pub fn pattern(&self) -> String {
        let escaped = self.pieces.iter().map(|piece| piece.replace('\\', "\\\\").replace('*', "\\*"));
        let pattern = escaped.collect::<Vec<_>>().join("*");
        pattern.strip_suffix('%').map_or_else(|| pattern.clone(), |start| format!("{start}\\%"))
    }
}
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_is_anchored_and_can_hold_a_literal_star() {
        for (pattern, text, matches) in [
            ("k8s.io/*", "k8s.io/a/b", true),
            ("k8s.io/*", "k8s.io/", true),
            ("k8s.io/*", "x/k8s.io/a", false),
            ("k8s.io/%", "k8s.io/a", true),
            ("a%b", "axb", false),
            ("ab*ba", "aba", false),
            ("*a*b*", "xbxa", false),
            ("A*", "a", false),
            (r"a\*", "a*", true),
            (r"a\*", "ab", false),
            (r"100\%", "1000", false),
            (r"c:\d", r"c:\d", true),
        ] {
            let glob = Glob::parse(pattern);
            assert_eq!(glob.matches(text), matches, "{pattern} on {text}");
            assert_eq!(Glob::parse(&glob.pattern()), glob);
        }
    }
}
