//! Stopping a call from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A switch that stops the calls it is given to. Once triggered it stays so.
#[derive(Clone, Default)]
pub struct GruntleCancel(Arc<AtomicBool>);

impl GruntleCancel {
    pub(crate) fn is_triggered(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// A new switch, which the caller frees with `gruntle_cancel_free`. Safe from any thread.
#[unsafe(no_mangle)]
pub extern "C" fn gruntle_cancel_new() -> *mut GruntleCancel {
    Box::into_raw(Box::default())
}

/// Makes calls that were given `cancel` end soon with `GRUNTLE_ERROR_CANCELLED`. Null is allowed. Safe from any
/// thread, from a callback and from a signal handler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gruntle_cancel_trigger(cancel: *const GruntleCancel) {
    if let Some(cancel) = unsafe { cancel.as_ref() } {
        cancel.0.store(true, Ordering::Relaxed);
    }
}

/// Frees a switch that no other thread is still passing to a function. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gruntle_cancel_free(cancel: *mut GruntleCancel) {
    if !cancel.is_null() {
        drop(unsafe { Box::from_raw(cancel) });
    }
}
