//! The patterns of `fileset`: `*`, `?`, `[a-z]`, `{a,b}`, and `**` as a whole segment.

use super::call::unsupported;
use super::signature::{reject, rejection};
use super::{Context, Dialect};
use crate::diagnostic::{Fault, Result};
use crate::vfs::{FileKind, path};

enum Segment {
    Name(String),
    Wild(Vec<Token>),
    AnyDepth,
}

enum Token {
    AnyRun,
    /// One character that is in the ranges, or with `negated` outside them.
    One {
        ranges: Vec<(char, char)>,
        negated: bool,
    },
}

/// The regular files that a clean pattern matches, perhaps with repeats. Links are followed and dot files match.
pub(super) fn find_files(cx: &mut dyn Context, pattern: &str) -> Result<Vec<String>> {
    let mut found = Vec::new();
    let mut pending = vec![pattern.to_owned()];
    while let Some(pattern) = pending.pop() {
        cx.spend(pattern.len() as u64)?;
        match split_alternatives(&pattern, cx.dialect())? {
            Some(alternatives) => pending.extend(alternatives),
            None => walk(cx, &pattern, &mut found)?,
        }
    }
    Ok(found)
}

/// One pattern for each choice in the first braces; none if there are no braces.
fn split_alternatives(pattern: &str, dialect: Dialect) -> Result<Option<Vec<String>>> {
    const MOST_BYTES: usize = 1 << 20;
    let (mut cuts, mut depth, mut in_class) = (Vec::new(), 0, false);
    let mut bytes = pattern.bytes().enumerate();
    while let Some((offset, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'[' | b']' => in_class = byte == b'[',
            _ if in_class => {}
            b'}' if depth == 0 && dialect == Dialect::Tofu => reject!("a `}}` in the pattern closes nothing"),
            b'{' if depth > 0 => depth += 1,
            b'}' if depth > 1 => depth -= 1,
            b'{' => (cuts, depth) = (vec![offset], 1),
            b',' if depth == 1 => cuts.push(offset),
            b'}' if depth == 1 => {
                let (before, after) = (&pattern[..cuts[0]], &pattern[offset + 1..]);
                if dialect != Dialect::Tofu && pattern[cuts[0]..offset].contains("**") {
                    return Err(unsupported("with `**` inside braces"));
                }
                if cuts.len().saturating_mul(pattern.len()) > MOST_BYTES {
                    return Err(unsupported("with this many alternatives"));
                }
                cuts.push(offset);
                return Ok(Some(
                    cuts.windows(2).map(|cut| [before, &pattern[cut[0] + 1..cut[1]], after].concat()).collect(),
                ));
            }
            _ => {}
        }
    }
    if depth > 0 {
        reject!("a `{{` in the pattern is not closed");
    }
    Ok(None)
}

fn walk(cx: &mut dyn Context, pattern: &str, found: &mut Vec<String>) -> Result<()> {
    let mut segments = Vec::new();
    for text in pattern.split('/').filter(|text| !text.is_empty()) {
        match parse_segment(text, cx.dialect())? {
            Segment::AnyDepth if matches!(segments.last(), Some(Segment::AnyDepth)) => {}
            segment => segments.push(segment),
        }
    }
    if matches!(segments.last(), Some(Segment::AnyDepth)) {
        segments.push(Segment::Wild(vec![Token::AnyRun]));
    }
    let start = if pattern.starts_with('/') { "/" } else { "." };
    let mut pending = vec![(start.to_owned(), &segments[..], 0)];
    while let Some((mut place, mut segments, depth)) = pending.pop() {
        while let [Segment::Name(name), rest @ ..] = segments {
            place.extend([if place == "/" { "" } else { "/" }, name]);
            segments = rest;
        }
        let (Some(kind), nesting) = (cx.kind(&place)?, cx.limits().nesting) else { continue };
        let Some((segment, rest)) = segments.split_first() else {
            found.extend((kind == FileKind::File).then_some(place));
            continue;
        };
        if kind != FileKind::Dir {
            continue;
        }
        if depth > nesting {
            return Err(Fault::limit("these folders are nested too deeply", "nesting", nesting));
        }
        let entries = cx.list(&place)?;
        cx.spend((place.len() + entries.len()) as u64)?;
        for (name, kind) in entries {
            let child = || path::child(&place, &name);
            match (segment, kind) {
                (Segment::AnyDepth, FileKind::Dir) => pending.push((child(), segments, depth + 1)),
                (Segment::Wild(tokens), FileKind::File) if rest.is_empty() && matches(tokens, &name) => {
                    found.push(child())
                }
                (Segment::Wild(tokens), FileKind::Dir) if !rest.is_empty() && matches(tokens, &name) => {
                    pending.push((child(), rest, depth + 1));
                }
                _ => {}
            }
        }
        if matches!(segment, Segment::AnyDepth) {
            pending.push((place, rest, depth));
        }
    }
    Ok(())
}

fn parse_segment(text: &str, dialect: Dialect) -> Result<Segment> {
    if text == "**" {
        return Ok(Segment::AnyDepth);
    }
    if !text.contains(['*', '?', '[', '\\']) {
        return Ok(Segment::Name(text.to_owned()));
    }
    let malformed = || rejection!("`{text}` in the pattern has an incomplete class or escape");
    let (mut tokens, mut rest) = (Vec::new(), text.chars());
    let literal = |first: Option<char>, rest: &mut std::str::Chars| {
        if first == Some('\\') { rest.next() } else { first }.ok_or_else(malformed)
    };
    while let Some(character) = rest.next() {
        tokens.push(match character {
            '*' => Token::AnyRun,
            '?' => Token::One { ranges: Vec::new(), negated: true },
            '[' => {
                // Terragrunt's older matcher knows `^` alone.
                let negated =
                    rest.as_str().starts_with(if dialect == Dialect::Tofu { &['^', '!'][..] } else { &['^'] });
                let mut ranges = Vec::new();
                let mut next = rest.nth(negated.into());
                while next != Some(']') {
                    if dialect != Dialect::Tofu && next == Some('-') {
                        return Err(malformed());
                    }
                    let first = literal(next, &mut rest)?;
                    let is_range = rest.as_str().starts_with('-') && !rest.as_str().starts_with("-]");
                    ranges.push((first, if is_range { literal(rest.nth(1), &mut rest)? } else { first }));
                    next = rest.next();
                }
                if ranges.is_empty() {
                    return Err(malformed());
                }
                Token::One { ranges, negated }
            }
            _ => {
                let character = literal(Some(character), &mut rest)?;
                Token::One { ranges: vec![(character, character)], negated: false }
            }
        });
    }
    Ok(Segment::Wild(tokens))
}

/// On a mismatch only the latest `*` needs to take one more character.
fn matches(mut tokens: &[Token], name: &str) -> bool {
    let (mut rest, mut retry) = (name.chars(), None);
    loop {
        if let [Token::AnyRun, after @ ..] = tokens {
            (tokens, retry) = (after, Some((after, rest.clone())));
            continue;
        }
        match (tokens, rest.next()) {
            ([], None) => return true,
            ([Token::One { ranges, negated }, after @ ..], Some(next))
                if ranges.iter().any(|(first, last)| (*first..=*last).contains(&next)) != *negated =>
            {
                tokens = after;
            }
            _ => {
                let Some((after, from)) = &mut retry else { return false };
                if from.next().is_none() {
                    return false;
                }
                (tokens, rest) = (after, from.clone());
            }
        }
    }
}
