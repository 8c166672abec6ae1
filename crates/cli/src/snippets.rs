//! Diagnostics for people, for the commands whose answers have no report.

use std::path::Path;
use std::{fs, io};

use gruntle::api::report::draw_findings;
pub use gruntle::api::report::{fold, name_units};
use gruntle::{Columns, Diagnostic};

use crate::output::Output;
use crate::place;

/// Draws diagnostics whose files are relative to `dir`. A file that is not there to read is shown by its place alone.
pub fn draw<'a>(out: &mut Output, dir: &Path, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> io::Result<()> {
    let read = |file: &str| {
        let bytes = Some(dir.join(file)).filter(|file| file.is_file()).and_then(|file| fs::read(file).ok());
        String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
    };
    let drawn = draw_findings(&mut diagnostics.into_iter(), &place::report_on(dir), Columns::Characters, &read);
    write!(out, "{drawn}")
}
