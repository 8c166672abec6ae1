//! The lists with which Terragrunt leaves units out of a run: its excludes, and its filters.

use crate::vfs::path;
use crate::wildcard::{Classes, Glob};
use crate::world::{Run, Setting};

const EXCLUDES_FILE: &str = ".terragrunt-excludes";
pub(super) const FILTER_FILES: [&str; 2] = [EXCLUDES_FILE, ".terragrunt-filters"];

/// What one list says of the units below its folder.
pub(super) struct Filters {
    dir: String,
    /// Each is terms that must all hold. Where there are any, only what one of them selects runs.
    selections: Vec<Vec<Term>>,
    exclusions: Vec<Test>,
}

struct Term {
    test: Test,
    is_negated: bool,
}

enum Test {
    Path(Glob),
    Name(Glob),
    /// It goes by the graph, by git or by an attribute, and is taken to leave nothing out.
    Other,
}

impl Test {
    fn path(dir: &str, pattern: &str) -> Self {
        glob(&path::relative(dir, &path::resolve(dir, pattern))).map_or(Self::Other, Self::Path)
    }

    fn parse(dir: &str, text: &str) -> Self {
        let wrapped = text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
        match (wrapped.or(text.strip_prefix("path=")), text.strip_prefix("name=").unwrap_or(text)) {
            (_, text) if text.contains("...") || text.starts_with(['[', '^', '!']) => Self::Other,
            (Some(pattern), _) => Self::path(dir, pattern),
            (_, text) if text.contains('=') => Self::Other,
            (_, text) if text.contains('/') || text == "." => Self::path(dir, text),
            (_, name) => glob(name).map_or(Self::Other, Self::Name),
        }
    }

    /// `unit` is a path from the list's folder.
    fn holds(&self, unit: &str) -> Option<bool> {
        match self {
            Self::Path(glob) => Some(glob.matches(unit)),
            Self::Name(glob) => Some(glob.matches(path::name(unit))),
            Self::Other => None,
        }
    }
}

fn glob(pattern: &str) -> Option<Glob> {
    Glob::of_path(pattern, Classes { negations: &['!'], has_plain_dash: true }).filter(|_| !pattern.contains('{'))
}

impl Filters {
    /// That of the setting, and those of `files` that are in or below the evaluated folder.
    pub fn read_all(run: &mut Run, files: &[String]) -> Vec<Self> {
        let (start, mut all) = (run.world.setup.dir.as_str(), Vec::new());
        let setting = run.setting(Setting::ExcludeDir);
        all.extend(setting.as_ref().and_then(|it| it.as_text()).map(|text| Self::excludes(start, text.split(','))));
        for file in files.iter().filter(|file| path::is_within(file, start)) {
            let text = run.read(file).and_then(|content| content.hcl());
            let lines = run.recover(text).unwrap_or_default().trim_start_matches('\u{feff}').lines().map(str::trim);
            let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
            let read = if path::name(file) == EXCLUDES_FILE { Self::excludes } else { Self::queries };
            all.push(read(path::dir(file), lines));
        }
        all
    }

    fn excludes<'a>(dir: &str, patterns: impl Iterator<Item = &'a str>) -> Self {
        let patterns = patterns.map(str::trim).filter(|pattern| !pattern.is_empty());
        Self {
            dir: dir.to_owned(),
            selections: Vec::new(),
            exclusions: patterns.map(|it| Test::path(dir, it)).collect(),
        }
    }

    fn queries<'a>(dir: &str, lines: impl Iterator<Item = &'a str>) -> Self {
        let mut filters = Self { dir: dir.to_owned(), selections: Vec::new(), exclusions: Vec::new() };
        let term = |text: &str| {
            let negated = text.trim().strip_prefix('!');
            Term { test: Test::parse(dir, negated.unwrap_or(text).trim()), is_negated: negated.is_some() }
        };
        for line in lines {
            match (line.starts_with('!'), line.contains('|')) {
                (true, false) => filters.exclusions.push(term(line).test),
                (true, true) => {}
                (false, _) => filters.selections.push(line.split('|').map(term).collect()),
            }
        }
        filters
    }

    /// Whether the unit in the absolute folder `dir` surely does not run.
    pub fn leaves_out(&self, dir: &str) -> bool {
        if !path::is_within(dir, &self.dir) {
            return false;
        }
        let unit = path::relative(&self.dir, dir);
        let is_ruled_out = |terms: &Vec<Term>| terms.iter().any(|it| it.test.holds(&unit) == Some(it.is_negated));
        self.exclusions.iter().any(|test| test.holds(&unit) == Some(true))
            || (!self.selections.is_empty() && self.selections.iter().all(is_ruled_out))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_can_be_told_is_left_out() {
        for (lines, left_out) in [
            ("!./a/**", "a/web"),
            ("!web", "a/web b/web"),
            ("!{./a}", "a"),
            ("./a/**\nname=a", "b/web"),
            ("./*/web | !./b/*", "a b/web"),
            ("./a\n[main...HEAD]", ""),
            ("...web", ""),
            ("!type=stack", ""),
        ] {
            let filters = Filters::queries("/r", lines.lines());
            let found = ["a", "a/web", "b/web"].into_iter().filter(|unit| filters.leaves_out(&format!("/r/{unit}")));
            assert_eq!(found.collect::<Vec<_>>().join(" "), left_out, "{lines}");
        }
    }
}
