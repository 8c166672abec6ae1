//! `autoinclude`: configuration that a stack lays over what it generates.

use std::sync::Arc;

use super::{Component, Names};
use crate::diagnostic::{Anchor, Result};
use crate::syntax::{Block, Body};
use crate::terragrunt::config::{Config, Dependency};
use crate::terragrunt::decode::Decoder;
use crate::terragrunt::file::File;
use crate::terragrunt::scope::FileScope;
use crate::terragrunt::unit::dependency_blocks;
use crate::terragrunt::{Invocation, STACK_FILE, schema};
use crate::value::Value;
use crate::vfs::path;
use crate::world::Run;

const UNIT_FILE: &str = "terragrunt.autoinclude.hcl";
const STACK_PART: &str = "terragrunt.autoinclude.stack.hcl";

/// A body together with the names of the file in which it was written.
#[derive(Clone)]
pub(in crate::terragrunt) struct Autoinclude {
    names: Arc<Names>,
    anchor: Anchor,
    body: Arc<Body>,
}

impl Autoinclude {
    pub(super) fn declared(names: &Arc<Names>, anchor: Anchor, block: &Block) -> Self {
        Self { names: names.clone(), anchor, body: Arc::new(block.body.clone()) }
    }

    pub fn of_unit(run: &mut Run, invocation: Invocation) -> Result<Option<Self>> {
        Self::of_folder(run, invocation, invocation.original_dir, UNIT_FILE)
    }

    /// What a stack declares for `dir`, or else what the file `name` holds there.
    fn of_folder(run: &mut Run, invocation: Invocation, dir: &str, name: &str) -> Result<Option<Self>> {
        let has_file = run.list(dir)?.iter().any(|(entry, _)| entry == name);
        if let Some(stack_dir) = run.world.files.mounts().get(dir).and_then(|mount| mount.patched_by.as_ref()) {
            // The stack's faults are its own, and are reported there.
            let reported = run.record.faults.len();
            let stack = invocation.stack(run, &path::child(stack_dir, STACK_FILE));
            run.record.faults.truncate(reported);
            let component = stack
                .components
                .iter()
                .find(|each| each.autoinclude.is_some() && each.destination(stack_dir).as_deref() == Some(dir));
            return Ok(component.and_then(|component| component.autoinclude.clone()));
        }
        if !has_file {
            return Ok(None);
        }
        let path = path::child(dir, name);
        let file = File::load(run, invocation.caches, &path)?;
        file.faults.iter().for_each(|fault| run.report(fault.clone()));
        let local = file.locals.evaluate(run, &FileScope::new(invocation, &path), file.anchor());
        Ok(Some(Self {
            names: Arc::new(Names { path, local, components: None }),
            anchor: file.anchor(),
            body: Arc::new(file.body.clone()),
        }))
    }

    /// Its `dependency` blocks, with each `config_path` relative to the unit.
    pub fn dependencies(&self, run: &mut Run, invocation: Invocation) -> Vec<Dependency> {
        let mut dependencies = dependency_blocks(run, &self.names.scope(invocation), self.anchor, &self.body);
        for Dependency { block, .. } in &mut dependencies {
            let absolute = block
                .field("config_path")
                .and_then(|written| Some((written, written.as_text().filter(|text| text.starts_with('/'))?)));
            let relative = absolute.map(|(written, text)| {
                Value::string(path::relative(invocation.original_dir, &path::clean(text))).standing_for(written)
            });
            block.fields = block.fields.with_fields(relative.map(|relative| ("config_path", relative)));
        }
        dependencies
    }

    /// All but its `dependency` blocks.
    pub fn config(&self, run: &mut Run, invocation: Invocation, dependency: Option<&Value>) -> Config {
        let mut decoder =
            Decoder { run, scope: &FileScope { dependency, ..self.names.scope(invocation) }, anchor: self.anchor };
        Config { feature: decoder.all_named(&self.body, "feature", &schema::FEATURE), ..decoder.config(&self.body) }
    }
}

/// The blocks that an outer stack adds to the one in `dir`.
pub(super) fn added_components(run: &mut Run, invocation: Invocation, dir: &str) -> Vec<Component> {
    let found = Autoinclude::of_folder(run, invocation, dir, STACK_PART);
    let Some(Autoinclude { names, anchor, body }) = run.recover(found).flatten() else { return Vec::new() };
    let names = Names { path: names.path.clone(), local: names.local.clone(), components: names.components.clone() };
    let blocks: Vec<_> = body.blocks.iter().map(|block| (anchor, block)).collect();
    super::components(run, invocation, names, dir, &blocks)
}
