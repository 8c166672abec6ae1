//! The one callback through which the engine asks its host anything.

use std::cell::Cell;
use std::ffi::{CString, c_char, c_void};
use std::io;

use crate::reply::GruntleReply;

/// What a callback is asked. A later release may add questions: return `GRUNTLE_ABSENT` to those you do not know.
pub type GruntleQuestion = i32;
/// The content of the file `subject`, through `gruntle_reply_bytes`. Paths are absolute and clean, with "/".
pub const GRUNTLE_ASK_READ: GruntleQuestion = 1;
/// The entries of the folder `subject`, in any order, each through `gruntle_reply_entry`.
pub const GRUNTLE_ASK_LIST: GruntleQuestion = 2;
/// What the path `subject` names, without following a link, through `gruntle_reply_kind`.
pub const GRUNTLE_ASK_KIND: GruntleQuestion = 3;
/// The target of the link `subject`, through `gruntle_reply_bytes`.
pub const GRUNTLE_ASK_READ_LINK: GruntleQuestion = 4;
/// The environment variable `subject`, which the setup's "env" does not hold, through `gruntle_reply_bytes`.
pub const GRUNTLE_ASK_ENV: GruntleQuestion = 5;
/// The outputs of the unit `subject`, as a JSON object, through `gruntle_reply_bytes`.
pub const GRUNTLE_ASK_OUTPUTS: GruntleQuestion = 6;
/// The result of an impure function such as `run_cmd`, as JSON, through `gruntle_reply_bytes`.
/// `subject` is {"function": NAME, "args": [VALUE...], "dir": FOLDER}.
pub const GRUNTLE_ASK_CALL: GruntleQuestion = 7;
/// The folder that holds a copy of the remote module or stack `subject`, through `gruntle_reply_bytes`.
pub const GRUNTLE_ASK_SOURCE: GruntleQuestion = 8;

/// What a callback returns.
pub type GruntleOutcome = i32;
/// The reply holds the answer.
pub const GRUNTLE_ANSWERED: GruntleOutcome = 0;
/// The path does not exist, or the host does not know: the value is then unknown.
pub const GRUNTLE_ABSENT: GruntleOutcome = 1;
/// The question failed, for the reason given to `gruntle_reply_error`. The unit that asked gets an error.
pub const GRUNTLE_FAILED: GruntleOutcome = 2;
/// The file exists and its content cannot be had, so what is computed from it is unknown. The text given to
/// `gruntle_reply_error` stands for the content, and must change whenever the content does.
pub const GRUNTLE_UNAVAILABLE: GruntleOutcome = 3;

/// Answers one question. `subject` and `reply` are lent until it returns.
///
/// It is called on the library's threads, several at once, and only during a call to an engine. It must not throw
/// or jump out, and must not wait for a call to an engine. Answers are kept, so they must not change unless a request
/// says which paths did.
pub type GruntleCallback = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        question: GruntleQuestion,
        subject: *const c_char,
        reply: *mut GruntleReply,
    ) -> GruntleOutcome,
>;

thread_local! {
    static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

/// Whether a callback is running on this thread. The engine that waits for it could never answer a second call.
pub(crate) fn is_running() -> bool {
    IN_CALLBACK.get()
}

#[derive(Clone, Copy)]
pub(crate) struct Callback {
    pub function: GruntleCallback,
    pub context: *mut c_void,
}

// SAFETY: the header tells hosts that the callback is called from several threads at once.
unsafe impl Send for Callback {}
unsafe impl Sync for Callback {}

impl Callback {
    /// The host's reply, of at most `limit` bytes, or `NotFound` where it has none.
    pub fn ask(&self, question: GruntleQuestion, subject: &str, limit: u64) -> io::Result<GruntleReply> {
        let (Some(function), Ok(subject)) = (self.function, CString::new(subject)) else {
            return Err(io::ErrorKind::NotFound.into());
        };
        let mut reply = GruntleReply::new(limit);
        IN_CALLBACK.set(true);
        // SAFETY: the host keeps the function and its context alive for as long as the engine.
        let outcome = unsafe { function(self.context, question, subject.as_ptr(), &mut reply) };
        IN_CALLBACK.set(false);
        if let Some(refusal) = reply.refusal {
            return Err(refusal);
        }
        match outcome {
            GRUNTLE_ANSWERED => Ok(reply),
            GRUNTLE_ABSENT => Err(io::ErrorKind::NotFound.into()),
            GRUNTLE_FAILED => Err(io::Error::other(reply.error.unwrap_or_else(|| "the callback failed".into()))),
            GRUNTLE_UNAVAILABLE => Err(io::Error::new(io::ErrorKind::Unsupported, reply.error.unwrap_or_default())),
            _ => Err(io::Error::other(format!("the callback returned {outcome}, which is no outcome"))),
        }
    }

    /// The host's reply as text.
    pub fn ask_text(&self, question: GruntleQuestion, subject: &str) -> io::Result<String> {
        let bytes = self.ask(question, subject, u64::MAX)?.bytes;
        String::from_utf8(bytes).map_err(|_| io::Error::other("the callback's reply is not UTF-8"))
    }
}
