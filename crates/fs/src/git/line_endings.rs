//! Git's conversion of line endings.

/// Whether `text=auto` converts `content`: it has no CR yet, no NUL, and at most one control byte in 129.
pub(super) fn is_lf_text(content: &[u8]) -> bool {
    let is_control = |byte: &&u8| byte.is_ascii_control() && !b"\n\t\x08\x0c\x1b".contains(byte);
    // DOS ends a text file with Ctrl-Z.
    let body = content.strip_suffix(b"\x1a").unwrap_or(content);
    let controls = body.iter().filter(is_control).count();
    let printable = body.len() - controls - memchr::memchr_iter(b'\n', body).count();
    memchr::memchr2(b'\r', 0, body).is_none() && controls <= printable / 128
}

/// `content` with a CR before each LF that has none.
pub(super) fn to_crlf(content: &[u8]) -> Vec<u8> {
    let mut converted = Vec::with_capacity(content.len() + content.len() / 16);
    for line in content.split_inclusive(|&byte| byte == b'\n') {
        match line.strip_suffix(b"\n") {
            Some(text) if !text.ends_with(b"\r") => converted.extend([text, b"\r\n"].into_iter().flatten()),
            _ => converted.extend_from_slice(line),
        }
    }
    converted
}
