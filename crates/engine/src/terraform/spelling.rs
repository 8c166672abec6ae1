//! How keys and references are spelt in addresses.

use std::cell::Cell;
use std::fmt::Write;

use crate::address::{ANY_KEY, hidden_key};
use crate::syntax::{Expr, ExprKind, Step, StepKind};
use crate::value::{ExactPath, ExactStep, Marks, Masking, Number, Str, Value, quote_hcl};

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
            hidden_key(&key.fingerprint().to_string()).into()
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
