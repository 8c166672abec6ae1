//! The git submodules of a tree.

use crate::value::Str;
use crate::vfs::path;
use crate::world::Run;

/// The absolute folders that `.gitmodules` names.
pub(crate) fn submodules(run: &mut Run) -> Vec<Str> {
    let top = run.world.top();
    let text = run.read(&path::child(top, ".gitmodules")).ok().and_then(|it| it.text().ok());
    let settings = text.unwrap_or_default().lines().filter_map(|line| line.split_once('='));
    let paths = settings.filter(|(name, _)| name.trim() == "path").map(|(_, value)| value.trim().trim_matches('"'));
    paths.map(|relative| path::resolve(top, relative).into()).collect()
}
