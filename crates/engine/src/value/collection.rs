//! Lists, sets, tuples, maps and objects.

use std::sync::Arc;

use super::{Data, Marks, Str, Type, Value, set_order};

/// What is inside a value, worked out once when it is built so that nobody has to walk it again.
#[derive(Clone, Copy, Debug)]
pub(super) struct Summary {
    pub size: u64,
    /// What a copy would allocate, in leaves. A collection counts as several.
    pub parts: u32,
    /// The unknowns and mocks inside, which answers list by their whole paths.
    listed: u32,
    pub depth: u16,
    pub marks: Marks,
    pub has_unknown: bool,
    /// Something inside is not a known tuple, object, string, bool, finite number or bare null.
    pub beyond_json: bool,
}

impl Summary {
    const NODE_SIZE: u64 = size_of::<[u64; 4]>() as u64;

    const PARTS_OF_A_COLLECTION: u32 = 4;

    pub fn leaf(text_len: usize, has_unknown: bool) -> Self {
        let size = Self::NODE_SIZE + text_len as u64;
        Self { size, parts: 1, listed: 0, depth: 0, marks: Marks::NONE, has_unknown, beyond_json: false }
    }

    /// Counts a type that no member stands for: that of a null, an unknown or an empty collection.
    pub fn with_type(self, ty: &Type) -> Self {
        let (size, depth) = ty.extent();
        Self { size: self.size.saturating_add(size), depth: self.depth.saturating_add(depth), ..self }
    }

    fn of<'a>(element: Option<&Type>, members: impl ExactSizeIterator<Item = (usize, &'a Value)>) -> Self {
        const PATH_STEP_SIZE: u64 = 8;
        let parts = Self::PARTS_OF_A_COLLECTION;
        let empty = Self { size: Self::NODE_SIZE * u64::from(parts), parts, depth: 1, ..Self::leaf(0, false) };
        let empty = element.filter(|_| members.len() == 0).map_or(empty, |element| empty.with_type(element));
        members.fold(empty, |whole, (key_len, member)| {
            let part = member.summary();
            let listed = part.listed.max((member.is_unknown() || member.marks().has(Marks::MOCK)).into());
            let keys = key_len as u64 + u64::from(listed) * (key_len as u64 + PATH_STEP_SIZE);
            Self {
                size: whole.size.saturating_add(part.size).saturating_add(keys),
                parts: whole.parts.saturating_add(part.parts),
                listed: whole.listed.saturating_add(listed),
                depth: whole.depth.max(part.depth.saturating_add(1)),
                marks: whole.marks | part.marks | member.marks(),
                has_unknown: whole.has_unknown | part.has_unknown,
                beyond_json: whole.beyond_json || !member.is_plain_json(),
            }
        })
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

    pub fn get(&self, key: &str) -> Option<&Value> {
        const SHORT: usize = 16;
        // Equality rejects on length alone, so scanning a short map beats ordering its keys.
        if self.entries.len() <= SHORT {
            return self.entries.iter().find(|(name, _)| name.as_str() == key).map(|(_, value)| value);
        }
        let index = self.entries.binary_search_by(|(name, _)| name.as_str().cmp(key)).ok()?;
        Some(&self.entries[index].1)
    }
}

/// Byte order. Keys mostly differ in their first byte, which is cheaper to look at than to call `memcmp`.
#[inline]
fn key_order(a: &str, b: &str) -> std::cmp::Ordering {
    a.as_bytes().first().cmp(&b.as_bytes().first()).then_with(|| a.cmp(b))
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
        let summary = Summary::of(kind.element(), entries.iter().map(|(key, value)| (key.len(), value)));
        Self::new(Data::Map(Arc::new(Map { kind, entries, summary })))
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

    /// The same collection with each member replaced by one of its type. Any other value is returned as it is.
    pub(crate) fn map_members(&self, mut change: impl FnMut(&Value) -> Value) -> Self {
        match self.data() {
            Data::Seq(seq) => Self::seq(seq.kind.clone(), seq.items.iter().map(change).collect()).standing_for(self),
            Data::Map(map) => {
                let entries = map.entries.iter().map(|(key, value)| (key.clone(), change(value)));
                Self::keyed(map.kind.clone(), entries.collect()).standing_for(self)
            }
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

    /// The members of any collection; none for other values.
    pub(crate) fn members(&self) -> impl Iterator<Item = &Value> {
        self.as_slice().unwrap_or_default().iter().chain(self.entries().map(|(_, value)| value))
    }
}
