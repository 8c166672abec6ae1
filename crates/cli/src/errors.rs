//! Errors beside an output that another program reads.

use std::io::{self, Write};
use std::path::Path;

use gruntle::{Diagnostic, Severity};

use crate::output::{BOLD, RED, visible};
use crate::place;

/// Writes a line for each error to standard error.
pub fn tell(dir: &Path, diagnostics: &[Diagnostic]) -> io::Result<()> {
    let mut stderr = anstream::stderr().lock();
    for Diagnostic { code, message, location, .. } in diagnostics.iter().filter(|it| it.severity == Severity::Error) {
        let place = location.iter().map(|at| format!("{}:{}: ", place::from_shell(dir, &at.file), at.line));
        writeln!(stderr, "{RED}{BOLD}error[{code}]{BOLD:#}: {}", visible(&(place.collect::<String>() + message)))?;
    }
    Ok(())
}
