//! Which added unit is a removed one in another folder.

use super::Side;
use crate::footprint::Surroundings;
use crate::hashing::HashMap;
use crate::plan::KeyedHasher;
use crate::threads::par_map;
use crate::tree::Entry;
use crate::value::Str;

/// Ways to recognise a unit, surest first. Each counts only where it picks one unit on either side.
const MARKS: [fn(&Side, &KeyedHasher) -> Option<Str>; 4] = [
    |side, hasher| side.meaning.state.as_ref().filter(|state| state.is_known)?.held.digest(hasher),
    |side, hasher| side.identity.as_ref()?.digest(hasher),
    // A folder above was renamed, and the units below it are written alike.
    |side, hasher| Some(side.identity.as_ref()?.digest(hasher)? + side.path.rsplit('/').next()?),
    |Side { meaning, .. }, hasher| {
        let variables = meaning.variables.iter().flat_map(|(name, held)| [Some(name.clone()), held.digest(hasher)]);
        let parts: Vec<Str> =
            variables.chain(meaning.prior.objects.keys().cloned().map(Some)).collect::<Option<_>>()?;
        (!meaning.variables.is_empty()).then(|| parts.join("\n").into())
    },
];

/// The removed unit that each added one continues, by its name.
pub(super) fn find<'a>(
    around: &Surroundings,
    added: &[&Entry],
    removed: &[&'a Side],
    hasher: &KeyedHasher,
) -> HashMap<String, &'a Side> {
    let mut found = HashMap::default();
    if removed.is_empty() {
        return found;
    }
    let new = par_map(added, |entry| Side::evaluate(around, entry, None).side);
    let mut is_taken = vec![false; removed.len()];
    for mark in MARKS {
        let mut groups: HashMap<Str, [Vec<usize>; 2]> = HashMap::default();
        let old = removed.iter().copied().enumerate().filter(|(index, _)| !is_taken[*index]).map(|it| (0, it));
        let new =
            new.iter().enumerate().filter(|(index, _)| !found.contains_key(&added[*index].unit.path)).map(|it| (1, it));
        for (version, (index, side)) in old.chain(new) {
            mark(side, hasher).into_iter().for_each(|mark| groups.entry(mark).or_default()[version].push(index));
        }
        for [old, new] in groups.values() {
            if let ([old], [new]) = (&old[..], &new[..]) {
                is_taken[*old] = true;
                found.insert(added[*new].unit.path.clone(), removed[*old]);
            }
        }
    }
    found
}
