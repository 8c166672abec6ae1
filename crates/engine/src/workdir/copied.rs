//! The copy that Terragrunt makes for a unit: where it is, and what arrives in it.

use base64::Engine;
use sha1::{Digest, Sha1};

use super::Selection;
use crate::diagnostic::Result;
use crate::value::{OriginKind, Str, TextBuilder, Type, Unknown, Value};
use crate::vfs::path;
use crate::world::Run;

pub(crate) const CACHE: &str = ".terragrunt-cache";

/// How Terragrunt fills its cache for a unit.
#[derive(Debug)]
pub(crate) struct Copied {
    pub unit_dir: Str,
    /// The absolute folder that takes the place of the unit's `.terragrunt-cache`, as a string that may be unknown.
    pub download_dir: Option<Value>,
    /// The source before its `//`: an absolute folder, or else an address, which may be unknown.
    pub package: Value,
    pub subdir: Str,
    pub selection: Selection,
}

/// Where a file of the working folder comes from.
#[derive(Clone, Copy)]
pub(crate) enum Layer {
    Own,
    Source,
}

impl Copied {
    pub(crate) fn working_dir(&self) -> Value {
        let Self { unit_dir, package, subdir, .. } = self;
        let hash = |text: &str| base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(Sha1::digest(text));
        let mut dir = TextBuilder::default();
        match &self.download_dir {
            Some(download_dir) => drop(dir.push(download_dir)),
            None => dir.push_str(&path::child(unit_dir, CACHE)),
        }
        dir.push_str(&format!("/{}/", hash(unit_dir)));
        match package.as_text().filter(|package| package.starts_with('/')) {
            Some(folder) => dir.push_str(&hash(&format!("file://{folder}"))),
            // Terragrunt rewrites a remote address by rules of its own before it hashes it.
            None => drop(dir.push(&remote_hash(package))),
        }
        if !subdir.is_empty() {
            dir.push_str(&path::clean(&["/", subdir.as_str()].concat()));
        }
        dir.finish()
    }

    /// Whether every file is copied into the folder `relative`, hidden ones aside.
    pub(crate) fn is_plain(&self, relative: &str) -> bool {
        self.selection.is_plain(relative) && self.selection.is_plain(&self.subdir)
    }

    /// Whether a clean path from the working folder is copied from a layer.
    pub(crate) fn keeps(&self, run: &mut Run, layer: Layer, relative: &str) -> Result<bool> {
        if relative.starts_with('/') || self.is_plain(relative) || climbs(relative) > depth(&self.subdir) {
            return Ok(true);
        }
        match (layer, self.package.as_text().filter(|package| package.starts_with('/'))) {
            (Layer::Own, _) if relative == ".tflint.hcl" => {
                Ok(!self.selection.excludes(run, &self.unit_dir, relative)?)
            }
            (Layer::Own, _) => self.selection.keeps(run, &self.unit_dir, relative),
            (Layer::Source, Some(top)) => {
                let inside = path::join(&[self.subdir.trim_start_matches('/'), relative]);
                self.selection.keeps(run, top, &inside)
            }
            // What is downloaded comes whole.
            (Layer::Source, None) => Ok(true),
        }
    }
}

fn remote_hash(package: &Value) -> Value {
    let label = "the cache folder of a remote source";
    match package.is_unknown() {
        true => Value::derived(label, Type::String, [package]),
        false => {
            let kind = OriginKind::Unsupported;
            Unknown::source(kind, label, Type::String, std::slice::from_ref(package)).into()
        }
    }
}

pub(crate) fn climbs(relative: &str) -> usize {
    relative.as_bytes().split(|byte| *byte == b'/').take_while(|segment| *segment == b"..").count()
}

pub(crate) fn depth(subdir: &str) -> usize {
    subdir.as_bytes().split(|byte| *byte == b'/').filter(|segment| !matches!(*segment, b"" | b".")).count()
}
