//! Projects for Atlantis, which plans one when a changed file matches one of its patterns.

use std::collections::BTreeSet;

use super::Reads;
use crate::tree::Unit;
use crate::vfs::path;
use crate::world::World;

/// Patterns from the unit's folder for every path below `top` that could change it.
pub(crate) fn when_modified(world: &World, top: &str, unit: &Unit, reads: &Reads) -> Vec<String> {
    let in_repository = |read: &&str| {
        path::strip(read, top)
            .is_some_and(|rest| !rest.split('/').any(|name| name == ".terraform" || name == ".terragrunt-cache"))
    };
    let dependencies = unit.config().into_iter().flat_map(|config| &config.dependency);
    let targets = dependencies.filter_map(|dependency| dependency.target.as_ref());
    let files = reads.files.iter().chain(&reads.absent).chain(targets).map(|file| file.as_str());
    let files = files.filter(in_repository).filter(|file| !reads.folders.contains(path::dir(file)));
    let pattern = |read: &str| literal(&path::relative(&unit.dir, read));
    let folders = reads.folders.iter().map(|folder| folder.as_str()).filter(in_repository);
    let patterns: BTreeSet<String> = folders
        .map(|folder| if folder == unit.dir { "*".to_owned() } else { pattern(folder) + "/*" })
        .chain(files.filter(|file| !world.files.mounts().leads_to_one(file)).map(pattern))
        .collect();
    patterns.into_iter().collect()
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
