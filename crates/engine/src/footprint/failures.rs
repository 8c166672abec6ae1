//! The blind spots that faults leave: whatever was not evaluated may have read more than was seen.

use super::code::named_paths;
use super::gaps::cause_of;
use crate::diagnostic::{Fault, codes};
use crate::files::Read;
use crate::reach::{BlindSpot, BlindSpotCause, Kind, Reach, is_code};
use crate::tree::Unit;
use crate::vfs::{FileKind, path};
use crate::world::{Record, Run, World};

/// One for each kind of failure in `record`, which is all that was done for `unit`.
pub(super) fn spots(world: &World, unit: &Unit, record: &Record) -> Vec<BlindSpot> {
    // An include whose path is unknown has a blind spot of its own, which says what it may be.
    let is_stopped = unit.config().is_some_and(|config| config.is_partial)
        && !record.blind_spots.iter().any(|spot| spot.cause == BlindSpotCause::UnknownInclude);
    of_record(world, &unit.dir, record, is_stopped)
}

/// `is_stopped` says that not even the files that are loaded from `dir` are known.
pub(super) fn of_record(world: &World, dir: &str, record: &Record, is_stopped: bool) -> Vec<BlindSpot> {
    let mut spots: Vec<BlindSpot> = Vec::new();
    for cause in [BlindSpotCause::Error, BlindSpotCause::Limit, BlindSpotCause::Unavailable] {
        let is_of_cause = |fault: &&Fault| {
            cause_of(fault).or(fault.is(&codes::MISSING_DEPENDENCY).then_some(BlindSpotCause::Error)) == Some(cause)
        };
        let faults: Vec<&Fault> = record.faults.iter().filter(is_of_cause).collect();
        let Some(first) = faults.first() else { continue };
        let mut reach = unreadable(world, record);
        if faults.iter().any(|fault| fault.is_error()) {
            reach.extend(all_read(world, record));
            reach.push(Reach::own_folder(dir));
        }
        // Nothing tells what a file names that cannot be parsed, or what comes after a limit.
        let is_unparsed = |fault: &&Fault| fault.is(&codes::SYNTAX) || fault.is(&codes::NOT_UTF8);
        if is_stopped || faults.iter().any(|fault| fault.cuts_short) || faults.iter().any(is_unparsed) {
            reach.extend([Kind::Code, Kind::Data].map(|kind| Reach::anywhere(kind).sparing_units()));
        }
        // An expression stops at its first error, before the files that it would have read next.
        let failing = faults.iter().filter(|fault| fault.is_error() && !fault.is(&codes::MISSING_DEPENDENCY));
        let mut files: Vec<_> = failing.filter_map(|fault| Some(fault.span?.file)).collect();
        files.dedup();
        reach.extend(files.into_iter().flat_map(|file| named_paths(world, world.files.path(file), dir)));
        spots.push(BlindSpot::new(cause, "").at(first.span).reaching(reach));
    }
    spots
}

/// The reach of expressions that failed without a fault, because they may never be evaluated.
pub(super) fn speculative(world: &World, record: &Record) -> Option<BlindSpot> {
    let spot = record.blind_spots.iter().find(|spot| spot.cause == BlindSpotCause::Speculative)?;
    Some(spot.clone().reaching(all_read(world, record).into_iter().filter(|reach| reach.kind == Kind::Code)))
}

/// Each file whose content was read, to be compared on its own.
pub(super) fn all_read(world: &World, record: &Record) -> Vec<Reach> {
    let run = &mut Run::new(world);
    let files = record.files().map(|id| world.files.path(id)).filter(|file| run.kind(file) == Ok(Some(FileKind::File)));
    files.map(|file| Reach::new(file.clone(), if is_code(file) { Kind::Code } else { Kind::Named })).collect()
}

/// The paths that may exist and could not be read.
fn unreadable(world: &World, record: &Record) -> Vec<Reach> {
    let (run, root) = (&mut Run::new(world), world.setup.root.as_deref().unwrap_or("/"));
    let mut reach = Vec::new();
    for read in &record.reads {
        let file = world.files.path(read.id());
        let is_refused = match run.kind(file) {
            Ok(Some(FileKind::File)) => *read == Read::content(read.id()) && run.read(file).is_err(),
            Ok(Some(FileKind::Dir)) => *read == Read::listing(read.id()) && run.list(file).is_err(),
            Ok(_) => false,
            Err(_) => {
                (path::is_within(file, root) || *read == Read::content(read.id()))
                    && !file.split('/').any(|name| name == ".git")
            }
        };
        reach.extend(is_refused.then(|| Reach::new(file.clone(), Kind::Named)));
    }
    reach
}
