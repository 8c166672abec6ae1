//! Between the engine's POSIX paths and those of the platform. On Windows `C:\live` is `/C:/live`.

use std::borrow::Cow;
use std::io;
use std::path::Path;

/// The prefix under which Windows takes a path literally, with no device names and no `..`.
const VERBATIM: &str = r"\\?\";

/// The platform's spelling of one of the engine's paths.
pub(crate) fn from_vfs(path: &str) -> io::Result<Cow<'_, Path>> {
    if cfg!(windows) { Ok(Cow::Owned(to_windows(path)?.into())) } else { Ok(Cow::Borrowed(Path::new(path))) }
}

/// The engine's spelling of a canonical path or of a link's target.
pub(crate) fn to_vfs(path: &Path) -> io::Result<String> {
    let not_text = || io::Error::new(io::ErrorKind::InvalidData, format!("{} is not UTF-8", path.display()));
    let text = path.to_str().ok_or_else(not_text)?;
    Ok(if cfg!(windows) { from_windows(text) } else { text.to_owned() })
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
