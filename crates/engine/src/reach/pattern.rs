//! The paths that a partly known text can stand for.

use serde::{Deserialize, Serialize};

use super::kind::is_about_folder;
use super::{Kind, is_module_file};
use crate::value::{Marks, Piece, Str, Unknown, Value};
use crate::vfs::path;
use crate::wildcard::Glob;

/// Some of the files that a unit might read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Reach {
    /// Absolute, or starting with `*`. A `*` matches any text, slashes included. A folder stands for all that is in it.
    pub pattern: Str,
    pub kind: Kind,
    /// Leaves out what is in the folders of other units.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub spares_units: bool,
}

impl Reach {
    pub fn new(pattern: impl Into<Str>, kind: Kind) -> Self {
        Self { pattern: pattern.into(), kind, spares_units: false }
    }

    pub fn anywhere(kind: Kind) -> Self {
        Self::new("*", kind)
    }

    /// What a program that runs in `dir` is likely to read.
    pub fn own_folder(dir: &str) -> Self {
        Self::new(dir, Kind::Data).sparing_units()
    }

    pub fn sparing_units(self) -> Self {
        Self { spares_units: true, ..self }
    }

    /// `written` from the folder `base`. A pattern that takes in the whole of `base` names no documentation.
    pub fn from(base: &str, written: &str, kind: Kind) -> Self {
        let reach = Self::resolved(base, written, kind);
        let (prefix, rest) = reach.pattern.split_at(reach.prefix().len());
        let is_wide =
            !rest.is_empty() && !rest.contains(char::is_alphanumeric) && path::child(base, "").starts_with(prefix);
        if kind == Kind::Named && is_wide { Self { kind: Kind::Data, ..reach } } else { reach }
    }

    fn resolved(base: &str, written: &str, kind: Kind) -> Self {
        let Some(star) = written.find('*') else { return Self::new(path::resolve(base, written), kind) };
        let (known, open) = written.split_at(star);
        // Nobody knows which folder a `..` leaves once part of the way is unknown.
        if let Some((_, rest)) = open.rsplit_once("/../") {
            return Self::new(format!("*/{}", path::clean(rest)), kind);
        }
        let open = path::clean(open.strip_suffix("/..").map_or(open, |_| "*"));
        if known.is_empty() {
            return Self::new(open, kind);
        }
        let (folder, name) = known.split_at(known.rfind('/').map_or(0, |slash| slash + 1));
        Self::new(path::child(&path::resolve(base, folder), &[name, &open].concat()), kind)
    }

    /// The text with which every path in reach starts.
    pub fn prefix(&self) -> &str {
        self.pattern.split('*').next().unwrap_or_default()
    }

    /// The deepest folder that the text before the first `*` names.
    pub fn folder(&self) -> &str {
        self.prefix().rsplit_once('/').map_or("/", |(folder, _)| if folder.is_empty() { "/" } else { folder })
    }

    /// Whether a file that the pattern matches is of the kind. `top` is the folder of the repository.
    pub fn wants(&self, file: &str, top: &str) -> bool {
        let start = if self.pattern.contains('*') { self.folder() } else { &self.pattern };
        let start = if path::is_within(top, start) { top } else { start };
        let below = path::strip(file, start).filter(|rest| !rest.is_empty()).unwrap_or(path::name(file));
        // `"${path.module}/${var.name}"` is not meant for the module's own text.
        let is_beside = self.kind == Kind::Named
            && self.pattern.ends_with("/*")
            && (is_about_folder(below) || is_module_file(below));
        self.kind.includes(below) && !is_beside
    }

    /// Tells whether the pattern matches an absolute path or a folder above it. The kind is not looked at.
    pub fn matcher(&self) -> impl Fn(&str) -> bool + use<> {
        let glob = Glob::of_stars(&self.pattern);
        move |file| path::ancestors(file).any(|above| glob.matches(above))
    }
}

/// The texts that a string may turn out to be, with `*` for each stretch that is not known.
pub(crate) fn possible_texts(value: &Value) -> Vec<String> {
    match (value.as_text(), value.as_unknown()) {
        (Some(text), _) => vec![text.to_owned()],
        // Patterns are stored and shown, so they hold no text that must be masked.
        (_, Some(unknown)) if !value.marks().has(Marks::CONFIDENTIAL | Marks::FOREIGN) => texts_of(unknown),
        (_, Some(_)) => vec!["*".to_owned()],
        _ => Vec::new(),
    }
}

fn texts_of(unknown: &Unknown) -> Vec<String> {
    const MOST_TEXTS: usize = 32;
    if unknown.pieces().is_empty() {
        let texts: Vec<String> = unknown.choices().iter().flat_map(possible_texts).collect();
        return if unknown.choices().is_empty() || texts.len() > MOST_TEXTS { vec!["*".to_owned()] } else { texts };
    }
    let mut texts = vec![String::new()];
    for piece in unknown.pieces() {
        let ends = match piece {
            Piece::Text(text) => vec![text.to_string()],
            Piece::Hole(hole) => Some(texts_of(hole))
                .filter(|ends| !ends.is_empty() && ends.len() * texts.len() <= MOST_TEXTS)
                .unwrap_or_else(|| vec!["*".to_owned()]),
        };
        texts = texts.iter().flat_map(|start| ends.iter().map(move |end| [start.as_str(), end].concat())).collect();
    }
    texts
}

/// A pattern that matches all that a glob of any dialect does.
pub(crate) fn of_glob(glob: &str) -> String {
    let (mut pattern, mut depth) = (String::new(), 0_u32);
    for character in glob.replace("**/", "*").chars() {
        let is_wild = depth > 0 || matches!(character, '*' | '?' | '[' | '{');
        depth = depth.saturating_add_signed(i32::from(matches!(character, '[' | '{')));
        depth = depth.saturating_add_signed(-i32::from(matches!(character, ']' | '}')));
        match character {
            _ if is_wild => pattern.extend((!pattern.ends_with('*')).then_some('*')),
            '\\' => {}
            _ => pattern.push(character),
        }
    }
    pattern
}

/// The files of the local modules that an unknown `source` may name from the folder `base`.
pub(crate) fn of_source(base: &str, source: &Value) -> Vec<Reach> {
    let local = |text: String| {
        let text = text.split('?').next().unwrap_or_default();
        let text = text.strip_prefix("file://").unwrap_or(text);
        (!text.contains(':')).then(|| [Kind::Module, Kind::Data].map(|kind| Reach::from(base, text, kind)))
    };
    possible_texts(source).into_iter().filter_map(local).flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_text_anchors_a_pattern() {
        for (written, pattern) in [
            ("../cfg/*.json", "/r/cfg/*.json"),
            ("cfg/app-*//x.json", "/r/a/cfg/app-*/x.json"),
            ("*/common.hcl", "*/common.hcl"),
            ("cfg/*/../x.json", "*/x.json"),
            ("/etc/*", "/etc/*"),
        ] {
            assert_eq!(Reach::from("/r/a", written, Kind::Named).pattern, pattern);
        }
    }

    #[test]
    fn a_folder_stands_for_all_in_it() {
        let matches = Reach::new("/r/mod*", Kind::Data).matcher();
        assert_eq!(["/r/mod/a/b", "/r/modules", "/r/other/mod"].map(matches), [true, true, false]);
    }

    #[test]
    fn globs_become_stars() {
        assert_eq!(of_glob("a/**/b?.{y[a]ml,json}"), "a/*b*.*");
    }
}
