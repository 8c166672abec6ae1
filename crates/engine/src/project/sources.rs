//! `source` blocks, which name the folder that holds a remote package.

use super::Reader;
use crate::syntax::Body;
use crate::value::Type;
use crate::vfs::path;
use crate::world::SourceBlock;

pub(super) fn read(reader: &mut Reader, body: &Body) -> Vec<SourceBlock> {
    let blocks = body.blocks_of("source").filter_map(|block| {
        reader.expect(&block.body, &["path"], &[]);
        let source = reader.label(block, "the address of a remote package")?.clone();
        let folder = reader.required(block, "path", &Type::String)?;
        Some(SourceBlock { source, folder: path::resolve(reader.dir, folder.as_text()?) })
    });
    blocks.collect()
}
