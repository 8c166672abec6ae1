//! Faults as users see them, with file names, lines and columns.

use super::World;
use crate::diagnostic::{Diagnostic, Fault, Location, Span};
use crate::host::Columns;
use crate::value::Masking;

impl World {
    pub fn locate(&self, span: Span) -> Option<Location> {
        let node = self.files.nodes.get(span.file.0 as usize)?;
        let content = self.files.content(span.file).ok()?;
        let (start, mut end) = (span.range.start as usize, span.range.end as usize);
        if start == end {
            end += word_length(content.bytes().get(start..).unwrap_or_default());
        }
        let width: fn(&u8) -> usize = match self.setup.columns {
            Columns::Characters => |byte| usize::from(!matches!(byte, 0x80..0xc0)),
            Columns::Utf16 => |byte| usize::from(!matches!(byte, 0x80..0xc0)) + usize::from(*byte >= 0xf0),
        };
        let position = |offset| content.position(offset, width);
        let ((line, column), (end_line, end_column)) = (position(start), position(end));
        Some(Location { file: self.display(&node.path), line, column, end_line, end_column })
    }

    pub fn diagnostic(&self, fault: &Fault, masking: Masking) -> Diagnostic {
        let hidden = fault.quotes_environment && masking == Masking::SensitiveAndEnvironment;
        let fault = if hidden { &fault.clone().censored("a value comes from the environment") } else { fault };
        Diagnostic {
            severity: fault.severity,
            code: fault.code.name,
            message: fault.message.clone(),
            location: fault.span.and_then(|span| self.locate(span)),
            notes: fault.notes.clone(),
            help: fault.help.clone(),
            suggestion: fault.suggestion.clone(),
            units: Vec::new(),
        }
    }

    pub fn diagnostics<'a>(&self, faults: impl IntoIterator<Item = &'a Fault>, masking: Masking) -> Vec<Diagnostic> {
        faults.into_iter().map(|fault| self.diagnostic(fault, masking)).collect()
    }
}

/// The length of the name or quoted key that `text` starts with.
fn word_length(text: &[u8]) -> usize {
    match text {
        [b'"', rest @ ..] => {
            memchr::memchr2(b'"', b'\n', rest).filter(|end| rest[*end] == b'"').map_or(1, |end| end + 2)
        }
        _ => {
            text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | 0x80..)).count()
        }
    }
}
