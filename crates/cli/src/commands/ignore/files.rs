//! The only place where the command changes a file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};

/// Makes `file` hold `text`, or be absent. The engine names only files that gruntle wrote or that are not there.
pub fn put(file: &Path, text: Option<&str>) -> Result<()> {
    match text {
        Some(text) => replace(file, text).with_context(|| format!("cannot write {}", file.display())),
        None => fs::remove_file(file).with_context(|| format!("cannot remove {}", file.display())),
    }
}

/// A plan that runs meanwhile sees the old file or the new one, and never loads the draft.
fn replace(file: &Path, text: &str) -> io::Result<()> {
    let draft = file.with_file_name(format!(".gruntle-{}.tmp", std::process::id()));
    let mut open = File::create_new(&draft)?;
    let written = open.write_all(text.as_bytes()).and_then(|()| open.sync_all());
    drop(open);
    written.and_then(|()| fs::rename(&draft, file)).inspect_err(|_| drop(fs::remove_file(&draft)))
}
