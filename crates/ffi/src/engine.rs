//! Making and freeing engines.

use std::ffi::{c_char, c_void};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{io, process};

use gruntle::{Engine, Setup, Vfs};
use gruntle_fs::{DiskVfs, GitVfs};

use crate::boundary::{self, Failure, GruntleStatus, Result, fail, finish, guarded};
use crate::boundary::{GRUNTLE_ERROR_INVALID, GRUNTLE_ERROR_IO};
use crate::callback::{Callback, GruntleCallback};
use crate::files::{self, GruntleFile};
use crate::host::CallbackHost;

/// An engine, with all that it has read and computed. Any thread may use it; calls on one engine take turns.
pub struct GruntleEngine {
    pub(crate) engine: Mutex<Engine>,
    pub(crate) host: CallbackHost,
    pub(crate) setup: Setup,
    /// The evaluated folder, if it is on disk.
    pub(crate) dir: Option<PathBuf>,
    /// The process that made it.
    pub(crate) process: u32,
}

/// What every engine can be given. A null pointer stands for all fields being null.
#[repr(C)]
pub struct GruntleOptions {
    /// The setup as a JSON object, or null for the defaults. It is copied.
    pub setup: *const c_char,
    /// Answers what the files cannot, or null. It must stay valid until the engine is freed.
    pub callback: GruntleCallback,
    /// Handed to the callback, and otherwise untouched.
    pub context: *mut c_void,
}

/// Makes an engine for the folder `dir` on disk. With a `revision`, which may be null, the files are those of that
/// git revision. The setup's "dir" is ignored, its "repo_root" defaults to the git work tree around `dir`, and its
/// other folders are paths of the platform, like `dir`.
///
/// The caller frees `*engine` with `gruntle_engine_free`. On failure it is null, and the caller frees the message in
/// `*error` with `gruntle_string_free`; `error` itself may be null. Safe from any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gruntle_engine_from_dir(
    dir: *const c_char,
    revision: *const c_char,
    options: *const GruntleOptions,
    engine: *mut *mut GruntleEngine,
    error: *mut *mut c_char,
) -> GruntleStatus {
    let make = || unsafe {
        let dir = Path::new(boundary::text(dir, "the folder")?);
        let revision = boundary::optional_text(revision, "the revision")?;
        create(options, dir.canonicalize().ok(), |setup, _| {
            let unopened = |error| Failure {
                status: GRUNTLE_ERROR_IO,
                message: format!("cannot open {}: {error}", dir.display()),
            };
            aim(setup, dir).map_err(unopened)?;
            Ok(match revision {
                Some(revision) => Arc::new(GitVfs::open(dir, revision).map_err(unopened)?),
                None => Arc::new(DiskVfs),
            })
        })
    };
    unsafe { finish(engine, error, make) }
}

fn aim(setup: &mut Setup, dir: &Path) -> io::Result<()> {
    let located = gruntle_fs::locate(dir)?;
    setup.dir = located.dir;
    let folders = setup.root.iter_mut().chain(&mut setup.repo_root).chain(&mut setup.store);
    for path in folders.chain(setup.source_map.values_mut()) {
        let named = |error: io::Error| io::Error::new(error.kind(), format!("{path} in the setup: {error}"));
        *path = gruntle_fs::vfs_path(Path::new(path)).map_err(named)?;
    }
    setup.repo_root = setup.repo_root.take().or(located.repo_root);
    Ok(())
}

/// Makes an engine for `count` files in memory, which are copied. A path that cannot name a file is refused, and so
/// are a file and a folder of one name. Ownership and thread safety are as for `gruntle_engine_from_dir`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gruntle_engine_from_files(
    files: *const GruntleFile,
    count: usize,
    options: *const GruntleOptions,
    engine: *mut *mut GruntleEngine,
    error: *mut *mut c_char,
) -> GruntleStatus {
    let make = || unsafe {
        let files = files::copy(files, count)?;
        create(options, None, |_, _| Ok(Arc::new(files)))
    };
    unsafe { finish(engine, error, make) }
}

/// Makes an engine that asks the callback in `options` for its files too. Ownership and thread safety are as for
/// `gruntle_engine_from_dir`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gruntle_engine_from_callback(
    options: *const GruntleOptions,
    engine: *mut *mut GruntleEngine,
    error: *mut *mut c_char,
) -> GruntleStatus {
    let make = || unsafe {
        create(options, None, |_, callback| match callback.function {
            Some(_) => Ok(Arc::new(callback)),
            None => boundary::null("the callback"),
        })
    };
    unsafe { finish(engine, error, make) }
}

unsafe fn create(
    options: *const GruntleOptions,
    dir: Option<PathBuf>,
    open: impl FnOnce(&mut Setup, Callback) -> Result<Arc<dyn Vfs>> + Send,
) -> Result<*mut GruntleEngine> {
    let none = GruntleOptions { setup: std::ptr::null(), callback: None, context: std::ptr::null_mut() };
    let options = unsafe { options.as_ref() }.unwrap_or(&none);
    let setup = unsafe { boundary::optional_text(options.setup, "the setup") }?.unwrap_or("{}");
    let callback = Callback { function: options.callback, context: options.context };
    let engine = guarded(|| {
        let setup = serde_json::from_str(setup);
        let mut setup = setup.or_else(|error| fail(GRUNTLE_ERROR_INVALID, format!("invalid setup: {error}")))?;
        let (files, host) = (open(&mut setup, callback)?, CallbackHost::new(callback));
        let engine = Mutex::new(Engine::with_host(files, host.clone(), setup.clone()));
        Ok(Arc::new(GruntleEngine { engine, host, setup, dir, process: process::id() }))
    })?;
    Ok(Arc::into_raw(engine).cast_mut())
}

/// Frees an engine that no other thread is still passing to a function. Null is allowed. Its callback is not called
/// afterwards, unless this is done from within a call, which then runs to its end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gruntle_engine_free(engine: *mut GruntleEngine) {
    // After a fork, its locks may be held by threads that are gone, so it is left as it is.
    if unsafe { engine.as_ref() }.is_some_and(|engine| engine.process == process::id()) {
        let engine = unsafe { Arc::from_raw(engine) };
        // Freeing nested syntax recurses as deeply as parsing it did. There is nobody to tell of a failure.
        let _ = guarded(move || {
            drop(engine);
            Ok(())
        });
    }
}
