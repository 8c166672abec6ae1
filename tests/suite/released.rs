//! The shell script and the Rust program of `tests/released`. The stages of `cargo xtask test` run the others.

use gruntle_tests::{Run, gruntle_binary};

#[test]
fn the_script_of_the_last_release_still_runs() {
    let done = Run::program("sh", &["tests/released/cli.sh"]).env("GRUNTLE", gruntle_binary()).run().exits(0);
    assert_eq!(done.stdout, "ok\n");
}

#[test]
fn the_rust_program_of_the_last_release_still_runs() {
    assert_eq!(Run::program(env!("CARGO_BIN_EXE_released-client"), &[]).run().exits(0).stdout, "ok\n");
}
