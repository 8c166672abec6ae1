//! Numbers locals alike in all functions: first the frame pointer, then the values that are used most for how long they
//! live. The same source then gives the same bytes wherever it was inlined.

use std::collections::HashSet;

use wasmparser::{Operator, ValType};

use crate::flow::Flow;
use crate::module::Function;

/// The writes and reads of one local that hand a value to each other. Each range can have a local of its own.
#[derive(Default)]
struct LiveRange {
    local: usize,
    /// The instructions that write or read it.
    uses: Vec<usize>,
    /// Where it holds a value.
    points: Vec<Point>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Point {
    Before(usize),
    After(usize),
}

/// Few functions have as many parameters, so the other locals can start here in nearly all.
pub const FIRST: usize = 8;
/// The numbers below are all `i32`, so that they are declared alike and mean the same in every function.
const FIRST_WIDE: usize = 16;

pub fn renumber(function: &mut Function) {
    let Function { code, params, locals, .. } = function;
    let mut ranges = live_ranges(code, locals.len());
    // A parameter keeps its place. Any other local that is read before it is written is zero, as its new one will be.
    ranges.retain(|range| range.local >= *params || !range.points.contains(&Point::Before(0)));
    let frame =
        code.windows(2).position(|pair| matches!(pair, [Operator::LocalTee { .. }, Operator::GlobalSet { .. }]));
    ranges.sort_by_cached_key(|LiveRange { uses, points, .. }| {
        (!frame.is_some_and(|at| uses.contains(&at)), points.len() * 4096 / uses.len().pow(2))
    });

    let mut slots: Vec<Slot> = Vec::new();
    for range in ranges {
        let kind = locals[range.local];
        let mut index = (*params).max(if kind == ValType::I32 { FIRST } else { FIRST_WIDE });
        while slots.get(index).is_some_and(|slot| !slot.fits(kind, &range)) {
            index += 1;
        }
        slots.resize_with(slots.len().max(FIRST_WIDE).max(index + 1), Slot::default);
        slots[index].kind = Some(kind);
        slots[index].taken.extend(range.points);
        for at in range.uses {
            *local_of(&mut code[at]).expect("it uses a local") = index as u32;
        }
    }
    locals.truncate(*params);
    locals.extend(slots.iter().skip(*params).map(|slot| slot.kind.unwrap_or(ValType::I32)));
}

#[derive(Default)]
struct Slot {
    kind: Option<ValType>,
    taken: HashSet<Point>,
}

impl Slot {
    fn fits(&self, kind: ValType, range: &LiveRange) -> bool {
        self.kind.is_none_or(|own| own == kind) && !range.points.iter().any(|point| self.taken.contains(point))
    }
}

fn local_of<'a>(operator: &'a mut Operator) -> Option<&'a mut u32> {
    match operator {
        Operator::LocalGet { local_index }
        | Operator::LocalSet { local_index }
        | Operator::LocalTee { local_index } => Some(local_index),
        _ => None,
    }
}

fn live_ranges(code: &mut [Operator], locals: usize) -> Vec<LiveRange> {
    let (flow, mut uses, mut ranges) = (Flow::of(code), vec![Vec::new(); locals], Vec::new());
    let used: Vec<Option<usize>> = code.iter_mut().map(|it| local_of(it).map(|local| *local as usize)).collect();
    for (at, local) in used.iter().enumerate() {
        local.iter().for_each(|&local| uses[local].push(at));
    }
    for (local, uses) in uses.into_iter().enumerate() {
        let reads = |at: usize| used[at] == Some(local) && matches!(code[at], Operator::LocalGet { .. });
        let writes = |at: usize| used[at] == Some(local) && !reads(at);

        // Whether the value that the local has before an instruction may still be read.
        let mut is_live = vec![false; code.len()];
        let mut pending: Vec<usize> = uses.iter().copied().filter(|&at| reads(at)).collect();
        while let Some(at) = pending.pop() {
            if !writes(at) && !std::mem::replace(&mut is_live[at], true) {
                pending.extend(&flow.predecessors[at]);
            }
        }

        // A range is all the instructions that are joined by steps over which the value lives.
        let mut is_seen = vec![false; code.len()];
        for start in uses {
            let (mut range, mut pending) = (LiveRange { local, ..LiveRange::default() }, vec![start]);
            while let Some(at) = pending.pop() {
                if std::mem::replace(&mut is_seen[at], true) {
                    continue;
                }
                let onward = || flow.successors[at].iter().filter(|&&next| is_live[next]);
                pending.extend(onward().chain(flow.predecessors[at].iter().filter(|_| is_live[at])));
                range.uses.extend((used[at] == Some(local)).then_some(at));
                range.points.extend(is_live[at].then_some(Point::Before(at)));
                range.points.extend((writes(at) || onward().next().is_some()).then_some(Point::After(at)));
            }
            ranges.extend((!range.uses.is_empty()).then_some(range));
        }
    }
    ranges
}
