//! Projects for Atlantis, which plans one when a changed file matches one of its patterns.

use std::collections::BTreeSet;

use super::AtlantisLocals;
use crate::footprint::{Footprint, Suspects};
use crate::reach::{Kind, Reach};
use crate::tree::Unit;
use crate::value::Marks;
use crate::vfs::path;
use crate::world::{Run, World};

/// The paths that could change a unit, as absolute patterns in the dialect of `.dockerignore`.
#[derive(Clone, Default)]
pub(crate) struct Watched {
    /// Whole folders, of which the documentation is left out.
    wide: BTreeSet<Pattern>,
    named: BTreeSet<Pattern>,
}

/// A real path, and a glob for what is below it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Pattern {
    start: String,
    glob: String,
    /// It is not meant for the folders of other units below `start`.
    spares_units: bool,
}

impl Pattern {
    fn new(start: &str, glob: &str, spares_units: bool) -> Self {
        Self { start: start.to_owned(), glob: glob.to_owned(), spares_units }
    }

    /// A pattern as a user writes it from the folder `dir`.
    fn of_glob(dir: &str, written: &str) -> Self {
        let Some(wild) = written.find(['*', '?', '[']) else {
            return Self::new(&path::resolve(dir, written), "", false);
        };
        let (folder, glob) = written.split_at(written[..wild].rfind('/').map_or(0, |slash| slash + 1));
        Self::new(&path::resolve(dir, folder), glob, false)
    }
}

impl Watched {
    pub fn of(world: &World, footprint: &Footprint, unit: Option<&Unit>) -> Self {
        let (mut watched, reads) = (Self::default(), &footprint.reads);
        let pattern = |start: &str, glob: &str| Pattern::new(start, glob, true);
        let files = reads
            .files
            .iter()
            .chain(&reads.absent)
            .chain(&reads.ways)
            .filter(|file| !reads.folders.contains(path::dir(file)));
        let files = files.filter(|file| !world.files.mounts().leads_to_one(file));
        watched
            .named
            .extend(files.map(|file| pattern(file, "")).chain(reads.folders.iter().map(|dir| pattern(dir, "*"))));
        footprint.reaches().for_each(|reach| watched.add(world, reach));
        if let Some(unit) = unit {
            let written = AtlantisLocals::of(unit).extra_dependencies();
            watched.named.extend(written.iter().map(|glob| Pattern::of_glob(&unit.dir, glob)));
        }
        watched.hide_sought_names(world, footprint);
        let is_in_repository = |pattern: &Pattern| {
            let is_cache = |name| matches!(name, ".terraform" | ".terragrunt-cache");
            path::strip(&pattern.start, world.top()).is_some_and(|rest| !rest.split('/').any(is_cache))
        };
        watched.wide.retain(is_in_repository);
        watched.named.retain(is_in_repository);
        watched
    }

    /// The name of a file that was sought in vain may be a secret, so all that is beside it is watched instead.
    fn hide_sought_names(&mut self, world: &World, footprint: &Footprint) {
        let marks = match (footprint.has_secret, footprint.has_foreign) {
            (true, _) => Marks::SECRET,
            (false, true) => Marks::ENVIRONMENT,
            (false, false) => return,
        };
        let exists = |file: &&str| Run::new(world).kind(file).is_ok_and(|kind| kind.is_some());
        let is_of_tools = |name: &str| name.starts_with('.') || name.starts_with("terra");
        let mut suspects = Suspects::default();
        for pattern in self.named.iter().chain(&self.wide) {
            let absent = path::ancestors(&pattern.start).take_while(|file| !exists(file)).map(path::name);
            absent.filter(|name| !is_of_tools(name)).for_each(|name| suspects.add(name, marks));
        }
        let words = suspects.unspelt(world, footprint.reads.files.iter(), Marks::ALL);
        let is_hidden = |pattern: &Pattern| {
            !exists(&pattern.start.as_str()) && pattern.start.split('/').any(|name| words.iter().any(|it| it == name))
        };
        let mut hidden: Vec<Pattern> = self.named.extract_if(.., is_hidden).collect();
        hidden.extend(self.wide.extract_if(.., is_hidden));
        let beside =
            |pattern: &Pattern| Some(Pattern::new(path::ancestors(&pattern.start).find(exists)?, "**/*", false));
        self.wide.extend(hidden.iter().filter_map(beside));
    }

    fn add(&mut self, world: &World, reach: &Reach) {
        let (start, last) = match reach.pattern.contains('*') {
            true => (reach.folder(), path::name(&reach.pattern)),
            false => (reach.pattern.as_str(), ""),
        };
        let start = if path::is_within(world.top(), start) { world.top() } else { start };
        let below = |glob: &str| Pattern::new(start, &format!("**/{glob}"), reach.spares_units);
        let is_file = || Run::new(world).kind(start) == Ok(Some(crate::vfs::FileKind::File));
        match (reach.kind, last.rsplit_once('*')) {
            (Kind::Unit, _) => {}
            (_, None) if last.is_empty() && is_file() => _ = self.named.insert(Pattern::new(start, "", true)),
            // Our `*` may take in slashes, so only the text after the last one is sure to be in the name.
            (Kind::Named, Some((_, end))) => _ = self.named.insert(below(&format!("*{}", literal(end)))),
            (Kind::Named, None) => _ = self.named.insert(below(if last.is_empty() { "*" } else { last })),
            (Kind::Data, _) => _ = self.wide.insert(below("*")),
            (kind, _) => self.named.extend(kind.name_globs().iter().map(|glob| below(glob))),
        }
    }

    pub fn extend(&mut self, other: &Self) {
        self.wide.extend(other.wide.iter().cloned());
        self.named.extend(other.named.iter().cloned());
    }

    /// The patterns from the folder `dir`. For Atlantis the last one that matches decides. `units` are the
    /// folders of all units, in order.
    pub fn when_modified(&self, dir: &str, units: &[&str]) -> Vec<String> {
        let spell = |Pattern { start, glob, .. }: &Pattern| match (path::relative(dir, start).as_str(), glob.as_str()) {
            (way, "") => literal(way),
            (".", glob) => glob.to_owned(),
            (way, glob) => format!("{}/{glob}", literal(way)),
        };
        let wide: BTreeSet<String> = self.wide.iter().map(spell).collect();
        let documentation: Vec<String> = wide.iter().map(|pattern| format!("!{pattern}.md")).collect();
        let named: BTreeSet<String> = self.named.iter().map(spell).collect();
        let mut patterns: Vec<String> = wide.into_iter().chain(documentation).chain(named).collect();

        let (nested, all) = (self.nested_units(dir, units), || self.wide.iter().chain(&self.named));
        for unit in &nested {
            patterns.push(format!("!{}", literal(&path::relative(dir, unit))));
            patterns.extend(all().filter(|it| it.spares_units && path::is_within(&it.start, unit)).map(spell));
        }
        let is_cut = |pattern: &&Pattern| {
            let overlaps = |unit: &&str| path::is_within(unit, &pattern.start) || path::is_within(&pattern.start, unit);
            !pattern.spares_units && nested.iter().any(overlaps)
        };
        patterns.extend(all().filter(is_cut).map(spell));
        patterns
    }

    /// The other units below a listed folder, outermost first. Atlantis tries a pattern on the folders above a file too,
    /// so `*` takes them in.
    fn nested_units<'a>(&self, dir: &str, units: &[&'a str]) -> BTreeSet<&'a str> {
        let listed = self.named.iter().filter(|pattern| pattern.glob == "*" && pattern.spares_units);
        let below = listed.flat_map(|pattern| {
            let prefix = path::child(&pattern.start, "");
            let rest = &units[units.partition_point(|unit| *unit < prefix.as_str())..];
            &rest[..rest.partition_point(|unit| unit.starts_with(&prefix))]
        });
        below.copied().filter(|unit| !path::is_within(dir, unit)).collect()
    }
}

/// A pattern that matches `path` alone.
fn literal(path: &str) -> String {
    let escape = |each: char| "*?[]\\".contains(each).then_some('\\').into_iter().chain([each]);
    // A leading `!` would make it an exclusion.
    let start = if path.starts_with(['!', ' ']) { "./" } else { "" };
    start.chars().chain(path.chars().flat_map(escape)).collect()
}

/// One project of the file.
pub(crate) struct AtlantisEntry<'a> {
    pub dir: &'a str,
    pub name: Option<&'a str>,
    pub workspace: Option<&'a str>,
    pub workflow: Option<&'a str>,
    pub group: u32,
    pub patterns: &'a [String],
}

pub(crate) fn atlantis_yaml<'a>(projects: impl ExactSizeIterator<Item = AtlantisEntry<'a>>) -> String {
    let mut yaml = format!("version: 3\nprojects:{}\n", if projects.len() == 0 { " []" } else { "" });
    for AtlantisEntry { dir, name, workspace, workflow, group, patterns } in projects {
        yaml += &format!("  - dir: {}\n", quoted(dir));
        for (key, text) in [("name", name), ("workspace", workspace), ("workflow", workflow)] {
            yaml.extend(text.map(|text| format!("    {key}: {}\n", quoted(text))));
        }
        yaml +=
            &format!("    execution_order_group: {group}\n    autoplan:\n      enabled: true\n      when_modified:\n");
        yaml.extend(patterns.iter().map(|pattern| format!("        - {}\n", quoted(pattern))));
    }
    yaml
}

fn quoted(text: &str) -> String {
    let spell = |each: char| match each {
        '"' | '\\' => format!("\\{each}"),
        ' '..='~' => each.into(),
        _ if each.is_alphanumeric() => each.into(),
        _ => format!("\\U{:08x}", u32::from(each)),
    };
    format!("\"{}\"", text.chars().map(spell).collect::<String>())
}
