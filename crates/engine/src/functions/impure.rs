//! Functions whose result the files cannot settle. The host may supply it.

use super::call::unsupported;
use super::encodings::from_base64;
use super::signature::{Text, function, reject};
use super::{Context, Function, ONLY_TOFU};
use crate::diagnostic::Result;
use crate::value::{OriginKind, Subject, Type, Unknown, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function!(bcrypt(cx, Text, Option<&Value>) -> String).unknown_arguments(),
    function!(plantimestamp(cx) -> String).only(ONLY_TOFU),
    function!(rsadecrypt(cx, &str, &str) -> String),
    function!(timestamp(cx) -> String),
    function!(uuid(cx) -> String),
];

fn volatile(cx: &mut dyn Context, name: &str, args: &[Value]) -> Result<Value> {
    let answer = if args.iter().all(Value::is_wholly_known) { cx.ask_host(name, args)? } else { None };
    let unknown = || {
        Unknown::of(Subject::Call(name.into()), OriginKind::Volatile, format!("{name}()"), Type::String, args)
            .not_null()
            .into()
    };
    Ok(answer.unwrap_or_else(unknown))
}

/// A password hash with a random salt.
fn bcrypt(cx: &mut dyn Context, text: Text, cost: Option<&Value>) -> Result<Value> {
    let cost = cost.map(|cost| cost.convert(&Type::Number, cx.limits())).transpose()?;
    volatile(cx, "bcrypt", &std::iter::once(text.0.clone()).chain(cost).collect::<Vec<_>>())
}

/// The time of the plan.
fn plantimestamp(cx: &mut dyn Context) -> Result<Value> {
    volatile(cx, "plantimestamp", &[])
}

/// The present time.
fn timestamp(cx: &mut dyn Context) -> Result<Value> {
    volatile(cx, "timestamp", &[])
}

/// A random UUID.
fn uuid(cx: &mut dyn Context) -> Result<Value> {
    volatile(cx, "uuid", &[])
}

/// Decrypts with a private key, which gruntle leaves to the host.
fn rsadecrypt(cx: &mut dyn Context, ciphertext: &str, key: &str) -> Result<Value> {
    from_base64(ciphertext)?;
    if !key.contains("-----BEGIN ") {
        reject!("the key is not in PEM form");
    }
    cx.ask_host("rsadecrypt", &[ciphertext.into(), key.into()])?.ok_or_else(|| unsupported("is left to the host"))
}
