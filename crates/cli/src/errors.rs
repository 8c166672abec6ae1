//! Findings on standard error, beside an output that another program reads.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::Path;

use gruntle::{Diagnostic, Severity};

use crate::output::{BOLD, RED, YELLOW, count, stderr, visible};
use crate::place;

/// Beyond this many warnings of one kind, more of them teach nothing.
const MOST_WARNINGS_OF_A_KIND: usize = 20;

/// Writes a line for each error.
pub fn tell(dir: &Path, diagnostics: &[Diagnostic]) -> io::Result<()> {
    diagnostics.iter().filter(|it| it.severity == Severity::Error).try_for_each(|error| tell_one(dir, error))
}

/// Writes a line for each error, then each distinct warning with its help.
pub fn tell_with_warnings(dir: &Path, diagnostics: &[Diagnostic]) -> io::Result<()> {
    tell(dir, diagnostics)?;
    let (mut seen, mut by_code) = (HashSet::new(), BTreeMap::<&str, Vec<&Diagnostic>>::new());
    for warning in diagnostics.iter().filter(|it| it.severity != Severity::Error) {
        if seen.insert((warning.code, &warning.message, &warning.location)) {
            by_code.entry(warning.code).or_default().push(warning);
        }
    }
    for (code, warnings) in by_code {
        let (shown, others) = warnings.split_at(warnings.len().min(MOST_WARNINGS_OF_A_KIND));
        for warning in shown {
            tell_one(dir, warning)?;
            warning.help.iter().try_for_each(|help| writeln!(stderr(), "  {BOLD}help{BOLD:#}: {}", visible(help)))?;
        }
        if !others.is_empty() {
            writeln!(stderr(), "… and {} of the kind {code}; --json lists all.", count(others.len(), "more warning"))?;
        }
    }
    Ok(())
}

fn tell_one(dir: &Path, Diagnostic { severity, code, message, location, .. }: &Diagnostic) -> io::Result<()> {
    let (color, level) = if *severity == Severity::Error { (RED, "error") } else { (YELLOW, "warning") };
    let place = location.iter().map(|at| format!("{}:{}: ", place::from_shell(dir, &at.file), at.line));
    writeln!(stderr(), "{color}{BOLD}{level}[{code}]{BOLD:#}: {}", visible(&(place.collect::<String>() + message)))
}

/// Ends the program as the argument parser would. Its message quotes the arguments, which a shell may have taken from
/// the names in a tree.
pub fn exit_with_usage(error: &clap::Error) -> ! {
    if !error.use_stderr() {
        error.exit();
    }
    let _ = write!(stderr(), "{}", error.render().ansi());
    std::process::exit(error.exit_code())
}
