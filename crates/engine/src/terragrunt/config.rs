//! An evaluated configuration: one file's, or a unit's once its includes are merged.
//!
//! Records are objects in the shape that `terragrunt render --json` gives them. Any field may be unknown, and
//! `Value::site` says where it was written.

use super::schema::REMOVED;
use crate::diagnostic::{Fault, FileId, Span};
use crate::value::{MapKind, Str, Value, fixed_key};

/// A labelled block.
#[derive(Clone, Debug)]
pub(crate) struct Named {
    pub name: Str,
    pub span: Option<Span>,
    pub fields: Value,
}

impl Named {
    /// A field, unless it is null.
    pub fn field(&self, name: &str) -> Option<&Value> {
        self.fields.get(name).filter(|value| !value.is_null())
    }

    /// The record with its label as `name`.
    fn labelled(&self) -> Value {
        self.fields.with_fields([("name", Value::normal_string(self.name.clone()))]).with_site(self.span)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Dependency {
    pub block: Named,
    /// The absolute path of the file that `config_path` leads to, if it is enabled, known and there.
    pub target: Option<Str>,
    pub outputs: Option<Value>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Terraform {
    pub copy_lock_file: Option<Value>,
    pub include_in_copy: Option<Value>,
    pub exclude_from_copy: Option<Value>,
    pub before_hooks: Vec<Named>,
    pub after_hooks: Vec<Named>,
    pub error_hooks: Vec<Named>,
    pub extra_arguments: Vec<Named>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Errors {
    pub retry: Vec<Named>,
    pub ignore: Vec<Named>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Config {
    /// The `source` of the `terraform` block.
    pub source: Option<Value>,
    pub terraform: Option<Terraform>,
    pub remote_state: Option<Value>,
    pub generate: Vec<Named>,
    pub inputs: Option<Value>,
    pub locals: Option<Value>,
    /// The locals of those included files that have some for Atlantis, weakest first.
    pub atlantis_locals: Vec<Value>,
    pub dependency: Vec<Dependency>,
    /// The `paths` of the `dependencies` block, as written.
    pub dependencies: Option<Vec<Value>>,
    pub feature: Vec<Named>,
    pub exclude: Option<Value>,
    pub errors: Option<Errors>,
    pub engine: Option<Value>,
    /// The plain top-level attributes that are set.
    pub settings: Vec<(&'static str, Value)>,
    /// The included files.
    pub includes: Vec<FileId>,
    /// Its own file or one of its includes could not be loaded, so anything may be missing.
    pub is_partial: bool,
    /// An error in the includes, locals or dependency blocks, which fails every unit that depends on this one.
    pub early_fault: Option<Fault>,
}

fn by_name<'a>(blocks: impl IntoIterator<Item = &'a Named>, record: impl Fn(&Named) -> Value) -> Value {
    Value::object(blocks.into_iter().map(|block| (block.name.clone(), record(block))).collect())
}

fn or_null(value: &Option<Value>) -> Value {
    value.clone().unwrap_or(Value::NULL)
}

impl Config {
    pub fn setting(&self, name: &str) -> Option<&Value> {
        self.settings.iter().find(|(known, _)| *known == name).map(|(_, value)| value)
    }

    /// What `terragrunt render --json` prints.
    pub fn to_value(&self) -> Value {
        self.shaped(false)
    }

    /// What `read_terragrunt_config` returns, in which dependencies have their outputs.
    pub(super) fn to_value_with_outputs(&self) -> Value {
        self.shaped(true)
    }

    fn shaped(&self, with_outputs: bool) -> Value {
        let dependency = self.dependency.iter().map(|each| (each.block.name.clone(), each.shaped(with_outputs)));
        let paths = self.dependencies.as_ref().map(|paths| Value::record([("paths", Value::tuple(paths.clone()))]));
        let text = |name| Some(self.setting(name).cloned().unwrap_or(Value::normal_string(Str::new())));

        let fields = [
            ("dependencies", Some(or_null(&paths))),
            ("dependency", Some(Value::object(dependency.collect()))),
            ("download_dir", text("download_dir")),
            ("engine", self.engine.clone()),
            ("errors", self.errors.as_ref().map(Errors::shaped)),
            ("exclude", self.exclude.clone()),
            ("feature", Some(by_name(&self.feature, Named::labelled))),
            ("generate", Some(by_name(&self.generate, |block| block.fields.clone().with_site(block.span)))),
            ("iam_assume_role_duration", Some(or_null(&self.setting("iam_assume_role_duration").cloned()))),
            ("iam_assume_role_session_name", text("iam_assume_role_session_name")),
            ("iam_role", text("iam_role")),
            ("iam_web_identity_token", text("iam_web_identity_token")),
            ("inputs", Some(or_null(&self.inputs))),
            ("locals", Some(or_null(&self.locals))),
            ("prevent_destroy", self.setting("prevent_destroy").cloned()),
            ("remote_state", self.remote_state.clone()),
            ("terraform", self.terraform.as_ref().map(|terraform| terraform.shaped(&self.source))),
            ("terraform_binary", text("terraform_binary")),
            ("terraform_version_constraint", text("terraform_version_constraint")),
            ("terragrunt_version_constraint", text("terragrunt_version_constraint")),
        ];
        let mut entries: Vec<(Str, Value)> = Vec::with_capacity(fields.iter().filter(|it| it.1.is_some()).count());
        entries.extend(fields.into_iter().filter_map(|(name, value)| Some((fixed_key(name), value?))));
        let shaped = Value::ordered(MapKind::Object, entries);
        if self.settings.is_empty() {
            return shaped;
        }
        shaped.with_fields(REMOVED.iter().filter_map(|((name, ..), _)| Some((*name, self.setting(name)?.clone()))))
    }
}

impl Terraform {
    fn shaped(&self, source: &Option<Value>) -> Value {
        Value::ordered_record([
            ("after_hook", by_name(&self.after_hooks, Named::labelled)),
            ("before_hook", by_name(&self.before_hooks, Named::labelled)),
            ("copy_terraform_lock_file", or_null(&self.copy_lock_file)),
            ("error_hook", by_name(&self.error_hooks, Named::labelled)),
            ("exclude_from_copy", or_null(&self.exclude_from_copy)),
            ("extra_arguments", by_name(&self.extra_arguments, Named::labelled)),
            ("include_in_copy", or_null(&self.include_in_copy)),
            ("source", or_null(source)),
        ])
    }
}

impl Errors {
    fn shaped(&self) -> Value {
        let listed =
            |blocks: &[Named]| (!blocks.is_empty()).then(|| Value::tuple(blocks.iter().map(Named::labelled).collect()));
        Value::record(
            listed(&self.ignore)
                .map(|ignore| ("ignore", ignore))
                .into_iter()
                .chain([("retry", or_null(&listed(&self.retry)))]),
        )
    }
}

impl Dependency {
    fn shaped(&self, with_outputs: bool) -> Value {
        let fields = self
            .block
            .fields
            .entries()
            .map(|(name, value)| (if name == "skip_outputs" { "skip" } else { name }, value.clone()));
        let outputs = self.outputs.clone().filter(|_| with_outputs);
        let name = Value::normal_string(self.block.name.clone());
        Value::record(fields.chain([("inputs", Value::NULL), ("name", name), ("outputs", or_null(&outputs))]))
            .with_site(self.block.span)
    }
}
