//! `source` blocks, which name the folder that holds a remote package.

use super::Reader;
use crate::sources::SourceFolders;
use crate::syntax::Body;
use crate::value::Type;
use crate::vfs::path;

pub(super) fn read(reader: &mut Reader, body: &Body) -> SourceFolders {
    let mut folders = SourceFolders::default();
    for block in body.blocks_of("source") {
        reader.expect(&block.body, &["path"], &[]);
        let source = reader.label(block, "the address of a remote package");
        let folder = reader.required(block, "path", &Type::String);
        if let Some((source, folder)) = source.zip(folder.as_ref().and_then(|folder| folder.as_text())) {
            folders.add(source, path::resolve(reader.dir, folder));
        }
    }
    folders
}
