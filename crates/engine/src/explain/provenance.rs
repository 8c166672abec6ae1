//! The story of one value, read from a trace.

use crate::diagnostic::Span;
use crate::hashing::{HashMap, HashSet};
use crate::value::{Key, Value};
use crate::world::{Binding, Trace, Use};

/// A value and the place that first gave it a name.
pub(crate) struct Setting {
    pub value: Value,
    pub site: Option<Span>,
}

#[derive(Default)]
pub(crate) struct Provenance {
    pub site: Option<Span>,
    /// What the expression at `site` used, each with its own place.
    pub uses: Vec<(Span, Setting)>,
    /// The later places that handed it on, in order.
    pub through: Vec<Span>,
    /// The values that it beat, strongest first.
    pub overridden: Vec<Setting>,
}

/// A value, and the rest of the path from it to the member in question.
type Stage<'a> = (&'a Value, &'a [Key]);

/// `value` and each member on the way down `path`, as far as they exist.
fn descent<'a>(value: &'a Value, path: &'a [Key]) -> impl Iterator<Item = Stage<'a>> {
    std::iter::successors(Some((value, path)), |(value, path)| {
        let (key, rest) = path.split_first()?;
        Some((value.member(key)?, rest))
    })
}

struct FirstName<'a> {
    time: u32,
    site: Span,
    uses: &'a [Use],
}

fn first_name<'a>(trace: &'a Trace, value: &Value) -> Option<FirstName<'a>> {
    // A stack's values and a variable's default were named before the trace began.
    let untraced = |value: &Value| value.site().filter(|site| trace.in_file(Some(*site)) == Some(*site));
    let mut first = untraced(value).map(|site| FirstName { time: 0, site, uses: &[] });
    for (time, binding) in trace.history(value) {
        let (Binding::Named { before, .. } | Binding::Overrode { before, .. }) = binding;
        if let Binding::Named { site, uses, .. } = binding {
            first = trace.in_file(*site).map(|site| FirstName { time, site, uses }).or(first);
        }
        first = untraced(before).map(|site| FirstName { time: 0, site, uses: &[] }).or(first);
    }
    first
}

/// Where the member was first named, or else the nearest collection round it.
fn origin<'a>(trace: &'a Trace, whole: &Value, path: &[Key]) -> Option<FirstName<'a>> {
    descent(whole, path).filter_map(|(value, _)| first_name(trace, value)).last()
}

impl Provenance {
    /// The story of the member of `whole` at `path`. One that is not there may still have overridden values, which
    /// went when a collection round them was replaced.
    pub fn of(trace: &Trace, whole: &Value, path: &[Key]) -> Self {
        let overridden = overridden(trace, whole, path);
        let Some(origin) = origin(trace, whole, path) else { return Self { overridden, ..Self::default() } };
        let mut later: Vec<(u32, Span)> = Vec::new();
        for (time, binding) in descent(whole, path).flat_map(|(value, _)| trace.history(value)) {
            // A collection that is written out round the value uses nothing itself.
            if let Binding::Named { site, uses, .. } = binding
                && time >= origin.time
                && !uses.is_empty()
            {
                later.extend(trace.in_file(*site).map(|site| (time, site)));
            }
        }
        later.sort_by_key(|(time, _)| *time);
        let start = |site: &Span| (site.file, site.range.start);
        let mut seen = HashSet::from_iter([start(&origin.site)]);
        let through = later.into_iter().map(|(_, site)| site).filter(|site| seen.insert(start(site))).collect();
        Self { site: Some(origin.site), uses: steady_uses(trace, origin.uses), through, overridden }
    }
}

/// Each use once, less those that change from one turn of a loop to the next.
fn steady_uses(trace: &Trace, uses: &[Use]) -> Vec<(Span, Setting)> {
    let mut steady: HashMap<Span, Option<&Value>> = HashMap::default();
    for used in uses {
        steady.entry(used.span).or_insert(Some(&used.value)).take_if(|first| !first.is_identical(&used.value));
    }
    let setting = |value: &Value| Setting { value: value.clone(), site: first_name(trace, value).map(|it| it.site) };
    uses.iter().filter_map(|used| Some((used.span, setting(steady.remove(&used.span)??)))).collect()
}

fn overridden(trace: &Trace, whole: &Value, path: &[Key]) -> Vec<Setting> {
    let mut seen = HashSet::default();
    let mut found: Vec<Setting> = Vec::new();
    // The strongest is on top, since a value that was beaten early had itself beaten all that came after.
    let mut open = losers(trace, (whole, path), &mut seen);
    while let Some((loser, rest)) = open.pop() {
        if let Some(value) = loser.at_path(rest) {
            found.push(Setting { value, site: origin(trace, loser, rest).map(|origin| origin.site) });
        }
        open.append(&mut losers(trace, (loser, rest), &mut seen));
    }
    // A file that is read along two ways overrides itself.
    let mut places = HashSet::from_iter(whole.at_path(path).and(origin(trace, whole, path)).map(|origin| origin.site));
    found.retain(|setting| setting.site.is_none_or(|site| places.insert(site)));
    found
}

/// What the member and the collections round it took the place of, latest first.
fn losers<'a>(trace: &'a Trace, (whole, path): Stage<'a>, seen: &mut HashSet<u32>) -> Vec<Stage<'a>> {
    let mut losers = Vec::new();
    for (value, rest) in descent(whole, path) {
        for (time, binding) in trace.history(value).take_while(|(time, _)| seen.insert(*time)) {
            if let Binding::Overrode { loser, .. } = binding {
                losers.push((time, (loser, rest)));
            }
        }
    }
    losers.sort_by_key(|(time, _)| std::cmp::Reverse(*time));
    losers.into_iter().map(|(_, loser)| loser).collect()
}
