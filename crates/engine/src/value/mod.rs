//! Values: immutable, cheap to clone, typed as the real tools type them, and possibly unknown.

mod collection;
mod convert;
mod embedding;
mod equality;
mod fact;
mod fingerprint;
mod from_json;
mod marks;
mod number;
mod output;
mod path;
mod recent;
mod restore;
mod secrets;
mod seen;
mod set_order;
mod to_json;
mod types;
mod unify;
mod unknown;

use std::sync::Arc;

use collection::Summary;
pub(crate) use collection::{Map, MapKind, Seq, SeqKind, fixed_key, key_order};
pub use embedding::ValueKind;
pub(crate) use equality::Sites;
pub(crate) use fact::Fact;
pub(crate) use fingerprint::{Digest, Fingerprinter};
pub(crate) use marks::{Marks, is_secret_name};
pub(crate) use number::Number;
pub(crate) use output::{Masking, quote_hcl};
pub(crate) use path::{IN_NAMES, Key, ValuePath, is_identifier, is_variable_name};
pub(crate) use recent::{Recent, are_worth_keeping};
pub(crate) use restore::{ExactPath, ExactStep, Typing};
pub(crate) use secrets::Secrets;
pub(crate) use seen::Seen;
pub(crate) use types::{Attr, Type};
pub(crate) use unknown::{Origin, OriginKind, Piece, Subject, TextBuilder, Unknown};

use crate::diagnostic::{Fault, FileId, Range, Result, Span};
use crate::limits::Limits;

/// Text that is inline when short and shared when long.
pub(crate) type Str = ecow::EcoString;

/// As `Str::from`, which copies a long text one byte at a time.
#[inline]
pub(crate) fn copy_text(text: &str) -> Str {
    if text.len() <= Str::INLINE_LIMIT {
        return Str::inline(text);
    }
    let mut copy = Str::with_capacity(text.len());
    copy.push_str(text);
    copy
}

/// An HCL value.
///
/// It serializes as JSON with exact numbers, and with `null` for what is unknown. A reference to it is a serde
/// `Deserializer`, and it can be collected from values or from pairs of a name and a value.
#[derive(Clone)]
pub struct Value {
    data: Data,
    /// The marks in the low byte, and above them one more than the id of the file where the value was last named.
    /// The site fills what would be padding, so findings can point at a value without a second evaluation.
    marks_and_file: u32,
    offset: u32,
}

#[derive(Clone, Debug)]
pub(crate) enum Data {
    Null(Type),
    Bool(bool),
    Number(Number),
    String(Str),
    Seq(Arc<Seq>),
    Map(Arc<Map>),
    Unknown(Arc<Unknown>),
}

/// `text` in Unicode normal form C, in which the tools hold every string and key.
pub(crate) fn normalize(text: Str) -> Str {
    if text.is_ascii() { text } else { compose(text) }
}

#[cfg(not(all(feature = "js", target_family = "wasm")))]
fn compose(text: Str) -> Str {
    use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};
    if is_nfc_quick(text.chars()) == IsNormalized::Yes { text } else { text.nfc().collect::<String>().into() }
}

#[cfg(all(feature = "js", target_family = "wasm"))]
fn compose(text: Str) -> Str {
    String::from(js_sys::JsString::from(text.as_str()).normalize("NFC")).into()
}

impl Value {
    pub(crate) const NULL: Self = Self::new(Data::Null(Type::Any));

    const fn new(data: Data) -> Self {
        Self { data, marks_and_file: 0, offset: 0 }
    }

    pub(crate) fn null(ty: Type) -> Self {
        Self::new(Data::Null(ty))
    }

    pub(crate) fn string(text: impl Into<Str>) -> Self {
        Self::normal_string(normalize(text.into()))
    }

    /// A string that is known to be normalized, such as a key.
    pub(crate) fn normal_string(text: Str) -> Self {
        Self::new(Data::String(text))
    }

    pub(crate) fn data(&self) -> &Data {
        &self.data
    }

    /// Whether this is null.
    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null(_))
    }

    /// Whether this value itself is unknown. A known collection may still hold unknown members.
    pub fn is_unknown(&self) -> bool {
        matches!(self.data, Data::Unknown(_))
    }

    /// The bool, if this is one.
    pub fn as_bool(&self) -> Option<bool> {
        if let Data::Bool(value) = self.data { Some(value) } else { None }
    }

    /// The number, if this is a whole one that fits.
    pub fn as_i64(&self) -> Option<i64> {
        self.as_number()?.to_i64()
    }

    /// The text, if this is a string.
    pub fn as_text(&self) -> Option<&str> {
        self.as_str().map(Str::as_str)
    }

    /// The members, if this is a list, set or tuple.
    pub fn as_slice(&self) -> Option<&[Value]> {
        self.as_seq().map(Seq::items)
    }

    /// The member called `key`, if this is a map or object that has one.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.as_map()?.get(key)
    }

    /// The members of a map or object in key order; none for any other value.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.as_map().map_or(&[][..], Map::entries).iter().map(|(key, value)| (key.as_str(), value))
    }

    /// How many members this holds, if it is a collection.
    pub(crate) fn member_count(&self) -> Option<usize> {
        self.as_slice().map(<[_]>::len).or(self.as_map().map(|map| map.entries().len()))
    }

    pub(crate) fn as_number(&self) -> Option<&Number> {
        if let Data::Number(number) = &self.data { Some(number) } else { None }
    }

    pub(crate) fn as_str(&self) -> Option<&Str> {
        if let Data::String(text) = &self.data { Some(text) } else { None }
    }

    pub(crate) fn as_seq(&self) -> Option<&Seq> {
        if let Data::Seq(seq) = &self.data { Some(seq) } else { None }
    }

    pub(crate) fn as_map(&self) -> Option<&Map> {
        if let Data::Map(map) = &self.data { Some(map) } else { None }
    }

    pub(crate) fn as_unknown(&self) -> Option<&Arc<Unknown>> {
        if let Data::Unknown(unknown) = &self.data { Some(unknown) } else { None }
    }

    /// Whether nothing in this value is unknown, at any depth.
    #[inline]
    pub fn is_wholly_known(&self) -> bool {
        self.inside().map_or(!self.is_unknown(), |summary| !summary.has_unknown)
    }

    /// Approximate bytes, counting a shared part each time it appears.
    #[inline]
    pub(crate) fn size(&self) -> u64 {
        self.summary().size
    }

    /// The steps that it takes to copy this value, whose texts stay shared.
    #[inline]
    pub(crate) fn parts(&self) -> u64 {
        self.inside().map_or(1, |summary| summary.parts.into())
    }

    /// Refuses a value that is too large or too deep to walk safely.
    #[inline]
    pub(crate) fn check_limits(&self, limits: &Limits) -> Result<()> {
        self.as_number().map_or(Ok(()), |number| number.check_magnitude(limits))?;
        let summary = self.summary();
        if summary.size > limits.value_size {
            return Err(Fault::limit("this value is too large", "value_size", limits.value_size));
        }
        if u32::from(summary.depth) > limits.nesting {
            return Err(Fault::limit("this value is nested too deeply", "nesting", limits.nesting));
        }
        Ok(())
    }

    /// The summary of a collection.
    #[inline]
    fn inside(&self) -> Option<&Summary> {
        match &self.data {
            Data::Seq(seq) => Some(&seq.summary),
            Data::Map(map) => Some(&map.summary),
            _ => None,
        }
    }

    #[inline]
    fn summary(&self) -> Summary {
        match &self.data {
            Data::Seq(seq) => seq.summary,
            Data::Map(map) => map.summary,
            Data::String(text) => Summary::leaf(text.len() as u64, false),
            _ => {
                let (bytes, depth) = self.leaf_extent();
                Summary { depth, ..Summary::leaf(bytes, self.is_unknown()) }
            }
        }
    }

    /// The bytes and levels that a value without members has of its own, or through its type.
    fn leaf_extent(&self) -> (u64, u16) {
        match &self.data {
            Data::String(text) => (text.len() as u64, 0),
            Data::Number(number) => (number.weight() as u64, 0),
            Data::Null(ty) => ty.extent(),
            Data::Unknown(unknown) => {
                let (size, depth) = unknown.ty.extent();
                (size.saturating_add(unknown.weight() as u64), depth)
            }
            Data::Bool(_) | Data::Seq(_) | Data::Map(_) => (0, 0),
        }
    }

    /// Where this value was last given a name: an attribute, or a key of an object.
    pub(crate) fn site(&self) -> Option<Span> {
        let file = FileId((self.marks_and_file >> 8).checked_sub(1)?);
        Some(Span { file, range: Range { start: self.offset, end: self.offset } })
    }

    pub(crate) fn with_site(mut self, site: Option<Span>) -> Self {
        let (file, offset) = site.map_or((0, 0), |site| (site.file.0 + 1, site.range.start));
        self.marks_and_file = (self.marks_and_file & 0xff) | (file << 8);
        self.offset = offset;
        self
    }

    /// This value with the site of `original`, and its marks added.
    pub(crate) fn standing_for(self, original: &Value) -> Self {
        self.with_site(original.site()).with_marks(original.marks())
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::new(Data::Bool(value))
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Self::new(Data::Number(number))
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Number::literal(number).into()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::string(copy_text(text))
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

#[doc(hidden)]
impl From<Str> for Value {
    fn from(text: Str) -> Self {
        Self::string(text)
    }
}

impl From<Unknown> for Value {
    fn from(unknown: Unknown) -> Self {
        Self::new(Data::Unknown(Arc::new(unknown)))
    }
}
