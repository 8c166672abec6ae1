//! The WebAssembly module. `bindings/js` is its only caller.
//!
//! An instance holds one engine. So a trap costs no other engine its caches, and the garbage collector returns all of
//! an engine's memory, which an instance that lived on never could. The old side of a comparison is a second engine,
//! which is opened on top of the first and lasts for one call.

mod callbacks;

use std::cell::RefCell;

use gruntle::api::DiffRequest;
use gruntle::{Engine, MemoryVfs, Setup};
use wasm_bindgen::prelude::*;

use callbacks::{Callbacks, Caller, JsHost, JsVfs};

/// Smaller and faster than the default one.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

thread_local! {
    static FILES: RefCell<MemoryVfs> = RefCell::default();
    /// Calls go to the last.
    static ENGINES: RefCell<Vec<Engine>> = const { RefCell::new(Vec::new()) };
}

/// Adds a file for the next [`open`] to take. If it is refused, those before it are dropped too.
#[wasm_bindgen(js_name = addFile)]
pub fn add_file(path: &str, content: Vec<u8>) -> Result<(), String> {
    let mut files = FILES.take();
    files.try_insert(path, content).map_err(|error| error.to_string())?;
    FILES.set(files);
    Ok(())
}

/// [`add_file`] for text, which is then encoded straight into the module's memory.
#[wasm_bindgen(js_name = addText)]
pub fn add_text(path: &str, content: String) -> Result<(), String> {
    add_file(path, content.into_bytes())
}

/// Makes an engine. The setup is JSON, which keeps big numbers whole and lets unknown fields be refused.
#[wasm_bindgen]
pub fn open(setup: &str, callbacks: Callbacks, has_vfs: bool, can_cancel: bool) -> Result<(), String> {
    let files = FILES.take();
    let setup: Setup = serde_json::from_str(setup).map_err(|error| format!("invalid setup: {error}"))?;
    let caller = Caller::add(callbacks);
    let host = JsHost { caller, can_cancel };
    let engine = match has_vfs {
        true => Engine::with_host(JsVfs(caller), host, setup),
        false => Engine::with_host(files, host, setup),
    };
    ENGINES.with_borrow_mut(|engines| engines.push(engine));
    Ok(())
}

/// Answers a request. Both are JSON text.
#[wasm_bindgen]
pub fn call(request: &str) -> Result<String, String> {
    with_engine(|engine| engine.call(request))?.map_err(|error| error.to_string())
}

/// Closes the engine that was opened last, and answers a `diff` request with it as the old version.
#[wasm_bindgen(js_name = diffAgainstLast)]
pub fn diff_against_last(request: &str) -> Result<String, String> {
    let before = ENGINES.with_borrow_mut(Vec::pop).ok_or(NOT_OPEN)?;
    let answer = diff(&before, request);
    Caller::remove_last();
    answer
}

fn diff(before: &Engine, request: &str) -> Result<String, String> {
    let request: DiffRequest = serde_json::from_str(request).map_err(|error| format!("invalid request: {error}"))?;
    let answer = with_engine(|engine| engine.diff_against(before, &request))?;
    serde_json::to_string(&answer).map_err(|error| error.to_string())
}

/// Makes `path` hold `content`.
#[wasm_bindgen(js_name = setFile)]
pub fn set_file(path: &str, content: Vec<u8>) -> Result<(), String> {
    with_engine(|engine| engine.set_file(path, content))
}

const NOT_OPEN: &str = "the engine is not open";

fn with_engine<T>(work: impl FnOnce(&mut Engine) -> T) -> Result<T, String> {
    ENGINES.with_borrow_mut(|engines| engines.last_mut().map(work)).ok_or_else(|| NOT_OPEN.to_owned())
}
