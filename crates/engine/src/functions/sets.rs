//! Functions on sets.

use super::call::check_size;
use super::lists::sequence;
use super::signature::{Rest, Set, function, reject, rejection};
use super::{Context, Function};
use crate::diagnostic::Result;
use crate::limits::{Limits, cost};
use crate::value::{Seen, SeqKind, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function!(setintersection(cx, Rest<Set>) -> Set),
    function!(setproduct(cx, Rest<&Value>) -> Any).structural(),
    function!(setsubtract(cx, Set, Set) -> Set),
    function!(setunion(cx, Rest<Set>) -> Set).unknown_members(),
];

/// The sets converted to one type, which an empty set without a type has no say in.
fn unified(sets: &[Value], limits: &Limits) -> Result<(Type, Vec<Value>)> {
    if sets.is_empty() {
        reject!("at least one set is required");
    }
    check_size(sets.iter().fold(0, |size, set| size.saturating_add(set.size())), limits)?;
    let open = Type::set(Type::Any);
    let typed = sets.iter().filter(|set| set.members().next().is_some() || set.ty() != open);
    let types: Vec<Type> = typed.map(Value::ty).collect();
    let ty = if types.is_empty() { Some(open) } else { Type::unify(&types) };
    let mixed = || rejection!("the members of all sets must have one type");
    let ty = ty.ok_or_else(mixed)?;
    let sets: Vec<Value> = sets.iter().map(|set| set.convert(&ty, limits)).collect::<Result<_>>()?;
    // Each set settles an `any` in the type by itself, and they may disagree.
    if ty.has_any() {
        let filled = sets.iter().filter(|set| set.members().next().is_some());
        Value::tuple(filled.cloned().collect()).member_type().map_err(|_| mixed())?;
    }
    Ok((ty, sets))
}

/// The members of any of the sets.
fn setunion(cx: &mut dyn Context, sets: Rest<Set>) -> Result<Value> {
    let (ty, sets) = unified(sets.0, cx.limits())?;
    Value::tuple(sets.iter().flat_map(Value::members).cloned().collect()).convert(&ty, cx.limits())
}

/// The members of every set.
fn setintersection(cx: &mut dyn Context, sets: Rest<Set>) -> Result<Value> {
    filter_first(sets.0, true, cx.limits())
}

/// The members of the first set that the second lacks.
fn setsubtract(cx: &mut dyn Context, set: Set, unwanted: Set) -> Result<Value> {
    filter_first(&[set.0.clone(), unwanted.0.clone()], false, cx.limits())
}

fn filter_first(sets: &[Value], keep_shared: bool, limits: &Limits) -> Result<Value> {
    let (ty, sets) = unified(sets, limits)?;
    let mut kept: Vec<Value> = sets[0].members().cloned().collect();
    for other in sets[1..].iter().map(Seen::members_of) {
        kept.retain(|member| other.contains(member) == keep_shared);
    }
    Value::tuple(kept).convert(&ty, limits)
}

/// Every combination of one member from each argument: a set if any argument is one, else a list.
fn setproduct(cx: &mut dyn Context, args: Rest<&Value>) -> Result<Value> {
    if args.0.len() < 2 {
        reject!("at least two arguments are required");
    }
    let (mut factors, mut is_set) = (Vec::with_capacity(args.0.len()), false);
    let is_empty = args.0.iter().any(|arg| arg.member_count() == Some(0));
    for arg in args.0 {
        is_set |= sequence(arg)?.is_set();
        // With nothing to combine, the tools convert no member, and only look for a type that all could have.
        let unconverted = |fault| {
            let shared = is_empty.then(|| Type::unify(&arg.members().map(Value::ty).collect::<Vec<_>>())).flatten();
            shared.map(|ty| Value::list(ty, Vec::new())).ok_or(fault)
        };
        factors.push(arg.convert(&Type::list(Type::Any), cx.limits()).or_else(unconverted)?);
    }
    let Some(lists) = factors.iter().map(Value::as_slice).collect::<Option<Vec<_>>>() else {
        return Ok(Value::derived("setproduct", Type::Any, args.0));
    };
    let count = lists.iter().fold(1_u64, |count, list| count.saturating_mul(list.len() as u64));
    let mean_size = |list: &&[Value]| list.iter().map(Value::size).sum::<u64>() / list.len().max(1) as u64;
    check_size(count.saturating_mul(lists.iter().map(mean_size).sum::<u64>() + Value::NULL.size()), cx.limits())?;
    cx.spend(cost::MEMBER * count)?;
    let combination = |mut number: usize| {
        let mut members = Vec::with_capacity(lists.len());
        for list in lists.iter().rev() {
            members.push(list[number % list.len()].clone());
            number /= list.len();
        }
        members.reverse();
        Value::tuple(members)
    };
    let element = Type::tuple(factors.iter().filter_map(|factor| factor.ty().element().cloned()));
    let kind = if is_set { SeqKind::Set(element) } else { SeqKind::List(element) };
    Ok(Value::seq(kind, (0..count as usize).map(combination).collect()))
}
