//! Two versions of a tree compared by what they evaluate to.

mod renames;
mod side;
mod snapshot;
mod top;
mod unit;

pub(crate) use side::{Held, Side};
pub(crate) use snapshot::{read_snapshot, write_snapshot};
pub(crate) use top::{declared_top, fixed_placement};
pub(crate) use unit::{ChangedVariable, Difference, Explained, Options};

use crate::diagnostic::{Fault, Severity, codes};
use crate::tree::{Entry, Session, Tree};
use crate::value::Masking;
use crate::world::{HashMap, Run, par_map};

/// Every deployment of a tree, by path, and the errors that keep some of that from being known.
pub(crate) fn sides(session: &Session, tree: &Tree, masking: Masking) -> Vec<(Side, Vec<Fault>)> {
    let entries: Vec<&Entry> = tree.deployed().collect();
    par_map(&entries, |entry| {
        let mut run = Run::new(session.world);
        let side = Side::evaluate(&mut run, session, entry, masking).0;
        (side, entry.faults().cloned().chain(run.finish().faults).collect())
    })
}

/// What is wrong with an old tree as a whole. That it is empty or absent is not: then everything is new.
pub(crate) fn old_faults(tree: &Tree) -> impl Iterator<Item = Fault> {
    let matters = |fault: &&Fault| {
        fault.is_error() && !fault.is(&codes::NO_UNITS) && (fault.span.is_some() || !fault.is(&codes::FILE_NOT_FOUND))
    };
    tree.loose_faults().filter(matters).map(|fault| {
        fault
            .clone()
            .with_severity(Severity::Warning)
            .note("this is in the old version, so units may seem added that are not")
    })
}

pub(crate) struct Outcome<'a> {
    /// One for each entry of the tree; none for those that are not deployed.
    pub units: Vec<Option<Difference>>,
    pub removed: Vec<&'a Side>,
    /// For each entry, those that depend on it directly.
    pub dependents: Vec<Vec<usize>>,
    /// Whether an entry changed, or depends on one that did.
    pub is_affected: Vec<bool>,
}

pub(crate) fn compare<'a>(session: &Session, tree: &Tree, before: &'a [Side], options: &Options) -> Outcome<'a> {
    let mut old: HashMap<&str, &Side> = before.iter().map(|side| (side.path.as_str(), side)).collect();
    let counterparts: Vec<Option<&Side>> = (tree.entries.iter())
        .map(|entry| entry.is_deployed().then(|| old.remove(entry.unit.path.as_str())).flatten())
        .collect();
    let removed: Vec<&Side> = before.iter().filter(|side| old.contains_key(side.path.as_str())).collect();
    let pairs = || tree.entries.iter().zip(counterparts.iter().copied());
    let added: Vec<&Entry> = pairs().filter(|(it, old)| it.is_deployed() && old.is_none()).map(|(it, _)| it).collect();
    let renamed = renames::find(session, &added, &removed, options);
    let units = par_map(&pairs().collect::<Vec<_>>(), |(entry, old)| {
        let old = old.or_else(|| renamed.get(&entry.unit.id).copied());
        entry.is_deployed().then(|| Difference::of(session, entry, old, options))
    });

    let mut dependents = vec![Vec::new(); units.len()];
    for (dependent, needs) in tree.needs(session.world).into_iter().enumerate() {
        needs.into_iter().for_each(|needed| dependents[needed].push(dependent));
    }
    let mut is_affected: Vec<bool> = units.iter().map(|unit| unit.as_ref().is_some_and(|it| it.is_changed)).collect();
    let mut open: Vec<usize> = (0..units.len()).filter(|index| is_affected[*index]).collect();
    while let Some(changed) = open.pop() {
        open.extend(dependents[changed].iter().filter(|it| !std::mem::replace(&mut is_affected[**it], true)));
    }
    Outcome { units, removed, dependents, is_affected }
}
