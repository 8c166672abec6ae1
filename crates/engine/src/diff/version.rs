//! The old version of a tree, as far as a comparison needs it.

use std::sync::Arc;

use super::errors::Errors;
use super::side::{Evaluated, Form};
use super::{Edits, Side};
use crate::diagnostic::{Fault, codes};
use crate::footprint::{self, Links, Surroundings, Ties};
use crate::reach::BlindSpotCause;
use crate::threads::par_map;
use crate::tree::{Entry, Tree};
use crate::value::Str;
use crate::vfs::path;
use crate::world::World;

/// Where a version comes from, which says what it can tell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Format {
    #[default]
    Files,
    One,
    Two {
        has_key: bool,
    },
}

#[derive(Debug, Default)]
pub(crate) struct Version {
    pub(super) format: Format,
    pub sides: Vec<Side>,
    /// The units outside the evaluated folder that those inside it take from.
    pub outside: Vec<Side>,
    /// Those of the tree itself and of its stacks.
    pub errors: Errors,
    /// The path of each unit that reads another's state, and the path of that other.
    pub(super) state_readers: Vec<(String, String)>,
    /// The absolute folders in which it may have units that it cannot list.
    pub(super) unlisted: Vec<Str>,
}

impl Version {
    /// The version with no units outside yet, and the links of those inside. A unit is not evaluated if `newer` has it
    /// too, with a bound that holds in both and that the edits miss.
    pub fn evaluate(around: &Surroundings, edits: &Edits, newer: &Surroundings) -> (Self, Vec<Links>) {
        let keep = |evaluated: Evaluated| {
            edits.note_reader(around, &evaluated.footprint);
            (evaluated.side, evaluated.footprint.links)
        };
        let has_variable_file = edits.has_variable_file();
        let untouched = |entry: &Entry| {
            let bound = around
                .bounds
                .get(&entry.unit, edits.trusts_seals)
                .filter(|_| !has_variable_file || entry.unit.config().is_some())?;
            let is_same =
                |it: &Entry| Arc::ptr_eq(&it.unit, &entry.unit) && it.is_deployed() && it.faults().eq(entry.faults());
            (newer.tree.entries_in(&entry.unit.dir).iter().any(is_same)
                && edits.are_all_outside(newer, &bound.footprint))
            .then(|| {
                (
                    Side { path: entry.unit.path.clone(), is_untouched: true, ..Side::default() },
                    bound.footprint.links.clone(),
                )
            })
        };
        let (sides, links): (_, Vec<_>) = evaluate_all(around, &untouched, &keep).into_iter().unzip();
        (Self::of_sides(around, sides, &Vec::from_iter(&links)), links)
    }

    pub(super) fn of_sides(around: &Surroundings, sides: Vec<Side>, links: &[&Links]) -> Self {
        let owners = sides.iter().zip(Ties::between(links).states);
        let state_readers = owners
            .flat_map(|(reader, owners)| {
                owners.into_iter().map(|owner| (reader.path.clone(), sides[owner].path.clone()))
            })
            .collect();
        let (world, tree) = (around.session.world, around.tree);
        let stand_ins = sides.iter().filter(|side| side.form != Form::Unit && side.form != Form::Stopped);
        // A unit that is excluded may have been applied before, so it is not new once it runs again.
        let excluded = tree.excluded().map(|entry| entry.unit.path.as_str());
        let unlisted = unlisted_folders(world, tree, stand_ins.map(|side| side.path.as_str()).chain(excluded));
        Self {
            errors: Errors::of(world, tree.loose_faults().filter(|it| !is_absence(it))),
            unlisted,
            state_readers,
            sides,
            ..Self::default()
        }
    }

    /// A unit outside the evaluated folder.
    pub fn evaluate_outside(around: &Surroundings, entry: &Entry, edits: &Edits) -> (Side, Links) {
        let Evaluated { side, footprint, .. } = Side::evaluate(around, entry, None);
        edits.note_reader(around, &footprint);
        (side, footprint.links)
    }

    /// Whether a sensitive value of the unit has been left out.
    pub(super) fn withholds(&self, side: &Side) -> bool {
        side.has_secret && self.format == Format::Two { has_key: false }
    }

    pub(super) fn has_open_meaning(&self, side: &Side) -> bool {
        self.format != Format::One && !self.withholds(side)
    }
}

/// What `keep` makes of each deployed unit that is not `known`, and of each stand-in for what a stack cannot generate.
pub(super) fn evaluate_all<T: crate::vfs::Shareable>(
    around: &Surroundings,
    known: &(impl Fn(&Entry) -> Option<T> + crate::vfs::Shareable),
    keep: &(impl Fn(Evaluated) -> T + crate::vfs::Shareable),
) -> Vec<T> {
    let entries: Vec<&Entry> = around.tree.deployed().collect();
    let mut all = par_map(&entries, |entry| known(entry).unwrap_or_else(|| keep(Side::evaluate(around, entry, None))));
    all.extend(footprint::unlisted(around).into_iter().map(|it| keep(Side::of_unlisted(around.session, it))));
    all
}

/// That a tree is empty or absent is nothing wrong with it as a version: then all is new, or all is gone.
fn is_absence(fault: &Fault) -> bool {
    fault.is(&codes::NO_UNITS) || (fault.span.is_none() && fault.is(&codes::FILE_NOT_FOUND))
}

/// The absolute folders in which a tree may have more units than it lists.
pub(super) fn unlisted_folders<'a>(world: &World, tree: &Tree, stand_ins: impl Iterator<Item = &'a str>) -> Vec<Str> {
    let mut folders: Vec<Str> = stand_ins.map(|it| path::resolve(&world.setup.dir, it).into()).collect();
    folders.extend(tree.unreadable.iter().map(Str::from));
    // A project file that cannot be read may have layers, and a search that is cut short may miss anything.
    let is_lost = |fault: &Fault| fault.is_error() && !is_absence(fault) && !fault.is(&codes::UNAVAILABLE);
    folders.extend(tree.faults.iter().any(is_lost).then(|| world.setup.dir.as_str().into()));
    folders
}

/// Why a version with these `unlisted` folders cannot tell that it has no unit in `dir`.
pub(super) fn doubt_of_absence(unlisted: &[Str], edits: &Edits, dir: &str) -> Option<BlindSpotCause> {
    let is_unlisted = unlisted.iter().any(|folder| path::is_within(dir, folder));
    (is_unlisted || edits.unreadable_in(dir).is_some()).then_some(BlindSpotCause::UnlistedUnits)
}
