//! All units of the new version compared, and how far the changes spread.

use super::blind::Hit;
use super::errors::{Errors, Faults};
use super::flow::Fleet;
use super::side::{Evaluated, Form};
use super::version::{Format, doubt_of_absence, unlisted_folders};
use super::{Comparison, Difference, Side, Status, renames};
use crate::diagnostic::{Fault, codes};
use crate::footprint::{self, Footprint, Gaps, Links, Surroundings};
use crate::hashing::{HashMap, HashSet};
use crate::reach::BlindSpotCause;
use crate::schema::Catalog;
use crate::threads::par_map;
use crate::tree::{Entry, Unit};
use crate::value::Str;
use crate::vfs::path;
use crate::world::{Run, World};

/// One unit of either version.
pub(crate) struct Compared {
    pub path: String,
    pub difference: Difference,
    /// None unless it is a unit of the new version.
    pub gaps: Option<Gaps>,
    pub links: Links,
    /// What it passes on to other units may change in ways that no plan has followed.
    pub has_unfollowed_outputs: bool,
}

impl Compared {
    fn untouched(path: &str, footprint: &Footprint) -> Self {
        let (gaps, links) = (Some(footprint.gaps.clone()), footprint.links.clone());
        Self { path: path.to_owned(), difference: Difference::default(), gaps, links, has_unfollowed_outputs: false }
    }
}

pub(crate) struct Outcome {
    /// Those of the new version first.
    pub units: Vec<Compared>,
    /// Each unit that read another's state in the old version, and that other.
    pub(super) old_ties: Vec<(usize, usize)>,
    /// What is wrong outside any unit.
    pub faults: Faults,
    /// One for each folder of the new version that cannot be searched for units.
    pub unsearched: Vec<Gaps>,
    /// How many units of the new version never run.
    pub excluded: usize,
}

impl Comparison<'_> {
    /// The error to answer with if either version has noticed a cancellation. `new` is the world of the new one.
    pub fn cancellation(&self, new: &World) -> Option<Fault> {
        self.earlier.iter().map(|old| old.around.session.world).chain([new]).find_map(World::cancellation)
    }

    pub fn compare_tree(&self, around: &Surroundings) -> Outcome {
        let (session, tree, world) = (around.session, around.tree, around.session.world);
        let entries: Vec<&Entry> = tree.deployed().collect();
        let stand_ins = footprint::unlisted(around).into_iter().map(|it| Side::of_unlisted(session, it));
        let stand_ins: Vec<Evaluated> = stand_ins.collect();
        let unlisted = unlisted_folders(world, tree, stand_ins.iter().map(|it| it.side.path.as_str()));

        let mut old: HashMap<&str, &Side> = self.old.sides.iter().map(|side| (side.path.as_str(), side)).collect();
        let mut continued = HashSet::default();
        for unit in entries.iter().map(|entry| &entry.unit) {
            if let Some(side) = self.other_name(world, unit).and_then(|name| old.remove(name.as_str())) {
                old.insert(&unit.path, side);
                continued.insert(&side.path);
            }
        }
        let paths = entries.iter().map(|entry| &entry.unit.path).chain(stand_ins.iter().map(|it| &it.side.path));
        let paths: HashSet<String> = paths.cloned().collect();
        let excluded: HashSet<&String> = tree.excluded().map(|entry| &entry.unit.path).collect();
        let is_gone = |side: &&Side| {
            !(paths.contains(&side.path) || excluded.contains(&side.path) || continued.contains(&side.path))
                && side.form != Form::RestOfStack
        };
        let removed: Vec<&Side> = self.old.sides.iter().filter(is_gone).collect();
        let added: Vec<&Entry> =
            entries.iter().copied().filter(|it| !old.contains_key(it.unit.path.as_str())).collect();
        let renamed = renames::find(around, &added, &removed, &self.hasher);

        let compared = par_map(&entries, |entry| {
            let old = old.get(entry.unit.path.as_str()).or(renamed.get(&entry.unit.path)).copied();
            if old.is_some_and(|old| old.is_untouched) {
                return (
                    Compared::untouched(
                        &entry.unit.path,
                        &around.bound(&entry.unit, self.edits.trusts_seals).footprint,
                    ),
                    (old, None),
                );
            }
            let (unit, listed) = self.compare_unit(around, Some(entry), old, Side::evaluate(around, entry, old));
            (unit, (old, listed))
        });
        let (mut units, sides): (Vec<_>, Vec<_>) = compared.into_iter().unzip();
        let mut run = Run::new(world);
        let catalog = Catalog::load(&mut run, &session.project.dir, &session.project.provider_packs);
        self.plan_in_order(around, &catalog, &mut units, sides);
        for stand_in in stand_ins {
            let old = old.get(stand_in.side.path.as_str()).copied();
            let (mut unit, listed) = self.compare_unit(around, None, old, stand_in);
            listed.into_iter().for_each(|new| _ = unit.difference.describe(self, around, None, (old, new)));
            units.push(unit);
        }
        let planned = self.json.zip(self.earlier).filter(|_| !removed.is_empty());
        let planned = planned.map(|(wanted, earlier)| (wanted, Fleet::of_earlier(earlier, &catalog)));
        for side in removed {
            let dir = path::resolve(&world.setup.dir, &side.path);
            // Where one stand-in has given way to the units that it stood for, nothing is gone.
            if side.form == Form::Ungenerated && paths.iter().any(|it| path::is_within(it, &side.path)) {
                continue;
            }
            // Nor is a unit gone that has become one for each of its environments.
            if tree.entries_in(&dir).len() > 1 && self.only_environment(&dir).is_none() {
                continue;
            }
            let hits = Vec::from_iter(doubt_of_absence(&unlisted, self.edits, &dir).map(Hit::new));
            let status = if hits.is_empty() { Status::Removed } else { Status::Unknown };
            let old_state = side.meaning.state.as_ref().map(|state| state.text.clone());
            let mut difference = Difference { status, hits, old_state, ..Difference::default() };
            if let Some((wanted, old)) = &planned
                && status == Status::Removed
                && wanted.covers(&side.path)
            {
                difference.plan_removal(old, &side.path, wanted.masking);
            }
            let links = Links::of_state(dir.into(), None);
            units.push(Compared {
                path: side.path.clone(),
                difference,
                gaps: None,
                links,
                has_unfollowed_outputs: true,
            });
        }

        let listed: HashSet<String> = units.iter().map(|it| it.path.clone()).collect();
        let hidden = self.edits.hidden_units(&tree.unreadable).into_iter();
        for (dir, hit) in hidden.filter(|(dir, _)| tree.entry(dir).is_none() && !listed.contains(&world.display(dir))) {
            let difference = Difference { status: Status::Unknown, hits: vec![hit], ..Difference::default() };
            units.push(Compared {
                path: world.display(dir),
                difference,
                gaps: None,
                links: Links::of_state(dir.into(), None),
                has_unfollowed_outputs: true,
            });
        }
        // A unit that read a state which has moved or gone is no longer tied to it by the address.
        let positions: HashMap<&str, usize> =
            units.iter().enumerate().map(|(index, it)| (it.path.as_str(), index)).collect();
        let position = |path: &String| positions.get(path.as_str()).copied();
        let old_ties =
            self.old.state_readers.iter().filter_map(|(reader, owner)| position(reader).zip(position(owner))).collect();

        let is_told = |fault: &&Fault| self.old.sides.is_empty() || !fault.is(&codes::NO_UNITS);
        let mut faults: Vec<Fault> = tree.loose_faults().filter(is_told).cloned().collect();
        let errors = Some(Box::new([self.old.errors.clone(), Errors::of(world, &faults)]));
        faults.extend(run.finish().faults);
        let faults = Faults { new: faults, errors };
        Outcome { units, old_ties, faults, unsearched: Gaps::of_unsearched(tree).collect(), excluded: excluded.len() }
    }

    /// Gives the new side back if the answer is to list the unit.
    fn compare_unit(
        &self,
        around: &Surroundings,
        entry: Option<&Entry>,
        old: Option<&Side>,
        mut new: Evaluated,
    ) -> (Compared, Option<Evaluated>) {
        self.edits.note_reader(around, &new.footprint);
        let mut difference = Difference::between(self, around, old, &mut new);
        if old.is_none() {
            let doubt = doubt_of_absence(&self.old.unlisted, self.edits, &new.footprint.links.dir);
            let doubt = doubt.or_else(|| self.doubt_of_environment(around.session.world, &entry?.unit));
            // Format 1 says nothing of what a stack cannot generate.
            let is_unrecorded = entry.is_none() && self.old.format == Format::One;
            let doubt = doubt.or((new.side.form == Form::RestOfStack).then_some(BlindSpotCause::UnlistedUnits));
            difference.hits.extend(is_unrecorded.then_some(BlindSpotCause::SnapshotFormat).or(doubt).map(Hit::new));
            difference.status = if difference.hits.is_empty() { Status::Added } else { Status::Unknown };
        }
        let (path, gaps) = (new.side.path.clone(), std::mem::take(&mut new.footprint.gaps));
        let links = std::mem::take(&mut new.footprint.links);
        let has_unfollowed_outputs = difference.status != Status::Unchanged;
        let is_listed =
            self.all || has_unfollowed_outputs || self.json.is_some_and(|wanted| wanted.unit == Some(&path));
        (Compared { path, difference, gaps: Some(gaps), links, has_unfollowed_outputs }, is_listed.then_some(new))
    }

    /// The environment of the absolute folder `dir` in the old version, if it is known to have had just one.
    fn only_environment(&self, dir: &str) -> Option<&Str> {
        let [only] = self.earlier.as_ref()?.around.tree.entries_in(dir) else { return None };
        only.unit.environment_name()
    }

    /// What the old version may have called a unit, whose name has its environment only if its folder has several.
    fn other_name(&self, world: &World, unit: &Unit) -> Option<String> {
        let (environment, folder) = (unit.environment_name()?, world.display(&unit.dir));
        match unit.path == folder {
            true => Some(format!("{folder}@{environment}")),
            false => (self.only_environment(&unit.dir) == Some(environment)).then_some(folder),
        }
    }

    /// Why the old version cannot tell that it did not run the unit's folder in this environment.
    fn doubt_of_environment(&self, world: &World, unit: &Unit) -> Option<BlindSpotCause> {
        unit.environment.as_ref()?;
        let (folder, named) = (world.display(&unit.dir), path::resolve(&world.setup.dir, &unit.path));
        let is_untold =
            self.old.sides.iter().any(|side| side.path == folder) && self.only_environment(&unit.dir).is_none();
        let was_excluded = self.old.unlisted.iter().any(|it| *it == named.as_str());
        (is_untold || was_excluded).then_some(BlindSpotCause::UnlistedUnits)
    }

    /// The path of a unit outside the evaluated folder, if it is not known to be unchanged.
    pub fn compare_outside(&self, around: &Surroundings, entry: &Entry) -> (Option<String>, Links) {
        let old = self.old.outside.iter().find(|side| side.path == entry.unit.path);
        let mut new = Side::evaluate(around, entry, old);
        self.edits.note_reader(around, &new.footprint);
        // A unit that gains a dependency has changed itself, and format 1 has none outside.
        let is_changed = old.is_some() && Difference::between(self, around, old, &mut new).status != Status::Unchanged;
        let is_new = old.is_none() && self.edits.is_edited(&entry.unit.dir);
        ((is_changed || is_new).then(|| entry.unit.path.clone()), new.footprint.links)
    }
}
