//! Findings about a unit's module and its replacement triggers.

use std::sync::Arc;

use crate::diagnostic::{codes, fault};
use crate::plan::{Action, Plan, Prior, holds_data};
use crate::terraform::{Detail, Evaluation};
use crate::tree::{Deployment, Session};
use crate::triggers;
use crate::value::Masking;
use crate::world::Run;

pub(super) fn check(run: &mut Run, session: &Session, deployment: &Deployment) -> Arc<Evaluation> {
    // Findings are kept between answers, of which some are posted.
    let (caches, masking) = (&session.caches.terraform, Masking::SensitiveAndEnvironment);
    let evaluation = deployment.model(run, session, Detail::Values, masking);
    triggers::report_missing_targets(run, &evaluation, &Prior::default());
    deployment.report_missing_module(run, caches);
    deployment.report_refusals(run, &evaluation);
    triggers::report_flaws(run, &evaluation);
    let Some(plan) = Plan::steady(run, caches, deployment, masking, &evaluation) else { return evaluation };
    let causes = plan.causes(run, &|_, _, _| None);
    plan.report_prevented(run, &|index| format!("on every apply, {}", plan.explain(index, &causes)));
    for instance in plan.evaluation.instances.iter().filter(|it| holds_data(&it.resource.kind) && !it.prevents_destroy)
    {
        if let Some(index) =
            plan.index_of(&instance.address).filter(|index| plan.steps[*index].action == Action::Replace)
        {
            let address = &instance.address;
            let fault = fault!(codes::REPLACED_EVERY_APPLY, "{address} is replaced on every apply, and loses its data");
            run.report(fault.note(plan.explain(index, &causes)).at(instance.resource.span));
        }
    }
    evaluation
}
