//! Symbolic links and submodules, of which git reports the path itself when all behind it changes.

use crate::reach::{Kind, Reach};
use crate::value::Str;
use crate::vfs::{FileKind, path};
use crate::world::{Run, World};

/// Where the files of a reach really are, if links or a stack's copy lead to it or out of it.
pub(super) fn behind(run: &mut Run, reach: &Reach) -> Vec<Reach> {
    /// A folder with more below it is a whole application, whose links stay inside it.
    const MOST_FOLDERS: usize = 256;
    let (world, is_open) = (run.world, reach.pattern.contains('*'));
    let known = if is_open { reach.folder() } else { &reach.pattern };
    let Some((real, kind)) = run.follow(known).ok().flatten().filter(|_| reach.kind != Kind::Unit) else {
        return Vec::new();
    };
    let real = world.files.path(real);
    let moved = || Reach { pattern: [real, &reach.pattern[known.len()..]].concat().into(), ..reach.clone() };
    let mut found = Vec::from_iter((real != known).then(moved));

    let is_searched = kind == FileKind::Dir && !is_open && matches!(reach.kind, Kind::Data | Kind::Named);
    let (mut folders, mut next) = (Vec::from_iter(is_searched.then(|| real.to_string())), 0);
    while let Some(dir) = folders.get(next).filter(|_| next < MOST_FOLDERS).cloned() {
        next += 1;
        for (name, kind) in
            run.list(&dir).into_iter().flatten().filter(|(name, _)| !name.starts_with('.') && name != "node_modules")
        {
            match kind {
                FileKind::Dir => folders.push(path::child(&dir, name)),
                FileKind::Symlink => {
                    let target =
                        run.follow(&path::child(&dir, name)).ok().flatten().map(|(id, _)| world.files.path(id));
                    found.extend(
                        target.filter(|it| !path::is_within(it, real)).map(|it| Reach::new(it.clone(), reach.kind)),
                    );
                }
                _ => {}
            }
        }
    }
    found
}

/// The links on the way to the absolute path `file`.
pub(super) fn on_the_way<'a>(world: &'a World, file: &'a str) -> impl Iterator<Item = Str> + 'a {
    let is_link = move |at: &&str| {
        let entries = Run::new(world).list(path::dir(at)).into_iter().flatten();
        entries.into_iter().any(|(name, kind)| *kind == FileKind::Symlink && name == path::name(at))
    };
    path::ancestors(file).skip(1).take_while(|at| path::is_within(at, world.top())).filter(is_link).map(Str::from)
}
