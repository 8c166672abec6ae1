//! Changing a file in one step.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::UNIX_EPOCH;

/// Writes beside `file` and renames, so that a reader finds the old text or the new and never a part. The draft's name
/// is one that no tool loads, and that the engine's `list_overrides` knows.
pub fn replace(file: &Path, text: &str) -> io::Result<()> {
    // In a container every run has the same process id, and may meet the draft of one that was killed.
    let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    let draft = file.with_file_name(format!(".gruntle-{}{now}.tmp", std::process::id()));
    let old = file.symlink_metadata().ok().filter(fs::Metadata::is_file);
    let fill = |mut open: File| {
        old.map_or(Ok(()), |old| open.set_permissions(old.permissions()))?;
        open.write_all(text.as_bytes())?;
        open.sync_all()
    };
    let written = fill(File::create_new(&draft)?);
    written.and_then(|()| fs::rename(&draft, file)).inspect_err(|_| drop(fs::remove_file(&draft)))
}
