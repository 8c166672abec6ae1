//! Why a step is what it is, traced through the feeds of the arguments that differ.

use super::compare::Verdict;
use super::prior::UNREAD;
use super::{Action, Plan, Step};
use crate::terraform::{Feed, FeedId, NAMED_FILES};
use crate::value::{OriginKind, Str};
use crate::world::{HashMap, HashSet, Run};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reason {
    /// An entry of `replace_triggered_by` fires.
    Trigger,
    /// An argument reads a resource that changes.
    Resource,
    File,
    Variable,
    Volatile,
    /// An argument differs though nothing that feeds it does, so its expression or a local has been edited.
    Argument,
    Provider,
    Added,
    Removed,
    /// One side's instances cannot be listed.
    Unlisted,
    /// The object is moved to another resource type.
    Retyped,
    /// An `import` block takes it over.
    Imported,
    /// It may depend on something behind a blind spot.
    Unseen,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Cause {
    pub reason: Reason,
    /// An address, a path, or the name of a variable, function, argument or provider.
    pub name: Str,
    /// The argument through which it works.
    pub argument: Option<Str>,
}

impl Cause {
    pub fn new(reason: Reason, name: &str) -> Self {
        Self { reason, name: name.into(), argument: None }
    }
}

/// Tells whether a file, folder or variable is not what it was.
pub(crate) type Changed<'a> = &'a dyn Fn(&mut Run, &Feed) -> bool;

impl Plan {
    /// The direct causes of each step.
    pub fn causes(&self, run: &mut Run, changed: Changed) -> Vec<Vec<Cause>> {
        let instances = self.evaluation.instances.iter().map(|it| (it.address.as_str(), &it.feeds[..]));
        let modules = self.evaluation.unread.iter().map(|it| (it.address.as_str(), &it.feeds[..]));
        let feeds: HashMap<&str, &[(Str, FeedId)]> = instances.chain(modules).collect();
        let of = |step: &Step| self.causes_of(run, step, feeds.get(step.address.as_str()).unwrap_or(&&[][..]), changed);
        self.steps.iter().map(of).collect()
    }

    fn causes_of(&self, run: &mut Run, step: &Step, feeds: &[(Str, FeedId)], changed: Changed) -> Vec<Cause> {
        let mut causes = step.causes.clone();
        let Some(comparison) = &step.comparison else { return causes };
        let family = crate::terraform::Family::of_type(&step.kind);
        // The argument that replaces comes first, and then it alone explains a replacement.
        let (replacing, others): (Vec<_>, Vec<_>) =
            comparison.differences.iter().partition(|it| Some(it.name.as_str()) == family.replacing_argument());
        for name in replacing.into_iter().chain(others).map(|difference| &difference.name) {
            let (start, mut seen) = (causes.len(), HashSet::default());
            let origins = comparison.planned.get(name).map(|value| value.origins()).unwrap_or_default();
            let volatile = origins.iter().filter(|it| it.kind == OriginKind::Volatile && it.label.ends_with("()"));
            causes.extend(volatile.map(|origin| Cause::new(Reason::Volatile, &origin.label)));
            let feed = feeds.iter().find(|(fed, _)| fed == name).map_or(FeedId::NOTHING, |(_, feed)| *feed);
            let is_unplanned = |address: &str| self.steps_of(address).next().is_none();
            for feed in self.evaluation.feeds.of(run, feed, &is_unplanned) {
                causes.extend(self.cause_in(run, feed, changed).filter(|cause| seen.insert(cause.clone())));
            }
            if causes.len() == start {
                causes.push(Cause::new(Reason::Argument, name));
            }
            causes[start..]
                .iter_mut()
                .for_each(|cause| cause.argument = Some(name.clone()).filter(|it| it != NAMED_FILES));
        }
        causes
    }

    fn cause_in(&self, run: &mut Run, feed: &Feed, changed: Changed) -> Option<Cause> {
        match feed {
            Feed::Resource { address, attribute } => {
                let source = self
                    .steps_of(address)
                    .take_while(|_| run.spend(1).is_ok())
                    .find(|step| step.alters(attribute.as_deref()))?;
                Some(Cause::new(Reason::Resource, &source.address))
            }
            _ if !changed(run, feed) => None,
            Feed::File(id) | Feed::Folder(id) => {
                Some(Cause::new(Reason::File, &run.world.display(run.world.files.path(*id))))
            }
            Feed::Variable(name) => Some(Cause::new(Reason::Variable, name)),
        }
    }

    /// A sentence that follows the first cause of a step to its root. `causes` are those of all steps.
    pub fn explain(&self, index: usize, causes: &[Vec<Cause>]) -> String {
        const MOST_LINKS: usize = 6;
        const MOST_ROOTS: usize = 3;
        let (mut index, mut sentence) =
            (index, format!("{} {}", self.steps[index].address, self.steps[index].outcome()));
        let mut told = Vec::new();
        for _ in 0..MOST_LINKS {
            told.push(index);
            let (step, own) = (&self.steps[index], &causes[index]);
            let leads_on = |cause: &Cause| matches!(cause.reason, Reason::Trigger | Reason::Resource);
            // Modules may read each other, and the way round leads to no root.
            let source = |cause: &Cause| self.index_of(&cause.name).filter(|_| leads_on(cause));
            let first = own.iter().find(|cause| source(cause).is_none_or(|source| !told.contains(&source)));
            let Some(next) = first.and_then(source) else {
                let roots = own
                    .iter()
                    .filter(|cause| !leads_on(cause) && first.is_some_and(|it| it.argument == cause.argument));
                let phrases: Vec<String> = roots.take(MOST_ROOTS).filter_map(|cause| phrase(cause, step)).collect();
                return if phrases.is_empty() {
                    sentence
                } else {
                    format!("{sentence} because {}", phrases.join(" and "))
                };
            };
            let source = &self.steps[next];
            let outcome =
                if matches!(source.action, Action::Update | Action::Change) { "changed" } else { source.outcome() };
            (index, sentence) = (next, format!("{sentence} because {} {outcome}", source.address));
        }
        sentence + ", and so on"
    }
}

fn phrase(Cause { reason, name, .. }: &Cause, step: &Step) -> Option<String> {
    Some(match reason {
        Reason::File => format!("{name} changed"),
        Reason::Variable => format!("var.{name} changed"),
        Reason::Volatile => format!("{name} differs in every run"),
        Reason::Argument if name == NAMED_FILES => "a file that it names changed".to_owned(),
        Reason::Argument if step.action == Action::Unknown && step.kind != UNREAD => format!("its `{name}` may differ"),
        Reason::Argument => format!("its `{name}` changed"),
        Reason::Provider => format!("the settings of the provider {name} changed"),
        Reason::Unlisted => "the files do not tell which instances exist".to_owned(),
        Reason::Imported => "it is imported, and the files do not tell what is there".to_owned(),
        Reason::Unseen => format!("it may depend on {name}"),
        Reason::Retyped => "it is moved from another resource type".to_owned(),
        Reason::Trigger | Reason::Resource | Reason::Added | Reason::Removed => return None,
    })
}

impl Step {
    fn outcome(&self) -> &'static str {
        match self.action {
            Action::NoOp => "is unchanged",
            Action::Create => "is created",
            Action::Delete => "is deleted",
            Action::Forget => "is left in place and dropped from the state",
            Action::Update => "is updated",
            Action::Replace => "is replaced",
            Action::Change => "is updated or replaced",
            Action::Unknown => "may change",
        }
    }

    /// Whether a reader of this attribute, or of the whole instance, may see something new.
    fn alters(&self, attribute: Option<&str>) -> bool {
        match (attribute, &self.comparison) {
            _ if self.action == Action::NoOp => false,
            (Some(name), Some(comparison)) if self.kind != UNREAD => {
                let is_set = comparison
                    .planned
                    .get(name)
                    .is_some_and(|value| value.members().next().is_none() && !value.is_null());
                comparison.differences.iter().any(|it| it.name == name) || (!is_set && self.renews(name) != Verdict::No)
            }
            _ => true,
        }
    }
}
