//! Terraform and OpenTofu modules: their files, their variables, and their evaluation down to resource instances.

mod body;
mod call;
mod config;
mod constant;
mod constraint;
mod conversions;
mod declaration;
mod encryption;
mod evaluate;
mod expand;
mod feeds;
mod file;
mod folding;
mod index;
mod instance;
mod loading;
mod lookup;
mod lower;
mod mentions;
mod module;
mod moves;
mod outline;
mod precedent;
mod releases;
mod requirements;
mod resource;
mod scope;
mod sealed;
mod setting_key;
mod settings;
mod spelling;
mod variables;

use std::sync::Arc;

pub(crate) use config::*;
pub(crate) use constant::evaluate as evaluate_constant;
pub(crate) use encryption::Encryption;
pub(crate) use evaluate::{Detail, Evaluation, IdleModule, Request, evaluate, evaluate_early};
pub(crate) use feeds::{Feed, FeedId, Feeds};
use file::File;
pub(crate) use file::{is_config_file, is_opentofu_file, is_override_file};
pub(crate) use instance::{Applied, Attributes, Family, Instance, Reference, Resolver, is_fresh, is_pending, settled};
pub(crate) use mentions::{NamedFiles, file_digest};
pub(crate) use module::Module;
pub(crate) use requirements::locked_versions;
pub(crate) use sealed::keeps_seal;
pub(crate) use setting_key::{SettingKey, SettingKind};
pub(crate) use settings::with_settings;
pub(crate) use spelling::{KeySpelling, spell_reference};
pub(crate) use variables::{Channel, Given, read_var_file, receive};

use crate::diagnostic::FileId;
use crate::files::Changes;
use crate::value::{Str, Value};
use crate::vfs::{FileKind, path};
use crate::world::{Memo, Record, Run};

#[derive(Clone, Default)]
pub(crate) struct Caches {
    files: Memo<FileId, Arc<File>>,
    modules: Memo<FileId, Module>,
    var_files: Memo<FileId, Option<Value>>,
    digests: Memo<FileId, Value>,
    /// How often a root module has been evaluated.
    #[cfg(test)]
    pub evaluations: Arc<std::sync::atomic::AtomicUsize>,
    /// How often an expression has not been, since it had a precedent.
    #[cfg(test)]
    pub precedents_used: Arc<std::sync::atomic::AtomicUsize>,
    #[cfg(test)]
    pub forgoes_precedents: Arc<std::sync::atomic::AtomicBool>,
}

impl Caches {
    pub fn forget(&mut self, changes: &Changes) {
        self.retain(&|record| !changes.affect(record));
    }

    pub fn retain(&mut self, holds: &dyn Fn(&Record) -> bool) {
        self.files.retain(holds);
        self.modules.retain(holds);
        self.var_files.retain(holds);
        self.digests.retain(holds);
    }

    /// The configuration files of a folder, in name order.
    fn files(&self, run: &mut Run, dir: &str) -> Vec<Arc<File>> {
        let names = config_files(run, dir);
        let read = |name: Str| {
            let file = path::child(dir, &name);
            let id = run.world.files.id(&file);
            run.loading_module(|run| run.memo(&self.files, id, |run| Arc::new(File::read(run, &file))))
        };
        names.into_iter().map(read).collect()
    }

    /// The module in an absolute folder, with none of its faults reported. A missing folder gives an empty one.
    pub fn module(&self, run: &mut Run, dir: &str) -> Module {
        let load = |run: &mut Run| {
            let files = self.files(run, dir);
            Module::new(run, files)
        };
        run.loading_module(|run| run.memo(&self.modules, run.world.files.id(dir), load))
    }
}

fn config_files(run: &mut Run, dir: &str) -> Vec<Str> {
    let Ok(listing) = run.list(dir) else { return Vec::new() };
    let files = listing.iter().filter(|(name, kind)| *kind != FileKind::Dir && file::is_loaded(run, name));
    files.map(|(name, _)| name.clone()).collect()
}

/// Whether some configuration file of `dir` holds one of `words`, which is much cheaper to tell than what it declares.
fn mentions(run: &mut Run, dir: &str, words: &[&str]) -> bool {
    config_files(run, dir).iter().any(|name| {
        let bytes = run.read(&path::child(dir, name)).map_or(&[][..], |content| content.bytes());
        words.iter().any(|word| memchr::memmem::find(bytes, word.as_bytes()).is_some())
    })
}

/// Whether the module in `dir` has a `backend` or `cloud` block.
pub(crate) fn has_backend(run: &mut Run, caches: &Caches, dir: &str) -> bool {
    if !mentions(run, dir, &["backend", "cloud"]) {
        return false;
    }
    let module = caches.module(run, dir);
    // A root module must not drop out of sight because the file with its backend has a syntax error.
    !module.backends().is_empty() || (!module.is_complete() && mentions(run, dir, &["backend \""]))
}

/// Whether the module in `dir` is written for more than one workspace.
pub(crate) fn reads_workspace(run: &mut Run, dir: &str) -> bool {
    mentions(run, dir, &["terraform.workspace", "tofu.workspace"])
}

/// The absolute folders that the `module` blocks in `dir` use.
pub(crate) fn local_sources(run: &mut Run, caches: &Caches, dir: &str) -> Vec<String> {
    if !mentions(run, dir, &["source"]) {
        return Vec::new();
    }
    caches.module(run, dir).calls().filter_map(Call::local_source).map(|source| path::resolve(dir, source)).collect()
}
