//! Text to and from Base64 in other character sets. The large East Asian tables are left out.

use super::Function;
use super::call::unsupported;
use super::encodings::{from_base64, to_base64};
use super::signature::{function, reject, rejection};
use crate::diagnostic::Result;

pub(super) const FUNCTIONS: &[Function] =
    &[function!(textdecodebase64(&str, &str) -> String), function!(textencodebase64(&str, &str) -> String)];

const UNDEFINED: char = char::REPLACEMENT_CHARACTER;

enum Charset {
    Utf8,
    Utf16 {
        little_endian: bool,
        has_mark: bool,
    },
    /// What each byte stands for.
    Bytes(fn(u8) -> char),
}

fn windows_1252(byte: u8) -> char {
    const FROM_128: &str = "€\u{fffd}‚ƒ„…†‡ˆ‰Š‹Œ\u{fffd}Ž\u{fffd}\u{fffd}‘’“”•–—˜™š›œ\u{fffd}žŸ";
    byte.checked_sub(128).and_then(|index| FROM_128.chars().nth(index.into())).unwrap_or(byte.into())
}

/// By its IANA name.
fn charset(name: &str) -> Result<Charset> {
    const OTHER_FAMILIES: &str = "ansi arabic big5 cc cp cs cyrillic ebcdic ecma elot euc extended gb greek hebrew hz ibm \
                                  iso koi8 ks korean l1 l2 l3 l4 l5 l6 l8 l10 latin mac ms pc shift us windows asmo 4 8";
    let name = name.trim().to_ascii_lowercase();
    Ok(match name.as_str() {
        "utf-8" => Charset::Utf8,
        "utf-16" | "utf-16be" | "utf-16le" => {
            Charset::Utf16 { little_endian: name == "utf-16le", has_mark: name == "utf-16" }
        }
        "iso-8859-1" | "iso_8859-1" | "latin1" => Charset::Bytes(char::from),
        "us-ascii" => Charset::Bytes(|byte| if byte.is_ascii() { byte.into() } else { UNDEFINED }),
        "windows-1252" => Charset::Bytes(windows_1252),
        _ if OTHER_FAMILIES.split(' ').any(|family| name.starts_with(family)) => {
            return Err(unsupported("in this character set"));
        }
        _ => reject!("{name:?} is not the IANA name of a supported character set"),
    })
}

/// The text's bytes in a character set, in Base64.
fn textencodebase64(text: &str, name: &str) -> Result<String> {
    let bytes = match charset(name)? {
        Charset::Utf8 => text.into(),
        Charset::Utf16 { little_endian, has_mark } => {
            let units = has_mark.then_some(0xfeff).into_iter().chain(text.encode_utf16());
            units.flat_map(if little_endian { u16::to_le_bytes } else { u16::to_be_bytes }).collect()
        }
        Charset::Bytes(decode) => {
            let encode = |character| {
                let mut candidates = u8::try_from(character).into_iter().chain(128..160);
                candidates.find(|byte| character != UNDEFINED && decode(*byte) == character)
            };
            let bytes: Option<Vec<u8>> = text.chars().map(encode).collect();
            bytes.ok_or_else(|| rejection!("the text has a character that {name} lacks"))?
        }
    };
    Ok(to_base64(&bytes))
}

/// Undoes `textencodebase64`.
fn textdecodebase64(encoded: &str, name: &str) -> Result<String> {
    let (charset, bytes) = (charset(name)?, from_base64(encoded)?);
    let text = match charset {
        Charset::Utf8 => String::from_utf8(bytes).ok(),
        Charset::Bytes(decode) => Some(bytes.into_iter().map(decode).collect()),
        Charset::Utf16 { little_endian, has_mark } => {
            let (little_endian, bytes) = match &bytes[..] {
                [0xff, 0xfe, rest @ ..] if has_mark => (true, rest),
                [0xfe, 0xff, rest @ ..] if has_mark => (false, rest),
                all => (little_endian, all),
            };
            let (pairs, odd) = bytes.as_chunks();
            let units = pairs.iter().copied().map(if little_endian { u16::from_le_bytes } else { u16::from_be_bytes });
            char::decode_utf16(units).collect::<Result<String, _>>().ok().filter(|_| odd.is_empty())
        }
    };
    text.filter(|text| !text.contains(UNDEFINED)).ok_or_else(|| rejection!("the decoded bytes are not valid {name}"))
}
