//! The modules in a working folder, each put together from the layers of that folder.

use std::sync::Arc;

use super::file::{File, is_loaded};
use super::{Caches, Module};
use crate::vfs::path;
use crate::workdir::{Folder, Layer, below, climbs, depth};
use crate::world::Run;

impl Folder {
    /// The module at the top of the working folder.
    pub fn module(&self, run: &mut Run, caches: &Caches) -> Module {
        let base = match &self.source {
            Some(source) => self.source_module(run, caches, source, "."),
            None => Module::unread(run),
        };
        let own = self.own().map(|own| self.files(run, caches, Layer::Own, own, ".")).unwrap_or_default();
        self.finish(run, &base, own, ".")
    }

    /// The module in a clean path from the working folder.
    pub(crate) fn module_at(&self, run: &mut Run, caches: &Caches, relative: &str) -> Module {
        let relative = &self.relative(relative);
        let base = self.source_module(run, caches, &path::resolve(self.base(), relative), relative);
        let own = self
            .upper(run, relative)
            .map(|upper| self.files(run, caches, Layer::Own, &upper, relative))
            .unwrap_or_default();
        self.finish(run, &base, own, relative)
    }

    /// Whether a clean path from the working folder is a module in the repository, and surely none in the copy.
    pub(super) fn leaves_module_behind(&self, run: &mut Run, caches: &Caches, relative: &str) -> bool {
        let Some(copied) = self.copied.as_ref().filter(|_| !self.has_init_hooks && !self.may_run_in_place) else {
            return false;
        };
        let relative = &self.relative(relative);
        // Some remote addresses have a subfolder without `//`, and then the whole package is there.
        let is_local = copied.package.as_text().is_some_and(|package| package.starts_with('/'));
        let is_outside = climbs(relative) > depth(&copied.subdir);
        if relative.starts_with('/') || !is_local || (!is_outside && copied.is_plain(relative)) {
            return false;
        }
        let real = path::resolve(self.base(), relative);
        let upper = self.upper(run, relative).map(|upper| self.files(run, caches, Layer::Own, &upper, relative));
        !caches.files(run, &real).is_empty()
            && upper.is_none_or(|files| files.is_empty())
            && (is_outside || self.files(run, caches, Layer::Source, &real, relative).is_empty())
            && !self.generated.iter().any(|file| below(&file.path, relative).is_some())
    }

    /// The configuration files that arrive in the folder `relative` from `real`.
    fn files(&self, run: &mut Run, caches: &Caches, layer: Layer, real: &str, relative: &str) -> Vec<Arc<File>> {
        let mut files = caches.files(run, real);
        files.retain(|file| self.may_keep(run, layer, &path::join(&[relative, &file.name])));
        files
    }

    fn source_module(&self, run: &mut Run, caches: &Caches, real: &str, relative: &str) -> Module {
        if self.copied.as_ref().is_some_and(|copied| !copied.is_plain(relative)) {
            let files = self.files(run, caches, Layer::Source, real, relative);
            if files.len() < caches.files(run, real).len() {
                return Module::new(run, files);
            }
        }
        caches.module(run, real)
    }

    fn finish(&self, run: &mut Run, base: &Module, mut over: Vec<Arc<File>>, dir: &str) -> Module {
        for generated in &self.generated {
            let name = below(&generated.path, dir).filter(|name| !name.contains('/') && is_loaded(run, name));
            let Some(name) = name else { continue };
            over.retain(|file| file.name != name);
            over.push(Arc::new(File::generated(run, name, &generated.contents, generated.anchor)));
        }
        over.extend(self.has_unknown_files.then(|| Arc::new(File { is_partial: true, ..File::default() })));
        let module = base.with_files(run, over);
        module.report_load_faults(run);
        module
    }
}
