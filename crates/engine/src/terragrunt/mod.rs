//! Terragrunt's configuration language: includes and their merging, dependencies, features and stacks.

mod config;
mod credentials;
mod decode;
mod dependency;
mod exclusion;
mod exposed;
mod feature;
mod file;
mod functions;
mod include;
mod json_pass;
mod layer;
mod locals;
mod merge;
mod releases;
mod schema;
mod scope;
mod settings;
mod stack;
mod stages;
mod unit;
mod values;

use std::sync::Arc;

pub(crate) use config::{Config, Named};
pub(crate) use credentials::conceal_credentials;
pub(crate) use dependency::unknown_outputs;
pub(crate) use file::{File, is_legacy_unit};
pub(crate) use functions::names as function_names;
pub(crate) use settings::config_name;
use stack::Stack;
pub(crate) use stack::Ungenerated;
pub(crate) use unit::{UnitFile, evaluate_units};

use crate::diagnostic::{FileId, Result};
use crate::files::Changes;
use crate::value::{Str, Value};
use crate::world::Memo;

/// The files that make a folder a unit. The first that exists wins.
pub(crate) const UNIT_FILES: [&str; 2] = ["terragrunt.hcl.json", "terragrunt.hcl"];
pub(crate) const LEGACY_FILE: &str = "terraform.tfvars";
pub(crate) const STACK_FILE: &str = "terragrunt.stack.hcl";
pub(crate) const STACK_FOLDER: &str = ".terragrunt-stack";

/// What stands for the outputs of a dependency when the real ones are not supplied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Mocks {
    /// Its `mock_outputs`, as before the first apply.
    Shown,
    /// An unknown, since a verdict must hold for the real outputs too.
    Unknown,
}

#[derive(Clone, Default)]
pub(crate) struct Caches {
    files: Memo<FileId, Result<Arc<File>>>,
    /// The results of `read_terragrunt_config`.
    configs: Memo<(FileId, Mocks), Result<Value>>,
    /// The nearest path of a name, searching upwards from a folder.
    found: Memo<(FileId, Str), Option<Value>>,
    /// The locals of an included file that are alike for all units in a folder, by that file and folder.
    locals: Memo<(FileId, Option<FileId>, Mocks), locals::Slots>,
    /// The `inputs` of each unit that another reads as `dependency.NAME.inputs`.
    inputs: Memo<(FileId, Mocks), Result<Value>>,
    stacks: Memo<FileId, Arc<Stack>>,
}

impl Caches {
    pub fn forget(&mut self, changes: &Changes) {
        self.files.forget(changes);
        self.configs.forget(changes);
        self.found.forget(changes);
        self.locals.forget(changes);
        self.inputs.forget(changes);
        self.stacks.forget(changes);
    }
}

/// What stays the same throughout the evaluation of one unit or stack, whichever files it reads.
#[derive(Clone, Copy)]
pub(crate) struct Invocation<'a> {
    pub caches: &'a Caches,
    pub mocks: Mocks,
    /// The folder in which Terragrunt is started.
    pub original_dir: &'a str,
    /// Feature defaults that `plan` feeds back as if they were on its command line.
    fed_back: &'a [(Str, Value)],
}

impl<'a> Invocation<'a> {
    pub fn new(caches: &'a Caches, mocks: Mocks, original_dir: &'a str) -> Self {
        Self { caches, mocks, original_dir, fed_back: &[] }
    }
}
