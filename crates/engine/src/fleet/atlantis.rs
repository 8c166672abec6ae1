//! Projects for Atlantis, which plans one when a changed file matches one of its patterns.

use std::collections::BTreeSet;

use crate::footprint::{Footprint, Suspects};
use crate::reach::{Kind, Reach};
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
}

impl Watched {
    pub fn of(world: &World, footprint: &Footprint) -> Self {
        let (mut watched, reads) = (Self::default(), &footprint.reads);
        let pattern = |start: &str, glob: &str| Pattern { start: start.to_owned(), glob: glob.to_owned() };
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
        let beside = |pattern: &Pattern| {
            Some(Pattern { start: path::ancestors(&pattern.start).find(exists)?.to_owned(), glob: "**/*".to_owned() })
        };
        self.wide.extend(hidden.iter().filter_map(beside));
    }

    fn add(&mut self, world: &World, reach: &Reach) {
        let (start, last) = match reach.pattern.contains('*') {
            true => (reach.folder(), path::name(&reach.pattern)),
            false => (reach.pattern.as_str(), ""),
        };
        let start = if path::is_within(world.top(), start) { world.top() } else { start };
        let below = |glob: &str| Pattern { start: start.to_owned(), glob: format!("**/{glob}") };
        let is_file = || Run::new(world).kind(start) == Ok(Some(crate::vfs::FileKind::File));
        match (reach.kind, last.rsplit_once('*')) {
            (Kind::Unit, _) => {}
            (_, None) if last.is_empty() && is_file() => {
                _ = self.named.insert(Pattern { start: start.to_owned(), glob: String::new() })
            }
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

    /// The patterns from the folder `dir`. For Atlantis the last one that matches decides.
    pub fn when_modified(&self, dir: &str) -> Vec<String> {
        let spell = |Pattern { start, glob }: &Pattern| match (path::relative(dir, start).as_str(), glob.as_str()) {
            (way, "") => literal(way),
            (".", glob) => glob.to_owned(),
            (way, glob) => format!("{}/{glob}", literal(way)),
        };
        let wide: BTreeSet<String> = self.wide.iter().map(spell).collect();
        let documentation: Vec<String> = wide.iter().map(|pattern| format!("!{pattern}.md")).collect();
        wide.into_iter().chain(documentation).chain(self.named.iter().map(spell).collect::<BTreeSet<_>>()).collect()
    }
}

/// A pattern that matches `path` alone.
fn literal(path: &str) -> String {
    let escape = |each: char| "*?[]\\".contains(each).then_some('\\').into_iter().chain([each]);
    // A leading `!` would make it an exclusion.
    let start = if path.starts_with(['!', ' ']) { "./" } else { "" };
    start.chars().chain(path.chars().flat_map(escape)).collect()
}

/// The folder, workflow, group and patterns of one project.
type Project<'a> = (&'a str, Option<&'a str>, u32, &'a [String]);

pub(crate) fn atlantis_yaml<'a>(projects: impl ExactSizeIterator<Item = Project<'a>>) -> String {
    let mut yaml = format!("version: 3\nprojects:{}\n", if projects.len() == 0 { " []" } else { "" });
    for (dir, workflow, group, patterns) in projects {
        yaml += &format!("  - dir: {}\n", quoted(dir));
        yaml.extend(workflow.map(|workflow| format!("    workflow: {}\n", quoted(workflow))));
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
