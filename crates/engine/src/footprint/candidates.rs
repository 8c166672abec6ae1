//! A file that a unit might load as configuration may load others in turn.

use super::code::named_paths;
use super::{Reads, Surroundings};
use crate::hashing::HashSet;
use crate::reach::{BlindSpot, Kind, Reach, is_code};

/// Adds to a blind spot all that is named by the configuration within its reach, and tells whether there is any.
pub(super) fn widen(around: &Surroundings, reads: &Reads, spot: &mut BlindSpot) -> bool {
    /// With more candidates than this, the unit is taken to reach everything.
    const MOST_CANDIDATES: usize = 256;
    let is_loaded = |reach: &Reach| matches!(reach.kind, Kind::Config | Kind::Module);
    let mut open: Vec<Reach> = spot.reach.iter().filter(|reach| is_loaded(reach)).cloned().collect();
    let (mut seen_files, mut seen_reaches) = (HashSet::default(), HashSet::default());
    while let Some(reach) = open.pop() {
        for file in around.files_in(&reach).filter(|file| is_code(file) && !reads.files.contains(*file)) {
            if reach.pattern == "*" || seen_files.len() > MOST_CANDIDATES {
                let spares_units = reach.spares_units;
                let everything = [Kind::Code, Kind::Data].map(|kind| Reach { spares_units, ..Reach::anywhere(kind) });
                spot.reach.extend(everything);
                return true;
            }
            if seen_files.insert(file.clone()) {
                let mut named = named_paths(around.session.world, file, &reads.unit_dir);
                // What such a file loads may be read by the names of its locals.
                named
                    .iter_mut()
                    .filter(|it| it.pattern.ends_with(".hcl") && it.kind == Kind::Code)
                    .for_each(|it| it.kind = Kind::Config);
                named.retain(|reach| seen_reaches.insert(reach.clone()));
                open.extend(named.iter().filter(|reach| matches!(reach.kind, Kind::Code | Kind::Config)).cloned());
                spot.reach.append(&mut named);
            }
        }
    }
    !seen_files.is_empty()
}
