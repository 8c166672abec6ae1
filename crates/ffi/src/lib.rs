//! The C interface of gruntle. `include/gruntle.h` is generated from this crate, comments included.

#![warn(missing_docs)]
// Each function's comment says what C must hold to, in words for the header rather than under a heading.
#![allow(clippy::missing_safety_doc)]

mod boundary;
mod call;
mod callback;
mod cancel;
mod engine;
mod files;
mod host;
mod reply;
#[cfg(test)]
mod tests;

use std::ffi::c_char;

/// The version of the binary interface that this header describes. It changes only when old programs would break.
pub const GRUNTLE_ABI_VERSION: u32 = 1;

/// The `GRUNTLE_ABI_VERSION` of the library that was loaded. Safe from any thread.
#[unsafe(no_mangle)]
pub extern "C" fn gruntle_abi_version() -> u32 {
    GRUNTLE_ABI_VERSION
}

/// The library's release, such as "0.1.0". The string is static. Safe from any thread.
#[unsafe(no_mangle)]
pub extern "C" fn gruntle_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
