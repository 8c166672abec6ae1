//! `autoinclude`: configuration that a stack lays over what it generates.

use std::sync::Arc;

use super::Names;
use crate::diagnostic::{FileId, Result};
use crate::syntax::Block;
use crate::terragrunt::Invocation;
use crate::terragrunt::config::{Config, Dependency};
use crate::terragrunt::file::File;
use crate::terragrunt::stages::Purpose;
use crate::value::Value;
use crate::vfs::path;
use crate::world::Run;

const UNIT_FILE: &str = "terragrunt.autoinclude.hcl";
const STACK_PART: &str = "terragrunt.autoinclude.stack.hcl";

#[derive(Clone)]
pub(in crate::terragrunt) struct Autoinclude {
    /// Those of the stack that declares it; none for a file that is already there.
    pub(super) names: Option<Arc<Names>>,
    pub(super) file: Arc<File>,
}

impl Autoinclude {
    pub(super) fn declared(names: &Arc<Names>, file: FileId, block: &Block) -> Self {
        Self { names: Some(names.clone()), file: Arc::new(File::of_autoinclude(file, block.body.clone())) }
    }

    /// What the unit's autoinclude comes to with its own includes, if it has one.
    pub fn of_unit(run: &mut Run, invocation: Invocation) -> Result<Option<Box<Config>>> {
        let dir = invocation.original_dir;
        let Some(Self { names, file }) = Self::of_folder(run, invocation, dir, UNIT_FILE)? else { return Ok(None) };
        let scope = names.as_ref().map(|names| names.scope(invocation));
        let purpose = scope.as_ref().map_or(Purpose::Read, Purpose::Declared);
        let mut config = invocation.evaluate(run, &path::child(dir, UNIT_FILE), &file, purpose, &mut |_, _| ());
        // Terragrunt writes each `config_path` relative to the unit.
        for Dependency { block, .. } in &mut config.dependency {
            let absolute = block
                .field("config_path")
                .and_then(|written| Some((written, written.as_text().filter(|text| text.starts_with('/'))?)));
            let relative = absolute
                .map(|(written, text)| Value::string(path::relative(dir, &path::clean(text))).standing_for(written));
            block.fields = block.fields.with_fields(relative.map(|relative| ("config_path", relative)));
        }
        Ok(Some(config))
    }

    /// The blocks that are added to the stack in `dir`.
    pub(super) fn of_stack(run: &mut Run, invocation: Invocation, dir: &str) -> Result<Option<Self>> {
        Self::of_folder(run, invocation, dir, STACK_PART)
    }

    /// What a stack declares for `dir`, or else what the file `name` holds there.
    fn of_folder(run: &mut Run, invocation: Invocation, dir: &str, name: &str) -> Result<Option<Self>> {
        let has_file = run.list(dir)?.iter().any(|(entry, _)| entry == name);
        if let Some(mount) = run.world.files.mounts().get(dir).filter(|mount| mount.has_autoinclude) {
            return Ok(invocation.component_at(run, &mount.stack, dir).and_then(|component| component.autoinclude));
        }
        let load = |run: &mut Run| File::load(run, invocation.caches, &path::child(dir, name));
        Ok(has_file.then(|| load(run)).transpose()?.map(|file| Self { names: None, file }))
    }
}
