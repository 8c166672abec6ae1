//! Where a tree starts, so that it can be shown at one fixed path.

use crate::host::Setup;
use crate::vfs::path;
use crate::world::{Placement, World};

pub(crate) fn fixed_placement(world: &World) -> Placement {
    let setup = &world.setup;
    Placement::new(setup, declared_top(setup).unwrap_or(&setup.dir), Placement::FIXED_TOP)
}

/// The wider of the root and the repository, if the evaluated folder is inside it.
pub(crate) fn declared_top(setup: &Setup) -> Option<&str> {
    let around = setup.root.iter().chain(&setup.repo_root).filter(|top| path::is_within(&setup.dir, top));
    around.min_by_key(|top| top.len()).map(String::as_str)
}
