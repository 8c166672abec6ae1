//! Files that come with a request.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::diagnostic::{Result, bail, codes, fault};
use crate::vfs::{FileKind, MemoryVfs, Vfs, path};
use crate::world::{Run, World};

/// By their paths as given.
pub(super) struct GivenFiles<'a>(pub Vec<(&'a str, Vec<u8>)>);

impl<'a> GivenFiles<'a> {
    pub fn new(text: Option<&'a BTreeMap<String, String>>, base64: &'a BTreeMap<String, String>) -> Result<Self> {
        let mut files = Vec::from_iter(text.into_iter().flatten().map(|(name, text)| (&**name, text.clone().into())));
        for (name, encoded) in base64 {
            let invalid = |_| fault!(codes::INVALID_REQUEST, "the content of {name:?} is not Base64");
            files.push((name, STANDARD.decode(encoded).map_err(invalid)?));
        }
        Ok(Self(files))
    }

    /// The files where the engine's own are. Without the evaluated folder every unit would look new, so that is refused.
    pub fn as_old_version(&self, world: &World) -> Result<MemoryVfs> {
        let (setup, mut run) = (&world.setup, Run::new(world));
        let mut exists = |start: &str, name: &str| matches!(run.kind(&path::resolve(start, name)), Ok(Some(_)));
        // Where no file is still there, the folders that the paths begin with decide.
        let fit = |start: &&str| {
            let names = || self.0.iter().map(|(name, _)| *name);
            let folders = names().filter_map(|name| name.split_once('/')).filter(|(it, _)| !it.starts_with('.'));
            (names().filter(|name| exists(start, name)).count(), folders.filter(|(it, _)| exists(start, it)).count())
        };
        // Of equals the last wins.
        let start = ["/", world.top(), &setup.dir].into_iter().max_by_key(fit).unwrap_or(&setup.dir);
        let vfs = self.starting_at(start)?;
        if !matches!(vfs.kind(&setup.dir), Ok(FileKind::Dir)) {
            bail!(codes::INVALID_REQUEST, "the old version has no file in the folder {}", setup.dir);
        }
        Ok(vfs)
    }

    /// The files, with relative paths read from the absolute folder `start`.
    pub fn starting_at(&self, start: &str) -> Result<MemoryVfs> {
        let mut vfs = MemoryVfs::new();
        for (name, content) in &self.0 {
            let file = if name.starts_with('/') { (*name).to_owned() } else { path::child(start, name) };
            vfs.try_insert(&file, &content[..]).map_err(|error| fault!(codes::INVALID_REQUEST, "{error}"))?;
        }
        Ok(vfs)
    }
}
