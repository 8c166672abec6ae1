//! Short copies. Rust moves values all the time, and loads and stores in place spell out two offsets for each word.
//! So the compiler is told to use `memory.copy`, which is short but slow, and here each length gets a function.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use anyhow::{Context, Result};
use wasmparser::{FuncType, MemArg, Operator, ValType};

use crate::module::{Function, Module};

const LENGTHS: RangeInclusive<i32> = 2..=128;

pub fn call_helpers(module: &mut Module) -> Result<()> {
    let first_index = module.imported + module.functions.len();
    let (mut lengths, mut indexes) = (Vec::new(), BTreeMap::new());
    for function in &mut module.functions {
        function.code.dedup_by(|next, previous| {
            let (Operator::MemoryCopy { .. }, &Operator::I32Const { value }) = (next, &*previous) else { return false };
            if LENGTHS.contains(&value) {
                let function_index = *indexes.entry(value).or_insert_with(|| {
                    lengths.push(value as u64);
                    (first_index + lengths.len() - 1) as u32
                });
                *previous = Operator::Call { function_index };
            }
            LENGTHS.contains(&value)
        });
    }
    let (locals, mut types) = ([ValType::I32; 2], module.types.iter());
    let type_index =
        types.position(|it| *it == FuncType::new(locals, [])).context("no function takes two addresses")?;
    let helper =
        |length| Function { type_index: type_index as u32, params: 2, locals: locals.into(), code: copy(length) };
    module.functions.extend(lengths.into_iter().map(helper));
    Ok(())
}

/// Copies from the second parameter to the first. All is loaded before anything is stored, since they may overlap.
fn copy(length: u64) -> Vec<Operator<'static>> {
    let width = 1 << length.ilog2().min(4);
    let (mut code, mut stores) = (Vec::new(), Vec::new());
    for start in (0..length).step_by(width as usize) {
        let memarg = MemArg { offset: start.min(length - width), align: 0, max_align: 0, memory: 0 };
        let (load, store) = match width {
            2 => (Operator::I32Load16U { memarg }, Operator::I32Store16 { memarg }),
            4 => (Operator::I32Load { memarg }, Operator::I32Store { memarg }),
            8 => (Operator::I64Load { memarg }, Operator::I64Store { memarg }),
            _ => (Operator::V128Load { memarg }, Operator::V128Store { memarg }),
        };
        code.extend([Operator::LocalGet { local_index: 0 }, Operator::LocalGet { local_index: 1 }, load]);
        stores.push(store);
    }
    code.extend(stores.into_iter().rev().chain([Operator::End]));
    code
}
