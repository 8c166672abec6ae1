//! Why a step is what it is, traced through the feeds of the arguments that differ.

use super::compare::Verdict;
use super::prior::UNREAD;
use super::{Action, Plan, ResourceChange};
use crate::diagnostic::Span;
use crate::hashing::{HashMap, HashSet};
use crate::limits::cost;
use crate::terraform::{Feed, FeedId, Instance, NamedFiles};
use crate::value::{OriginKind, Str, Subject, Value};
use crate::world::Run;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reason {
    /// An entry of `replace_triggered_by` fires.
    Trigger,
    /// An argument reads a resource that changes.
    Resource,
    File,
    Variable,
    /// An output of another unit.
    Output,
    Volatile,
    /// An argument's expression or a local has been edited, or it differs though nothing that feeds it does.
    Argument,
    /// The files that the arguments name are other ones, or are in a folder that has changed.
    NamedFiles,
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

#[derive(Clone, Debug)]
pub(crate) struct Cause {
    pub reason: Reason,
    /// An address, a path, or the name of a variable, function, argument or provider.
    pub name: Str,
    /// The argument through which it works.
    pub argument: Option<Str>,
    pub upstream: Option<Upstream>,
}

/// Where a changed output comes from.
#[derive(Clone, Debug)]
pub(crate) struct Upstream {
    pub unit: Str,
    pub is_certain: bool,
    /// The rest of a sentence that tells why it changes, from ` because` on. It may be empty.
    pub why: Str,
    /// The edited line at which that ends.
    pub edit: Option<Span>,
}

impl Upstream {
    pub fn new(unit: &str, is_certain: bool, why: &str) -> Self {
        // The story would grow with every unit of a chain.
        const LONGEST: usize = 1000;
        Self {
            unit: unit.into(),
            is_certain,
            why: if why.len() > LONGEST { ", and so on" } else { why }.into(),
            edit: None,
        }
    }
}

impl Cause {
    pub fn new(reason: Reason, name: &str) -> Self {
        Self { reason, name: name.into(), argument: None, upstream: None }
    }

    /// Whether it names another step of the plan.
    fn leads_on(&self) -> bool {
        matches!(self.reason, Reason::Trigger | Reason::Resource)
    }
}

/// The cause, if a file, folder, variable or data source is not what it was. The value is the one that it feeds.
pub(crate) type Changed<'a> = &'a dyn Fn(&mut Run, &Feed, &Value) -> Option<Cause>;

/// What feeds each argument of a block, and the files that they name.
type BlockFeeds<'a> = (&'a [(Str, FeedId)], Option<&'a NamedFiles>);

impl Plan {
    /// The direct causes of each step.
    pub fn causes(&self, run: &mut Run, changed: Changed) -> Vec<Vec<Cause>> {
        let instances =
            self.evaluation.instances.iter().map(|it| (&it.address, (&it.feeds[..], it.named_files.as_ref())));
        let modules = self.evaluation.unread.iter().map(|it| (&it.address, (&it.feeds[..], it.named_files.as_ref())));
        let feeds: HashMap<&Str, BlockFeeds> = instances.chain(modules).collect();
        let of = |step: &ResourceChange| {
            self.causes_of(run, step, feeds.get(&step.address).copied().unwrap_or_default(), changed)
        };
        self.steps.iter().map(of).collect()
    }

    /// Adds the argument itself as a cause where a variable or a file is one and its code has been edited too, since
    /// either change may have had no effect.
    pub fn add_edited_code<'a>(
        &'a self,
        causes: &mut [Vec<Cause>],
        is_edited: &mut dyn FnMut(&'a Instance, &Str) -> bool,
    ) {
        for instance in &self.evaluation.instances {
            let Some(own) = self.index_of(&instance.address).map(|index| &mut causes[index]) else { continue };
            let first = own.first().filter(|first| matches!(first.reason, Reason::Variable | Reason::File));
            let Some(argument) = first.and_then(|it| it.argument.clone()).filter(|it| is_edited(instance, it)) else {
                continue;
            };
            let place = own.iter().take_while(|it| it.argument.as_ref() == Some(&argument)).count();
            own.insert(place, Cause { argument: Some(argument.clone()), ..Cause::new(Reason::Argument, &argument) });
        }
    }

    fn causes_of(
        &self,
        run: &mut Run,
        step: &ResourceChange,
        (feeds, files): BlockFeeds,
        changed: Changed,
    ) -> Vec<Cause> {
        let causes = step.causes.clone();
        let Some(comparison) = &step.comparison else { return causes };
        // What replaces comes first, and then it alone explains a replacement.
        let mut differences: Vec<_> = comparison.differences.iter().collect();
        differences.sort_by_key(|it| std::cmp::Reverse((it.replaces == Verdict::Yes, it.verdict, it.replaces)));
        let (mut by_provider, mut causes): (Vec<_>, Vec<_>) = causes.into_iter().partition(|it| it.argument.is_some());
        for name in differences.into_iter().map(|difference| &difference.name) {
            if by_provider.iter().any(|cause| cause.argument.as_ref() == Some(name)) {
                causes.append(&mut by_provider);
                continue;
            }
            let feed = feeds.iter().find(|(fed, _)| fed == name).map_or(FeedId::NOTHING, |(_, feed)| *feed);
            let mut own = self.causes_in(run, feed, comparison.planned.get(name).unwrap_or(&Value::NULL), changed);
            own.extend(own.is_empty().then(|| Cause::new(Reason::Argument, name)));
            causes.extend(own.into_iter().map(|cause| Cause { argument: Some(name.clone()), ..cause }));
        }
        if comparison.by_files != Verdict::No {
            let mut own = self.causes_in(run, files.map_or(FeedId::NOTHING, |it| it.feed), &Value::NULL, changed);
            own.extend(own.is_empty().then(|| Cause::new(Reason::NamedFiles, "")));
            causes.extend(own);
        }
        causes
    }

    /// The direct causes of a change in `value`, which `feed` feeds.
    pub fn causes_in(&self, run: &mut Run, feed: FeedId, value: &Value, changed: Changed) -> Vec<Cause> {
        let origins = value.origins();
        let volatile =
            origins.iter().filter(|it| it.kind == OriginKind::Volatile && matches!(it.subject, Subject::Call(_)));
        let mut causes: Vec<Cause> = volatile.map(|origin| Cause::new(Reason::Volatile, &origin.label)).collect();
        let (is_unplanned, mut seen) = (|address: &str| self.steps_of(address).next().is_none(), HashSet::default());
        for feed in self.evaluation.feeds.of(run, feed, &is_unplanned) {
            let cause = match feed {
                Feed::Resource { address, attribute } if !is_unplanned(address) => (self.steps_of(address))
                    .take_while(|_| run.spend(cost::MEMBER).is_ok())
                    .find(|step| step.alters(attribute.as_deref()))
                    .map(|source| Cause::new(Reason::Resource, &source.address)),
                _ => changed(run, feed, value),
            };
            let unit = cause.as_ref().and_then(|cause| Some(cause.upstream.as_ref()?.unit.clone()));
            causes.extend(cause.filter(|cause| seen.insert((cause.reason, cause.name.clone(), unit))));
        }
        causes
    }

    /// A sentence that follows the first cause of a step to its root. `causes` are those of all steps.
    pub fn explain(&self, index: usize, causes: &[Vec<Cause>]) -> String {
        let step = &self.steps[index];
        format!("{} {}{}", step.address, step.outcome(), self.because(Some(step), &causes[index], causes))
    }

    /// The causes at which [`Self::because`] ends, with the step whose causes they are.
    pub fn roots<'a>(
        &'a self,
        mut step: Option<&'a ResourceChange>,
        mut own: &'a [Cause],
        causes: &'a [Vec<Cause>],
    ) -> Option<(Option<&'a ResourceChange>, Vec<&'a Cause>)> {
        const MOST_LINKS: usize = 64;
        for _ in 0..MOST_LINKS {
            let cause = own.first()?;
            if !cause.leads_on() {
                return Some((step, roots_among(own)));
            }
            let next = self.index_of(&cause.name)?;
            (step, own) = (Some(&self.steps[next]), &causes[next]);
        }
        None
    }

    /// The rest of such a sentence, for a step or an output whose direct causes are `own`.
    pub fn because(&self, step: Option<&ResourceChange>, own: &[Cause], causes: &[Vec<Cause>]) -> String {
        const MOST_LINKS: usize = 6;
        const MOST_ROOTS: usize = 3;
        let (mut step, mut own, mut sentence) = (step, own, String::new());
        for _ in 0..MOST_LINKS {
            let Some(next) = own.first().filter(|first| first.leads_on()).and_then(|first| self.index_of(&first.name))
            else {
                let roots = roots_among(own);
                let named = roots.iter().take(MOST_ROOTS).filter_map(|cause| match cause.reason {
                    Reason::Argument if roots.len() > 1 => {
                        Some(format!("the code behind its `{}` was edited", cause.name))
                    }
                    _ => phrase(cause, step),
                });
                let mut phrases: Vec<String> = named.collect();
                phrases.extend((roots.len() > MOST_ROOTS && !phrases.is_empty()).then(|| "more".to_owned()));
                return if phrases.is_empty() {
                    sentence
                } else {
                    format!("{sentence} because {}", phrases.join(" and "))
                };
            };
            let source = &self.steps[next];
            let outcome =
                if matches!(source.action, Action::Update | Action::Change) { "changed" } else { source.outcome() };
            (step, own, sentence) =
                (Some(source), &causes[next], format!("{sentence} because {} {outcome}", source.address));
        }
        sentence + ", and so on"
    }
}

/// The causes that work through the same argument as the first, and lead to no other step.
fn roots_among(own: &[Cause]) -> Vec<&Cause> {
    let roots = own.iter().filter(|cause| !cause.leads_on() && cause.argument == own[0].argument);
    // The story of an output goes on in its unit, so nothing can follow it.
    roots.take(if own.first().is_some_and(|it| it.upstream.is_some()) { 1 } else { usize::MAX }).collect()
}

fn phrase(Cause { reason, name, upstream, .. }: &Cause, step: Option<&ResourceChange>) -> Option<String> {
    Some(match reason {
        Reason::File => format!("{name} changed"),
        Reason::Variable => format!("var.{name} changed"),
        Reason::Output => {
            let Upstream { unit, is_certain, why, .. } = upstream.as_ref()?;
            format!("the output {name} of {unit} {}{why}", if *is_certain { "changes" } else { "may change" })
        }
        Reason::Volatile => format!("{name} differs in every run"),
        Reason::NamedFiles => "a file that it names changed".to_owned(),
        Reason::Argument if step.is_some_and(|it| it.action == Action::Unknown && it.kind != UNREAD) => {
            format!("its `{name}` may differ")
        }
        Reason::Argument => format!("its `{name}` changed"),
        Reason::Provider => format!("the settings of the provider {name} changed"),
        Reason::Unlisted => "the files do not tell which instances exist".to_owned(),
        Reason::Imported => "it is imported, and the files do not tell what is there".to_owned(),
        Reason::Unseen => format!("it may depend on {name}"),
        Reason::Retyped => "it is moved from another resource type".to_owned(),
        Reason::Trigger | Reason::Resource | Reason::Added | Reason::Removed => return None,
    })
}

impl ResourceChange {
    fn outcome(&self) -> &'static str {
        match self.action {
            Action::NoOp => "is unchanged",
            Action::Create => "is created",
            Action::Delete => "is deleted",
            Action::Forget => "is left in place and dropped from the state",
            Action::Update => "is updated",
            Action::Replace if self.keeps_old => "is replaced (the old object is left in place)",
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
