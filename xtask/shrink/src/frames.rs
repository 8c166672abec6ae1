//! A function gives back its stack frame by adding the frame's size. If it restores the old stack pointer instead, all
//! functions end alike.

use wasmparser::Operator::{GlobalGet, GlobalSet, I32Add, I32Const, I32Sub, LocalGet, LocalTee};

use crate::locals;
use crate::module::Function;

/// It is free once the locals have been renumbered, unless it is a parameter.
const SAVED: u32 = locals::FIRST as u32 - 1;

pub fn restore_from_local(Function { code, params, .. }: &mut Function) {
    let mut reads = (0..code.len()).filter(|&at| matches!(code[at], GlobalGet { .. }));
    // A second read may be that of another frame.
    let (Some(start), None, true) = (reads.next(), reads.next(), *params < locals::FIRST) else { return };
    let [GlobalGet { global_index: stack }, I32Const { value: size }, I32Sub, LocalTee { .. }, GlobalSet { .. }, ..] =
        code[start..]
    else {
        return;
    };
    let pop = [I32Const { value: size }, I32Add, GlobalSet { global_index: stack }];
    let pop_by_subtracting = [I32Const { value: -size }, I32Sub, GlobalSet { global_index: stack }];
    for at in (start..code.len()).rev() {
        if let [LocalGet { .. }, rest @ ..] = &code[at..]
            && (rest.starts_with(&pop) || rest.starts_with(&pop_by_subtracting))
        {
            code.splice(at..at + 3, [LocalGet { local_index: SAVED }]);
        }
    }
    code.insert(start + 1, LocalTee { local_index: SAVED });
}
