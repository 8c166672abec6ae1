//! Values on their way out: masked, as JSON, and as HCL text.

use std::fmt::{self, Write};

use serde::ser::{Error, Serialize, Serializer};
use serde_json::value::RawValue;

use super::marks::is_secret_name;
use super::{Data, Marks, Value, is_identifier};
use crate::diagnostic::Fault;
use crate::limits::Limits;

/// Which values an answer may show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Masking {
    /// All, because the user asked.
    Nothing,
    Sensitive,
    /// For output that gets posted, where a pull request could plant `get_env("TOKEN")` or read a git-ignored file.
    SensitiveAndEnvironment,
}

impl Masking {
    /// What to show in place of a value with these marks, if it must be hidden.
    pub fn placeholder(self, marks: Marks) -> Option<&'static str> {
        match self {
            Self::Nothing => None,
            _ if marks.has(Marks::CONFIDENTIAL) => Some("(sensitive)"),
            Self::SensitiveAndEnvironment if marks.has(Marks::ENVIRONMENT) => Some("(from the environment)"),
            Self::SensitiveAndEnvironment if marks.has(Marks::IGNORED_FILE) => Some("(from an ignored file)"),
            _ => None,
        }
    }
}

impl Value {
    /// The size with escapes and indentation. This walks the value.
    pub(crate) fn printed_size(&self) -> u64 {
        fn growth(value: &Value, indent: u64) -> u64 {
            let is_escaped = |byte: &u8| matches!(byte, 0..=8 | 11 | 12 | 14..=31 | b'<' | b'>' | b'&' | 127);
            let escapes = |text: &str| 5 * text.bytes().filter(is_escaped).count() as u64;
            let texts = value.as_text().into_iter().chain(value.entries().map(|(key, _)| key));
            let pieces = value.as_unknown().map_or(0, |unknown| escapes(&unknown.to_string()));
            let members = value.members().map(|member| growth(member, indent + 2));
            indent + pieces + texts.map(escapes).chain(members).sum::<u64>()
        }
        self.size() + growth(self, 0)
    }

    /// Refuses a value that is too large to print.
    pub(crate) fn check_printable(&self, limits: &Limits) -> Result<(), Fault> {
        const MOST_GROWTH: u64 = 16;
        let (size, limit) = (self.size(), limits.value_size);
        if size > limit || (size > limit / MOST_GROWTH && self.printed_size() > limit) {
            return Err(Fault::limit("this is too large to print", "value_size", limit));
        }
        Ok(())
    }

    /// This value with a placeholder string for each part that must be hidden. The result is for showing only.
    pub(crate) fn masked(&self, masking: Masking) -> Value {
        if masking == Masking::Sensitive && self.deep_marks().has(Marks::FOREIGN) {
            return self.with_foreign_secrets_marked(false).masked_by_marks(masking);
        }
        self.masked_by_marks(masking)
    }

    /// Marks the text from outside the repository that spells out a secret: a document that has not been decoded, or
    /// an address with a password in it.
    fn with_foreign_secrets_marked(&self, is_foreign: bool) -> Value {
        let is_foreign = is_foreign || self.marks_for_members().has(Marks::FOREIGN);
        let Some(text) = self.as_text().filter(|_| is_foreign) else {
            return self.map_members(|member| member.with_foreign_secrets_marked(is_foreign));
        };
        let key_before = |(end, _): (usize, &str)| {
            let key = text[..end].trim_end_matches([' ', '"', '\'']);
            key.rsplit(|it: char| !it.is_ascii_alphanumeric() && !"_-".contains(it)).next().unwrap_or_default()
        };
        let authority = text.split_once("://").and_then(|(_, rest)| rest.split('/').next()?.split_once('@'));
        let is_secret = text.contains("PRIVATE KEY-----")
            || authority.is_some_and(|(user, _)| user.contains(':'))
            || (!text.starts_with("arn:") && text.match_indices([':', '=']).map(key_before).any(is_secret_name));
        self.clone().with_marks(if is_secret { Marks::SECRET } else { Marks::NONE })
    }

    fn masked_by_marks(&self, masking: Masking) -> Value {
        match masking.placeholder(self.marks()) {
            Some(_) if self.as_unknown().is_some_and(|unknown| unknown.pieces().is_empty()) => self.clone(),
            Some(_) if self.is_unknown() => Value::derived("masked", self.ty(), [self]).standing_for(self),
            Some(placeholder) if self.is_marked_by_member() && !self.marks().has(Marks::CONFIDENTIAL) => {
                let own = self.entries().filter(|(_, member)| !member.marks().has(Marks::FOREIGN));
                let own = own.map(|(key, member)| (key, member.masked_by_marks(masking)));
                Value::record(own.chain([(placeholder, placeholder.into())])).standing_for(self)
            }
            Some(placeholder) => Value::string(placeholder).standing_for(self),
            None if masking.placeholder(self.deep_marks()).is_some() => {
                self.map_members(|member| member.masked_by_marks(masking))
            }
            None => self.clone(),
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.data() {
            Data::Null(_) | Data::Unknown(_) => serializer.serialize_unit(),
            Data::Bool(value) => serializer.serialize_bool(*value),
            Data::String(text) => serializer.serialize_str(text),
            Data::Seq(seq) => serializer.collect_seq(seq.items()),
            Data::Map(_) => serializer.collect_map(self.entries()),
            Data::Number(number) => match number.as_small() {
                Some(small) => serializer.serialize_i64(small),
                None if number.is_infinite() => serializer.collect_str(number),
                None => RawValue::from_string(number.to_string()).map_err(S::Error::custom)?.serialize(serializer),
            },
        }
    }
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for Value {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Value".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "description": "Any JSON value. Numbers are exact, and an unknown is null." })
    }
}

/// `text` as an HCL string literal, in which nothing interpolates and no control character is raw.
pub(crate) fn quote_hcl(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push('"');
    for (offset, character) in text.char_indices() {
        let opens_template = matches!(character, '$' | '%') && text[offset + 1..].starts_with('{');
        let _ = match character {
            '"' | '\\' => write!(quoted, "\\{character}"),
            '\n' => quoted.write_str("\\n"),
            '\r' => quoted.write_str("\\r"),
            '\t' => quoted.write_str("\\t"),
            _ if opens_template => write!(quoted, "{character}{character}"),
            _ if character.is_control() => write!(quoted, "\\u{:04x}", u32::from(character)),
            _ => quoted.write_char(character),
        };
    }
    quoted.push('"');
    quoted
}

/// HCL on one line, or indented with `{:#}`. An unknown is `(unknown: ${origin})`. Nothing is masked here.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_hcl(self, f, f.alternate().then_some(0))
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_hcl(&self.masked(Masking::Sensitive), f, None)
    }
}

fn write_hcl(value: &Value, f: &mut fmt::Formatter<'_>, indent: Option<usize>) -> fmt::Result {
    let inner = indent.map(|indent| indent + 2);
    let line = |f: &mut fmt::Formatter<'_>, indent: Option<usize>, inline: &str| match indent {
        Some(indent) => write!(f, "\n{:indent$}", ""),
        None => f.write_str(inline),
    };
    match value.data() {
        Data::Null(_) => f.write_str("null"),
        Data::Bool(value) => write!(f, "{value}"),
        Data::Number(number) => write!(f, "{number}"),
        Data::String(text) => f.write_str(&quote_hcl(text)),
        Data::Unknown(unknown) => write!(f, "(unknown: {})", unknown.to_string().replace(char::is_control, " ")),
        Data::Seq(seq) => {
            let flat = seq.items().iter().all(|item| item.members().next().is_none()) && value.size() < 400;
            let (indent, inner) = if flat { (None, None) } else { (indent, inner) };
            f.write_char('[')?;
            for (position, item) in seq.items().iter().enumerate() {
                line(f, inner, if position == 0 { "" } else { ", " })?;
                write_hcl(item, f, inner)?;
                f.write_str(if inner.is_some() { "," } else { "" })?;
            }
            line(f, indent, "")?;
            f.write_char(']')
        }
        Data::Map(map) if map.entries().is_empty() => f.write_str("{}"),
        Data::Map(map) => {
            f.write_char('{')?;
            for (position, (key, item)) in map.entries().iter().enumerate() {
                line(f, inner, if position == 0 { " " } else { ", " })?;
                if is_identifier(key) && key != "for" { f.write_str(key) } else { f.write_str(&quote_hcl(key)) }?;
                f.write_str(" = ")?;
                write_hcl(item, f, inner)?;
            }
            line(f, indent, " ")?;
            f.write_char('}')
        }
    }
}
