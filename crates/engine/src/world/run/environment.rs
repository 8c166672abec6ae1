//! One way of running a unit, as an `environment` block of the project file describes it.

use super::{Record, Setting};
use crate::value::{Str, Value};

pub(crate) const WORKSPACE_VARIABLE: &str = "TF_WORKSPACE";
/// Among the variables of a record, it stands for all whose names start so.
pub(crate) const INPUT_PREFIX: &str = "TF_VAR_";

/// An argument that is absent is not said, and an empty one says that there is nothing.
pub(crate) struct Environment {
    pub name: Str,
    /// An object of environment variables, which win over the shell's. The workspace is among them.
    pub variables: Value,
    /// An object of Terragrunt's feature flags, as text.
    pub features: Value,
    pub aws_account_id: Option<Value>,
    /// An object of what `run_cmd` prints, by its words joined with spaces.
    pub commands: Value,
    /// Absolute paths, weakest first.
    pub var_files: Option<Vec<Value>>,
    pub vars: Option<Value>,
    /// Absolute paths, weakest first.
    pub backend_files: Option<Vec<Value>>,
    pub backend_config: Option<Value>,
    pub atlantis_workflow: Option<Str>,
}

impl Environment {
    /// Whether work that left `record` may come out otherwise here than with no environment.
    pub(super) fn affects(&self, record: &Record) -> bool {
        let is_set = |setting: Setting| setting.names().iter().any(|name| self.variables.get(name).is_some());
        let sets = |name: &Str| match name.as_str() {
            INPUT_PREFIX => self.variables.entries().any(|(set, _)| set.starts_with(INPUT_PREFIX)),
            name => self.variables.get(name).is_some(),
        };
        record.asks_outside || record.variables.iter().any(sets) || is_set(Setting::Config)
    }

    /// The result of an impure call, if the block gives it.
    pub(super) fn answer(&self, function: &str, args: &[Value]) -> Option<Value> {
        match function {
            "get_aws_account_id" => self.aws_account_id.clone(),
            "run_cmd" => {
                let words = args.iter().filter_map(Value::as_text).skip_while(|it| it.starts_with("--terragrunt-"));
                self.commands.get(&words.collect::<Vec<_>>().join(" ")).cloned()
            }
            _ => None,
        }
    }

    pub fn workspace(&self) -> Option<&str> {
        self.variables.get(WORKSPACE_VARIABLE)?.as_text()
    }
}
