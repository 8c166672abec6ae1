//! Asking an engine.

use std::ffi::c_char;
use std::sync::{Arc, MutexGuard};
use std::{process, ptr};

use gruntle::Engine;
use gruntle::api::DiffRequest;
use gruntle_fs::GitVfs;

use crate::boundary::{self, GruntleStatus, Result, fail, finish, guarded};
use crate::boundary::{GRUNTLE_ERROR_CALLBACK, GRUNTLE_ERROR_CANCELLED, GRUNTLE_ERROR_FORKED, GRUNTLE_ERROR_INTERNAL};
use crate::boundary::{GRUNTLE_ERROR_INVALID, GRUNTLE_ERROR_IO, GRUNTLE_ERROR_REENTRANT};
use crate::callback;
use crate::cancel::GruntleCancel;
use crate::engine::GruntleEngine;
use crate::host::CurrentCall;

/// Answers one request, a JSON object such as {"operation": "check"}. `cancel` may be null.
///
/// The caller frees the JSON in `*answer` with `gruntle_string_free`. On failure it is null, and the caller frees
/// the message in `*error` likewise; `error` itself may be null. Safe from any thread, and it needs little stack,
/// since the work is done on the library's own threads. From a callback it gives `GRUNTLE_ERROR_REENTRANT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gruntle_engine_call(
    engine: *const GruntleEngine,
    request: *const c_char,
    cancel: *const GruntleCancel,
    answer: *mut *mut c_char,
    error: *mut *mut c_char,
) -> GruntleStatus {
    let call = || unsafe {
        Call::new(engine, request, cancel)?.run(|call| {
            let answer = call.watched(&mut *call.engine.lock()?, |engine| engine.call(call.request))?;
            answer.or_else(|error| fail(GRUNTLE_ERROR_INVALID, error.to_string()))
        })
    };
    unsafe { finish(answer, error, call) }
}

/// Answers a `diff` request whose old version is the files of `before`, which must be another engine. The request is a
/// JSON object without "operation" and without the `before_` fields. All else is as for `gruntle_engine_call`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gruntle_engine_diff_against(
    engine: *const GruntleEngine,
    before: *const GruntleEngine,
    request: *const c_char,
    cancel: *const GruntleCancel,
    answer: *mut *mut c_char,
    error: *mut *mut c_char,
) -> GruntleStatus {
    let call = || unsafe {
        if ptr::eq(engine, before) && !engine.is_null() {
            return fail(GRUNTLE_ERROR_INVALID, "an engine cannot be compared with itself");
        }
        let (call, before) = (Call::new(engine, request, cancel)?, share(before, "the old version")?);
        call.run(move |call| {
            // Two threads that compare the same engines both ways must lock them in one order.
            let first = (Arc::as_ptr(&before) < Arc::as_ptr(&call.engine)).then(|| before.lock()).transpose()?;
            let mut engine = call.engine.lock()?;
            call.diff(&mut engine, &*first.map_or_else(|| before.lock(), Ok)?)
        })
    };
    unsafe { finish(answer, error, call) }
}

/// Answers a `diff` request whose old version is a git revision of the folder given to `gruntle_engine_from_dir`.
/// "main..." is where the branch left main. All else is as for `gruntle_engine_diff_against`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gruntle_engine_diff_since(
    engine: *const GruntleEngine,
    revision: *const c_char,
    request: *const c_char,
    cancel: *const GruntleCancel,
    answer: *mut *mut c_char,
    error: *mut *mut c_char,
) -> GruntleStatus {
    let call = || unsafe {
        let (call, revision) = (Call::new(engine, request, cancel)?, boundary::text(revision, "the revision")?);
        call.run(|call| {
            let Some(dir) = &call.engine.dir else {
                return fail(GRUNTLE_ERROR_INVALID, "only an engine for a folder on disk has git revisions");
            };
            let files = GitVfs::open(dir, revision)
                .or_else(|error| fail(GRUNTLE_ERROR_IO, format!("cannot compare with {revision}: {error}")))?;
            call.diff(&mut *call.engine.lock()?, &Engine::new(files, call.engine.setup.clone()))
        })
    };
    unsafe { finish(answer, error, call) }
}

struct Call<'a> {
    engine: Arc<GruntleEngine>,
    request: &'a str,
    cancel: Option<GruntleCancel>,
}

impl Call<'_> {
    unsafe fn new(engine: *const GruntleEngine, request: *const c_char, cancel: *const GruntleCancel) -> Result<Self> {
        if callback::is_running() {
            return fail(GRUNTLE_ERROR_REENTRANT, "a callback cannot call an engine");
        }
        let (request, cancel) = unsafe { (boundary::text(request, "the request")?, cancel.as_ref().cloned()) };
        Ok(Self { engine: unsafe { share(engine, "the engine") }?, request, cancel })
    }

    fn run(self, work: impl FnOnce(&Self) -> Result<String> + Send) -> Result<*mut c_char> {
        guarded(move || work(&self)).map(boundary::into_c)
    }

    /// Does `work` on the locked engine, unless it is cancelled or its host fails.
    fn watched<T>(&self, engine: &mut Engine, work: impl FnOnce(&mut Engine) -> T) -> Result<T> {
        *self.engine.host.current() = CurrentCall { cancel: self.cancel.clone(), failure: None };
        let answer = work(engine);
        let failure = std::mem::take(&mut *self.engine.host.current()).failure;
        if self.cancel.as_ref().is_some_and(GruntleCancel::is_triggered) {
            return fail(GRUNTLE_ERROR_CANCELLED, "the call was cancelled");
        }
        failure.map_or(Ok(answer), |message| fail(GRUNTLE_ERROR_CALLBACK, message))
    }

    fn diff(&self, engine: &mut Engine, before: &Engine) -> Result<String> {
        let request: DiffRequest = serde_json::from_str(self.request)
            .or_else(|error| fail(GRUNTLE_ERROR_INVALID, format!("invalid request: {error}")))?;
        let answer = self.watched(engine, |engine| engine.diff_against(before, &request))?;
        serde_json::to_string(&answer).or_else(|error| fail(GRUNTLE_ERROR_INTERNAL, error.to_string()))
    }
}

/// With a share of its own, a call outlives a `gruntle_engine_free` from one of its callbacks.
unsafe fn share(engine: *const GruntleEngine, name: &str) -> Result<Arc<GruntleEngine>> {
    match unsafe { engine.as_ref() } {
        None => boundary::null(name),
        // Its threads are not in this process, so the call would wait for ever.
        Some(found) if found.process != process::id() => {
            fail(GRUNTLE_ERROR_FORKED, format!("{name} was made before a fork; make a new one in this process"))
        }
        Some(_) => unsafe {
            Arc::increment_strong_count(engine);
            Ok(Arc::from_raw(engine))
        },
    }
}

impl GruntleEngine {
    fn lock(&self) -> Result<MutexGuard<'_, Engine>> {
        self.engine.lock().or_else(|_| fail(GRUNTLE_ERROR_INTERNAL, "an earlier call broke this engine"))
    }
}
