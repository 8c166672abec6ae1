//! The names of what a unit says besides its variables and its resources' arguments.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::value::Str;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct SettingKey {
    /// The address of the resource or module that has it; empty for the root module and the unit.
    #[serde(default, skip_serializing_if = "Str::is_empty")]
    pub owner: Str,
    pub kind: SettingKind,
    #[serde(default, skip_serializing_if = "Str::is_empty")]
    pub name: Str,
}

/// Snapshots store these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum SettingKind {
    /// A `provider` block, by its name and alias.
    Provider,
    /// A `backend` or `cloud` block, by its type.
    Backend,
    /// The blocks or the attribute of this name, in a module or in Terragrunt's configuration.
    Block,
    Output,
    /// That an output is sensitive.
    SensitiveOutput,
    /// The defaults that a variable's declaration fills into a value that is not known.
    VariableDefaults,
    /// The arguments of a data source.
    Arguments,
    /// The `provider` argument of a resource.
    ChosenProvider,
    Provisioner,
    Lifecycle,
    ActionTrigger,
    /// The `providers` argument of a module call.
    PassedProviders,
    /// The `count` or `for_each` of a module call, where it is not known.
    Repetition,
    /// The source and version of a remote module that was read.
    ModuleSource,
    /// Inputs and variable files of which not even the names are known.
    UnknownInputs,
    /// A file that `generate` writes and no evaluation covers, by its path.
    Generated,
    /// A `generate` block whose path is unknown or absolute, by its label.
    GeneratedElsewhere,
    /// A file or folder that no evaluation covers, by its path.
    File,
    /// The files that a variable names to a module that is not read.
    NamedFiles,
}

impl SettingKey {
    /// One of the unit or of its root module.
    pub fn new(kind: SettingKind, name: impl Into<Str>) -> Self {
        Self { owner: Str::new(), kind, name: name.into() }
    }

    pub fn owned_by(self, owner: impl Into<Str>) -> Self {
        Self { owner: owner.into(), ..self }
    }
}

/// As answers name it: `source`, `provider.aws`, `module.app.aws_instance.this.lifecycle`.
impl fmt::Display for SettingKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { owner, kind, name } = self;
        if !owner.is_empty() {
            write!(f, "{owner}.")?;
        }
        match kind {
            SettingKind::Provider => write!(f, "provider.{name}"),
            SettingKind::Backend => write!(f, "backend.{name}"),
            SettingKind::Block | SettingKind::File => f.write_str(name),
            SettingKind::Output => write!(f, "output.{name}"),
            SettingKind::SensitiveOutput => write!(f, "output.{name}.sensitive"),
            SettingKind::VariableDefaults => write!(f, "var.{name}.type"),
            SettingKind::Arguments => f.write_str("arguments"),
            SettingKind::ChosenProvider => f.write_str("provider"),
            SettingKind::Provisioner => f.write_str("provisioner"),
            SettingKind::Lifecycle => f.write_str("lifecycle"),
            SettingKind::ActionTrigger => f.write_str("lifecycle.action_trigger"),
            SettingKind::PassedProviders => f.write_str("providers"),
            SettingKind::Repetition => f.write_str("for_each"),
            SettingKind::ModuleSource => f.write_str("source"),
            SettingKind::UnknownInputs => f.write_str("inputs"),
            SettingKind::Generated | SettingKind::GeneratedElsewhere => write!(f, "generate.{name}"),
            SettingKind::NamedFiles => write!(f, "files named by var.{name}"),
        }
    }
}
