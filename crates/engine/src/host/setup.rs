//! How the real tools would be started.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::limits::Limits;
use crate::value::Value;
use crate::versions::{ChosenBy, Program, Releases, Tool, Versions};

/// What a column number counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Columns {
    /// Unicode code points.
    #[default]
    Characters,
    /// UTF-16 code units, as editors and JavaScript count.
    Utf16,
}

/// What to evaluate and in which surroundings. Paths are those of the file system given to the engine.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Setup {
    /// The folder whose units are evaluated. Paths in answers are relative to it.
    pub dir: String,
    /// Nothing outside this folder is read. The default is `repo_root`. Outside git it is `dir`, or the outermost folder
    /// above it that holds parent configuration or modules.
    pub root: Option<String>,
    /// What `get_repo_root()` returns. The default is `root`, or else `/` for files in memory, or else the git work
    /// tree around `dir`. With none of these it is unknown.
    pub repo_root: Option<String>,
    /// The environment, for `get_env`, `TF_VAR_*`, the backends and Terragrunt's own settings.
    pub env: BTreeMap<String, String>,
    /// What `get_terraform_command()` returns.
    pub command: String,
    /// The tool that is run, by Terragrunt or directly.
    pub tool: Tool,
    /// The release of each program, such as `1.11.5`, or its series, such as `1.11`. It counts over
    /// `GRUNTLE_TERRAGRUNT_VERSION` and its kin in `env`, and those count over all files.
    pub versions: BTreeMap<Program, String>,
    /// Only the deployments of this `environment` of the project file count.
    pub environment: Option<String>,
    /// As `-var-file`, weakest first. Each is sought from a unit's folder and then from `dir`, and goes to every unit
    /// for which it is found.
    pub var_files: Vec<String>,
    /// As `-var`, for every unit whose module declares the variable.
    pub vars: BTreeMap<String, String>,
    /// The workspace of every unit whose `environment` names none.
    pub workspace: Option<String>,
    /// What `get_platform()` returns.
    pub platform: String,
    /// Values for Terragrunt's `feature` flags, as on its command line.
    pub features: BTreeMap<String, String>,
    /// The real outputs of units, each an object, by the unit's path.
    pub outputs: BTreeMap<String, Value>,
    /// Local folders that stand for remote sources, by the source without its `//` subfolder. A git clone is read at
    /// each version. With a `?ref=` or `?version=`, the folder stands for that version alone.
    pub source_map: BTreeMap<String, String>,
    /// The folder that `gruntle fetch` has filled with remote modules.
    pub store: Option<String>,
    /// Bounds on the input.
    pub limits: Limits,
    /// How many units are evaluated at once. The default is one per core.
    pub threads: Option<u16>,
    /// What column numbers count.
    pub columns: Columns,
}

impl Default for Setup {
    fn default() -> Self {
        Self::new("/")
    }
}

impl Setup {
    /// Evaluates the units in and below `dir`, as `plan` would with an empty environment.
    pub fn new(dir: impl Into<String>) -> Self {
        Self {
            dir: dir.into(),
            root: None,
            repo_root: None,
            env: BTreeMap::new(),
            command: "plan".to_owned(),
            tool: Tool::default(),
            versions: BTreeMap::new(),
            environment: None,
            var_files: Vec::new(),
            vars: BTreeMap::new(),
            workspace: None,
            platform: "linux".to_owned(),
            features: BTreeMap::new(),
            outputs: BTreeMap::new(),
            source_map: BTreeMap::new(),
            store: None,
            limits: Limits::default(),
            threads: None,
            columns: Columns::default(),
        }
    }
}

impl Setup {
    /// Each version that is given, as it is written.
    pub(crate) fn pins(&self) -> impl Iterator<Item = (Program, &str, ChosenBy)> {
        Program::ALL.into_iter().filter_map(|program| {
            let variable = self.env.get(program.variable()).filter(|text| !text.is_empty());
            let given = self.versions.get(&program).map(|text| (program, text.as_str(), ChosenBy::Setup));
            given.or(variable.map(|text| (program, text.as_str(), ChosenBy::Environment)))
        })
    }

    /// What is known of the programs before any file is read.
    pub(crate) fn pinned_versions(&self) -> Versions {
        let mut versions = Versions::default();
        versions.choose_tool(self.tool, ChosenBy::Setup);
        for (program, text, by) in self.pins() {
            Releases::of_pin(text).into_iter().for_each(|releases| versions.pin(program, releases, by));
        }
        versions
    }
}
