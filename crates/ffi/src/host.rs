//! The engine's [`Host`], answered by the callback.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gruntle::{Host, HostError, Value};
use serde::Serialize;

use crate::callback::{
    Callback, GRUNTLE_ASK_CALL, GRUNTLE_ASK_ENV, GRUNTLE_ASK_OUTPUTS, GRUNTLE_ASK_SOURCE, GruntleQuestion,
};
use crate::cancel::GruntleCancel;

#[derive(Clone)]
pub(crate) struct CallbackHost {
    callback: Callback,
    current: Arc<Mutex<CurrentCall>>,
}

#[derive(Default)]
pub(crate) struct CurrentCall {
    pub cancel: Option<GruntleCancel>,
    /// The first failure that the engine had no way to hear of.
    pub failure: Option<String>,
}

impl CallbackHost {
    pub fn new(callback: Callback) -> Self {
        Self { callback, current: Arc::default() }
    }

    pub fn current(&self) -> MutexGuard<'_, CurrentCall> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn text(&self, question: GruntleQuestion, subject: &str) -> io::Result<Option<String>> {
        match self.callback.ask_text(question, subject) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            answer => answer.map(Some),
        }
    }

    fn text_or_fail_call(&self, question: GruntleQuestion, subject: &str) -> Option<String> {
        self.text(question, subject).unwrap_or_else(|error| {
            self.current().failure.get_or_insert_with(|| format!("the host failed on {subject}: {error}"));
            None
        })
    }

    fn value(&self, question: GruntleQuestion, subject: &str) -> Result<Option<Value>, HostError> {
        let value = self.text(question, subject)?.map(|json| serde_json::from_str(&json)).transpose();
        value.map_err(|error| format!("the callback's reply is not JSON: {error}").into())
    }
}

impl Host for CallbackHost {
    fn env(&self, name: &str) -> Option<String> {
        self.text_or_fail_call(GRUNTLE_ASK_ENV, name)
    }

    fn outputs(&self, unit: &str) -> Result<Option<Value>, HostError> {
        self.value(GRUNTLE_ASK_OUTPUTS, unit)
    }

    fn call(&self, function: &str, args: &[Value], dir: &str) -> Result<Option<Value>, HostError> {
        #[derive(Serialize)]
        struct Subject<'a> {
            function: &'a str,
            args: &'a [Value],
            dir: &'a str,
        }
        self.value(GRUNTLE_ASK_CALL, &serde_json::to_string(&Subject { function, args, dir })?)
    }

    fn source(&self, source: &str) -> Option<String> {
        self.text_or_fail_call(GRUNTLE_ASK_SOURCE, source)
    }

    fn is_cancelled(&self) -> bool {
        self.current().cancel.as_ref().is_some_and(GruntleCancel::is_triggered)
    }
}
