//! The bytes of one file, and what has been worked out from them.

use std::sync::{Mutex, OnceLock, PoisonError};

use crate::diagnostic::{Fault, FileId, Range, Result, Span, codes, fault};
use crate::value::{Fingerprinter, Value};

pub(crate) struct Content {
    /// The file itself, once links and stack copies are followed.
    pub file: FileId,
    /// Bytes that are not UTF-8 stay inside the error.
    text: Result<String, std::string::FromUtf8Error>,
    /// For such bytes, what [`Self::hcl`] makes of them.
    mended: OnceLock<Result<Box<str>, usize>>,
    line_starts: OnceLock<Box<[u32]>>,
    /// How many columns come before each block, so that a place in a very long line is found quickly.
    columns: OnceLock<Box<[usize]>>,
    derived: Mutex<Vec<(&'static str, Value)>>,
}

impl Content {
    pub(crate) fn new(file: FileId, bytes: Vec<u8>) -> Self {
        Self {
            file,
            text: String::from_utf8(bytes),
            mended: OnceLock::new(),
            line_starts: OnceLock::new(),
            columns: OnceLock::new(),
            derived: Mutex::default(),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        self.text.as_ref().map_or_else(|error| error.as_bytes(), |text| text.as_bytes())
    }

    pub fn text(&self) -> Result<&str> {
        self.text.as_deref().map_err(|error| self.not_utf8(error.utf8_error().valid_up_to()))
    }

    /// The text for a parser of HCL, whose comments may hold any bytes. It must not be written back.
    pub fn hcl(&self) -> Result<&str> {
        self.text.as_deref().or_else(|error| {
            let mended = self.mended.get_or_init(|| crate::syntax::mend_comments(error.as_bytes()).map(Box::from));
            mended.as_deref().map_err(|offset| self.not_utf8(*offset))
        })
    }

    fn not_utf8(&self, offset: usize) -> Fault {
        fault!(codes::NOT_UTF8, "this file is not UTF-8 text")
            .help("save it again in the UTF-8 encoding".to_owned())
            .at(Span { file: self.file, range: Range::new(offset, offset + 1) })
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

    /// A digest of the bytes, which stands for them in the identity of whatever reads the file.
    pub fn identity(&self) -> Value {
        self.derive("identity", || Self::digest(self.bytes()))
    }

    pub fn digest(bytes: &[u8]) -> Value {
        Fingerprinter::new("gruntle file v1").bytes(bytes).finish().to_string().into()
    }

    /// The line and column of `offset`. `width` says how many columns a byte adds, and must not change.
    pub(crate) fn position(&self, offset: usize, width: fn(&u8) -> usize) -> (u32, u32) {
        const BLOCK: usize = 512;
        let bytes = self.bytes();
        let starts = self.line_starts.get_or_init(|| {
            let first = if bytes.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
            std::iter::once(first).chain(memchr::memchr_iter(b'\n', bytes).map(|newline| newline as u32 + 1)).collect()
        });
        let offset = offset.clamp(starts[0] as usize, bytes.len());
        let line = starts.partition_point(|start| *start as usize <= offset);
        let (start, count) = (starts[line - 1] as usize, |part: &[u8]| part.iter().map(width).sum::<usize>());
        let before = |offset: usize| {
            let blocks = self.columns.get_or_init(|| {
                let totals =
                    bytes.chunks(BLOCK).scan(0, |total, block| Some(std::mem::replace(total, *total + count(block))));
                totals.chain([count(bytes)]).collect()
            });
            blocks[offset / BLOCK] + count(&bytes[offset - offset % BLOCK..offset])
        };
        let column =
            if offset - start <= BLOCK { count(&bytes[start..offset]) } else { before(offset) - before(start) };
        (line as u32, column as u32 + 1)
    }
}
