//! Which files Terragrunt copies from a local folder into its cache: those that `exclude_from_copy` does not name, and
//! of those with a dot before their name, only what `include_in_copy` names.

use crate::diagnostic::{Obstacle, Result, codes, fault};
use crate::limits::cost;
use crate::value::Value;
use crate::vfs::{FileKind, path};
use crate::wildcard::{Braces, Glob};
use crate::world::Run;

pub(crate) const LOCK_FILE: &str = ".terraform.lock.hcl";

/// Of the patterns in one list, with their braces written out. Those beyond are not supported.
const MOST_BYTES: usize = 1 << 16;

#[derive(Debug, Default)]
pub(crate) struct Selection {
    included: Patterns,
    excluded: Patterns,
}

impl Selection {
    pub fn new(included: Option<&Value>, excluded: Option<&Value>) -> Self {
        Self { included: Patterns::of(included), excluded: Patterns::of(excluded) }
    }

    /// Whether `relative` is copied for certain, with all in it that is not hidden.
    pub(crate) fn is_plain(&self, relative: &str) -> bool {
        self.excluded.is_empty() && !is_hidden(relative)
    }

    /// Whether the clean path `relative` is copied from the folder `top`.
    pub(crate) fn keeps(&self, run: &mut Run, top: &str, relative: &str) -> Result<bool> {
        if self.is_plain(relative) {
            return Ok(true);
        }
        if self.excludes(run, top, relative)? {
            return Ok(false);
        }
        let mut is_certain = !self.excluded.is_partial;
        for place in places(relative).filter(|it| is_hidden(it) && path::name(it) != LOCK_FILE) {
            match self.includes(run, top, place)? {
                true => {}
                false if self.included.is_partial => is_certain = false,
                false => return Ok(false),
            }
        }
        if !is_certain {
            let file = run.world.display(&path::child(top, relative));
            let fault = fault!(
                codes::UNAVAILABLE,
                "{file} may not be copied: a pattern for the copy is unknown or not supported"
            );
            return Err(fault.about(&file, Obstacle::MayNotBeCopied));
        }
        Ok(true)
    }

    /// Terragrunt compares the matches as text, so excluding `a.tf` takes `a.tfvars` along.
    pub(crate) fn excludes(&self, run: &mut Run, top: &str, relative: &str) -> Result<bool> {
        if self.excluded.is_empty() {
            return Ok(false);
        }
        if self.excluded.reach(run, relative)? == Reach::Matched {
            return Ok(true);
        }
        for place in places(relative) {
            let (dir, name) = place.split_at(place.len() - path::name(place).len());
            run.spend(cost::MEMBER + cost::handling(dir.len() as u64) + cost::parsing(name.len() as u64))?;
            let Ok(listing) = run.list(&path::resolve(top, dir)) else { break };
            for start in name.char_indices().map(|(end, _)| &name[..end]) {
                if listing.binary_search_by(|(entry, _)| entry.as_str().cmp(start)).is_ok()
                    && self.excluded.reach(run, &[dir, start].concat())? == Reach::Matched
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Whether a match starts with the text of `place`, so including `.envrc` brings `.env` along.
    fn includes(&self, run: &mut Run, top: &str, place: &str) -> Result<bool> {
        if self.included.known.is_empty() {
            return Ok(false);
        }
        let (dir, name) = place.rsplit_once('/').unwrap_or(("", place));
        if self.included.reach(run, place)? == Reach::Matched {
            return Ok(true);
        }
        let mut pending = vec![(dir.to_owned(), name)];
        while let Some((dir, start)) = pending.pop() {
            let Ok(listing) = run.list(&path::resolve(top, &dir)) else { continue };
            run.spend(cost::visiting(listing.len() as u64))?;
            for (name, kind) in listing.iter().filter(|(name, _)| name.starts_with(start)) {
                let entry = if dir.is_empty() { name.to_string() } else { path::child(&dir, name) };
                match self.included.reach(run, &entry)? {
                    Reach::Matched => return Ok(true),
                    Reach::Below if *kind == FileKind::Dir => pending.push((entry, "")),
                    _ => {}
                }
            }
        }
        Ok(false)
    }
}

/// The folders on the way to a path, and then the path.
fn places(relative: &str) -> impl Iterator<Item = &str> {
    relative.match_indices('/').map(|(end, _)| &relative[..end]).chain([relative])
}

fn is_hidden(relative: &str) -> bool {
    relative.as_bytes().split(|byte| *byte == b'/').any(|name| matches!(name, [b'.', _, ..]) && name != b"..")
}

#[derive(Debug, Default)]
struct Patterns {
    /// The segments of each, with none for `**`.
    known: Vec<Vec<Option<Glob>>>,
    /// There are more, which are unknown or not supported.
    is_partial: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Nowhere,
    /// Something inside the path may match.
    Below,
    /// The path matches, or a folder above it does.
    Matched,
}

impl Patterns {
    fn of(list: Option<&Value>) -> Self {
        let mut patterns = Self { known: Vec::new(), is_partial: list.is_some_and(Value::is_unknown) };
        let mut room = MOST_BYTES;
        for pattern in list.into_iter().flat_map(Value::members) {
            match pattern.as_text().and_then(|pattern| parse(pattern, &mut room)) {
                Some(choices) => patterns.known.extend(choices),
                None => patterns.is_partial = true,
            }
        }
        patterns
    }

    fn is_empty(&self) -> bool {
        self.known.is_empty() && !self.is_partial
    }

    fn reach(&self, run: &mut Run, relative: &str) -> Result<Reach> {
        let mut furthest = Reach::Nowhere;
        for pattern in &self.known {
            run.spend(cost::MEMBER + cost::matching(relative.len() as u64, pattern.len() as u64))?;
            furthest = furthest.max(reach(pattern, relative));
        }
        Ok(furthest)
    }
}

fn reach(pattern: &[Option<Glob>], relative: &str) -> Reach {
    // How many segments may have been used up. `**` may take no name, and is never last.
    let from = |used: usize| used..=used + usize::from(matches!(pattern.get(used), Some(None)));
    let mut states: Vec<usize> = from(0).collect();
    for name in relative.split('/').filter(|name| !name.is_empty()) {
        let after = |used: usize| match pattern.get(used) {
            Some(Some(glob)) => glob.matches(name).then_some(used + 1),
            _ => Some(used),
        };
        states = states.into_iter().filter_map(after).flat_map(from).collect();
        states.sort_unstable();
        states.dedup();
    }
    match states.last() {
        Some(used) if *used == pattern.len() => Reach::Matched,
        Some(_) => Reach::Below,
        None => Reach::Nowhere,
    }
}

/// The segments of each choice in a pattern of `*`, `**` and `{a,b}`, where `?` is only itself. Terragrunt's reading
/// of other forms depends on what else is in the pattern, and they give none.
fn parse(pattern: &str, room: &mut usize) -> Option<Vec<Vec<Option<Glob>>>> {
    let size = pattern.len() + 1;
    *room = room.checked_sub(size)?;
    let pattern = path::clean(pattern.trim_start_matches('/'));
    if pattern.contains(['[', '\\', '$']) || pattern.contains("!(") || pattern.starts_with("..") {
        return None;
    }
    let (mut pending, mut choices) = (vec![pattern], Vec::new());
    while let Some(pattern) = pending.pop() {
        match Braces::first(&pattern, false).ok()? {
            Some(braces) if braces.choices.iter().any(|choice| choice.contains(['*', '{'])) => return None,
            Some(braces) => {
                *room = room.checked_sub(braces.choices.len().saturating_mul(size))?;
                pending.extend(braces.patterns());
            }
            None => choices.push(segments(&pattern)?),
        }
    }
    Some(choices)
}

fn segments(pattern: &str) -> Option<Vec<Option<Glob>>> {
    let mut segments = Vec::new();
    let mut names = pattern.split('/').filter(|name| !matches!(*name, "" | ".")).peekable();
    while let Some(name) = names.next() {
        match (name, names.peek()) {
            ("**", Some(_)) if matches!(segments.last(), Some(None)) => {}
            ("**", Some(_)) => segments.push(None),
            (_, Some(_)) if name.ends_with("**") => return None,
            _ => segments.push(Some(Glob::of_stars(name))),
        }
    }
    Some(segments)
}
