//! An input that all instances of a remote module set, but one.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use crate::check::findings::Findings;
use crate::check::verdict::{Shape, Verdict};
use crate::diagnostic::{Range, Span, codes, did_you_mean, fault};
use crate::hashing::HashMap;
use crate::terraform::Given;
use crate::tree::Unit;
use crate::value::{Marks, Str};

/// Fewer do not show which of them is the odd one.
const FEWEST_INSTANCES: usize = 3;
/// A unit that lacks more is using the module in another way.
const MOST_LACKING: usize = 2;

impl Shape {
    pub fn of(unit: &Unit, given: &[Given]) -> Option<Self> {
        let config = unit.config()?;
        if config.inputs.as_ref().is_some_and(|it| it.is_unknown() || it.marks().has(Marks::CONFIDENTIAL)) {
            return None;
        }
        let mut names: Vec<Str> = given.iter().map(|given| given.name.clone()).collect();
        names.sort_unstable();
        names.dedup();
        let source = config.source.as_ref()?.as_str()?.clone();
        let hash = foldhash::fast::FixedState::default().hash_one((&source, &names));
        Some(Self { source, names, hash })
    }
}

/// The instances of one source that set the same names.
struct Alike<'a> {
    shape: &'a Shape,
    first: &'a Unit,
    count: usize,
}

pub(super) fn findings<'a>(verdicts: &[&'a Verdict], findings: &mut Findings<'a>) {
    let (mut kinds, mut places) = (Vec::<Alike>::new(), HashMap::default());
    for (first, shape) in verdicts.iter().filter_map(|verdict| Some((&*verdict.unit, verdict.wiring.shape.as_ref()?))) {
        let place = *places.entry(shape.hash).or_insert(kinds.len());
        kinds.extend((place == kinds.len()).then_some(Alike { shape, first, count: 0 }));
        kinds[place].count += 1;
    }
    kinds.sort_by_key(|alike| &alike.shape.source);
    for kinds in kinds.chunk_by(|a, b| a.shape.source == b.shape.source) {
        let total: usize = kinds.iter().map(|alike| alike.count).sum();
        if total >= FEWEST_INSTANCES && kinds.iter().any(|alike| alike.count == 1) {
            compare(kinds, total, findings);
        }
    }
}

fn compare<'a>(kinds: &[Alike<'a>], total: usize, findings: &mut Findings<'a>) {
    let mut setters: BTreeMap<&Str, usize> = BTreeMap::new();
    for alike in kinds {
        alike.shape.names.iter().for_each(|name| *setters.entry(name).or_default() += alike.count);
    }
    let usual: Vec<&Str> = setters.iter().filter(|(_, count)| **count == total - 1).map(|(name, _)| *name).collect();
    for Alike { shape, first: unit, .. } in kinds.iter().filter(|alike| alike.count == 1) {
        let lacking: Vec<&Str> =
            usual.iter().copied().filter(|name| shape.names.binary_search(name).is_err()).collect();
        let its_own: Vec<&str> = shape.names.iter().filter(|name| setters[name] == 1).map(Str::as_str).collect();
        let inputs = unit.config().and_then(|config| config.inputs.as_ref());
        for name in if lacking.len() > MOST_LACKING { &[][..] } else { &lacking } {
            let misspelt = its_own.iter().find(|own| did_you_mean(name, [**own]).is_some());
            // Inputs that no other instance has suggest another way of saying the same.
            if misspelt.is_none() && !its_own.is_empty() {
                continue;
            }
            let site = misspelt.and_then(|own| inputs?.get(own)?.site());
            let fault = fault!(
                codes::INPUT_DRIFT,
                "`{name}` is not set, though the other {} units with this source set it",
                total - 1
            );
            let fault = fault.help(misspelt.map(|own| format!("is `{own}` a misspelling of it?")));
            findings.add(&fault.at(site).at(unit.file.map(|file| Span { file, range: Range::default() })), Some(unit));
        }
    }
}
