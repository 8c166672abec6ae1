//! The WebAssembly module. `bindings/js` is its only caller.
//!
//! An instance holds one engine. So a trap costs no other engine its caches, and the garbage collector returns all of
//! an engine's memory, which an instance that lived on never could.

mod callbacks;

use std::cell::RefCell;

use gruntle::api::DiffRequest;
use gruntle::{Engine, MemoryVfs, Setup};
use wasm_bindgen::prelude::*;

use callbacks::{Callbacks, JsHost, JsVfs};

/// Smaller and faster than the default one.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

thread_local! {
    static FILES: RefCell<MemoryVfs> = RefCell::default();
    static ENGINE: RefCell<Option<Engine>> = const { RefCell::new(None) };
}

/// Adds a file for the next [`open`] or [`diff_against_added`] to take.
#[wasm_bindgen(js_name = addFile)]
pub fn add_file(path: &str, content: Vec<u8>) {
    FILES.with_borrow_mut(|files| files.insert(path, content));
}

/// [`add_file`] for text, which is then encoded straight into the module's memory.
#[wasm_bindgen(js_name = addText)]
pub fn add_text(path: &str, content: String) {
    add_file(path, content.into_bytes());
}

/// Makes the engine. The setup is JSON, which keeps big numbers whole and lets unknown fields be refused.
#[wasm_bindgen]
pub fn open(setup: &str, callbacks: Callbacks, has_vfs: bool, can_cancel: bool) -> Result<(), String> {
    callbacks.install();
    let setup = read_setup(setup)?;
    let host = JsHost { can_cancel };
    ENGINE.set(Some(match has_vfs {
        true => Engine::with_host(JsVfs, host, setup),
        false => Engine::with_host(FILES.take(), host, setup),
    }));
    Ok(())
}

/// Answers a request. Both are JSON text.
#[wasm_bindgen]
pub fn call(request: &str) -> Result<String, String> {
    with_engine(|engine| engine.call(request))?.map_err(|error| error.to_string())
}

/// Answers a `diff` request whose old version is the added files, which unlike `before_files` may be binary.
#[wasm_bindgen(js_name = diffAgainstAdded)]
pub fn diff_against_added(setup: &str, request: &str) -> Result<String, String> {
    let before = Engine::new(FILES.take(), read_setup(setup)?);
    let request: DiffRequest = serde_json::from_str(request).map_err(|error| format!("invalid request: {error}"))?;
    let answer = with_engine(|engine| engine.diff_against(&before, &request))?;
    serde_json::to_string(&answer).map_err(|error| error.to_string())
}

/// Makes `path` hold `content`.
#[wasm_bindgen(js_name = setFile)]
pub fn set_file(path: &str, content: Vec<u8>) -> Result<(), String> {
    with_engine(|engine| engine.set_file(path, content))
}

fn read_setup(json: &str) -> Result<Setup, String> {
    serde_json::from_str(json).map_err(|error| format!("invalid setup: {error}"))
}

fn with_engine<T>(work: impl FnOnce(&mut Engine) -> T) -> Result<T, String> {
    ENGINE.with_borrow_mut(|engine| engine.as_mut().map(work)).ok_or_else(|| "the engine is not open".to_owned())
}
