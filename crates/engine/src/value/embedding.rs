//! What a Rust program needs to take a [`Value`] apart and to make one.

use serde::de::value::{Error, MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, Error as _, IntoDeserializer, Visitor};

use super::{Data, MapKind, SeqKind, Value, normalize};
use crate::limits::Limits;

/// What a [`Value`] is, in the language's terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ValueKind {
    /// `null`, of any type.
    Null,
    /// `true` or `false`.
    Bool,
    /// A number.
    Number,
    /// A string.
    String,
    /// A sequence whose members have one type.
    List,
    /// Distinct members of one type.
    Set,
    /// A sequence whose members have any types, as `[…]` makes.
    Tuple,
    /// Named members of one type.
    Map,
    /// Named members of any types, as `{…}` makes.
    Object,
    /// What the files do not determine.
    Unknown,
}

impl Value {
    /// What this is.
    pub fn kind(&self) -> ValueKind {
        match self.data() {
            Data::Null(_) => ValueKind::Null,
            Data::Bool(_) => ValueKind::Bool,
            Data::Number(_) => ValueKind::Number,
            Data::String(_) => ValueKind::String,
            Data::Seq(seq) if seq.is_set() => ValueKind::Set,
            Data::Seq(seq) if matches!(seq.kind(), SeqKind::Tuple) => ValueKind::Tuple,
            Data::Seq(_) => ValueKind::List,
            Data::Map(map) if matches!(map.kind(), MapKind::Object) => ValueKind::Object,
            Data::Map(_) => ValueKind::Map,
            Data::Unknown(_) => ValueKind::Unknown,
        }
    }

    /// The nearest `f64`, if this is a number.
    pub fn as_f64(&self) -> Option<f64> {
        Some(self.as_number()?.to_f64())
    }

    /// The number that `number` prints as, so that `0.1` equals a `0.1` in a file. None unless it is finite.
    pub fn from_f64(number: f64) -> Option<Self> {
        Self::from_json(&format!("{number:e}"), &Limits::default()).ok()
    }
}

/// `null`.
impl Default for Value {
    fn default() -> Self {
        Self::NULL
    }
}

/// A tuple.
impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Self {
        Self::tuple(items.into_iter().collect())
    }
}

/// An object. Of equal keys the last wins.
impl<K: AsRef<str>> FromIterator<(K, Value)> for Value {
    fn from_iter<I: IntoIterator<Item = (K, Value)>>(entries: I) -> Self {
        Self::object(entries.into_iter().map(|(key, value)| (normalize(key.as_ref().into()), value)).collect())
    }
}

/// Fills any type that serde can. An unknown is an error, also for an `Option`, unless the type passes over it.
///
/// ```
/// use gruntle::Value;
/// use serde::Deserialize;
///
/// #[derive(Deserialize)]
/// struct Inputs {
///     zones: Vec<String>,
///     weight: Option<f64>,
/// }
///
/// let value = Value::from_iter([("zones", Value::from_iter(["a".into(), Value::from("b")]))]);
/// let inputs = Inputs::deserialize(&value).unwrap();
/// assert_eq!((inputs.zones.len(), inputs.weight), (2, None));
/// ```
impl<'de> Deserializer<'de> for &'de Value {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.data() {
            Data::Null(_) => visitor.visit_unit(),
            Data::Bool(value) => visitor.visit_bool(*value),
            Data::String(text) => visitor.visit_borrowed_str(text),
            Data::Seq(seq) => SeqDeserializer::new(seq.items().iter()).deserialize_any(visitor),
            Data::Map(_) => MapDeserializer::new(self.entries()).deserialize_any(visitor),
            Data::Unknown(_) => Err(unknown(self)),
            Data::Number(number) => match (number.to_i64(), number.to_integer().and_then(|it| it.try_into().ok())) {
                (Some(signed), _) => visitor.visit_i64(signed),
                (_, Some(unsigned)) => visitor.visit_u64(unsigned),
                _ => visitor.visit_f64(number.to_f64()),
            },
        }
    }

    fn deserialize_i128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.as_number().and_then(|number| number.to_integer()?.try_into().ok()) {
            Some(integer) => visitor.visit_i128(integer),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_u128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.as_number().and_then(|number| number.to_integer()?.try_into().ok()) {
            Some(integer) => visitor.visit_u128(integer),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Error> {
        // A `Value` inside the caller's type asks for JSON text, which only serde_json can hand over.
        if !name.starts_with("$serde_json") {
            return visitor.visit_newtype_struct(self);
        }
        let json = self.to_json().map_err(|fault| Error::custom(&fault.message))?;
        serde_json::Deserializer::from_reader(json.as_bytes())
            .deserialize_newtype_struct(name, visitor)
            .map_err(Error::custom)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        _variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.data() {
            Data::String(text) => visitor.visit_enum(text.as_str().into_deserializer()),
            Data::Map(map) if map.entries().len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(MapDeserializer::new(self.entries())))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct seq tuple
        tuple_struct map struct identifier
    }
}

impl<'de> IntoDeserializer<'de, Error> for &'de Value {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

fn unknown(value: &Value) -> Error {
    Error::custom(format_args!("a value is not known from the files: {value}"))
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;
    use crate::value::{OriginKind, Type, Unknown};

    fn parsed(json: &str) -> Value {
        Value::from_json(json, &Limits::default()).unwrap()
    }

    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Size {
        Small,
        Cores(u8),
    }

    #[derive(Debug, PartialEq, Deserialize)]
    struct Inputs<'a> {
        name: &'a str,
        sizes: Vec<Size>,
        numbers: (f64, u64, i128),
        zone: Option<String>,
        rest: Value,
    }

    #[test]
    fn a_type_is_filled_with_exact_numbers() {
        let rest = r#"{"n": 0.1234567890123456789012345}"#;
        let value = parsed(&format!(
            r#"{{"name": "a", "sizes": ["small", {{"cores": 2}}], "zone": null, "rest": {rest},
                 "numbers": [0.1, 18446744073709551615, -18446744073709551617]}}"#
        ));
        let (sizes, numbers) = (vec![Size::Small, Size::Cores(2)], (0.1, u64::MAX, -(1 << 64) - 1));
        assert_eq!(
            Inputs::deserialize(&value),
            Ok(Inputs { name: "a", sizes, numbers, zone: None, rest: parsed(rest) })
        );
        assert!(u8::deserialize(&parsed("1.5")).is_err() && <(u8,)>::deserialize(&parsed("[1, 2]")).is_err());
    }

    #[test]
    fn an_unknown_never_passes_for_null() {
        #[derive(Deserialize)]
        struct Nothing {}
        let unknown: Value = Unknown::source(OriginKind::Input, "a", Type::Any, &[]).into();
        assert!(Option::<String>::deserialize(&unknown).unwrap_err().to_string().contains("not known"));
        assert!(Nothing::deserialize(&Value::from_iter([("a", unknown)])).is_ok());
    }

    #[test]
    fn made_values_equal_those_of_a_file() {
        let items = Value::from_iter([Value::from_f64(0.1).unwrap(), Value::default()]);
        let value = Value::from_iter([("b", items.clone()), ("e\u{301}", 1.into())]);
        assert_eq!(value, parsed(r#"{"é": 1, "b": [0.1, null]}"#));
        let kinds =
            [&value, &items, &Value::set(Type::Any, Vec::new()), &Value::map(Type::Any, Vec::new())].map(Value::kind);
        assert_eq!(kinds, [ValueKind::Object, ValueKind::Tuple, ValueKind::Set, ValueKind::Map]);
        assert_eq!((Value::from_f64(f64::NAN), parsed("0.5").as_f64()), (None, Some(0.5)));
    }
}
