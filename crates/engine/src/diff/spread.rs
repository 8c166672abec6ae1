//! How far the changes spread, through the ties between units.

use super::{Compared, Outcome, Status};
use crate::footprint::{Links, Ties};

/// Who is reached by the changes, by position in [`Outcome::units`].
pub(crate) struct Spread {
    pub is_affected: Vec<bool>,
    /// Those of the affected that are not shown to get the same inputs.
    pub may_change: Vec<bool>,
    pub dependents: Vec<Vec<usize>>,
    /// The paths of the units outside the evaluated folder that changed, or may have.
    pub changed_outside: Vec<String>,
}

impl Outcome {
    pub fn links(&self) -> Vec<&Links> {
        self.units.iter().map(|unit| &unit.links).collect()
    }

    /// `outside` is what [`super::Comparison::compare_outside`] has said of the units that these take from.
    pub fn spread(&self, outside: &[(Option<String>, Links)]) -> Spread {
        let links: Vec<&Links> = self.links().into_iter().chain(outside.iter().map(|(_, links)| links)).collect();
        let mut dependents = Ties::reversed(&Ties::between(&links).possible);
        for (reader, owner) in &self.old_ties {
            if !dependents[*owner].contains(reader) {
                dependents[*owner].push(*reader);
            }
        }
        let inside = self.units.iter().map(|unit| unit.difference.status != Status::Unchanged);
        let changed = inside.chain(outside.iter().map(|(changed, _)| changed.is_some()));
        let mut is_affected =
            Ties::closure(&dependents, changed.enumerate().filter(|(_, it)| *it).map(|(index, _)| index));
        self.units.iter().zip(&mut is_affected).for_each(|(unit, it)| *it &= unit.difference.status != Status::Removed);
        let opaque =
            self.units.iter().map(|unit| unit.has_unfollowed_outputs).chain(outside.iter().map(|(it, _)| it.is_some()));
        let behind = Ties::closure(&dependents, opaque.enumerate().filter(|(_, it)| *it).map(|(index, _)| index));
        let may_change = |(index, unit): (usize, &Compared)| {
            is_affected[index] && (behind[index] || unit.difference.status != Status::Unchanged)
        };
        let may_change = self.units.iter().enumerate().map(may_change).collect();
        dependents.iter_mut().for_each(|list| list.retain(|index| *index < self.units.len()));
        Spread {
            is_affected,
            may_change,
            dependents,
            changed_outside: outside.iter().filter_map(|(path, _)| path.clone()).collect(),
        }
    }
}
