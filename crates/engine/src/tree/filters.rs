//! The lists with which Terragrunt leaves units out of a run: its excludes, and its filters.

use super::Unit;
use crate::versions::Behaviour;
use crate::vfs::path;
use crate::wildcard::{Classes, Glob};
use crate::world::{Run, Setting};

const EXCLUDES_FILE: &str = ".terragrunt-excludes";
const FILTERS_FILE: &str = ".terragrunt-filters";

/// What one list says of the units below the evaluated folder.
#[derive(Default)]
pub(super) struct Filters {
    dir: String,
    /// Each is terms that must all hold. Where there are any, only what one of them selects runs.
    selections: Vec<Vec<Term>>,
    exclusions: Vec<Test>,
    /// The exclusions that count only where a line of the excludes file is a filter.
    named_exclusions: Vec<Test>,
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
    /// Those of the files in the evaluated folder. Terragrunt reads none from the folders below.
    pub fn of_files(run: &mut Run) -> [Self; 2] {
        let dir = run.world.setup.dir.as_str();
        let mut lines = |name: &str| {
            let has_file = run.list(dir).is_ok_and(|entries| entries.iter().any(|(entry, _)| entry == name));
            let text = has_file.then(|| run.read(&path::child(dir, name)).and_then(|content| content.hcl()));
            let text = text.and_then(|text| run.recover(text)).unwrap_or_default();
            let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
            lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect::<Vec<_>>()
        };
        let (excluded, queries) = (lines(EXCLUDES_FILE), lines(FILTERS_FILE));
        let named_exclusions = excluded.iter().map(|line| Test::parse(dir, line)).collect();
        [Self { named_exclusions, ..Self::of_paths(dir, excluded) }, Self::of_queries(dir, queries)]
    }

    /// That of `TG_QUEUE_EXCLUDE_DIR`, in the environment of `run`.
    pub fn of_setting(run: &Run) -> Option<Self> {
        Some(Self::of_paths(&run.world.setup.dir, run.setting(Setting::ExcludeDir)?.as_text()?.split(',')))
    }

    fn of_paths<'a>(dir: &str, patterns: impl IntoIterator<Item = &'a str>) -> Self {
        let patterns = patterns.into_iter().map(str::trim).filter(|pattern| !pattern.is_empty());
        Self { dir: dir.to_owned(), exclusions: patterns.map(|it| Test::path(dir, it)).collect(), ..Self::default() }
    }

    fn of_queries<'a>(dir: &str, lines: impl IntoIterator<Item = &'a str>) -> Self {
        let mut filters = Self { dir: dir.to_owned(), ..Self::default() };
        let term = |text: &str| {
            let negated = text.trim().strip_prefix('!');
            Term { test: Test::parse(dir, negated.unwrap_or(text).trim()), is_negated: negated.is_some() }
        };
        for line in lines {
            let terms: Vec<Term> = line.split('|').map(term).collect();
            if terms.iter().all(|term| term.is_negated) {
                filters.exclusions.extend(terms.into_iter().map(|term| term.test));
            } else if line.starts_with('!') {
                // Releases differ on whether such a line selects or excludes.
                filters.selections.push(Vec::new());
            } else {
                filters.selections.push(terms);
            }
        }
        filters
    }

    /// Whether `unit` surely does not run.
    pub fn leaves_out(&self, unit: &Unit) -> bool {
        self.leaves_out_folder(&unit.dir, unit.versions.has(Behaviour::ExcludesByName))
    }

    fn leaves_out_folder(&self, dir: &str, by_name: bool) -> bool {
        if !path::is_within(dir, &self.dir) {
            return false;
        }
        let unit = path::relative(&self.dir, dir);
        let is_ruled_out = |terms: &Vec<Term>| terms.iter().any(|it| it.test.holds(&unit) == Some(it.is_negated));
        let by_name = self.named_exclusions.iter().filter(|_| by_name);
        self.exclusions.iter().chain(by_name).any(|test| test.holds(&unit) == Some(true))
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
            ("!web | !a", "a a/web b/web"),
            ("./a\n!./a/* | name=web", ""),
            ("...web", ""),
            ("!type=stack", ""),
        ] {
            let filters = Filters::of_queries("/r", lines.lines());
            let found = ["a", "a/web", "b/web"]
                .into_iter()
                .filter(|unit| filters.leaves_out_folder(&format!("/r/{unit}"), true));
            assert_eq!(found.collect::<Vec<_>>().join(" "), left_out, "{lines}");
        }
    }
}
