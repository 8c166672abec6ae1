//! What a YAML scalar stands for.

use saphyr_parser::ScalarStyle;

use crate::diagnostic::Result;
use crate::functions::encodings::from_base64;
use crate::functions::signature::{reject, rejection};
use crate::functions::timestamp::{Spelling, Timestamp};
use crate::limits::Limits;
use crate::value::{Number, Type, Value};

/// `tag` is a name such as `int`, without the `!!`. A tag allows a kind of scalar and converts nothing.
pub(super) fn resolve(text: &str, style: ScalarStyle, tag: Option<&str>, limits: &Limits) -> Result<Value> {
    let is_quoted = matches!(style, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted);
    let value = match tag {
        Some("binary") => return from_base64(text).map(|_| text.into()),
        Some(tag) if !["str", "null", "bool", "int", "float", "timestamp"].contains(&tag) => {
            reject!("the tag `!!{tag}` is not supported")
        }
        _ if is_quoted || tag == Some("str") => return Ok(text.into()),
        _ => implied(text, matches!(tag, None | Some("timestamp")), limits)?,
    };
    match (value, tag) {
        // A block is read like a plain scalar and then made a string again, so `1.10` becomes "1.1".
        (Some(value), None) if style != ScalarStyle::Plain => value.convert(&Type::String, limits),
        (Some(value), _) => Ok(value),
        (None, None) => Ok(text.into()),
        (None, Some("null")) => Ok(Value::NULL),
        (None, Some(tag)) => reject!("{text:?} is not a valid `!!{tag}`"),
    }
}

/// None for a plain string.
fn implied(text: &str, allows_time: bool, limits: &Limits) -> Result<Option<Value>> {
    Ok(Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::NULL,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => true.into(),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => false.into(),
        ".nan" | ".NaN" | ".NAN" => reject!("a number cannot be NaN"),
        _ if !text.starts_with(|first: char| first.is_ascii_digit() || matches!(first, '+' | '-' | '.')) => {
            return Ok(None);
        }
        _ => match Timestamp::parse(text, Spelling::Yaml).filter(|_| allows_time) {
            Some(time) => time.to_string().into(),
            None => return Ok(number(text, limits)?.map(Value::from)),
        },
    }))
}

fn number(text: &str, limits: &Limits) -> Result<Option<Number>> {
    for (prefix, radix) in [("0x", 16), ("0o", 8)] {
        let is_number = |digits: &&str| !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
        if let Some(digits) = text.strip_prefix(prefix).filter(is_number) {
            let integer = u64::from_str_radix(digits, radix).map_err(|_| rejection!("{text} has more than 64 bits"))?;
            return Ok(Some(Number::from_integer(integer.into())));
        }
    }
    match text.strip_prefix(['+', '-']).unwrap_or(text) {
        ".inf" | ".Inf" | ".INF" => Ok(Some(Number::infinity(text.starts_with('-')))),
        _ if text.bytes().all(|byte| b"0123456789.eE+-".contains(&byte)) => Number::parse(text, limits),
        _ => Ok(None),
    }
}
