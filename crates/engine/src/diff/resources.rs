//! The plan of one unit, with each action in doubt that rests on something unseen.

use super::side::digest_of_feed;
use super::{Comparison, Difference, Held, MASKING, Side};
use crate::diagnostic::Fault;
use crate::reach::BlindSpotCause;
use crate::terraform::{Detail, Family, Feed, Instance, SettingKey, SettingKind, is_within, without_keys};
use crate::tree::{Deployment, Entry, Session};
use crate::triggers::{Action, Cause, Plan, Reason, Step};
use crate::value::Str;
use crate::vfs::path;
use crate::world::{HashMap, HashSet, Run};

pub(crate) struct Explained {
    pub address: Str,
    pub action: Action,
    pub moved_from: Option<Str>,
    pub causes: Vec<Cause>,
    pub explanation: String,
}

pub(super) struct Forecast<'a> {
    pub comparison: &'a Comparison<'a>,
    pub old: &'a Side,
    pub new: &'a Side,
    /// There is no state yet, and `old` is empty.
    pub is_first: bool,
}

pub(super) struct Planned {
    pub is_analysed: bool,
    pub resources: Vec<Explained>,
    pub faults: Vec<Fault>,
}

impl Forecast<'_> {
    pub fn make(&self, session: &Session, entry: &Entry, difference: &Difference) -> Planned {
        let (mut run, caches) = (Run::new(session.world), &session.caches.terraform);
        let (deployment, prior) = (Deployment::load(&mut run, &entry.unit), &self.old.meaning.prior);
        let detail = (Detail::Settings, MASKING);
        let mut plan = Plan::make(&mut run, caches, &deployment, detail, prior.clone(), self.comparison.printer);
        // The evaluation has reported all that a second one can, except for a limit that only this one meets.
        run.record.faults.retain(|fault| !fault.is_recoverable());
        self.doubt_existence(&mut plan);
        self.doubt_under_changed_providers(&mut plan, &difference.settings);
        self.doubt_under_new_versions(&mut plan, &deployment, &difference.settings);
        self.doubt_behind_blind_spots(&mut plan, difference);

        let variables: HashSet<&Str> = difference.variables.iter().map(|variable| &variable.name).collect();
        let causes = plan.causes(&mut run, &|run, feed| match feed {
            Feed::Variable(name) => variables.contains(name),
            _ => self.is_edited(run, feed),
        });
        plan.report_prevented(&mut run, &|index| plan.explain(index, &causes));
        plan.report_silent_triggers(&mut run, prior);
        let is_shown = |(_, step): &(usize, &Step)| {
            self.comparison.all || step.action != Action::NoOp || step.moved_from.is_some()
        };
        let resources = plan.steps.iter().enumerate().filter(is_shown).map(|(index, step)| Explained {
            address: step.address.clone(),
            action: step.action,
            moved_from: step.moved_from.clone(),
            causes: causes[index].clone(),
            explanation: plan.explain(index, &causes),
        });
        Planned {
            is_analysed: deployment.module_dir().is_some() && !plan.evaluation.is_partial,
            resources: resources.collect(),
            faults: run.finish().faults,
        }
    }

    fn is_edited(&self, run: &mut Run, feed: &Feed) -> bool {
        let (Feed::File(id) | Feed::Folder(id)) = feed else { return false };
        let absolute = run.world.files.path(*id);
        let old = |absolute: &str| self.old.files.get(run.world.display(absolute).as_str());
        let (was, was_sought) = (old(absolute), path::ancestors(absolute).skip(1).any(|dir| old(dir).is_some()));
        match (was, digest_of_feed(run, feed)) {
            (Some(was), Some((_, digest))) => was.differs(&Held::Value(digest), &self.comparison.printer),
            (was, None) => was.is_some(),
            // A file that the old version did not read may well have been there.
            (None, Some(_)) => was_sought || self.comparison.edits.is_edited(absolute),
        }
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
    fn doubt_under_changed_providers(&self, plan: &mut Plan, settings: &[SettingKey]) {
        let is_used = |key: &&SettingKey| {
            let is_on_both =
                self.old.meaning.settings.contains_key(*key) && self.new.meaning.settings.contains_key(*key);
            key.kind == SettingKind::Provider && (is_on_both || !key.name.contains('.'))
        };
        let changed: Vec<&Str> = settings.iter().filter(is_used).map(|key| &key.name).collect();
        let reassigned = settings.iter().filter(|key| key.kind == SettingKind::ChosenProvider);
        let reassigned: HashSet<&Str> = reassigned.map(|key| &key.owner).collect();
        let reaching = |instance: &Instance| {
            let resource = &instance.resource;
            let used = resource.provider.as_deref().or(resource.kind.split('_').next()).unwrap_or_default();
            // A call may hand any configuration of a provider to its module.
            let local_name = |provider: &'_ str| Str::from(provider.split('.').next().unwrap_or_default());
            let reaches = |provider: &&str| {
                *provider == used
                    || (instance.address.starts_with("module.") && local_name(provider) == local_name(used))
            };
            let provider = changed.iter().map(|it| it.as_str()).find(reaches);
            let provider = provider.or(reassigned.contains(&instance.address).then_some(used));
            provider.filter(|_| instance.family() == Family::Other).map(|it| (instance.address.clone(), Str::from(it)))
        };
        let modules =
            plan.evaluation.unread.iter().filter_map(|it| Some((it.address.clone(), (*changed.first()?).clone())));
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
            let is_inside = is_whole || modules.iter().any(|module| is_within(&step.address, module));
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
                let differing: Vec<&Str> = old.differing(new, &self.comparison.printer).collect();
                doubted.extend(differing.iter().map(|address| without_keys(address)));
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
                let block =
                    Some(step).filter(|step| step.action == Action::NoOp).map(|step| without_keys(&step.address))?;
                let is_doubted = is_anywhere
                    || doubted.contains(&block)
                    || (hit.cause == BlindSpotCause::OpenedFiles && is_opener(&block));
                is_doubted.then(|| Cause::new(Reason::Unseen, name))
            });
        }
    }
}
