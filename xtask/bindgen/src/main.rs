//! `xtask-bindgen MODULE DIR` writes `bound.wasm` and `glue.js` to DIR. It is a package of its own, so that the other
//! tasks build without wasm-bindgen.

use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let args: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [module, dir] = &args[..] else { bail!("usage: xtask-bindgen MODULE DIR") };
    let mut output = Bindgen::new().input_path(module).no_modules(true)?.generate_output()?;
    // The script keeps its instance in variables. Inside a function, each call has its own.
    let glue = format!(
        "export function instantiate(module) {{\n{}\nwasm_bindgen.initSync({{ module }});\nreturn wasm_bindgen;\n}}\n",
        output.js()
    );
    fs::write(dir.join("glue.js"), glue)?;
    output.wasm_mut().emit_wasm_file(dir.join("bound.wasm"))
}
