//! Makes changes fit to show, with sensitive values and copies of them masked.

use std::fmt::Write;

use super::change::{Change, Place, Step};
use super::compare::is_secret;
use super::secrets::{Secrets, text_of};
use crate::ignore::answer::{ValueChange, ValueChangeKind};
use crate::ignore::schema::is_map_name;
use crate::value::{Marks, Masking, Value, is_identifier, quote_hcl};

const UNKNOWN: &str = "(known after apply)";

/// Masks the values of one resource.
pub(crate) struct Masker<'a> {
    near: Secrets,
    anywhere: Option<&'a Secrets>,
}

impl<'a> Masker<'a> {
    pub fn new(values: [&Value; 2], anywhere: Option<&'a Secrets>) -> Self {
        Self { near: Secrets::near(values), anywhere: anywhere.filter(|secrets| !secrets.is_empty()) }
    }

    fn reveals(&self, text: &str) -> bool {
        self.near.are_in(text) || self.anywhere.is_some_and(|secrets| secrets.are_in(text))
    }

    /// A schema's own names are no secret, even when a password is "password".
    fn key_reveals(&self, key: &str) -> bool {
        !key.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_') && self.reveals(key)
    }

    /// Whether naming this step would give something away.
    pub fn hides(&self, step: &Step) -> bool {
        step.secret || matches!(&step.place, Place::Name(name) if self.key_reveals(name))
    }

    /// `value` with its copies of secrets marked.
    pub fn marked(&self, value: &Value) -> Value {
        if is_secret(value) || self.near.is_empty() && self.anywhere.is_none() {
            value.clone()
        } else if text_of(value).is_some_and(|text| self.reveals(&text))
            || value.entries().any(|(key, _)| self.key_reveals(key))
        {
            value.clone().with_marks(Marks::SENSITIVE)
        } else {
            value.map_members(|member| self.marked(member))
        }
    }

    /// `value` as an answer may hold it.
    pub fn masked(&self, value: &Value) -> Value {
        with_placeholders(&self.marked(value)).masked(Masking::Sensitive)
    }

    pub fn show(&self, change: &Change) -> ValueChange {
        let visible = change.path.iter().take_while(|step| !self.hides(step)).count();
        let sides = [&change.before, &change.after].map(|side| side.as_ref().map_or(Value::NULL, |it| self.marked(it)));
        // A value that becomes sensitive, or stops being so, is secret on both sides.
        let secret = visible < change.path.len() || sides.iter().any(is_secret);
        let [before, after] =
            sides.map(|side| if secret && !side.is_null() { side.with_marks(Marks::SENSITIVE) } else { side });
        let kind = match (before.is_null(), after.is_null()) {
            _ if visible < change.path.len() => ValueChangeKind::Change,
            _ if change.before == change.after => ValueChangeKind::Form,
            (true, false) => ValueChangeKind::Add,
            (false, true) => ValueChangeKind::Remove,
            (true, true) if change.before.is_none() => ValueChangeKind::Add,
            (true, true) => ValueChangeKind::Remove,
            (false, false) => ValueChangeKind::Change,
        };
        let shown = |side: &Value| match side {
            _ if visible < change.path.len() => {
                Value::from(true).with_marks(Marks::SENSITIVE).masked(Masking::Sensitive)
            }
            _ if side.is_null() => Value::NULL,
            _ => with_placeholders(side).masked(Masking::Sensitive),
        };
        ValueChange {
            path: self.path(&change.path[..visible]),
            kind,
            sensitive: secret || (before.deep_marks() | after.deep_marks()).has(Marks::CONFIDENTIAL),
            unknown: !after.is_wholly_known(),
            before: shown(&before),
            after: shown(&after),
            forces_replacement: false,
        }
    }

    pub fn path(&self, steps: &[Step]) -> String {
        let (mut path, mut in_map) = (String::new(), false);
        for step in steps.iter().take_while(|step| !self.hides(step)) {
            let _ = match &step.place {
                Place::Name(name) if in_map || !is_identifier(name) => write!(path, "[{}]", quote_hcl(name)),
                Place::Name(name) => write!(path, "{}{name}", if path.is_empty() { "" } else { "." }),
                Place::Element { before, after, label } => match label {
                    Some((name, key)) if before != after && !is_secret(&self.marked(key)) => {
                        write!(path, "[{name} == {key}]")
                    }
                    _ => write!(path, "[{}]", before.or(*after).unwrap_or_default()),
                },
            };
            in_map = matches!(&step.place, Place::Name(name) if is_map_name(name));
        }
        path
    }
}

fn with_placeholders(value: &Value) -> Value {
    match value {
        _ if value.is_wholly_known() => value.clone(),
        _ if value.is_unknown() => Value::from(UNKNOWN).standing_for(value),
        _ => value.map_members(with_placeholders),
    }
}
