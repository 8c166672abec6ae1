//! Chooses the entries for the instances that share one `lifecycle` block.

use super::candidates::{Candidate, candidates};
use super::reach::Reach;
use super::unsafe_paths::UnsafePaths;
use crate::ignore::answer::{PlanAction, RuleSource};
use crate::ignore::changes::{Masker, Match};
use crate::ignore::declarations::{BlockId, Declarations};
use crate::ignore::outcome::{Obstacle, Outcome};
use crate::ignore::override_file::{Entries, Lifetime};
use crate::ignore::rules::RuleSet;
use crate::ignore::schema::is_computed;
use crate::ignore::verdict::Verdict;
use crate::value::ExactPath;

pub(super) struct Block<'a, 'r> {
    /// None if its module was not read.
    id: Option<BlockId<'a>>,
    reach: &'r mut Reach<'a>,
    unsafe_paths: UnsafePaths,
    pub entries: Entries,
}

impl<'a, 'r> Block<'a, 'r> {
    pub fn new<'v>(
        id: Option<BlockId<'a>>,
        instances: impl Iterator<Item = &'v Verdict<'v>>,
        reach: &'r mut Reach<'a>,
    ) -> Self {
        Self { id, reach, unsafe_paths: UnsafePaths::of(instances), entries: Entries::new() }
    }

    /// Keeps a lasting entry of the existing override, if it is still safe.
    pub fn carry_over(&mut self, path: &ExactPath) {
        if self.unsafe_paths.allows(path) {
            self.add(&Candidate { path: path.clone(), lifetime: Lifetime::Lasting });
        }
    }

    fn add(&mut self, Candidate { path, lifetime }: &Candidate) -> Outcome {
        let admitted = match (self.entries.get(path), self.id) {
            (Some(present), _) if present <= lifetime => Ok(*present),
            (_, Some(id)) => self.reach.admit(id, path, *lifetime),
            (_, None) => Ok(*lifetime),
        };
        self.entries.extend(admitted.map(|lifetime| (path.clone(), lifetime)));
        match admitted {
            Ok(Lifetime::Lasting) => Outcome::KeptByOverride,
            Ok(Lifetime::OneRun) => Outcome::KeptForOneRun,
            Err(obstacle) => Outcome::Reverted(obstacle),
        }
    }

    /// Adds the entries that one instance needs, and gives the outcome of each of its matches.
    pub fn keep(
        &mut self,
        rule_set: &RuleSet,
        declarations: &Declarations,
        verdict: &Verdict,
        masker: &Masker,
    ) -> Vec<Outcome> {
        let replaced = vec![Outcome::Reverted(Obstacle::Replaced); verdict.matches.len()];
        if verdict.action == PlanAction::Replace {
            return replaced;
        }
        let mut unsafe_here = None;
        let outcome = |matched: &Match| {
            let rule = &rule_set.rules[matched.rule];
            let is_computed = matched.change.root().is_some_and(|root| is_computed(&verdict.resource.kind, root));
            let obstacle = match rule.source {
                RuleSource::Provider if rule.in_plan || matched.change.after.is_some() => {
                    Some(Obstacle::ProviderRuleFailed)
                }
                RuleSource::Provider | RuleSource::Lifecycle => return Outcome::KeptByNewPlan,
                _ if is_computed => Some(Obstacle::Computed),
                _ => declarations.obstacle(verdict.declared),
            };
            if let Some(obstacle) = obstacle {
                return Outcome::Reverted(obstacle);
            }
            let candidates = candidates(verdict, masker, matched, rule.pattern().unwrap_or_default());
            if let Some(candidate) = candidates.iter().find(|candidate| self.unsafe_paths.allows(&candidate.path)) {
                return self.add(candidate);
            }
            let unsafe_here = unsafe_here.get_or_insert_with(|| UnsafePaths::of([verdict].into_iter()));
            Outcome::Reverted(match candidates.iter().any(|candidate| unsafe_here.allows(&candidate.path)) {
                true => Obstacle::ChangeInOtherInstance,
                false => Obstacle::ChangeInSameCollection,
            })
        };
        let outcomes: Vec<Outcome> = verdict.matches.iter().map(outcome).collect();
        // One forcing change that cannot be kept brings the replacement back, and with it goes everything else.
        let forces = |(matched, outcome): (&Match, &Outcome)| {
            outcome.is_reverted() && !verdict.forcing.overlapping(&matched.change).is_empty()
        };
        if verdict.matches.iter().zip(&outcomes).any(forces) { replaced } else { outcomes }
    }
}
