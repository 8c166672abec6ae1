//! Globs for paths: `*`, `**`, `?`, `[a-z]` and escapes.

use std::str::Chars;

use super::{Glob, Token};

/// How a dialect writes `[...]`.
#[derive(Clone, Copy)]
pub(crate) struct Classes {
    /// Each of these, as the first character, turns the class round.
    pub negations: &'static [char],
    /// Whether a `-` that is not inside a range is itself. Otherwise it is an error.
    pub has_plain_dash: bool,
}

impl Glob {
    /// `*` and `?` stop at a `/`, and `**` does not. None if a class or an escape is incomplete.
    pub fn of_path(pattern: &str, classes: Classes) -> Option<Self> {
        let (mut glob, mut rest) = (Self::default(), pattern.chars());
        while let Some(character) = rest.next() {
            match character {
                '*' if rest.as_str().starts_with('*') => {
                    rest.next();
                    glob.push_any_text();
                }
                '*' => glob.tokens.push(Token::AnyName),
                '?' => glob.tokens.push(Token::Class { ranges: vec![('/', '/')], negated: true }),
                '[' => glob.tokens.push(classes.read(&mut rest)?),
                _ => glob.push(unescaped(character, &mut rest)?),
            }
        }
        Some(glob)
    }
}

impl Classes {
    /// Reads what follows a `[`.
    fn read(self, rest: &mut Chars) -> Option<Token> {
        let (negated, mut ranges) = (rest.as_str().starts_with(self.negations), Vec::new());
        let mut next = rest.nth(negated.into())?;
        while next != ']' {
            if next == '-' && !self.has_plain_dash {
                return None;
            }
            let first = unescaped(next, rest)?;
            let is_range = rest.as_str().starts_with('-') && !rest.as_str().starts_with("-]");
            ranges.push((first, if is_range { unescaped(rest.nth(1)?, rest)? } else { first }));
            next = rest.next()?;
        }
        (!ranges.is_empty()).then_some(Token::Class { ranges, negated })
    }
}

fn unescaped(first: char, rest: &mut Chars) -> Option<char> {
    if first == '\\' { rest.next() } else { Some(first) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_double_star_or_a_class_passes_a_slash() {
        let glob = |pattern| Glob::of_path(pattern, Classes { negations: &['!'], has_plain_dash: true });
        for (pattern, text, matches) in [
            ("*.txt", "a.txt", true),
            ("*.txt", "d/a.txt", false),
            ("**.txt", "d/a.txt", true),
            ("**/*.txt", "a.txt", false),
            ("**/a*b/*", "x/a/a1b/é", true),
            ("a?b", "aéb", true),
            ("a?b", "a/b", false),
            ("*[!a]*x", "b/x", true),
            ("[a-c-]*", "-1", true),
            ("[!a-c]*", "b1", false),
            (r"\*[\]]", "*]", true),
            ("*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*b*", &"a".repeat(200), false),
        ] {
            assert_eq!(glob(pattern).unwrap().matches(text), matches, "{pattern} on {text}");
        }
        for incomplete in ["[a", "[]", "[a-", "a\\"] {
            assert_eq!(glob(incomplete), None, "{incomplete}");
        }
    }
}
