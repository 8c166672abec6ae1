//! Diagnostics for people, for the commands whose answers have no report.

use std::io;
use std::path::Path;

pub use gruntle::api::report::{fold, name_units};
use gruntle::{Diagnostic, Engine};
use gruntle_fs::{DiskVfs, locate};

use crate::output::Output;
use crate::place;

/// Draws diagnostics whose files are relative to `dir`. An engine reads their lines, since it knows which may be quoted.
pub fn draw<'a>(out: &mut Output, dir: &Path, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> io::Result<()> {
    let diagnostics: Vec<Diagnostic> = diagnostics.into_iter().cloned().collect();
    if diagnostics.is_empty() {
        return Ok(());
    }
    let (mut setup, mut options) = (locate(dir)?, place::report_on(dir));
    (setup.threads, options.color) = (Some(1), out.colored);
    Engine::new(DiskVfs, setup).report_findings(diagnostics, &options).iter().try_for_each(|report| out.report(report))
}
