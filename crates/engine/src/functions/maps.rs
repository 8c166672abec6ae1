//! Functions on maps and objects.

use std::borrow::Cow;

use super::call::{check_size, deep_marks};
use super::lists::{list_like, ordered};
use super::signature::{List, Nullable, Rest, Strings, Text, function, reject, rejection};
use super::{Context, Dialect, Function, ONLY_TERRAGRUNT};
use crate::diagnostic::{Result, did_you_mean};
use crate::limits::cost;
use crate::value::{Data, Map, MapKind, Marks, OriginKind, Seen, SeqKind, Str, Type, Value, key_order};
use crate::versions::Behaviour;

pub(super) const FUNCTIONS: &[Function] = &[
    function!(deep_merge(cx, Rest<Nullable>) -> Any).only(ONLY_TERRAGRUNT).needs(Behaviour::DeepMerge).merging(),
    function!(keys(&Value) -> Any).structural(),
    function!(lookup(cx, &Value, Text, Option<Nullable>) -> Any).raw(),
    function!(matchkeys(cx, List, List, List) -> List),
    function!(merge(cx, Rest<Nullable>) -> Any).merging(),
    function!(transpose(cx, &Value) -> Any),
    function!(values(&Value) -> Any).structural(),
    function!(zipmap(Strings, &Value) -> Any).structural(),
];

pub(super) fn mapping(value: &Value) -> Result<&Map> {
    value.as_map().ok_or_else(|| rejection!("a map or object is required, not {}", value.describe()))
}

/// The keys in order: a list for a map, a tuple for an object.
fn keys(map: &Value) -> Result<Value> {
    let map = mapping(map)?;
    let kind = map.kind().element().map_or(SeqKind::Tuple, |_| SeqKind::List(Type::String));
    let key = |(key, value): &(Str, Value)| Value::normal_string(key.clone()).with_site(value.site());
    Ok(Value::seq(kind, map.entries().iter().map(key).collect()))
}

/// The members in key order: a list for a map, a tuple for an object.
fn values(map: &Value) -> Result<Value> {
    let kind = mapping(map)?.kind().element().cloned().map_or(SeqKind::Tuple, SeqKind::List);
    Ok(Value::seq(kind, map.members().cloned().collect()))
}

/// The member with this key, even if it is null, or else the default.
fn lookup(cx: &mut dyn Context, map: &Value, key: Text, default: Option<Nullable>) -> Result<Value> {
    let default = default.map(|default| default.0);
    let unknown = |ty| Result::Ok(Value::derived("lookup", ty, [map, key.0].into_iter().chain(default)));
    // Terragrunt's older `lookup` gives up on any unknown member, and there these are the only real ones.
    let may_give_up = cx.dialect() != Dialect::Tofu && !map.is_wholly_known();
    cx.spend(if may_give_up { cost::visiting(map.parts()) } else { 0 })?;
    if map.is_unknown() && map.ty().is_primitive() {
        reject!("a map or object is required, not a {}", map.ty());
    }
    if map.is_unknown() || (may_give_up && map.comes_from(OriginKind::NullConversion)) {
        return unknown(Type::Any);
    }
    let members = mapping(map)?;
    let element = members.kind().element().unwrap_or(&Type::Any);
    let default = default.map(|default| default.convert(element, cx.limits())).transpose().map_err(|mut fault| {
        fault.message = format!("the default must have the type of the map's members: {}", fault.message);
        fault
    })?;
    let Some(name) = key.as_text() else { return Ok(unknown(element.clone())?.among(map.members().chain(&default))) };
    match members.get(name).cloned().or(default) {
        Some(found) => Ok(found.with_marks(map.marks() | key.marks())),
        None => Err(rejection!("there is no key {name:?} and no default").help(did_you_mean(name, members.keys()))),
    }
}

/// All members of all arguments, the last of equal keys winning. Nulls are skipped.
fn merge(cx: &mut dyn Context, maps: Rest<Nullable>) -> Result<Value> {
    let (mut is_checked, mut readable) = (true, Cow::Borrowed(maps.0));
    for (position, map) in maps.0.iter().enumerate() {
        match map.data() {
            // The tools check no types after a bare null, and then fail only on members that they cannot read.
            Data::Null(Type::Any) => is_checked = false,
            Data::Map(_) | Data::Null(Type::Map(_) | Type::Object(_)) => {}
            Data::Null(_) | Data::Seq(_) if !is_checked && map.members().next().is_none() => {}
            // Each member of a set is its own key.
            Data::Seq(set) if !is_checked && set.is_set() && map.members().all(|it| it.as_str().is_some()) => {
                let entries = map.members().filter_map(|it| Some((it.as_str()?.clone(), it.clone())));
                readable.to_mut()[position] = Value::object(entries.collect());
            }
            _ => reject!("a map or object is required, not {}", map.describe()),
        }
    }
    let have_type = |ty: &Type| maps.0.iter().all(|map| map.ty() == *ty);
    let kind = match maps.0.first().map(Value::data) {
        Some(Data::Null(ty @ Type::Object(attributes)))
            if cx.dialect() == Dialect::Tofu
                && !attributes.is_empty()
                && maps.0.iter().all(Value::is_null)
                && have_type(ty) =>
        {
            reject!("every argument is a null object")
        }
        Some(Data::Null(ty @ Type::Map(element))) if have_type(ty) => MapKind::Map(Type::clone(element)),
        Some(Data::Map(map)) if map.kind().element().is_some() && have_type(&maps.0[0].ty()) => map.kind().clone(),
        _ => MapKind::Object,
    };
    Ok(Value::ordered(kind, combine(cx, &readable, |cx, earlier, later| Ok(cx.overriding(later.clone(), earlier)))?))
}

type Resolve = fn(&mut dyn Context, earlier: &Value, later: &Value) -> Result<Value>;

/// The entries of all `maps` in key order, with `resolve` deciding between those of one key.
fn combine(cx: &mut dyn Context, maps: &[Value], resolve: Resolve) -> Result<Vec<(Str, Value)>> {
    let tables = || maps.iter().filter_map(Value::as_map).map(Map::entries);
    let count = tables().map(|entries| entries.len() as u64).sum::<u64>();
    check_size(count.saturating_mul(Value::NULL.size()), cx.limits())?;
    cx.spend(cost::merging(count, maps.len()))?;
    let mut all: Vec<&(Str, Value)> = Vec::with_capacity(count as usize);
    tables().for_each(|entries| all.extend(entries));
    all.sort_by(|a, b| key_order(&a.0, &b.0));
    let mut combined: Vec<(Str, Value)> = Vec::with_capacity(all.len());
    for entry in all {
        match combined.last_mut() {
            Some((key, earlier)) if *key == entry.0 => *earlier = resolve(cx, earlier, &entry.1)?,
            _ => combined.push(entry.clone()),
        }
    }
    Ok(combined)
}

/// Like `merge`, but maps within are merged too and lists are appended. The result has the types of JSON.
fn deep_merge(cx: &mut dyn Context, maps: Rest<Nullable>) -> Result<Value> {
    if deep_marks(maps.0).has(Marks::SENSITIVE) {
        reject!("Terragrunt cannot merge a sensitive value");
    }
    maps.0.iter().filter(|map| !map.is_null()).try_for_each(|map| mapping(map).map(drop))?;
    check_size(maps.0.iter().fold(0, |size, map| size.saturating_add(map.size())), cx.limits())?;
    Ok(Value::object(combine(cx, maps.0, merge_deeply)?).untyped())
}

fn merge_deeply(cx: &mut dyn Context, earlier: &Value, later: &Value) -> Result<Value> {
    let may_combine = |value: &Value| !value.is_null() && !value.ty().is_primitive();
    let merged = match (earlier.data(), later.data()) {
        (Data::Map(_), Data::Map(_)) => Value::object(combine(cx, &[earlier.clone(), later.clone()], merge_deeply)?),
        (Data::Unknown(_), _) | (_, Data::Unknown(_)) if may_combine(earlier) && may_combine(later) => {
            Value::derived("deep_merge", Type::Any, [earlier, later])
        }
        (Data::Seq(a), Data::Seq(b)) => {
            cx.spend(cost::MEMBER * a.items().len() as u64)?;
            Value::tuple([a.items(), b.items()].concat())
        }
        (_, Data::Seq(_)) if !earlier.is_null() => reject!("a list cannot be appended to {}", earlier.describe()),
        _ => return Ok(cx.overriding(later.clone(), earlier)),
    };
    Ok(merged.standing_for(later).with_marks(earlier.marks()))
}

/// The values whose key, at the same position, is among the wanted ones.
fn matchkeys(cx: &mut dyn Context, values: List, keys: List, wanted: List) -> Result<Value> {
    let ty = Type::unify(&[keys.ty(), wanted.ty()]);
    let ty = ty.ok_or_else(|| rejection!("the keys and the wanted keys must have one type"))?;
    if values.members().count() != keys.members().count() {
        reject!("there must be as many keys as values");
    }
    let (keys, wanted) = (keys.convert(&ty, cx.limits())?, Seen::members_of(&wanted.convert(&ty, cx.limits())?));
    let matching = values.members().zip(keys.members()).filter(|(_, key)| wanted.contains(key));
    Ok(list_like(&values, matching.map(|(value, _)| value.clone()).collect()))
}

/// Swaps the keys and the members of a map of string lists.
fn transpose(cx: &mut dyn Context, map: &Value) -> Result<Value> {
    let strings = Type::list(Type::String);
    let map = map.convert(&Type::map(strings.clone()), cx.limits())?;
    let mut pairs = Vec::new();
    for (key, list) in mapping(&map)?.entries() {
        if list.is_null() || list.members().any(Value::is_null) {
            reject!("there is a null under the key {key:?}");
        }
        pairs.extend(list.members().filter_map(Value::as_str).map(|member| (member, key)));
    }
    pairs.sort_by(|a, b| a.0.cmp(b.0));
    let keys = |group: &[(&Str, &Str)]| {
        Value::list(Type::String, group.iter().map(|pair| Value::normal_string(pair.1.clone())).collect())
    };
    Ok(Value::map(strings, pairs.chunk_by(|a, b| a.0 == b.0).map(|group| (group[0].0.clone(), keys(group))).collect()))
}

/// Pairs keys with values: a map for a list of values, an object for a tuple.
fn zipmap(keys: Strings, values: &Value) -> Result<Value> {
    let seq = ordered(values)?;
    if !keys.is_wholly_known() {
        return Ok(Value::derived("zipmap", Type::Any, [keys.0, values]));
    }
    if keys.members().count() != seq.items().len() {
        reject!("there must be as many keys as values");
    }
    let names: Option<Vec<Str>> = keys.members().map(|key| key.as_str().cloned()).collect();
    let entries = names.ok_or_else(|| rejection!("a key is null"))?.into_iter().zip(seq.items().iter().cloned());
    let kind = seq.kind().element().cloned().map_or(MapKind::Object, MapKind::Map);
    Ok(Value::keyed(kind, entries.collect()).with_marks(keys.deep_marks()))
}
