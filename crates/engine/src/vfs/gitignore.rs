//! The patterns of `.gitignore` files.

use std::sync::Arc;

use super::path;

/// Git's ignore patterns as they apply to the entries of one folder. Paths are those of a [`Vfs`](super::Vfs).
#[derive(Clone, Default)]
pub struct GitIgnore {
    /// The folder itself is ignored, and no pattern can take back what it holds.
    ignores_all: bool,
    ignore_case: bool,
    nearest: Option<Arc<Level>>,
}

struct Level {
    dir: String,
    file: Arc<IgnoreFile>,
    above: Option<Arc<Level>>,
}

impl GitIgnore {
    /// No patterns yet. `ignore_case` is git's `core.ignoreCase`.
    pub fn new(ignore_case: bool) -> Self {
        Self { ignore_case, ..Self::default() }
    }

    /// Adds the text of an ignore file whose patterns start at `dir`. It overrides those added before.
    #[must_use]
    pub fn with_patterns(mut self, dir: &str, text: &[u8]) -> Self {
        if !text.is_empty() {
            let file = Arc::new(IgnoreFile::parse(text, self.ignore_case));
            self.nearest = Some(Arc::new(Level { dir: dir.to_owned(), file, above: self.nearest.take() }));
        }
        self
    }

    /// The same patterns, all starting at `dir`.
    pub(crate) fn moved_to(&self, dir: &str) -> Self {
        fn moved(level: &Arc<Level>, dir: &str) -> Arc<Level> {
            let above = level.above.as_ref().map(|above| moved(above, dir));
            Arc::new(Level { dir: dir.to_owned(), file: level.file.clone(), above })
        }
        Self { nearest: self.nearest.as_ref().map(|level| moved(level, dir)), ..*self }
    }

    /// What applies inside `folder`, one of the entries, before its own `.gitignore` is added.
    #[must_use]
    pub fn enter(mut self, folder: &str) -> Self {
        self.ignores_all = self.matches(folder, true);
        self
    }

    /// Whether the patterns ignore one of the entries.
    pub fn matches(&self, entry: &str, is_folder: bool) -> bool {
        let mut levels = std::iter::successors(self.nearest.as_deref(), |level| level.above.as_deref());
        self.ignores_all
            || levels.find_map(|level| level.file.ignores(path::strip(entry, &level.dir)?, is_folder)) == Some(true)
    }
}

/// Git matches bytes, not characters, so the file may be in any encoding.
struct IgnoreFile {
    patterns: Vec<Pattern>,
    ignore_case: bool,
}

struct Pattern {
    /// It starts with `!`.
    includes: bool,
    /// It ends with `/`.
    only_folders: bool,
    /// It holds a `/`, so it is matched from the file's folder and not against the last name alone.
    anchored: bool,
    names: Vec<Wild<Vec<Wild<ByteSet>>>>,
}

/// `*` among bytes, or `**` among names; or else what one byte or name must be.
enum Wild<T> {
    AnyRun,
    One(T),
}

enum ByteSet {
    Only(u8),
    Among(Box<[bool; 256]>),
}

impl IgnoreFile {
    fn parse(text: &[u8], ignore_case: bool) -> Self {
        let lines = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).split(|byte| *byte == b'\n');
        Self { patterns: lines.filter_map(Pattern::parse).collect(), ignore_case }
    }

    /// What the last pattern that matches says of `path`, which starts at the file's folder.
    fn ignores(&self, path: &str, is_folder: bool) -> Option<bool> {
        let names: Vec<&[u8]> = path.split('/').map(str::as_bytes).collect();
        let is_byte = |set: &ByteSet, byte: &u8| {
            set.holds(*byte) || (self.ignore_case && byte.is_ascii_alphabetic() && set.holds(byte ^ 0x20))
        };
        let last = self.patterns.iter().rfind(|pattern| {
            let names = if pattern.anchored { &names[..] } else { &names[names.len() - 1..] };
            (is_folder || !pattern.only_folders)
                && matches(&pattern.names, names, |bytes, name| matches(bytes, name, is_byte))
        })?;
        Some(!last.includes)
    }
}

impl Pattern {
    /// Nothing for a comment, a blank line or a malformed pattern, which git lets match nothing.
    fn parse(line: &[u8]) -> Option<Self> {
        let mut line = line.strip_suffix(b"\r").unwrap_or(line);
        let escapes = |before: &[u8]| before.iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1;
        while let Some(before) = line.strip_suffix(b" ").filter(|before| !escapes(before)) {
            line = before;
        }
        if matches!(line, [] | [b'#', ..]) {
            return None;
        }
        let (includes, only_folders) = (line.starts_with(b"!"), line.ends_with(b"/"));
        let line = &line[usize::from(includes)..line.len() - usize::from(only_folders)];
        let anchored = line.contains(&b'/');
        let mut names = Vec::new();
        for name in line.strip_prefix(b"/").unwrap_or(line).split(|byte| *byte == b'/') {
            let is_double_star = name.len() > 1 && name.iter().all(|byte| *byte == b'*');
            names.push(if is_double_star { Wild::AnyRun } else { Wild::One(parse_name(name)?) });
        }
        // `logs/**` names what the folder holds, and not the folder.
        if matches!(names.last(), Some(Wild::AnyRun)) {
            names.push(Wild::One(vec![Wild::AnyRun]));
        }
        Some(Self { includes, only_folders, anchored, names })
    }
}

fn parse_name(mut rest: &[u8]) -> Option<Vec<Wild<ByteSet>>> {
    let mut parts = Vec::new();
    while let Some(byte) = rest.split_off_first() {
        parts.push(match byte {
            b'*' => Wild::AnyRun,
            b'?' => Wild::One(ByteSet::Among(Box::new([true; 256]))),
            b'[' => Wild::One(ByteSet::parse(&mut rest)?),
            b'\\' => Wild::One(ByteSet::Only(*rest.split_off_first()?)),
            plain => Wild::One(ByteSet::Only(*plain)),
        });
    }
    Some(parts)
}

impl ByteSet {
    /// Takes what follows a `[` from `rest`, up to its `]`.
    fn parse(rest: &mut &[u8]) -> Option<Self> {
        let negated = matches!(rest, [b'!' | b'^', ..]);
        *rest = &rest[usize::from(negated)..];
        let take = |rest: &mut &[u8]| match *rest.split_off_first()? {
            b'\\' => rest.split_off_first().copied(),
            plain => Some(plain),
        };
        let mut members = [false; 256];
        // The first member may be a `]`.
        loop {
            if let Some(class) = rest.strip_prefix(b"[:")
                && let Some(end) = memchr::memchr(b']', class)
                && let Some(name) = class[..end].strip_suffix(b":")
            {
                (0..=u8::MAX).filter(named_class(name)?).for_each(|byte| members[usize::from(byte)] = true);
                *rest = &class[end + 1..];
            } else {
                let first = take(rest)?;
                let is_range = matches!(rest, [b'-', next, ..] if *next != b']');
                *rest = &rest[usize::from(is_range)..];
                let last = if is_range { take(rest)? } else { first };
                members[usize::from(first)..=usize::from(last.max(first))].fill(true);
            }
            if let Some(after) = rest.strip_prefix(b"]") {
                *rest = after;
                return Some(Self::Among(Box::new(members.map(|member| member != negated))));
            }
        }
    }

    fn holds(&self, byte: u8) -> bool {
        match self {
            Self::Only(only) => *only == byte,
            Self::Among(members) => members[usize::from(byte)],
        }
    }
}

fn named_class(name: &[u8]) -> Option<fn(&u8) -> bool> {
    Some(match name {
        b"alnum" => u8::is_ascii_alphanumeric,
        b"alpha" => u8::is_ascii_alphabetic,
        b"blank" => |byte| b" \t".contains(byte),
        b"cntrl" => u8::is_ascii_control,
        b"digit" => u8::is_ascii_digit,
        b"graph" => u8::is_ascii_graphic,
        b"lower" => u8::is_ascii_lowercase,
        b"print" => |byte| (b' '..=b'~').contains(byte),
        b"punct" => u8::is_ascii_punctuation,
        b"space" => u8::is_ascii_whitespace,
        b"upper" => u8::is_ascii_uppercase,
        b"xdigit" => u8::is_ascii_hexdigit,
        _ => return None,
    })
}

/// After a mismatch only the latest run grows, so no pattern takes exponential time.
fn matches<P, T>(pattern: &[Wild<P>], items: &[T], is_match: impl Fn(&P, &T) -> bool) -> bool {
    let (mut part, mut item, mut latest_run) = (0, 0, None);
    while item < items.len() {
        match (pattern.get(part), latest_run) {
            (Some(Wild::AnyRun), _) => (part, latest_run) = (part + 1, Some((part + 1, item))),
            (Some(Wild::One(one)), _) if is_match(one, &items[item]) => (part, item) = (part + 1, item + 1),
            (_, Some((after, end))) => (part, item, latest_run) = (after, end + 1, Some((after, end + 1))),
            (_, None) => return false,
        }
    }
    pattern[part..].iter().all(|part| matches!(part, Wild::AnyRun))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_as_git_does() {
        for (text, path, ignores) in [
            ("*.tfvars", "a/b/prod.tfvars", Some(true)),
            ("*.tfvars\n!prod.*", "a/prod.tfvars", Some(false)),
            ("/x", "a/x", None),
            ("a/*", "a/b/c", None),
            ("a/**", "a", None),
            ("a/**", "a/b/c", Some(true)),
            ("a/**/c", "a/c", Some(true)),
            ("**/b/c", "x/y/b/c", Some(true)),
            ("x/", "x", None),
            ("\u{feff}x  \r\n", "x", Some(true)),
            ("x\\ ", "x ", Some(true)),
            ("#x", "#x", None),
            ("\\#x", "#x", Some(true)),
            ("[!a-c]?[[:digit:]]", "dx1", Some(true)),
            ("[]a-]", "-", Some(true)),
            ("[a", "[a", None),
            ("!\n/\n!/", "x", None),
            ("X", "x", None),
        ] {
            assert_eq!(IgnoreFile::parse(text.as_bytes(), false).ignores(path, false), ignores, "{text:?} on {path}");
        }
        assert_eq!(IgnoreFile::parse(b"X/", true).ignores("x", true), Some(true));
    }
}
