//! POSIX paths as text. Nothing here looks at a file system, so `..` is resolved by spelling, as the tools do.

/// Whether `path` is already what [`clean`] would make of it.
fn is_clean(path: &str) -> bool {
    if is_plainly_clean(path.as_bytes()) {
        return true;
    }
    let relative = path.strip_prefix('/').unwrap_or(path);
    path == "/" || relative.as_bytes().split(|&byte| byte == b'/').all(|segment| !matches!(segment, b"" | b"." | b".."))
}

/// Settles most paths: those without `//`, `/./` or `/..`. Windows of one size each compile to a few vector operations.
fn is_plainly_clean(bytes: &[u8]) -> bool {
    const WIDTH: usize = 16;
    let is_suspect = |window: &[u8; WIDTH + 2]| {
        (0..WIDTH).fold(false, |found, at| {
            let [first, second, third] = [window[at], window[at + 1], window[at + 2]];
            found | ((first == b'/') & ((second == b'/') | ((second == b'.') & (third | 1 == b'/'))))
        })
    };
    let mut windows = (0..bytes.len()).step_by(WIDTH).map_while(|start| bytes[start..].first_chunk());
    !matches!(bytes, [b'.', ..] | [.., b'/' | b'.'])
        && bytes.last_chunk().is_some_and(|last| !is_suspect(last))
        && !windows.any(is_suspect)
}

/// Drops empty and `.` segments and resolves `..`. Nothing left is `.`.
pub fn clean(path: &str) -> String {
    if is_clean(path) { path.to_owned() } else { cleaned(path) }
}

fn cleaned(path: &str) -> String {
    let absolute = path.starts_with('/');
    // Each segment is kept with a slash before it.
    let (mut kept, mut start) = (String::with_capacity(path.len() + 1), 0);
    for end in memchr::memchr_iter(b'/', path.as_bytes()).chain([path.len()]) {
        match &path[start..end] {
            "" | "." => {}
            ".." if !kept.is_empty() && !kept.ends_with("/..") => kept.truncate(kept.len() - name(&kept).len() - 1),
            ".." if absolute => {}
            segment => kept.extend(["/", segment]),
        }
        start = end + 1;
    }
    match (absolute, kept.is_empty()) {
        (true, true) => kept.push('/'),
        (true, false) => {}
        (false, true) => kept.push('.'),
        (false, false) => kept.replace_range(..1, ""),
    }
    kept
}

/// The non-empty parts joined and cleaned; empty when all are.
pub fn join(parts: &[&str]) -> String {
    let parts: Vec<&str> = parts.iter().copied().filter(|part| !part.is_empty()).collect();
    if parts.is_empty() { String::new() } else { clean(&parts.join("/")) }
}

/// `path` from where the folder `base` starts, which may be relative. An absolute path stays as it is.
pub fn onto(base: &str, path: &str) -> String {
    join(&[if path.starts_with('/') { "" } else { base }, path])
}

/// `path` made absolute against the folder `base`, and cleaned.
pub fn resolve(base: &str, path: &str) -> String {
    if path.starts_with('/') {
        return clean(path);
    }
    let (mut base, mut path) = (base, path.strip_prefix("./").unwrap_or(path));
    // Most paths that are not clean only start by climbing.
    while let Some(rest) = path.strip_prefix("../").filter(|_| !matches!(name(base), "" | "." | "..")) {
        let Some(above) = parent(base) else { break };
        (base, path) = (above, rest);
    }
    let joined = child(base, path);
    if is_clean(&joined) { joined } else { cleaned(&joined) }
}

/// The entry `name` of the clean folder `dir`.
pub fn child(dir: &str, name: &str) -> String {
    [if dir == "/" { "" } else { dir }, "/", name].concat()
}

/// The folder that holds a clean absolute path; `/` has none.
pub fn parent(path: &str) -> Option<&str> {
    match memchr::memrchr(b'/', path.as_bytes())? {
        _ if path.len() == 1 => None,
        0 => Some("/"),
        slash => Some(&path[..slash]),
    }
}

/// The folder that holds a clean absolute path, or `/` for `/`.
pub fn dir(path: &str) -> &str {
    parent(path).unwrap_or("/")
}

/// The last segment of a clean path.
pub fn name(path: &str) -> &str {
    memchr::memrchr(b'/', path.as_bytes()).map_or(path, |slash| &path[slash + 1..])
}

/// A clean absolute path, then each folder above it.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| parent(path))
}

/// What is left of `path` below the folder `dir`: empty for `dir` itself, none for a path outside it.
pub fn strip<'a>(path: &'a str, dir: &str) -> Option<&'a str> {
    match path.strip_prefix(dir)? {
        rest if rest.is_empty() || dir == "/" => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

/// Whether `path` is `dir` or lies below it.
pub fn is_within(path: &str, dir: &str) -> bool {
    strip(path, dir).is_some()
}

/// The way from the folder `from` to `to`, both clean and absolute.
pub fn relative(from: &str, to: &str) -> String {
    let mut way = String::new();
    for above in ancestors(from) {
        if let Some(rest) = strip(to, above) {
            way.push_str(rest);
            break;
        }
        way.push_str("../");
    }
    if way.ends_with('/') {
        way.pop();
    }
    if way.is_empty() { ".".to_owned() } else { way }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cleans() {
        for (path, cleaned) in [("", "."), ("/", "/"), ("/../a//b/", "/a/b"), ("a/../../b", "../b"), ("./a/..", ".")] {
            assert_eq!(clean(path), cleaned);
        }
    }

    #[test]
    fn sees_what_needs_cleaning_at_every_offset() {
        for piece in ["//", "/./", "/../", "/.x/", "/..x/", "/", "/.", "/.."] {
            for (before, after) in (0..40).flat_map(|before| (0..40).map(move |after| (before, after))) {
                let path = ["/", &"a".repeat(before), piece, &"b".repeat(after)].concat();
                assert_eq!(clean(&path), cleaned(&path), "{path}");
            }
        }
    }

    #[test]
    fn climbing_first_changes_nothing() {
        for base in ["/", "/a", "/a/b", "/a/..", "/a/./b", "/a//b", "/a/", "a", "a/b", "../a"] {
            for path in ["..", "../", "../x", "../../x", "../../../x", "..//x", "./../x", "../x/../y"] {
                assert_eq!(resolve(base, path), cleaned(&[base, "/", path].concat()), "{base} {path}");
            }
        }
    }

    #[test]
    fn finds_the_way_between_folders() {
        for (from, to, way) in [("/a", "/a", "."), ("/a/b", "/a", ".."), ("/a/b", "/a/bc", "../bc"), ("/", "/a", "a")] {
            assert_eq!(relative(from, to), way);
        }
    }
}
