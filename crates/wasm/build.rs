//! Gives the module a stack for input at the engine's limits. Pages that are never touched cost nothing.

const STACK_SIZE: usize = 8 << 20;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        println!("cargo::rustc-link-arg=-zstack-size={STACK_SIZE}");
    }
}
