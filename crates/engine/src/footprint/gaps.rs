//! Why a unit was read only in part.

use std::ops::BitOrAssign;

use crate::diagnostic::{Fault, codes};
use crate::reach::{BlindSpot, BlindSpotCause, Kind, Reach};
use crate::tree::{Deployment, Session, Tree, UnitKind};
use crate::versions::{Behaviours, Versions};
use crate::world::{Record, Run};

/// The causes for which part of a unit went unread. A unit with none was read in full.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Gaps {
    causes: Vec<BlindSpotCause>,
    /// Those that it was read for, and the behaviours of those on which its values rest.
    pub versions: Option<Versions>,
    pub behaviours: Behaviours,
}

impl Gaps {
    pub fn of(record: &Record) -> Self {
        let mut gaps =
            Self { versions: record.versions, behaviours: record.followed, ..Self::of_spots(&record.blind_spots) };
        record.faults.iter().filter_map(cause_of).for_each(|cause| gaps.insert(cause));
        gaps
    }

    pub(super) fn of_spots(spots: &[BlindSpot]) -> Self {
        let mut gaps = Self::default();
        spots.iter().map(|spot| spot.cause).filter(|cause| cause.is_gap()).for_each(|cause| gaps.insert(cause));
        gaps
    }

    /// Of a unit and of all that `run` has done with its module.
    pub fn of_deployment(run: &mut Run, session: &Session, deployment: &Deployment) -> Self {
        let mut gaps = Self::of(&deployment.unit.record);
        gaps |= Self::of(&run.record);
        gaps |= Self::of_spots(of_root_module(run, session, deployment).as_slice());
        gaps
    }

    /// One for each unit that a stack cannot generate, and for each folder that cannot be searched for units.
    pub fn of_unlisted(tree: &Tree) -> impl Iterator<Item = Self> {
        let of_stacks = tree.deployed_stacks().flat_map(|stack| &stack.faults).filter_map(cause_of);
        of_stacks.map(|cause| Self { causes: vec![cause], ..Self::default() }).chain(Self::of_unsearched(tree))
    }

    pub fn of_unsearched(tree: &Tree) -> impl Iterator<Item = Self> {
        tree.unreadable.iter().map(|_| Self::of_spots(&[BlindSpot::new(BlindSpotCause::Unavailable, "")]))
    }

    pub fn causes(&self) -> &[BlindSpotCause] {
        &self.causes
    }

    fn insert(&mut self, cause: BlindSpotCause) {
        if let Err(position) = self.causes.binary_search(&cause) {
            self.causes.insert(position, cause);
        }
    }
}

impl BitOrAssign for Gaps {
    fn bitor_assign(&mut self, other: Self) {
        self.versions = other.versions.or(self.versions);
        self.behaviours.extend(other.behaviours);
        other.causes.into_iter().for_each(|cause| self.insert(cause));
    }
}

/// None for a fault that keeps nothing from being read.
pub(super) fn cause_of(fault: &Fault) -> Option<BlindSpotCause> {
    let verdicts = [
        &codes::CONDITION_FAILED,
        &codes::DESTROY_PREVENTED,
        &codes::INVALID_TRIGGER,
        &codes::INVALID_ENCRYPTION,
        &codes::INVALID_MOVE,
        &codes::LOCK_MISMATCH,
        &codes::MISSING_DEPENDENCY,
        &codes::MODULE_NOT_COPIED,
        &codes::NO_MODULE,
        &codes::SENSITIVE_OUTPUT,
        &codes::UNKNOWN_KEYS,
        &codes::REMOVED_ATTRIBUTE,
        &codes::STATE_INVALID,
        &codes::STATE_NO_WORKSPACE,
    ];
    match () {
        _ if fault.is(&codes::LIMIT_EXCEEDED) || fault.is(&codes::CANCELLED) => Some(BlindSpotCause::Limit),
        _ if fault.is(&codes::REMOTE_STACK) => Some(BlindSpotCause::RemoteModule),
        _ if fault.is(&codes::UNAVAILABLE) => Some(BlindSpotCause::Unavailable),
        _ if fault.is(&codes::UNSUPPORTED) && !fault.is_error() => Some(BlindSpotCause::UnknownSource),
        _ => (fault.is_error() && !verdicts.iter().any(|code| fault.is(code))).then_some(BlindSpotCause::Error),
    }
}

/// A plain root module is run with whatever its command line adds.
pub(super) fn of_root_module(run: &mut Run, session: &Session, deployment: &Deployment) -> Option<BlindSpot> {
    if !matches!(deployment.unit.kind, UnitKind::Root) {
        return None;
    }
    let cause = match deployment.lacks_var_file(run, &session.caches.terraform) {
        true => BlindSpotCause::VariableFiles,
        false if deployment.names_var_files(run) => return None,
        false => BlindSpotCause::Variables,
    };
    let places = [&deployment.unit.dir].into_iter().chain(&run.loose_files);
    Some(BlindSpot::new(cause, "").reaching(places.map(|it| Reach::new(it.clone(), Kind::Variables).sparing_units())))
}
