//! JSON to values. serde_json checks the text, and a walk over it keeps the numbers that serde_json would round.

use serde::de::{Deserialize, Deserializer, Error, IgnoredAny};
use serde_json::value::RawValue;

use super::{Number, Str, Value, normalize};
use crate::diagnostic::{Fault, Result, bail, codes, fault};
use crate::limits::Limits;

impl Value {
    /// Reads a JSON document into objects and tuples. A byte order mark is skipped, and of repeated keys the last wins.
    pub(crate) fn from_json(text: &str, limits: &Limits) -> Result<Value> {
        JsonReader { rest: text.strip_prefix('\u{feff}').unwrap_or(text), limits, strict: false, size: 0 }.document()
    }

    /// As `jsondecode` does, which refuses a byte order mark and a repeated key whose values differ in type.
    pub(crate) fn from_strict_json(text: &str, limits: &Limits) -> Result<Value> {
        JsonReader { rest: text, limits, strict: true, size: 0 }.document()
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = Box::<RawValue>::deserialize(deserializer)?;
        Value::from_json(raw.get(), &Limits::default()).map_err(|fault| D::Error::custom(&fault.message))
    }
}

struct JsonReader<'a> {
    rest: &'a str,
    limits: &'a Limits,
    strict: bool,
    size: u64,
}

impl JsonReader<'_> {
    fn document(mut self) -> Result<Value> {
        serde_json::from_str::<IgnoredAny>(self.rest)
            .map_err(|error| fault!(codes::SYNTAX, "invalid JSON: {error}"))?;
        self.value(0)
    }

    /// The first byte of the next token. The text is valid, so commas and colons say nothing.
    fn peek(&mut self) -> Option<u8> {
        self.advance(self.rest.bytes().take_while(|byte| matches!(byte, 0..=b' ' | b',' | b':')).count());
        self.rest.bytes().next()
    }

    fn advance(&mut self, bytes: usize) {
        self.rest = self.rest.get(bytes..).unwrap_or_default();
    }

    fn closes(&mut self) -> bool {
        let closes = matches!(self.peek(), Some(b']' | b'}') | None);
        self.advance(closes.into());
        closes
    }

    fn value(&mut self, depth: u32) -> Result<Value> {
        self.size += Value::NULL.size();
        if self.size > self.limits.value_size {
            return Err(Fault::limit("this JSON is too large", "value_size", self.limits.value_size));
        }
        match self.peek() {
            Some(b'[' | b'{') if depth >= self.limits.nesting => {
                Err(Fault::limit("this JSON is nested too deeply", "nesting", self.limits.nesting))
            }
            Some(b'[') => {
                self.advance(1);
                let mut items = Vec::new();
                while !self.closes() {
                    items.push(self.value(depth + 1)?);
                }
                Ok(Value::tuple(items))
            }
            Some(b'{') => self.object(depth),
            Some(b'"') => Ok(Value::normal_string(self.string())),
            _ => {
                let end = self.rest.bytes().take_while(|byte| !matches!(byte, 0..=b' ' | b',' | b']' | b'}')).count();
                let word = &self.rest[..end];
                self.advance(end);
                match word {
                    "null" => Ok(Value::NULL),
                    "true" | "false" => Ok((word == "true").into()),
                    _ => match Number::parse(word, self.limits)? {
                        Some(number) => Ok(number.into()),
                        None => bail!(codes::SYNTAX, "invalid JSON: the exponent of a number is out of range"),
                    },
                }
            }
        }
    }

    fn object(&mut self, depth: u32) -> Result<Value> {
        self.advance(1);
        let mut entries = Vec::new();
        while !self.closes() {
            entries.push((self.string(), self.value(depth + 1)?));
        }
        if self.strict {
            entries.sort_by(|a, b| a.0.cmp(&b.0));
            if entries.windows(2).any(|pair| pair[0].0 == pair[1].0 && pair[0].1.ty() != pair[1].1.ty()) {
                bail!(codes::SYNTAX, "invalid JSON: a key is repeated with a value of another type");
            }
        }
        Ok(Value::object(entries))
    }

    fn string(&mut self) -> Str {
        self.advance(1);
        let mut text = Str::new();
        while let Some(stop) = memchr::memchr2(b'"', b'\\', self.rest.as_bytes()) {
            let (plain, rest) = self.rest.split_at(stop);
            text.push_str(plain);
            self.rest = rest;
            match rest.as_bytes() {
                [b'\\', b'u', ..] => {
                    // Half a surrogate pair becomes U+FFFD, as in Go.
                    let units = char::decode_utf16(std::iter::from_fn(|| self.code_unit()));
                    text.extend(units.map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER)));
                }
                [b'\\', letter, ..] => {
                    text.push(match letter {
                        b'b' => '\x08',
                        b'f' => '\x0c',
                        b'n' => '\n',
                        b'r' => '\r',
                        b't' => '\t',
                        _ => char::from(*letter),
                    });
                    self.advance(2);
                }
                _ => break,
            }
        }
        self.advance(1);
        normalize(text)
    }

    fn code_unit(&mut self) -> Option<u16> {
        let digits = self.rest.strip_prefix("\\u")?.get(..4);
        self.advance(6);
        u16::from_str_radix(digits?, 16).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_numbers_and_text_exact() {
        let json = r#" { "b" : [9007199254740993, 0.1, 1e2, null], "a": "\ud83d\ude00\ud83d<\n\"", "": {} } "#;
        let expected = "{\"\":{},\"a\":\"😀\u{fffd}\\u003c\\n\\\"\",\"b\":[9007199254740993,0.1,100,null]}";
        assert_eq!(serde_json::from_str::<Value>(json).unwrap().to_json().unwrap(), expected);
    }

    #[test]
    fn refuses_deep_nesting() {
        let json = "[".repeat(100_000) + &"]".repeat(100_000);
        assert!(Value::from_json(&json, &Limits::default()).unwrap_err().is(&codes::LIMIT_EXCEEDED));
    }
}
