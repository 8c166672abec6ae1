//! What the old version's state makes of the new configuration: failures and outcomes that take both sides to see.

use crate::diagnostic::{codes, fault};
use crate::hashing::HashSet;
use crate::plan::{Action, Plan, Providers};
use crate::terraform::{Encryption, Evaluation, Refactoring, is_within, without_keys};
use crate::tree::Deployment;
use crate::value::Str;
use crate::versions::{Behaviour, Versions};
use crate::world::Run;

/// What an apply leaves in the state besides the objects.
pub(super) struct Legacy {
    encryption: Option<Encryption>,
    /// The instances that have `destroy = false`.
    kept: HashSet<Str>,
}

/// None where Terragrunt writes the settings, which are not among the module's files.
fn encryption(deployment: &Deployment, evaluation: &Evaluation) -> Option<Encryption> {
    let block = deployment.unit.config().and_then(|config| config.remote_state.as_ref());
    evaluation.encryption().filter(|_| block.and_then(|block| block.get("encryption")).is_none_or(|it| it.is_null()))
}

impl Legacy {
    pub fn of(deployment: &Deployment, evaluation: &Evaluation) -> Self {
        let kept = evaluation.instances.iter().filter(|instance| instance.resource.lifecycle.forgets);
        Self { encryption: encryption(deployment, evaluation), kept: kept.map(|it| it.address.clone()).collect() }
    }

    pub fn report_lockout(&self, run: &mut Run, deployment: &Deployment, plan: &Plan) {
        let both = self.encryption.as_ref().zip(encryption(deployment, &plan.evaluation));
        both.and_then(|(old, new)| new.lockout(old)).into_iter().for_each(|fault| run.report(fault));
    }

    /// Turns deleting into forgetting where the state remembers `destroy = false` and no `removed` block overrules it.
    pub fn spare_kept(&self, run: &mut Run, plan: &mut Plan) {
        let Plan { steps, evaluation, .. } = plan;
        let is_destroyed = |address: &str| {
            let mut blocks = evaluation
                .modules
                .iter()
                .flat_map(|(prefix, module)| module.refactorings().map(move |refactoring| refactoring.under(prefix)));
            blocks.any(|block| {
                matches!(block, Refactoring::Destroyed(from) if is_within(&without_keys(address), &without_keys(&from)))
            })
        };
        for step in steps.iter_mut().filter(|step| step.action == Action::Delete && self.kept.contains(&step.address)) {
            if is_destroyed(&step.address) || !run.may_have(Behaviour::ForgetsFromState) {
                continue;
            }
            step.action = Action::Forget;
            if run.may_lack(Behaviour::ForgetsFromState) {
                step.action = Action::Unknown;
                let (address, tools) = (&step.address, Versions::having(Behaviour::ForgetsFromState));
                run.report(fault!(
                    codes::VERSION_DEPENDENT,
                    "{address} is left in place by {tools}, and deleted by other tools and versions"
                ));
            }
        }
    }
}

/// Reports each object that is to be deleted with a `provider` block that is gone.
pub(super) fn report_orphans(run: &mut Run, plan: &Plan, old: &Providers, new: &Providers) {
    let mut told = HashSet::default();
    for step in plan.steps.iter().filter(|step| step.action == Action::Delete) {
        if let Some(key) = old.gone_from(new, &step.address, &step.kind).filter(|key| told.insert(key.clone())) {
            let fault =
                fault!(codes::PROVIDER_REMOVED, "{} cannot be deleted, since {key} is removed too", step.address);
            run.report(fault.help("remove the resources first, and the `provider` block after an apply".to_owned()));
        }
    }
}
