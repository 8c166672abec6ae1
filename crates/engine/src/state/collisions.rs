//! Units that share a state object, found by grouping.

use std::hash::Hash;

use super::address::{Address, Part};
use super::backends::Naming;
use crate::hashing::HashMap;
use crate::tree::Unit;
use crate::value::{Digest, Fingerprinter, OriginKind, Piece, Value};

/// A unit and where its state is.
#[derive(Clone, Copy)]
pub(crate) struct Holder<'a> {
    pub unit: &'a Unit,
    pub address: &'a Address,
}

/// Within the units of one object name, this many stores with unknown names are compared with all the others.
/// Beyond that, stores are grouped only by being written alike, which keeps the work linear.
const MOST_PATTERNS: usize = 16;

pub(crate) struct Collision {
    /// Positions among the holders, ascending.
    pub members: Vec<usize>,
    pub certain: bool,
}

/// Equal for objects with one name in one kind of store, an unknown name being its symbol.
pub(super) fn object_key(scheme: &str, object: &Value) -> u128 {
    let Digest(digest) = Fingerprinter::new("gruntle object v1").text(scheme).value(object).finish();
    u128::from_le_bytes(std::array::from_fn(|index| digest[index]))
}

/// The collisions among `holders`, in the order of their first members.
pub(crate) fn collisions(holders: &[Holder]) -> Vec<Collision> {
    let addresses = &holders.iter().map(|holder| holder.address).collect::<Vec<_>>();
    // The first unit with each object's name, and each later one beside it. A healthy tree is done after this pass.
    let mut firsts = HashMap::with_capacity_and_hasher(addresses.len(), Default::default());
    let mut repeats = Vec::new();
    for (index, address) in addresses.iter().enumerate() {
        let first = *firsts.entry(address.object_key).or_insert(index);
        repeats.extend((first != index).then_some((first, index)));
    }
    repeats.sort_unstable();

    let mut found = Vec::new();
    for repeats in repeats.chunk_by(|a, b| a.0 == b.0) {
        let members = std::iter::once(repeats[0].0).chain(repeats.iter().map(|(_, later)| *later));
        let members = members.filter(|index| is_comparable(addresses[*index])).collect();
        for members in by_store(addresses, members).into_iter().filter(|members| members.len() > 1) {
            let known =
                members.iter().copied().filter(|it| addresses[*it].is_known() && addresses[*it].doubt.is_none());
            let proven = group(known, |index| addresses[index].digest(|_| true));
            if proven.first().is_none_or(|first| first.len() < members.len()) {
                found.push(Collision { members, certain: false });
            }
            let shared = proven.into_iter().filter(|members| members.len() > 1);
            found.extend(shared.map(|members| Collision { members, certain: true }));
        }
    }
    found.sort_by_key(|collision| (collision.members.first().copied(), !collision.certain));
    found
}

/// Not an address that failed, that differs in every run, or whose key each unit is yet to be given. Nor a file such
/// as `${name}.tfstate`, whose unknown start is no folder and so leaves it in the unit's own.
fn is_comparable(address: &Address) -> bool {
    let is_void = |value: &Value| value.comes_from(OriginKind::Error) || value.comes_from(OriginKind::Volatile);
    let pieces = address.object.as_unknown().map_or(&[][..], |unknown| unknown.pieces());
    let is_own_file = address.backend.naming == Naming::File
        && matches!(pieces, [Piece::Hole(_), Piece::Text(text), ..] if !text.starts_with('/'));
    !is_own_file && !address.object.comes_from(OriginKind::Input) && !address.values().any(is_void)
}

/// `items` by their keys, each group and the groups themselves in the order met.
pub(super) fn group<K: Hash + Eq>(items: impl Iterator<Item = usize>, key: impl Fn(usize) -> K) -> Vec<Vec<usize>> {
    let (mut groups, mut positions) = (Vec::<Vec<usize>>::new(), HashMap::default());
    for item in items {
        let position = *positions.entry(key(item)).or_insert(groups.len());
        match groups.get_mut(position) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}

/// Splits units with one object name into those whose stores may have the same names.
fn by_store(addresses: &[&Address], members: Vec<usize>) -> Vec<Vec<usize>> {
    let mut stores = group(members.into_iter(), |index| addresses[index].digest(Part::names_store));
    let names = |store: &[usize]| {
        let parts = store.first().into_iter().flat_map(|first| &addresses[*first].store);
        parts.filter(|part| part.names_store()).map(|part| &part.value).collect::<Vec<_>>()
    };
    let is_pattern = |store: &[usize]| names(store).iter().any(|name| name.as_text().is_none_or(str::is_empty));
    let patterns: Vec<usize> = (0..stores.len()).filter(|at| is_pattern(&stores[*at])).take(MOST_PATTERNS).collect();
    for at in patterns {
        let mut merged = std::mem::take(&mut stores[at]);
        let pattern = names(&merged);
        for other in stores.iter_mut().filter(|other| !pattern.is_empty() && !other.is_empty()) {
            if pattern.iter().zip(names(other)).all(|(a, b)| could_be_equal(a, b)) {
                merged.append(other);
            }
        }
        merged.sort_unstable();
        stores[at] = merged;
    }
    stores
}

/// Finds the units whose state an address is, or may be.
pub(crate) struct Owners<'a> {
    states: Vec<(usize, &'a Address)>,
    /// Positions in `states`.
    by_object: HashMap<u128, Vec<usize>>,
    with_unknown_object: Vec<usize>,
}

impl<'a> Owners<'a> {
    /// Each address comes with the number of its unit.
    pub fn new(states: impl Iterator<Item = (usize, &'a Address)>) -> Self {
        let mut owners =
            Self { states: states.collect(), by_object: HashMap::default(), with_unknown_object: Vec::new() };
        for (position, (_, address)) in owners.states.iter().enumerate() {
            owners.by_object.entry(address.object_key).or_default().push(position);
            owners.with_unknown_object.extend(address.object.is_unknown().then_some(position));
        }
        owners
    }

    /// The units whose object is written as this one is, in a store that may be the same.
    pub fn of(&self, address: &Address) -> Vec<usize> {
        let alike = self.by_object.get(&address.object_key).map_or(&[][..], Vec::as_slice);
        let is_telling = !address.object.as_unknown().is_some_and(|object| object.pieces().is_empty());
        self.in_store_of(address, alike.iter().copied().filter(|_| is_telling))
    }

    /// The units for which the known text does not rule it out.
    pub fn possibly_of(&self, address: &Address) -> Vec<usize> {
        let all = (0..self.states.len()).filter(|_| address.object.is_unknown());
        let unknown = self.with_unknown_object.iter().copied().filter(|_| !address.object.is_unknown());
        let could_be = |position: &usize| {
            let (_, other) = self.states[*position];
            other.backend.scheme == address.backend.scheme && could_be_equal(&other.object, &address.object)
        };
        self.in_store_of(address, all.chain(unknown).filter(could_be))
    }

    fn in_store_of(&self, address: &Address, positions: impl Iterator<Item = usize>) -> Vec<usize> {
        fn names(address: &Address) -> impl Iterator<Item = &Value> {
            address.store.iter().filter(|part| part.names_store()).map(|part| &part.value)
        }
        let states = positions.map(|position| self.states[position]);
        let near = states.filter(|(_, other)| names(address).zip(names(other)).all(|(a, b)| could_be_equal(a, b)));
        near.map(|(unit, _)| unit).collect()
    }
}

#[derive(PartialEq)]
enum Token {
    Byte(u8),
    Hole(Digest),
}

/// False when the known text rules it out, as for `dev-${id}` and `prod-${id}`. Empty text stands for any.
fn could_be_equal(a: &Value, b: &Value) -> bool {
    let (a, b) = (tokens(a), tokens(b));
    if a.is_empty() || b.is_empty() {
        return true;
    }
    let (mut a, mut b) = (&a[..], &b[..]);
    while let ([x, rest_a @ ..], [y, rest_b @ ..]) = (a, b)
        && x == y
    {
        (a, b) = (rest_a, rest_b);
    }
    while let ([rest_a @ .., x], [rest_b @ .., y]) = (a, b)
        && x == y
    {
        (a, b) = (rest_a, rest_b);
    }
    let is_byte = |token: &Token| matches!(token, Token::Byte(_));
    if a.is_empty() || b.is_empty() {
        return !a.iter().chain(b).any(is_byte);
    }
    let clash = |x: Option<&Token>, y: Option<&Token>| x.is_some_and(is_byte) && y.is_some_and(is_byte);
    !clash(a.first(), b.first()) && !clash(a.last(), b.last())
}

fn tokens(value: &Value) -> Vec<Token> {
    let bytes = |text: &str| text.bytes().map(Token::Byte).collect::<Vec<_>>();
    match value.as_unknown() {
        None => bytes(value.as_text().unwrap_or_default()),
        Some(unknown) if unknown.pieces().is_empty() => vec![Token::Hole(unknown.id)],
        Some(unknown) => (unknown.pieces().iter())
            .flat_map(|piece| match piece {
                Piece::Text(text) => bytes(text),
                Piece::Hole(hole) => vec![Token::Hole(hole.id)],
            })
            .collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::{TextBuilder, Type, Unknown};

    /// Each capital letter is an unknown.
    fn pattern(spelt: &str) -> Value {
        let mut text = TextBuilder::default();
        for letter in spelt.split_inclusive(|_| true) {
            let unknown = Unknown::source(OriginKind::External, letter, Type::String, &[]);
            text.push(&if letter.starts_with(char::is_uppercase) { unknown.into() } else { letter.into() });
        }
        text.finish()
    }

    #[test]
    fn known_text_can_rule_out_equality() {
        for (a, b) in [("s-A", "s-1"), ("A", "x"), ("A", "B"), ("a-A", "a-b-B"), ("A-x", "y-B")] {
            assert!(could_be_equal(&pattern(a), &pattern(b)), "{a} {b}");
        }
        for (a, b) in [("dev-A", "prod-A"), ("A-dev", "B-prod"), ("a-A", "a-b-A"), ("A-x-B", "A-y-B"), ("a", "ab")] {
            assert!(!could_be_equal(&pattern(a), &pattern(b)), "{a} {b}");
        }
    }
}
