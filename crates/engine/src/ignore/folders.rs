//! The folders of the checkout, in which other units and stray overrides are sought.

use crate::tree::Session;
use crate::vfs::{FileKind, path};
use crate::world::Run;

/// The folders in which the tools keep one unit's own copies of modules.
pub(super) const TOOL_FOLDERS: [&str; 2] = [".terraform", ".terragrunt-cache"];

/// The top of the checkout, as far as it may be read. Where none is known, and to spare a search of a whole disk, it is
/// the nearest folder that holds the project file and all of `dirs`.
pub(super) fn checkout<'a, 'd>(session: &Session<'a>, dirs: impl Iterator<Item = &'d str> + Clone) -> &'a str {
    let setup = &session.world.setup;
    let tops = setup.root.iter().chain(&setup.repo_root).filter(|top| *top != "/");
    let holds_all = |above: &&str| dirs.clone().all(|dir| path::is_within(dir, above));
    match tops.max_by_key(|top| top.len()) {
        Some(top) => top,
        None => path::ancestors(&session.project.dir).find(holds_all).unwrap_or("/"),
    }
}

/// `top` and the folders below it, without links and the tools' own.
pub(super) fn folders_below(run: &mut Run, top: &str) -> Vec<String> {
    let (mut folders, mut next) = (vec![top.to_owned()], 0);
    while let Some(dir) = folders.get(next).cloned().filter(|_| !run.world.is_cancelled()) {
        let entries = run.list(&dir).into_iter().flatten();
        let below = entries.filter(|(name, kind)| *kind == FileKind::Dir && !TOOL_FOLDERS.contains(&name.as_str()));
        folders.extend(below.map(|(name, _)| path::child(&dir, name)));
        next += 1;
    }
    folders
}

/// `dir` with its links followed.
pub(super) fn real_dir(run: &mut Run, dir: &str) -> String {
    run.follow(dir).ok().flatten().map_or(dir, |(real, _)| run.world.files.path(real)).to_owned()
}
