//! What Terragrunt, `init` or `plan` would refuse in a unit whose expressions all have values.

use super::{Deployment, Place};
use crate::diagnostic::{Anchor, codes, fault};
use crate::terraform::{Caches, Encryption, Evaluation};
use crate::terragrunt::{Config, Named};
use crate::tree::versions;
use crate::value::Value;
use crate::versions::Behaviour;
use crate::workdir::LOCK_FILE;
use crate::world::Run;

/// The names under which a hook runs before Terragrunt looks at the module's files.
const EARLY_COMMANDS: [&str; 2] = ["init-from-module", "terragrunt-read-config"];

/// Whether some member of a list is unknown, or is a text that `wanted` accepts.
fn may_hold(list: Option<&Value>, wanted: impl Fn(&str) -> bool) -> bool {
    list.is_some_and(|list| list.is_unknown() || list.members().any(|it| it.as_text().is_none_or(&wanted)))
}

impl Deployment<'_> {
    fn hooks(&self) -> impl Iterator<Item = &Named> {
        let block = self.unit.config().and_then(|config| config.terraform.as_ref());
        block.into_iter().flat_map(|block| block.before_hooks.iter().chain(&block.after_hooks))
    }

    /// Whether a hook may add files before Terragrunt checks that there is a module and a backend block.
    pub fn has_early_hooks(&self) -> bool {
        self.hooks().any(|hook| may_hold(hook.field("commands"), |command| EARLY_COMMANDS.contains(&command)))
    }

    pub fn report_refusals(&self, run: &mut Run, evaluation: &Evaluation) {
        evaluation.refusals.iter().for_each(|fault| run.report(fault.clone()));
        evaluation.report_invalid_moves(run);
        versions::report_broken_pins(run, self.unit.config(), evaluation);
        self.encryption(run, evaluation).into_iter().flat_map(|it| it.faults).for_each(|fault| run.report(fault));
        if let Some(file) = self.folder.real_file(run, LOCK_FILE).filter(|_| !self.may_renew_lock(run)) {
            evaluation.report_lock_mismatches(run, &file);
        }
    }

    /// None if the files do not show it whole.
    pub fn encryption(&self, run: &mut Run, evaluation: &Evaluation) -> Option<Encryption> {
        let block = self.unit.config().and_then(|config| config.remote_state.as_ref());
        let field = |name| block.and_then(|block| block.get(name)).filter(|it| !it.is_null());
        let encryption = match field("encryption").zip(field("generate")) {
            Some((settings, _)) => evaluation.encryption()?.with_generated(settings)?,
            None => evaluation.encryption()?,
        };
        // What is in the variable is merged over the files. Most units have no encryption, and need not ask.
        let is_overridden = encryption.is_declared() && self.env(run, "plan", "TF_ENCRYPTION").is_some();
        (!is_overridden).then_some(encryption)
    }

    /// Whether a hook may add files before `init` looks for child modules.
    pub(super) fn has_init_hooks(config: &Config) -> bool {
        let mut hooks = config.terraform.iter().flat_map(|block| block.before_hooks.iter().chain(&block.after_hooks));
        hooks.any(|hook| may_hold(hook.field("commands"), |it| it == "init" || EARLY_COMMANDS.contains(&it)))
    }

    fn may_renew_lock(&self, run: &mut Run) -> bool {
        let upgrades = |text: &str| text.contains("-upgrade");
        let lines = ["TF_CLI_ARGS", "TF_CLI_ARGS_init"].map(|name| self.env(run, "init", name));
        lines.iter().flatten().any(|line| line.as_text().is_none_or(upgrades))
            || self.extra_arguments("init").any(|block| may_hold(block.field("arguments"), upgrades))
            || self.hooks().any(|hook| may_hold(hook.field("execute"), |it| upgrades(it) || it.contains("lock")))
    }

    pub fn report_missing_module(&self, run: &mut Run, caches: &Caches) {
        let (Some(config), Some(dir)) = (self.unit.config(), self.module_dir()) else { return };
        let generates_backend = config.remote_state.as_ref().is_some_and(|block| {
            block.is_unknown() || block.get("generate").is_some_and(|generate| !generate.is_null())
        });
        let may_not_run = config.exclude.is_some() || config.setting("skip").is_some();
        if !self.visible_module(run, caches).is_empty()
            || generates_backend
            || may_not_run
            || self.has_early_hooks()
            || self.unit.record.has_errors()
        {
            return;
        }
        let fault = match self.place {
            Place::Own if !run.may_have(Behaviour::SkipsEmptyUnits) => {
                fault!(codes::NO_MODULE, "this unit has neither a `source` nor a module of its own")
                    .help("if the file is only there to be read or included, give it another name".to_owned())
                    .at(self.unit.file.and_then(|file| Anchor::File(file).span(Default::default())))
            }
            // An empty folder is likely a submodule that is not checked out.
            Place::Local if run.list(dir).is_ok_and(|entries| !entries.is_empty()) => {
                let site = config.source.as_ref().and_then(Value::site);
                fault!(codes::NO_MODULE, "the folder that `source` names holds no module").at(site)
            }
            _ => return,
        };
        run.report(fault);
    }

    /// The same unit under the versions that make no copy of it, if those may be in use and are not assumed.
    pub fn in_place(&self, run: &mut Run) -> Option<Self> {
        (self.folder.may_run_in_place && self.runs_in_cache()).then(|| {
            let mut deployment = Self::load(run, self.unit);
            deployment.folder.copied = None;
            deployment
        })
    }
}
