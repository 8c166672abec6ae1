//! The text of one report, as it is written.

use std::fmt;

use super::findings::draw_findings;
use super::{Escaper, ReportOptions, visible};
use crate::diagnostic::Diagnostic;
use crate::vfs::path;
use crate::world::{Run, World};

/// `write!` to it is for people: styles are dropped unless colour is on. Writing to memory cannot fail.
pub(in crate::api) struct Writer<'a> {
    pub world: &'a World,
    pub options: &'a ReportOptions,
    text: Escaper<Vec<u8>>,
}

impl<'a> Writer<'a> {
    pub fn new(world: &'a World, options: &'a ReportOptions) -> Self {
        Self { world, options, text: Escaper::new(Vec::new()) }
    }

    pub fn write_fmt(&mut self, arguments: fmt::Arguments) {
        let _ = self.text.write_styled(&arguments.to_string(), self.options.color);
    }

    /// Text without styles, such as Markdown.
    pub fn plain(&mut self, text: &str) {
        let _ = self.text.write_text(text);
    }

    /// One line for GitHub's runner to obey: `::`, then `command`.
    pub fn workflow_command(&mut self, command: &str) {
        let _ = self.text.start_workflow_command();
        self.plain(&visible(command));
        self.plain("\n");
    }

    /// Draws diagnostics with the lines that they point at.
    pub fn findings(&mut self, diagnostics: &[Diagnostic]) {
        let world = self.world;
        self.findings_from(diagnostics, &|file| source_text(world, file));
    }

    /// The same, with the text of each file from `read`.
    pub fn findings_from(&mut self, diagnostics: &[Diagnostic], read: &dyn Fn(&str) -> String) {
        let drawn = draw_findings(diagnostics, self.options, self.world.setup.columns, read);
        write!(self, "{drawn}");
    }

    pub fn finish(self) -> String {
        String::from_utf8(self.text.into_inner()).unwrap_or_default()
    }
}

/// The text of a file that may be quoted. One that git ignores is not from the repository, and may hold secrets.
pub(super) fn source_text(world: &World, file: &str) -> String {
    let content = Run::new(world).read(&path::resolve(&world.setup.dir, file)).ok();
    let quotable = content.filter(|content| !world.is_ignored(content.file));
    quotable.map(|content| String::from_utf8_lossy(content.bytes()).into_owned()).unwrap_or_default()
}
