//! Undoes the encodings in which providers repeat a value: Base64, with or without gzip, hexadecimal and URL escapes.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use percent_encoding::percent_decode_str;

/// Four bytes in Base64.
const SHORTEST_RUN: usize = 6;
/// Far more than any cloud takes as user data.
const MOST_UNZIPPED: usize = 1 << 20;

/// Each text that `text`, or a stretch of it, is an encoding of.
pub(super) fn decodings(text: &str) -> Vec<String> {
    // MIME and PEM break Base64 into lines.
    let unwrapped = text.contains('\n').then(|| text.replace(['\r', '\n'], ""));
    let is_outside = |each: char| !each.is_ascii_alphanumeric() && !matches!(each, '+' | '/' | '-' | '_');
    let runs = [text].into_iter().chain(unwrapped.as_deref()).flat_map(|text| text.split(is_outside));
    let decoded = runs.filter(|run| run.len() >= SHORTEST_RUN).flat_map(|run| [from_base64(run), from_hex(run)]);
    decoded.chain([from_url(text)]).flatten().collect()
}

fn from_base64(run: &str) -> Option<String> {
    let bytes = STANDARD_NO_PAD.decode(run).or_else(|_| URL_SAFE_NO_PAD.decode(run)).ok()?;
    gunzip(&bytes).or_else(|| String::from_utf8(bytes).ok())
}

fn gunzip(bytes: &[u8]) -> Option<String> {
    const HAS_NAME: u8 = 8;
    let ([0x1f, 0x8b, 8, flags, ..], mut body) = bytes.split_first_chunk::<10>()? else { return None };
    if flags & HAS_NAME != 0 {
        body = &body[memchr::memchr(0, body)? + 1..];
    }
    let text = decompress_to_vec_with_limit(body, MOST_UNZIPPED).unwrap_or_else(|stopped| stopped.output);
    Some(String::from_utf8_lossy(&text).into_owned())
}

fn from_hex(run: &str) -> Option<String> {
    let bytes = (0..run.len()).step_by(2).map(|start| u8::from_str_radix(run.get(start..start + 2)?, 16).ok());
    String::from_utf8(bytes.collect::<Option<_>>()?).ok()
}

fn from_url(text: &str) -> Option<String> {
    text.contains(['%', '+']).then(|| percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into_owned())
}
