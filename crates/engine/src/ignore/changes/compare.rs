//! Compares two values as a plan does.

use super::align;
use super::change::{Change, Place, Step};
use crate::value::{Marks, Str, Value};

pub(crate) fn is_secret(value: &Value) -> bool {
    value.marks().has(Marks::CONFIDENTIAL)
}

pub(crate) fn is_empty(value: &Value) -> bool {
    value.is_null() || (value.as_map().is_some() || value.as_seq().is_some()) && value.members().next().is_none()
}

/// Whether both are absent, or equal and equally sensitive. The tools plan an update for sensitivity alone.
pub(crate) fn same(before: Option<&Value>, after: Option<&Value>) -> bool {
    fn equally_secret(a: &Value, b: &Value) -> bool {
        if a.is_null() || !(a.deep_marks() | b.deep_marks()).has(Marks::CONFIDENTIAL) {
            return true;
        }
        is_secret(a) == is_secret(b)
            && (is_secret(a) || a.members().zip(b.members()).all(|(a, b)| equally_secret(a, b)))
    }
    before == after && before.zip(after).is_none_or(|(a, b)| equally_secret(a, b))
}

/// The members of two maps side by side, in key order. Anything else has no members.
pub(crate) fn members<'v>(
    before: Option<&'v Value>,
    after: Option<&'v Value>,
) -> impl Iterator<Item = (&'v Str, Option<&'v Value>, Option<&'v Value>)> {
    let entries = |side: Option<&'v Value>| side.and_then(Value::as_map).map_or(&[][..], |map| map.entries());
    let (mut old, mut new) = (entries(before).iter().peekable(), entries(after).iter().peekable());
    std::iter::from_fn(move || {
        let name = old.peek().into_iter().chain(new.peek()).map(|entry| &entry.0).min()?;
        let [old, new] = [&mut old, &mut new].map(|side| side.next_if(|entry| entry.0 == *name).map(|entry| &entry.1));
        Some((name, old, new))
    })
}

/// The smallest changes that lead from `before` to `after`. A sensitive collection changes as a whole.
pub(crate) fn differences(path: &[Step], before: Option<&Value>, after: Option<&Value>) -> Vec<Change> {
    let mut changes = Vec::new();
    compare(&mut path.to_vec(), before, after, &mut changes);
    changes
}

fn compare(path: &mut Vec<Step>, before: Option<&Value>, after: Option<&Value>, changes: &mut Vec<Change>) {
    let mut descend = |place, before, after| {
        path.push(Step { place, secret: false });
        compare(path, before, after, changes);
        path.pop();
    };
    match before.zip(after).filter(|(old, new)| !is_secret(old) && !is_secret(new)) {
        Some((old, new)) if old.as_map().is_some() && new.as_map().is_some() => {
            for (name, old, new) in members(before, after).filter(|(_, old, new)| !same(*old, *new)) {
                descend(Place::Name(name.clone()), old, new);
            }
        }
        Some((old, new)) if old.as_seq().is_some() && new.as_seq().is_some() => {
            let [old, new] = [old, new].map(|side| side.members().collect::<Vec<_>>());
            for (before, after) in align::in_order(&old, &new) {
                let (old, new) = (before.map(|index| old[index]), after.map(|index| new[index]));
                if !same(old, new) {
                    descend(Place::Element { before, after, label: old.or(new).and_then(align::label) }, old, new);
                }
            }
        }
        _ if same(before, after) => {}
        _ => changes.push(Change { path: path.clone(), before: before.cloned(), after: after.cloned() }),
    }
}
