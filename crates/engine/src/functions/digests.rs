//! Hashes of strings and of files.

use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use super::call::once;
use super::context::{Feed, Hasher};
use super::encodings::to_base64;
use super::signature::{Argument, Kind, function, reject};
use super::{Context, Function};
use crate::diagnostic::Result;
use crate::value::{Str, Value};

/// A function of a string, and its twin for a file.
macro_rules! digests {
    ($($name:literal = $compute:expr,)+) => {
        &[$(
            Function::new($name, &[<&str>::PARAM], Kind::String, |cx, mut args| {
                of_string(cx, $name, Argument::take(&mut args)?, $compute)
            }),
            Function::new(concat!("file", $name), &[<&str>::PARAM], Kind::String, |cx, mut args| {
                cx.digest_file(Argument::take(&mut args)?, $name, $compute)
            }),
        )+ function!(uuidv5(&str, &str) -> String)]
    };
}

pub(super) const FUNCTIONS: &[Function] = digests! {
    "base64sha256" = |feed| to_base64(&digest::<Sha256>(feed)).into(),
    "base64sha512" = |feed| to_base64(&digest::<Sha512>(feed)).into(),
    "md5" = |feed| to_hex(&digest::<Md5>(feed)).into(),
    "sha1" = |feed| to_hex(&digest::<Sha1>(feed)).into(),
    "sha256" = |feed| to_hex(&digest::<Sha256>(feed)).into(),
    "sha512" = |feed| to_hex(&digest::<Sha512>(feed)).into(),
};

fn digest<D: Digest>(feed: Feed) -> sha2::digest::Output<D> {
    let mut state = D::new();
    feed(&mut |bytes| state.update(bytes));
    state.finalize()
}

fn of_string(cx: &mut dyn Context, name: &'static str, text: &Str, hasher: Hasher) -> Result<Value> {
    const WORTH_SHARING: usize = 4096;
    let compute = || Ok(hasher(&mut |update| update(text.as_bytes())));
    if text.len() < WORTH_SHARING {
        return compute();
    }
    Ok(Value::clone(&*once(cx, name, text, &compute)?))
}

fn to_hex(bytes: &[u8]) -> String {
    let digit = |value: u8| char::from(b"0123456789abcdef"[usize::from(value)]);
    let mut hex = String::with_capacity(2 * bytes.len());
    bytes.iter().for_each(|byte| hex.extend([digit(byte >> 4), digit(byte & 15)]));
    hex
}

/// The name-based UUID of RFC 4122.
fn uuidv5(namespace: &str, name: &str) -> Result<String> {
    let well_known = |id: u128| 0x6ba7b810_9dad_11d1_80b4_00c04fd430c8 | (id << 96);
    let namespace = match namespace {
        "dns" => well_known(0),
        "url" => well_known(1),
        "oid" => well_known(2),
        "x500" => well_known(4),
        _ => match parse_uuid(namespace) {
            Some(uuid) => uuid,
            None => reject!("the namespace must be dns, url, oid, x500 or a UUID"),
        },
    };
    let mut digest = Sha1::new().chain_update(namespace.to_be_bytes()).chain_update(name).finalize();
    digest[6] = digest[6] & 0x0f | 0x50;
    digest[8] = digest[8] & 0x3f | 0x80;
    Ok([0..4, 4..6, 6..8, 8..10, 10..16].map(|part| to_hex(&digest[part])).join("-"))
}

fn parse_uuid(text: &str) -> Option<u128> {
    let bare = match text.len() {
        38 => text.get(1..37)?,
        45 if text.get(..9)?.eq_ignore_ascii_case("urn:uuid:") => text.get(9..)?,
        _ => text,
    };
    let digits =
        if bare.split('-').map(str::len).eq([8, 4, 4, 4, 12]) { bare.replace('-', "") } else { bare.to_owned() };
    u128::from_str_radix(&digits, 16).ok().filter(|_| digits.len() == 32 && !digits.starts_with('+'))
}
