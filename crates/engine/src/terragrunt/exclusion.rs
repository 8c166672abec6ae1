//! What a unit's own configuration says on whether it runs.

use super::Config;
use crate::value::OriginKind;
use crate::versions::{Behaviour, Versions};

impl Config {
    /// Whether Terragrunt neither plans nor applies the unit. One that `is_run_alone` is not in a queue.
    pub fn never_runs(&self, versions: &Versions, is_run_alone: bool) -> bool {
        self.is_skipped(versions) || (self.is_excluded() && (!is_run_alone || self.exclude_flag("no_run")))
    }

    /// Whether the command, or an environment variable that is not known, may decide that it runs.
    pub fn may_run_otherwise(&self) -> bool {
        let mut conditions = self.exclude.iter().chain(self.setting("skip"));
        self.is_partial
            || conditions.any(|it| it.comes_from(OriginKind::Environment) || it.comes_from(OriginKind::Input))
    }

    pub fn excludes_dependencies(&self) -> bool {
        self.is_excluded() && self.exclude_flag("exclude_dependencies")
    }

    /// In older versions a parent set `skip` to keep only itself from running.
    fn is_skipped(&self, versions: &Versions) -> bool {
        let Some(skip) = self.setting("skip").filter(|skip| skip.as_bool() == Some(true)) else { return false };
        let is_own = skip.site().is_some_and(|site| !self.includes.contains(&site.file));
        versions.may_have(Behaviour::SkipAttribute) && (is_own || !versions.may_lack(Behaviour::InheritedSkip))
    }

    fn is_excluded(&self) -> bool {
        let actions = self.exclude.as_ref().and_then(|block| block.get("actions"));
        let has = |action| actions.is_some_and(|list| list.members().any(|it| it.as_text() == Some(action)));
        self.exclude_flag("if") && (has("all") || has("all_except_output") || (has("plan") && has("apply")))
    }

    fn exclude_flag(&self, name: &str) -> bool {
        self.exclude.as_ref().and_then(|block| block.get(name)?.as_bool()) == Some(true)
    }
}
