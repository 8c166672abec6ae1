//! Whether a value changed, when either side may be partly unknown.

use crate::hashing::HashSet;
use crate::terraform::{Family, is_fresh, is_pending};
use crate::value::{Data, Digest, ExactStep, Fingerprinter, MapKind, Marks, Piece, Type, Unknown, Value, ValuePath};

/// Whether something is so: that a value changes, that a trigger fires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    /// Not as long as each unknown is what it was.
    No,
    Maybe,
    Yes,
}

impl From<bool> for Verdict {
    fn from(is_so: bool) -> Self {
        if is_so { Self::Yes } else { Self::No }
    }
}

/// What the provider goes by when it decides whether an argument has really changed.
pub(crate) fn normal_form(family: Family, argument: &str, value: &Value) -> Value {
    match family {
        _ if value.is_null() => Value::NULL,
        Family::TerraformData => value.clone(),
        _ if family.knows_type_of(argument) && !value.is_unknown() => {
            Some(loosened(value)).filter(|map| map.members().next().is_some()).unwrap_or(Value::NULL)
        }
        _ => loosened(value),
    }
}

/// `value` without the distinctions that conversion to a provider's schema erases.
fn loosened(value: &Value) -> Value {
    match value.data() {
        Data::Null(_) => Value::NULL,
        Data::Bool(_) | Data::Number(_) => value.to_string().into(),
        Data::String(_) => value.clone(),
        Data::Unknown(unknown) => unknown.converted(Type::String).into(),
        Data::Seq(_) if value.has_unknown_length() => Value::derived("set", Type::String, [value]),
        Data::Seq(seq) => Value::tuple(seq.items().iter().map(loosened).collect()),
        Data::Map(map) => {
            let set = map.entries().iter().filter(|(_, member)| !member.is_null());
            Value::object(set.map(|(key, member)| (key.clone(), loosened(member))).collect())
        }
    }
}

/// A digest of all else whose change makes an update: which parts are sensitive, and nulls where the type is exact.
pub(super) fn form(family: Family, argument: &str, value: &Value) -> Option<Digest> {
    let is_plain = !family.knows_type_of(argument)
        || match value.data() {
            Data::Null(ty) => *ty == Type::Any || family != Family::TerraformData,
            Data::Map(map) if family != Family::TerraformData => {
                !map.entries().is_empty() && !value.members().any(Value::is_null)
            }
            _ => true,
        };
    if is_plain && !value.deep_marks().has(Marks::SENSITIVE) {
        return None;
    }
    let mut digest = Fingerprinter::new("gruntle form v1");
    value.walk(&mut ValuePath::default(), &mut |path, part| {
        if part.marks().has(Marks::SENSITIVE) {
            digest.count(0).text(&path.to_string());
        }
        if !is_plain && part.is_null() {
            digest.count(1).text(&path.to_string()).value(part);
        }
        true
    });
    Some(digest.finish())
}

/// A digest of the unknowns that could be anything, and of their places; none if there are none.
pub(crate) fn holes(value: &Value) -> Option<Digest> {
    let (mut digest, mut any) = (Fingerprinter::new("gruntle holes v1"), false);
    value.walk(&mut ValuePath::default(), &mut |path, part| {
        let mut add = |hole: &Unknown| {
            if !is_fresh(hole) {
                any = true;
                digest.text(&path.to_string()).digest(&hole.id).ty(&hole.ty);
            }
        };
        match part.as_unknown() {
            Some(unknown) if unknown.pieces().is_empty() => add(unknown),
            Some(text) => text.pieces().iter().for_each(|piece| {
                if let Piece::Hole(hole) = piece {
                    add(hole);
                }
            }),
            None => {}
        }
        !part.is_wholly_known()
    });
    any.then(|| digest.finish())
}

/// Whether `new` differs from `old`, type included.
pub(crate) fn compare(old: &Value, new: &Value) -> Verdict {
    if is_pending(new) { Verdict::Yes } else { differs(old, new) }
}

fn differs(old: &Value, new: &Value) -> Verdict {
    if old.is_identical(new) {
        return Verdict::No;
    }
    let open_set = |value: &Value| value.as_seq().is_some_and(|seq| seq.is_set()) && !value.is_wholly_known();
    let members = match (old.data(), new.data()) {
        _ if old.is_wholly_known() && new.is_wholly_known() => return Verdict::Yes,
        (Data::Unknown(_), _) | (_, Data::Unknown(_)) => {
            let is_certain = holes(old) == holes(new) || texts_conflict(old, new) || identify_others(old, new);
            return if is_certain { Verdict::Yes } else { Verdict::Maybe };
        }
        _ if open_set(old) || open_set(new) => return Verdict::from(holes(old) == holes(new)).max(Verdict::Maybe),
        (Data::Seq(a), Data::Seq(b)) if a.items().len() == b.items().len() => {
            let is_alike = std::mem::discriminant(a.kind()) == std::mem::discriminant(b.kind());
            a.items().iter().zip(b.items()).map(|(a, b)| differs(a, b)).max().max(Some(Verdict::from(!is_alike)))
        }
        (Data::Map(a), Data::Map(b)) if a.kind().element().is_some() == b.kind().element().is_some() => {
            // A key that only one side has counts for nothing if its value turns out null.
            let lone = |member: &Value| Verdict::from(member.as_unknown().is_none_or(|it| it.never_null));
            let kept = old.entries().map(|(key, a)| new.get(key).map_or(lone(a), |b| differs(a, b)));
            kept.chain(new.entries().filter(|(key, _)| old.get(key).is_none()).map(|(_, b)| lone(b))).max()
        }
        _ => return Verdict::Yes,
    };
    members.unwrap_or(Verdict::No).max(Verdict::Maybe)
}

/// Whether two sets differ. Each is a tuple, an unknown, or null for none.
pub(super) fn compare_unordered(old: &Value, new: &Value) -> Verdict {
    match (old.as_slice(), new.as_slice()) {
        _ if is_pending(new) => Verdict::Yes,
        (Some(old), Some(new)) => members_differ(old, new, &differs),
        _ => differs(old, new),
    }
}

/// Whether two documents differ in more than the order of their lists.
pub(super) fn compare_deeply_unordered(old: &Value, new: &Value) -> Verdict {
    fn sorted(value: &Value) -> Value {
        let Some(items) = value.as_slice() else { return value.map_members(sorted) };
        let mut items: Vec<Value> = items.iter().map(sorted).collect();
        items.sort_by_cached_key(|item| item.fingerprint().to_string());
        Value::tuple(items)
    }
    fn deeply(old: &Value, new: &Value) -> Verdict {
        match (old.data(), new.data()) {
            _ if old.is_identical(new) => Verdict::No,
            _ if old.is_wholly_known() && new.is_wholly_known() => Verdict::Yes,
            (Data::Seq(old), Data::Seq(new)) => members_differ(old.items(), new.items(), &deeply).max(Verdict::Maybe),
            (Data::Map(a), Data::Map(b)) if a.keys().eq(b.keys()) => {
                old.members().zip(new.members()).map(|(a, b)| deeply(a, b)).max().unwrap_or(Verdict::No)
            }
            _ => differs(old, new),
        }
    }
    deeply(&sorted(old), &sorted(new))
}

/// They differ for certain if one has a member that differs for certain from each of the other's.
fn members_differ(old: &[Value], new: &[Value], differs: &dyn Fn(&Value, &Value) -> Verdict) -> Verdict {
    const MOST_PAIRS: usize = 1 << 10;
    let side = |items: &[Value], others: &[Value]| {
        let known: HashSet<Digest> = others.iter().map(Value::fingerprint).collect();
        let lone: Vec<&Value> = items.iter().filter(|item| !known.contains(&item.fingerprint())).collect();
        let are_known = others.iter().all(Value::is_wholly_known);
        let verdict = |item: &&Value| match () {
            _ if are_known && item.is_wholly_known() => Verdict::Yes,
            _ if lone.len() * others.len() > MOST_PAIRS => Verdict::Maybe,
            _ => others.iter().map(|other| differs(other, item)).min().unwrap_or(Verdict::Yes),
        };
        lone.iter().map(verdict).max().unwrap_or(Verdict::No)
    };
    match side(new, old) {
        Verdict::Yes => Verdict::Yes,
        verdict => verdict.max(side(old, new)),
    }
}

/// Whether two strings are alike but for identifiers of different objects.
fn identify_others(a: &Value, b: &Value) -> bool {
    let differ = |a: &Unknown, b: &Unknown| a.identified().zip(b.identified()).is_some_and(|(a, b)| a != b);
    let Some((a, b)) = a.as_unknown().zip(b.as_unknown()) else { return false };
    let first_difference = a.pieces().iter().zip(b.pieces()).find(|pair| match pair {
        (Piece::Text(a), Piece::Text(b)) => a != b,
        (Piece::Hole(a), Piece::Hole(b)) => a.id != b.id,
        _ => true,
    });
    differ(a, b) || matches!(first_difference, Some((Piece::Hole(a), Piece::Hole(b))) if differ(a, b))
}

/// Whether two partly known strings start or end differently.
fn texts_conflict(a: &Value, b: &Value) -> bool {
    fn ends(value: &Value) -> (&str, &str) {
        fn text(piece: Option<&Piece>) -> &str {
            if let Some(Piece::Text(text)) = piece { text } else { "" }
        }
        match value.as_unknown() {
            Some(unknown) => (text(unknown.pieces().first()), text(unknown.pieces().last())),
            None => value.as_text().map_or(("", ""), |text| (text, text)),
        }
    }
    let (a, b) = (ends(a), ends(b));
    a.0.bytes().zip(b.0.bytes()).any(|(a, b)| a != b) || a.1.bytes().rev().zip(b.1.bytes().rev()).any(|(a, b)| a != b)
}

/// The member that one step of a `replace_triggered_by` path finds. With `is_exact`, `.name` finds nothing in a map
/// and `["name"]` nothing in an object.
pub(crate) fn follow(value: &Value, step: &ExactStep, is_exact: bool) -> Option<Value> {
    let (name, wants_object) = match step {
        ExactStep::Attribute(name) => (name.clone(), Some(true)),
        ExactStep::Key(key) => (key.clone(), Some(false)),
        ExactStep::Index(index) => (ecow::eco_format!("{index}"), None),
    };
    match (value.data(), step) {
        (Data::Seq(seq), ExactStep::Index(index)) if !seq.is_set() => seq.items().get(*index).cloned(),
        (Data::Map(map), _) => {
            wants_object.filter(|wants| !is_exact || *wants == (*map.kind() == MapKind::Object))?;
            map.get(&name).cloned()
        }
        (Data::Unknown(unknown), _) => {
            let ty = match (&unknown.ty, step) {
                (Type::Any, _) => &Type::Any,
                (Type::Object(_), ExactStep::Attribute(_)) => unknown.ty.attribute(&name)?,
                (Type::Map(element), ExactStep::Key(_)) | (Type::List(element), ExactStep::Index(_)) => element,
                (Type::Tuple(elements), ExactStep::Index(index)) => elements.get(*index)?,
                _ if is_exact => return None,
                _ => &Type::Any,
            };
            Some(Value::derived("member", ty.clone(), [value, &Value::normal_string(name.clone())]))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::{OriginKind, TextBuilder};

    fn unknown(kind: OriginKind, label: &str) -> Value {
        Unknown::source(kind, label, Type::String, &[]).into()
    }

    fn joined(parts: &[&Value]) -> Value {
        let mut text = TextBuilder::default();
        parts.iter().for_each(|part| assert!(text.push(part)));
        text.finish()
    }

    #[test]
    fn known_text_around_an_unknown_decides() {
        let (a, b) = (unknown(OriginKind::External, "a()"), unknown(OriginKind::External, "b()"));
        let (one, two) = (Value::from("one-"), Value::from("two-"));
        assert_eq!(compare(&joined(&[&one, &a]), &joined(&[&one, &a])), Verdict::No);
        assert_eq!(compare(&joined(&[&one, &a]), &joined(&[&one, &b])), Verdict::Maybe);
        assert_eq!(compare(&joined(&[&one, &a]), &joined(&[&two, &b])), Verdict::Yes);
        assert_eq!(compare(&one, &a), Verdict::Maybe);
    }

    #[test]
    fn a_volatile_value_behind_an_unknown_condition_is_not_certain() {
        let (now, flag) = (unknown(OriginKind::Volatile, "timestamp()"), unknown(OriginKind::Input, "var.force"));
        assert_eq!(compare(&"".into(), &Value::derived("?", Type::String, [&flag, &now])), Verdict::Maybe);
        assert_eq!(compare(&"".into(), &joined(&[&flag, &now])), Verdict::Yes);
    }
}
