//! What the old version's state makes of the new configuration: failures and outcomes that take both sides to see.

use crate::address::Address;
use crate::diagnostic::{Severity, codes, fault};
use crate::hashing::HashSet;
use crate::plan::{Action, Plan, Providers};
use crate::terraform::{Encryption, Evaluation, Refactoring};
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

impl Legacy {
    pub fn of(run: &mut Run, deployment: &Deployment, evaluation: &Evaluation) -> Self {
        let kept = evaluation.instances.iter().filter(|instance| instance.resource.lifecycle.forgets);
        Self { encryption: deployment.encryption(run, evaluation), kept: kept.map(|it| it.address.clone()).collect() }
    }

    pub fn report_lockout(&self, run: &mut Run, deployment: &Deployment, plan: &Plan) {
        let both = self.encryption.as_ref().zip(deployment.encryption(run, &plan.evaluation));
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
                matches!(block, Refactoring::Destroyed(from) if Address(&Address(address).without_keys()).is_within(&Address(&from).without_keys()))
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

/// Makes unknown what becomes of the objects in a `removed` block with no `destroy`, if either tool may be in use.
pub(super) fn doubt_bare_removals(run: &mut Run, plan: &mut Plan) {
    let modules = plan.evaluation.modules.iter();
    let removed: Vec<String> = modules
        .flat_map(|(prefix, module)| {
            module.bare_removals().map(move |from| Address(&[prefix.as_str(), from].concat()).without_keys())
        })
        .collect();
    if removed.is_empty() || !(run.may_have(Behaviour::RemovedDestroys) && run.may_lack(Behaviour::RemovedDestroys)) {
        return;
    }
    for step in plan.steps.iter_mut().filter(|step| matches!(step.action, Action::Delete | Action::Forget)) {
        if removed.iter().any(|from| Address(&Address(&step.address).without_keys()).is_within(from)) {
            step.action = Action::Unknown;
            let fault = fault!(
                codes::VERSION_DEPENDENT,
                "{} is deleted by Terraform, and left in place by OpenTofu",
                step.address
            );
            run.report(fault.help("set `destroy` in the `lifecycle` of its `removed` block".to_owned()));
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
            // It is not known whether there is such an instance.
            let fault = if Address(&step.address).uncounted_block().is_some() {
                fault.with_severity(Severity::Warning)
            } else {
                fault
            };
            run.report(fault.help("remove the resources first, and the `provider` block after an apply".to_owned()));
        }
    }
}
