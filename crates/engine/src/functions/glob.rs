//! The patterns of `fileset`: `*`, `?`, `[a-z]`, `{a,b}`, and `**` as a whole segment.

use super::call::unsupported;
use super::signature::{reject, rejection};
use super::{Context, Dialect};
use crate::diagnostic::{Fault, Result};
use crate::limits::cost;
use crate::vfs::{FileKind, path};
use crate::wildcard::{Braces, Classes, Glob, UnbalancedBrace};

enum Segment {
    Name(String),
    Wild(Glob),
    AnyDepth,
}

/// The regular files that a clean pattern matches, perhaps with repeats. Links are followed and dot files match.
pub(super) fn find_files(cx: &mut dyn Context, pattern: &str) -> Result<Vec<String>> {
    let mut found = Vec::new();
    let mut pending = vec![pattern.to_owned()];
    while let Some(pattern) = pending.pop() {
        cx.spend(cost::GLOB_BYTE * pattern.len() as u64)?;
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
    let braces = match Braces::first(pattern, dialect == Dialect::Tofu) {
        Ok(Some(braces)) => braces,
        Ok(None) => return Ok(None),
        Err(UnbalancedBrace::Opening) => reject!("a `{{` in the pattern is not closed"),
        Err(UnbalancedBrace::Closing) => reject!("a `}}` in the pattern closes nothing"),
    };
    if dialect != Dialect::Tofu && braces.choices.iter().any(|choice| choice.contains("**")) {
        return Err(unsupported("with `**` inside braces"));
    }
    if braces.choices.len().saturating_mul(pattern.len()) > MOST_BYTES {
        return Err(unsupported("with this many alternatives"));
    }
    Ok(Some(braces.patterns().collect()))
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
        segments.push(Segment::Wild(Glob::starting_with("")));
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
        cx.spend(cost::GLOB_BYTE * place.len() as u64 + cost::MEMBER * entries.len() as u64)?;
        for (name, kind) in entries {
            if let Segment::Wild(glob) = segment {
                cx.spend(cost::matching(name.len() as u64, glob.states()))?;
            }
            let child = || path::child(&place, &name);
            match (segment, kind) {
                (Segment::AnyDepth, FileKind::Dir) => pending.push((child(), segments, depth + 1)),
                (Segment::Wild(glob), FileKind::File) if rest.is_empty() && glob.matches(&name) => found.push(child()),
                (Segment::Wild(glob), FileKind::Dir) if !rest.is_empty() && glob.matches(&name) => {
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
    let classes = match dialect {
        Dialect::Tofu => Classes { negations: &['^', '!'], has_plain_dash: true },
        Dialect::Terragrunt | Dialect::TerragruntTemplate => Classes { negations: &['^'], has_plain_dash: false },
    };
    let glob = Glob::of_path(text, classes);
    glob.map(Segment::Wild).ok_or_else(|| rejection!("`{text}` in the pattern has an incomplete class or escape"))
}
