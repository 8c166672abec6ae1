//! YAML as the tools read and write it, which is neither version 1.1 nor 1.2.

mod brackets;
mod decode;
mod encode;
mod events;
mod scalar;

use super::call::decoded_once;
use super::signature::{Nullable, function};
use super::{Context, Function};
use crate::diagnostic::Result;
use crate::value::{Str, Value};

pub(super) const FUNCTIONS: &[Function] =
    &[function!(yamldecode(cx, &Str) -> Any), function!(yamlencode(cx, Nullable) -> String)];

/// Reads one document into objects and tuples.
fn yamldecode(cx: &mut dyn Context, text: &Str) -> Result<Value> {
    decoded_once(cx, "yamldecode", text, decode::document)
}

/// Writes block style with quoted keys and strings.
fn yamlencode(cx: &mut dyn Context, value: Nullable) -> Result<String> {
    encode::document(&value, cx.limits())
}
