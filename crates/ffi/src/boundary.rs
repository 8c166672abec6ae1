//! The one place where C's pointers become values, and where errors and panics become statuses.

use std::ffi::{CStr, CString, c_char};
use std::{ptr, slice, thread};

/// How a call ended: `GRUNTLE_OK` or one of the `GRUNTLE_ERROR_*` values, to which a later release may add.
/// Faults in the evaluated files are none of these: they are diagnostics in an answer.
pub type GruntleStatus = i32;
/// The call did what was asked.
pub const GRUNTLE_OK: GruntleStatus = 0;
/// A pointer is null, text is not UTF-8, or the setup or request is not valid.
pub const GRUNTLE_ERROR_INVALID: GruntleStatus = 1;
/// The folder or git revision cannot be opened.
pub const GRUNTLE_ERROR_IO: GruntleStatus = 2;
/// The callback failed on a question whose failure belongs to no unit.
pub const GRUNTLE_ERROR_CALLBACK: GruntleStatus = 3;
/// A callback tried to call an engine.
pub const GRUNTLE_ERROR_REENTRANT: GruntleStatus = 4;
/// The call was cancelled. The engine can be used again.
pub const GRUNTLE_ERROR_CANCELLED: GruntleStatus = 5;
/// A bug in gruntle, or no thread could be started. Free the engine.
pub const GRUNTLE_ERROR_INTERNAL: GruntleStatus = 6;
/// The engine was made in another process, before a `fork`. Make a new one.
pub const GRUNTLE_ERROR_FORKED: GruntleStatus = 7;

/// Enough for the deepest input that the limits let through, in a debug build. Only the pages touched cost memory.
const STACK_SIZE: usize = 16 << 20;

pub(crate) struct Failure {
    pub status: GruntleStatus,
    pub message: String,
}

pub(crate) type Result<T> = std::result::Result<T, Failure>;

pub(crate) fn fail<T>(status: GruntleStatus, message: impl Into<String>) -> Result<T> {
    Err(Failure { status, message: message.into() })
}

/// Runs `work` on a thread of its own, which spares the caller's stack and keeps a panic from reaching C.
pub(crate) fn guarded<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    thread::scope(|scope| {
        match thread::Builder::new().name("gruntle".into()).stack_size(STACK_SIZE).spawn_scoped(scope, work) {
            Ok(worker) => worker.join().unwrap_or_else(|panic| {
                let what = panic.downcast_ref::<String>().map(|text| &**text).or(panic.downcast_ref().copied());
                fail(GRUNTLE_ERROR_INTERNAL, format!("a bug in gruntle: {}", what.unwrap_or("it panicked")))
            }),
            Err(error) => fail(GRUNTLE_ERROR_INTERNAL, format!("cannot start a thread: {error}")),
        }
    })
}

/// Hands the result of `work` to C: the value through `out`, or null there and a message through `error`.
pub(crate) unsafe fn finish<T>(
    out: *mut *mut T,
    error: *mut *mut c_char,
    work: impl FnOnce() -> Result<*mut T>,
) -> GruntleStatus {
    let result = if out.is_null() { fail(GRUNTLE_ERROR_INVALID, "the place for the result is null") } else { work() };
    // The places may be uninitialised, so they are only ever written.
    if !out.is_null() {
        unsafe { out.write(*result.as_ref().unwrap_or(&ptr::null_mut())) };
    }
    let status = result.as_ref().map_or_else(|failure| failure.status, |_| GRUNTLE_OK);
    if !error.is_null() {
        unsafe { error.write(result.map_or_else(|failure| into_c(failure.message), |_| ptr::null_mut())) };
    }
    status
}

/// The text behind the argument `name`, or none for a null pointer.
pub(crate) unsafe fn optional_text<'a>(pointer: *const c_char, name: &str) -> Result<Option<&'a str>> {
    let text = (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_str());
    text.transpose().or_else(|_| fail(GRUNTLE_ERROR_INVALID, format!("{name} is not UTF-8")))
}

/// The text behind the argument `name`.
pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    unsafe { optional_text(pointer, name) }?.map_or_else(|| null(name), Ok)
}

/// The items behind the argument `name`, which may be null when there are none.
pub(crate) unsafe fn items<'a, T>(pointer: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if pointer.is_null() => null(name),
        _ => Ok(unsafe { slice::from_raw_parts(pointer, count) }),
    }
}

pub(crate) fn null<T>(name: &str) -> Result<T> {
    fail(GRUNTLE_ERROR_INVALID, format!("{name} is null"))
}

/// `text` for C to free with [`gruntle_string_free`]. JSON has no raw NUL, but a message may quote one.
pub(crate) fn into_c(text: String) -> *mut c_char {
    let escaped =
        |error: std::ffi::NulError| CString::new(String::from_utf8_lossy(&error.into_vec()).replace('\0', "\\0"));
    CString::new(text).or_else(escaped).unwrap_or_default().into_raw()
}

/// Frees an answer or an error message, unchanged since it was returned. Null is allowed. Safe from any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gruntle_string_free(string: *mut c_char) {
    if !string.is_null() {
        drop(unsafe { CString::from_raw(string) });
    }
}
