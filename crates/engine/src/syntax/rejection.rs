//! Words for what could not be parsed. They never quote a string, which could be a secret.

use hcl::edit::parser::Error;

use super::skeleton::{Cursor, Skeleton};
use super::source::Source;
use crate::diagnostic::{Fault, Range, codes};

/// A token that does not belong where it is.
pub(super) struct Found {
    pub range: Range,
    pub words: String,
    pub help: Option<&'static str>,
}

pub(super) fn describe(mut cursor: Cursor) -> Found {
    let text = cursor.source.text;
    if let Some(name) = cursor.name() {
        return Found { range: name, words: format!("`{:.40}`", name.of(text)), help: None };
    }
    let Some(first) = text.get(cursor.at..).and_then(|rest| rest.chars().next()) else {
        return Found { range: cursor.here(), words: "the end of the text".to_owned(), help: None };
    };
    let words = match first {
        '\n' => "the end of the line".to_owned(),
        '"' => "a string".to_owned(),
        '0'..='9' => "a number".to_owned(),
        '`' => "a backtick".to_owned(),
        ' ' => "a space".to_owned(),
        _ if first.is_ascii_graphic() => format!("`{first}`"),
        _ => format!("the character U+{:04X}", u32::from(first)),
    };
    let help = match (first, cursor.rest()) {
        (_, [b'<', b'<', b'<', ..]) => Some("this looks like the marker of a merge conflict"),
        (_, [b'$', b'{', ..]) => Some("`${ }` belongs inside a string; elsewhere, write the expression alone"),
        ('\'' | '`' | '“' | '”' | '‘' | '’', _) => Some("strings are written in straight double quotes"),
        (';', _) => Some("put each argument on a line of its own"),
        ('&' | '|', _) => Some("the logical operators are `&&` and `||`"),
        ('\n' | '?', _) => Some("an expression that goes on over several lines needs parentheses around it"),
        _ => None,
    };
    Found { range: cursor.take(if first == '\n' { 0 } else { first.len_utf8() }), words, help }
}

/// The fault for a token at `range` that cannot follow the one before it.
pub(super) fn unexpected(source: Source, range: Range) -> Fault {
    let found = describe(Cursor { source, at: range.start as usize });
    let is_term = source.first_byte(range).is_some_and(|byte| !byte.is_ascii_punctuation() || b"\"{_".contains(&byte));
    let missing = is_term.then_some("a comma, an operator or a line break may be missing before it");
    source
        .error(found.range, format!("unexpected {}", found.words.trim_start_matches("a ").trim_start_matches("the ")))
        .help(found.help.or(missing).map(String::from))
}

/// Restates an error of hcl-rs, which speaks of the skeleton, in terms of the source.
pub(super) fn restate(skeleton: &Skeleton, error: &Error) -> Fault {
    let source = skeleton.source;
    let end = Range::new(source.text.len(), source.text.len());
    // At the end of the text, the offset is that of the last byte and only the column goes past it.
    let location = error.location();
    let is_past_line = location.column() > error.line().chars().count();
    let is_at_end = is_past_line && skeleton.text.as_bytes().get(location.offset()) != Some(&b'\n');
    let range = skeleton.origins.get(location.offset()).copied().filter(|_| !is_at_end).unwrap_or(end);
    let cursor = Cursor { source, at: range.start as usize };
    let says = |phrase| error.message().contains(phrase);
    if says("nesting depth") {
        source.too_deep(range)
    } else if says("chained binary operators") {
        let message = "this expression has too many operators (the limit `nesting` is at most 128 for those)";
        source.locate(Fault::new(&codes::LIMIT_EXCEEDED, message), range)
    } else if says("redefined attribute") {
        set_twice(source, range.of(source.text), range)
    } else if says("invalid expression") {
        cursor.expected("an expression")
    } else if says("invalid block body") {
        let help = "a block on one line holds at most one argument; otherwise break the line after `{`";
        cursor.expected("`}`").help(help.to_owned())
    } else if says("expected newline") && source.first_byte(range) == Some(b'}') {
        cursor.expected("a line break")
    } else if says("traversal operator") || says("expected identifier") {
        cursor.expected("a name")
    } else if let Some(token) = ["`:`", "`=>`", "`in`"].into_iter().find(|token| says(token)) {
        cursor.expected(token)
    } else {
        unexpected(source, range)
    }
}

pub(super) fn set_twice(source: Source, name: &str, range: Range) -> Fault {
    source.error(range, format!("the argument `{name}` is set twice"))
}
