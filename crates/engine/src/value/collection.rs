//! Lists, sets, tuples, maps and objects.

use std::cell::RefCell;
use std::sync::Arc;

use super::{Data, Marks, Str, Type, Value, copy_text, set_order};

/// What is inside a value, worked out once when it is built so that nobody has to walk it again.
#[derive(Clone, Copy, Debug)]
pub(super) struct Summary {
    pub size: u64,
    /// What a copy would allocate, in leaves. A collection counts as several.
    pub parts: u32,
    /// The unknowns and mocks inside, which answers list by their whole paths.
    pub listed: u32,
    pub depth: u16,
    pub marks: Marks,
    pub has_unknown: bool,
    /// Something inside is not a known tuple, object, string, bool, finite number or bare null.
    pub beyond_json: bool,
}

impl Summary {
    const NODE_SIZE: u64 = size_of::<[u64; 4]>() as u64;

    const PARTS_OF_A_COLLECTION: u32 = 4;

    pub fn leaf(bytes: u64, has_unknown: bool) -> Self {
        let size = Self::NODE_SIZE.saturating_add(bytes);
        Self { size, parts: 1, listed: 0, depth: 0, marks: Marks::NONE, has_unknown, beyond_json: false }
    }

    /// Counts the type of an empty collection's members.
    fn with_type(self, ty: &Type) -> Self {
        let (size, depth) = ty.extent();
        Self { size: self.size.saturating_add(size), depth: self.depth.saturating_add(depth), ..self }
    }

    fn of<'a>(element: Option<&Type>, members: impl ExactSizeIterator<Item = (usize, &'a Value)>) -> Self {
        let parts = Self::PARTS_OF_A_COLLECTION;
        let mut whole = Self { size: Self::NODE_SIZE * u64::from(parts), parts, depth: 1, ..Self::leaf(0, false) };
        if let Some(element) = element.filter(|_| members.len() == 0) {
            return whole.with_type(element);
        }
        // Most members are plain leaves, which add only their size.
        let (mut leaves, mut bytes) = (0, 0);
        for (key_len, member) in members {
            let text_len = match member.data() {
                _ if !member.marks().is_empty() => None,
                Data::String(text) => Some(text.len()),
                Data::Bool(_) | Data::Null(Type::Any) => Some(0),
                Data::Number(number) if number.as_small().is_some() => Some(0),
                _ => None,
            };
            match text_len {
                Some(text_len) => (leaves, bytes) = (leaves + 1, bytes + (key_len + text_len) as u64),
                None => whole.add(key_len as u64, member),
            }
        }
        whole.size = whole.size.saturating_add(bytes + Self::NODE_SIZE * u64::from(leaves));
        Self { parts: whole.parts.saturating_add(leaves), ..whole }
    }

    fn add(&mut self, key_len: u64, member: &Value) {
        const PATH_STEP_SIZE: u64 = 8;
        let part = member.summary();
        let listed = part.listed.max((member.is_unknown() || member.marks().has(Marks::MOCK)).into());
        let keys = key_len + u64::from(listed) * (key_len + PATH_STEP_SIZE);
        self.size = self.size.saturating_add(part.size).saturating_add(keys);
        self.parts = self.parts.saturating_add(part.parts);
        self.listed = self.listed.saturating_add(listed);
        self.depth = self.depth.max(part.depth.saturating_add(1));
        self.marks |= part.marks | member.marks();
        self.has_unknown |= part.has_unknown;
        self.beyond_json |= !member.is_plain_json();
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum SeqKind {
    Tuple,
    List(Type),
    Set(Type),
}

impl SeqKind {
    /// The type of every member; none for a tuple.
    pub fn element(&self) -> Option<&Type> {
        match self {
            Self::Tuple => None,
            Self::List(element) | Self::Set(element) => Some(element),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Seq {
    kind: SeqKind,
    items: Vec<Value>,
    pub(super) summary: Summary,
}

impl Seq {
    pub fn kind(&self) -> &SeqKind {
        &self.kind
    }

    pub fn items(&self) -> &[Value] {
        &self.items
    }

    pub fn is_set(&self) -> bool {
        matches!(self.kind, SeqKind::Set(_))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum MapKind {
    Object,
    Map(Type),
}

impl MapKind {
    /// The type of every member; none for an object.
    pub fn element(&self) -> Option<&Type> {
        if let Self::Map(element) = self { Some(element) } else { None }
    }
}

#[derive(Debug)]
pub(crate) struct Map {
    kind: MapKind,
    entries: Vec<(Str, Value)>,
    pub(super) summary: Summary,
}

impl Map {
    const SHORT: usize = 16;

    pub fn kind(&self) -> &MapKind {
        &self.kind
    }

    /// In key order.
    pub fn entries(&self) -> &[(Str, Value)] {
        &self.entries
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|(key, _)| key.as_str())
    }

    /// The entries with each member replaced.
    pub fn with_members(&self, mut change: impl FnMut(&Value) -> Value) -> Vec<(Str, Value)> {
        self.entries.iter().map(|(key, member)| (key.clone(), change(member))).collect()
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        // Equality rejects on length alone, so scanning a short map beats ordering its keys.
        if self.entries.len() <= Self::SHORT {
            return self.entries.iter().find(|(name, _)| name.as_str() == key).map(|(_, value)| value);
        }
        let index = self.entries.binary_search_by(|(name, _)| key_order(name, key)).ok()?;
        Some(&self.entries[index].1)
    }
}

/// Byte order. Keys are short and differ early, so looking at their first bytes is cheaper than to call `memcmp`.
#[inline]
pub(crate) fn key_order(a: &str, b: &str) -> std::cmp::Ordering {
    const MOST_LOOKED_AT: usize = 16;
    let (a, b) = (a.as_bytes(), b.as_bytes());
    match a.iter().zip(b).take(MOST_LOOKED_AT).find(|(a, b)| a != b) {
        Some((a, b)) => a.cmp(b),
        None if a.len().min(b.len()) <= MOST_LOOKED_AT => a.len().cmp(&b.len()),
        None => a.cmp(b),
    }
}

/// A key that is written in our code. Each thread shares the long ones between its objects.
#[inline]
pub(crate) fn fixed_key(name: &'static str) -> Str {
    if name.len() <= Str::INLINE_LIMIT { Str::inline(name) } else { shared_key(name) }
}

fn shared_key(name: &'static str) -> Str {
    const MOST_KEPT: usize = 61;
    thread_local!(static KEPT: RefCell<[Str; MOST_KEPT]> = const { RefCell::new([const { Str::new() }; MOST_KEPT]) });
    KEPT.with_borrow_mut(|all| {
        let kept = &mut all[name.as_ptr().addr() % MOST_KEPT];
        if *kept != name {
            *kept = copy_text(name);
        }
        kept.clone()
    })
}

impl Value {
    /// A list, set or tuple. The members of a list or set must already have its element type.
    pub(crate) fn seq(kind: SeqKind, mut items: Vec<Value>) -> Self {
        let mut marks = Marks::NONE;
        if matches!(kind, SeqKind::Set(_)) {
            // Which members are equal reveals their values, so their marks move to the set.
            marks = items.iter().fold(marks, |marks, item| marks | item.deep_marks());
            items.iter_mut().for_each(|item| *item = item.unmarked());
            items = set_order::arrange(items);
        }
        let summary = Summary::of(kind.element(), items.iter().map(|item| (0, item)));
        Self::new(Data::Seq(Arc::new(Seq { kind, items, summary }))).with_marks(marks)
    }

    pub(crate) fn tuple(items: Vec<Value>) -> Self {
        Self::seq(SeqKind::Tuple, items)
    }

    pub(crate) fn list(element: Type, items: Vec<Value>) -> Self {
        Self::seq(SeqKind::List(element), items)
    }

    pub(crate) fn set(element: Type, items: Vec<Value>) -> Self {
        Self::seq(SeqKind::Set(element), items)
    }

    pub(crate) fn string_list<S: Into<Str>>(items: impl IntoIterator<Item = S>) -> Self {
        Self::list(Type::String, items.into_iter().map(Self::string).collect())
    }

    /// A map or object from normalized keys in any order. Of equal keys the last wins.
    pub(crate) fn keyed(kind: MapKind, mut entries: Vec<(Str, Value)>) -> Self {
        if !entries.is_sorted_by(|a, b| key_order(&a.0, &b.0).is_lt()) {
            entries.sort_by(|a, b| key_order(&a.0, &b.0));
            entries.dedup_by(|later, kept| {
                let repeated = later.0 == kept.0;
                if repeated {
                    std::mem::swap(later, kept);
                }
                repeated
            });
        }
        Self::ordered(kind, entries)
    }

    /// A map or object from keys that are distinct and in order.
    pub(crate) fn ordered(kind: MapKind, entries: Vec<(Str, Value)>) -> Self {
        thread_local! {
            /// A rendered configuration holds many, and each thread has its own to keep the count of owners nearby.
            static EMPTY_OBJECT: Value = build(MapKind::Object, Vec::new());
        }
        fn build(kind: MapKind, entries: Vec<(Str, Value)>) -> Value {
            let summary = Summary::of(kind.element(), entries.iter().map(|(key, value)| (key.len(), value)));
            Value::new(Data::Map(Arc::new(Map { kind, entries, summary })))
        }
        debug_assert!(entries.is_sorted_by(|a, b| a.0 < b.0));
        if entries.is_empty() && kind == MapKind::Object {
            EMPTY_OBJECT.with(Self::clone)
        } else {
            build(kind, entries)
        }
    }

    pub(crate) fn object(entries: Vec<(Str, Value)>) -> Self {
        Self::keyed(MapKind::Object, entries)
    }

    pub(crate) fn map(element: Type, entries: Vec<(Str, Value)>) -> Self {
        Self::keyed(MapKind::Map(element), entries)
    }

    /// An object with fixed attribute names.
    pub(crate) fn record<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        Self::object(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }

    /// As [`Self::record`], from names that are in order.
    pub(crate) fn ordered_record(fields: impl IntoIterator<Item = (&'static str, Value)>) -> Self {
        Self::ordered(MapKind::Object, fields.into_iter().map(|(name, value)| (fixed_key(name), value)).collect())
    }

    /// This object with more attributes, which replace any of the same name.
    pub(crate) fn with_fields<'a>(&self, fields: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        let mut entries = self.as_map().map_or(Vec::new(), |map| map.entries.clone());
        for (name, value) in fields {
            match entries.iter().take(Map::SHORT).position(|(known, _)| known == name) {
                Some(place) => entries[place].1 = value,
                None => entries.push((name.into(), value)),
            }
        }
        Self::object(entries).standing_for(self)
    }

    /// The same collection with each member replaced by one of its type. Any other value is returned as it is.
    pub(crate) fn map_members(&self, change: impl FnMut(&Value) -> Value) -> Self {
        match self.data() {
            Data::Seq(seq) => Self::seq(seq.kind.clone(), seq.items.iter().map(change).collect()).standing_for(self),
            Data::Map(map) => Self::ordered(map.kind.clone(), map.with_members(change)).rebuilt_from(self),
            _ => self.clone(),
        }
    }

    /// Whether this is a set whose unknown members may turn out equal to others.
    pub(crate) fn has_unknown_length(&self) -> bool {
        self.as_seq().is_some_and(|seq| seq.is_set() && seq.items.len() > 1) && !self.is_wholly_known()
    }

    /// Whether a trip through JSON would give this value back with the same types.
    pub(crate) fn is_plain_json(&self) -> bool {
        match self.data() {
            Data::Bool(_) | Data::String(_) | Data::Null(Type::Any) => true,
            Data::Null(_) | Data::Unknown(_) => false,
            Data::Number(number) => !number.is_infinite(),
            Data::Seq(seq) => matches!(seq.kind, SeqKind::Tuple) && !seq.summary.beyond_json,
            Data::Map(map) => matches!(map.kind, MapKind::Object) && !map.summary.beyond_json,
        }
    }

    /// This value after a trip through JSON, which keeps no list, set, map, typed null or sensitivity.
    pub(crate) fn untyped(&self) -> Self {
        let plain = match self.data() {
            _ if self.is_plain_json() && !self.deep_marks().has(Marks::SENSITIVE) => return self.clone(),
            Data::Null(_) => Self::NULL,
            Data::Seq(_) if self.has_unknown_length() => Self::derived("json", Type::Any, [self]),
            Data::Seq(seq) => Self::tuple(seq.items.iter().map(Self::untyped).collect()),
            Data::Map(map) => Self::ordered(MapKind::Object, map.with_members(Self::untyped)),
            _ => self.clone(),
        };
        plain.standing_for(self).unseen()
    }

    /// The members of any collection; none for other values.
    pub(crate) fn members(&self) -> impl Iterator<Item = &Value> {
        let entries = self.as_map().map_or(&[][..], Map::entries);
        self.as_slice().unwrap_or_default().iter().chain(entries.iter().map(|(_, value)| value))
    }
}
