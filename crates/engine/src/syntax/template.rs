//! The text of templates: escapes, `~`, the indentation of heredocs, and the nesting of directives.

use std::borrow::Cow;

use unicode_segmentation::UnicodeSegmentation;

use super::ast::{Expr, ExprKind, Loop, Part};
use super::skeleton::Style;
use super::source::Source;
use crate::diagnostic::{Range, Result};
use crate::value::{Str, Value, normalize};

/// A template laid out flat. Outside quotes, a text is at most one line, since `~` reaches no further.
pub(super) enum Token<'a> {
    Text(Cow<'a, str>),
    Interpolation(Expr),
    If(Expr),
    For(Box<Loop>),
    /// `else`, `endif` or `endfor`.
    Close {
        is_else: bool,
    },
}

/// The text between the quotes of a string, with its escapes decoded.
pub(super) fn unescape<'a>(source: &Source<'a>, range: Range) -> Result<Cow<'a, str>> {
    let raw = range.of(source.text);
    if memchr::memchr2(b'\\', b'{', raw.as_bytes()).is_none() {
        return Ok(raw.into());
    }
    let (mut text, mut rest) = (String::with_capacity(raw.len()), raw);
    while let Some((before, after)) = rest.split_once('\\') {
        text.push_str(&undouble(before));
        let Some((letter, tail)) = escape(after) else {
            let start = range.end as usize - after.len() - 1;
            let help = r#"the escapes are `\n`, `\r`, `\t`, `\"`, `\\`, `\uXXXX` and `\UXXXXXXXX`"#;
            return Err(source.error(Range::new(start, start + 1), "this escape is not valid").help(help.to_owned()));
        };
        text.push(letter);
        rest = tail;
    }
    text.push_str(&undouble(rest));
    Ok(text.into())
}

/// The character that `text` spells after a backslash, and the text after it.
fn escape(text: &str) -> Option<(char, &str)> {
    let (selector, rest) = text.split_at_checked(1)?;
    let code_point = |length| {
        let (digits, rest) = rest.split_at_checked(length)?;
        let code = digits.chars().try_fold(0, |code, digit| Some((code << 4) | digit.to_digit(16)?))?;
        Some((char::from_u32(code)?, rest))
    };
    match selector {
        "n" => Some(('\n', rest)),
        "r" => Some(('\r', rest)),
        "t" => Some(('\t', rest)),
        "\"" => Some(('"', rest)),
        "\\" => Some(('\\', rest)),
        "u" => code_point(4),
        "U" => code_point(8),
        _ => None,
    }
}

/// Turns `$${` into `${` and `%%{` into `%{`.
pub(super) fn undouble(text: &str) -> Cow<'_, str> {
    if text.contains('{') && (text.contains("$${") || text.contains("%%{")) {
        return text.replace("$${", "${").replace("%%{", "%{").into();
    }
    text.into()
}

/// Replaces `text` with the part of it that `keep` picks.
pub(super) fn narrow(text: &mut Cow<str>, keep: impl FnOnce(&str) -> &str) {
    *text = match text {
        Cow::Borrowed(borrowed) => keep(borrowed).into(),
        Cow::Owned(owned) => keep(owned).to_owned().into(),
    };
}

/// What a `~` leaves of the line before it. The tools take `$` or `%` and one more byte as a text of their own when a
/// line break follows, so `~` then reaches only the line break.
pub(super) fn trim_line_end(line: &str) -> &str {
    let mut without_break = ["\r\n", "\n"].into_iter().filter_map(|line_break| line.strip_suffix(line_break));
    without_break.find(|kept| matches!(kept.as_bytes(), [.., b'$' | b'%', _])).unwrap_or_else(|| line.trim_end())
}

pub(super) fn assemble(mut tokens: Vec<Token>, style: Style) -> ExprKind {
    if style == Style::IndentedHeredoc {
        dedent(&mut tokens);
    }
    let is_lone = tokens.len() == 1;
    let mut parts = block(&mut tokens.into_iter()).0;
    match parts.pop() {
        None => ExprKind::Literal(Value::normal_string(Str::new())),
        Some(Part::Text(text)) if parts.is_empty() => ExprKind::Literal(Value::normal_string(text)),
        Some(Part::Interpolation(inner)) if is_lone => ExprKind::Wrapped(Box::new(inner)),
        Some(last) => {
            parts.push(last);
            ExprKind::Template(parts.into())
        }
    }
}

/// The parts up to the next directive that closes a block, and whether that is `else`.
fn block(tokens: &mut std::vec::IntoIter<Token>) -> (Vec<Part>, bool) {
    let (mut parts, mut text) = (Vec::with_capacity(tokens.len().min(4)), Str::new());
    loop {
        let token = tokens.next();
        if !matches!(token, Some(Token::Text(_))) && !text.is_empty() {
            parts.push(Part::Text(normalize(std::mem::take(&mut text))));
        }
        match token {
            Some(Token::Text(more)) => text.push_str(&more),
            Some(Token::Interpolation(expr)) => parts.push(Part::Interpolation(expr)),
            Some(Token::If(condition)) => {
                let (then, has_else) = block(tokens);
                let otherwise = if has_else { block(tokens).0 } else { Vec::new() };
                parts.push(Part::If { condition, then: then.into(), otherwise: otherwise.into() });
            }
            Some(Token::For(head)) => parts.push(Part::For { head, body: block(tokens).0.into() }),
            Some(Token::Close { is_else }) => return (parts, is_else),
            None => return (parts, false),
        }
    }
}

/// Removes the least indentation. `~` has run by now, so a line whose break it took no longer counts as a line.
fn dedent(tokens: &mut [Token]) {
    let (mut lines, mut starts_line) = (Vec::new(), true);
    for token in tokens {
        let Token::Text(text) = token else {
            if starts_line {
                return;
            }
            continue;
        };
        let ends_line = text.ends_with('\n');
        if starts_line && !(ends_line && text.trim_start().is_empty()) {
            lines.push(text);
        }
        starts_line = ends_line;
    }
    let indents = lines.iter().map(|line| line.chars().take_while(|letter| letter.is_whitespace()).count());
    let least = indents.min().unwrap_or(0);
    for line in lines {
        narrow(line, |line| {
            line.grapheme_indices(true).nth(least).and_then(|(start, _)| line.get(start..)).unwrap_or("")
        });
    }
}
