//! The `exclude` blocks, which name folders that are never deployed.

use super::{Project, Reader, UnitPatterns};
use crate::syntax::Body;
use crate::value::Type;
use crate::vfs::path;

pub(super) fn read(reader: &mut Reader, body: &Body) -> Vec<UnitPatterns> {
    let paths = |block: &crate::syntax::Block| {
        reader.expect(&block.body, &["paths", "reason"], &[]);
        reader.optional(block, "reason", &Type::String);
        reader.required(block, "paths", &Type::list(Type::String)).map(UnitPatterns::new)
    };
    body.blocks_of("exclude").filter_map(paths).collect()
}

impl Project {
    /// Whether a block names the absolute folder `dir`, or one above it.
    pub fn excludes(&self, dir: &str) -> bool {
        let inside = || path::ancestors(dir).take_while(|above| path::is_within(above, &self.dir));
        self.excluded.iter().any(|paths| inside().any(|above| paths.covers(&path::relative(&self.dir, above))))
    }
}
