//! Between the engine's POSIX paths and those of the platform. On Windows `C:\live` is `/C:/live`.

use std::borrow::Cow;
use std::io;
use std::path::Path;

/// The prefix under which Windows takes a path literally, with no device names and no `..`.
const VERBATIM: &str = r"\\?\";

/// Near the end of Unicode's last plane for private use, which no font or system is known to take names from.
const FIRST_STAND_IN: u32 = 0x10_fe00;

/// The platform's spelling of one of the engine's paths.
pub(crate) fn from_vfs(path: &str) -> io::Result<Cow<'_, Path>> {
    #[cfg(unix)]
    if let Cow::Owned(bytes) = to_bytes(path) {
        return Ok(Cow::Owned(<std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into()));
    }
    if cfg!(windows) { Ok(Cow::Owned(to_windows(path)?.into())) } else { Ok(Cow::Borrowed(Path::new(path))) }
}

/// The engine's spelling of a canonical path or of a link's target.
pub(crate) fn to_vfs(path: &Path) -> io::Result<String> {
    if !cfg!(windows) {
        return Ok(to_text(path.as_os_str().as_encoded_bytes()).into_owned());
    }
    let not_text = || io::Error::new(io::ErrorKind::InvalidData, format!("{} is not UTF-8", path.display()));
    Ok(from_windows(path.to_str().ok_or_else(not_text)?))
}

/// A name as text. Each byte that is not UTF-8 becomes a character for private use, so the file can still be opened.
pub(crate) fn to_text(name: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(name) {
        return Cow::Borrowed(text);
    }
    let stand_in = |byte: &u8| char::from_u32(FIRST_STAND_IN + u32::from(*byte));
    name.utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().filter_map(stand_in)))
        .collect()
}

/// The reverse of [`to_text`].
#[cfg(unix)]
fn to_bytes(text: &str) -> Cow<'_, [u8]> {
    let byte = |it: char| u8::try_from(u32::from(it).checked_sub(FIRST_STAND_IN)?).ok().filter(|byte| !byte.is_ascii());
    if text.is_ascii() || text.chars().all(|character| byte(character).is_none()) {
        return Cow::Borrowed(text.as_bytes());
    }
    text.chars().flat_map(|it| byte(it).map_or_else(|| it.to_string().into_bytes(), |byte| vec![byte])).collect()
}

fn to_windows(path: &str) -> io::Result<String> {
    // The engine confines reading by segments, so a second separator would let a path out of the root.
    if path.contains('\\') {
        return Err(io::Error::new(io::ErrorKind::InvalidFilename, "paths are written with / and not \\"));
    }
    let rest = path.trim_start_matches('/');
    let drive_root = if rest.contains('/') { "" } else { r"\" };
    Ok([VERBATIM, &rest.replace('/', r"\"), drive_root].concat())
}

fn from_windows(path: &str) -> String {
    let rest = path.strip_prefix(VERBATIM).unwrap_or(path);
    let absolute = rest.len() < path.len() || rest.as_bytes().get(1) == Some(&b':');
    [if absolute { "/" } else { "" }, rest.replace('\\', "/").trim_end_matches('/')].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_paths_go_there_and_back() {
        for (native, vfs) in [(r"\\?\C:\", "/C:"), (r"\\?\C:\a\b", "/C:/a/b"), (r"\\?\UNC\nas\a\b", "/UNC/nas/a/b")] {
            assert_eq!(from_windows(native), vfs);
            assert_eq!(to_windows(vfs).unwrap(), native);
        }
        assert_eq!(from_windows(r"..\modules"), "../modules");
        assert_eq!(from_windows(r"D:\modules"), "/D:/modules");
        assert!(to_windows(r"/C:/live/..\..\secret").is_err());
    }
}
