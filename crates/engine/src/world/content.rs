//! The bytes of one file, and what has been worked out from them.

use std::sync::{Mutex, OnceLock, PoisonError};

use crate::diagnostic::{FileId, Range, Result, Span, codes, fault};
use crate::value::Value;

pub(crate) struct Content {
    /// The file itself, once links and stack copies are followed.
    pub file: FileId,
    /// Bytes that are not UTF-8 stay inside the error.
    text: Result<String, std::string::FromUtf8Error>,
    line_starts: OnceLock<Box<[u32]>>,
    derived: Mutex<Vec<(&'static str, Value)>>,
}

impl Content {
    pub(super) fn new(file: FileId, bytes: Vec<u8>) -> Self {
        Self { file, text: String::from_utf8(bytes), line_starts: OnceLock::new(), derived: Mutex::default() }
    }

    pub fn bytes(&self) -> &[u8] {
        self.text.as_ref().map_or_else(|error| error.as_bytes(), |text| text.as_bytes())
    }

    pub fn text(&self) -> Result<&str> {
        self.text.as_deref().map_err(|error| {
            let offset = error.utf8_error().valid_up_to();
            fault!(codes::NOT_UTF8, "this file is not UTF-8 text")
                .help("save it again in the UTF-8 encoding".to_owned())
                .at(Span { file: self.file, range: Range::new(offset, offset + 1) })
        })
    }

    /// What `compute` makes of this file, worked out once per `purpose`.
    pub fn derive(&self, purpose: &'static str, compute: impl FnOnce() -> Value) -> Value {
        let mut derived = self.derived.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, value)) = derived.iter().find(|(known, _)| *known == purpose) {
            return value.clone();
        }
        let value = compute();
        derived.push((purpose, value.clone()));
        value
    }

    /// The number of the line that holds `offset`, and the bytes of that line before it.
    pub(super) fn line_at(&self, offset: usize) -> (u32, &[u8]) {
        let bytes = self.bytes();
        let starts = self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', bytes).map(|newline| newline as u32 + 1)).collect()
        });
        let offset = offset.min(bytes.len());
        let line = starts.partition_point(|start| *start as usize <= offset);
        let before = &bytes[starts[line - 1] as usize..offset];
        (line as u32, before.strip_prefix("\u{feff}".as_bytes()).filter(|_| line == 1).unwrap_or(before))
    }
}
