//! What a run leaves behind: all that it looked at, could not follow, and found wrong.

use std::sync::Arc;

use crate::diagnostic::{Fault, FileId, Sink};
use crate::files::{Changes, Read};
use crate::hashing::HashSet;
use crate::reach::BlindSpot;
use crate::sources::Lookup;
use crate::value::{Str, key_order};
use crate::versions::{Behaviours, Versions};

/// `dependency.NAME.outputs.OUTPUT`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct OutputUse {
    pub dependency: Str,
    pub output: Str,
}

/// What an evaluation looked at, what it could not follow, and what it found wrong.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    pub reads: Vec<Read>,
    /// The environment variables that were asked for, set or not.
    pub variables: Vec<Str>,
    pub blind_spots: Vec<BlindSpot>,
    /// The remote packages that were asked for.
    pub packages: Vec<Arc<Lookup>>,
    /// The outputs of dependencies that were asked for by name.
    pub outputs: Vec<OutputUse>,
    /// Some sensitive value is known, and may have gone into the identity of an unknown.
    pub has_secret: bool,
    /// A sensitive variable has a value that the command line gives.
    pub awaits_secret: bool,
    /// The absolute folders of all `dependency` blocks, also in files that are only read.
    pub output_sources: Vec<Str>,
    /// The versions of the unit that it is about, if it is about one.
    pub versions: Option<Versions>,
    /// The behaviours that were asked for.
    pub behaviours: Behaviours,
    /// Those of them on which a value rests, and not only whether something is accepted.
    pub followed: Behaviours,
    /// An impure function was called, or real outputs were sought.
    pub asks_outside: bool,
    pub faults: Sink,
    /// The evaluation builds on another that met a syntax error.
    pub follows_gap: bool,
    /// Once the record is finished, the bits of a Bloom filter that no read sets. It spares an edit a visit to the
    /// reads of every unit.
    pub(super) untouched: [u64; 8],
}

impl Record {
    /// The files whose content was asked for.
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.reads.iter().filter(|read| **read == Read::content(read.id())).map(|read| read.id())
    }

    pub fn has_errors(&self) -> bool {
        self.faults.iter().any(Fault::is_error)
    }

    /// Whether a default stands in for something that a real run may be given.
    pub fn assumes(&self) -> bool {
        self.blind_spots.iter().any(|spot| spot.cause.is_assumption())
    }

    /// Whether a file of configuration was read only in part. Then nothing can be called absent.
    pub fn has_gap(&self) -> bool {
        self.follows_gap || self.faults.iter().any(|fault| fault.leaves_gap)
    }

    fn surely_lacks(&self, read: Read) -> bool {
        read.bits().iter().any(|(word, mask)| self.untouched[*word] & mask != 0)
    }

    pub fn extend(&mut self, other: &Self) {
        self.untouched = Default::default();
        self.reads.extend_from_slice(&other.reads);
        self.variables.extend_from_slice(&other.variables);
        self.blind_spots.extend_from_slice(&other.blind_spots);
        self.packages.extend_from_slice(&other.packages);
        self.outputs.extend_from_slice(&other.outputs);
        self.has_secret |= other.has_secret;
        self.awaits_secret |= other.awaits_secret;
        self.output_sources.extend_from_slice(&other.output_sources);
        self.versions = other.versions.or(self.versions);
        self.behaviours.extend(other.behaviours);
        self.followed.extend(other.followed);
        self.asks_outside |= other.asks_outside;
        self.faults.extend(other.faults.iter().cloned());
    }

    /// No more than it takes to test it against changes.
    pub fn reads_alone(self) -> Self {
        Self { reads: self.reads, asks_outside: self.asks_outside, ..Self::default() }.finished()
    }

    /// Without repeats, and ready to be tested against changes.
    pub(super) fn finished(mut self) -> Self {
        // Most reads are repeats, which are cheaper to drop before they are sorted.
        let mut recent = [None; 64];
        self.reads.retain(|read| recent[read.index() % recent.len()].replace(*read) != Some(*read));
        self.reads.sort_unstable();
        self.reads.dedup();
        self.variables.sort_unstable_by(|a, b| key_order(a, b));
        self.variables.dedup();
        self.packages.sort_unstable();
        self.packages.dedup();
        self.outputs.sort_unstable();
        self.outputs.dedup();
        if self.blind_spots.len() > 1 {
            let mut seen = HashSet::default();
            self.blind_spots.retain(|spot| seen.insert(spot.clone()));
        }
        if !self.faults.is_empty() {
            // Any other fault may come of what a syntax error has cost. The tools, too, stop there.
            let (has_gap, mut seen) = (self.has_gap(), HashSet::default());
            let stands = |fault: &Fault| !has_gap || fault.leaves_gap || !fault.is_recoverable();
            self.faults = self.faults.into_iter().filter(|fault| stands(fault) && seen.insert(fault.clone())).collect();
        }
        // Two records are kept for each unit.
        self.reads.shrink_to_fit();
        self.variables.shrink_to_fit();
        self.blind_spots.shrink_to_fit();
        self.untouched = [u64::MAX; 8];
        self.reads.iter().flat_map(|read| read.bits()).for_each(|(word, mask)| self.untouched[word] &= !mask);
        self
    }
}

impl Changes {
    pub fn affect(&self, record: &Record) -> bool {
        const FEW: usize = 16;
        let ruled_out = self.reads().len() <= FEW && self.reads().iter().all(|read| record.surely_lacks(*read));
        (self.is_host_other && record.asks_outside)
            || (!ruled_out && record.reads.iter().any(|read| self.contains(*read)))
    }
}
