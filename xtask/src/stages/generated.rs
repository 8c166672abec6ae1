//! The schema, the C header and the generated parts of the bindings match the Rust code.

use anyhow::Result;

pub fn run() -> Result<()> {
    crate::generate(&["--check"])
}
