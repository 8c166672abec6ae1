//! Faults as users see them, with file names, lines and columns.

use super::World;
use crate::diagnostic::{Diagnostic, Fault, FileId, Location, Span};
use crate::host::Columns;
use crate::reach::{is_module_file, is_unit_file};
use crate::value::Masking;
use crate::vfs::path;

impl World {
    /// Whether what a file holds is not from the repository. Copies of modules are ignored too, and are no secret.
    pub fn is_private(&self, file: FileId) -> bool {
        // A change may edit `.gitignore`, and in CI all that git does not track was put there by the job.
        let is_configuration = |name: &str| is_module_file(name) || is_unit_file(name);
        let is_copy = |name: &str| matches!(name, ".terraform" | ".terragrunt-cache");
        self.files.nodes.get(file.0 as usize).is_some()
            && (self.is_ignored(file)
                || (self.is_posted && !is_configuration(path::name(self.files.path(file))) && self.is_untracked(file)))
            && !self.files.path(file).split('/').any(is_copy)
            && !self.is_ignored(self.files.id(&self.setup.dir))
    }

    /// Whether git ignores a path, so that a real run may have a file there that no checkout has.
    pub fn may_be_written_later(&self, file: FileId) -> bool {
        self.is_ignored(file) && self.is_private(file)
    }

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
        let is_posted = masking == Masking::SensitiveAndEnvironment;
        let fault = match fault.span.filter(|span| is_posted && self.is_private(span.file)) {
            // With no place, nobody shows the file's lines under it.
            Some(span) => &{
                let file = self.display(self.files.path(span.file));
                let mut censored = fault.clone().censored(&format!("git does not track {file}"));
                censored.span = None;
                censored
            },
            None if is_posted && fault.quotes_environment => {
                &fault.clone().censored("a value comes from the environment or an ignored file")
            }
            None => fault,
        };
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
