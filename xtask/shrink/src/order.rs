//! The order of functions: those that are called most get the short indexes, and the others follow their likes.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, VecDeque};

use anyhow::Result;
use wasmparser::Operator;

use crate::module::Module;

/// Indexes below this take one byte.
const SHORT_INDEXES: usize = 128;
const PHRASE_LENGTH: usize = 5;
/// gzip sees 32 kB, which must hold the next body too.
const SIGHT: usize = 28_000;
/// A phrase that more bodies hold is in sight anyway.
const MOST_HOLDERS: usize = 3000;

pub fn of_functions(module: &Module) -> Result<Vec<usize>> {
    let mut calls = vec![0; module.imported + module.functions.len()];
    for operator in module.functions.iter().flat_map(|function| &function.code) {
        if let Operator::Call { function_index } = operator {
            calls[*function_index as usize] += 1;
        }
    }
    let mut by_calls: Vec<usize> = (0..module.functions.len()).collect();
    by_calls.sort_by_key(|at| Reverse(calls[module.imported + at]));

    let (mut writer, mut order) = (module.writer(&by_calls), Vec::new());
    for end in [SHORT_INDEXES, usize::MAX] {
        let tier = &by_calls[order.len()..end.saturating_sub(module.imported).min(by_calls.len())];
        let bodies = tier.iter().map(|&at| Ok(writer.body(&module.functions[at])?.into_raw_body()));
        order.extend(by_likeness(&bodies.collect::<Result<Vec<_>>>()?).into_iter().map(|at| tier[at]));
    }
    Ok(order)
}

/// A run of bytes that several bodies hold.
#[derive(Default)]
struct Phrase {
    holders: Vec<usize>,
    /// How many of them gzip can still see.
    in_sight: i64,
}

/// Takes next the body that has the largest share of its phrases in common with those just before it.
fn by_likeness(bodies: &[Vec<u8>]) -> Vec<usize> {
    let held: Vec<BTreeSet<&[u8]>> = bodies.iter().map(|body| body.windows(PHRASE_LENGTH).collect()).collect();
    let mut phrases: HashMap<&[u8], Phrase> = HashMap::new();
    for (at, own) in held.iter().enumerate() {
        own.iter().for_each(|phrase| phrases.entry(phrase).or_default().holders.push(at));
    }
    phrases.retain(|_, phrase| (2..=MOST_HOLDERS).contains(&phrase.holders.len()));

    let mut shift = |at: usize, change: i64, scores: &mut [i64]| {
        for text in &held[at] {
            let Some(phrase) = phrases.get_mut(text) else { continue };
            let was_in_sight = phrase.in_sight > 0;
            phrase.in_sight += change;
            if was_in_sight != (phrase.in_sight > 0) {
                // A rare phrase has few other chances to be matched.
                let weight = (1 << 20) / ((phrase.holders.len() as i64) << 16).isqrt().isqrt();
                phrase.holders.iter().for_each(|&holder| scores[holder] += change * weight);
            }
        }
    };
    // The 8 keeps the tiniest bodies from always coming first.
    let (mut scores, mut left) = (vec![0; bodies.len()], Vec::from_iter(0..bodies.len()));
    let (mut order, mut window, mut length) = (Vec::new(), VecDeque::new(), 0);
    while let Some(best) = (0..left.len()).max_by_key(|&it| scores[left[it]] / (held[left[it]].len() + 8) as i64) {
        let next = left.swap_remove(best);
        order.push(next);
        window.push_back(next);
        length += bodies[next].len();
        shift(next, 1, &mut scores);
        while let Some(oldest) = window.pop_front_if(|oldest| length > SIGHT && *oldest != next) {
            length -= bodies[oldest].len();
            shift(oldest, -1, &mut scores);
        }
    }
    order
}
