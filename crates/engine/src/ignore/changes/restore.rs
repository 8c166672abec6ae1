//! Undoes the changes that rules catch. All rules walk the two values together, so their order cannot matter, and
//! the walk enters only what differs.

use std::collections::BTreeMap;

use super::align;
use super::change::{Change, Place, Step};
use super::compare::{differences, is_empty, is_secret, members, same};
use crate::ignore::rules::{RuleSet, Segment, Selector};
use crate::ignore::schema::is_map_name;
use crate::value::{MapKind, SeqKind, Value};

/// A change that a rule matched, and undid.
#[derive(Clone, Debug)]
pub(crate) struct Match {
    pub rule: usize,
    pub change: Change,
}

impl Match {
    /// Its smallest changes. There is always one, if only of position or type.
    pub fn changes(&self) -> Vec<Change> {
        let changes = differences(&self.change.path, self.change.before.as_ref(), self.change.after.as_ref());
        if changes.is_empty() { vec![self.change.clone()] } else { changes }
    }
}

pub(crate) struct Restored {
    /// The new value with each match undone.
    pub restored: Value,
    pub matches: Vec<Match>,
    /// Collections that were null and had only ignored members added. Here they are null again, where the real
    /// tools leave them empty.
    pub emptied: Vec<Change>,
}

/// Gives `after` the old values wherever a rule matches. `rules` are in order of precedence.
pub(crate) fn restore(rule_set: &RuleSet, rules: &[usize], before: &Value, after: &Value) -> Restored {
    let cursors = rules.iter().filter_map(|&rule| Some(Cursor { rule, rest: rule_set.rules[rule].pattern()? }));
    let mut restorer = Restorer { path: Vec::new(), matches: Vec::new(), emptied: Vec::new() };
    let restored = restorer.value(&cursors.collect::<Vec<_>>(), Some(before), Some(after)).unwrap_or(Value::NULL);
    Restored { restored, matches: restorer.matches, emptied: restorer.emptied }
}

/// A rule, and the part of its path that is still ahead.
#[derive(Clone, Copy)]
struct Cursor<'r> {
    rule: usize,
    rest: &'r [Segment],
}

impl<'r> Cursor<'r> {
    fn step(self) -> Option<(&'r Segment, Self)> {
        self.rest.split_first().map(|(segment, rest)| (segment, Self { rest, ..self }))
    }
}

struct Restorer {
    path: Vec<Step>,
    matches: Vec<Match>,
    emptied: Vec<Change>,
}

impl Restorer {
    fn value(&mut self, cursors: &[Cursor], before: Option<&Value>, after: Option<&Value>) -> Option<Value> {
        if cursors.is_empty() || same(before, after) {
            return after.cloned();
        }
        let sides = || before.into_iter().chain(after).filter(|side| !side.is_null());
        // Narrower rules go first, so that a change is counted under the rule that names it best.
        let restored = match sides().next() {
            Some(_) if sides().all(|side| side.as_map().is_some()) => self.map(cursors, before, after),
            Some(_) if sides().all(|side| side.as_seq().is_some()) => self.list(cursors, before, after),
            _ => after.cloned(),
        };
        let Some(whole) = cursors.iter().find(|cursor| cursor.rest.is_empty()) else { return restored };
        // The real tools do not restore a map that is wholly unknown, even when it is named whole.
        let is_map = matches!(self.path.last(), Some(Step { place: Place::Name(name), .. }) if is_map_name(name));
        if is_map && after.is_some_and(Value::is_unknown) {
            return restored;
        }
        if !same(before, restored.as_ref()) {
            self.record(whole.rule, before.cloned(), restored);
        }
        before.cloned()
    }

    fn record(&mut self, rule: usize, before: Option<Value>, after: Option<Value>) {
        self.matches.push(Match { rule, change: Change { path: self.path.clone(), before, after } });
    }

    fn inside<T>(&mut self, place: Place, secret: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(Step { place, secret });
        let result = work(self);
        self.path.pop();
        result
    }

    fn map(&mut self, cursors: &[Cursor], before: Option<&Value>, after: Option<&Value>) -> Option<Value> {
        let (start, secret) = (self.matches.len(), before.into_iter().chain(after).any(is_secret));
        let mut entries = Vec::new();
        for (name, old, new) in members(before, after) {
            let restored = if same(old, new) {
                new.cloned()
            } else {
                // As in the real tools, `.name` does not hide an attribute that comes or goes.
                let on_both_sides = old.is_some() && new.is_some();
                let steps = cursors.iter().filter_map(|cursor| cursor.step()).filter(|(segment, next)| {
                    segment.admits(name)
                        && (on_both_sides || !next.rest.is_empty() || !matches!(segment, Segment::Attribute(_)))
                });
                let next: Vec<Cursor> = steps.map(|(_, next)| next).collect();
                self.inside(Place::Name(name.clone()), secret, |restorer| restorer.value(&next, old, new))
            };
            entries.extend(restored.map(|value| (name.clone(), value)));
        }
        let kind =
            after.into_iter().chain(before).find_map(Value::as_map).map_or(MapKind::Object, |it| it.kind().clone());
        self.rebuilt(start, before, after, || Value::keyed(kind, entries))
    }

    fn rebuilt(
        &mut self,
        start: usize,
        before: Option<&Value>,
        after: Option<&Value>,
        build: impl FnOnce() -> Value,
    ) -> Option<Value> {
        if self.matches.len() == start {
            return after.cloned();
        }
        let model = after.filter(|after| !after.is_null()).or(before)?;
        let restored = build().with_marks(model.marks());
        if is_empty(&restored) && before.is_none_or(Value::is_null) {
            self.emptied.push(Change { path: self.path.clone(), before: before.cloned(), after: Some(restored) });
            return before.cloned();
        }
        Some(restored)
    }

    fn list(&mut self, cursors: &[Cursor], before: Option<&Value>, after: Option<&Value>) -> Option<Value> {
        let (start, secret) = (self.matches.len(), before.into_iter().chain(after).any(is_secret));
        let steps: Vec<_> = cursors.iter().filter_map(|cursor| cursor.step()).collect();
        let selectors = steps.iter().filter_map(|(segment, next)| match segment {
            Segment::Select(selector) if next.rest.is_empty() => Some((selector, next.rule)),
            _ => None,
        });
        let selectors: Vec<_> = selectors.collect();
        let [old, new] = [before, after].map(|side| Side::new(side.and_then(Value::as_slice), &selectors));

        let mut visits = BTreeMap::<(usize, usize), Vec<Cursor>>::new();
        // Rules tend to share their way down, so a step like the one before it reuses its pairs.
        let (mut found, mut last) = (Vec::new(), None);
        for &(segment, next) in &steps {
            if last.replace(segment) != Some(segment) {
                found = pairs(segment, &next, &old, &new);
            }
            for pair in &found {
                visits.entry(*pair).or_default().push(next);
            }
        }
        let mut items = new.items.to_vec();
        for (&(from, to), next) in &visits {
            let place = Place::Element { before: Some(from), after: Some(to), label: align::label(&old.items[from]) };
            let restored =
                self.inside(place, secret, |restorer| restorer.value(next, Some(&old.items[from]), Some(&items[to])));
            items[to] = restored.unwrap_or(Value::NULL);
        }
        if !old.selected.is_empty() || !new.selected.is_empty() {
            let merged = merge(&old, &new, &items);
            self.record_selected(&selectors, [&old, &new], secret, merged != items);
            items = merged;
        }
        let kind =
            after.into_iter().chain(before).find_map(Value::as_seq).map_or(SeqKind::Tuple, |it| it.kind().clone());
        self.rebuilt(start, before, after, || Value::seq(kind, items))
    }

    /// Records the selected elements that come, go or change; failing those, the ones that only moved.
    fn record_selected(
        &mut self,
        selectors: &[(&Selector, usize)],
        [old, new]: [&Side; 2],
        secret: bool,
        differs: bool,
    ) {
        let mut found = Vec::new();
        let mut has_selected = vec![false; selectors.len()];
        old.selected.iter().chain(&new.selected).for_each(|(_, position)| has_selected[*position] = true);
        for (position, (selector, rule)) in selectors.iter().enumerate().filter(|(position, _)| has_selected[*position])
        {
            let [olds, news] = [old, new].map(|side| side.selected_by(position, selector));
            let mut partner: BTreeMap<_, _> = align::by_key(news.clone(), olds.clone()).into_iter().collect();
            let mut unpaired: BTreeMap<_, _> = olds.collect();
            let mut record = |before, after, key: &Value| found.push((*rule, before, after, selector, key.clone()));
            for (after, key) in news {
                let before = partner.remove(&after).filter(|before| unpaired.remove(before).is_some());
                record(before, Some(after), key);
            }
            unpaired.into_iter().for_each(|(before, key)| record(Some(before), None, key));
        }
        let values = |before: Option<usize>, after: Option<usize>| {
            (before.map(|index| &old.items[index]), after.map(|index| &new.items[index]))
        };
        let changed = |before, after| !same(values(before, after).0, values(before, after).1);
        let only_moved = differs && !found.iter().any(|(_, before, after, ..)| changed(*before, *after));
        for (rule, before, after, selector, key) in found {
            if changed(before, after) || only_moved && before != after {
                let (old, new) = values(before, after);
                let key = old.into_iter().chain(new).fold(key, |key, element| key.with_marks(element.marks()));
                let place = Place::Element { before, after, label: Some((selector.attribute.clone(), key)) };
                self.inside(place, secret, |restorer| restorer.record(rule, old.cloned(), new.cloned()));
            }
        }
    }
}

/// One side of a list, split into the elements that a selector ignores whole and the others.
struct Side<'v> {
    items: &'v [Value],
    /// Indices, each with the position of the selector that selected it.
    selected: Vec<(usize, usize)>,
    kept: Vec<usize>,
}

impl<'v> Side<'v> {
    fn new(items: Option<&'v [Value]>, selectors: &[(&Selector, usize)]) -> Self {
        let mut side = Self { items: items.unwrap_or_default(), selected: Vec::new(), kept: Vec::new() };
        for (index, item) in side.items.iter().enumerate() {
            match selectors.iter().position(|(selector, _)| selector.picks(item).is_some()) {
                Some(position) => side.selected.push((index, position)),
                None => side.kept.push(index),
            }
        }
        side
    }

    fn selected_by(&self, position: usize, selector: &Selector) -> impl Iterator<Item = (usize, &'v Value)> + Clone {
        let selected = self.selected.iter().filter(move |(_, by)| *by == position);
        selected.filter_map(|(index, _)| Some((*index, selector.picks(&self.items[*index])?)))
    }

    fn kept_of<'a>(&self, items: &'a [Value]) -> Vec<&'a Value> {
        self.kept.iter().map(|index| &items[*index]).collect()
    }
}

/// The elements that `segment` leads into, by their positions before and after.
fn pairs(segment: &Segment, next: &Cursor, old: &Side, new: &Side) -> Vec<(usize, usize)> {
    match segment {
        Segment::Index(index) if [old, new].iter().all(|side| side.kept.binary_search(index).is_ok()) => {
            vec![(*index, *index)]
        }
        Segment::Each => {
            let pairs = align::loosely(&old.kept_of(old.items), &new.kept_of(new.items));
            pairs.into_iter().map(|(from, to)| (old.kept[from], new.kept[to])).collect()
        }
        Segment::Select(selector) if !next.rest.is_empty() => {
            let [olds, news] = [old, new]
                .map(|side| side.kept.iter().filter_map(|index| Some((*index, selector.picks(&side.items[*index])?))));
            align::by_key(olds, news)
        }
        _ => Vec::new(),
    }
}

/// The new list's own elements, with the selected ones of the old list back beside their old neighbours.
fn merge(old: &Side, new: &Side, items: &[Value]) -> Vec<Value> {
    let (mut merged, kept) = (Vec::new(), new.kept_of(items));
    let mut selected = old.selected.iter().map(|(index, _)| *index).peekable();
    for (from, to) in align::in_order(&old.kept_of(old.items), &kept) {
        while let Some(index) = selected.next_if(|index| from.is_some_and(|from| *index < old.kept[from])) {
            merged.push(old.items[index].clone());
        }
        merged.extend(to.map(|to| kept[to].clone()));
    }
    merged.extend(selected.map(|index| old.items[index].clone()));
    merged
}
