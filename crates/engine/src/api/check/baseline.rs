//! The findings of an older version, which a change is not to be blamed for.
//!
//! A finding is old if a reader would see it in both reports. Only its words hold all that tells it from another at the
//! same place, and both versions are worded by this one program.

use crate::check::Finding;
use crate::diagnostic::{Severity, codes};
use crate::diff::digest_of_place;
use crate::hashing::{HashMap, HashSet};
use crate::project::PROJECT_FILE;
use crate::tree::{Tree, Unit};
use crate::value::Str;
use crate::vfs::path;
use crate::world::World;

/// A finding without its line, which any edit can move.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Identity {
    code: &'static str,
    severity: Severity,
    file: Option<String>,
    message: String,
    /// Stands in for the details that the message withholds.
    place: Option<Str>,
}

impl Identity {
    fn of(world: &World, Finding { fault, .. }: &Finding) -> Self {
        let file = fault.span.map(|span| world.display(world.files.path(span.file)));
        let place = fault.is_censored.then(|| digest_of_place(world, fault)).flatten();
        Self { code: fault.code.name, severity: fault.severity, file, message: fault.message.clone(), place }
    }

    /// What stays of it when a folder is renamed.
    fn without_folders(&self) -> Self {
        let words = self.message.split(' ').map(path::name).collect::<Vec<_>>();
        let file = self.file.as_deref().map(|file| path::name(file).to_owned());
        Self { file, message: words.join(" "), place: self.place.clone(), ..*self }
    }
}

/// A unit's folder and environment, which do not depend on whether the folder has other environments.
fn name_of(world: &World, unit: &Unit) -> String {
    let folder = world.display(&unit.dir);
    unit.environment_name().map(|name| format!("{folder}@{name}")).unwrap_or(folder)
}

fn names_in(world: &World, tree: &Tree) -> HashSet<String> {
    tree.entries.iter().map(|entry| name_of(world, &entry.unit)).collect()
}

#[derive(Clone, Default)]
pub(super) struct Baseline {
    /// How often each unit has a finding. One that belongs to no unit goes under the empty name.
    single: HashMap<Identity, HashMap<String, usize>>,
    /// The units of each collision and cycle.
    joint: HashMap<&'static str, Vec<HashSet<String>>>,
    units: HashSet<String>,
}

/// Takes one from a count, if there is one to take.
fn take_one(count: Option<&mut usize>) -> bool {
    count.filter(|left| **left > 0).map(|left| *left -= 1).is_some()
}

impl Baseline {
    pub fn of(world: &World, tree: &Tree, findings: &[Finding]) -> Self {
        let mut baseline = Self { units: names_in(world, tree), ..Self::default() };
        for finding in findings {
            let units = finding.units.iter().map(|unit| name_of(world, unit));
            if finding.joint && !finding.units.is_empty() {
                baseline.joint.entry(finding.fault.code.name).or_default().push(units.collect());
                continue;
            }
            let counts = baseline.single.entry(Identity::of(world, finding)).or_default();
            units.chain(finding.units.is_empty().then(String::new)).for_each(|it| *counts.entry(it).or_default() += 1);
        }
        baseline
    }

    /// Leaves of `findings` what is new, for the units in which it is new. A unit that is gone hands each of its
    /// findings on to one that is added, so that a renamed unit brings nothing.
    pub fn subtract(mut self, world: &World, tree: &Tree, findings: &mut Vec<Finding>) {
        let remaining = names_in(world, tree);
        let is_gone = |unit: &String| !unit.is_empty() && !remaining.contains(unit);
        let mut handed_on: HashMap<Identity, usize> = HashMap::default();
        for (identity, counts) in &self.single {
            let of_gone = counts.iter().filter(|(unit, _)| is_gone(unit)).map(|(_, count)| count);
            *handed_on.entry(identity.without_folders()).or_default() += of_gone.sum::<usize>();
        }
        findings.retain_mut(|finding| {
            let (identity, fault) = (Identity::of(world, finding), &finding.fault);
            // These say that the check itself is not the one that was meant.
            let is_in_project = identity.file.as_deref().is_some_and(|file| path::name(file) == PROJECT_FILE);
            let is_of_request = [&codes::CANCELLED, &codes::INVALID_REQUEST, &codes::NO_UNITS].contains(&fault.code);
            if is_of_request || (is_in_project && fault.is_error()) {
                return true;
            }
            if finding.joint && !finding.units.is_empty() {
                let names = finding.units.iter().map(|unit| name_of(world, unit));
                let (kept, added): (Vec<_>, Vec<_>) = names.partition(|name| self.units.contains(name));
                return !self.joint.get(identity.code).into_iter().flatten().any(|earlier| {
                    kept.iter().all(|unit| earlier.contains(unit))
                        && added.len() <= earlier.iter().filter(|unit| is_gone(unit)).count()
                });
            }
            let (mut counts, unplaced) = (self.single.get_mut(&identity), identity.without_folders());
            let mut is_new = |unit: &str| match unit.is_empty() || self.units.contains(unit) {
                true => !take_one(counts.as_mut().and_then(|counts| counts.get_mut(unit))),
                false => !take_one(handed_on.get_mut(&unplaced)),
            };
            if finding.units.is_empty() {
                return is_new("");
            }
            finding.units.retain(|unit| is_new(&name_of(world, unit)));
            !finding.units.is_empty()
        });
    }
}
