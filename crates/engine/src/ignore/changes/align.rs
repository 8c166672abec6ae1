//! Which element of a new list is which of the old one.

use std::collections::VecDeque;

use crate::hashing::HashMap;
use crate::value::{Digest, Str, Value};

/// An element's position before and after.
pub(super) type Pair = (Option<usize>, Option<usize>);

const IDENTITY: &str = "name";

/// What tells an element from its neighbours whatever else changes in it.
pub(crate) fn identity(element: &Value) -> Option<&Value> {
    element.get(IDENTITY).filter(|name| name.as_text().is_some_and(|text| !text.is_empty()))
}

pub(super) fn label(element: &Value) -> Option<(Str, Value)> {
    Some((IDENTITY.into(), identity(element)?.clone().with_marks(element.marks())))
}

/// Pairs equal keys, the first with the first and so on, in the order of `after`.
pub(super) fn by_key<'v>(
    before: impl Iterator<Item = (usize, &'v Value)>,
    after: impl Iterator<Item = (usize, &'v Value)>,
) -> Vec<(usize, usize)> {
    let mut waiting = HashMap::<Digest, VecDeque<usize>>::default();
    before.for_each(|(index, key)| waiting.entry(key.fingerprint()).or_default().push_back(index));
    after.filter_map(|(index, key)| Some((waiting.get_mut(&key.fingerprint())?.pop_front()?, index))).collect()
}

/// Pairs for `[*]`: by identity, and what is left by position.
pub(super) fn loosely(before: &[&Value], after: &[&Value]) -> Vec<(usize, usize)> {
    let [old, new] =
        [before, after].map(|side| side.iter().enumerate().filter_map(|(at, it)| Some((at, identity(it)?))));
    let mut pairs = by_key(old, new);
    let mut free = vec![true; before.len().min(after.len())];
    for index in pairs.iter().flat_map(|(old, new)| [old, new]) {
        free.get_mut(*index).into_iter().for_each(|slot| *slot = false);
    }
    pairs.extend((0..free.len()).filter(|index| free[*index]).map(|index| (index, index)));
    pairs
}

/// Every element of both lists once, each list in its order. An element that moved is removed and added.
pub(super) fn in_order(before: &[&Value], after: &[&Value]) -> Vec<Pair> {
    let anchors = if before.len() == 1 && after.len() == 1 {
        Vec::new()
    } else {
        let [old, new] = [before, after].map(|side| side.iter().map(|it| identity(it).unwrap_or(it)).enumerate());
        longest_rising(&by_key(old, new))
    };
    let (mut pairs, mut old, mut new) = (Vec::new(), 0, 0);
    for (old_end, new_end) in anchors.into_iter().chain([(before.len(), after.len())]) {
        let alone = before.len() == 1 && after.len() == 1;
        while old < old_end && new < new_end && (alone || identity(before[old]).and(identity(after[new])).is_none()) {
            pairs.push((Some(old), Some(new)));
            (old, new) = (old + 1, new + 1);
        }
        pairs.extend((old..old_end).map(|index| (Some(index), None)));
        pairs.extend((new..new_end).map(|index| (None, Some(index))));
        pairs.extend((old_end < before.len()).then_some((Some(old_end), Some(new_end))));
        (old, new) = (old_end + 1, new_end + 1);
    }
    pairs
}

/// The longest subsequence in which the first of each pair rises, by patience sorting.
fn longest_rising(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let (mut tops, mut previous) = (Vec::<usize>::new(), Vec::new());
    for (position, pair) in pairs.iter().enumerate() {
        let pile = tops.partition_point(|top| pairs[*top].0 < pair.0);
        previous.push(pile.checked_sub(1).map(|left| tops[left]));
        if pile == tops.len() { tops.push(position) } else { tops[pile] = position }
    }
    let chain = std::iter::successors(tops.last().copied(), |position| previous[*position]);
    let mut rising: Vec<_> = chain.map(|position| pairs[position]).collect();
    rising.reverse();
    rising
}
