//! The blind spots of a unit behind which something has changed.

use super::Side;
use super::unit::Comparison;
use super::version::Format;
use crate::diagnostic::Span;
use crate::footprint::{Footprint, Surroundings};
use crate::reach::{BlindSpot, BlindSpotCause, Reach};
use crate::value::Str;
use crate::vfs::path;
use crate::world::Placement;

/// A blind spot that keeps a unit from being called unchanged.
#[derive(Clone, Debug)]
pub(crate) struct Hit {
    pub cause: BlindSpotCause,
    /// The functions, variables or addresses that it is about.
    pub subjects: Vec<Str>,
    pub span: Option<Span>,
    /// The changed files in its reach, as answers show them. There are none if the unit's own text tells.
    pub files: Vec<String>,
}

impl Hit {
    pub(super) fn new(cause: BlindSpotCause) -> Self {
        Self { cause, subjects: Vec::new(), span: None, files: Vec::new() }
    }
}

/// One for each cause.
#[derive(Default)]
pub(super) struct Hits(pub Vec<Hit>);

impl Hits {
    fn add(&mut self, spot: &BlindSpot, files: impl IntoIterator<Item = String>) {
        let is_of_variables = |cause| matches!(cause, BlindSpotCause::Variables | BlindSpotCause::VariableFiles);
        let is_alike =
            |hit: &Hit| hit.cause == spot.cause || (is_of_variables(hit.cause) && is_of_variables(spot.cause));
        let position = self.0.iter().position(is_alike).unwrap_or_else(|| {
            self.0.push(Hit { span: spot.span, ..Hit::new(spot.cause) });
            self.0.len() - 1
        });
        let hit = &mut self.0[position];
        hit.subjects
            .extend((!spot.subject.is_empty() && !hit.subjects.contains(&spot.subject)).then(|| spot.subject.clone()));
        hit.files.extend(files);
        hit.files.sort_unstable();
        hit.files.dedup();
    }

    /// Adds the changed files that either version may read. Where the unit is known to differ, those that it is seen to
    /// read say nothing new.
    pub fn add_edits(
        &mut self,
        comparison: &Comparison,
        around: &Surroundings,
        old: &Side,
        footprint: &Footprint,
        is_changed: bool,
    ) {
        let root = around.session.world.setup.root.as_deref().unwrap_or("/");
        // An absolute path is the same for both versions, and one that climbs out of the tree is not.
        let is_outside = |reach: &Reach| {
            path::is_within(&reach.pattern, Placement::NOWHERE) && !path::is_within(&reach.pattern, root)
        };
        let mut unavailable = footprint.blind_spots.iter().filter(|spot| spot.cause == BlindSpotCause::Unavailable);
        if let Some(spot) = unavailable.find(|spot| !comparison.edits.is_in_place && spot.reach.iter().any(is_outside))
        {
            self.add(&BlindSpot::new(BlindSpotCause::OutsideRoot, "").at(spot.span), []);
        }
        if comparison.old.format == Format::One {
            return self.add_unrecorded(around, footprint);
        }
        for (spot, file) in super::packages::edits(around, &footprint.reads, [&old.blind_spots, &footprint.blind_spots])
        {
            self.add(spot, [file]);
        }
        let is_gone = |spot: &&BlindSpot| {
            !footprint.blind_spots.iter().any(|it| it.cause == spot.cause && it.reach == spot.reach)
        };
        let gone: Vec<&BlindSpot> = old.blind_spots.iter().filter(is_gone).collect();
        // A module that moves takes along the files that its providers open.
        let has_moved = |from: &BlindSpot, to: &BlindSpot| {
            (from.cause, &from.subject, to.cause) == (BlindSpotCause::OpenedFiles, &to.subject, from.cause)
                && from.reach != to.reach
                && comparison.edits.are_moved(around, (&from.reach, &to.reach), &footprint.reads)
        };
        let new = footprint.blind_spots.iter().filter(|to| !gone.iter().any(|from| has_moved(from, to)));
        let gone = gone.iter().copied().filter(|from| !footprint.blind_spots.iter().any(|to| has_moved(from, to)));
        for spot in new.chain(gone) {
            let files = spot.reach.iter().flat_map(|reach| comparison.edits.within(around, reach, &footprint.reads));
            let files = files.filter(|file| !is_changed || !footprint.reads.files.contains(*file));
            let (withheld, edited): (Vec<&Str>, Vec<&Str>) = files.partition(|file| comparison.edits.is_withheld(file));
            if !withheld.is_empty() {
                self.add(&BlindSpot::new(BlindSpotCause::SnapshotKey, ""), []);
            }
            if !edited.is_empty() {
                self.add(spot, edited.iter().map(|file| around.session.world.display(file)));
            }
        }
    }

    /// Format 1 has digests of the files that are named to providers and commands, and of no others in reach.
    fn add_unrecorded(&mut self, around: &Surroundings, footprint: &Footprint) {
        let gaps =
            footprint.blind_spots.iter().filter(|spot| spot.cause.is_gap() && spot.cause != BlindSpotCause::Command);
        let mut files = gaps.flat_map(|spot| &spot.reach).flat_map(|reach| around.files_in(reach));
        let assumes = footprint.blind_spots.iter().any(|spot| spot.cause.is_gap() && spot.cause.is_assumption());
        if assumes || files.any(|file| !footprint.reads.files.contains(file)) {
            self.add(&BlindSpot::new(BlindSpotCause::SnapshotFormat, ""), []);
        }
    }

    /// Adds the defaults that hide a difference, which only shows when none is taken.
    pub fn add_assumptions(&mut self, old: &Side, footprint: &Footprint) {
        let spots = || footprint.blind_spots.iter().chain(&old.blind_spots).filter(|spot| spot.cause.is_assumption());
        let has_gap = spots().any(|spot| spot.cause.is_gap());
        spots().filter(|spot| spot.cause.is_gap() == has_gap).for_each(|spot| self.add(spot, []));
        if spots().next().is_none() {
            self.add(&BlindSpot::new(BlindSpotCause::Variables, ""), []);
        }
    }

    pub fn add_cause(&mut self, cause: BlindSpotCause) {
        self.add(&BlindSpot::new(cause, ""), []);
    }
}
