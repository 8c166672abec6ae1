//! `ignore_changes` as the real tools apply it: prior values are copied into the configuration before it is planned.
//!
//! The tools are silent where a path does not fit the value, and so is this. `check` is what warns about it.

use std::collections::BTreeMap;
use std::fmt;

use super::{Data, MapKind, Str, Type, Value, quote_hcl};

/// One step of an `ignore_changes` path. Unlike in an expression, `.name` and `["name"]` mean different things.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum ExactStep {
    /// `.name`, which only an object has.
    Attribute(Str),
    /// `["name"]`, which only a map has.
    Key(Str),
    /// `[0]`, which only a list or tuple has.
    Index(usize),
}

/// An entry of `ignore_changes`. The empty path is `all`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ExactPath(pub Vec<ExactStep>);

impl ExactPath {
    pub fn starts_at(&self, argument: &str) -> bool {
        matches!(self.0.first(), Some(ExactStep::Attribute(first)) if first == argument)
    }
}

impl fmt::Display for ExactPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(position, step)| match step {
            ExactStep::Attribute(name) if position == 0 => f.write_str(name),
            ExactStep::Attribute(name) => write!(f, ".{name}"),
            ExactStep::Key(key) => write!(f, "[{}]", quote_hcl(key)),
            ExactStep::Index(index) => write!(f, "[{index}]"),
        })
    }
}

/// How far the types of the values can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Typing {
    /// They are the types that the provider sees.
    Exact,
    /// There is no schema, so an object or an untyped null or unknown counts as a map where a path gives it a key.
    Assumed,
}

impl Value {
    /// This configured value with the parts of `prior` at `paths` put back, marks included.
    pub(crate) fn restored(&self, prior: &Value, paths: &[ExactPath], typing: Typing) -> Value {
        restore(prior, self, &paths.iter().map(|path| path.0.as_slice()).collect::<Vec<_>>(), typing)
    }
}

fn restore(prior: &Value, configured: &Value, paths: &[&[ExactStep]], typing: Typing) -> Value {
    let (mut whole, mut keys, mut deeper) = (false, Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for path in paths {
        match path {
            [] => whole = true,
            [ExactStep::Key(key)] => keys.push(key),
            [step, rest @ ..] => deeper.entry(step).or_default().push(rest),
        }
    }
    let is_map = is_map(configured, typing);
    if configured.is_unknown() && matches!(configured.ty(), Type::Map(_)) {
        return configured.clone();
    }
    // A last key on anything but a map is dropped from the path, which then names the whole value.
    if whole || (!keys.is_empty() && !is_map) {
        return prior.clone();
    }
    let inner = |step: ExactStep, member: &Value| {
        let before = member_at(prior, &step, typing)?.clone().with_marks(prior.marks());
        member_at(configured, &step, typing)?;
        Some(restore(&before, member, deeper.get(&step)?, typing))
    };
    match configured.data() {
        Data::Seq(seq) if !deeper.is_empty() => {
            let items = seq.items().iter().enumerate();
            let items = items.map(|(index, item)| inner(ExactStep::Index(index), item).unwrap_or_else(|| item.clone()));
            Value::seq(seq.kind().clone(), items.collect()).standing_for(configured)
        }
        Data::Map(map) => {
            let entries = map.entries().iter().map(|(name, member)| {
                let member = inner(ExactStep::Attribute(name.clone()), member).unwrap_or_else(|| member.clone());
                (name.clone(), inner(ExactStep::Key(name.clone()), &member).unwrap_or(member))
            });
            Value::keyed(map.kind().clone(), restore_keys(prior, entries.collect(), &keys)).standing_for(configured)
        }
        Data::Null(ty) => match restore_keys(prior, BTreeMap::new(), &keys) {
            entries if entries.is_empty() => configured.clone(),
            entries => {
                let kind = ty.element().map_or(MapKind::Object, |element| MapKind::Map(element.clone()));
                Value::keyed(kind, entries).standing_for(configured)
            }
        },
        _ => configured.clone(),
    }
}

fn restore_keys(prior: &Value, mut entries: BTreeMap<Str, Value>, keys: &[&Str]) -> Vec<(Str, Value)> {
    for &key in keys {
        match prior.get(key) {
            Some(before) => entries.insert(key.clone(), before.clone().with_marks(prior.marks())),
            None => entries.remove(key),
        };
    }
    entries.into_iter().collect()
}

fn is_map(value: &Value, typing: Typing) -> bool {
    match value.data() {
        Data::Map(map) => *map.kind() != MapKind::Object || typing == Typing::Assumed,
        Data::Null(_) | Data::Unknown(_) => match value.ty() {
            Type::Map(_) => true,
            Type::Any | Type::Object(_) => typing == Typing::Assumed,
            _ => false,
        },
        _ => false,
    }
}

fn member_at<'a>(value: &'a Value, step: &ExactStep, typing: Typing) -> Option<&'a Value> {
    match step {
        ExactStep::Attribute(name) => value.as_map().filter(|map| *map.kind() == MapKind::Object)?.get(name),
        ExactStep::Key(key) => value.get(key).filter(|_| is_map(value, typing)),
        ExactStep::Index(index) => value.as_seq().filter(|seq| !seq.is_set())?.items().get(*index),
    }
}

#[cfg(test)]
mod tests {
    use super::ExactStep::{Attribute, Index, Key};
    use super::*;
    use crate::limits::Limits;
    use crate::value::{Marks, OriginKind, Unknown};

    fn json(text: &str) -> Value {
        Value::from_json(text, &Limits::default()).unwrap()
    }

    fn map(text: &str) -> Value {
        json(text).convert(&Type::map(Type::Any), &Limits::default()).unwrap()
    }

    fn unknown(ty: Type) -> Value {
        Unknown::source(OriginKind::Provider, "id", ty, &[]).into()
    }

    fn ignoring(path: &[ExactStep], prior: &Value, configured: &Value) -> Value {
        configured.restored(prior, &[ExactPath(path.to_vec())], Typing::Exact)
    }

    #[test]
    fn a_last_key_is_restored_dropped_or_put_back() {
        let (path, with, without) = ([Key("k".into())], map(r#"{"a":"1","k":"1"}"#), map(r#"{"a":"1"}"#));
        assert_eq!(ignoring(&path, &with, &map(r#"{"a":"2","k":"2"}"#)), map(r#"{"a":"2","k":"1"}"#));
        assert_eq!(ignoring(&path, &without, &with), without);
        assert_eq!(ignoring(&path, &with, &without), with);
        assert_eq!(ignoring(&path, &with, &Value::null(with.ty())), map(r#"{"k":"1"}"#));
        assert_eq!(ignoring(&path, &Value::null(with.ty()), &map(r#"{"k":"1"}"#)), Value::map(Type::String, vec![]));
    }

    #[test]
    fn an_unknown_map_stays_and_other_unknowns_are_restored() {
        let prior = map(r#"{"k":"1"}"#);
        assert!(ignoring(&[Key("k".into())], &prior, &unknown(prior.ty())).is_unknown());
        assert!(ignoring(&[], &prior, &unknown(prior.ty())).is_unknown());
        let element = Value::map(Type::String, vec![("k".into(), unknown(Type::String))]);
        assert_eq!(ignoring(&[Key("k".into())], &prior, &element), prior);
        assert_eq!(ignoring(&[], &prior, &unknown(Type::Any)), prior);
    }

    #[test]
    fn a_change_of_sensitivity_is_restored() {
        let configured = Value::record([("pw", Value::from("x").with_marks(Marks::SENSITIVE))]);
        assert!(ignoring(&[Attribute("pw".into())], &json(r#"{"pw":"x"}"#), &configured).deep_marks().is_empty());
    }

    #[test]
    fn a_path_must_exist_on_both_sides() {
        let (short, long) = (json("[1]"), json("[1,2]"));
        assert_eq!(ignoring(&[Index(1)], &long, &short), short);
        assert_eq!(ignoring(&[Index(1)], &short, &long), long);
        assert_eq!(ignoring(&[Index(1)], &long, &json("[3,4]")), json("[3,2]"));
        assert_eq!(ignoring(&[Attribute("a".into())], &json(r#"{"a":1}"#), &json("{}")), json("{}"));
    }

    #[test]
    fn a_step_of_the_wrong_kind_does_nothing() {
        let (old, new) = (r#"{"a":{"b":1}}"#, r#"{"a":{"b":2}}"#);
        assert_eq!(ignoring(&[Attribute("a".into())], &map(old), &map(new)), map(new));
        assert_eq!(ignoring(&[Key("a".into()), Attribute("b".into())], &json(old), &json(new)), json(new));
        assert_eq!(ignoring(&[Key("a".into()), Attribute("b".into())], &map(old), &map(new)), map(old));
        let set = |item: i64| Value::set(Type::Number, vec![item.into()]);
        assert_eq!(ignoring(&[Index(0)], &set(1), &set(2)), set(2));
    }

    #[test]
    fn a_last_key_on_anything_but_a_map_hides_the_whole_value() {
        let (path, old, new) = ([Key("a".into())], json(r#"{"a":1,"b":1}"#), json(r#"{"a":2,"b":2}"#));
        assert_eq!(ignoring(&path, &old, &new), old);
        assert_eq!(ignoring(&path, &json("[1]"), &json("[2,3]")), json("[1]"));
        assert_eq!(new.restored(&old, &[ExactPath(path.to_vec())], Typing::Assumed), json(r#"{"a":1,"b":2}"#));
    }
}
