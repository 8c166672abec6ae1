//! Where a tree starts, so that it can be shown at one fixed path.

use crate::host::Setup;
use crate::project::PROJECT_FILE;
use crate::vfs::{Vfs, path};
use crate::world::{Placement, World};

pub(crate) fn fixed_placement(world: &World) -> Placement {
    // Outside a repository, the tree is taken to start at the outermost folder that looks like part of it.
    let is_part = |above: &&str| {
        let holds = |name| world.files.vfs.kind(&path::child(above, name)).is_ok();
        ["root.hcl", "terragrunt.hcl", PROJECT_FILE].into_iter().any(holds)
    };
    let setup = &world.setup;
    let top = declared_top(setup).or_else(|| path::ancestors(&setup.dir).filter(is_part).last());
    Placement::new(setup, top.unwrap_or(&setup.dir), Placement::FIXED_TOP)
}

/// The wider of the root and the repository, if the evaluated folder is inside it.
pub(crate) fn declared_top(setup: &Setup) -> Option<&str> {
    let around = setup.root.iter().chain(&setup.repo_root).filter(|top| path::is_within(&setup.dir, top));
    around.min_by_key(|top| top.len()).map(String::as_str)
}
