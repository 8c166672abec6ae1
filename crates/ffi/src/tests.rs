//! What C cannot provoke. The rest is tested from C, in `bindings/c/tests.c`.

use crate::boundary::{GRUNTLE_ERROR_INTERNAL, guarded};

#[test]
fn a_panic_becomes_a_status() {
    let Err(failure) = guarded::<()>(|| panic!("broken on purpose")) else { panic!("the panic was lost") };
    assert_eq!((failure.status, &*failure.message), (GRUNTLE_ERROR_INTERNAL, "a bug in gruntle: broken on purpose"));
}

#[test]
fn the_shared_library_is_named_for_the_abi_version() {
    assert!(include_str!("../build.rs").contains(&format!("libgruntle.so.{}\"", crate::GRUNTLE_ABI_VERSION)));
}
