//! Tells the errors that a change brings from those that a reader has seen before, as `check --since` does.

use crate::diagnostic::{Diagnostic, Fault, Severity, codes, fault};
use crate::diff::{Errors, Faults, KnownError};
use crate::value::Masking;
use crate::world::World;

/// Only the words hold all that tells two errors at one place apart, and both versions are worded by this one program.
pub(super) fn reads_alike(a: &Fault, b: &Fault) -> bool {
    a.message == b.message
}

impl Faults {
    /// With a warning for each error that the old version has too, and for each file that only it could not read.
    pub(in crate::api) fn shown(&self, world: &World, masking: Masking) -> Vec<Diagnostic> {
        let mut faults = self.new.clone();
        if let Some([old, new]) = self.errors.as_deref() {
            excuse(world, old, &mut faults);
            let only_old = old.unavailable.iter().filter(|message| !new.unavailable.contains(message));
            let warning = |message| fault!(codes::UNAVAILABLE, "in the old version, {message}");
            faults.extend(only_old.map(|message| warning(message).with_severity(Severity::Warning)));
        }
        world.diagnostics(&faults, masking)
    }
}

fn excuse(world: &World, old: &Errors, faults: &mut [Fault]) {
    let mut left: Vec<&KnownError> = old.known.iter().collect();
    for fault in faults.iter_mut().filter(|fault| fault.is_error() && !fault.is(&codes::CANCELLED)) {
        if old.is_unlisted || KnownError::of(world, fault).take_from(&mut left, reads_alike) {
            fault.severity = Severity::Warning;
            fault.notes.push("the old version has this error too".to_owned());
        }
    }
}
