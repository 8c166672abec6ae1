//! Functions on lists and tuples.

use super::call::check_size;
use super::conversions::null_accident;
use super::signature::{Bools, List, Nullable, Rest, Strings, function, reject, rejection};
use super::strings::count_characters;
use super::{Context, Dialect, Function};
use crate::diagnostic::Result;
use crate::value::{Data, Marks, Number, OriginKind, Piece, Seen, Seq, SeqKind, Type, Value};
use crate::versions::Behaviour;

pub(super) const FUNCTIONS: &[Function] = &[
    function!(alltrue(Bools) -> Bool).unknown_members(),
    function!(anytrue(Bools) -> Bool).unknown_members(),
    function!(chunklist(List, i64) -> List).structural(),
    function!(coalesce(cx, Rest<Nullable>) -> Any).unknown_arguments(),
    function!(coalescelist(Rest<Nullable>) -> Any).unknown_arguments(),
    function!(compact(Strings) -> Strings),
    function!(concat(cx, Rest<&Value>) -> Any).structural(),
    function!(contains(cx, &Value, Nullable) -> Bool).unknown_members(),
    function!(distinct(List) -> List),
    function!(element(cx, &Value, i64) -> Any).structural(),
    function!(flatten(&Value) -> Any).structural(),
    function!(index(&Value, &Value) -> Number).unknown_members(),
    function!(length(&Value) -> Number).structural(),
    function!(one(&Value) -> Any).unknown_members(),
    function!(reverse(&Value) -> Any).structural(),
    function!(slice(&Value, i64, i64) -> Any).structural(),
    function!(sort(Strings) -> Strings).unknown_members(),
];

pub(super) fn sequence(value: &Value) -> Result<&Seq> {
    value.as_seq().ok_or_else(|| rejection!("a list, set or tuple is required, not {}", value.describe()))
}

pub(super) fn ordered(value: &Value) -> Result<&Seq> {
    let seq = value.as_seq().filter(|seq| !seq.is_set());
    seq.ok_or_else(|| rejection!("a list or tuple is required, not {}", value.describe()))
}

/// A list with the element type of `original`, or a tuple if that is one.
pub(super) fn list_like(original: &Value, items: Vec<Value>) -> Value {
    let element = original.as_seq().and_then(|seq| seq.kind().element());
    Value::seq(element.cloned().map_or(SeqKind::Tuple, SeqKind::List), items)
}

/// Whether every member is true. Null is not.
fn alltrue(list: Bools) -> Value {
    match list.members().find(|member| member.as_bool() != Some(true)) {
        Some(member) if member.is_unknown() => Value::derived("alltrue", Type::Bool, [list.0]),
        found => found.is_none().into(),
    }
}

/// Whether some member is true.
fn anytrue(list: Bools) -> Value {
    let found = list.members().any(|member| member.as_bool() == Some(true));
    if found || list.is_wholly_known() { found.into() } else { Value::derived("anytrue", Type::Bool, [list.0]) }
}

/// Cuts a list into lists of `size` members. Zero means one list.
fn chunklist(list: List, size: i64) -> Result<Value> {
    if size < 0 {
        reject!("the size must not be negative");
    }
    let size = usize::try_from(size).ok().filter(|size| *size > 0).unwrap_or(usize::MAX);
    let chunks = sequence(&list)?.items().chunks(size).map(|chunk| list_like(&list, chunk.to_vec()));
    Ok(Value::list(list.ty(), chunks.collect()))
}

/// The first argument that is neither null nor `""`, in the type that all share.
fn coalesce(cx: &mut dyn Context, args: Rest<Nullable>) -> Result<Value> {
    let types: Vec<Type> = args.0.iter().map(Value::ty).collect();
    let ty = Type::unify(&types).ok_or_else(|| rejection!("there must be arguments, all of one type"))?;
    // The tools know the type of what we could not compute, and it has a say in that of the result.
    if args.0.iter().any(|arg| arg.ty() == Type::Any && arg.comes_from(OriginKind::Unsupported)) {
        return Ok(Value::derived("coalesce", Type::Any, args.0));
    }
    for arg in args.0 {
        let arg = match arg.convert(&ty, cx.limits()) {
            // The tools overlook the failure, and see a null.
            Err(fault) if fault.is_recoverable() => continue,
            converted => converted?,
        };
        match arg.data() {
            Data::Null(_) => {}
            Data::String(text) if text.is_empty() => {}
            Data::Unknown(unknown) if !unknown.pieces().iter().any(|piece| matches!(piece, Piece::Text(_))) => {
                return Ok(Value::derived("coalesce", ty, args.0).among(args.0));
            }
            _ => return Ok(arg),
        }
    }
    reject!("every argument is null or an empty string")
}

/// The first list or tuple that is not empty.
fn coalescelist(args: Rest<Nullable>) -> Result<Value> {
    for arg in args.0.iter().take_while(|arg| !arg.is_unknown()) {
        if !matches!(arg.data(), Data::Null(Type::List(_) | Type::Tuple(_))) {
            ordered(arg)?;
        }
    }
    match args.0.iter().find(|arg| arg.is_unknown() || arg.members().next().is_some()) {
        Some(arg) if arg.is_unknown() => Ok(Value::derived("coalescelist", Type::Any, args.0)),
        Some(arg) => Ok(arg.clone()),
        None => reject!("every list is empty"),
    }
}

/// Drops nulls and empty strings.
fn compact(list: Strings) -> Value {
    list_like(
        &list,
        list.members().filter(|member| member.as_text().is_some_and(|it| !it.is_empty())).cloned().collect(),
    )
}

/// Joins lists into a list of their shared type, and anything else into a tuple.
fn concat(cx: &mut dyn Context, lists: Rest<&Value>) -> Result<Value> {
    if lists.0.is_empty() {
        reject!("at least one list is required");
    }
    check_size(lists.0.iter().fold(0, |size, list| size.saturating_add(list.size())), cx.limits())?;
    let mut all_lists = true;
    for list in lists.0 {
        all_lists &= *ordered(list)?.kind() != SeqKind::Tuple;
    }
    let items = Value::tuple(lists.0.iter().flat_map(Value::members).cloned().collect());
    match all_lists.then(|| Type::unify(&lists.0.iter().map(Value::ty).collect::<Vec<_>>())).flatten() {
        Some(shared) if shared.has_any() && items.is_wholly_known() => {
            let lists = lists.0.iter().map(|list| list.convert(&shared, cx.limits())).collect::<Result<Vec<_>>>()?;
            let items = Value::tuple(lists.iter().flat_map(Value::members).cloned().collect());
            items.convert(&shared.filled_from(&Type::list(items.member_type()?)), cx.limits())
        }
        Some(shared) => items.convert(&shared, cx.limits()),
        None => Ok(items),
    }
}

/// Whether a member equals the value, with no conversion.
fn contains(cx: &mut dyn Context, list: &Value, wanted: Nullable) -> Result<Value> {
    if let Some(accident) = null_accident(cx, "contains", &wanted) {
        return Ok(accident);
    }
    if wanted.is_null() && cx.dialect() == Dialect::Tofu {
        cx.require(Behaviour::ContainsNull)?;
    }
    let mut is_open = false;
    for member in sequence(list)?.items() {
        match member.equals(&wanted) {
            Some(true) => return Ok(true.into()),
            verdict => is_open |= verdict.is_none(),
        }
    }
    Ok(if is_open { Value::derived("contains", Type::Bool, [list, wanted.0]) } else { false.into() })
}

/// Keeps the first of equal members.
fn distinct(list: List) -> Value {
    let mut seen = Seen::default();
    list_like(&list, list.members().filter(|member| seen.insert(member)).cloned().collect())
}

/// The member at an index that wraps round in both directions.
fn element(cx: &mut dyn Context, list: &Value, index: i64) -> Result<Value> {
    if index < 0 && cx.dialect() == Dialect::Tofu {
        cx.require(Behaviour::NegativeElement)?;
    }
    let items = ordered(list)?.items();
    let Some(index) = index.checked_rem_euclid(items.len() as i64) else { reject!("the list is empty") };
    Ok(items[index as usize].clone())
}

/// Replaces nested lists, sets and tuples by their members.
fn flatten(list: &Value) -> Result<Value> {
    /// False if an unknown leaves the number of members open.
    fn gather(value: &Value, flat: &mut Vec<Value>, marks: &mut Marks) -> bool {
        match value.data() {
            Data::Seq(seq) => {
                *marks |= value.marks();
                !value.has_unknown_length() && seq.items().iter().all(|item| gather(item, flat, marks))
            }
            Data::Unknown(it) if matches!(it.ty, Type::Any | Type::List(_) | Type::Set(_) | Type::Tuple(_)) => false,
            _ => {
                flat.push(value.clone());
                true
            }
        }
    }
    let (mut flat, mut marks) = (Vec::with_capacity(sequence(list)?.items().len()), Marks::NONE);
    Ok(match gather(list, &mut flat, &mut marks) {
        true => Value::tuple(flat).with_marks(marks),
        false => Value::derived("flatten", Type::Any, [list]),
    })
}

/// The position of the first equal member.
fn index(list: &Value, wanted: &Value) -> Result<Value> {
    for (member, position) in ordered(list)?.items().iter().zip(0..) {
        match member.equals(wanted) {
            Some(true) => return Ok(Number::count(position).into()),
            Some(false) => {}
            None => return Ok(Value::derived("index", Type::Number, [list, wanted])),
        }
    }
    reject!("the list does not hold the value")
}

/// The number of members, or of characters in a string.
fn length(value: &Value) -> Result<Value> {
    let length = match value.data() {
        _ if value.has_unknown_length() => return Ok(Value::derived("length", Type::Number, [value])),
        Data::String(text) => count_characters(text),
        Data::Seq(seq) => seq.items().len(),
        Data::Map(map) => map.entries().len(),
        _ => reject!("a string or a collection is required, not {}", value.describe()),
    };
    Ok(Number::count(length as i64).into())
}

/// The only member, or null if there is none.
fn one(list: &Value) -> Result<Value> {
    let seq = sequence(list)?;
    let element = || seq.kind().element().cloned().unwrap_or(Type::Any);
    match seq.items() {
        [] => Ok(Value::null(element())),
        [only] => Ok(only.clone()),
        _ if list.has_unknown_length() => Ok(Value::derived("one", element(), [list])),
        items => reject!("at most one member is allowed, and there are {}", items.len()),
    }
}

/// The members in reverse order.
fn reverse(list: &Value) -> Result<Value> {
    if list.has_unknown_length() {
        return Ok(Value::derived("reverse", Type::Any, [list]));
    }
    Ok(list_like(list, sequence(list)?.items().iter().rev().cloned().collect()))
}

/// The members from `start` up to but not including `end`.
fn slice(list: &Value, start: i64, end: i64) -> Result<Value> {
    let items = ordered(list)?.items();
    let part =
        usize::try_from(start).ok().zip(usize::try_from(end).ok()).and_then(|(start, end)| items.get(start..end));
    let Some(part) = part else { reject!("{start} to {end} is not a range within {} members", items.len()) };
    Ok(list_like(list, part.to_vec()))
}

/// Sorts strings by their bytes. With an unknown among them only the length is known.
fn sort(list: Strings) -> Result<Value> {
    if list.members().any(Value::is_null) {
        reject!("a member is null");
    }
    let mut items: Vec<Value> = list.members().cloned().collect();
    if list.is_wholly_known() {
        items.sort_by(|a, b| a.as_text().cmp(&b.as_text()));
    } else {
        let sorted = Value::derived("sort", list.ty(), [list.0]);
        for (item, position) in items.iter_mut().zip(0_i64..) {
            *item = Value::derived("element", Type::String, [&sorted, &position.into()]);
        }
    }
    Ok(Value::list(Type::String, items))
}
