//! The one matcher behind every kind of glob.
//!
//! Four dialects are read into it: the `*` of our own rules, `fileset`, the patterns of Terragrunt's copy, and
//! `mark_glob_as_read`. They differ in what is special and in how folders are searched, which their callers decide.

mod braces;
mod paths;

pub(crate) use braces::{Braces, UnbalancedBrace};
pub(crate) use paths::Classes;

/// A pattern that is anchored at both ends.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Glob {
    /// No two texts and no two [`Token::AnyText`] are neighbours.
    tokens: Vec<Token>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Token {
    Text(String),
    /// Any run of characters.
    AnyText,
    /// Any run of characters without a `/`.
    AnyName,
    /// One character that is in the ranges, or with `negated` outside them.
    Class {
        ranges: Vec<(char, char)>,
        negated: bool,
    },
}

impl Glob {
    /// The dialect of rules: `*` is any text, and so is a `%` at the end. A backslash makes `*`, `%` or another
    /// backslash literal.
    pub fn parse(pattern: &str) -> Self {
        let (mut glob, mut characters) = (Self::default(), pattern.chars().peekable());
        while let Some(character) = characters.next() {
            match character {
                '\\' => glob.push(characters.next_if(|next| matches!(next, '*' | '%' | '\\')).unwrap_or('\\')),
                '*' => glob.push_any_text(),
                '%' if characters.peek().is_none() => glob.push_any_text(),
                _ => glob.push(character),
            }
        }
        glob
    }

    /// With no other wildcard than `*`, and no escapes.
    pub fn of_stars(pattern: &str) -> Self {
        let mut glob = Self::default();
        pattern
            .chars()
            .for_each(|character| if character == '*' { glob.push_any_text() } else { glob.push(character) });
        glob
    }

    pub fn literal(text: &str) -> Self {
        Self { tokens: Vec::from_iter((!text.is_empty()).then(|| Token::Text(text.to_owned()))) }
    }

    pub fn starting_with(prefix: &str) -> Self {
        let mut glob = Self::literal(prefix);
        glob.push_any_text();
        glob
    }

    fn push(&mut self, character: char) {
        match self.tokens.last_mut() {
            Some(Token::Text(text)) => text.push(character),
            _ => self.tokens.push(Token::Text(character.into())),
        }
    }

    fn push_any_text(&mut self) {
        if self.tokens.last() != Some(&Token::AnyText) {
            self.tokens.push(Token::AnyText);
        }
    }

    pub fn as_literal(&self) -> Option<&str> {
        literal(&self.tokens)
    }

    /// The text before the wildcard, if there is only one and it comes last.
    pub fn as_prefix(&self) -> Option<&str> {
        if let [before @ .., Token::AnyText] = self.tokens.as_slice() { literal(before) } else { None }
    }

    /// How many comparisons each character of a text may take.
    pub fn states(&self) -> u64 {
        let states = |token: &Token| if let Token::Class { ranges, .. } = token { ranges.len() } else { 1 };
        self.tokens.iter().map(states).sum::<usize>() as u64
    }

    /// A pattern with no other wildcard than [`Token::AnyText`] takes linear time.
    pub fn matches(&self, mut text: &str) -> bool {
        let mut tokens = self.tokens.as_slice();
        loop {
            let (rest, remaining) = match tokens {
                [] => return text.is_empty(),
                [Token::AnyText] => return true,
                [Token::AnyName] => return !text.contains('/'),
                [Token::Text(start), rest @ ..] => (rest, text.strip_prefix(start.as_str())),
                [rest @ .., Token::Text(end)] => (rest, text.strip_suffix(end.as_str())),
                [Token::AnyText, Token::Text(inner), Token::AnyText, ..] => {
                    (&tokens[2..], text.split_once(inner.as_str()).map(|(_, after)| after))
                }
                _ => return matches_any_way(tokens, text),
            };
            let Some(remaining) = remaining else { return false };
            (tokens, text) = (rest, remaining);
        }
    }

    /// For a pattern of the rules' dialect, the text that [`Glob::parse`] reads back as it.
    pub fn pattern(&self) -> String {
        let spelt = self.tokens.iter().map(|token| match token {
            Token::Text(text) => text.replace('\\', "\\\\").replace('*', "\\*"),
            _ => "*".to_owned(),
        });
        let pattern: String = spelt.collect();
        pattern.strip_suffix('%').map_or_else(|| pattern.clone(), |start| format!("{start}\\%"))
    }
}

fn literal(tokens: &[Token]) -> Option<&str> {
    match tokens {
        [] => Some(""),
        [Token::Text(text)] => Some(text),
        _ => None,
    }
}

/// Follows all the ways through `text` at once, so that no pattern takes exponential time.
fn matches_any_way(tokens: &[Token], text: &str) -> bool {
    // The offsets, in order, at which the tokens so far can end.
    let mut ends = vec![0];
    for token in tokens {
        let mut next = Vec::new();
        for start in ends {
            let rest = &text[start..];
            match token {
                Token::Text(wanted) => next.extend(rest.starts_with(wanted.as_str()).then_some(start + wanted.len())),
                Token::Class { ranges, negated } => {
                    let fits = |it: &char| ranges.iter().any(|(first, last)| (first..=last).contains(&it)) != *negated;
                    next.extend(rest.chars().next().filter(fits).map(|it| start + it.len_utf8()));
                }
                // A run from an earlier offset has come this far already.
                _ if next.last().is_some_and(|last| *last >= start) => {}
                Token::AnyText | Token::AnyName => {
                    let run = if *token == Token::AnyName { rest.split('/').next().unwrap_or(rest) } else { rest };
                    next.extend(run.char_indices().map(|(offset, _)| start + offset).chain([start + run.len()]));
                }
            }
        }
        ends = next;
    }
    ends.last() == Some(&text.len())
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
