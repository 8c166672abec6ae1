//! The workspace that a unit is run in.

use super::Deployment;
use crate::reach::{BlindSpot, BlindSpotCause};
use crate::value::{Marks, OriginKind, Type, Unknown, Value};
use crate::vfs::path;
use crate::world::{Run, WORKSPACE_VARIABLE};

impl Deployment<'_> {
    pub fn workspace(&self, run: &mut Run) -> Value {
        self.selected_workspace(run).unwrap_or_else(|| "default".into())
    }

    /// None if nothing selects one.
    pub fn selected_workspace(&self, run: &mut Run) -> Option<Value> {
        self.named_workspace(run).or_else(|| self.workspace_of_hook()).or_else(|| self.stored_workspace(run))
    }

    /// `terraform.workspace`. Only a workspace that is named is the one that every run is in.
    pub(super) fn workspace_in_module(&self, run: &mut Run) -> Value {
        if self.named_workspace(run).is_none() {
            run.blind_spot(BlindSpot::new(BlindSpotCause::Workspace, "terraform.workspace"));
            if run.is_open || (self.is_undecided && self.selected_workspace(run).is_none()) {
                return Unknown::source(OriginKind::Input, "terraform.workspace", Type::String, &[]).not_null().into();
            }
        }
        self.workspace(run)
    }

    pub(super) fn named_workspace(&self, run: &mut Run) -> Option<Value> {
        self.env(run, &run.world.setup.command, WORKSPACE_VARIABLE).filter(|name| name.as_text() != Some(""))
    }

    /// An unknown, which is the same for hooks that end in the same word.
    fn workspace_of_hook(&self) -> Option<Value> {
        let terraform = self.unit.config()?.terraform.as_ref()?;
        let selects = |execute: &&Value| {
            let texts: Vec<String> = execute.members().flat_map(crate::reach::possible_texts).collect();
            let words: Vec<&str> = texts.iter().flat_map(|text| text.split_whitespace()).collect();
            words.windows(2).any(|pair| matches!(pair, ["workspace", "select" | "new"]))
        };
        let hooks = terraform.before_hooks.iter().chain(&terraform.after_hooks);
        let last = hooks.filter_map(|hook| hook.field("execute")).rfind(selects)?.members().last()?.clone();
        Some(Unknown::source(OriginKind::External, "a hook's workspace", Type::String, &[last]).not_null().into())
    }

    /// What `workspace select` has left in the tool's own folder.
    fn stored_workspace(&self, run: &mut Run) -> Option<Value> {
        let dir = self.module_dir().filter(|_| !self.runs_in_cache())?;
        let moved = self.env(run, &run.world.setup.command, "TF_DATA_DIR");
        let data_dir = moved.as_ref().and_then(Value::as_text).filter(|it| !it.is_empty()).unwrap_or(".terraform");
        let name = run.read_if_there(&path::child(&path::resolve(dir, data_dir), "environment"))?.text().ok()?.trim();
        (!name.is_empty()).then(|| Value::from(name).with_marks(Marks::IGNORED_FILE))
    }
}
