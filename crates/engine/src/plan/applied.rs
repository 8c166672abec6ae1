//! The resources of a unit as an apply leaves them.

use super::change::Renewal;
use super::comparison::attributes;
use super::symbols::Moment;
use super::{Action, Knowledge, Plan, Verdict};
use crate::terraform::{Attributes, Instance, Mode, Resolver, Resource, settled};
use crate::value::{Secrets, Value};
use crate::world::Run;

pub(crate) struct AfterApply<'a> {
    pub knowledge: Knowledge<'a>,
    /// The plan that was applied. Without one, nothing has just changed.
    pub plan: Option<&'a Plan>,
}

impl Resolver for AfterApply<'_> {
    fn secrets(&self) -> Option<&Secrets> {
        self.knowledge.secrets
    }

    fn concealed(&self, resource: &Resource, arguments: Value) -> Value {
        self.knowledge.concealed(resource, arguments)
    }

    fn resolve(&mut self, run: &mut Run, instance: &Instance) -> Attributes {
        if instance.resource.mode != Mode::Managed {
            return self.knowledge.read(run, instance);
        }
        let Some(step) = self.plan.and_then(|plan| plan.step(&instance.address)) else {
            let (address, arguments) = (&instance.address, &settled(&instance.arguments, &instance.address));
            let when = (&Renewal::all(Verdict::No), Moment::Applied);
            let known = self.knowledge.attributes(run, (instance, address), [arguments; 2], when);
            return known.unwrap_or_else(|| instance.applied(address, arguments));
        };
        let origin = step.moved_from.as_ref().unwrap_or(&instance.address);
        // What the plan had to leave open is known by now, and what it ignored is as it was.
        let arguments = match step.comparison.as_ref().filter(|_| step.action != Action::Replace) {
            Some(comparison) => {
                let differing = comparison.differences.iter().filter(|it| it.verdict != Verdict::No);
                let applied = differing.map(|it| (it.name.as_str(), instance.arguments.get(&it.name).cloned()));
                comparison.planned.with_fields(applied.map(|(name, value)| (name, value.unwrap_or(Value::NULL))))
            }
            None => instance.arguments.clone(),
        };
        let old = step.comparison.as_ref().map_or(Value::NULL, |it| it.old.clone());
        let known =
            self.knowledge.attributes(run, (instance, origin), [&old, &arguments], (&step.renewal, Moment::Applied));
        known.unwrap_or_else(|| attributes(instance, origin, &arguments, &step.renewal.after_apply(instance.family())))
    }
}
