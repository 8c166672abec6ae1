//! How one argument differs between two versions of a resource, as its provider would see it.

use super::compare::{Verdict, compare, compare_unordered, normal_form};
use super::secrets::{concealed_by_name, with_named_secrets_marked, with_pair_marked};
use super::{documents, respelling};
use crate::limits::Limits;
use crate::schema::{Attribute, Block, Effect, Flag, Nesting, ResourceSchema, Shape};
use crate::terraform::{Family, is_pending};
use crate::value::{Data, Key, Marks, Str, Type, Value, ValuePath};

/// The blocks of a set are matched up by trying every pair, if there are no more pairs than this.
const MOST_PAIRS: usize = 400;

/// A part of an argument that changes or may change. It is null on a side that lacks it.
#[derive(Clone, Debug)]
pub(crate) struct ArgumentChange {
    pub path: ValuePath,
    pub before: Value,
    pub after: Value,
    pub verdict: Verdict,
    pub effect: Effect,
}

/// The changes within the argument `name`. Without a schema for it, any of them may replace the resource.
pub(super) fn changes(
    schema: Option<&ResourceSchema>,
    name: &Str,
    (old, new): (&Value, &Value),
    limits: &Limits,
) -> Vec<ArgumentChange> {
    let is_legacy = schema.is_some_and(|schema| schema.is_legacy);
    let mut differ = Differ { is_legacy, limits, path: ValuePath(vec![Key::Name(name.clone())]), found: Vec::new() };
    match schema.and_then(|schema| schema.block.get(name)) {
        // The older SDK plans nothing for a change of these alone.
        _ if is_legacy && name == "timeouts" => {}
        Some(attribute) => {
            differ.attribute(attribute, &conformed(attribute, old, limits), &conformed(attribute, new, limits));
        }
        None => differ.unknown_argument(old, new),
    }
    differ.found
}

/// The parts in which two values differ, given that they do so with this verdict and effect.
pub(super) fn parts(name: &Str, (old, new): (&Value, &Value), verdict: Verdict, effect: Effect) -> Vec<ArgumentChange> {
    let (limits, path) = (&Limits::default(), ValuePath(vec![Key::Name(name.clone())]));
    let mut differ = Differ { is_legacy: false, limits, path, found: Vec::new() };
    differ.record(old, new, verdict, effect);
    differ.found
}

/// An object of the arguments that are set, each [`conformed`].
pub(super) fn stated(schema: Option<&ResourceSchema>, arguments: &Value, limits: &Limits) -> Value {
    let set = arguments.entries().filter(|(name, value)| !value.is_null() && *name != "for_each");
    Value::record(set.map(|(name, value)| match schema.and_then(|schema| schema.block.get(name)) {
        Some(attribute) => (name, conformed(attribute, value, limits)),
        None => (name, concealed_by_name(name, value)),
    }))
}

/// A configured value in its attribute's types, with every collection a tuple or an object, and with what the provider
/// calls sensitive marked.
pub(super) fn conformed(attribute: &Attribute, value: &Value, limits: &Limits) -> Value {
    let object = |block: &Block, object: &Value| {
        let member = |(name, value): (&str, &Value)| match block.get(name) {
            Some(attribute) => (Str::from(name), conformed(attribute, value, limits)),
            None => (Str::from(name), concealed_by_name(name, value)),
        };
        let members = object.entries().filter(|(_, value)| !value.is_null()).map(member);
        match object.as_map() {
            Some(_) => with_pair_marked(Value::object(members.collect()).standing_for(object)),
            None => object.clone(),
        }
    };
    let result = match (&attribute.shape, value.data()) {
        (Shape::Leaf(ty), _) => with_named_secrets_marked(&attribute.name, &typed(ty, value, limits)),
        (Shape::Nested(Nesting::Single, block), Data::Seq(only)) if only.items().len() == 1 => {
            object(block, &only.items()[0])
        }
        (Shape::Nested(Nesting::Single, block), _) => object(block, value),
        (Shape::Nested(Nesting::Map, block), Data::Map(map)) => Value::object(map.with_members(|it| object(block, it))),
        (Shape::Nested(_, block), Data::Map(_)) => Value::tuple(vec![object(block, value)]),
        (Shape::Nested(_, block), Data::Seq(seq)) => {
            Value::tuple(seq.items().iter().map(|item| object(block, item)).collect())
        }
        _ => value.clone(),
    };
    let is_secret = attribute.is(Flag::Sensitive) || attribute.is(Flag::WriteOnly);
    result.standing_for(value).with_marks(if is_secret && !value.is_null() { Marks::SECRET } else { Marks::NONE })
}

fn typed(ty: &Type, value: &Value, limits: &Limits) -> Value {
    let element = |member: &Value| typed(ty.element().unwrap_or(&Type::Any), member, limits);
    let result = match value.data() {
        Data::Null(_) => Value::NULL,
        Data::Unknown(unknown) => unknown.converted(Type::String).into(),
        Data::Seq(seq) => Value::tuple(seq.items().iter().map(element).collect()),
        Data::Map(map) => {
            let set = map.entries().iter().filter(|(_, member)| !member.is_null());
            Value::object(set.map(|(key, member)| (key.clone(), element(member))).collect())
        }
        _ => value.convert(ty, limits).unwrap_or_else(|_| value.clone()),
    };
    result.standing_for(value)
}

/// Whether the older SDK takes this for no value.
fn is_zero(value: &Value) -> bool {
    match value.data() {
        Data::Null(_) | Data::Bool(false) => true,
        Data::Number(_) => value.as_i64() == Some(0),
        Data::String(text) => text.is_empty(),
        _ => value.member_count() == Some(0),
    }
}

/// The effect of a change that cannot be placed within an attribute.
fn effect_anywhere_in(attribute: &Attribute) -> Effect {
    if attribute.only_updates() { Effect::Updates } else { Effect::MayReplace }
}

/// The greatest effect among the arguments that an object sets.
fn effect_of_members(block: &Block, object: &Value, counts: &dyn Fn(&Attribute) -> bool) -> Effect {
    let effect = |(name, value): (&str, &Value)| match block.get(name).map(|it| (it, &it.shape)) {
        Some((attribute, _)) if !counts(attribute) => Effect::Updates,
        Some((attribute, Shape::Leaf(_))) if value.is_unknown() => attribute.effect.min(Effect::MayReplace),
        Some((attribute, Shape::Leaf(_))) => attribute.effect,
        Some((attribute, Shape::Nested(..))) if value.is_unknown() => effect_anywhere_in(attribute),
        Some((_, Shape::Nested(Nesting::Single, inner))) => effect_of_members(inner, value, counts),
        Some((attribute, Shape::Nested(_, inner))) => {
            value.members().map(|it| effect_of_members(inner, it, counts)).fold(attribute.effect, Effect::max)
        }
        None => Effect::MayReplace,
    };
    object.entries().filter(|(_, value)| !is_zero(value)).map(effect).max().unwrap_or(Effect::Updates)
}

/// A member with the marks of what holds it, or null.
fn member(holder: &Value, key: &Key) -> Value {
    holder.member(key).map_or(Value::NULL, |member| member.clone().with_marks(holder.marks()))
}

/// The names in either of two objects.
fn names(old: &Value, new: &Value) -> Vec<Str> {
    let mut names: Vec<Str> = old.entries().chain(new.entries()).map(|(name, _)| name.into()).collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// The positions in `items` of those that `others` lacks.
fn unmatched(items: &[Value], others: &[Value]) -> Vec<usize> {
    let others: crate::hashing::HashSet<_> = others.iter().map(Value::fingerprint).collect();
    (0..items.len()).filter(|&at| is_pending(&items[at]) || !others.contains(&items[at].fingerprint())).collect()
}

struct Differ<'a> {
    is_legacy: bool,
    limits: &'a Limits,
    path: ValuePath,
    found: Vec<ArgumentChange>,
}

impl Differ<'_> {
    fn at(&mut self, key: Key, work: impl FnOnce(&mut Self)) {
        self.path.0.push(key);
        work(self);
        self.path.0.pop();
    }

    fn push(&mut self, old: &Value, new: &Value, verdict: Verdict, effect: Effect) {
        if verdict != Verdict::No {
            let (path, before, after) = (self.path.clone(), old.clone(), new.clone());
            self.found.push(ArgumentChange { path, before, after, verdict, effect });
        }
    }

    fn unknown_argument(&mut self, old: &Value, new: &Value) {
        let verdict = compare(&normal_form(Family::Other, "", old), &normal_form(Family::Other, "", new));
        let name = if let Some(Key::Name(name)) = self.path.0.last() { name.clone() } else { Str::new() };
        self.record(&concealed_by_name(&name, old), &concealed_by_name(&name, new), verdict, Effect::MayReplace);
    }

    fn attribute(&mut self, attribute: &Attribute, old: &Value, new: &Value) {
        let is_kept = attribute.is(Flag::KeptWhenRemoved)
            || (attribute.is(Flag::Computed) && attribute.default.is_none() && !attribute.is(Flag::ResetWhenRemoved));
        if attribute.is(Flag::WriteOnly) || (old.is_identical(new) && !is_pending(new)) || (new.is_null() && is_kept) {
            return;
        }
        match &attribute.shape {
            Shape::Leaf(ty) => self.leaf(attribute, ty, (old, new), is_kept),
            _ if old.is_unknown() || new.is_unknown() => {
                self.push(old, new, compare(old, new), effect_anywhere_in(attribute));
            }
            Shape::Nested(nesting, block) => {
                let start = self.found.len();
                self.nested(attribute, (*nesting, block), (old, new), is_kept);
                // The keys of a marked map are as secret as its values.
                if *nesting == Nesting::Map && !(old.marks() | new.marks()).is_empty() {
                    self.merge_since(start, old, new);
                }
            }
        }
    }

    fn merge_since(&mut self, start: usize, old: &Value, new: &Value) {
        let parts = self.found.split_off(start);
        let verdict = parts.iter().map(|it| it.verdict).max().unwrap_or(Verdict::No);
        let effect =
            |it: &ArgumentChange| if it.verdict < verdict { it.effect.min(Effect::MayReplace) } else { it.effect };
        self.push(old, new, verdict, parts.iter().map(effect).max().unwrap_or(Effect::Updates));
    }

    fn leaf(&mut self, attribute: &Attribute, ty: &Type, (old, new): (&Value, &Value), is_kept: bool) {
        let filled = |value: &Value| match &attribute.default {
            Some(default) if value.is_null() => typed(ty, default, self.limits),
            _ => value.clone(),
        };
        let (old, new) = (&filled(old), &filled(new));
        let is_computed = attribute.is(Flag::Computed);
        let (mut shown, mut is_document) = ((old.clone(), new.clone()), false);
        let mut verdict = match (old.as_text(), new.as_text()) {
            (_, Some("")) if self.is_legacy && is_computed => Verdict::No,
            // Whether the state holds null or a zero for what was unset is up to the type's code.
            _ if self.is_legacy && is_zero(old) && is_zero(new) => {
                let is_stated = old.is_null() && matches!(new.data(), Data::Bool(_) | Data::Number(_));
                if is_stated && (is_computed || self.path.0.len() == 1) { Verdict::Maybe } else { Verdict::No }
            }
            (Some(a), Some(b)) if is_respelt(attribute, a, b) => Verdict::No,
            _ if matches!(ty, Type::Set(_)) => compare_unordered(old, new),
            _ => match documents::compare(attribute, old, new, self.limits) {
                Some(documents) => {
                    shown = [documents.old, documents.new].map(|it| with_named_secrets_marked("", &it)).into();
                    is_document = true;
                    documents.verdict
                }
                None => compare(old, new),
            },
        };
        // What was left to the provider may already be what is now stated.
        let may_be_default = attribute.is(Flag::UnknownDefault)
            && attribute.name != "tags"
            && (old.is_null() || new.is_null())
            && !is_pending(new);
        if may_be_default
            || attribute.is(Flag::MayBeOverlooked)
            || (old.is_null() && (is_computed || is_kept) && !is_pending(new))
        {
            verdict = verdict.min(Verdict::Maybe);
        }
        let start = self.found.len();
        self.record(&shown.0, &shown.1, verdict, attribute.effect);
        if attribute.is(Flag::Normalised) && !is_document {
            let is_implied = |unset: &Value, set| {
                (unset.is_null() || unset.as_text() == Some("")) && respelling::may_be_implied(set)
            };
            let is_implied = is_implied(old, new) || is_implied(new, old);
            for part in &mut self.found[start..] {
                if is_implied || respelling::may_be_respelt(&part.before, &part.after, self.limits) {
                    part.verdict = part.verdict.min(Verdict::Maybe);
                }
            }
        }
    }

    fn object(&mut self, block: &Block, old: &Value, new: &Value) {
        if old.is_unknown() || new.is_unknown() {
            let effect = if block.only_updates { Effect::Updates } else { Effect::MayReplace };
            return self.push(old, new, compare(old, new), effect);
        }
        for name in names(old, new) {
            let key = Key::Name(name.clone());
            let (old, new) = (member(old, &key), member(new, &key));
            self.at(key, |differ| match block.get(&name) {
                Some(attribute) => differ.attribute(attribute, &old, &new),
                None => differ.unknown_argument(&old, &new),
            });
        }
    }

    fn nested(&mut self, attribute: &Attribute, shape: (Nesting, &Block), (old, new): (&Value, &Value), is_kept: bool) {
        let (nesting, block) = shape;
        let is_emptied = new.is_null() && self.is_legacy && !attribute.is(Flag::ResetWhenRemoved);
        let pair = |differ: &mut Self, before: &Value, after: &Value| match (before.is_null(), after.is_null()) {
            (false, false) => differ.object(block, before, after),
            (true, true) => {}
            (true, false) if old.is_null() && is_kept && nesting != Nesting::Set => differ.stated(block, after),
            (is_added, _) => {
                let object = if is_added { after } else { before };
                let is_blank = differ.is_legacy && object.as_map().is_some() && object.members().all(is_zero);
                let verdict = if is_blank || is_emptied { Verdict::Maybe } else { Verdict::Yes };
                differ.push(before, after, verdict, attribute.effect.max(effect_of_members(block, object, &|_| true)));
            }
        };
        let count = |value: &Value| value.member_count().unwrap_or(0);
        let keys: Vec<(Key, Key)> = match nesting {
            Nesting::Single => return pair(self, old, new),
            Nesting::Map => names(old, new).into_iter().map(|it| (Key::Name(it.clone()), Key::Name(it))).collect(),
            Nesting::List => (0..count(old).max(count(new))).map(|at| (Key::Index(at), Key::Index(at))).collect(),
            Nesting::Set => self.match_up(block, old, new),
        };
        for (from, to) in keys {
            let (before, after, start) = (member(old, &from), member(new, &to), self.found.len());
            self.at(if after.is_null() { from } else { to }, |differ| pair(differ, &before, &after));
            // To the older SDK an edited member of a set is a new one, with all that it sets.
            if nesting == Nesting::Set && self.is_legacy {
                let others = effect_of_members(block, &after, &|it| it.is(Flag::Optional)).min(Effect::MayReplace);
                self.found[start..].iter_mut().for_each(|change| change.effect = change.effect.max(others));
            }
        }
    }

    /// A block that the provider filled in so far is written out.
    fn stated(&mut self, block: &Block, new: &Value) {
        let start = self.found.len();
        self.object(block, &Value::object(Vec::new()), new);
        for change in &mut self.found[start..] {
            if change.before.is_null() && change.after.as_bool().is_none() && !is_pending(&change.after) {
                change.verdict = Verdict::Maybe;
            }
        }
    }

    /// Pairs each member that only the new set has with the most alike of those that only the old one has. A position
    /// past the end stands for none.
    fn match_up(&mut self, block: &Block, old: &Value, new: &Value) -> Vec<(Key, Key)> {
        let (old, new) = (old.as_slice().unwrap_or_default(), new.as_slice().unwrap_or_default());
        let (mut gone, mut come) = (unmatched(old, new), unmatched(new, old));
        let mut candidates = Vec::new();
        // Trials of sets within trials of sets would multiply, so those are paired in order.
        let is_tried = gone.len() * come.len() <= MOST_PAIRS && !self.path.0.is_empty();
        for (&from, &to) in gone.iter().filter(|_| is_tried).flat_map(|from| come.iter().map(move |to| (from, to))) {
            let mut trial = Self { path: ValuePath::default(), found: Vec::new(), ..*self };
            if gone.len() * come.len() > 1 && old[from].size() < 1 << 12 {
                trial.object(block, &old[from], &new[to]);
            }
            let certain = || trial.found.iter().filter(|it| it.verdict == Verdict::Yes);
            candidates.push((certain().map(|it| it.effect).max(), certain().count(), trial.found.len(), from, to));
        }
        candidates.sort_unstable();
        let mut pairs = Vec::new();
        for (.., from, to) in candidates {
            if gone.contains(&from) && come.contains(&to) {
                gone.retain(|it| *it != from);
                come.retain(|it| *it != to);
                pairs.push((from, to));
            }
        }
        let or_none = |positions: &[usize], at: usize| positions.get(at).copied().unwrap_or(usize::MAX);
        pairs.extend((0..gone.len().max(come.len())).map(|at| (or_none(&gone, at), or_none(&come, at))));
        pairs.sort_unstable_by_key(|(from, to)| (*to, *from));
        pairs.into_iter().map(|(from, to)| (Key::Index(from), Key::Index(to))).collect()
    }

    /// Records a change whose verdict is settled, as the parts in which the two values differ.
    fn record(&mut self, old: &Value, new: &Value, verdict: Verdict, effect: Effect) {
        if verdict == Verdict::No {
            return;
        }
        let start = self.found.len();
        self.split(old, new, verdict, effect);
        if self.found.len() == start {
            self.push(old, new, verdict, effect);
        } else if self.found[start..].iter().all(|part| part.verdict < verdict) {
            self.found[start..].iter_mut().for_each(|part| part.verdict = verdict);
        }
    }

    fn split(&mut self, old: &Value, new: &Value, most: Verdict, effect: Effect) {
        let is_map = |value: &Value| value.as_map().is_some();
        // The keys of a marked value are as secret as the rest.
        let is_open = (old.marks() | new.marks()).is_empty();
        let keys: Vec<(Key, Key)> = match (old.as_slice(), new.as_slice()) {
            _ if is_open && is_map(new) && (is_map(old) || (old.is_null() && self.path.0.len() == 1)) => {
                names(old, new).into_iter().map(|name| (Key::Name(name.clone()), Key::Name(name))).collect()
            }
            (Some(before), Some(after)) if is_open && before.iter().chain(after).all(is_map) => {
                let (gone, come) = (unmatched(before, after), unmatched(after, before));
                let key = |positions: &[usize], at| Key::Index(positions.get(at).copied().unwrap_or(usize::MAX));
                (0..gone.len().max(come.len())).map(|at| (key(&gone, at), key(&come, at))).collect()
            }
            _ => {
                let verdict = compare(&normal_form(Family::Other, "", old), &normal_form(Family::Other, "", new));
                return self.push(old, new, verdict.min(most), effect);
            }
        };
        for (from, to) in keys {
            let (before, after) = (member(old, &from), member(new, &to));
            self.at(if after.is_null() { from } else { to }, |differ| differ.split(&before, &after, most, effect));
        }
    }
}

/// Whether the provider takes two texts for one.
fn is_respelt(attribute: &Attribute, a: &str, b: &str) -> bool {
    let dots: &[char] = if attribute.is(Flag::IgnoresTrailingDot) { &['.'] } else { &[] };
    let (a, b) = (a.trim_end_matches(dots), b.trim_end_matches(dots));
    a == b || (attribute.is(Flag::IgnoresCase) && a.eq_ignore_ascii_case(b))
}
