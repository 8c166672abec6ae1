//! Files that come with a request.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::diagnostic::{Result, codes, fault};
use crate::vfs::{MemoryVfs, path};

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
