//! Functions on regular expressions.

mod dialect;

use std::sync::Arc;

use dialect::Translation;
use regex_lite::{Captures, Regex, RegexBuilder};

use super::call::{check_size, once, unsupported};
use super::signature::{function, reject, rejection};
use super::{Context, Function};
use crate::diagnostic::Result;
use crate::limits::cost;
use crate::value::{Str, Type, Value};

pub(super) const FUNCTIONS: &[Function] =
    &[function!(regex(cx, &Str, &str) -> Any), function!(regexall(cx, &Str, &str) -> List)];

struct Pattern {
    regex: Regex,
    translation: Translation,
    /// It has a repetition, and a choice that can give that up.
    may_overshoot: bool,
}

/// The compiled pattern, once it is clear that matching `text` gives what Go would.
fn compile(cx: &mut dyn Context, source: &Str, text: &str) -> Result<Arc<Pattern>> {
    // The matcher holds every group's place for every state.
    const LARGEST_PROGRAM: usize = 1 << 20;
    const MOST_GROUPS: usize = 100;
    let too_large = || unsupported("with a pattern of this size or form");

    let pattern = once(cx, "regex", source, &|| {
        let translation = dialect::translate(source)?;
        let regex = RegexBuilder::new(&translation.pattern).size_limit(LARGEST_PROGRAM).build().ok();
        let regex = regex.filter(|_| translation.groups.len() <= MOST_GROUPS);
        let has_choice = ["|", ")?", ")*", ")+", "){"].iter().any(|choice| source.contains(choice));
        let may_overshoot = has_choice && source.contains(['*', '+', '{']);
        Ok(Pattern { may_overshoot, regex: regex.ok_or_else(too_large)?, translation })
    });
    // A compiled pattern is kept, and one that proved too large took long to try.
    let size = pattern.as_ref().map_or_else(
        |fault| if *fault == too_large() { cost::copying(LARGEST_PROGRAM as u64) } else { 0 },
        |pattern| pattern.translation.states,
    );
    cx.spend(cost::REGEX + size)?;
    let pattern = pattern?;
    let Translation { unicode_classes, ignores_case, states, .. } = pattern.translation;
    if unicode_classes && !text.is_ascii() {
        return Err(unsupported("with a Unicode class, on text beyond ASCII"));
    }
    // The long s is the one letter beyond ASCII that folds into it and survives normalization.
    if ignores_case && (text.contains('ſ') || pattern.translation.cased_beyond_ascii) {
        return Err(unsupported("ignoring case beyond ASCII"));
    }
    cx.spend(cost::matching(text.len() as u64, states))?;
    Ok(pattern)
}

impl Pattern {
    /// The steps for one of many matches. To rule out a longer one, as in `.*x|a`, it may have read all that follows.
    fn steps_after(&self, captures: &Captures, text: &str) -> u64 {
        let end = captures.get(0).filter(|_| self.may_overshoot).map_or(text.len(), |whole| whole.end());
        cost::REGEX_MATCH + cost::matching((text.len() - end) as u64, 1)
    }

    fn check_groups(&self) -> Result<()> {
        let groups = &self.translation.groups;
        if groups.iter().any(Option::is_some) && groups.iter().any(Option::is_none) {
            reject!("a pattern cannot mix named and unnamed groups");
        }
        Ok(())
    }

    /// The match itself, a tuple of its unnamed groups or an object of its named ones.
    fn result(&self, group: impl Fn(usize) -> Value) -> Value {
        let groups = &self.translation.groups;
        match groups.first() {
            None => group(0),
            Some(None) => Value::tuple((1..=groups.len()).map(group).collect()),
            Some(Some(_)) => Value::object(groups.iter().flatten().cloned().zip((1..).map(group)).collect()),
        }
    }

    fn captured(&self, captures: &Captures) -> Value {
        self.result(|index| captures.get(index).map_or(Value::null(Type::String), |found| found.as_str().into()))
    }

    /// The text of `$1` or `$name`.
    fn reference<'a>(&self, name: &str, captures: &Captures<'a>) -> Option<&'a str> {
        let found = match name.parse() {
            Ok(index) if name == "0" || !name.starts_with('0') => captures.get(index),
            _ => (self.translation.groups.iter().zip(1..))
                .find_map(|(group, index)| captures.get(index).filter(|_| group.as_deref() == Some(name))),
        };
        found.map(|found| found.as_str())
    }
}

/// The first match, which must exist.
fn regex(cx: &mut dyn Context, source: &Str, text: &str) -> Result<Value> {
    let pattern = compile(cx, source, text)?;
    pattern.check_groups()?;
    let captures = pattern.regex.captures(text).ok_or_else(|| rejection!("the pattern does not match the string"))?;
    Ok(pattern.captured(&captures))
}

/// A list of all matches.
fn regexall(cx: &mut dyn Context, source: &Str, text: &str) -> Result<Value> {
    let pattern = compile(cx, source, text)?;
    pattern.check_groups()?;
    let (mut matches, mut size) = (Vec::new(), 0);
    for captures in pattern.regex.captures_iter(text) {
        cx.spend(pattern.steps_after(&captures, text))?;
        let found = pattern.captured(&captures);
        size += found.size();
        check_size(size, cx.limits())?;
        matches.push(found);
    }
    Ok(Value::list(pattern.result(|_| Value::null(Type::String)).ty(), matches))
}

/// Replaces each match, with `$1`, `${1}` and `$name` standing for groups and `$$` for a dollar sign.
pub(super) fn replace_all(cx: &mut dyn Context, source: &str, text: &str, replacement: &str) -> Result<String> {
    let pattern = compile(cx, &source.into(), text)?;
    let (mut out, mut copied) = (String::with_capacity(text.len()), 0);
    for captures in pattern.regex.captures_iter(text) {
        cx.spend(pattern.steps_after(&captures, text))?;
        let Some(whole) = captures.get(0) else { continue };
        out.push_str(&text[copied..whole.start()]);
        copied = whole.end();
        let mut rest = replacement;
        while let Some((before, after)) = rest.split_once('$') {
            out.push_str(before);
            let (insert, remaining) = match split_reference(after) {
                Some((name, remaining)) => (pattern.reference(name, &captures).unwrap_or_default(), remaining),
                None => ("$", after.strip_prefix('$').unwrap_or(after)),
            };
            out.push_str(insert);
            rest = remaining;
            cx.spend(cost::REGEX_MATCH)?;
            check_size(out.len() as u64, cx.limits())?;
        }
        out.push_str(rest);
        check_size(out.len() as u64, cx.limits())?;
    }
    Ok(out + &text[copied..])
}

/// The name that follows a dollar sign, and the text after it.
fn split_reference(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix('{').unwrap_or(text);
    let (name, rest) = inner.split_at(inner.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(inner.len()));
    let rest = if text.starts_with('{') { rest.strip_prefix('}')? } else { rest };
    (!name.is_empty()).then_some((name, rest))
}
