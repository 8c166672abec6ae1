//! Puts each action of a plan in doubt that rests on something unseen.

use super::Difference;
use super::resources::Forecast;
use super::side::Side;
use crate::address::Address;
use crate::hashing::{HashMap, HashSet};
use crate::plan::{Action, Cause, Plan, Reason};
use crate::reach::BlindSpotCause;
use crate::terraform::{Family, Instance, SettingKey, SettingKind};
use crate::tree::Deployment;
use crate::value::Str;

/// Whether the plan has already followed what the change of a provider does to an instance.
type Spared<'a> = &'a dyn Fn(&SettingKey, &Instance) -> bool;

impl Forecast<'_> {
    /// `settings` are those that differ.
    pub(super) fn doubt(
        &self,
        plan: &mut Plan,
        deployment: &Deployment,
        difference: &Difference,
        (settings, spared): (&[SettingKey], Spared),
    ) {
        self.doubt_existence(plan);
        self.doubt_under_changed_providers(plan, settings, spared);
        self.doubt_under_new_versions(plan, deployment, settings);
        self.doubt_behind_blind_spots(plan, difference);
    }

    /// Only two complete sides can show that something comes or goes, and only if no default decides it.
    fn doubt_existence(&self, plan: &mut Plan) {
        let is_partial = !self.is_first && (self.new.meaning.prior.is_partial || plan.evaluation.is_partial);
        let uncounted = |side: &Side| {
            let assumes = side.blind_spots.iter().any(|spot| spot.cause.is_assumption() && spot.cause.is_gap());
            side.open.as_ref().filter(|_| assumes).map(|open| open.prior.uncounted()).unwrap_or_default()
        };
        let (old, new) = (uncounted(self.old), uncounted(self.new));
        plan.doubt(&|step| {
            let is_open = match step.action {
                Action::Create => is_partial || old.covers(&step.address),
                Action::Delete => is_partial || new.covers(&step.address),
                _ => false,
            };
            is_open.then(|| Cause::new(Reason::Unlisted, &step.address))
        });
    }

    /// A provider's region or default tags reach its resources through no argument.
    fn doubt_under_changed_providers(&self, plan: &mut Plan, settings: &[SettingKey], spared: Spared) {
        let is_used = |key: &&SettingKey| {
            let is_on_both =
                self.old.meaning.settings.contains_key(*key) && self.new.meaning.settings.contains_key(*key);
            key.kind == SettingKind::Provider && (is_on_both || !key.name.contains('.'))
        };
        let changed: Vec<&SettingKey> = settings.iter().filter(is_used).collect();
        let reassigned = settings.iter().filter(|key| key.kind == SettingKind::ChosenProvider);
        let reassigned: HashSet<&Str> = reassigned.map(|key| &key.owner).collect();
        let reaching = |instance: &Instance| {
            let resource = &instance.resource;
            let used = resource.provider.as_deref().or(resource.kind.split('_').next()).unwrap_or_default();
            // A call may hand any configuration of a provider to its module.
            let local_name = |provider: &'_ str| Str::from(provider.split('.').next().unwrap_or_default());
            let reaches = |provider: &&str| {
                *provider == used
                    || (Address(&instance.address).modules().next().is_some()
                        && local_name(provider) == local_name(used))
            };
            let provider =
                changed.iter().filter(|key| !spared(key, instance)).map(|key| key.name.as_str()).find(reaches);
            let provider = provider.or(reassigned.contains(&instance.address).then_some(used));
            provider.filter(|_| instance.family() == Family::Other).map(|it| (instance.address.clone(), Str::from(it)))
        };
        let modules =
            plan.evaluation.unread.iter().filter_map(|it| Some((it.address.clone(), changed.first()?.name.clone())));
        let doubted: HashMap<Str, Str> = plan.evaluation.instances.iter().filter_map(reaching).chain(modules).collect();
        plan.doubt(&|step| {
            let provider = doubted.get(&step.address).filter(|_| step.action == Action::NoOp)?;
            Some(Cause::new(Reason::Provider, provider))
        });
    }

    /// One folder that stands for two versions of a module cannot show what the new one does.
    fn doubt_under_new_versions(&self, plan: &mut Plan, deployment: &Deployment, settings: &[SettingKey]) {
        let is_whole = deployment.is_unversioned && settings.contains(&SettingKey::new(SettingKind::Block, "source"));
        let is_bumped = |key: &&SettingKey| {
            key.kind == SettingKind::ModuleSource && plan.evaluation.unversioned.contains(&key.owner)
        };
        let modules: Vec<&Str> = settings.iter().filter(is_bumped).map(|key| &key.owner).collect();
        plan.doubt(&|step| {
            let is_inside = is_whole || modules.iter().any(|module| Address(&step.address).is_within(module));
            (step.action == Action::NoOp && is_inside)
                .then(|| Cause::new(Reason::Unseen, "the new version of its module"))
        });
    }

    fn doubt_behind_blind_spots(&self, plan: &mut Plan, difference: &Difference) {
        for hit in &difference.hits {
            let name = hit.files.first().map_or("a value that the files do not give", String::as_str);
            let mut doubted: HashSet<String> = HashSet::default();
            if hit.cause.is_assumption() && hit.files.is_empty() {
                let (old, new) = (&self.old.meaning_in(true).prior, &self.new.meaning_in(true).prior);
                let differing: Vec<&Str> = old.differing(new, &self.comparison.hasher).collect();
                doubted.extend(differing.iter().map(|address| Address(address).without_keys()));
                plan.add_unlisted(differing, &Cause::new(Reason::Unseen, name));
            }
            let is_opener = |address: &str| {
                hit.subjects.iter().any(|it| {
                    address.strip_suffix(it.as_str()).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
                })
            };
            // Any resource may be behind the other blind spots, which is only worth saying where all are listed.
            let is_anywhere = self.comparison.all && doubted.is_empty() && hit.cause != BlindSpotCause::OpenedFiles;
            plan.doubt(&|step| {
                let block = Some(step)
                    .filter(|step| step.action == Action::NoOp)
                    .map(|step| Address(&step.address).without_keys())?;
                let is_doubted = is_anywhere
                    || doubted.contains(&block)
                    || (hit.cause == BlindSpotCause::OpenedFiles && is_opener(&block));
                is_doubted.then(|| Cause::new(Reason::Unseen, name))
            });
        }
    }
}
