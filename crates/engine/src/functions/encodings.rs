//! Text to and from JSON, Base64, URLs and gzip.

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, PAD};
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_with_limit};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::call::{check_size, decoded_once, unsupported};
use super::signature::{Nullable, function, reject, rejection};
use super::{Context, Function, ONLY_TOFU};
use crate::diagnostic::Result;
use crate::value::{Str, Value};
use crate::versions::Behaviour;

pub(super) const FUNCTIONS: &[Function] = &[
    function!(base64decode(&str) -> String),
    function!(base64encode(&str) -> String),
    function!(base64gunzip(cx, &str) -> String).only(ONLY_TOFU).needs(Behaviour::TofuFunctions),
    function!(base64gzip(&str) -> String),
    function!(jsondecode(cx, &Str) -> Any),
    function!(jsonencode(cx, Nullable) -> String).unknown_arguments(),
    function!(urldecode(&str) -> String).only(ONLY_TOFU).needs(Behaviour::TofuFunctions),
    function!(urlencode(&str) -> String),
];

const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));

pub(super) fn to_base64(bytes: &[u8]) -> String {
    BASE64.encode(bytes)
}

/// Line breaks are skipped.
pub(super) fn from_base64(text: &str) -> Result<Vec<u8>> {
    BASE64.decode(text.replace(['\r', '\n'], "")).map_err(|_| rejection!("the text is not valid Base64"))
}

/// The UTF-8 bytes in Base64.
fn base64encode(text: &str) -> String {
    to_base64(text.as_bytes())
}

/// The text whose UTF-8 bytes these are.
fn base64decode(text: &str) -> Result<String> {
    String::from_utf8(from_base64(text)?).map_err(|_| rejection!("the decoded bytes are not UTF-8"))
}

/// Compresses. Many streams are valid for one text, and only Go's compressor gives the tools' one.
fn base64gzip(_: &str) -> Result<Value> {
    Err(unsupported("depends on Go's compressor"))
}

/// Decompresses a gzip stream of one member.
fn base64gunzip(cx: &mut dyn Context, text: &str) -> Result<String> {
    const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
    const EXTRA: u8 = 4;
    const NAME: u8 = 8;
    const COMMENT: u8 = 16;
    const HEADER_CHECKSUM: u8 = 2;
    let invalid = || rejection!("the decoded bytes are not gzip");
    let bytes = from_base64(text)?;
    let Some(([0x1f, 0x8b, 8, flags, ..], mut rest)) = bytes.split_first_chunk::<10>() else { return Err(invalid()) };
    for field in [EXTRA, NAME, COMMENT, HEADER_CHECKSUM].into_iter().filter(|field| flags & field != 0) {
        let length = match field {
            EXTRA => rest.first_chunk().map(|length| usize::from(u16::from_le_bytes(*length)) + 2),
            HEADER_CHECKSUM => Some(2),
            _ => memchr::memchr(0, rest).map(|end| end + 1),
        };
        rest = length.and_then(|length| rest.get(length..)).ok_or_else(invalid)?;
    }
    let (stream, trailer) = rest.split_last_chunk::<8>().ok_or_else(invalid)?;
    let most = usize::try_from(cx.limits().value_size).unwrap_or(usize::MAX);
    let plain = match decompress_to_vec_with_limit(stream, most) {
        Ok(plain) => plain,
        Err(error) if error.status == TINFLStatus::HasMoreOutput => {
            return check_size(u64::MAX, cx.limits()).and(Err(invalid()));
        }
        Err(_) => return Err(invalid()),
    };
    if trailer[..4] != CRC.checksum(&plain).to_le_bytes() || trailer[4..] != (plain.len() as u32).to_le_bytes() {
        return Err(unsupported("of a damaged stream, or one of several members"));
    }
    String::from_utf8(plain).map_err(|_| unsupported("of bytes that are not UTF-8"))
}

/// Reads JSON into objects and tuples.
fn jsondecode(cx: &mut dyn Context, text: &Str) -> Result<Value> {
    decoded_once(cx, "jsondecode", text, Value::from_strict_json)
}

/// Writes compact JSON with sorted keys. An unknown leaves a hole in the text.
fn jsonencode(cx: &mut dyn Context, value: Nullable) -> Result<Value> {
    value.check_printable(cx.limits())?;
    value.to_json_with_holes()
}

/// Escapes text for a query string, with `+` for a space.
fn urlencode(text: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b' ');
    utf8_percent_encode(text, ESCAPED).to_string().replace(' ', "+")
}

/// Undoes `urlencode`.
fn urldecode(text: &str) -> Result<String> {
    let is_escape = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    if !text.split('%').skip(1).all(is_escape) {
        reject!("a `%` is not followed by two hexadecimal digits");
    }
    let spaced = text.replace('+', " ");
    Ok(percent_decode_str(&spaced).decode_utf8().map_err(|_| unsupported("of bytes that are not UTF-8"))?.into_owned())
}
