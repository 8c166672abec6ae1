//! The first project file with environments, by which the version before it is read too.

use super::Project;
use crate::diagnostic::Anchor;
use crate::world::{Run, World};

pub(crate) struct Description {
    /// From the evaluated folder.
    pub file: String,
    whole: String,
    /// The `environment` blocks alone.
    environments: String,
}

impl Project {
    /// The file's path from the evaluated folder, and its text.
    fn source<'w>(&self, world: &'w World) -> Option<(String, &'w str)> {
        let Anchor::File(id) = self.anchor else { return None };
        Some((world.display(world.files.path(id)), Run::new(world).read_id(id).ok()?.hcl().ok()?))
    }

    /// None unless the file is sound and has environments.
    pub fn first_description(&self, world: &World) -> Option<Description> {
        let (file, text) = self.source(world).filter(|_| !self.environments.is_empty() && !self.record.has_errors())?;
        let ranges = self.body.blocks.iter().map(|it| it.range).chain(self.body.attributes.iter().map(|it| it.range));
        let starts: Vec<usize> = ranges.map(|range| range.start as usize).collect();
        let environments = self.blocks("environment").filter_map(|block| {
            let start = block.range.start as usize;
            let end = starts.iter().copied().filter(|next| *next > start).min().unwrap_or(text.len());
            Some(format!("\n{}", text.get(start..end)?))
        });
        Some(Description { file, environments: environments.collect(), whole: text.to_owned() })
    }

    /// What this older version should have at the place of `first`. Its own other blocks stay, since a change to those
    /// is a change to the tree.
    pub fn described_by(&self, world: &World, first: &Description) -> Option<String> {
        let is_silent = self.environments.is_empty() && self.layers.is_none();
        match self.source(world) {
            None => Some(first.whole.clone()),
            Some((file, text)) => (is_silent && file == first.file).then(|| [text, &first.environments].concat()),
        }
    }
}
