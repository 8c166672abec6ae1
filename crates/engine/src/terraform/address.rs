//! Addresses of resources and modules, as text in the tools' own spelling.

use std::cell::Cell;
use std::fmt::Write;

use crate::syntax::{Expr, ExprKind, Step, StepKind};
use crate::value::{ExactPath, ExactStep, Marks, Masking, Number, Str, Value, quote_hcl};

/// Stands for the keys of a block whose `count` or `for_each` is not known.
pub(crate) const ANY_KEY: &str = "[*]";

/// Spells the instance keys of one evaluation, and tells whether the masking has mattered.
pub(crate) struct KeySpelling {
    masking: Masking,
    pub(super) has_met_marks: Cell<bool>,
}

impl KeySpelling {
    pub fn new(masking: Masking) -> Self {
        Self { masking, has_met_marks: Cell::new(false) }
    }

    pub(super) fn spell(&self, key: &Value) -> Str {
        self.has_met_marks.set(self.has_met_marks.get() || !key.marks().is_empty());
        spell_key(key, self.masking)
    }
}

/// An instance key as it follows a name: `[0]`, `["api"]`. One that must not be shown is spelt by its digest.
fn spell_key(key: &Value, masking: Masking) -> Str {
    match key.as_str() {
        _ if key.is_unknown() => ANY_KEY.into(),
        Some(_) if masking.placeholder(key.marks().without(Marks::COPY_OF_SECRET)).is_some() => {
            ecow::eco_format!("[(hidden {:.12})]", key.fingerprint().to_string())
        }
        Some(text) => ecow::eco_format!("[{}]", quote_hcl(text)),
        None => match key.as_number().and_then(Number::as_small) {
            Some(index) => ecow::eco_format!("[{index}]"),
            None => ecow::eco_format!("[{key}]"),
        },
    }
}

/// The parts of an address as one.
pub(super) fn joined(parts: &[&str]) -> Str {
    let mut address = Str::with_capacity(parts.iter().map(|part| part.len()).sum());
    parts.iter().for_each(|part| address.push_str(part));
    address
}

/// `address` without any instance key, which names the block that the instance comes from.
pub(crate) fn without_keys(address: &str) -> String {
    let (mut bare, mut in_key, mut in_quotes, mut escaped) = (String::new(), false, false, false);
    for character in address.chars() {
        match character {
            _ if escaped => escaped = false,
            '\\' if in_quotes => escaped = true,
            '"' => in_quotes = !in_quotes,
            _ if in_quotes => {}
            '[' => in_key = true,
            ']' => in_key = false,
            _ if in_key => {}
            _ => bare.push(character),
        }
    }
    bare
}

/// An address that has no keys, without the modules that lead to it.
pub(crate) fn in_module(mut address: &str) -> &str {
    while let Some((_, rest)) = address.strip_prefix("module.").and_then(|call| call.split_once('.')) {
        address = rest;
    }
    address
}

/// The names of an address, each with its key as it is spelt, or with an empty one.
pub(crate) fn split_address(address: &str) -> Vec<(&str, &str)> {
    let (mut names, mut start, mut in_quotes, mut escaped) = (Vec::new(), 0, false, false);
    for (offset, byte) in address.bytes().chain([b'.']).enumerate() {
        in_quotes ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        if byte == b'.' && !in_quotes {
            let part = &address[start..offset];
            names.push(part.split_at(part.find('[').unwrap_or(part.len())));
            start = offset + 1;
        }
    }
    names
}

/// Whether `address` is `outer`, one of its instances, or something inside it.
pub(crate) fn is_within(address: &str, outer: &str) -> bool {
    address.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// A reference as an address. A key that is not a constant is spelt as any key.
pub(crate) fn spell_reference(expr: &Expr) -> Option<Str> {
    let ExprKind::Reference(root, steps) = &expr.kind else { return None };
    let mut address = root.clone();
    for step in steps {
        match &step.kind {
            StepKind::Attribute(name) => write!(address, ".{name}").ok()?,
            StepKind::Index(Expr { kind: ExprKind::Literal(key), .. }) => {
                address.push_str(&spell_key(key, Masking::Nothing));
            }
            StepKind::Index(_) => address.push_str(ANY_KEY),
            StepKind::Splat(_) => return None,
        }
    }
    Some(address)
}

/// Steps that need no evaluation, as a path.
pub(super) fn exact_path(first: Option<&Str>, steps: &[Step]) -> Option<ExactPath> {
    let rest = steps.iter().map(|step| match &step.kind {
        StepKind::Attribute(name) => Some(ExactStep::Attribute(name.clone())),
        StepKind::Index(Expr { kind: ExprKind::Literal(key), .. }) => match key.as_str() {
            Some(name) => Some(ExactStep::Key(name.clone())),
            None => Some(ExactStep::Index(key.as_i64()?.try_into().ok()?)),
        },
        _ => None,
    });
    let first = first.map(|name| Some(ExactStep::Attribute(name.clone())));
    first.into_iter().chain(rest).collect::<Option<_>>().map(ExactPath)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drops_keys_whatever_they_hold() {
        assert_eq!(without_keys(r#"module.a["x].\"y"].t.n[0]"#), "module.a.t.n");
    }
}
