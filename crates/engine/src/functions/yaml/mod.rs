//! YAML as the tools read and write it, which is neither version 1.1 nor 1.2.

mod brackets;
mod decode;
mod encode;
mod events;
mod scalar;

pub(crate) use decode::document as from_yaml;

use super::call::decoded_once;
use super::signature::{Nullable, function, reject};
use super::{Context, Dialect, Function};
use crate::diagnostic::{Result, codes};
use crate::value::{Str, Value};
use crate::versions::Behaviour;

pub(super) const FUNCTIONS: &[Function] =
    &[function!(yamldecode(cx, &Str) -> Any), function!(yamlencode(cx, Nullable) -> String)];

/// Reads one document into objects and tuples.
fn yamldecode(cx: &mut dyn Context, text: &Str) -> Result<Value> {
    match decoded_once(cx, "yamldecode", text, |text, limits| decode::document(text, limits, false)) {
        Err(fault) if fault.is(&codes::VERSION_MISMATCH) && cx.dialect() == Dialect::Tofu => {
            cx.require(Behaviour::YamlMergeLists)?;
            decoded_once(cx, "yamldecode with lists", text, |text, limits| decode::document(text, limits, true))
        }
        Err(fault) if fault.is(&codes::VERSION_MISMATCH) => reject!("{}", fault.message),
        result => result,
    }
}

/// Writes block style with quoted keys and strings.
fn yamlencode(cx: &mut dyn Context, value: Nullable) -> Result<String> {
    encode::document(&value, cx.limits())
}
