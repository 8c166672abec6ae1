//! The engine's [`Vfs`] and [`Host`], answered by JavaScript.

use std::cell::RefCell;
use std::io;

use gruntle::{DirEntry, FileKind, Host, HostError, Value, Vfs};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// `Callbacks` in `bindings/js/src/callbacks.ts`. A method that may fail throws a [`Failure`].
    pub type Callbacks;

    #[wasm_bindgen(method, catch)]
    fn read(this: &Callbacks, path: &str, limit: f64) -> Result<Option<Vec<u8>>, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn list(this: &Callbacks, path: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn kind(this: &Callbacks, path: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = readLink)]
    fn read_link(this: &Callbacks, path: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = isExecutable)]
    fn is_executable(this: &Callbacks, path: &str) -> Result<Option<bool>, JsValue>;

    #[wasm_bindgen(method)]
    fn env(this: &Callbacks, name: &str) -> Option<String>;
    #[wasm_bindgen(method, catch)]
    fn outputs(this: &Callbacks, unit: &str) -> Result<Option<String>, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn call(this: &Callbacks, function: &str, args: &str, dir: &str) -> Result<Option<String>, JsValue>;
    #[wasm_bindgen(method)]
    fn source(this: &Callbacks, source: &str) -> Option<String>;
    #[wasm_bindgen(method)]
    fn pack(this: &Callbacks, name: &str) -> Option<Vec<u8>>;
    #[wasm_bindgen(method, js_name = isCancelled)]
    fn is_cancelled(this: &Callbacks) -> bool;
}

thread_local! {
    static CALLBACKS: RefCell<Vec<Callbacks>> = const { RefCell::new(Vec::new()) };
}

/// Stands for the callbacks of one engine, which cannot hold them itself: it is `Send`, and they are not.
#[derive(Clone, Copy)]
pub(crate) struct Caller(usize);

impl Caller {
    pub(crate) fn add(callbacks: Callbacks) -> Self {
        CALLBACKS.with_borrow_mut(|all| {
            all.push(callbacks);
            Self(all.len() - 1)
        })
    }

    pub(crate) fn remove_last() {
        CALLBACKS.with_borrow_mut(Vec::pop);
    }

    fn ask<T>(self, question: impl FnOnce(&Callbacks) -> T) -> T {
        CALLBACKS.with_borrow(|all| question(&all[self.0]))
    }
}

/// Why a callback gave no answer, and its message.
#[derive(Deserialize)]
struct Failure(Cause, String);

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Cause {
    TooLarge,
    Unavailable,
    Failed,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    File,
    Dir,
    Symlink,
    Other,
}

impl From<Kind> for FileKind {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::File => Self::File,
            Kind::Dir => Self::Dir,
            Kind::Symlink => Self::Symlink,
            Kind::Other => Self::Other,
        }
    }
}

fn decode<T: DeserializeOwned>(value: JsValue) -> io::Result<T> {
    serde_wasm_bindgen::from_value(value).map_err(|error| io::Error::other(error.to_string()))
}

fn failure(thrown: JsValue) -> io::Error {
    match decode(thrown) {
        Ok(Failure(Cause::TooLarge, _)) => io::ErrorKind::FileTooLarge.into(),
        Ok(Failure(Cause::Unavailable, message)) => io::Error::new(io::ErrorKind::Unsupported, message),
        Ok(Failure(Cause::Failed, message)) => io::Error::other(message),
        Err(error) => error,
    }
}

/// An answer about a path, where `undefined` means that it does not exist.
fn found<T: DeserializeOwned>(answer: Result<JsValue, JsValue>) -> io::Result<T> {
    decode::<Option<T>>(answer.map_err(failure)?)?.ok_or_else(|| io::ErrorKind::NotFound.into())
}

pub(crate) struct JsVfs(pub Caller);

impl Vfs for JsVfs {
    fn read(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        self.0.ask(|js| js.read(path, limit as f64)).map_err(failure)?.ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn list(&self, path: &str) -> io::Result<Vec<DirEntry>> {
        let entries: Vec<(String, Kind)> = found(self.0.ask(|js| js.list(path)))?;
        Ok(entries.into_iter().map(|(name, kind)| DirEntry::new(name, kind.into())).collect())
    }

    fn kind(&self, path: &str) -> io::Result<FileKind> {
        found::<Kind>(self.0.ask(|js| js.kind(path))).map(FileKind::from)
    }

    fn read_link(&self, path: &str) -> io::Result<String> {
        found(self.0.ask(|js| js.read_link(path)))
    }

    fn is_one_tree(&self) -> bool {
        true
    }

    fn is_executable(&self, path: &str) -> Option<bool> {
        self.0.ask(|js| js.is_executable(path)).ok()?
    }
}

pub(crate) struct JsHost {
    pub caller: Caller,
    /// Saves a call into JavaScript for every unit when nothing would cancel.
    pub can_cancel: bool,
}

/// Values cross as JSON, in which numbers of any size are exact.
fn value(answer: Result<Option<String>, JsValue>) -> Result<Option<Value>, HostError> {
    Ok(answer.map_err(failure)?.map(|json| serde_json::from_str(&json)).transpose()?)
}

impl Host for JsHost {
    fn env(&self, name: &str) -> Option<String> {
        self.caller.ask(|js| js.env(name))
    }

    fn outputs(&self, unit: &str) -> Result<Option<Value>, HostError> {
        value(self.caller.ask(|js| js.outputs(unit)))
    }

    fn call(&self, function: &str, args: &[Value], dir: &str) -> Result<Option<Value>, HostError> {
        let args = serde_json::to_string(args)?;
        value(self.caller.ask(|js| js.call(function, &args, dir)))
    }

    fn source(&self, source: &str) -> Option<String> {
        self.caller.ask(|js| js.source(source))
    }

    fn pack(&self, name: &str) -> Option<Vec<u8>> {
        self.caller.ask(|js| js.pack(name))
    }

    fn is_cancelled(&self) -> bool {
        self.can_cancel && self.caller.ask(Callbacks::is_cancelled)
    }
}
