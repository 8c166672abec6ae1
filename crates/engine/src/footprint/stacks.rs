//! The footprints of what stacks generate, and of what they cannot.

use super::code::named_paths;
use super::{Footprint, Gaps, Links, Reads, Surroundings, failures};
use crate::reach::{self, BlindSpot, BlindSpotCause};
use crate::terragrunt::{STACK_FOLDER, Ungenerated};
use crate::value::{OriginKind, Value};
use crate::vfs::path;
use crate::world::{Record, Run, World};

/// The blind spots that a stack with this record passes on to its units.
pub(super) fn spots(world: &World, record: &Record) -> Vec<BlindSpot> {
    // A stack's copies are made once, with the defaults. With other values, any of its text may matter.
    // So it may when one folder stands for every version of a remote source.
    let widened = |spot: &BlindSpot| match spot.cause.is_assumption() || spot.cause == BlindSpotCause::RemoteModule {
        true => spot.clone().reaching(own_text(world, record)),
        false => spot.clone(),
    };
    record.blind_spots.iter().map(widened).collect()
}

fn own_text(world: &World, record: &Record) -> Vec<reach::Reach> {
    let files = record.files().map(|file| world.files.path(file));
    let named = files.flat_map(|file| named_paths(world, file, path::dir(file)));
    // The sources of its other units are not among what it reads.
    let data = named.filter(|reach| reach.pattern.contains('*') || reach.kind == reach::Kind::Named);
    failures::all_read(world, record).into_iter().chain(data).collect()
}

/// Stands for units that a stack would generate and that cannot be evaluated here.
pub(crate) struct Unlisted {
    /// The absolute folder in which they would be.
    pub dir: String,
    /// The attributes of their block. None if it is not known where, or whether, the stack has such units.
    pub block: Option<Value>,
    /// The attributes of all blocks whose place is not known.
    pub unplaced: Vec<Value>,
    pub footprint: Footprint,
}

/// One for each block that is not generated, and one for each stack that has failed.
pub(crate) fn unlisted(around: &Surroundings) -> Vec<Unlisted> {
    let (world, mut all) = (around.session.world, Vec::new());
    for stack in around.tree.deployed_stacks().filter(|stack| !stack.faults.is_empty()) {
        let (dir, mut run) = (path::resolve(&world.setup.dir, &stack.path), Run::new(world));
        let blocks = around.session.ungenerated(&mut run, &dir);
        let mut record = run.finish();
        let is_stopped = record.has_errors();
        record.faults = stack.faults.iter().cloned().collect();
        // A limit on all stacks together is among the faults of none of its blocks.
        let has_failed_whole = blocks.is_empty() && record.has_errors();
        let (placed, unplaced): (Vec<_>, Vec<_>) = blocks.iter().partition(|block| block.destination.is_some());
        for block in placed {
            let destination = block.destination.clone().unwrap_or_default();
            let footprint = Footprint::of_blocks(around, (&dir, &destination), &record, &[block], false);
            all.push(Unlisted { dir: destination, block: Some(block.fields.clone()), unplaced: Vec::new(), footprint });
        }
        if is_stopped || !unplaced.is_empty() || has_failed_whole {
            let destination = path::child(&dir, STACK_FOLDER);
            let footprint = Footprint::of_blocks(around, (&dir, &destination), &record, &unplaced, true);
            let unplaced = unplaced.iter().map(|block| block.fields.clone()).collect();
            all.push(Unlisted { dir: destination, block: None, unplaced, footprint });
        }
    }
    all
}

impl Footprint {
    /// Of `blocks` in the stack in `dir`, which has this record. `is_whole` takes in the stack's own errors.
    fn of_blocks(
        around: &Surroundings,
        (dir, destination): (&str, &str),
        record: &Record,
        blocks: &[&Ungenerated],
        is_whole: bool,
    ) -> Self {
        let world = around.session.world;
        let mut blind_spots = spots(world, record);
        for block in blocks {
            let source = block.fields.get("source").cloned().unwrap_or_else(Value::failed);
            let local = source.as_text().and_then(|text| crate::sources::Source::parse(text).local_path());
            let is_remote = source.as_text().is_some() && local.is_none();
            let cause = if is_remote { BlindSpotCause::RemoteModule } else { BlindSpotCause::UnknownSource };
            let mut spot = BlindSpot::new(cause, "").at(block.span);
            let sources =
                reach::of_source(dir, &source).into_iter().filter(|_| source.marks().is_empty() || source.is_unknown());
            spot.reach.extend(sources.flat_map(|it| [reach::Reach { kind: reach::Kind::Config, ..it.clone() }, it]));
            // An `autoinclude` is only evaluated with the unit that it is laid over.
            if block.has_autoinclude || block.fields.comes_from(OriginKind::Error) {
                spot.reach.extend(own_text(world, record));
            }
            blind_spots.push(spot);
        }
        if is_whole {
            blind_spots.extend(failures::of_record(world, dir, record, false));
        }
        let reads = Reads::of(world, &around.stacks, destination, record);
        let links = Links::of_state(destination.into(), None);
        let footprint = Self { reads, gaps: Gaps::of_spots(&blind_spots), blind_spots, links, ..Self::default() };
        Self { has_secret: record.has_secret, ..footprint.finish(around, Record::default()) }
    }
}
