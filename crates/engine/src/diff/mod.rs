//! Two versions of a tree compared by what they evaluate to.
//!
//! The old version is reduced to a [`Version`], from its files or from a snapshot. Each unit of the new one is then
//! evaluated and set against it. A unit is unchanged only if it means the same and no changed file is in its reach.

mod assumed;
mod blind;
mod doubts;
mod edited_lines;
mod edits;
mod errors;
mod flow;
mod meaning;
mod moves;
mod normal_form;
mod outcome;
mod packages;
mod refusals;
mod removal;
mod renames;
mod resources;
mod side;
mod snapshot;
mod spread;
mod top;
mod unit;
mod unread;
mod version;

pub(crate) use assumed::Assumption;
pub(crate) use blind::Hit;
pub(crate) use edits::Edits;
pub(crate) use errors::{Errors, Faults, KnownError, digest_of_place};
pub(crate) use flow::Earlier;
pub(crate) use meaning::Held;
pub(crate) use outcome::{Compared, Outcome};
pub(crate) use resources::{Explained, UsedPack};
pub(crate) use side::Side;
pub(crate) use snapshot::{Recorded, read_snapshot};
pub(crate) use spread::Spread;
pub(crate) use top::{declared_top, fixed_placement};
pub(crate) use unit::{ChangedVariable, Comparison, Difference, Status, WantedJson};
pub(crate) use version::Version;

use crate::value::Masking;

/// Addresses are spelt as a snapshot has them, whatever an answer shows of the values.
const MASKING: Masking = Masking::SensitiveAndEnvironment;
