//! `xtask-shrink IN OUT` rewrites a WebAssembly module so that it does the same and compresses better.
//!
//! wasm-opt counts bytes, while users download the gzip. That is small where like code has like bytes and lies within
//! 32 kB. The tests of the JavaScript package run on the result, and compare its answers with those of native code.

mod copies;
mod flow;
mod frames;
mod locals;
mod module;
mod order;

use std::{env, fs};

use anyhow::{Result, bail};
use wasmparser::{Validator, WasmFeatures};

use module::Module;

fn main() -> Result<()> {
    let args: Vec<_> = env::args_os().skip(1).collect();
    let [input, output] = &args[..] else { bail!("usage: xtask-shrink IN OUT") };
    // Later versions have branches that `flow` does not know.
    let validate = |bytes: &[u8]| Validator::new_with_features(WasmFeatures::WASM2).validate_all(bytes).map(drop);
    let bytes = fs::read(input)?;
    validate(&bytes)?;

    let mut module = Module::read(&bytes)?;
    for function in &mut module.functions {
        locals::renumber(function);
        frames::restore_from_local(function);
    }
    copies::call_helpers(&mut module)?;
    let shrunk = module.write(&order::of_functions(&module)?)?;
    validate(&shrunk)?;
    Ok(fs::write(output, shrunk)?)
}
